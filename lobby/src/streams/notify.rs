//! The NotifyEvents and NotifyUpdate streams.

use std::task::{Context, Poll, ready};

use croupier_proto::{
    Refusal, TableId,
    v1::{Cursor, FollowMine, NotifyEventsResponse, NotifyUpdateResponse},
};
use futures_util::{Stream, stream};
use rustc_hash::FxHashSet;

use super::{
    follower::{Follower, Progress},
    following::refused,
    guard::StreamGuard,
    queries::Origin,
};
use crate::{
    auth::Caller,
    limits::MAX_FOLLOWED,
    tables::{Tables, check_table_id},
};

/// The two messages differ only in the numbers of their fields.
pub fn as_events(update: NotifyUpdateResponse) -> NotifyEventsResponse {
    NotifyEventsResponse {
        table_id: update.table_id,
        game_events: update.game_events,
        game_decision: update.game_decision,
        error: update.error,
        game_info: update.game_info,
        game_state: update.game_state,
        slot_index: update.slot_index,
        ended: update.ended,
    }
}

impl Tables {
    /// What `every` asks for holds for each table, whatever its cursor says.
    pub async fn notify(
        &self,
        caller: &Caller,
        cursors: Vec<Cursor>,
        mine: bool,
        every: FollowMine,
    ) -> Result<impl Stream<Item = Result<NotifyUpdateResponse, Refusal>> + use<>, Refusal> {
        let mut guard = StreamGuard::new(self, caller)?;
        check_cursors(&cursors, mine)?;
        let mut follower = Follower::new(self.clone(), caller.player_id());
        for mut cursor in cursors {
            cursor.views |= every.views;
            cursor.stay_for_chat |= every.stay_for_chat;
            follower.follow(cursor, Origin::Asked(0));
        }
        if mine {
            follower.follow_mine(every).await?;
        }
        Ok(stream::poll_fn(move |context| {
            guard.poll(context, |context| next_message(&mut follower, context))
        }))
    }
}

fn check_cursors(cursors: &[Cursor], mine: bool) -> Result<(), Refusal> {
    let mut seen = FxHashSet::default();
    if cursors.is_empty() && !mine {
        Err(Refusal::invalid(
            "tables",
            "is required, unless mine is set",
        ))
    } else if cursors.len() > MAX_FOLLOWED {
        Err(Refusal::invalid(
            "tables",
            format_args!("must have at most {MAX_FOLLOWED} entries"),
        ))
    } else if let Some(twice) = cursors.iter().find(|cursor| !seen.insert(cursor.table_id)) {
        Err(Refusal::invalid(
            "tables",
            format_args!("names table {} twice", twice.table_id),
        ))
    } else if seen.contains(&0) {
        // Its TableError would have no table, like a heartbeat.
        check_table_id(TableId(0))
    } else {
        Ok(())
    }
}

fn next_message(
    follower: &mut Follower,
    context: &mut Context<'_>,
) -> Poll<Option<Result<NotifyUpdateResponse, Refusal>>> {
    while !follower.is_done() {
        let message = match ready!(follower.poll(context)) {
            Progress::Message(message) => Ok(message),
            Progress::Admitted {
                outcome: Ok(()), ..
            } => continue,
            // Worth a retry, which clients do for a status and not for a TableError.
            Progress::Admitted {
                outcome: Err(refusal),
                ..
            } if refusal.is_outage() => Err(refusal),
            Progress::Admitted {
                table_id,
                outcome: Err(refusal),
                ..
            } => Ok(refused(table_id, refusal)),
        };
        return Poll::Ready(Some(message));
    }
    Poll::Ready(None)
}
