//! The quotas on the tables that a player makes, and on what those cost. All lobbies read the same
//! count from the database, so calls that are under way together may each take the last of it.

use std::{net::IpAddr, sync::atomic::Ordering::Relaxed};

use croupier_proto::{PlayerId, Refusal, TableId, time};
use croupier_store::{Store, usage::Usage};

use super::{Limits, Rule};
use crate::auth::Caller;

const MEGABYTE: i64 = 1_000_000;

fn tables_made(Usage { own, address }: Usage) -> [(Rule, i64); 2] {
    [
        (Rule::OpenTables, own.open_tables),
        (Rule::AddressOpenTables, address.open_tables),
    ]
}

fn costs(Usage { own, address }: Usage) -> [(Rule, i64); 4] {
    [
        (Rule::BotMoves, own.bot_moves),
        (Rule::StoredMb, own.stored_bytes / MEGABYTE),
        (Rule::AddressBotMoves, address.bot_moves),
        (Rule::AddressStoredMb, address.stored_bytes / MEGABYTE),
    ]
}

impl Limits {
    /// The rates of every call that may make a table.
    pub fn new_table(&self, caller: &Caller, address: IpAddr) -> Result<(), Refusal> {
        let number = match address.to_canonical() {
            IpAddr::V4(address) => address.to_bits().into(),
            IpAddr::V6(address) => (address.to_bits() >> 64) as i64,
        };
        caller.usage().address.store(number, Relaxed);
        self.take(Rule::NewTables, |limit| {
            caller.usage().new_tables.take(limit)
        })?;
        self.take_from(address, Rule::AddressNewTables)
    }

    /// Refuses a new table if the player or their address is past a quota. `created` is the id of a
    /// table that the player creates without sitting down. Other tables take a seat, so the quota of
    /// seats already bounds them.
    pub async fn another_table(
        &self,
        store: &Store,
        caller: &Caller,
        created: Option<TableId>,
    ) -> Result<(), Refusal> {
        let rules = tables_made(Usage::default())
            .into_iter()
            .chain(costs(Usage::default()));
        if rules.map(|(rule, _)| rule).all(|rule| self.is_lifted(rule)) {
            return Ok(());
        }
        let address = caller.usage().address.load(Relaxed);
        let usage = store
            .usage_at(caller.player_id(), address, created, time::now())
            .await?;
        for (rule, used) in tables_made(usage) {
            if rule != Rule::OpenTables || created.is_some() {
                self.check(rule, used as usize, "finish or close one first")?;
            }
        }
        self.check_costs(usage)
    }

    /// Those of the players whose tables have cost more than they or their address may spend.
    pub async fn overspent(
        &self,
        store: &Store,
        players: &[PlayerId],
    ) -> croupier_store::Result<Vec<PlayerId>> {
        if costs(Usage::default())
            .iter()
            .all(|&(rule, _)| self.is_lifted(rule))
        {
            return Ok(Vec::new());
        }
        let mut usage = store.usage(players, time::now()).await?;
        usage.retain(|_, usage| self.check_costs(*usage).is_err());
        Ok(usage.into_keys().collect())
    }

    fn check_costs(&self, usage: Usage) -> Result<(), Refusal> {
        let advice = "wait: a table counts until an hour after its end";
        costs(usage)
            .into_iter()
            .try_for_each(|(rule, used)| self.check(rule, used as usize, advice))
    }
}
