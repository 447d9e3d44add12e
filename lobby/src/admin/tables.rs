//! Opening, finding, inspecting and aborting tables.

use std::time::Duration;

use croupier_proto::{
    PlayerId, Reason, Refusal, TableId, link,
    time::{self, Millis},
    v1::{TableStatus::*, *},
};
use croupier_store::oversight::Search;
use tokio::time::{Instant, sleep};

use super::{Actor, Entry, Operations, reason, studio_id};
use crate::page::Page;

const DEFAULT_REASON: &str = "an operator ended this table";
const ABORT_WAIT: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_millis(50);
const MAX_TABLE_IDS: usize = 1000;
const MAX_SEATS: usize = 64;
const ORDERS_AT_ONCE: i64 = 500;

fn key(entry: &TableEntry) -> [i64; 2] {
    entry
        .table
        .as_ref()
        .map_or([0; 2], |info| [info.created_at(), info.table_id])
}

fn position([time, table_id]: [i64; 2]) -> (Millis, TableId) {
    (time, TableId(table_id))
}

/// The status that is asked for, or all the allowed ones if none is.
fn statuses(asked: i32, allowed: &[TableStatus]) -> Result<Vec<TableStatus>, Refusal> {
    match TableStatus::try_from(asked) {
        Ok(Unspecified) => Ok(allowed.to_vec()),
        Ok(status) if allowed.contains(&status) => Ok(vec![status]),
        _ => {
            let names = Vec::from_iter(allowed.iter().map(TableStatus::as_str_name));
            let problem = format_args!("must be one of {}", names.join(", "));
            Err(Refusal::invalid("status", problem))
        }
    }
}

/// OpenTable has no `slot_count`: the number of its seats takes that place.
fn blame_seats(refusal: Refusal) -> Refusal {
    match refusal.message.strip_prefix("slot_count ") {
        Some(problem) => {
            Refusal::invalid("seats", format_args!("are refused: their number {problem}"))
        }
        None => refusal,
    }
}

fn abort_reason(typed: &str) -> Result<String, Refusal> {
    let reason = Some(reason(typed)?).filter(|reason| !reason.is_empty());
    Ok(reason.unwrap_or_else(|| DEFAULT_REASON.to_owned()))
}

impl Operations {
    async fn table_entry(&self, table_id: TableId) -> Result<(TableInfo, String), Refusal> {
        let unknown = || Refusal::not_found("table_id", format!("there is no table {table_id}"));
        let entry = self
            .store
            .table_entry(table_id)
            .await?
            .ok_or_else(unknown)?;
        Ok((entry.table.unwrap_or_default(), entry.external_id))
    }

    /// A game's name as stored tables spell it. The game need not be on offer any more.
    fn game_named(&self, typed: &str) -> Result<Option<String>, Refusal> {
        let typed = studio_id("game", typed)?;
        let offered = self
            .server
            .iter()
            .flat_map(|server| crate::games::find(&server.engines, typed));
        let name = offered
            .map(|game| game.game)
            .next()
            .unwrap_or_else(|| typed.to_lowercase());
        Ok(Some(name).filter(|name| !name.is_empty()))
    }

    pub async fn open_table(
        &self,
        actor: &Actor,
        request: OpenTableRequest,
    ) -> Result<OpenTableResponse, Refusal> {
        let tables = &self.server()?.tables;
        let external_id = studio_id("external_id", &request.external_id)?;
        // Whatever has become of its players since, a retry gets the table.
        if let Some(TableEntry { table, .. }) = self.store.table_by_external_id(external_id).await?
        {
            return Ok(OpenTableResponse { table });
        }
        let mut new = tables
            .new_table(CreateTableRequest {
                game: request.game,
                table_name: request.table_name,
                slot_count: request.seats.len() as u32,
                options_json: request.options_json,
                turn_time: request.turn_time,
                pace: request.pace,
                private: request.private,
                clock: request.clock,
                on_timeout: request.on_timeout,
                ..CreateTableRequest::default()
            })
            .map_err(blame_seats)?;
        self.seat(&mut new, request.seats).await?;
        let mut table_id = TableId::from_random(rand::random());
        if !external_id.is_empty() {
            table_id = self.store.bind_external_id(external_id, table_id).await?;
        }
        let entry = Entry::new("OpenTable").table(table_id).detail(&new.game);
        let table = self
            .audited(actor, entry, tables.open(table_id, new))
            .await
            .map_err(blame_seats)?;
        Ok(OpenTableResponse { table: Some(table) })
    }

