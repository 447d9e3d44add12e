//! All that the server holds about one player.

use croupier_proto::{
    PlayerId, Refusal, TableId, time,
    v1::{ExportPlayerResponse, PlayedTable, PlayerData, Report},
};
use croupier_store::{Store, reports::Reports};
use prost::Message;

use super::chat::{self, Listener};
use crate::page::Page;

const MAX_REPORTS: i64 = 1000;
/// A page ends with the table that takes it past this.
const PAGE_BYTES: usize = 1 << 20;

pub async fn page(
    store: &Store,
    player_id: PlayerId,
    page_token: &str,
) -> Result<ExportPlayerResponse, Refusal> {
    let page = Page::new(0, page_token)?;
    let mut data = match page.after {
        None => profile(store, player_id).await?,
        Some(_) => PlayerData::default(),
    };
    let after = page.after.map(|[id]| TableId(id));
    let mut table_ids = store
        .traced_tables(player_id, true, after, page.limit())
        .await?;
    let mut next_page_token = page.finish(&mut table_ids, |id| [id.0]);
    let mut bytes = 0;
    for table_id in table_ids {
        let Some(mut info) = store.table_info(table_id).await? else {
            continue;
        };
        if info.slot_of(player_id.0).is_none() && info.private {
            info.slots.clear();
        }
        let played = PlayedTable {
            table: Some(info.seen_by(player_id.0)),
            chat: chat::lines(store, table_id, player_id, Listener::Speaker, 0).await?,
        };
        bytes += data.tables.push_mut(played).encoded_len();
        if bytes > PAGE_BYTES {
            next_page_token = Page::token([table_id.0]);
            break;
        }
    }
    Ok(ExportPlayerResponse {
        data: Some(data),
        next_page_token,
    })
}

async fn profile(store: &Store, player_id: PlayerId) -> Result<PlayerData, Refusal> {
    let account = store.account(player_id, time::now()).await?;
    let account = account.ok_or_else(|| Refusal::no_such_player(player_id))?;
    let reports = store
        .reports(Reports::MadeBy(player_id), MAX_REPORTS)
        .await?;
    let own_words = |report| Report {
        evidence: Vec::new(),
        resolution: String::new(),
        ..report
    };
    let blocked = store.blocked_players(player_id).await?;
    let address = store.address_of(player_id).await?;
    Ok(PlayerData {
        player: store.player(player_id).await?,
        create_time: account.create_time,
        subject: account.subject,
        blocked_ids: blocked.iter().map(|player| player.player_id).collect(),
        reports: reports.into_iter().map(own_words).collect(),
        tables: Vec::new(),
        address: address
            .map(|address| address.to_string())
            .unwrap_or_default(),
    })
}
