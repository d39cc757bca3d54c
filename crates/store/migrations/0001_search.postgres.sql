
-- What was said in one event, as search terms. Place 0 is the chat's title.
CREATE TABLE passages (
    id      BIGSERIAL PRIMARY KEY,
    org_id  TEXT NOT NULL,
    chat_id TEXT NOT NULL REFERENCES chats (id) ON DELETE CASCADE,
    seq     BIGINT NOT NULL,
    terms   TEXT NOT NULL,
    lexemes TSVECTOR GENERATED ALWAYS AS (array_to_tsvector(string_to_array(terms, ' '))) STORED,
    UNIQUE (chat_id, seq)
);
CREATE INDEX passages_index ON passages USING GIN (lexemes);
