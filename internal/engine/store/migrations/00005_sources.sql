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
DROP INDEX outcome_by_time;
CREATE INDEX outcome_by_time
    ON outcome (closed_ms, repository_id, fate, reworked, cost, active_ms, elapsed_ms, route, model, source);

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
