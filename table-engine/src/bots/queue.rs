//! The order in which bots get to think. Tables at which a person waits come first. Among those,
//! and among the rest, the players who own them take turns.

use std::collections::VecDeque;

use croupier_proto::PlayerId;
use rustc_hash::FxHashMap;

/// Tables with nobody waiting get one turn in this many, so that their games still end.
const UNATTENDED_SHARE: u32 = 8;

/// Whose table a bot plays at.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Claim {
    pub owner_id: Option<PlayerId>,
    /// A person plays there, or watches.
    pub is_attended: bool,
}

pub struct FairQueue<T> {
    attended: RoundRobin<T>,
    unattended: RoundRobin<T>,
    turns: u32,
}

struct RoundRobin<T> {
    owners: VecDeque<Option<PlayerId>>,
    /// Each owner's queue. An empty one is removed.
    queues: FxHashMap<Option<PlayerId>, VecDeque<T>>,
    len: usize,
}

impl<T> FairQueue<T> {
    pub fn new() -> Self {
        Self {
            attended: RoundRobin::new(),
            unattended: RoundRobin::new(),
            turns: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.attended.len + self.unattended.len
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn push(&mut self, claim: Claim, item: T) {
        let class = match claim.is_attended {
            true => &mut self.attended,
            false => &mut self.unattended,
        };
        class.push(claim.owner_id, item);
    }

    /// Also gives the backlog: how many turns will pass before its owner's queue is empty.
    pub fn pop(&mut self) -> Option<(T, usize)> {
        self.turns = (self.turns + 1) % UNATTENDED_SHARE;
        if self.attended.len == 0 || (self.turns == 0 && self.unattended.len > 0) {
            let (item, backlog) = self.unattended.pop()?;
            return Some((item, backlog + self.attended.len));
        }
        self.attended.pop()
    }
}

impl<T> RoundRobin<T> {
    fn new() -> Self {
        Self {
            owners: VecDeque::new(),
            queues: FxHashMap::default(),
            len: 0,
        }
    }

    fn push(&mut self, owner_id: Option<PlayerId>, item: T) {
        let queue = self.queues.entry(owner_id).or_default();
        if queue.is_empty() {
            self.owners.push_back(owner_id);
        }
        queue.push_back(item);
        self.len += 1;
    }

    fn pop(&mut self) -> Option<(T, usize)> {
        let owner_id = self.owners.pop_front()?;
        let queue = self.queues.get_mut(&owner_id)?;
        let backlog = (queue.len() * (self.owners.len() + 1)).min(self.len);
        let item = queue.pop_front()?;
        match queue.is_empty() {
            true => drop(self.queues.remove(&owner_id)),
            false => self.owners.push_back(owner_id),
        }
        self.len -= 1;
        Some((item, backlog))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn queue_of(tables: &[(i64, bool, usize)]) -> FairQueue<i64> {
        let mut queue = FairQueue::new();
        for &(owner, is_attended, count) in tables {
            let owner_id = Some(PlayerId(owner));
            let claim = Claim {
                owner_id,
                is_attended,
            };
            (0..count).for_each(|_| queue.push(claim, owner));
        }
        queue
    }

    fn owners(queue: &mut FairQueue<i64>, turns: usize) -> Vec<i64> {
        (0..turns).map(|_| queue.pop().unwrap().0).collect()
    }

    #[test]
    fn a_waiting_person_goes_before_any_number_of_bots_only_tables_and_has_no_backlog() {
        let mut queue = queue_of(&[(1, false, 9000), (2, true, 1)]);
        assert_eq!(queue.pop(), Some((2, 1)));
        assert_eq!(queue.pop(), Some((1, 9000)));
    }

    #[test]
    fn owners_take_turns_however_many_tables_each_has() {
        let mut queue = queue_of(&[(1, true, 200), (2, true, 2), (3, true, 1)]);
        assert_eq!(owners(&mut queue, 7), [1, 2, 3, 1, 2, 1, 1]);
    }

    #[test]
    fn bots_only_tables_are_not_starved() {
        let mut queue = queue_of(&[(1, true, 200), (2, false, 200)]);
        let served = owners(&mut queue, 80);
        assert_eq!(served.iter().filter(|&&owner| owner == 2).count(), 10);
    }
}
