-- +goose Up
-- Times are Unix milliseconds and money is micro-dollars. Text that Colony did
-- not write is JSON or bytes, so that it may hold anything.

CREATE TABLE repository (
    id              BIGINT PRIMARY KEY,
    installation_id BIGINT NOT NULL,
    owner           TEXT NOT NULL,
    name            TEXT NOT NULL,
    max_open_prs    BIGINT NOT NULL DEFAULT 10,  -- as its settings last said
    turn            BIGINT NOT NULL DEFAULT 0,   -- the lowest has waited longest for a build to start
    scheduled_ms    BIGINT NOT NULL DEFAULT 0    -- when its schedule of proposals last came round
);

-- Deliveries, decoded. A row outlives its handling so that a redelivery is recognised.
CREATE TABLE inbox (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    key           TEXT NOT NULL UNIQUE,
    repository_id BIGINT NOT NULL,
    number        BIGINT NOT NULL,
    signal        BYTEA NOT NULL,
    received_ms   BIGINT NOT NULL,
    due_ms        BIGINT NOT NULL DEFAULT 0,
    failures      BIGINT NOT NULL DEFAULT 0,
    waits         BIGINT NOT NULL DEFAULT 0,
    handled_ms    BIGINT
);
CREATE INDEX inbox_open ON inbox (repository_id, number, id) WHERE handled_ms IS NULL;

CREATE TABLE change (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    repository_id  BIGINT NOT NULL REFERENCES repository,
    number         BIGINT NOT NULL,
    version        BIGINT NOT NULL DEFAULT 0,
    publish_job_id BIGINT,
    shown          TEXT NOT NULL DEFAULT '{}',
    UNIQUE (repository_id, number)
);
CREATE INDEX change_publishing ON change (publish_job_id) WHERE publish_job_id IS NOT NULL;

CREATE TABLE notice (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    change_id BIGINT NOT NULL REFERENCES change,
    key       TEXT NOT NULL,
    body      BYTEA NOT NULL,
    react_to  BIGINT NOT NULL,
    inline    BOOLEAN NOT NULL,
    reaction  TEXT NOT NULL,
    sent_ms   BIGINT,
    UNIQUE (change_id, key)
);

CREATE TABLE run (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    change_id     BIGINT NOT NULL REFERENCES change,
    flow          TEXT NOT NULL,
    request       TEXT NOT NULL,
    policy        TEXT NOT NULL,
    work          TEXT NOT NULL,
    state         TEXT NOT NULL,
    phase         TEXT NOT NULL,
    cause         TEXT NOT NULL,
    reason        BYTEA NOT NULL,
    step          BIGINT NOT NULL,
    stops         BIGINT NOT NULL,
    shown_stops   BIGINT NOT NULL DEFAULT 0,  -- those that the publisher has dealt with
    shown_ms      BIGINT NOT NULL DEFAULT 0,  -- and when it last did
    failures      BIGINT NOT NULL,
    waits         BIGINT NOT NULL,
    not_before_ms BIGINT NOT NULL,
    job_id        BIGINT,  -- the one job that may advance the run
    account_id    BIGINT NOT NULL,  -- these three repeat the parts of request that are searched; zero is none
    batch_id      BIGINT NOT NULL,
    shelved       BOOLEAN NOT NULL,
    created_ms    BIGINT NOT NULL
);
CREATE INDEX run_by_change ON run (change_id, id);
CREATE INDEX run_by_job ON run (job_id) WHERE job_id IS NOT NULL;
CREATE INDEX run_by_account ON run (account_id);
CREATE INDEX run_by_batch ON run (batch_id) WHERE batch_id <> 0;
CREATE UNIQUE INDEX run_one_active ON run (change_id) WHERE state NOT IN ('queued', 'done', 'cancelled');

CREATE TABLE dependency (
    change_id  BIGINT NOT NULL REFERENCES change,
    blocker_id BIGINT NOT NULL REFERENCES change,
    source     TEXT NOT NULL,
    resolution TEXT NOT NULL DEFAULT 'open',
    PRIMARY KEY (change_id, blocker_id, source)
);
CREATE INDEX dependency_by_blocker ON dependency (blocker_id);

