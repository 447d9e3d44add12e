-- The bundles of published games, each under the hash of its parts. Tables and their replays name them.
CREATE TABLE game_modules (
    module TEXT PRIMARY KEY,
    rules {bytes} NOT NULL,
    source_map {bytes} NOT NULL,
    -- Empty if the game has no page of its own.
    page {bytes} NOT NULL,
    -- A CatalogGame.
    description {bytes} NOT NULL
);

CREATE TABLE game_versions (
    game TEXT NOT NULL,
    -- From 1.
    number BIGINT NOT NULL,
    module TEXT NOT NULL UNIQUE,
    state_version BIGINT NOT NULL,
    -- The version that was current when this one was last published, or 0.
    replaced BIGINT NOT NULL,
    published_at BIGINT NOT NULL,
    published_by TEXT NOT NULL,
    PRIMARY KEY (game, number)
);

-- The current version of each game.
CREATE TABLE published_games (
    game TEXT PRIMARY KEY,
    number BIGINT NOT NULL,
    module TEXT NOT NULL
);
