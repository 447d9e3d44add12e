//! The answers to recent requests, so that a retry does nothing twice.

use std::cmp::Reverse;

use croupier_proto::time::Millis;
use croupier_proto::{
    IdempotencyKey, PlayerId,
    link::{Empty, reply::Answer},
};
use serde::{Deserialize, Serialize, Serializer};

use crate::settings::zero_is_none;

const MOST_KEPT: usize = 32;
const KEPT_FOR_SECONDS: i64 = 600;

/// Oldest first. Times are the table's age, which is short to write.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Answers(Vec<Answered>);

/// Stored as an array.
#[derive(Deserialize)]
struct Answered {
    key: IdempotencyKey,
    #[serde(with = "zero_is_none")]
    player_id: Option<PlayerId>,
    age_seconds: i64,
    /// If the answer was a slot.
    slot: Option<u32>,
    /// If it was a move: the index of its event.
    #[serde(default)]
    moved: Option<u64>,
}

impl Serialize for Answered {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let player_id = PlayerId::to_field(self.player_id);
        let (key, age, slot) = (self.key, self.age_seconds, self.slot);
        match self.moved {
            Some(index) => (key, player_id, age, slot, index).serialize(serializer),
            None => (key, player_id, age, slot).serialize(serializer),
        }
    }
}

impl Answered {
    fn is_fresh(&self, age: Millis) -> bool {
        (age / 1000).saturating_sub(self.age_seconds) <= KEPT_FOR_SECONDS
    }
}

impl Answers {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Recalls only the player's own answers, since a player can choose any key, and an answer may be a
    /// secret event.
    pub fn recall(
        &self,
        key: Option<IdempotencyKey>,
        player_id: Option<PlayerId>,
        age: Millis,
    ) -> Option<Answer> {
        let is_it = |a: &&Answered| Some(a.key) == key && a.player_id == player_id;
        let answered = self.0.iter().filter(is_it).find(|a| a.is_fresh(age))?;
        Some(match (answered.slot, answered.moved) {
            (Some(slot), _) => Answer::SlotIndex(slot),
            (None, Some(index)) => Answer::MovedBefore(index),
            (None, None) => Answer::Done(Empty {}),
        })
    }

    /// Rematches and moves that answer a decision need no place here: each has a memory of its own.
    pub fn record(
        &mut self,
        key: Option<IdempotencyKey>,
        player_id: Option<PlayerId>,
        answer: &Answer,
        age: Millis,
    ) {
        self.0.retain(|answered| answered.is_fresh(age));
        let Some(key) = key.filter(|_| self.recall(key, player_id, age).is_none()) else {
            return;
        };
        let (slot, moved) = match answer {
            Answer::Done(_) => (None, None),
            Answer::SlotIndex(slot) => (Some(*slot), None),
            Answer::Moved(event) => (None, Some(event.event_index)),
            _ => return,
        };
        self.0.push(Answered {
            key,
            player_id,
            age_seconds: age / 1000,
            slot,
            moved,
        });
        if self.0.len() > MOST_KEPT {
            self.0.remove(self.oldest_of_the_busiest());
        }
    }

    /// The answer to forget next. It is the busiest player's, so that nobody can push out a quieter
    /// player's.
    fn oldest_of_the_busiest(&self) -> usize {
        let share = |player_id| self.0.iter().filter(|a| a.player_id == player_id).count();
        let found = (0..self.0.len()).min_by_key(|&index| Reverse(share(self.0[index].player_id)));
        found.unwrap_or_default()
    }
}
