//! Whether the events that a stream has sent are still in the table's history.
//!
//! A database replica that takes over may lack the last of them, and the table may grow past its
//! old length before this lobby hears of it again. An index is then reused, but its event has a
//! later timestamp.

use croupier_proto::{
    stored::Event,
    time::{self, Millis},
};

/// An engine's reading of the cluster's time may be this far ahead of a lobby's.
const CLOCK_ERROR: Millis = 250;

pub struct Continuity {
    /// The start time of the database's server, when the history was last known to be whole.
    server_started: Option<i64>,
    /// No event that the client holds is later than this.
    latest: Millis,
    is_reading: bool,
}

pub enum Verdict {
    Whole,
    /// The client's last event must be read from the store first.
    Unknown,
    Lost,
}

impl Continuity {
    pub fn new() -> Self {
        Self {
            server_started: None,
            latest: time::now() + CLOCK_ERROR,
            is_reading: false,
        }
    }

    pub fn note_sent(&mut self, event: &Event) {
        self.latest = event.time_ms;
    }

    /// `read` holds the events that have just come from the store. If the database's server has
    /// changed, they are used for the check alone, and `read` is emptied.
    pub fn check(
        &mut self,
        server_started: i64,
        next_index: u64,
        read: &mut Vec<Event>,
    ) -> Verdict {
        if *self.server_started.get_or_insert(server_started) == server_started {
            return Verdict::Whole;
        }
        let read = std::mem::take(read);
        if next_index > 0 && !std::mem::replace(&mut self.is_reading, true) {
            return Verdict::Unknown;
        }
        (self.server_started, self.is_reading) = (Some(server_started), false);
        match next_index == 0 || read.first().is_some_and(|last| last.time_ms <= self.latest) {
            true => Verdict::Whole,
            false => Verdict::Lost,
        }
    }
}
