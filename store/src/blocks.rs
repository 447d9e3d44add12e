//! Who has blocked whom.

use croupier_proto::{PlayerId, v1::Player};

use crate::{Result, Store, bounded, counters::Counter, player_row::announce};

/// A column beside `players`: those whom the player has blocked, for [`parse`].
pub(crate) const BLOCKED: &str = "coalesce((SELECT string_agg(CAST(blocked_id AS TEXT), ',') \
    FROM blocks WHERE blocks.player_id = players.player_id), '')";

pub(crate) fn parse(column: &str) -> Box<[PlayerId]> {
    let ids = column.split(',').filter_map(|id| id.parse().ok());
    ids.map(PlayerId).collect()
}

impl Store {
    /// False, having changed nothing, if the player would have blocked more than `most`.
    pub async fn set_blocked(
        &self,
        player_id: PlayerId,
        other: PlayerId,
        is_blocked: bool,
        most: usize,
    ) -> Result<bool> {
        let change = sqlx::query(match is_blocked {
            true => {
                "INSERT INTO blocks (player_id, blocked_id) VALUES ($1, $2) ON CONFLICT DO NOTHING"
            }
            false => "DELETE FROM blocks WHERE player_id = $1 AND blocked_id = $2",
        });
        // Blocks of players who no longer exist are dropped, since they would use up a quota that the
        // blocker cannot free.
        let tidy = sqlx::query(
            "DELETE FROM blocks WHERE player_id = $1 AND NOT EXISTS \
             (SELECT 1 FROM players WHERE players.player_id = blocked_id AND erased = 0)",
        );
        let count = sqlx::query_scalar("SELECT count(*) FROM blocks WHERE player_id = $1");
        bounded(async {
            let (mut transaction, revision) = self.begin_exclusive(Counter::Players).await?;
            let change = change.bind(player_id.0).bind(other.0);
            change.execute(&mut *transaction).await?;
            tidy.bind(player_id.0).execute(&mut *transaction).await?;
            let count: i64 = count.bind(player_id.0).fetch_one(&mut *transaction).await?;
            if is_blocked && count as usize > most {
                return Ok(false);
            }
            announce(&mut transaction, player_id, revision).await?;
            transaction.commit().await.map(|()| true)
        })
        .await
    }

    /// Each with only its id and name.
    pub async fn blocked_players(&self, player_id: PlayerId) -> Result<Vec<Player>> {
        let query = sqlx::query_as(
            "SELECT blocked_id, name FROM blocks JOIN players ON players.player_id = blocked_id \
             WHERE blocks.player_id = $1 AND erased = 0 ORDER BY blocked_id",
        );
        let rows = bounded(query.bind(player_id.0).fetch_all(&self.reader())).await?;
        let player = |(player_id, player_name)| Player {
            player_id,
            player_name,
            ..Player::default()
        };
        Ok(rows.into_iter().map(player).collect())
    }
}
