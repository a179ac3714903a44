-- The rows of batches. A finished one outlasts its run, so that pruning never lets it run again.
CREATE TABLE batch_rows (
    job TEXT PRIMARY KEY,        -- that of its runs
    scope TEXT NOT NULL,         -- a digest of the macro's name and base
    rest TEXT NOT NULL,          -- a digest of its other cells
    run TEXT,                    -- the one that finished it; none until then
    ending TEXT,                 -- JSON: that run's `output` and `skip` calls
    pruned TEXT                  -- a run of it that was pruned after a write had left
) STRICT, WITHOUT ROWID;
CREATE INDEX unfinished_rows ON batch_rows (scope) WHERE run IS NULL;

-- Each way in which a row has been written, which a mended flow leaves alone.
CREATE TABLE batch_spellings (
    written TEXT PRIMARY KEY,    -- a digest of its parameters' text, its round and its count among equals
    job TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- Rows that share a kind have the same parameters, whatever their round and count.
CREATE TABLE batch_kinds (
    kind TEXT NOT NULL,          -- the job that `run` makes of those parameters, or a digest of their text
    job TEXT NOT NULL,
    PRIMARY KEY (kind, job)
) STRICT, WITHOUT ROWID;

-- The jobs that have gone to other machines, until they are finished or known to have written nothing.
CREATE TABLE handovers (
    job TEXT PRIMARY KEY,
    key TEXT NOT NULL,           -- what it is known by there
    place TEXT NOT NULL,         -- for a person to read
    has_arrived INTEGER NOT NULL -- if so, a place that has no record of it has lost one
) STRICT, WITHOUT ROWID;

-- In the same transaction as the run's end, whichever command ends it. The order comes from a subquery,
-- as an SQLite before 3.44 could not open a file that has ORDER BY inside an aggregate.
CREATE TRIGGER finish_batch_row AFTER UPDATE OF status ON runs
WHEN new.status IN ('done', 'skipped') AND NOT new.is_simulated
BEGIN
    UPDATE batch_rows SET run = new.id, ending = (SELECT json_group_array(json(call)) FROM (
        SELECT call FROM calls
        WHERE calls.run = new.id AND NOT is_superseded
            AND (call LIKE '{"output"%' OR (call LIKE '{"skip"%' AND new.status = 'skipped'))
        ORDER BY id))
    WHERE job = new.job AND run IS NULL;
END;
