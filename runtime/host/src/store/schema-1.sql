-- Times are milliseconds since 1970. Text is stored with its secrets masked.

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    digest TEXT NOT NULL,        -- of the macro, which lies in macros/
    job TEXT NOT NULL,           -- a digest of its name, base and parameters
    inputs TEXT NOT NULL,        -- JSON: all that re-executing it needs
    is_simulated INTEGER NOT NULL,
    started_ms INTEGER NOT NULL,
    ended_ms INTEGER,
    status TEXT NOT NULL,        -- running, done, skipped, dry-run or failed
    error TEXT,                  -- JSON
    screenshot TEXT,
    replaced_by TEXT             -- the run that --again began in its place
) STRICT;
CREATE INDEX runs_by_job ON runs (job);
CREATE INDEX runs_by_macro ON runs (digest);

CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    step INTEGER,
    summary TEXT NOT NULL,
    call TEXT NOT NULL,          -- JSON
    digest TEXT NOT NULL,
    is_observation INTEGER NOT NULL,
    began_ms INTEGER NOT NULL,
    reply TEXT,                  -- JSON; none while the call is under way
    spent TEXT,                  -- JSON; the gates and passes that its failure used up
    is_superseded INTEGER NOT NULL DEFAULT 0  -- by a resume
) STRICT;
CREATE INDEX calls_by_run ON calls (run);

CREATE TABLE writes (
    id INTEGER PRIMARY KEY,
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,   -- of the call during which it was made
    step INTEGER NOT NULL,
    kind TEXT NOT NULL,          -- ticket, input, allowed, dropped or refused
    line INTEGER,                -- which of the ticket's writes it is
    method TEXT NOT NULL,
    url TEXT NOT NULL,
    body TEXT NOT NULL,
    digest TEXT NOT NULL,
    is_navigation INTEGER NOT NULL,
    intent_ms INTEGER NOT NULL,
    outcome TEXT NOT NULL,       -- unknown, answered or not-sent
    status INTEGER,
    detail TEXT,                 -- where it redirected, or why it has no answer
    settled_ms INTEGER,
    took_effect INTEGER          -- none until an answer or a person says
) STRICT;
CREATE INDEX writes_by_run ON writes (run);

CREATE TABLE questions (
    id TEXT PRIMARY KEY,
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    question TEXT NOT NULL,      -- JSON
    asked_ms INTEGER NOT NULL,
    expires_ms INTEGER NOT NULL,
    is_open INTEGER NOT NULL DEFAULT 0,  -- to an answer from another process
    answer TEXT,                 -- yes, no, absent or expired
    answered_by TEXT,
    answered_ms INTEGER
) STRICT;
CREATE INDEX questions_by_run ON questions (run);
CREATE INDEX open_questions ON questions (is_open) WHERE is_open;

CREATE TABLE notes (
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    at_ms INTEGER NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX notes_by_run ON notes (run);

CREATE TABLE grants (
    digest TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    manifest TEXT NOT NULL,      -- JSON, to show what a later version newly wants
    granted_ms INTEGER NOT NULL
) STRICT;

CREATE TABLE library (
    name TEXT PRIMARY KEY,
    digest TEXT NOT NULL,        -- of the macro, which lies in library/
    origin TEXT NOT NULL,        -- the absolute path or the URL that it was added from
    added_ms INTEGER NOT NULL
) STRICT;

-- Where each secret is kept and where it may go, never its value.
CREATE TABLE secrets (variable TEXT PRIMARY KEY, entry TEXT NOT NULL) STRICT;
