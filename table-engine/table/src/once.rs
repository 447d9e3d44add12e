//! The answers to recent requests, so that a retry does nothing twice.

use std::cmp::Reverse;

use croupier_proto::link::{Empty, reply::Answer};
use croupier_proto::time::Millis;
use serde::{Deserialize, Serialize};

const MOST_KEPT: usize = 32;
const KEPT_FOR_SECONDS: i64 = 600;

/// Oldest first. Times are the table's age, which is short to write.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Answers(Vec<Answered>);

/// The request's `once`, its player, the table's age in seconds, and the slot if the answer was one.
#[derive(Serialize, Deserialize)]
struct Answered(u64, i64, i64, Option<u32>);

impl Answered {
    fn is_fresh(&self, age: Millis) -> bool {
        (age / 1000).saturating_sub(self.2) <= KEPT_FOR_SECONDS
    }
}

impl Answers {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn recall(&self, once: u64, age: Millis) -> Option<Answer> {
        let answered = self
            .0
            .iter()
            .find(|a| once != 0 && a.0 == once && a.is_fresh(age))?;
        Some(answered.3.map_or(Answer::Done(Empty {}), Answer::SlotIndex))
    }

    /// Moves and rematches need no place here: each has a memory of its own.
    pub fn record(&mut self, once: u64, player_id: i64, answer: &Answer, age: Millis) {
        self.0.retain(|answered| answered.is_fresh(age));
        let slot = match answer {
            _ if once == 0 || self.recall(once, age).is_some() => return,
            Answer::Done(_) => None,
            Answer::SlotIndex(slot) => Some(*slot),
            _ => return,
        };
        self.0.push(Answered(once, player_id, age / 1000, slot));
        if self.0.len() > MOST_KEPT {
            self.0.remove(self.oldest_of_the_busiest());
        }
    }

    /// So that nobody's requests push out those of a quieter player.
    fn oldest_of_the_busiest(&self) -> usize {
        let share = |player_id| self.0.iter().filter(|a| a.1 == player_id).count();
        let found = (0..self.0.len()).min_by_key(|&index| Reverse(share(self.0[index].1)));
        found.unwrap_or_default()
    }
}
