use std::{sync::Arc, time::Duration};

use croupier_client::{Result, v1};
use tokio::{sync::mpsc, time::sleep};

use super::{
    player::{Player, Seat},
    table::Table,
    tally::Tally,
};

/// Has the same players play one game after another.
pub struct Host {
    pub request: Arc<v1::CreateTableRequest>,
    pub players: Vec<Player>,
    pub table: Arc<Table>,
    pub tally: Arc<Tally>,
}

impl Host {
    /// Creates a table on the server and seats the players at it.
    pub async fn fill(&self) -> Result<i64> {
        let creator = &self.players[0].client;
        let table_id = creator
            .create_table((*self.request).clone())
            .await?
            .table_id;
        for player in &self.players {
            player.client.join_table(table_id, "").await?;
            player.style.after_calls(&player.client);
        }
        Ok(table_id)
    }

    pub async fn run(self, mut table_id: i64) {
        loop {
            let (playing, mut all_done) = mpsc::channel(1);
            for player in &self.players {
                player.give(Seat {
                    table: self.table.clone(),
                    table_id,
                    _playing: playing.clone(),
                });
            }
            drop(playing);
            all_done.recv().await;
            self.table.game_over();
            table_id = loop {
                // Boxed, or each of many thousand idle hosts would have its size.
                match Box::pin(self.fill()).await {
                    Ok(table_id) => break table_id,
                    Err(error) => self.tally.error(&error),
                }
                sleep(Duration::from_secs(1)).await;
            };
        }
    }
}
