//! Play's requests and responses, which gRPC and the WebSocket both carry.

use croupier_proto::{
    Reason, Refusal, TableId,
    link::{Empty, call},
    v1::{PlayRequest, PlayResponse, PlayResult, Prompt, play_request::Request},
};
use futures_util::{FutureExt, TryFutureExt};

use super::{
    session::{News, Session},
    tasks::{Done, Outcome, Shared, Task},
};
use crate::{
    refusals::count_refusal,
    tables::{Tables, fresh_key},
};

impl From<News> for PlayResponse {
    fn from(mut news: News) -> Self {
        let results = news.results.into_iter().map(|(tag, outcome)| {
            let (prompt, error) = match outcome.inspect_err(count_refusal) {
                Ok(prompt) => (prompt, None),
                Err(refusal) => (None, Some(refusal.into())),
            };
            PlayResult { tag, error, prompt }
        });
        for message in &mut news.tables {
            // On Play, following an ended table from past its last event is refused.
            if message.ended && message.game_events.is_empty() {
                message.error = Some(Refusal::new(Reason::GameState, "the game is over").into());
            }
        }
        Self {
            results: results.collect(),
            tables: news.tables,
            error: None,
        }
    }
}

fn answer(tag: u64, call: impl Future<Output = Outcome> + Send + 'static) -> Task {
    call.map(move |outcome| Done::Call(tag, outcome)).boxed()
}

fn no_prompt<T>(_: T) -> Option<Prompt> {
    None
}

impl Session {
    /// Gives the task that leads to the request's result, or `None` if it is done already.
    pub(super) fn start(&mut self, message: PlayRequest) -> Result<Option<Task>, Refusal> {
        let (Shared { tables, caller, .. }, tag) = (&*self.shared, message.tag);
        tables.limits.call(caller)?;
        let request = match message.request {
            Some(request) => request,
            None if message.ticket.is_empty() => {
                return Err(Refusal::invalid("request", "is required"));
            }
            None => return Ok(None),
        };
        let submit = |table_id, key, request| {
            let call = tables.submit(TableId(table_id), Some(caller.player_id()), key, request);
            call.map(|call| answer(tag, call.map_ok(no_prompt)))
        };
        Ok(Some(match request {
            Request::Turn(turn) => {
                let (table_id, key) = (turn.table_id, Tables::turn_key(caller, &turn)?);
                let mut made = Tables::player_move(turn)?;
                made.omit_event = true;
                submit(table_id, key, call::Request::PlayerMove(made))?
            }
            Request::WakeUp(wake_up) => {
                tables.limits.seat_change(caller)?;
                let request = call::Request::WakeUp(Empty {});
                submit(wake_up.table_id, Some(fresh_key()), request)?
            }
            Request::Resign(resign) => {
                let request = call::Request::Resign(Empty {});
                submit(resign.table_id, Some(fresh_key()), request)?
            }
            Request::Say(say) => answer(tag, tables.chat(caller, say)?.map_ok(no_prompt)),
            Request::BuildMove(prefix) => {
                let built = tables.prompt(caller, prefix)?;
                answer(tag, built.map_ok(|built| built.prompt))
            }
            Request::Follow(cursor) => {
                (tables.limits).another_followed_table(self.follows.count())?;
                self.follows.follow(cursor, Some(tag))
            }
            Request::FollowMine(how) => {
                let noticed = self.follows.follow_mine(how, &self.tasks);
                answer(tag, noticed.map_ok(no_prompt))
            }
            Request::UnfollowTableId(table_id) => {
                self.follows.unfollow(TableId(table_id));
                return Ok(None);
            }
        }))
    }
}