    async fn seat(&self, new: &mut link::NewTable, seats: Vec<Seat>) -> Result<(), Refusal> {
        if !(1..=MAX_SEATS).contains(&seats.len()) {
            return Err(Refusal::invalid(
                "seats",
                "must have one seat for each slot of the game",
            ));
        }
        let mut bots_slots = Vec::new();
        for (slot, seat) in (0..).zip(seats) {
            let refused = |problem| {
                Refusal::invalid("seats", format_args!("are refused: seat {slot} {problem}"))
            };
            match (seat.player_id, seat.bot.map(BotLevel::try_from)) {
                (None, Some(Ok(level))) if seat.setup_json.trim().is_empty() => {
                    new.push_bots(level);
                    bots_slots.push(slot);
                }
                (Some(player_id), None)
                    if new.players.iter().any(|other| other.player_id == player_id) =>
                {
                    return Err(refused("has the player of an earlier seat"));
                }
                (Some(player_id), None) => {
                    let account = self.account(PlayerId(player_id)).await?;
                    let player = account.player.filter(|_| !account.banned);
                    let player = player.ok_or_else(|| refused("has a player who is banned"))?;
                    crate::tables::terms::check_setup(&seat.setup_json)?;
                    new.players.push(link::Player {
                        player_id,
                        player_name: player.player_name,
                        registered: player.registered,
                        setup_json: seat.setup_json,
                    });
                    new.slots.push(slot);
                }
                _ => {
                    return Err(refused(
                        "must have a player_id, or else only a bot, which is a BotLevel",
                    ));
                }
            }
        }
        new.slots.extend(bots_slots);
        Ok(())
    }

    pub async fn list_tables(
        &self,
        _: &Actor,
        request: ListTablesRequest,
    ) -> Result<ListTablesResponse, Refusal> {
        let page = Page::new(request.page_size, &request.page_token)?;
        let (game, external_id) = (
            self.game_named(&request.game)?,
            studio_id("external_id", &request.external_id)?,
        );
        let search = Search {
            statuses: &statuses(request.status, &[Waiting, Playing, Finished, Aborted])?,
            game: game.as_deref(),
            player_id: request.player_id.map(PlayerId),
            before: position(page.after.unwrap_or([i64::MAX; 2])),
            limit: page.limit(),
        };
        let mut tables = match (request.table_id, external_id) {
            (Some(table_id), _) => Vec::from_iter(self.store.table_entry(TableId(table_id)).await?),
            (None, "") => self.store.search_tables(search).await?,
            (None, external_id) => {
                Vec::from_iter(self.store.table_by_external_id(external_id).await?)
            }
        };
        tables.retain(|entry| {
            search.fits(entry) && ["", &entry.external_id[..]].contains(&external_id)
        });
        let next_page_token = page.finish(&mut tables, key);
        // With the invite code, a key that may only read could join or watch, and leave no entry in the
        // audit log.
        tables
            .iter_mut()
            .flat_map(|entry| &mut entry.table)
            .for_each(|info| info.invite_code.clear());
        Ok(ListTablesResponse {
            tables,
            next_page_token,
        })
    }

    pub async fn inspect_table(
        &self,
        actor: &Actor,
        request: InspectTableRequest,
    ) -> Result<InspectTableResponse, Refusal> {
        let table_id = TableId(request.table_id);
        let (_, external_id) = self.table_entry(table_id).await?;
        let mut response = self.server()?.tables.inspect(&request).await?;
        response.external_id = external_id;
        if request.as_slot.is_none() {
            response.fault = self.store.fault(table_id).await?;
        }
        let viewer = request
            .as_slot
            .map_or("the whole state".to_owned(), |slot| {
                format!("as slot {slot}")
            });
        let moment = request
            .at_index
            .map(|index| format!("at event {index}"))
            .unwrap_or_default();
        self.audit(
            actor,
            Entry::new("InspectTable")
                .table(table_id)
                .detail(viewer)
                .detail(moment),
        )
        .await?;
        Ok(response)
    }

    /// For `croupier admin table`, which reads a table's chat from the database itself.
    pub async fn audit_look(&self, actor: &Actor, table_id: TableId) -> Result<(), Refusal> {
        let entry = Entry::new("InspectTable").table(table_id);
        let entry = entry.detail("the latest events");
        self.audit(actor, entry).await.map(drop)
    }

