//! Looking at a table once: its snapshot from the engine, its history from the store.

use croupier_proto::{
    PlayerId, Refusal, TableId,
    link::{Look, call::Request, reply::Answer},
    time::{self, Timestamp},
    v1::{Event, GetTableRequest, GetTableResponse, GetUpdateRequest, GetUpdateResponse},
};

use super::{Tables, check_id, unexpected};
use crate::{
    auth::Caller,
    cluster::{Access, Snapshot},
    ratings,
};

fn check_index(field: &str, index: u64, snapshot: &Snapshot) -> Result<(), Refusal> {
    match snapshot.next_index {
        end if index > end => Err(Refusal::invalid(
            field,
            format_args!("is past the end: the table has {end} events"),
        )),
        _ => Ok(()),
    }
}

pub const HISTORY_LOST: &str = "history_lost";

/// For a caller who holds events that the database has lost.
pub fn history_lost() -> Refusal {
    let problem = "is past events that the server does not have: read the table afresh";
    Refusal::invalid("from_index", problem).with("rule", HISTORY_LOST)
}

pub fn check_from_index(from_index: u64, snapshot: &Snapshot) -> Result<(), Refusal> {
    check_index("from_index", from_index, snapshot).map_err(|past| past.with("rule", HISTORY_LOST))
}

impl Tables {
    /// After a restore an index can be reused, but its event has a different timestamp.
    pub async fn check_last_event(
        &self,
        table_id: TableId,
        from_index: u64,
        time: Option<Timestamp>,
    ) -> Result<(), Refusal> {
        let (Some(held), Some(index)) = (time, from_index.checked_sub(1)) else {
            return Ok(());
        };
        let stored = match self.backlogs.page(table_id, index..from_index).await {
            // The lobby's snapshot can be ahead of a database that has just failed over.
            Err(refusal) if refusal.is_not_found() => Vec::new(),
            page => page?,
        };
        match stored.first().map(|event| time::timestamp(event.time_ms)) == Some(held) {
            true => Ok(()),
            false => Err(history_lost()),
        }
    }

    pub(crate) async fn look(&self, table_id: TableId, look: Look) -> Result<Snapshot, Refusal> {
        match self.call(table_id, None, None, Request::Look(look)).await? {
            Answer::Snapshot(snapshot) => Ok((*snapshot).into()),
            _ => Err(unexpected()),
        }
    }

    /// The table now, and the caller's slot, if they may look and `from_index` is not past its end.
    pub async fn snapshot(
        &self,
        table_id: TableId,
        access: &Access,
        from_index: u64,
        views: bool,
    ) -> Result<(Snapshot, Option<u32>), Refusal> {
        check_id("invite_code", &access.invite_code)?;
        let snapshot = self
            .look(
                table_id,
                Look {
                    views,
                    ..Look::default()
                },
            )
            .await?;
        // A caller who may not see the table learns nothing, not even how many events it has.
        let viewer = snapshot.viewer(access)?;
        check_from_index(from_index, &snapshot)?;
        Ok((snapshot, viewer))
    }

    pub async fn table(
        &self,
        player_id: PlayerId,
        request: GetTableRequest,
    ) -> Result<GetTableResponse, Refusal> {
        let GetTableRequest {
            table_id,
            spectate,
            invite_code,
            at_index,
        } = request;
        let table_id = TableId(table_id);
        let access = Access {
            player_id,
            spectate,
            invite_code,
        };
        let (mut snapshot, viewer) = self
            .snapshot(table_id, &access, 0, at_index.is_none())
            .await?;
        if let Some(index) = at_index {
            check_index("at_index", index.saturating_add(1), &snapshot)?;
            let step = self.store.step_at(table_id, index).await?;
            let step = step.ok_or_else(|| Refusal::no_such_table(table_id.0))?;
            snapshot = self
                .look(
                    table_id,
                    Look {
                        views: true,
                        step: Some(step),
                        ..Look::default()
                    },
                )
                .await?;
        }
        let mut info = [snapshot.info(player_id)];
        ratings::show_changes(&self.store, &self.settlement, &mut info).await?;
        Ok(GetTableResponse {
            game_info: info.into_iter().next(),
            game_state: snapshot.state(viewer),
            game_decision: Some(snapshot.decision(viewer)),
            next_index: snapshot.next_index,
        })
    }

    /// GetUpdate, or without `views` GetEvents.
    pub async fn poll(
        &self,
        caller: &Caller,
        request: GetUpdateRequest,
        views: bool,
    ) -> Result<GetUpdateResponse, Refusal> {
        let GetUpdateRequest {
            table_id,
            from_index,
            spectate,
            invite_code,
            last_event_time,
        } = request;
        let table_id = TableId(table_id);
        let access = Access {
            player_id: caller.player_id(),
            spectate,
            invite_code,
        };
        let (snapshot, viewer) = self.snapshot(table_id, &access, from_index, views).await?;
        self.check_last_event(table_id, from_index, last_event_time)
            .await?;
        let events = self
            .backlogs
            .page(table_id, from_index..snapshot.next_index)
            .await?;
        let game_events: Vec<Event> = (from_index..)
            .zip(&events)
            .map(|(index, event)| caller.sees(event, viewer, index))
            .collect();
        let next_index = from_index + game_events.len() as u64;
        let more = next_index < snapshot.next_index;
        Ok(GetUpdateResponse {
            game_state: snapshot.state(viewer).filter(|_| !more),
            game_decision: (!more).then(|| snapshot.decision(viewer)),
            game_events,
            next_index,
            more,
        })
    }
}
