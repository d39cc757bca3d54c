
-- One row per file or folder, by its absolute path. The row of `/` has the size of all versions, and the
-- latest version, and is what writers lock.
CREATE TABLE drive_entries (
    org_id      TEXT NOT NULL REFERENCES organizations (id),
    path        TEXT COLLATE "C" NOT NULL,
    parent      TEXT COLLATE "C" NOT NULL,
    is_folder   BIGINT NOT NULL,
    size        BIGINT NOT NULL,
    version     BIGINT NOT NULL,
    modified_at BIGINT NOT NULL,
    PRIMARY KEY (org_id, path)
);
CREATE INDEX drive_entries_by_parent ON drive_entries (org_id, parent, is_folder);
CREATE INDEX drive_entries_ignore_files ON drive_entries (org_id, path) WHERE path LIKE '%ignore';

-- Every change. It outlasts the run that made it.
CREATE TABLE drive_versions (
    id       BIGSERIAL PRIMARY KEY,
    org_id   TEXT NOT NULL,
    path     TEXT COLLATE "C" NOT NULL,
    user_id  TEXT NOT NULL,
    run_id   TEXT,
    cause    TEXT NOT NULL,
    at       BIGINT NOT NULL,
    change   TEXT NOT NULL,
    -- The version of a file that this one replaced.
    previous BIGINT,
    size     BIGINT NOT NULL,
    bytes    BYTEA NOT NULL
);
CREATE INDEX drive_versions_by_path ON drive_versions (org_id, path, id);
CREATE INDEX drive_versions_by_run ON drive_versions (run_id, id) WHERE run_id IS NOT NULL;
CREATE INDEX drive_versions_deleted ON drive_versions (org_id, id) WHERE change = 'deleted';
CREATE INDEX drive_versions_expiring ON drive_versions (at) WHERE previous IS NOT NULL OR change <> 'written';
