//! What several modules read from a row of `players`, or write to it.

use croupier_proto::PlayerId;
use sqlx::AnyConnection;

/// A column: 1 for a registered player, 0 for a guest.
pub(crate) const REGISTERED: &str = "CAST(CASE WHEN name_key IS NULL THEN 0 ELSE 1 END AS BIGINT)";

/// Makes lobbies read this player's sessions again. `revision` comes from
/// [`Counter::Players`](crate::counters::Counter::Players).
pub(crate) async fn announce(
    connection: &mut AnyConnection,
    player_id: PlayerId,
    revision: i64,
) -> sqlx::Result<()> {
    let update = sqlx::query("UPDATE players SET revision = $2 WHERE player_id = $1");
    update
        .bind(player_id.0)
        .bind(revision)
        .execute(connection)
        .await
        .map(drop)
}
