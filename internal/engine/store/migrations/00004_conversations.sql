-- +goose Up

-- The builder's conversation on a change.
CREATE TABLE conversation (
    change_id BIGINT PRIMARY KEY REFERENCES change,
    run_id    BIGINT NOT NULL REFERENCES run,
    context   TEXT NOT NULL,
    tokens    BIGINT NOT NULL,
    saved_ms  BIGINT NOT NULL,
    content   BYTEA NOT NULL
);

-- How the build that opened the pull request went about it. Before there were routes, every build took the full one.
ALTER TABLE outcome ADD COLUMN route TEXT NOT NULL DEFAULT 'full';
ALTER TABLE outcome ADD COLUMN model TEXT NOT NULL DEFAULT '';
UPDATE outcome SET model = coalesce((
    SELECT model FROM ledger WHERE run_id = outcome.origin_id AND phase = 'implement'
    GROUP BY model ORDER BY sum(cost) DESC, model LIMIT 1), '');
DROP INDEX outcome_by_time;
CREATE INDEX outcome_by_time ON outcome (closed_ms, repository_id, fate, reworked, cost, active_ms, elapsed_ms, route, model);

-- The long step that the run's phase is at, for those who watch.
ALTER TABLE run ADD COLUMN doing BYTEA NOT NULL DEFAULT '';

-- Since when a job has been waiting to warm the repository, or zero.
ALTER TABLE repository ADD COLUMN warming_ms BIGINT NOT NULL DEFAULT 0;

-- Where a reply goes, if not under the change itself.
ALTER TABLE notice ADD COLUMN number BIGINT NOT NULL DEFAULT 0;
ALTER TABLE notice ADD COLUMN thread BIGINT NOT NULL DEFAULT 0;
CREATE INDEX notice_by_key ON notice (key);

-- What became of Colony's inline findings, once a pull request is closed.
ALTER TABLE pull ADD COLUMN findings BIGINT NOT NULL DEFAULT 0;
ALTER TABLE pull ADD COLUMN findings_acted_on BIGINT NOT NULL DEFAULT 0;
CREATE INDEX pull_with_findings ON pull (repository_id, findings, findings_acted_on) WHERE findings > 0;
