//! A table's time control, with every way in which it is given and shown.

use croupier_proto::time::{Millis, duration, millis};
use croupier_proto::{link, v1};
use croupier_rules::OnTimeout;
use serde::{Deserialize, Serialize};

/// A part of the settings. A time that is 0 is not used.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Timing {
    pub bank: Millis,
    pub increment: Millis,
    pub per_turn: Millis,
    pub on_timeout: OnTimeout,
}

impl Timing {
    /// `by_default` is the game's choice.
    pub fn of(new: &link::NewTable, by_default: OnTimeout) -> Self {
        let clock = new.clock.unwrap_or_default();
        Self {
            bank: clock.bank.map_or(0, millis),
            increment: clock.increment.map_or(0, millis),
            per_turn: clock.per_turn.map_or(0, millis),
            on_timeout: match new.on_timeout() {
                v1::OnTimeout::Unspecified => by_default,
                v1::OnTimeout::StandIn => OnTimeout::StandIn,
                v1::OnTimeout::Forfeit => OnTimeout::Forfeit,
                v1::OnTimeout::DefaultMove => OnTimeout::DefaultMove,
            },
        }
    }

    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    pub fn has_clock(&self) -> bool {
        self.bank > 0 || self.per_turn > 0
    }

    pub fn wire_clock(&self) -> Option<v1::Clock> {
        let used = |time: Millis| (time > 0).then(|| duration(time));
        self.has_clock().then(|| v1::Clock {
            bank: used(self.bank),
            increment: used(self.increment),
            per_turn: used(self.per_turn),
        })
    }
}

pub(crate) fn wire_on_timeout(on_timeout: OnTimeout) -> i32 {
    i32::from(match on_timeout {
        OnTimeout::StandIn => v1::OnTimeout::StandIn,
        OnTimeout::Forfeit => v1::OnTimeout::Forfeit,
        OnTimeout::DefaultMove => v1::OnTimeout::DefaultMove,
    })
}
