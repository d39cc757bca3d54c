
-- What was said in one event, as search terms. Place 0 is the chat's title.
CREATE TABLE passages (
    id      INTEGER PRIMARY KEY,
    org_id  TEXT NOT NULL,
    chat_id TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
    seq     BIGINT NOT NULL,
    terms   TEXT NOT NULL,
    UNIQUE (chat_id, seq)
);
CREATE VIRTUAL TABLE passages_index USING fts5 (
    terms, content = passages, content_rowid = id, detail = none, columnsize = 0, tokenize = "ascii tokenchars '+#'"
);
CREATE TRIGGER passages_added AFTER INSERT ON passages BEGIN
    INSERT INTO passages_index (rowid, terms) VALUES (new.id, new.terms);
END;
CREATE TRIGGER passages_removed AFTER DELETE ON passages BEGIN
    INSERT INTO passages_index (passages_index, rowid, terms) VALUES ('delete', old.id, old.terms);
END;
CREATE TRIGGER passages_changed AFTER UPDATE ON passages BEGIN
    INSERT INTO passages_index (passages_index, rowid, terms) VALUES ('delete', old.id, old.terms);
    INSERT INTO passages_index (rowid, terms) VALUES (new.id, new.terms);
END;
