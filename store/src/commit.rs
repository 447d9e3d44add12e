//! The group commit. Each row is written only if its shard's epoch holds in the same transaction.

use croupier_proto::{ByShard, Epoch, PlayerId, SHARDS, ShardSet, TableId, time::Millis};
use sqlx::{
    AnyConnection, Arguments, AssertSqlSafe, Executor, PgConnection, postgres::PgArguments,
};

use crate::{
    Backend, Error, Result, Store, Writes, bounded, chips, connection_group::ConnectionGroup,
    leases::lease_key, outbox,
};

/// Begins each of the group commit's statements, so that they can be found in PostgreSQL's statistics.
const COMMIT: &str = "/* group commit */";

/// What must still hold for a commit to go in.
#[derive(Clone, Copy)]
pub struct Fence {
    /// The epoch that each shard must still have. `None` for a shard that the commit does not touch.
    pub epochs: ByShard<Option<Epoch>>,
    /// When the database's server started. One that started at another time may be a replica that
    /// lacks earlier steps.
    pub server_started: i64,
}

/// Makes one commit at a time, on a connection of its own.
pub struct Committer {
    store: Store,
    postgres: Option<PgConnection>,
    /// Made with the first connection, so that a later one can wait until the server is done with
    /// those before it.
    group: Option<ConnectionGroup>,
}

impl Committer {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            postgres: None,
            group: None,
        }
    }

    /// Gives the shards whose epoch held. After an error the commit may have landed, or
    /// may land yet: only a new epoch settles that.
    pub async fn commit(&mut self, fence: &Fence, mut writes: Writes) -> Result<ShardSet> {
        if self.store.backend == Backend::Postgres {
            return bounded(self.in_one_statement(fence, writes)).await;
        }
        bounded(async {
            let mut transaction = self.store.begin().await?;
            let held = self.store.hold(&mut transaction, fence).await?;
            writes.retain_shards(|shard| held.contains(shard));
            writes
                .insert_into(self.store.backend, &mut transaction)
                .await?;
            transaction.commit().await.map(|()| held)
        })
        .await
    }

    /// Commits in a single statement, which takes one round trip and leaves no lock held if the
    /// engine freezes.
    async fn in_one_statement(&mut self, fence: &Fence, writes: Writes) -> Result<ShardSet> {
        let (sql, arguments) = statement(fence, writes)?;
        // The connection is taken out, so that a failure or a time-out drops it.
        let mut connection = match self.postgres.take() {
            Some(connection) => connection,
            None => self.connect().await?,
        };
        let query = sqlx::query_scalar_with(AssertSqlSafe(sql), arguments);
        let held: Vec<i64> = query.fetch_all(&mut connection).await?;
        self.postgres = Some(connection);
        Ok(ShardSet(held.first().map_or(0, |&bits| bits as u64)))
    }

    async fn connect(&mut self) -> Result<PgConnection> {
        let group = match &self.group {
            Some(group) if group.is_stuck().await? => return Err(Error::TimedOut),
            Some(group) => group,
            None => self.group.insert(ConnectionGroup::new(&self.store.url)),
        };
        let mut connection = group.connect().await?;
        // Planning would cost more than a small batch does.
        connection
            .execute("SET plan_cache_mode = force_generic_plan")
            .await?;
        Ok(connection)
    }
}

