//! The table's own drivers: who holds each slot, each slot's clock, and the table's timer.

use croupier_proto::time::Millis;
use croupier_proto::v1;
use croupier_rules::Slot;
use croupier_scenario::{Act, Action, Context, Flow, Verdict, Wake, World};
use serde::{Deserialize, Serialize};

/// Past this many, outages no longer lengthen a decision, so every game still ends.
const MOST_OUTAGES: u8 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum DriverState {
    /// A person's decision. It runs on, whoever holds the slot.
    Turn(Clock),
    /// A decision that only the AI may make, from this time: a bot's, or one that ran out of time.
    Think(Millis),
    /// A chance to react that this slot has let go, while others still have it.
    Declined,
    Pause(Millis),
    /// A table that is still waiting then is aborted.
    Expire(Millis),
    #[serde(untagged)]
    Hold(Holder),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Clock {
    #[serde(rename = "from")]
    pub opened: Millis,
    #[serde(rename = "to")]
    pub deadline: Millis,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub outages: u8,
    /// The end of the latest outage whose time it has been given back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outage_ended: Option<Millis>,
    /// How much of its time is the slot's bank, which is used last. `None` if the decision has a time
    /// of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bank: Option<Millis>,
}

impl Clock {
    pub fn new(now: Millis, time: Millis, bank: Option<Millis>) -> Self {
        Self {
            opened: now,
            deadline: now + time,
            outages: 0,
            outage_ended: None,
            bank,
        }
    }
}

fn is_zero(count: &u8) -> bool {
    *count == 0
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Holder {
    Player,
    /// The AI, until the player wakes.
    StandIn,
    /// The AI, for good.
    Resigned,
    Bot(BotLevel),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BotLevel {
    Random,
    Simple,
    Strong,
}

impl From<v1::BotLevel> for BotLevel {
    fn from(level: v1::BotLevel) -> Self {
        match level {
            v1::BotLevel::Random => Self::Random,
            v1::BotLevel::Simple | v1::BotLevel::Unspecified => Self::Simple,
            v1::BotLevel::Strong => Self::Strong,
        }
    }
}

impl From<BotLevel> for v1::BotLevel {
    fn from(level: BotLevel) -> Self {
        [Self::Random, Self::Simple, Self::Strong][level as usize]
    }
}

impl Holder {
    pub fn is_asleep(self) -> bool {
        matches!(self, Self::StandIn | Self::Resigned)
    }

    /// How well the AI plays when it has this slot's decision.
    pub fn level(self) -> BotLevel {
        match self {
            Self::Bot(level) => level,
            _ => BotLevel::Simple,
        }
    }
}

impl Act for DriverState {
    fn wake_at(&self) -> Option<Millis> {
        match self {
            Self::Turn(clock) => Some(clock.deadline),
            Self::Pause(time) | Self::Expire(time) => Some(*time),
            _ => None,
        }
    }

    fn on_replace_request(&self, newcomer: &Action<Self>) -> Verdict {
        use Holder::{Player, Resigned, StandIn};
        let agrees = match (self, newcomer.as_act()) {
            (Self::Hold(Player), Some(Self::Hold(StandIn | Resigned))) => true,
            (Self::Hold(StandIn), Some(Self::Hold(Player | Resigned))) => true,
            (Self::Turn(old), Some(Self::Turn(new))) => {
                new.deadline > old.deadline && (1..=MOST_OUTAGES).contains(&new.outages)
            }
            (Self::Turn(_) | Self::Think(_), Some(Self::Declined)) => true,
            _ => false,
        };
        Verdict::deny_if(!agrees)
    }
}

/// Collects the timers that have run out.
#[derive(Default)]
pub(crate) struct Alarms {
    /// The open decisions are chances to react.
    pub may_ignore: bool,
    /// A pause lasts at least until then.
    pub narrated_until: Millis,
    pub timed_out: Vec<(Slot, Clock)>,
    pub lapsed: Vec<Slot>,
    pub pause_over: bool,
    pub expired: bool,
}

impl World<DriverState> for Alarms {
    fn run(&mut self, driver: &mut DriverState, wake: &Wake) -> Flow<DriverState> {
        if driver.wake_at().is_none_or(|time| time > wake.now) {
            return Flow::Pending;
        }
        let slot = wake.context.as_slot().map(|slot| slot as Slot);
        match driver {
            DriverState::Turn(_) if self.may_ignore => {
                self.lapsed.extend(slot);
                return Flow::Replace(DriverState::Declined.into());
            }
            DriverState::Turn(clock) => {
                self.timed_out.extend(slot.map(|slot| (slot, *clock)));
                return Flow::Replace(DriverState::Think(wake.now).into());
            }
            DriverState::Pause(time) if self.narrated_until > wake.now => {
                *time = self.narrated_until;
                return Flow::Pending;
            }
            DriverState::Pause(_) => self.pause_over = true,
            _ => self.expired = true,
        }
        Flow::Done
    }
}

pub(crate) fn context(slot: Slot) -> Context {
    Context::slot(slot as u32)
}
