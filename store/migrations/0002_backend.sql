-- A service key is an API key with scopes, whose session has the player_id 0.
ALTER TABLE api_keys ADD COLUMN service TEXT NOT NULL DEFAULT '';
-- A bit for each `Scope`.
ALTER TABLE api_keys ADD COLUMN scopes BIGINT NOT NULL DEFAULT 0;

ALTER TABLE players ADD COLUMN muted_until BIGINT NOT NULL DEFAULT 0;
-- An erased player's row stays, without anything personal, since their rivals' records refer to it.
ALTER TABLE players ADD COLUMN erased BIGINT NOT NULL DEFAULT 0;
-- The name without case, for guests too. It is NULL in rows of format 1.
ALTER TABLE players ADD COLUMN search_key TEXT;
CREATE INDEX players_by_search ON players ((coalesce(search_key, name_key, lower(name))) COLLATE {binary}, player_id);

CREATE TABLE audit_log (
    entry_id {serial},
    time BIGINT NOT NULL,
    -- NULL for the command line.
    key_id BIGINT,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    player_id BIGINT,
    table_id BIGINT,
    detail TEXT NOT NULL,
    refusal TEXT NOT NULL DEFAULT ''
);
CREATE INDEX audit_log_of_player ON audit_log (player_id, entry_id) WHERE player_id IS NOT NULL;
CREATE INDEX audit_log_of_table ON audit_log (table_id, entry_id) WHERE table_id IS NOT NULL;

-- The request ids of grants, so that a retry grants nothing.
CREATE TABLE chip_grants (
    player_id BIGINT NOT NULL,
    request_id TEXT NOT NULL,
    PRIMARY KEY (player_id, request_id)
);

-- The studio's own ids of tables. A row is written before its table is made.
CREATE TABLE external_ids (
    table_id BIGINT PRIMARY KEY,
    external_id TEXT NOT NULL UNIQUE
);

-- With the indexes of listed and of vacant tables, these cover every table.
CREATE INDEX tables_unlisted ON tables (status, created_at, table_id) WHERE listed = 0;
CREATE INDEX tables_unlisted_by_game ON tables (game, status, created_at, table_id) WHERE listed = 0;

-- The first failure of a game's code at each table, as the API's `GameFault`.
CREATE TABLE faults (
    table_id BIGINT PRIMARY KEY,
    time BIGINT NOT NULL,
    fault {bytes} NOT NULL
);
CREATE INDEX faults_by_time ON faults (time, table_id);

CREATE TABLE blocks (
    player_id BIGINT NOT NULL,
    blocked_id BIGINT NOT NULL,
    PRIMARY KEY (player_id, blocked_id)
);

CREATE TABLE reports (
    report_id {serial},
    reporter_id BIGINT NOT NULL,
    player_id BIGINT NOT NULL,
    -- 0 for a report of a name or a profile.
    table_id BIGINT NOT NULL,
    reason TEXT NOT NULL,
    -- The API's `PlayedTable`, with only its chat.
    evidence {bytes} NOT NULL,
    created_at BIGINT NOT NULL,
    resolved_at BIGINT,
    resolution TEXT NOT NULL DEFAULT ''
);
CREATE UNIQUE INDEX reports_once ON reports (reporter_id, player_id, table_id) WHERE resolved_at IS NULL;
CREATE INDEX reports_open ON reports (report_id) WHERE resolved_at IS NULL;
CREATE INDEX reports_resolved ON reports (report_id) WHERE resolved_at IS NOT NULL;
CREATE INDEX reports_by_reporter ON reports (reporter_id, report_id);
CREATE INDEX reports_of_player ON reports (player_id);

-- The tables whose records may hold a player's name or words. Erasure deletes each row in the end.
CREATE TABLE traces (
    table_id BIGINT NOT NULL,
    player_id BIGINT NOT NULL,
    -- The key of the last row of `steps` from which the player has been erased.
    erased_index BIGINT NOT NULL DEFAULT -1,
    erased_number BIGINT NOT NULL DEFAULT -1,
    PRIMARY KEY (table_id, player_id)
);
CREATE INDEX traces_of_player ON traces (player_id, table_id);

-- Players who have been erased from `players`, but not yet from every table.
CREATE TABLE erasures (
    player_id BIGINT PRIMARY KEY,
    erased_at BIGINT NOT NULL,
    due_at BIGINT NOT NULL
);
CREATE INDEX erasures_due ON erasures (due_at);

-- `rewrites` counts the transactions that have changed stored steps.
INSERT INTO counters (name, value) VALUES ('rewrites', 0);
-- Tables of format 1 have no traces until the first erasure. This row holds the id of the last table
-- that has been read for them, and goes once all have been.
INSERT INTO counters (name, value) SELECT 'traced', 0 WHERE EXISTS (SELECT 1 FROM tables);

-- The receivers of webhooks that lobbies have been given. Their secrets are not stored.
CREATE TABLE receivers (
    receiver_id BIGINT PRIMARY KEY,
    -- Without its password or query.
    url TEXT NOT NULL,
    seen_at BIGINT NOT NULL
);

-- The outbox: a row for each event and receiver.
CREATE TABLE deliveries (
    delivery_id {serial},
    receiver_id BIGINT NOT NULL,
    webhook_id TEXT NOT NULL,
    event_type TEXT NOT NULL,
    -- The body's `data`, but for the next column.
    data TEXT NOT NULL,
    external_id TEXT,
    -- A `DeliveryState`, or 0 for a reminder that has not been found to be needed.
    state BIGINT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    error TEXT NOT NULL DEFAULT '',
    -- The body's `timestamp`.
    time BIGINT NOT NULL,
    -- NULL once it is delivered or given up.
    due_at BIGINT
);
CREATE UNIQUE INDEX deliveries_once ON deliveries (receiver_id, webhook_id);
CREATE INDEX deliveries_due ON deliveries (receiver_id, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_by_state ON deliveries (state, delivery_id);
CREATE INDEX deliveries_by_time ON deliveries (time);
