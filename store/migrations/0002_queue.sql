-- A link.Wishes: the clock and the party that the player asks for.
ALTER TABLE queue ADD COLUMN wishes {bytes};
-- What the player brings to their seat.
ALTER TABLE queue ADD COLUMN setup TEXT NOT NULL DEFAULT '';
