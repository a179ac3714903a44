-- The rows of batches. A finished one outlasts its run, so that pruning never lets it run again.
CREATE TABLE batch_rows (
    job TEXT PRIMARY KEY,        -- that of its runs
    run TEXT,                    -- the one that finished it; none until then
    ending TEXT                  -- JSON: that run's `output` and `skip` calls
) STRICT, WITHOUT ROWID;

-- In the same transaction as the run's end, whichever command ends it.
CREATE TRIGGER finish_batch_row AFTER UPDATE OF status ON runs
WHEN new.status IN ('done', 'skipped') AND NOT new.is_simulated
BEGIN
    UPDATE batch_rows SET run = new.id, ending = (
        SELECT json_group_array(json(call) ORDER BY id) FROM calls
        WHERE calls.run = new.id AND NOT is_superseded
            AND (call LIKE '{"output"%' OR (call LIKE '{"skip"%' AND new.status = 'skipped')))
    WHERE job = new.job AND run IS NULL;
END;
