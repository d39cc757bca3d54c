-- One schema for SQLite and PostgreSQL, so only TEXT and BIGINT. Times are Unix milliseconds.

CREATE TABLE organizations (
    id         TEXT PRIMARY KEY,
    created_at BIGINT NOT NULL
);

CREATE TABLE users (
    id           TEXT PRIMARY KEY,
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    owns_install BIGINT NOT NULL,
    created_at   BIGINT NOT NULL
);
CREATE UNIQUE INDEX users_one_install_owner ON users (owns_install) WHERE owns_install = 1;

CREATE TABLE workspaces (
    id       TEXT PRIMARY KEY,
    org_id   TEXT NOT NULL REFERENCES organizations (id),
    owner_id TEXT NOT NULL UNIQUE REFERENCES users (id)
);

CREATE TABLE tokens (
    hash       TEXT PRIMARY KEY,
    org_id     TEXT NOT NULL REFERENCES organizations (id),
    user_id    TEXT NOT NULL REFERENCES users (id),
    kind       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT
);

CREATE TABLE settings (
    org_id TEXT NOT NULL REFERENCES organizations (id),
    name   TEXT NOT NULL,
    value  TEXT NOT NULL,
    PRIMARY KEY (org_id, name)
);

CREATE TABLE providers (
    org_id     TEXT NOT NULL REFERENCES organizations (id),
    name       TEXT NOT NULL,
    wire       TEXT NOT NULL,
    base_url   TEXT NOT NULL,
    sealed_key TEXT,
    PRIMARY KEY (org_id, name)
);

CREATE TABLE agents (
    id           TEXT PRIMARY KEY,
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    slug         TEXT NOT NULL,
    name         TEXT NOT NULL,
    network      TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    UNIQUE (workspace_id, slug)
);

CREATE TABLE projects (
    id            TEXT PRIMARY KEY,
    org_id        TEXT NOT NULL REFERENCES organizations (id),
    workspace_id  TEXT NOT NULL REFERENCES workspaces (id),
    slug          TEXT NOT NULL,
    name          TEXT NOT NULL,
    -- The slug of the current name, which differs from `slug` after a rename.
    name_slug     TEXT NOT NULL,
    description   TEXT NOT NULL,
    linked_folder TEXT UNIQUE,
    network       TEXT NOT NULL,
    created_at    BIGINT NOT NULL,
    UNIQUE (workspace_id, slug),
    UNIQUE (workspace_id, name_slug)
);

CREATE TABLE chats (
    id           TEXT PRIMARY KEY,
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    project_id   TEXT REFERENCES projects (id),
    agent_id     TEXT REFERENCES agents (id),
    title        TEXT,
    status       TEXT NOT NULL,
    model        TEXT,
    created_at   BIGINT NOT NULL,
    updated_at   BIGINT NOT NULL,
    deleted_at   BIGINT
);
CREATE INDEX chats_by_workspace ON chats (workspace_id, updated_at, id) WHERE deleted_at IS NULL;
CREATE INDEX chats_by_project ON chats (project_id, updated_at, id) WHERE deleted_at IS NULL;
CREATE INDEX chats_by_agent ON chats (agent_id, updated_at, id) WHERE deleted_at IS NULL;
CREATE INDEX chats_in_trash ON chats (deleted_at) WHERE deleted_at IS NOT NULL;

CREATE TABLE runs (
    id        TEXT PRIMARY KEY,
    org_id    TEXT NOT NULL REFERENCES organizations (id),
    chat_id   TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
    user_id   TEXT NOT NULL REFERENCES users (id),
    model     TEXT NOT NULL,
    first_seq BIGINT NOT NULL,
    owner     TEXT NOT NULL,
    epoch     BIGINT NOT NULL,
    -- JSON, once the run has ended.
    outcome   TEXT,
    UNIQUE (chat_id, first_seq)
);
CREATE UNIQUE INDEX runs_one_active_per_chat ON runs (chat_id) WHERE outcome IS NULL;

CREATE TABLE events (
    org_id  TEXT NOT NULL,
    chat_id TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
    seq     BIGINT NOT NULL,
    run_id  TEXT NOT NULL,
    at      BIGINT NOT NULL,
    -- JSON, which also keeps NUL out of the text.
    body    TEXT NOT NULL,
    PRIMARY KEY (chat_id, seq)
);