    pub async fn abort_table(
        &self,
        actor: &Actor,
        request: AbortTableRequest,
    ) -> Result<AbortTableResponse, Refusal> {
        self.abort_table_within(ABORT_WAIT, actor, request).await
    }

    /// Leaves an order for any lobby, and waits for it to be carried out. A lobby begins at once.
    pub async fn abort_table_within(
        &self,
        wait: Duration,
        actor: &Actor,
        request: AbortTableRequest,
    ) -> Result<AbortTableResponse, Refusal> {
        let (table_id, reason) = (TableId(request.table_id), abort_reason(&request.reason)?);
        let ordered = Instant::now();
        if !self.table_entry(table_id).await?.0.status().is_over() {
            let entry = Entry::new("AbortTable").table(table_id).detail(&reason);
            self.audited(actor, entry, self.store.order_aborts(&[table_id], &reason))
                .await?;
            if let Some(server) = &self.server {
                let order = vec![(table_id, reason)];
                server.tables.carry_out_aborts(order).await?;
            }
        }
        while self.store.is_abort_ordered(table_id).await? {
            if ordered.elapsed() >= wait {
                return Err(Refusal::unavailable(format!(
                    "table {table_id} is not aborted yet. The order is stored, and will be carried out \
                     once a lobby and an engine are running"
                )));
            }
            sleep(LOOK_EVERY).await;
        }
        let problem = match self.table_entry(table_id).await?.0.status() {
            Aborted => return Ok(AbortTableResponse {}),
            Finished => format!("table {table_id} has finished, and its result stands"),
            _ => format!("the engine refused to abort table {table_id}: the lobby's log says why"),
        };
        Err(Refusal::new(Reason::GameState, problem))
    }

    pub async fn abort_tables(
        &self,
        actor: &Actor,
        request: AbortTablesRequest,
    ) -> Result<AbortTablesResponse, Refusal> {
        let (game, reason) = (
            self.game_named(&request.game)?,
            abort_reason(&request.reason)?,
        );
        let ids = &request.table_ids;
        if ids.is_empty()
            && game.is_none()
            && request.status == 0
            && request.created_before.is_none()
        {
            return Err(Refusal::invalid(
                "request",
                "must have table_ids, a game, a status or created_before",
            ));
        } else if ids.len() > MAX_TABLE_IDS {
            return Err(Refusal::invalid(
                "table_ids",
                format_args!("must be at most {MAX_TABLE_IDS}"),
            ));
        }
        let created_before = request.created_before.map_or(i64::MAX, time::instant);
        let mut search = Search {
            statuses: &statuses(request.status, &[Waiting, Playing])?,
            game: game.as_deref(),
            player_id: None,
            before: (created_before, TableId(0)),
            limit: ORDERS_AT_ONCE,
        };
        let mut count = 0;
        loop {
            let mut found = match ids.is_empty() {
                true => self.store.search_tables(search).await?,
                false => {
                    self.store
                        .table_entries(&Vec::from_iter(ids.iter().copied().map(TableId)))
                        .await?
                }
            };
            found.retain(|entry| search.fits(entry));
            let table_ids: Vec<TableId> =
                found.iter().map(|entry| TableId(key(entry)[1])).collect();
            if !table_ids.is_empty() {
                let entry = Entry::new("AbortTables").detail(&reason);
                self.audit_each(actor, entry, &table_ids).await?;
                self.store.order_aborts(&table_ids, &reason).await?;
            }
            count += table_ids.len() as u64;
            match found.last() {
                Some(last) if ids.is_empty() => search.before = position(key(last)),
                _ => return Ok(AbortTablesResponse { count }),
            }
        }
    }

    pub async fn list_faults(
        &self,
        _: &Actor,
        request: ListFaultsRequest,
    ) -> Result<ListFaultsResponse, Refusal> {
        let page = Page::new(request.page_size, &request.page_token)?;
        let mut rows = self
            .store
            .faults(position(page.after.unwrap_or([i64::MAX; 2])), page.limit())
            .await?;
        let next_page_token = page.finish(&mut rows, |(time, fault)| [*time, fault.table_id]);
        let faults = rows.into_iter().map(|(_, fault)| GameFault {
            message: String::new(),
            ..fault
        });
        Ok(ListFaultsResponse {
            faults: faults.collect(),
            next_page_token,
        })
    }
}
