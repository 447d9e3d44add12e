//! The NotifyEvents and NotifyUpdate streams.

use croupier_proto::{
    Refusal, TableId,
    v1::{Cursor, FollowMine, NotifyEventsResponse, NotifyUpdateResponse},
};
use futures_util::{Stream, TryStreamExt, stream};
use rustc_hash::FxHashSet;

use super::{
    following::refused,
    session::{News, Session},
};
use crate::{limits::MAX_FOLLOWED, tables::check_table_id};

/// The two messages differ only in the numbers of their fields.
pub fn as_update(message: NotifyEventsResponse) -> NotifyUpdateResponse {
    NotifyUpdateResponse {
        table_id: message.table_id,
        game_events: message.game_events,
        game_decision: message.game_decision,
        error: message.error,
        game_info: message.game_info.map(|info| *info),
        game_state: message.game_state.map(|state| *state),
        slot_index: message.slot_index,
        ended: message.ended,
    }
}

/// Opens a stream that follows tables. The flags that `every` sets apply to each table, whatever
/// its cursor says.
pub async fn notify(
    mut session: Session,
    cursors: Vec<Cursor>,
    mine: bool,
    every: FollowMine,
) -> Result<impl Stream<Item = Result<NotifyEventsResponse, Refusal>>, Refusal> {
    check_cursors(&cursors, mine)?;
    session.outlasts_requests = true;
    for mut cursor in cursors {
        cursor.views |= every.views;
        cursor.view_patches |= every.view_patches;
        cursor.stay_for_chat |= every.stay_for_chat;
        let tag = cursor.table_id.cast_unsigned();
        let admission = session.follows.follow(cursor, Some(tag));
        session.expect(admission);
    }
    if mine {
        session.follows.follow_mine(every, &session.tasks).await?;
    }
    let news = stream::poll_fn(move |context| session.poll(context, &mut stream::empty()));
    Ok(news
        .map_ok(|news| stream::iter(messages(news)))
        .try_flatten())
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
        // Table 0 fails the whole call, since a message about it would look like a heartbeat.
        check_table_id(TableId(0))
    } else {
        Ok(())
    }
}

fn messages(news: News) -> impl Iterator<Item = Result<NotifyEventsResponse, Refusal>> {
    let News {
        results,
        mut tables,
    } = news;
    if results.is_empty() && tables.is_empty() {
        tables.push(NotifyEventsResponse::default());
    }
    let refusals = results.into_iter().filter_map(|(tag, outcome)| {
        Some(match outcome.err()? {
            // An outage ends the stream, since clients retry after a status but not after a TableError.
            refusal if refusal.is_outage() => Err(refusal),
            refusal => Ok(refused(TableId(tag.cast_signed()), refusal)),
        })
    });
    refusals.chain(tables.into_iter().map(Ok))
}
