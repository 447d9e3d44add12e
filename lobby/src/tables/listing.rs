//! Lists of tables, read from the store, with no engine's help.

use std::cmp::{Ordering, Reverse};

use croupier_proto::{
    Refusal, TableId,
    time::{self, Millis},
    v1::{GetTablesRequest, GetTablesResponse, TableInfo, TableStatus},
};
use croupier_store::TableFilter;

use super::Tables;
use crate::{auth::Caller, games, page::Page, ratings};

fn key(info: &TableInfo) -> [i64; 2] {
    [info.created_at(), info.table_id]
}

fn position([created_at, table_id]: [i64; 2]) -> (Millis, TableId) {
    (created_at, TableId(table_id))
}

impl Tables {
    /// A caller is needed only for their own tables.
    pub async fn list(
        &self,
        caller: Result<Caller, Refusal>,
        request: GetTablesRequest,
    ) -> Result<GetTablesResponse, Refusal> {
        use TableStatus::{Playing, Unspecified, Waiting};
        let player_id = (request.mine || request.my_turn)
            .then(|| caller.map(|caller| caller.player_id()))
            .transpose()?;
        let game = (!request.game.trim().is_empty())
            .then(|| games::find(&self.engines, &request.game))
            .transpose()?;
        let statuses = match TableStatus::try_from(request.status) {
            Ok(Unspecified) if player_id.is_some() => vec![Waiting, Playing],
            Ok(Unspecified) => vec![Waiting],
            Ok(status) => vec![status],
            Err(_) => return Err(Refusal::invalid("status", "is not a TableStatus")),
        };
        let game = game.as_ref().map(|game| &game.game[..]);
        if player_id.is_none() && statuses == [Waiting] {
            return self
                .list_waiting(game, Page::new(request.page_size, &request.page_token)?)
                .await;
        }
        let page = Page::<2>::new(request.page_size, &request.page_token)?;

        let mut tables = Vec::new();
        for status in statuses
            .into_iter()
            .filter(|&status| status == Playing || !request.my_turn)
        {
            let filter = TableFilter {
                status,
                game,
                player_id,
                before: position(page.after.unwrap_or([i64::MAX; 2])),
                limit: page.limit() as usize,
            };
            tables.extend(self.matching(filter, request.my_turn).await?);
        }
        // A table that starts between the two queries is found by both. The later finding is kept.
        tables.sort_by_key(|info| Reverse((key(info), info.status() == Playing)));
        tables.dedup_by_key(|info| info.table_id);
        let next_page_token = page.finish(&mut tables, key);
        ratings::show_changes(&self.store, &self.settlement, &mut tables).await?;
        Ok(GetTablesResponse {
            tables,
            next_page_token,
        })
    }

    /// A token holds the part and the key of the last table sent, and the time of the first page.
    /// Tables that are newer than that stay out of the later parts too.
    async fn list_waiting(
        &self,
        game: Option<&str>,
        page: Page<4>,
    ) -> Result<GetTablesResponse, Refusal> {
        let now = time::now();
        let [first_part, created_at, table_id, began] =
            page.after.unwrap_or([0, i64::MAX, i64::MAX, i64::MAX]);
        let before = [0_i64, 1, 2].map(|part| match part.cmp(&first_part) {
            Ordering::Less => position([i64::MIN; 2]),
            Ordering::Equal => position([created_at, table_id]),
            Ordering::Greater => position([began, i64::MAX]),
        });
        let rows = self.store.list_waiting(game, before, page.limit(), now);
        let mut rows = rows.await?;
        let token = |(part, info): &(i64, TableInfo)| {
            [*part, info.created_at(), info.table_id, began.min(now)]
        };
        let next_page_token = page.finish(&mut rows, token);
        Ok(GetTablesResponse {
            tables: rows.into_iter().map(|(_, info)| info).collect(),
            next_page_token,
        })
    }

    /// Whose turn it is has no index, which would cost a write on every move. A player's tables in
    /// play are few.
    async fn matching(
        &self,
        mut filter: TableFilter<'_>,
        only_my_turn: bool,
    ) -> Result<Vec<TableInfo>, Refusal> {
        let (mut tables, player_id) = (Vec::new(), filter.player_id.map_or(-1, |id| id.0));
        loop {
            let rows = self.store.list_tables(filter).await?;
            let is_last = rows.len() < filter.limit;
            for row in rows {
                filter.before = position(key(&row.info));
                let my_turn = row
                    .info
                    .slot_of(player_id)
                    .is_some_and(|slot| row.players_to_move.contains(&slot));
                if my_turn || !only_my_turn {
                    tables.push(TableInfo {
                        my_turn,
                        ..row.info.seen_by(player_id)
                    });
                }
            }
            if is_last || tables.len() >= filter.limit {
                return Ok(tables);
            }
        }
    }
}
