//! Players as the studio's staff see them.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use croupier_proto::{
    PlayerId,
    time::{Millis, timestamp},
    v1::{Account, Player},
};
use sqlx::{Any, AssertSqlSafe, any::AnyArguments, query::QueryAs};

use crate::{Result, Store, bounded, player_row::REGISTERED};

/// The prefix of the subjects that a backend gives. An issuer's subjects begin with its URL.
pub const BACKEND_SUBJECT: &str = "backend ";

type Row = (i64, String, String, i64, i64, Millis, i64, Millis, String);

fn select<'q>(condition: &str) -> QueryAs<'q, Any, Row, AnyArguments> {
    sqlx::query_as(AssertSqlSafe(format!(
        "SELECT player_id, name, about, chips, {REGISTERED}, created_at, banned, muted_until, \
         coalesce(subject, '') FROM players WHERE erased = 0 AND {condition}"
    )))
}

impl Store {
    pub async fn account(&self, player_id: PlayerId, now: Millis) -> Result<Option<Account>> {
        let query = select("player_id = $1").bind(player_id.0);
        Ok(self.accounts(query, now).await?.pop())
    }

    /// Newest first.
    pub async fn accounts_before(
        &self,
        before: PlayerId,
        limit: i64,
        now: Millis,
    ) -> Result<Vec<Account>> {
        let query = select("player_id < $1 ORDER BY player_id DESC LIMIT $2");
        self.accounts(query.bind(before.0).bind(limit), now).await
    }

    /// The players whose name's key begins with `prefix`, in the order of that key. A page starts after
    /// the given player.
    pub async fn accounts_named(
        &self,
        prefix: &str,
        after: Option<PlayerId>,
        limit: i64,
        now: Millis,
    ) -> Result<Vec<Account>> {
        let key = format!(
            "coalesce(search_key, name_key, lower(name)) COLLATE {}",
            self.backend.binary_collation()
        );
        let first = format!(
            "coalesce((SELECT {key} FROM players WHERE player_id = $3 AND erased = 0), $1)"
        );
        let query = select(&format!(
            "{key} >= {first} AND {key} < $2 AND ({key} > {first} OR player_id > $3) \
             ORDER BY {key}, player_id LIMIT $4"
        ));
        let query = query.bind(prefix).bind(format!("{prefix}{}", char::MAX));
        let query = query.bind(PlayerId::to_field(after)).bind(limit);
        self.accounts(query, now).await
    }

    async fn accounts(
        &self,
        query: QueryAs<'_, Any, Row, AnyArguments>,
        now: Millis,
    ) -> Result<Vec<Account>> {
        let account = |row: Row| Account {
            player: Some(Player {
                player_id: row.0,
                player_name: row.1,
                about: row.2,
                chips: row.3,
                registered: row.4 != 0,
                ..Player::default()
            }),
            create_time: Some(timestamp(row.5)),
            banned: row.6 != 0,
            mute_end_time: (row.7 > now).then(|| timestamp(row.7)),
            subject: row
                .8
                .strip_prefix(BACKEND_SUBJECT)
                .unwrap_or(&row.8)
                .to_owned(),
        };
        let rows = bounded(query.fetch_all(&self.reader())).await?;
        Ok(rows.into_iter().map(account).collect())
    }

    /// The address against which the player's tables count. Of an IPv6 address, only the first half is
    /// kept.
    pub async fn address_of(&self, player_id: PlayerId) -> Result<Option<IpAddr>> {
        let query = sqlx::query_scalar("SELECT address FROM addresses WHERE player_id = $1");
        let number: Option<i64> =
            bounded(query.bind(player_id.0).fetch_optional(&self.reader())).await?;
        Ok(number.map(|number| match u32::try_from(number) {
            Ok(bits) => Ipv4Addr::from_bits(bits).into(),
            Err(_) => Ipv6Addr::from_bits(u128::from(number as u64) << 64).into(),
        }))
    }
}
