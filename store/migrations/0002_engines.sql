-- The start time of the PostgreSQL server on which the engine's session holds its advisory lock, or 0.
-- While that server runs, a lock that is free shows that the session has ended.
ALTER TABLE engines ADD COLUMN session_server BIGINT NOT NULL DEFAULT 0;

-- When players could last play at the engine's tables, or 0. A shard takes the time from each owner
-- that it leaves, so that the next knows how long its tables have waited.
ALTER TABLE engines ADD COLUMN served_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE shards ADD COLUMN served_at BIGINT NOT NULL DEFAULT 0;

-- One row: the cluster's time at a recent moment, and what the database's wall clock read then.
CREATE TABLE clock (
    cluster_time BIGINT NOT NULL,
    wall_time BIGINT NOT NULL
);
INSERT INTO clock (cluster_time, wall_time) VALUES (0, 0);