/// PostgreSQL's statement for a commit. It gives the shards that held as bits, or no row for none.
fn statement(fence: &Fence, writes: Writes) -> sqlx::Result<(String, PgArguments)> {
    let mut arguments = PgArguments::default();
    let epochs = fence.epochs.0.map(Epoch::to_field);
    arguments.add(epochs).map_err(sqlx::Error::Encode)?;
    (arguments.add(fence.server_started)).map_err(sqlx::Error::Encode)?;
    let holds = format!(
        "epoch = ($1::bigint[])[shard + 1] AND {} = $2",
        Backend::Postgres.server_started()
    );
    // With nothing to write, the fence takes no lock, since a row lock is itself a write to the disk.
    let lock = if writes.is_empty() { "" } else { "FOR SHARE" };
    let webhooks = (!writes.webhooks.is_empty()).then(|| outbox::rows(&writes.webhooks));
    let shards = fence.epochs.select(Option::is_some);
    let is_lone_step =
        matches!(&writes.steps[..], [step] if shards.0 == 1 << step.table_id.shard().index());
    let inserts: Vec<_> = writes.into_inserts().collect();

    // On a quiet server nearly every commit is one step, and a simpler statement is quicker to start.
    if let ([step], true, None) = (&inserts[..], is_lone_step, &webhooks) {
        let insert = step.select_first_row(&mut arguments)?;
        let sql = format!(
            "{COMMIT} {insert} FROM shards WHERE shard = $3 % {SHARDS} AND {holds} {lock} \
             RETURNING 1::bigint << (table_id % {SHARDS})::int"
        );
        return Ok((sql, arguments));
    }
    let mut sql = format!(
        "{COMMIT} WITH held AS (SELECT coalesce(bit_or(1::bigint << shard::int), 0) AS bits FROM \
         (SELECT shard FROM shards WHERE {holds} {lock}) AS locked)"
    );
    let fenced = format!("(SELECT bits FROM held) >> (table_id % {SHARDS})::int & 1 = 1");
    if let Some(rows) = webhooks {
        arguments.add(rows).map_err(sqlx::Error::Encode)?;
        let insert = Backend::Postgres.outbox_insert(arguments.len(), &fenced);
        sql += &format!(", outbox AS ({insert})");
    }
    for insert in inserts {
        insert.append_with_arrays(&fenced, &mut sql, &mut arguments)?;
    }
    Ok((sql + " SELECT bits FROM held", arguments))
}

/// Chips that a player stakes, if negative, or gets back.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub table_id: TableId,
    pub player_id: PlayerId,
    pub chips: i64,
    pub time: Millis,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Staked {
    Committed,
    NoChips,
    Fenced,
}

impl Store {
    /// Commits one table's writes and a player's chips, or neither.
    pub async fn commit_staked(
        &self,
        fence: &Fence,
        writes: Writes,
        transfer: Transfer,
    ) -> Result<Staked> {
        let Transfer {
            table_id,
            player_id,
            chips,
            time,
        } = transfer;
        bounded(async {
            let mut transaction = self.begin().await?;
            if self.hold(&mut transaction, fence).await?.is_empty() {
                return Ok(Staked::Fenced);
            }
            if !chips::transfer(&mut transaction, player_id, table_id, chips, time).await? {
                return Ok(Staked::NoChips);
            }
            writes.insert_into(self.backend, &mut transaction).await?;
            transaction.commit().await?;
            Ok::<_, Error>(Staked::Committed)
        })
        .await
    }

    /// Locks the leases that still hold, and gives their shards.
    pub(crate) async fn hold(
        &self,
        connection: &mut AnyConnection,
        fence: &Fence,
    ) -> sqlx::Result<ShardSet> {
        let query = sqlx::query_scalar(AssertSqlSafe(format!(
            "SELECT CAST(coalesce(sum(CAST(1 AS BIGINT) << CAST(shard AS INT)), 0) AS BIGINT) FROM \
             (SELECT shard FROM shards WHERE epoch * {SHARDS} + shard {} AND {} = $2 {}) AS locked",
            self.backend.in_list(),
            self.backend.server_started(),
            self.backend.lock("FOR SHARE"),
        )));
        let keys = fence
            .epochs
            .iter()
            .filter_map(|(shard, &epoch)| Some(lease_key(shard, epoch?)));
        let held: i64 = query
            .bind(self.backend.list(keys))
            .bind(fence.server_started)
            .fetch_one(connection)
            .await?;
        Ok(ShardSet(held as u64))
    }
}
