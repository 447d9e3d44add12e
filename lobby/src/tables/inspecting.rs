//! Looking at a table as any slot, or at the whole of it, for the studio's staff.

use croupier_proto::{
    Reason, Refusal, TableId,
    link::{Look, UNREADABLE, call::Request, reply::Answer},
    v1::{InspectTableRequest, InspectTableResponse, PrivateEvent},
};

use super::{Tables, unexpected};
use crate::ratings;

const EVENTS_SHOWN: u64 = 500;

/// `None` if no engine can run the game, or the game's code fails. Staff then still get the rest of the
/// inspection.
fn unless_faulty<T>(outcome: Result<T, Refusal>) -> Result<Option<T>, Refusal> {
    match outcome {
        Err(refusal)
            if refusal.get("rule") == Some(UNREADABLE) || refusal.reason == Reason::GameState =>
        {
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

impl Tables {
    pub async fn inspect(
        &self,
        request: &InspectTableRequest,
    ) -> Result<InspectTableResponse, Refusal> {
        let (table_id, viewer) = (TableId(request.table_id), request.as_slot);
        let stored = self.store.table_summary(table_id).await?;
        let stored = stored.ok_or_else(|| Refusal::no_such_table(table_id.0))?;
        if viewer.is_some_and(|slot| slot >= stored.info.slot_count) {
            return Err(Refusal::invalid(
                "as_slot",
                format_args!("must be from 0 to {}", stored.info.slot_count - 1),
            ));
        }
        let past_end = || {
            Refusal::invalid(
                "at_index",
                format_args!(
                    "is past the end: the table has {} events",
                    stored.next_index
                ),
            )
        };
        let step = match request.at_index {
            Some(index) => Some(
                self.store
                    .step_at(table_id, index)
                    .await?
                    .ok_or_else(past_end)?,
            ),
            None => None,
        };
        let mut response = InspectTableResponse {
            next_index: step
                .as_ref()
                .map_or(stored.next_index, |step| step.next_index()),
            game_info: Some(stored.info),
            ..InspectTableResponse::default()
        };
        let look = Look {
            views: true,
            step,
            all_slots: true,
        };
        if viewer.is_none() {
            let answer = self
                .call(table_id, None, None, Request::ReadState(look.clone()))
                .await;
            response.state_json = match unless_faulty(answer)? {
                Some(Answer::StateJson(json)) => json,
                Some(_) => return Err(unexpected()),
                None => String::new(),
            };
        }
        if let Some(snapshot) = unless_faulty(self.look(table_id, look).await)? {
            (response.next_index, response.game_info) =
                (snapshot.next_index, Some(snapshot.whole_info().clone()));
            response.game_state = snapshot.state(viewer);
            response.game_decision = viewer.map(|_| snapshot.decision(viewer));
        }
        ratings::show_changes(
            &self.store,
            &self.settlement,
            response.game_info.as_mut_slice(),
        )
        .await?;

        let from = request
            .from_index
            .unwrap_or(response.next_index.saturating_sub(EVENTS_SHOWN));
        let count = response.next_index.saturating_sub(from).min(EVENTS_SHOWN);
        let events = match count {
            0 => Vec::new(),
            _ => self.store.events(table_id, from, count as usize).await?,
        };
        for (event, event_index) in events.into_iter().zip(from..) {
            response
                .game_events
                .push(event.seen_by(viewer, event_index));
            let secrets = event.secrets.into_iter().filter(|_| viewer.is_none());
            response
                .private_events
                .extend(secrets.map(|secret| PrivateEvent {
                    event_index,
                    slot_index: secret.slot_index,
                    data_json: secret.json,
                }));
        }
        Ok(response)
    }
}
