-- A step's state is apart from its events, so that reading history reads no states. It is NULL in
-- a row of format 1, whose `events` holds it. The new name also stops a server of format 1 that still
-- runs, which would pack steps without their states.
ALTER TABLE steps RENAME COLUMN data TO events;
ALTER TABLE steps ADD COLUMN is_difference SMALLINT NOT NULL DEFAULT 0;
ALTER TABLE steps ADD COLUMN state {bytes};

-- Runs of the steps of ended tables, compressed. Apart from `steps`, whose index would otherwise keep
-- nearly empty pages for each game. What format 1 has packed stays in `steps`.
CREATE TABLE packs (
    table_id BIGINT NOT NULL,
    next_index BIGINT NOT NULL,
    number BIGINT NOT NULL,
    events {bytes} NOT NULL,
    is_difference SMALLINT NOT NULL,
    state {bytes},
    PRIMARY KEY (table_id, next_index, number)
);
