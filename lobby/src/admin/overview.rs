//! The state of the whole cluster, at a glance.

use std::collections::BTreeMap;

use croupier_proto::{Refusal, time, v1::*};
use croupier_store::{Engine, Lease};

use super::{Actor, Operations};

impl Operations {
    pub async fn get_overview(
        &self,
        actor: &Actor,
        _: GetOverviewRequest,
    ) -> Result<GetOverviewResponse, Refusal> {
        let (leases, engines, now) = (
            self.store.leases().await?,
            self.store.engines().await?,
            time::now(),
        );
        let shards = |is_wanted: &dyn Fn(&Lease) -> bool| {
            let wanted = leases.iter().filter(|lease| is_wanted(lease));
            wanted
                .map(|lease| lease.shard.index() as u32)
                .collect::<Vec<_>>()
        };
        let status = |engine: &Engine| EngineStatus {
            engine_id: engine.engine_id.0,
            address: engine.address.clone(),
            release: engine.release.clone(),
            state: engine.state(&engines).to_owned(),
            shards: shards(&|lease| lease.owner == Some(engine.engine_id)),
            tables_in_memory: engine.tables_in_memory,
        };
        let statuses = engines.iter().map(status).collect();
        let free_shards = shards(&|lease| {
            engines
                .iter()
                .all(|engine| lease.owner != Some(engine.engine_id))
        });
        let queues = self.store.queues().await?;
        Ok(GetOverviewResponse {
            key: actor.key().cloned(),
            server_time: Some(time::timestamp(now)),
            engines: statuses,
            free_shards,
            games: self.game_loads().await?,
            endings_by_minute: self.store.endings_by_minute::<60>(now).await?.into(),
            open_reports: queues.open_reports,
            pending_deliveries: queues.pending_deliveries,
            failed_deliveries: queues.failed_deliveries,
        })
    }

    async fn game_loads(&self) -> Result<Vec<GameLoad>, Refusal> {
        let mut loads: BTreeMap<String, GameLoad> = BTreeMap::new();
        if let Some(server) = &self.server {
            loads.extend(
                server
                    .engines
                    .games()
                    .iter()
                    .map(|game| (game.game.clone(), GameLoad::default())),
            );
        }
        for (game, status, count) in self.store.count_open_tables().await? {
            let load = loads.entry(game).or_default();
            match status {
                TableStatus::Waiting => load.waiting_tables = count,
                _ => load.playing_tables = count,
            }
        }
        Ok(loads
            .into_iter()
            .map(|(game, load)| GameLoad { game, ..load })
            .collect())
    }
}
