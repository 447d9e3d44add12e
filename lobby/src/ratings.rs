//! Showing ratings: what a table changed, and the leaderboard.

use croupier_proto::{PlayerId, Refusal, TableId, v1};
use croupier_store::Store;

use crate::{cluster::Engines, games, page::Page, settlement::Settlement};

/// Sets `rating_change` in those of the tables that are rated and have finished.
pub async fn show_changes(
    store: &Store,
    settlement: &Settlement,
    tables: &mut [v1::TableInfo],
) -> Result<(), Refusal> {
    let rated = tables
        .iter()
        .filter(|info| info.rated && info.status().is_over());
    let ids: Vec<TableId> = rated.map(|info| TableId(info.table_id)).collect();
    if ids.is_empty() {
        return Ok(());
    }
    settlement.catch_up().await?;
    let changes = store.rating_changes(&ids).await?;
    for info in tables {
        for slot in &mut info.slots {
            let key = slot
                .player_id
                .map(|id| (TableId(info.table_id), PlayerId(id)));
            slot.rating_change = key.and_then(|key| changes.get(&key).copied());
        }
    }
    Ok(())
}

pub async fn leaderboard(
    store: &Store,
    engines: &Engines,
    request: &v1::GetLeaderboardRequest,
) -> Result<v1::GetLeaderboardResponse, Refusal> {
    let game = games::find(engines, &request.game)?.game;
    // The token carries the rank too: counting the players above would grow with the depth.
    let page = Page::new(request.page_size, &request.page_token)?;
    let [rating, player_id, rank] = page.after.unwrap_or([i64::MAX, i64::MAX, 0]);
    let mut standings = store
        .leaderboard(&game, (rating, PlayerId(player_id)), page.limit())
        .await?;
    for (standing, rank) in standings.iter_mut().zip(rank.max(0) as u64 + 1..) {
        standing.rank = rank;
    }
    let next_page_token = page.finish(&mut standings, |last| {
        let rating = last.rating.as_ref().map_or(0, |rating| rating.rating);
        [rating, last.player_id, last.rank as i64]
    });
    Ok(v1::GetLeaderboardResponse {
        standings,
        next_page_token,
    })
}
