//! Why a job runs, which decides what is done with its report.

use croupier_proto::time::Millis;

use super::{Caller, LinkId, tenure::Tenure};
use crate::bots::DecisionKey;

/// What comes back from the pool with a job's report.
pub struct Tag {
    pub table: Tenure,
    pub purpose: Purpose,
}

/// What is to be done with a report.
#[derive(Clone, Copy)]
pub enum Purpose {
    Call(Caller),
    /// A look at a past step. It runs beside the table's own jobs, and holds none of them up.
    Replay(Caller),
    /// A snapshot for the lobby `to`, or without one only the table's info. The other lobbies get
    /// it too if the players who are present have changed.
    Show {
        to: Option<LinkId>,
        to_others: bool,
    },
    Think(DecisionKey),
    /// A strong bot's search. Like a replay, it runs beside the table's own jobs.
    Search {
        key: DecisionKey,
        effort: f32,
        started: Millis,
    },
    BotMove,
    /// Nobody waits for it.
    Upkeep,
}
