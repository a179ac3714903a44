-- The writes that a person has said "always" to.
CREATE TABLE standing (
    id TEXT PRIMARY KEY,
    rule TEXT NOT NULL UNIQUE,   -- JSON
    given_by TEXT NOT NULL,
    given_ms INTEGER NOT NULL
) STRICT;