-- The builds that wait for nothing but their turn.
CREATE TABLE backlog (
    change_id     BIGINT PRIMARY KEY REFERENCES change,
    run_id        BIGINT NOT NULL REFERENCES run,
    repository_id BIGINT NOT NULL REFERENCES repository,
    priority      BIGINT NOT NULL
);
CREATE INDEX backlog_in_order ON backlog (repository_id, priority, run_id);

-- Work under shared limits. What it has spent is in the ledger.
CREATE TABLE batch (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    key           TEXT NOT NULL UNIQUE,
    kind          TEXT NOT NULL,
    repository_id BIGINT NOT NULL,  -- zero for any
    consent       TEXT NOT NULL,
    rounds        BIGINT NOT NULL DEFAULT 0,
    max_rounds    BIGINT NOT NULL,
    max_cost      BIGINT NOT NULL,
    deadline_ms   BIGINT NOT NULL,
    ended         TEXT NOT NULL DEFAULT ''
);
CREATE INDEX batch_open ON batch (id) WHERE ended = '' AND kind <> 'allowance';

-- Requests for builds that did not come from GitHub. Each has a letter with the same key.
CREATE TABLE errand (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    key           TEXT NOT NULL UNIQUE,
    repository_id BIGINT NOT NULL REFERENCES repository,
    request       TEXT NOT NULL,
    batch_id      BIGINT NOT NULL,
    shelved       BOOLEAN NOT NULL,
    created_ms    BIGINT NOT NULL,
    number        BIGINT NOT NULL DEFAULT 0,
    failure       BYTEA NOT NULL DEFAULT ''
);
CREATE INDEX errand_unfiled ON errand (id) WHERE number = 0;

-- What Colony remembers of a pull request. The columns beside state repeat the parts of it that are searched.
CREATE TABLE pull (
    repository_id BIGINT NOT NULL REFERENCES repository,
    number        BIGINT NOT NULL,
    state         TEXT NOT NULL,
    followed      BOOLEAN NOT NULL,
    own           BOOLEAN NOT NULL,
    head          TEXT NOT NULL,
    base          BYTEA NOT NULL,
    merge_commit  TEXT NOT NULL,
    look_ms       BIGINT,  -- when to ask GitHub how it stands
    PRIMARY KEY (repository_id, number)
);
CREATE INDEX pull_followed ON pull (repository_id) WHERE followed;
CREATE INDEX pull_to_look_at ON pull (look_ms) WHERE look_ms IS NOT NULL;

-- The audit trail. phase and duration_ms describe the work that ended; state and reason, what followed.
CREATE TABLE event (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id      BIGINT NOT NULL REFERENCES run,
    at_ms       BIGINT NOT NULL,
    event       TEXT NOT NULL,
    actor       TEXT NOT NULL,
    phase       TEXT NOT NULL,
    duration_ms BIGINT NOT NULL,
    state       TEXT NOT NULL,
    reason      BYTEA NOT NULL
);
CREATE INDEX event_by_run ON event (run_id, id);

-- A run's files, such as the bundle of its commits, so that no folder holds the only copy.
CREATE TABLE artifact (
    run_id  BIGINT NOT NULL REFERENCES run,
    name    TEXT NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (run_id, name)
);

CREATE TABLE agent_call (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id      BIGINT NOT NULL REFERENCES run,
    step        BIGINT NOT NULL,
    name        TEXT NOT NULL,
    tree        TEXT NOT NULL,
    phase       TEXT NOT NULL,
    runner      TEXT NOT NULL,
    model       TEXT NOT NULL,
    prompt      BYTEA NOT NULL,
    transcript  BYTEA NOT NULL,
    answer      BYTEA,  -- NULL when the call gave no valid answer
    head_sha    TEXT NOT NULL,
    head_tree   TEXT NOT NULL,
    bundle      BYTEA,
    withheld    BYTEA NOT NULL,
    finished_ms BIGINT NOT NULL
);
CREATE INDEX agent_call_by_step ON agent_call (run_id, step);

