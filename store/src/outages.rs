//! The latest outages, for tables that were parked meanwhile and may be loaded by a later engine.
//!
//! Each is a row of `counters`, whose name is `outage BEGAN SHARDS` and whose value is its end.

use std::ops::Range;

use croupier_proto::{ShardSet, time::Millis};

use crate::{Result, Store, bounded};

const KEPT: i64 = 256;

/// A time in which nobody could play at the tables of some shards.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PastOutage {
    pub shards: ShardSet,
    pub time: Range<Millis>,
}

impl PastOutage {
    fn from_row((name, ended): (String, Millis)) -> Option<Self> {
        let (began, shards) = name.strip_prefix("outage ")?.split_once(' ')?;
        Some(Self {
            shards: ShardSet(shards.parse().ok()?),
            time: began.parse().ok()?..ended,
        })
    }
}

impl Store {
    pub async fn note_outage(&self, PastOutage { shards, time }: PastOutage) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO counters (name, value) VALUES ($1, $2) ON CONFLICT DO NOTHING",
        );
        let name = format!("outage {} {}", time.start, shards.0);
        bounded(insert.bind(name).bind(time.end).execute(&self.writer())).await?;
        let forget = sqlx::query(
            "DELETE FROM counters WHERE name LIKE 'outage %' AND value <= \
             (SELECT value FROM counters WHERE name LIKE 'outage %' ORDER BY value DESC LIMIT 1 OFFSET $1)",
        );
        bounded(forget.bind(KEPT).execute(&self.writer()))
            .await
            .map(drop)
    }

    /// Oldest first.
    pub(crate) async fn outages(&self) -> Result<Vec<PastOutage>> {
        let query = sqlx::query_as(
            "SELECT name, value FROM counters WHERE name LIKE 'outage %' ORDER BY value",
        );
        let rows = bounded(query.fetch_all(&self.reader())).await?;
        Ok(rows.into_iter().filter_map(PastOutage::from_row).collect())
    }
}
