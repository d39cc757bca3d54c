-- One schema for SQLite and PostgreSQL, so only TEXT and BIGINT. Times are Unix milliseconds,
-- flags are 0 or 1, and `tools` and `rights` are JSON.

CREATE TABLE organizations (
    id         TEXT PRIMARY KEY,
    slug       TEXT NOT NULL UNIQUE,
    name       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    -- Rises with each change of a budget or a price. While it is 0, no run looks for any.
    budget_revision BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE users (
    id           TEXT PRIMARY KEY,
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    owns_install BIGINT NOT NULL,
    email        TEXT,
    -- The install's owner or the sign-in provider has said that the address is theirs.
    is_vouched   BIGINT NOT NULL DEFAULT 0,
    name         TEXT NOT NULL,
    role         TEXT NOT NULL,
    department   TEXT NOT NULL,
    job_role     TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    -- The row stays for what it made and did.
    removed_at   BIGINT
);
CREATE UNIQUE INDEX users_by_email ON users (email, org_id) WHERE removed_at IS NULL;
CREATE UNIQUE INDEX users_by_vouched_email ON users (email) WHERE removed_at IS NULL AND is_vouched = 1;
CREATE INDEX users_by_org ON users (org_id, id);
CREATE UNIQUE INDEX users_one_install_owner ON users (owns_install) WHERE owns_install = 1;

CREATE TABLE audit (
    id      TEXT PRIMARY KEY,
    org_id  TEXT NOT NULL REFERENCES organizations (id),
    user_id TEXT NOT NULL REFERENCES users (id),
    at      BIGINT NOT NULL,
    action  TEXT NOT NULL,
    -- A JSON string, as it may hold NUL.
    detail  TEXT NOT NULL,
    -- What its maker reads instead, where that names something private.
    own_detail TEXT
);
CREATE INDEX audit_by_org ON audit (org_id, at, id);

CREATE TABLE workspaces (
    id          TEXT PRIMARY KEY,
    org_id      TEXT NOT NULL REFERENCES organizations (id),
    owner_id    TEXT NOT NULL REFERENCES users (id),
    slug        TEXT NOT NULL,
    name        TEXT NOT NULL,
    -- Each member has one personal workspace, which requests mean unless they name another.
    is_personal BIGINT NOT NULL,
    is_shared   BIGINT NOT NULL,
    tools       TEXT NOT NULL DEFAULT '{}',
    -- JSON. Null stands for the usual ones.
    statuses    TEXT,
    deleted_at  BIGINT
);
CREATE UNIQUE INDEX workspaces_by_slug ON workspaces (owner_id, slug) WHERE deleted_at IS NULL;
CREATE UNIQUE INDEX workspaces_one_personal ON workspaces (owner_id) WHERE is_personal = 1;
CREATE UNIQUE INDEX workspaces_shared ON workspaces (org_id, slug) WHERE is_shared = 1 AND deleted_at IS NULL;

CREATE TABLE tokens (
    hash       TEXT PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    org_id     TEXT NOT NULL REFERENCES organizations (id),
    user_id    TEXT NOT NULL REFERENCES users (id),
    kind       TEXT NOT NULL,
    name       TEXT NOT NULL,
    project_id TEXT,
    created_at BIGINT NOT NULL,
    used_at    BIGINT,
    expires_at BIGINT
);
CREATE INDEX tokens_by_user ON tokens (user_id);

CREATE TABLE passwords (
    user_id TEXT PRIMARY KEY REFERENCES users (id),
    org_id  TEXT NOT NULL REFERENCES organizations (id),
    hash    TEXT NOT NULL
);

CREATE TABLE password_resets (
    user_id    TEXT PRIMARY KEY REFERENCES users (id),
    org_id     TEXT NOT NULL REFERENCES organizations (id),
    hash       TEXT NOT NULL UNIQUE,
    expires_at BIGINT NOT NULL
);

-- Who a member is at an OpenID provider.
CREATE TABLE identities (
    issuer  TEXT NOT NULL,
    -- A JSON string, as it may hold NUL.
    subject TEXT NOT NULL,
    org_id  TEXT NOT NULL REFERENCES organizations (id),
    user_id TEXT NOT NULL REFERENCES users (id),
    PRIMARY KEY (issuer, subject),
    UNIQUE (user_id, issuer)
);

CREATE TABLE invitations (
    id         TEXT PRIMARY KEY,
    hash       TEXT NOT NULL UNIQUE,
    org_id     TEXT NOT NULL REFERENCES organizations (id),
    new_org    TEXT,
    email      TEXT NOT NULL,
    role       TEXT NOT NULL,
    invited_by TEXT NOT NULL REFERENCES users (id),
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX invitations_by_org ON invitations (org_id);

CREATE TABLE settings (
    org_id TEXT NOT NULL REFERENCES organizations (id),
    name   TEXT NOT NULL,
    value  TEXT NOT NULL,
    PRIMARY KEY (org_id, name)
);

-- How the install's owner has changed the core layer. A row with no text hides a shipped file.
CREATE TABLE core_files (
    path        TEXT PRIMARY KEY,
    text        TEXT,
    modified_at BIGINT NOT NULL
);

CREATE TABLE proposed_edits (
    id         TEXT PRIMARY KEY,
    org_id     TEXT NOT NULL REFERENCES organizations (id),
    user_id    TEXT NOT NULL REFERENCES users (id),
    run_id     TEXT,
    path       TEXT NOT NULL,
    -- The core file as it was, and as it should be. Null proposes to delete it.
    base       TEXT NOT NULL,
    text       TEXT,
    created_at BIGINT NOT NULL
);
CREATE INDEX proposed_edits_by_org ON proposed_edits (org_id, path);

CREATE TABLE providers (
    org_id     TEXT NOT NULL REFERENCES organizations (id),
    name       TEXT NOT NULL,
    wire       TEXT NOT NULL,
    base_url   TEXT NOT NULL,
    sealed_key TEXT,
    may_be_private BIGINT NOT NULL,
    PRIMARY KEY (org_id, name)
);

-- The storage quotas that differ from the server's settings.
CREATE TABLE quotas (
    org_id    TEXT NOT NULL REFERENCES organizations (id),
    -- A member, or the organization itself.
    holder_id TEXT NOT NULL,
    bytes     BIGINT NOT NULL,
    PRIMARY KEY (org_id, holder_id)
);

-- What each workspace was last counted to hold on disk.
CREATE TABLE storage (
    workspace_id TEXT PRIMARY KEY REFERENCES workspaces (id) ON DELETE CASCADE,
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    bytes        BIGINT NOT NULL
);
CREATE INDEX storage_by_org ON storage (org_id);

CREATE TABLE agents (
    id           TEXT PRIMARY KEY,
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    slug         TEXT NOT NULL,
    name         TEXT NOT NULL,
    avatar       TEXT NOT NULL,
    voice        TEXT NOT NULL,
    goal         TEXT NOT NULL,
    guardrails   TEXT NOT NULL,
    -- JSON: its stages.
    playbook     TEXT NOT NULL,
    -- JSON, both.
    actions      TEXT NOT NULL,
    write_limit  TEXT NOT NULL,
    -- JSON: the connector that holds its memory.
    memory       TEXT NOT NULL,
    model        TEXT,
    home         TEXT NOT NULL,
    rights       TEXT NOT NULL,
    tools        TEXT NOT NULL,
    is_first     BIGINT NOT NULL,
    is_default   BIGINT NOT NULL,
    UNIQUE (workspace_id, slug)
);
CREATE UNIQUE INDEX agents_one_on_the_drive ON agents (org_id) WHERE home = 'drive';

CREATE TABLE skills (
    id            TEXT PRIMARY KEY,
    org_id        TEXT NOT NULL REFERENCES organizations (id),
    workspace_id  TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    name          TEXT NOT NULL,
    newest        BIGINT NOT NULL,
    every_project BIGINT NOT NULL,
    follows_core  BIGINT NOT NULL,
    deleted_at    BIGINT
);
CREATE UNIQUE INDEX skills_by_name ON skills (workspace_id, name) WHERE deleted_at IS NULL;

-- Never changed. The files are on disk, in a folder that is named by the digest.
CREATE TABLE skill_versions (
    skill_id    TEXT NOT NULL REFERENCES skills (id) ON DELETE CASCADE,
    org_id      TEXT NOT NULL REFERENCES organizations (id),
    version     BIGINT NOT NULL,
    description TEXT NOT NULL,
    is_manual   BIGINT NOT NULL,
    digest      TEXT NOT NULL,
    source      TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    PRIMARY KEY (skill_id, version)
);

-- It stays while its agent is in the trash.
CREATE TABLE agent_skills (
    skill_id TEXT NOT NULL REFERENCES skills (id) ON DELETE CASCADE,
    agent_id TEXT NOT NULL,
    org_id   TEXT NOT NULL REFERENCES organizations (id),
    -- Null tracks the newest version.
    pinned   BIGINT,
    PRIMARY KEY (skill_id, agent_id)
);

CREATE TABLE modes (
    id           TEXT PRIMARY KEY,
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    name         TEXT NOT NULL,
    description  TEXT NOT NULL,
    prompt       TEXT NOT NULL,
    model        TEXT,
    tools        TEXT NOT NULL,
    -- A deleted mode stays for the chats that have it, which would otherwise gain tools.
    is_deleted   BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX modes_by_workspace ON modes (workspace_id);

-- What a person has imported. A row may outlast its target.
CREATE TABLE imports (
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    workspace_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    user_id      TEXT NOT NULL REFERENCES users (id),
    source_key   TEXT NOT NULL,
    target       TEXT NOT NULL,
    state        TEXT NOT NULL,
    PRIMARY KEY (workspace_id, user_id, source_key)
);

CREATE TABLE projects (
    id           TEXT PRIMARY KEY,
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    slug         TEXT NOT NULL,
    name         TEXT NOT NULL,
    -- The slug of the current name, which differs from `slug` after a rename.
    name_slug    TEXT NOT NULL,
    description  TEXT NOT NULL,
    -- A name under the projects' root, or the absolute path of a linked folder.
    folder       TEXT NOT NULL,
    -- The dedicated worker on whose own disk the folder lies. It never changes.
    worker       TEXT,
    rights       TEXT NOT NULL,
    agent_id     TEXT REFERENCES agents (id) ON DELETE SET NULL,
    memory       BIGINT NOT NULL,
    -- JSON: by agent, whose company memory it reads.
    audiences    TEXT NOT NULL,
    tools        TEXT NOT NULL,
    archived     BIGINT NOT NULL,
    color        TEXT NOT NULL,
    accent       TEXT NOT NULL,
    publish      TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    UNIQUE (workspace_id, slug),
    UNIQUE (workspace_id, name_slug),
    UNIQUE (workspace_id, folder)
);

-- Only when scaled out. A single process keeps them in memory.
CREATE TABLE preview_tickets (
    hash       TEXT PRIMARY KEY,
    org_id     TEXT NOT NULL REFERENCES organizations (id),
    user_id    TEXT NOT NULL REFERENCES users (id),
    terms_hash TEXT NOT NULL,
    -- The ticket and its terms, under the install's key.
    sealed     TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    UNIQUE (user_id, terms_hash)
);
CREATE INDEX preview_tickets_by_expiry ON preview_tickets (expires_at);

-- Who may enter a workspace. One that is not shared has its maker alone.
CREATE TABLE workspace_members (
    org_id         TEXT NOT NULL REFERENCES organizations (id),
    workspace_id   TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    user_id        TEXT NOT NULL REFERENCES users (id),
    active_project TEXT REFERENCES projects (id) ON DELETE SET NULL,
    PRIMARY KEY (user_id, workspace_id)
);
CREATE INDEX workspace_members_by_workspace ON workspace_members (workspace_id);

-- The projects that are for named people, however few are left. A row outlasts its project, whose kept chats
-- and items in the trash stay closed.
CREATE TABLE restricted_projects (
    project_id   TEXT PRIMARY KEY,
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    workspace_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE
);

CREATE TABLE project_members (
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    workspace_id TEXT NOT NULL,
    project_id   TEXT NOT NULL REFERENCES restricted_projects (project_id) ON DELETE CASCADE,
    user_id      TEXT NOT NULL,
    PRIMARY KEY (project_id, user_id),
    FOREIGN KEY (user_id, workspace_id) REFERENCES workspace_members (user_id, workspace_id) ON DELETE CASCADE
);

CREATE TABLE chats (
    id           TEXT PRIMARY KEY,
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    -- Who made it.
    user_id      TEXT NOT NULL REFERENCES users (id),
    project_id   TEXT REFERENCES projects (id),
    agent_id     TEXT REFERENCES agents (id),
    -- In a project, its own agent. It outlasts that agent's deletion, so that no other takes its place.
    with_agent   TEXT,
    -- A sub-agent's chat is moved, deleted and restored with this one.
    parent_id    TEXT REFERENCES chats (id),
    -- JSON: the step, sweep, routine or heartbeat that started it.
    origin       TEXT,
    copy_id      TEXT,
    -- It gets a new copy whenever it has none.
    private_copy BIGINT NOT NULL DEFAULT 0,
    -- The deleted project or agent that an unbound chat goes back to if that is restored.
    unbound_from TEXT,
    title        TEXT,
    status       TEXT NOT NULL,
    pinned       BIGINT NOT NULL DEFAULT 0,
    archived     BIGINT NOT NULL DEFAULT 0,
    -- A JSON string, as it may hold NUL.
    prompt       TEXT NOT NULL,
    mode         TEXT NOT NULL,
    model        TEXT,
    tools        TEXT NOT NULL,
    reloaded_at  BIGINT NOT NULL DEFAULT 0,
    created_at   BIGINT NOT NULL,
    updated_at   BIGINT NOT NULL,
    deleted_at   BIGINT
);
CREATE INDEX chats_by_workspace ON chats (workspace_id, archived, updated_at, id) WHERE deleted_at IS NULL;
CREATE INDEX chats_by_status ON chats (workspace_id, status, archived, updated_at, id) WHERE deleted_at IS NULL;
CREATE INDEX chats_pinned ON chats (workspace_id, archived, updated_at, id) WHERE pinned = 1;
CREATE INDEX chats_by_project ON chats (project_id, deleted_at, updated_at, id, parent_id) WHERE project_id IS NOT NULL;
CREATE INDEX chats_by_parent ON chats (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX chats_by_agent ON chats (agent_id, deleted_at, updated_at, id) WHERE agent_id IS NOT NULL;
CREATE INDEX chats_deleted ON chats (workspace_id) WHERE deleted_at IS NOT NULL;
CREATE INDEX chats_unbound ON chats (org_id, updated_at, id) WHERE unbound_from IS NOT NULL;

CREATE TABLE trash (
    id           TEXT PRIMARY KEY,
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    user_id      TEXT NOT NULL REFERENCES users (id),
    -- The project that it is or was in, whose people alone see it.
    project_id   TEXT,
    name         TEXT NOT NULL,
    -- JSON: what it takes to restore it.
    remains      TEXT NOT NULL,
    deleted_at   BIGINT NOT NULL
);
CREATE INDEX trash_by_workspace ON trash (workspace_id, deleted_at, id);

CREATE TABLE runs (
    id        TEXT PRIMARY KEY,
    org_id    TEXT NOT NULL REFERENCES organizations (id),
    chat_id   TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
    user_id   TEXT NOT NULL REFERENCES users (id),
    model     TEXT NOT NULL,
    first_seq BIGINT NOT NULL,
    owner     TEXT NOT NULL,
    epoch     BIGINT NOT NULL,
    unattended BIGINT NOT NULL,
    -- A sub-agent's parent run, that run's chat, and its share of that run's steps.
    parent_id TEXT,
    parent_chat_id TEXT,
    max_steps BIGINT,
    -- JSON: what is seen to once it has ended.
    errand    TEXT,
    -- The calls in its log up to here are in `usage`, and what those and its unlogged ones came to.
    booked_to BIGINT NOT NULL DEFAULT 0,
    spent_tokens BIGINT NOT NULL DEFAULT 0,
    spent_nanos BIGINT NOT NULL DEFAULT 0,
    -- JSON: the budget that it waits for, and the id of that budget's holder.
    hold      TEXT,
    held_by   TEXT,
    -- JSON, once the run has ended.
    outcome   TEXT,
    UNIQUE (chat_id, first_seq)
);
CREATE INDEX runs_by_parent ON runs (parent_id) WHERE parent_id IS NOT NULL;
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

-- Memory. An entry outlasts its chat, and its project's time in the trash. Triggers keep it as it is.
CREATE TABLE entries (
    id          TEXT PRIMARY KEY,
    org_id      TEXT NOT NULL REFERENCES organizations (id),
    -- `project`, `personal` or `company`, with the id of the project, the member or the audience.
    scope       TEXT NOT NULL,
    scope_id    TEXT NOT NULL,
    text        TEXT NOT NULL,
    cues        TEXT NOT NULL,
    author      TEXT NOT NULL,
    user_id     TEXT NOT NULL REFERENCES users (id),
    agent       TEXT NOT NULL,
    chat_id     TEXT,
    run_id      TEXT,
    original_id TEXT,
    created_at  BIGINT NOT NULL
);
CREATE INDEX entries_by_scope ON entries (scope_id, created_at, id);
CREATE INDEX entries_by_run ON entries (run_id) WHERE run_id IS NOT NULL;
CREATE INDEX entries_by_original ON entries (original_id) WHERE original_id IS NOT NULL;

CREATE TABLE retirements (
    entry_id TEXT PRIMARY KEY REFERENCES entries (id) ON DELETE CASCADE,
    org_id   TEXT NOT NULL,
    by_entry TEXT,
    chat_id  TEXT,
    run_id   TEXT,
    is_undo  BIGINT NOT NULL,
    at       BIGINT NOT NULL
);
CREATE INDEX retirements_by_run ON retirements (run_id) WHERE run_id IS NOT NULL;

-- The runs whose work on memory is undone. A row outlasts its run, and goes with one of the entries.
CREATE TABLE undone_runs (
    run_id   TEXT PRIMARY KEY,
    org_id   TEXT NOT NULL,
    entry_id TEXT NOT NULL REFERENCES entries (id) ON DELETE CASCADE
);
CREATE INDEX undone_runs_by_entry ON undone_runs (entry_id);

-- The selection of memory that a run is owed, or has had.
CREATE TABLE selections (
    run_id   TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    org_id   TEXT NOT NULL,
    -- The project or agent that the chat was with when the run ended.
    owner_id TEXT NOT NULL,
    status   TEXT NOT NULL,
    -- The process that is at work on it.
    holder   TEXT,
    attempts BIGINT NOT NULL,
    due_at   BIGINT NOT NULL,
    -- JSON: its cost, and what it came to.
    result   TEXT NOT NULL
);
CREATE INDEX selections_pending ON selections (due_at) WHERE status = 'pending';

-- The company, departments and job roles that have had an entry of company memory.
CREATE TABLE audiences (
    id     TEXT PRIMARY KEY,
    org_id TEXT NOT NULL REFERENCES organizations (id),
    -- Its kind and name, whatever their spelling.
    key    TEXT NOT NULL,
    kind   TEXT NOT NULL,
    name   TEXT NOT NULL,
    UNIQUE (org_id, key)
);

-- The projects, audiences and members whose entries cannot be deleted.
CREATE VIEW memory_owners AS
    SELECT id FROM projects UNION ALL SELECT id FROM trash UNION ALL SELECT id FROM audiences
    UNION ALL SELECT id FROM users WHERE removed_at IS NULL;

-- The index for recall. All of it can be made again from the entries, and it goes when they do.
CREATE TABLE recall_scopes (
    scope_id    TEXT PRIMARY KEY,
    org_id      TEXT NOT NULL,
    first_entry TEXT NOT NULL UNIQUE REFERENCES entries (id) ON DELETE CASCADE,
    entries     BIGINT NOT NULL,
    -- How many of the first entries are in `recall_keys`, and how many words those have.
    indexed     BIGINT NOT NULL DEFAULT 0,
    words       BIGINT NOT NULL DEFAULT 0,
    -- How many of the first entries have a vector, and from which model.
    embedded    BIGINT NOT NULL DEFAULT 0,
    embedded_by TEXT NOT NULL DEFAULT ''
);
CREATE INDEX recall_scopes_by_org ON recall_scopes (org_id);

-- A scope's entries, numbered from 0 in the order of their commits.
CREATE TABLE recall_places (
    scope_id TEXT NOT NULL REFERENCES recall_scopes (scope_id) ON DELETE CASCADE,
    place    BIGINT NOT NULL,
    entry_id TEXT NOT NULL,
    PRIMARY KEY (scope_id, place)
);

-- The cues that a model writes for an entry that came without any.
CREATE TABLE later_cues (
    entry_id TEXT PRIMARY KEY REFERENCES entries (id) ON DELETE CASCADE,
    org_id   TEXT NOT NULL,
    scope_id TEXT NOT NULL,
    user_id  TEXT NOT NULL,
    place    BIGINT NOT NULL,
    cues     TEXT,
    attempts BIGINT NOT NULL DEFAULT 0,
    -- Null once they are written, and while they wait for their person to change the settings of selection.
    due_at   BIGINT
);
CREATE INDEX later_cues_due ON later_cues (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE recall_keys (
    scope_id TEXT NOT NULL REFERENCES recall_scopes (scope_id) ON DELETE CASCADE,
    key      TEXT NOT NULL,
    entries  BIGINT NOT NULL,
    postings BYTEA NOT NULL,
    PRIMARY KEY (scope_id, key)
);

CREATE TABLE recall_vectors (
    scope_id TEXT NOT NULL REFERENCES recall_scopes (scope_id) ON DELETE CASCADE,
    place    BIGINT NOT NULL,
    vector   BYTEA NOT NULL,
    PRIMARY KEY (scope_id, place)
);

-- The signs of the vectors, for a run of places that starts at `place`.
CREATE TABLE recall_sketches (
    scope_id TEXT NOT NULL REFERENCES recall_scopes (scope_id) ON DELETE CASCADE,
    place    BIGINT NOT NULL,
    sketches BYTEA NOT NULL,
    PRIMARY KEY (scope_id, place)
);

-- What agents report about Workstead. It outlives its chat.
CREATE TABLE feedback (
    id         TEXT PRIMARY KEY,
    org_id     TEXT NOT NULL REFERENCES organizations (id),
    user_id    TEXT NOT NULL REFERENCES users (id),
    chat_id    TEXT NOT NULL,
    run_id     TEXT NOT NULL,
    -- A JSON string, as it may hold NUL.
    text       TEXT NOT NULL,
    status     TEXT NOT NULL,
    -- Without a person's approval, it is shown to that person alone.
    is_approved BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX feedback_by_org ON feedback (org_id, created_at, id);
CREATE INDEX feedback_by_run ON feedback (run_id);

-- What a person has granted a project or a home. It stays while that is in the trash.
CREATE TABLE grants (
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    owner_id     TEXT NOT NULL,
    kind         TEXT NOT NULL,
    name         TEXT NOT NULL,
    sealed       TEXT,
    is_writable  BIGINT NOT NULL,
    PRIMARY KEY (owner_id, kind, name)
);

-- These two are leases, which only a scaled-out install has.
CREATE TABLE workers (
    id           TEXT PRIMARY KEY,
    -- A dedicated worker's.
    name         TEXT,
    address      TEXT NOT NULL,
    sealed_token TEXT NOT NULL,
    until        BIGINT NOT NULL
);

CREATE TABLE seats (
    -- A project or an agent.
    owner_id  TEXT PRIMARY KEY,
    worker_id TEXT NOT NULL,
    until     BIGINT NOT NULL
);

CREATE TABLE connectors (
    id             TEXT PRIMARY KEY,
    org_id         TEXT NOT NULL REFERENCES organizations (id),
    workspace_id   TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    -- Who added it.
    user_id        TEXT NOT NULL REFERENCES users (id),
    slug           TEXT NOT NULL,
    name           TEXT NOT NULL,
    description    TEXT NOT NULL,
    revision       BIGINT NOT NULL,
    -- In seconds.
    timeout        BIGINT NOT NULL,
    sealed_secrets TEXT,
    sealed_sign_in TEXT,
    -- These four are JSON.
    server         TEXT NOT NULL,
    reach          TEXT NOT NULL,
    problem        TEXT NOT NULL,
    catalog        TEXT NOT NULL,
    UNIQUE (workspace_id, slug)
);

CREATE TABLE approvals (
    id           TEXT PRIMARY KEY,
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    -- Who is asked.
    user_id      TEXT NOT NULL REFERENCES users (id),
    project_id   TEXT REFERENCES projects (id) ON DELETE CASCADE,
    agent_id     TEXT REFERENCES agents (id) ON DELETE CASCADE,
    run_id       TEXT REFERENCES runs (id) ON DELETE CASCADE,
    -- The id of its run, or with none that of its project or agent.
    scope        TEXT NOT NULL,
    subject      TEXT NOT NULL,
    -- These three are JSON.
    call_id      TEXT,
    request      TEXT NOT NULL,
    decision     TEXT,
    created_at   BIGINT NOT NULL,
    expires_at   BIGINT,
    UNIQUE (scope, subject)
);
CREATE INDEX approvals_by_run ON approvals (run_id) WHERE run_id IS NOT NULL;
CREATE INDEX approvals_waiting ON approvals (workspace_id, id) WHERE decision IS NULL;

-- Processes.

-- Never changed, so a task keeps the one that it started on. They stay while their project is in the trash.
CREATE TABLE processes (
    project_id   TEXT NOT NULL,
    version      BIGINT NOT NULL,
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    workspace_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    user_id      TEXT NOT NULL REFERENCES users (id),
    -- JSON.
    definition   TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    PRIMARY KEY (project_id, version)
);

-- What sweeps have raised on review steps.
CREATE TABLE decisions (
    id           TEXT PRIMARY KEY,
    org_id       TEXT NOT NULL,
    project_id   TEXT NOT NULL,
    version      BIGINT NOT NULL,
    placement_id TEXT NOT NULL,
    -- This and `ruling` are JSON.
    raised       TEXT NOT NULL,
    raised_at    BIGINT NOT NULL,
    ruling       TEXT,
    decided_at   BIGINT,
    FOREIGN KEY (project_id, version) REFERENCES processes (project_id, version) ON DELETE CASCADE
);
CREATE INDEX decisions_by_project ON decisions (project_id, raised_at, id);

-- The signed webhook that starts a workflow's tasks.
CREATE TABLE hooks (
    id            TEXT PRIMARY KEY,
    org_id        TEXT NOT NULL,
    project_id    TEXT NOT NULL UNIQUE,
    version       BIGINT NOT NULL,
    -- Whose rights its tasks have.
    user_id       TEXT NOT NULL REFERENCES users (id),
    request       TEXT NOT NULL,
    sealed_secret TEXT NOT NULL,
    FOREIGN KEY (project_id, version) REFERENCES processes (project_id, version) ON DELETE CASCADE
);

-- Those that started a task. They are kept, since a signature of GitHub's never expires.
CREATE TABLE hook_messages (
    hook_id     TEXT NOT NULL REFERENCES hooks (id) ON DELETE CASCADE,
    message_key TEXT NOT NULL,
    org_id      TEXT NOT NULL,
    task_id     TEXT NOT NULL,
    at          BIGINT NOT NULL,
    PRIMARY KEY (hook_id, message_key)
);
CREATE INDEX hook_messages_by_time ON hook_messages (hook_id, at);

-- Tasks.

-- A task stays while its project is in the trash.
CREATE TABLE tasks (
    id           TEXT PRIMARY KEY,
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    workspace_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    project_id   TEXT NOT NULL,
    -- Whose rights its runs have.
    user_id      TEXT NOT NULL REFERENCES users (id),
    title        TEXT NOT NULL,
    source       TEXT NOT NULL,
    version      BIGINT NOT NULL,
    -- These three follow from `flow`. `pending` is 1 if an errand has work to do, and 2 if it waits for a turn.
    is_open      BIGINT NOT NULL,
    has_turn     BIGINT NOT NULL,
    pending      BIGINT NOT NULL,
    created_at   BIGINT NOT NULL,
    updated_at   BIGINT NOT NULL,
    -- These two are JSON.
    flow         TEXT NOT NULL,
    request      TEXT NOT NULL
);
CREATE INDEX tasks_by_project ON tasks (project_id, is_open, created_at, id);
CREATE INDEX tasks_pending ON tasks (pending, project_id, id) WHERE pending > 0;

-- The Library.

-- It outlasts the run and the task that made it, and stays while its project is in the trash.
CREATE TABLE library_versions (
    org_id       TEXT NOT NULL,
    project_id   TEXT NOT NULL,
    -- A writer takes the number after the last that it has seen, so it fails if it has missed a version.
    number       BIGINT NOT NULL,
    path         TEXT NOT NULL,
    alias        TEXT,
    -- The name of its bytes in the project's record. A deletion has none.
    content      TEXT,
    size         BIGINT NOT NULL,
    previous     BIGINT,
    task_id      TEXT,
    step         BIGINT,
    placement_id TEXT,
    user_id      TEXT NOT NULL,
    run_id       TEXT,
    cause        TEXT NOT NULL,
    at           BIGINT NOT NULL,
    PRIMARY KEY (project_id, number)
);
CREATE INDEX library_versions_by_task ON library_versions (project_id, task_id, number) WHERE task_id IS NOT NULL;
CREATE INDEX library_versions_by_run ON library_versions (run_id) WHERE run_id IS NOT NULL;

-- Where the pictures and videos in a project's folder came from. A row outlasts its file, which may come back, and
-- stays while its project is in the trash.
CREATE TABLE gallery (
    project_id TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    id         TEXT NOT NULL,
    org_id     TEXT NOT NULL,
    path       TEXT NOT NULL,
    kind       TEXT NOT NULL,
    media_type TEXT NOT NULL,
    size       BIGINT NOT NULL,
    -- A JSON string.
    prompt     TEXT NOT NULL,
    model      TEXT NOT NULL,
    chat_id    TEXT,
    PRIMARY KEY (project_id, created_at, id)
);

-- Schedules and routines.

-- It stays while its project or agent is in the trash, and goes along when its project is moved.
CREATE TABLE schedules (
    id         TEXT PRIMARY KEY,
    org_id     TEXT NOT NULL REFERENCES organizations (id),
    owner_id   TEXT NOT NULL,
    in_project BIGINT NOT NULL,
    target_id  TEXT NOT NULL,
    -- Whose rights it fires with.
    user_id    TEXT NOT NULL REFERENCES users (id),
    -- These two are JSON. A routine is all in its target.
    target     TEXT NOT NULL,
    timing     TEXT NOT NULL,
    is_on      BIGINT NOT NULL,
    due_at     BIGINT,
    wake_at    BIGINT,
    revision   BIGINT NOT NULL,
    UNIQUE (owner_id, target_id)
);
CREATE INDEX schedules_next ON schedules (wake_at) WHERE wake_at IS NOT NULL;

CREATE TABLE firings (
    schedule_id TEXT NOT NULL REFERENCES schedules (id) ON DELETE CASCADE,
    number      BIGINT NOT NULL,
    org_id      TEXT NOT NULL,
    -- These two are JSON. It has a watch until its run's end has been seen to.
    firing      TEXT NOT NULL,
    watch       TEXT,
    PRIMARY KEY (schedule_id, number)
);
CREATE UNIQUE INDEX firings_one_open ON firings (schedule_id) WHERE watch IS NOT NULL;

-- Private copies.

-- It stays while its project is in the trash. Its files lie in the project's record.
CREATE TABLE copies (
    id           TEXT PRIMARY KEY,
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    workspace_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    project_id   TEXT NOT NULL,
    user_id      TEXT NOT NULL REFERENCES users (id),
    created_at   BIGINT NOT NULL
);

-- Proposals.

-- It stays while its project is in the trash. Its patch lies in the project's record.
CREATE TABLE proposals (
    id           TEXT PRIMARY KEY,
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    workspace_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    project_id   TEXT NOT NULL,
    copy_id      TEXT NOT NULL UNIQUE,
    user_id      TEXT NOT NULL REFERENCES users (id),
    chat_id      TEXT,
    task_id      TEXT,
    status       TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    patch        TEXT,
    is_due       BIGINT NOT NULL,
    -- These two are JSON.
    runs         TEXT NOT NULL,
    details      TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    updated_at   BIGINT NOT NULL
);
CREATE INDEX proposals_by_project ON proposals (project_id, created_at, id);
CREATE INDEX proposals_due ON proposals (copy_id) WHERE is_due = 1;

-- Budgets.

CREATE TABLE budgets (
    org_id    TEXT NOT NULL REFERENCES organizations (id),
    -- A run, a project, a member, or the organization itself.
    holder_id TEXT NOT NULL,
    -- JSON.
    terms     TEXT NOT NULL,
    PRIMARY KEY (org_id, holder_id)
);

-- The most that each model call under way can use. Money is in billionths of a dollar.
CREATE TABLE reservations (
    -- Its run's, if it is a step of one.
    id         TEXT PRIMARY KEY,
    org_id     TEXT NOT NULL,
    user_id    TEXT NOT NULL,
    project_id TEXT NOT NULL,
    agent_id   TEXT NOT NULL,
    -- That run, or a sub-agent's parent.
    leader_id  TEXT,
    expires_at BIGINT,
    process    TEXT NOT NULL,
    tokens     BIGINT NOT NULL,
    nanos      BIGINT NOT NULL,
    -- JSON: what is booked if the provider never says.
    guess      TEXT NOT NULL
);

-- What model calls have used. It outlasts their chats, projects and agents. With no project or agent, the id is empty.
CREATE TABLE usage (
    org_id      TEXT NOT NULL,
    -- A date in UTC.
    day         TEXT NOT NULL,
    user_id     TEXT NOT NULL,
    project_id  TEXT NOT NULL,
    agent_id    TEXT NOT NULL,
    model       TEXT NOT NULL,
    is_priced   BIGINT NOT NULL,
    calls       BIGINT NOT NULL,
    estimated   BIGINT NOT NULL,
    input       BIGINT NOT NULL,
    output      BIGINT NOT NULL,
    cache_read  BIGINT NOT NULL,
    cache_write BIGINT NOT NULL,
    nanos       BIGINT NOT NULL,
    PRIMARY KEY (org_id, day, user_id, project_id, agent_id, model, is_priced)
);
CREATE INDEX usage_by_user ON usage (user_id, day);
CREATE INDEX usage_by_project ON usage (project_id, day);

-- Notices.

-- One on each subject. It stays while its project or agent is in the trash.
CREATE TABLE notices (
    key          TEXT PRIMARY KEY,
    id           TEXT NOT NULL,
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    workspace_id TEXT NOT NULL,
    project_id   TEXT,
    agent_id     TEXT,
    -- These two are JSON.
    subject      TEXT NOT NULL,
    recipients   TEXT NOT NULL,
    title        TEXT NOT NULL,
    text         TEXT NOT NULL,
    topic        TEXT NOT NULL,
    count        BIGINT NOT NULL,
    -- The ids of those who have dismissed it, joined.
    dismissed_by TEXT NOT NULL DEFAULT '',
    at           BIGINT NOT NULL,
    -- It has been sent to those who stand in for its recipients.
    is_passed_on BIGINT NOT NULL DEFAULT 0,
    -- When deliveries of it were last stored.
    sent_at      BIGINT NOT NULL
);
CREATE INDEX notices_by_org ON notices (org_id);

-- A member's email address or webhook.
CREATE TABLE channels (
    id         TEXT PRIMARY KEY,
    org_id     TEXT NOT NULL REFERENCES organizations (id),
    user_id    TEXT NOT NULL REFERENCES users (id),
    kind       TEXT NOT NULL,
    -- As much of the address as may be shown.
    label      TEXT NOT NULL,
    sealed     TEXT NOT NULL,
    -- These two are JSON.
    topics     TEXT NOT NULL,
    last_try   TEXT,
    -- Nothing is sent before: a process is sending, the last try failed, or much has been sent.
    rest_until BIGINT NOT NULL DEFAULT 0,
    -- When all that it has been sent would have gone out at a steady pace.
    paced_to   BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE publications (
    id           TEXT PRIMARY KEY,
    org_id       TEXT NOT NULL REFERENCES organizations (id),
    workspace_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    user_id      TEXT NOT NULL REFERENCES users (id),
    kind         TEXT NOT NULL,
    -- A project, a chat or an agent. The row outlasts its stay in the trash.
    subject_id   TEXT NOT NULL,
    file         TEXT NOT NULL,
    target       TEXT NOT NULL,
    -- A link's key, or the address that a remote site gave.
    address      TEXT NOT NULL,
    title        TEXT NOT NULL,
    -- JSON.
    versions     TEXT NOT NULL,
    shown        BIGINT NOT NULL,
    expires_at   BIGINT,
    published_at BIGINT NOT NULL
);
CREATE INDEX publications_by_address ON publications (address);

-- What is yet to be sent.
CREATE TABLE deliveries (
    -- A notice's key, or an approval's id.
    about      TEXT NOT NULL,
    channel_id TEXT NOT NULL REFERENCES channels (id) ON DELETE CASCADE,
    org_id     TEXT NOT NULL,
    due_at     BIGINT NOT NULL,
    attempts   BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (about, channel_id)
);
