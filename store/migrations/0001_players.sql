CREATE TABLE players (
    player_id {serial},
    name TEXT NOT NULL,
    -- The name without case, and how each looks. All are NULL for a guest, whose name is not reserved.
    name_key TEXT,
    name_look TEXT,
    key_look TEXT,
    password_hash TEXT,
    -- The issuer and subject of a player who signs in with a token.
    subject TEXT,
    about TEXT NOT NULL DEFAULT '',
    chips BIGINT NOT NULL CHECK (chips >= 0),
    banned BIGINT NOT NULL DEFAULT 0,
    -- From the counter `players`, at the last change that lobbies must hear of.
    revision BIGINT,
    created_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX players_by_name ON players (name_key) WHERE name_key IS NOT NULL;
CREATE UNIQUE INDEX players_by_look ON players (name_look) WHERE name_look IS NOT NULL;
CREATE UNIQUE INDEX players_by_key_look ON players (key_look) WHERE key_look IS NOT NULL;
CREATE UNIQUE INDEX players_by_subject ON players (subject) WHERE subject IS NOT NULL;
CREATE INDEX players_changed ON players (revision) WHERE revision IS NOT NULL;

CREATE TABLE sessions (
    ticket_hash {bytes} PRIMARY KEY,
    player_id BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);
CREATE INDEX sessions_of_player ON sessions (player_id);

-- The sessions that never expire.
CREATE TABLE api_keys (
    key_id {serial},
    ticket_hash {bytes} NOT NULL UNIQUE REFERENCES sessions ON DELETE CASCADE,
    label TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

-- Every change to `players.chips`. The kinds are grant, stake, refund and payout.
CREATE TABLE ledger (
    player_id BIGINT NOT NULL,
    -- 0 for a grant.
    table_id BIGINT NOT NULL,
    kind TEXT NOT NULL,
    amount BIGINT NOT NULL,
    time BIGINT NOT NULL
);

CREATE TABLE ratings (
    player_id BIGINT NOT NULL,
    game TEXT NOT NULL,
    -- What players see. It follows from the next two, which are in millionths.
    rating BIGINT NOT NULL,
    mean BIGINT NOT NULL,
    deviation BIGINT NOT NULL,
    games_played BIGINT NOT NULL,
    PRIMARY KEY (player_id, game)
);
CREATE INDEX ratings_ranked ON ratings (game, rating, player_id);

-- Each player's one place in the matchmaking queue.
CREATE TABLE queue (
    player_id BIGINT PRIMARY KEY,
    -- Tells one FindMatch of a player from the next.
    place_id BIGINT NOT NULL,
    lobby_id BIGINT NOT NULL,
    -- When that lobby last vouched for the stream.
    seen_at BIGINT NOT NULL,
    game TEXT NOT NULL,
    slot_count BIGINT NOT NULL,
    since BIGINT NOT NULL,
    fill_after BIGINT,
    -- A digest of the request's id.
    request BIGINT NOT NULL,
    -- Set once matched. The table exists when `matches` no longer has it.
    table_id BIGINT
);

-- Each player's latest match, for a retry of the request that led to it.
CREATE TABLE matched (
    player_id BIGINT PRIMARY KEY,
    request BIGINT NOT NULL,
    table_id BIGINT NOT NULL
);

-- Matches whose tables may not exist yet.
CREATE TABLE matches (
    table_id BIGINT PRIMARY KEY,
    new_table {bytes} NOT NULL,
    created_at BIGINT NOT NULL
);

-- Joins under way. Each counts towards its player's quota of seats, on every lobby.
CREATE TABLE seat_claims (
    player_id BIGINT NOT NULL,
    claim_id BIGINT NOT NULL,
    -- 0 on the way into the queue.
    table_id BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (player_id, claim_id)
);

-- An operator's orders, for any lobby to carry out.
CREATE TABLE aborts (
    table_id BIGINT PRIMARY KEY,
    reason TEXT NOT NULL
);

-- A transaction that advances a counter holds its row, so each is also a lock.
CREATE TABLE counters (
    name TEXT PRIMARY KEY,
    value BIGINT NOT NULL
);
INSERT INTO counters VALUES ('players', 0), ('queue', 0), ('settlement', 0);
