-- A row for each live engine. Whoever has watched `beat` stand still for a lease deletes it.
CREATE TABLE engines (
    engine_id {serial},
    -- Empty for `serve`, which shares a database with no other engine.
    address TEXT NOT NULL,
    release TEXT NOT NULL,
    beat BIGINT NOT NULL DEFAULT 0,
    -- The beats at which some lobby was linked to it, and those since the last of them.
    linked_beats BIGINT NOT NULL DEFAULT 0,
    unlinked_beats BIGINT NOT NULL DEFAULT 0,
    leaving BIGINT NOT NULL DEFAULT 0,
    tables_in_memory BIGINT NOT NULL DEFAULT 0
);

-- Apart from `engines`, so that a heartbeat does not rewrite it.
CREATE TABLE catalogs (
    engine_id BIGINT PRIMARY KEY REFERENCES engines ON DELETE CASCADE,
    catalog {bytes} NOT NULL
);

CREATE TABLE shards (
    shard BIGINT PRIMARY KEY,
    epoch BIGINT NOT NULL,
    -- The shard is free when no engine has this id.
    engine_id BIGINT NOT NULL
);

WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < 63)
INSERT INTO shards SELECT n, 1, 0 FROM numbers;

-- Written when a table's info changes, not on every move.
CREATE TABLE tables (
    table_id BIGINT PRIMARY KEY,
    game TEXT NOT NULL,
    status BIGINT NOT NULL,
    listed BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    ended_at BIGINT,
    -- When its owner must load it: 0 on taking the shard, else by this time.
    -- Once it has ended: -1 until it is packed, then NULL.
    due_at BIGINT,
    info {bytes} NOT NULL,
    settings {bytes} NOT NULL
);
CREATE INDEX tables_listed ON tables (status, created_at, table_id) WHERE listed = 1;
CREATE INDEX tables_listed_by_game ON tables (game, status, created_at, table_id) WHERE listed = 1;
CREATE INDEX tables_due ON tables (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX tables_ended ON tables (ended_at) WHERE ended_at IS NOT NULL;

-- The table's status and age are repeated here, so that one index lists a player's tables.
CREATE TABLE slots (
    table_id BIGINT NOT NULL,
    slot_index BIGINT NOT NULL,
    player_id BIGINT,
    status BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (table_id, slot_index)
);
CREATE INDEX slots_of_player ON slots (player_id, status, created_at, table_id)
WHERE player_id IS NOT NULL;

-- The events, and the table's state after each change. A row holds one step, or a packed run.
CREATE TABLE steps (
    table_id BIGINT NOT NULL,
    next_index BIGINT NOT NULL,
    number BIGINT NOT NULL,
    data {bytes} NOT NULL,
    PRIMARY KEY (table_id, next_index, number)
);

-- Ended tables that are not yet settled.
CREATE TABLE results (
    table_id BIGINT PRIMARY KEY,
    outcome {bytes} NOT NULL
);

CREATE TABLE achievements (
    table_id BIGINT NOT NULL,
    player_id BIGINT NOT NULL,
    game TEXT NOT NULL,
    achievement TEXT NOT NULL,
    time BIGINT NOT NULL,
    PRIMARY KEY (player_id, game, achievement)
);
