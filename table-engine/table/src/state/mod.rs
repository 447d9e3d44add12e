//! What changes about a table, stored as a line of JSON.
//! Every later release reads it: add fields with defaults, and change none.

mod driving;

use std::ops::Not;

use croupier_proto::time::Millis;
use croupier_proto::{PlayerId, Reason, Refusal, TableId};
use croupier_rules::Slot;
use croupier_rules::scripts::Deed;
use croupier_scenario::Scenarios;
use serde::{Deserialize, Serialize, Serializer};

use crate::LoadError;
use crate::drivers::DriverState;
use crate::idempotency::Answers;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct State {
    v: u32,
    /// Fewer than the settings have, once the host has started a table that was not full.
    pub seats: Vec<Seat>,
    pub drivers: Scenarios<DriverState>,
    #[serde(default, skip_serializing_if = "Scenarios::is_empty")]
    pub scripts: Scenarios<Deed>,
    #[serde(rename = "once", default, skip_serializing_if = "Answers::is_empty")]
    pub answers: Answers,
    /// Each with the place that they took.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resigned: Vec<(Slot, u32)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end: Option<End>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rematch: Option<TableId>,
    /// `None` while the creator is host.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<PlayerId>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub creator_left: bool,
    /// The slot that began the game, if one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opener: Option<Slot>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chat_ends: Option<Millis>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub takeback: Option<Takeback>,
    /// When a bot makes the side move that it wants. No bot makes its awaited move before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bot_side_move_at: Option<Millis>,
    /// Bots wait until then, so that people can make a side move first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bots_held_until: Option<Millis>,
    /// Of a published game: the module that wrote this state.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub module: String,
}

/// A slot. It is taken if it has a holder among the drivers.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Seat {
    #[serde(rename = "p", skip_serializing_if = "Option::is_none")]
    pub person: Option<Person>,
    /// How many decisions it has had: the id of the latest.
    #[serde(rename = "d")]
    pub decisions: u64,
    /// How many of them the AI has made in the player's place.
    #[serde(rename = "a", skip_serializing_if = "Option::is_none")]
    pub stood_in: Option<u64>,
    #[serde(rename = "m", skip_serializing_if = "Option::is_none")]
    pub latest_move: Option<LatestMove>,
    /// The player asked for this slot, and could have had another.
    #[serde(skip_serializing_if = "Not::not")]
    pub chosen: bool,
    /// The player has no way to sign in again.
    #[serde(skip_serializing_if = "Not::not")]
    pub gone: bool,
    #[serde(rename = "t", skip_serializing_if = "TimeLeft::is_unused")]
    pub time: TimeLeft,
    /// Added to `decisions`, it gives the waits that the slot has ended by its own doing. A chance
    /// to react does not count, nor does a decision that another's side move has ended.
    #[serde(rename = "x", skip_serializing_if = "is_zero")]
    pub moves_less_decisions: i64,
    /// The wait in which the player last asked for a takeback.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked_takeback: Option<u32>,
    /// The free texts of the player's moves that the game may still hold, for erasure to find.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub own_words: Vec<String>,
    /// The digest of the move that was last refused in the open decision.
    #[serde(skip)]
    pub refused: Option<u32>,
}

/// What a slot has left of the time that whole turns run on.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TimeLeft {
    /// What it has taken from its bank, less its increments.
    pub spent: Millis,
    /// Of the allowance of its latest turn.
    pub allowance: Millis,
    /// That turn is not over.
    pub in_turn: bool,
    /// The furthest move of the turn that an undo has taken back. Up to that move, a stage does not
    /// give its own time again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undone_from: Option<u32>,
}

impl TimeLeft {
    pub fn is_unused(&self) -> bool {
        *self == Self::default()
    }
}

/// A request to take a move back. It lapses at the game's next step.
#[derive(Serialize, Deserialize)]
pub(crate) struct Takeback {
    pub slot: Slot,
    /// The people who have yet to agree. Bots always do.
    pub waiting: Vec<Slot>,
}

fn is_zero(count: &i64) -> bool {
    *count == 0
}

/// Stored as an array.
#[derive(Clone, Deserialize)]
pub(crate) struct Person {
    pub id: PlayerId,
    pub name: String,
    pub registered: bool,
}

impl Serialize for Person {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.id, &self.name, self.registered).serialize(serializer)
    }
}

/// Stored as an array.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct LatestMove {
    pub decision_id: u64,
    /// Of its keys.
    pub digest: u32,
    pub event_index: u64,
}

impl Serialize for LatestMove {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.decision_id, self.digest, self.event_index).serialize(serializer)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum End {
    /// By slot.
    Finished {
        places: Vec<u32>,
        payouts: Vec<i64>,
        /// The move bound has ended the game, by nobody's fault. It is unrated, and stakes go back.
        #[serde(default, skip_serializing_if = "Not::not")]
        void: bool,
    },
    Aborted {
        reason: String,
    },
}

#[derive(Deserialize)]
struct Format {
    v: u32,
}

impl Seat {
    pub fn player_id(&self) -> Option<PlayerId> {
        self.person.as_ref().map(|person| person.id)
    }
}

impl State {
    pub fn new(slots: usize) -> Self {
        Self {
            v: FORMAT,
            seats: vec![Seat::default(); slots],
            drivers: Scenarios::default(),
            scripts: Scenarios::default(),
            answers: Answers::default(),
            resigned: Vec::new(),
            end: None,
            rematch: None,
            host: None,
            creator_left: false,
            opener: None,
            chat_ends: None,
            takeback: None,
            bot_side_move_at: None,
            bots_held_until: None,
            module: String::new(),
        }
    }

    /// Those who are seated, in slot order.
    pub fn players(&self) -> impl Iterator<Item = PlayerId> {
        self.seats.iter().filter_map(Seat::player_id)
    }

    pub fn slot_of(&self, player_id: PlayerId) -> Result<Slot, Refusal> {
        let mut players = self.seats.iter().map(Seat::player_id);
        let slot = players.position(|id| id == Some(player_id));
        slot.ok_or_else(|| Refusal::new(Reason::NotJoined, "you have no slot at this table"))
    }

    pub fn read(json: &[u8]) -> Result<Self, LoadError> {
        let state = serde_json::from_slice::<Self>(json).ok();
        state.filter(|state| state.v == FORMAT).ok_or_else(|| {
            let format = serde_json::from_slice::<Format>(json).ok();
            let unknown = format.filter(|format| format.v != FORMAT);
            unknown.map_or(LoadError::Corrupt, |format| LoadError::Format(format.v))
        })
    }
}