CREATE TABLE ledger (
    id                 INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id             BIGINT NOT NULL REFERENCES run,
    account_id         BIGINT NOT NULL REFERENCES run,  -- the run whose cap it counts towards
    batch_id           BIGINT NOT NULL,  -- that run's, or zero
    repository_id      BIGINT NOT NULL REFERENCES repository,
    at_ms              BIGINT NOT NULL,
    call               TEXT NOT NULL,
    phase              TEXT NOT NULL,
    persona            TEXT NOT NULL,
    provider           TEXT NOT NULL,
    model              TEXT NOT NULL,
    input_tokens       BIGINT NOT NULL,
    cache_write_tokens BIGINT NOT NULL,
    cache_read_tokens  BIGINT NOT NULL,
    output_tokens      BIGINT NOT NULL,
    cost               BIGINT NOT NULL,
    estimated          BOOLEAN NOT NULL,
    in_flight          BOOLEAN NOT NULL
);
CREATE INDEX ledger_by_run ON ledger (run_id);
CREATE INDEX ledger_by_account ON ledger (account_id);
CREATE INDEX ledger_by_batch ON ledger (batch_id);
CREATE INDEX ledger_by_time ON ledger (at_ms);
CREATE INDEX ledger_in_flight ON ledger (id) WHERE in_flight;

CREATE TABLE baseline (
    repository_id BIGINT NOT NULL REFERENCES repository,
    tree          TEXT NOT NULL,
    checks        TEXT NOT NULL,  -- a digest of the commands
    results       TEXT NOT NULL,
    PRIMARY KEY (repository_id, tree, checks)
);

-- Lessons and past decisions.
CREATE TABLE memory (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    repository_id BIGINT NOT NULL REFERENCES repository,
    kind          TEXT NOT NULL,
    text          BYTEA NOT NULL,
    paths         TEXT NOT NULL,
    number        BIGINT NOT NULL,
    noted_ms      BIGINT NOT NULL,  -- most recently
    forgotten     BOOLEAN NOT NULL DEFAULT FALSE  -- by a person; kept so that it is not learnt again
);
CREATE INDEX memory_by_repository ON memory (repository_id, kind);

-- Hosts that setup has used on the default branch.
CREATE TABLE setup_host (
    repository_id BIGINT NOT NULL REFERENCES repository,
    host          TEXT NOT NULL,
    PRIMARY KEY (repository_id, host)
);

-- Hosts that a run's processes asked for in vain.
CREATE TABLE refused_host (
    run_id BIGINT NOT NULL REFERENCES run,
    host   TEXT NOT NULL,
    PRIMARY KEY (run_id, host)
);

-- Runners whose provider is down or rejects the key.
CREATE TABLE runner_pause (
    runner   TEXT PRIMARY KEY,
    service  TEXT NOT NULL,
    reason   BYTEA NOT NULL,
    probes   BIGINT NOT NULL,
    probe_ms BIGINT NOT NULL  -- when one call may next try
);

-- One row for each Slack message that asked for work. It outlives the work, so that a repeat is recognised.
CREATE TABLE slack_request (
    key         TEXT PRIMARY KEY,
    ask         TEXT NOT NULL,
    asked_ms    BIGINT NOT NULL,  -- by Slack's clock
    stage       TEXT NOT NULL,
    refusal     BYTEA NOT NULL,
    accepted_ms BIGINT NOT NULL DEFAULT 0,
    repository  TEXT NOT NULL DEFAULT '{}',
    errand      TEXT NOT NULL DEFAULT '{}',
    reply       TEXT NOT NULL DEFAULT '',
    shown       TEXT NOT NULL DEFAULT '',
    failures    BIGINT NOT NULL DEFAULT 0,
    waits       BIGINT NOT NULL DEFAULT 0,
    due_ms      BIGINT NOT NULL  -- 0 once nothing is left to do
);
CREATE INDEX slack_request_due ON slack_request (due_ms) WHERE due_ms > 0;
CREATE INDEX slack_request_accepted ON slack_request (accepted_ms);
