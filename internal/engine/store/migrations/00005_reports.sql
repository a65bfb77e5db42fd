-- +goose Up

-- What a batch on a checkout tells its runs.
ALTER TABLE batch ADD COLUMN on_checkout TEXT NOT NULL DEFAULT 'null';

-- Where the work came from. A run on a pull request has the source of the build that opened it.
ALTER TABLE run ADD COLUMN source TEXT NOT NULL DEFAULT 'people';
UPDATE run SET source = 'slack' WHERE change_id IN (
    SELECT change.id FROM errand JOIN change USING (repository_id, number) WHERE key LIKE 'slack/%' AND number <> 0);
UPDATE run SET source = 'proposal' WHERE flow = 'propose' OR change_id IN (
    SELECT change.id FROM errand JOIN change USING (repository_id, number) WHERE key LIKE 'proposal-%' AND number <> 0);
UPDATE run SET source = 'epic' WHERE flow = 'split' OR account_id IN (SELECT id FROM run WHERE flow = 'split');
UPDATE run SET source = 'follow-up' WHERE source = 'epic' AND EXISTS (
    SELECT 1 FROM run AS epic, change WHERE epic.id = run.account_id AND change.id = run.change_id
    AND epic.work LIKE '%"follow_up":true,"number":' || change.number || '}%');
UPDATE run SET source = opened.source FROM (
    SELECT change.id AS change_id, build.source FROM pull JOIN change USING (repository_id, number)
    JOIN run AS build ON build.id = CAST(pull.state ->> 'origin' AS BIGINT) WHERE build.source <> 'people'
) AS opened WHERE opened.change_id = run.change_id;

ALTER TABLE outcome ADD COLUMN source TEXT NOT NULL DEFAULT 'people';
UPDATE outcome SET source = (SELECT source FROM run WHERE id = origin_id);
CREATE INDEX outcome_by_kind ON outcome (source, route, model, repository_id, closed_ms, fate, cost);

-- The ledger's closed entries, added up as they close.
CREATE TABLE source_spend (
    day_ms        BIGINT NOT NULL,
    repository_id BIGINT NOT NULL REFERENCES repository,
    source        TEXT NOT NULL,
    cost          BIGINT NOT NULL,
    PRIMARY KEY (day_ms, repository_id, source)
);
INSERT INTO source_spend
SELECT at_ms - at_ms % 86400000, ledger.repository_id, source, sum(cost)
FROM ledger JOIN run ON run.id = run_id WHERE NOT in_flight GROUP BY 1, 2, 3;

-- What runs are searched and filtered by, in rows narrow enough to scan. Colony's code fills it for earlier runs.
CREATE TABLE listing (
    run_id        INTEGER PRIMARY KEY REFERENCES run,
    repository_id BIGINT NOT NULL,
    state         TEXT NOT NULL,
    result        TEXT NOT NULL,
    phase         TEXT NOT NULL,
    cause         TEXT NOT NULL,
    source        TEXT NOT NULL,
    created_ms    BIGINT NOT NULL,
    updated_ms    BIGINT NOT NULL,
    asker         TEXT NOT NULL,  -- in lower case, like words
    words         TEXT NOT NULL
);
CREATE INDEX listing_by_state ON listing (state, result, run_id, repository_id);
CREATE INDEX listing_by_time ON listing (updated_ms, repository_id, state);
DROP INDEX ledger_by_run;
CREATE INDEX ledger_by_run ON ledger (run_id, phase, model, at_ms, in_flight);
CREATE INDEX event_by_phase ON event (phase, run_id) WHERE duration_ms > 0;

-- All that an agent does in a call, in place of its last few lines.
ALTER TABLE activity RENAME TO last_lines;
CREATE TABLE activity (
    call_id BIGINT NOT NULL REFERENCES agent_call,
    seq     BIGINT NOT NULL,
    kind    TEXT NOT NULL,
    text    BYTEA NOT NULL,
    detail  BYTEA NOT NULL,
    CONSTRAINT activity_in_order PRIMARY KEY (call_id, seq)
);
INSERT INTO activity SELECT call_id, 0, 'printed', lines, '' FROM last_lines;
DROP TABLE last_lines;

-- Since when a checkup has been waited for, or zero. The last one's result stays meanwhile.
ALTER TABLE repository ADD COLUMN checking_ms BIGINT NOT NULL DEFAULT 0;
UPDATE repository SET checkup = 'null' WHERE checkup LIKE '%"checks":null%';

CREATE TABLE backtest (
    repository_id BIGINT NOT NULL REFERENCES repository,
    key           TEXT NOT NULL,
    began_ms      BIGINT NOT NULL,
    brief         TEXT NOT NULL,  -- the result without its texts and diffs
    result        TEXT NOT NULL,
    PRIMARY KEY (repository_id, key)
);
