-- +goose Up

ALTER TABLE repository ADD COLUMN presence TEXT NOT NULL DEFAULT 'installed';
ALTER TABLE repository ADD COLUMN labelled BOOLEAN NOT NULL DEFAULT FALSE;  -- Colony's labels have been created
ALTER TABLE repository ADD COLUMN swept_ms BIGINT NOT NULL DEFAULT 0;       -- what happened before has been looked for
ALTER TABLE repository ADD COLUMN checkup TEXT NOT NULL DEFAULT 'null';

-- The servers that are working jobs. Each holds its row by renewing it.
CREATE TABLE node (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    place   TEXT NOT NULL,  -- names its data folder
    workers BIGINT NOT NULL,
    beat_ms BIGINT NOT NULL  -- by the database's clock
);

-- When something last happened, for the few such things that belong to no other row.
CREATE TABLE moment (
    name  TEXT PRIMARY KEY,
    at_ms BIGINT NOT NULL
);

CREATE INDEX inbox_waiting ON inbox (id) WHERE handled_ms IS NULL;
CREATE INDEX inbox_handled ON inbox (handled_ms) WHERE handled_ms IS NOT NULL;

ALTER TABLE run ADD COLUMN repository_id BIGINT NOT NULL DEFAULT 0;  -- its change's
ALTER TABLE run ADD COLUMN updated_ms BIGINT NOT NULL DEFAULT 0;
ALTER TABLE run ADD COLUMN pruned BOOLEAN NOT NULL DEFAULT FALSE;    -- its transcripts and artifacts are gone
UPDATE run SET
    repository_id = (SELECT repository_id FROM change WHERE change.id = run.change_id),
    updated_ms = coalesce((SELECT max(at_ms) FROM event WHERE run_id = run.id), created_ms);
CREATE INDEX run_by_state ON run (state, id, repository_id);
CREATE INDEX run_by_repository ON run (repository_id, id);
CREATE INDEX run_by_time ON run (repository_id, created_ms);
CREATE INDEX run_to_prune ON run (updated_ms) WHERE NOT pruned;

-- A call's row is now written when it starts. Its finished_ms stays 0 until it ends.
ALTER TABLE agent_call ADD COLUMN call TEXT NOT NULL DEFAULT '';  -- as in the ledger
ALTER TABLE agent_call ADD COLUMN started_ms BIGINT NOT NULL DEFAULT 0;

-- The latest of what an agent has been doing, in words for people.
CREATE TABLE activity (
    call_id BIGINT PRIMARY KEY REFERENCES agent_call,
    lines   BYTEA NOT NULL
);

ALTER TABLE ledger ADD COLUMN node_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE ledger ADD COLUMN reported BOOLEAN NOT NULL DEFAULT FALSE;  -- by the agent's program, and not counted by the gateway

-- The ledger's closed entries, added up as they close.
CREATE TABLE spend (
    day_ms        BIGINT NOT NULL,
    repository_id BIGINT NOT NULL REFERENCES repository,
    phase         TEXT NOT NULL,
    model         TEXT NOT NULL,
    tokens        BIGINT NOT NULL,
    cost          BIGINT NOT NULL,
    estimated     BIGINT NOT NULL,  -- of that cost
    reported      BIGINT NOT NULL,  -- likewise
    PRIMARY KEY (day_ms, repository_id, phase, model)
);
INSERT INTO spend
SELECT at_ms - at_ms % 86400000, repository_id, phase, model,
       sum(input_tokens + cache_write_tokens + cache_read_tokens + output_tokens), sum(cost), coalesce(sum(cost) FILTER (WHERE estimated), 0), 0
FROM ledger WHERE NOT in_flight GROUP BY 1, 2, 3, 4;
DROP INDEX ledger_by_time;

-- What became of each pull request that Colony opened, once it is no longer open.
CREATE TABLE outcome (
    origin_id     BIGINT PRIMARY KEY REFERENCES run,  -- the build that opened it
    repository_id BIGINT NOT NULL REFERENCES repository,
    number        BIGINT NOT NULL,
    closed_ms     BIGINT NOT NULL,
    fate          TEXT NOT NULL,
    reworked      BOOLEAN NOT NULL,
    cost          BIGINT NOT NULL DEFAULT 0,  -- of that build, and of every run on the pull request
    active_ms     BIGINT NOT NULL DEFAULT 0,  -- in their phases
    elapsed_ms    BIGINT NOT NULL DEFAULT 0   -- since the build was asked for
);
CREATE INDEX outcome_by_time ON outcome (closed_ms, repository_id, fate, reworked, cost, active_ms, elapsed_ms);
-- Format 1 did not note when that was, so the last news of the pull request stands in.
INSERT INTO outcome (origin_id, repository_id, number, closed_ms, fate, reworked)
SELECT run.id, pull.repository_id, pull.number, coalesce(news.at_ms, run.updated_ms), pull.state ->> 'outcome', pull.state LIKE '%"reworked":true%'
FROM pull JOIN run ON run.id = CAST(pull.state ->> 'origin' AS BIGINT)
LEFT JOIN (SELECT repository_id, number, max(received_ms) AS at_ms FROM inbox GROUP BY 1, 2) AS news
    ON news.repository_id = pull.repository_id AND news.number = pull.number
WHERE pull.state ->> 'outcome' <> '';
CREATE VIEW outcome_run (origin_id, run_id) AS
SELECT origin_id, origin_id FROM outcome
UNION ALL
SELECT origin_id, run.id FROM outcome JOIN change USING (repository_id, number) JOIN run ON run.change_id = change.id;
UPDATE outcome SET
    cost = (SELECT coalesce(sum(cost), 0) FROM ledger WHERE NOT in_flight AND run_id IN (SELECT run_id FROM outcome_run WHERE origin_id = outcome.origin_id)),
    active_ms = (SELECT coalesce(sum(duration_ms), 0) FROM event WHERE run_id IN (SELECT run_id FROM outcome_run WHERE origin_id = outcome.origin_id)),
    elapsed_ms = closed_ms - (SELECT created_ms FROM run WHERE id = origin_id);
DROP VIEW outcome_run;

-- Each gate's result on each tree, in place of the baseline's lists. Both are only a cache.
DROP TABLE baseline;
CREATE TABLE gate_result (
    repository_id BIGINT NOT NULL,
    key           TEXT NOT NULL,  -- a digest of the tree, the gate and its surroundings
    base          TEXT NOT NULL,  -- the commit that it was told was the base
    result        TEXT NOT NULL,
    saved_ms      BIGINT NOT NULL,
    PRIMARY KEY (repository_id, key, base)
);

-- The latest labelling that intake has dealt with, since a webhook and a sweep can both bring it.
ALTER TABLE change ADD COLUMN labelling TEXT NOT NULL DEFAULT '{}';
UPDATE change SET labelling = '{"at_ms":' || coalesce((SELECT max(created_ms) FROM run WHERE change_id = change.id), 0) || '}';

ALTER TABLE batch ADD COLUMN max_tokens BIGINT NOT NULL DEFAULT 0;  -- zero is no cap
