-- +goose Up

-- The dashboard's sign-ins that have not been ended. A cookie is good only while its row is here.
CREATE TABLE session (
    id         TEXT PRIMARY KEY,
    expires_ms BIGINT NOT NULL
);

-- Format 1 stored a call without the name that the ledger knows it by. Its last request is the latest that its phase
-- and persona made before it ended, and after their previous call had.
UPDATE agent_call SET call = coalesce((
    SELECT ledger.call FROM ledger
    WHERE ledger.run_id = agent_call.run_id AND ledger.phase = agent_call.phase
        AND CASE WHEN persona = '' THEN name NOT LIKE '% as %'
            ELSE substr(name, length(name) - length(persona) - 3) = ' as ' || persona END
        AND at_ms <= finished_ms AND at_ms > (
            SELECT coalesce(max(earlier.finished_ms), 0) FROM agent_call AS earlier
            WHERE earlier.run_id = agent_call.run_id AND earlier.name = agent_call.name AND earlier.id < agent_call.id)
    ORDER BY ledger.id DESC LIMIT 1), '')
WHERE call = '';

-- How far the base branch of a merged pull request has been read for a revert of it; empty for not past its merge.
-- Those that are merged already start together, so that one reading serves for all.
ALTER TABLE pull ADD COLUMN read_to TEXT NOT NULL DEFAULT '';
UPDATE pull SET read_to = (
    SELECT earliest.merge_commit FROM pull AS earliest
    WHERE earliest.repository_id = pull.repository_id AND earliest.base = pull.base AND earliest.own AND earliest.merge_commit <> ''
    ORDER BY earliest.number LIMIT 1)
WHERE own AND merge_commit <> '';

-- Whether all who can read the waiting issue may know the name of the blocker's repository.
ALTER TABLE dependency ADD COLUMN named BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE dependency SET named = TRUE WHERE source = 'spec';

-- The ignored paths that a run's agents had written to by the end of the call.
ALTER TABLE agent_call ADD COLUMN left_out TEXT NOT NULL DEFAULT 'null';
