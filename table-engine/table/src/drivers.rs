//! The table's own drivers: who holds each slot, each slot's clock, and the table's timer.

use croupier_proto::time::Millis;
use croupier_proto::v1;
use croupier_rules::Slot;
use croupier_scenario::{Act, Action, Claim, Context, Flow, Key, Verdict, Wake, World};
use serde::{Deserialize, Serialize};

use crate::state::{Seat, State};

const HOLDER: &str = "holder";
/// A slot has a clock exactly while it has a decision. The table's global clock ends a pause, or the
/// wait for players.
const CLOCK: &str = "clock";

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

/// Timers may go off only at a tick. Every other change to the drivers is made at this time, at which
/// none is due.
const UNTIMED: Millis = Millis::MIN;

pub(crate) fn context(slot: Slot) -> Context {
    Context::slot(slot as u32)
}

impl State {
    pub fn holder(&self, slot: Slot) -> Option<Holder> {
        match self.drivers.driver(context(slot), HOLDER)?.1.as_act()? {
            DriverState::Hold(holder) => Some(*holder),
            _ => None,
        }
    }

    pub fn clock(&self, of: Context) -> Option<DriverState> {
        self.drivers.driver(of, CLOCK)?.1.as_act().copied()
    }

    /// The slots that have a decision.
    pub fn clocks(&self) -> impl Iterator<Item = (Slot, DriverState)> {
        let clocks = self.drivers.driving(CLOCK);
        clocks.filter_map(|(of, action)| Some((of.as_slot()? as Slot, *action.as_act()?)))
    }

    /// The clock of a decision that the slot's own player may make now.
    pub fn players_clock(&self, slot: Slot) -> Option<Clock> {
        match self.clock(context(slot))? {
            DriverState::Turn(clock) if self.holder(slot) == Some(Holder::Player) => Some(clock),
            _ => None,
        }
    }

    /// Each of those, with its slot.
    pub fn players_clocks(&self) -> impl Iterator<Item = (Slot, Clock)> {
        (self.clocks()).filter_map(|(slot, _)| Some((slot, self.players_clock(slot)?)))
    }

    /// Sends a replace request. False, with nothing changed, if the present holder denies it.
    pub fn request_holder(&mut self, slot: Slot, holder: Holder) -> bool {
        self.request(Key(context(slot), HOLDER.into()), DriverState::Hold(holder))
    }

    /// Likewise, for a clock.
    pub fn request_clock(&mut self, of: Context, driver: DriverState) -> bool {
        self.request(Key(of, CLOCK.into()), driver)
    }

    fn request(&mut self, key: Key, driver: DriverState) -> bool {
        let alarms = &mut Alarms::default();
        let mut drivers = self.drivers.at(UNTIMED, alarms);
        drivers.drive(key, Claim::Replace, driver.into()).is_some()
    }

    pub fn stop_clock(&mut self, of: Context) {
        let alarms = &mut Alarms::default();
        self.drivers.at(UNTIMED, alarms).remove_driver(of, CLOCK);
    }

    pub fn vacate(&mut self, slot: Slot) {
        let alarms = &mut Alarms::default();
        self.drivers.at(UNTIMED, alarms).remove_all(context(slot));
        self.seats[slot] = Seat::default();
    }
}
