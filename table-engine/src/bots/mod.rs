//! The AI scheduler: which open decision of a bot is thought about next, and how hard.

mod queue;
mod timing;

use croupier_proto::{TableId, v1::BotLevel};

pub use self::queue::Claim;
use self::{queue::FairQueue, timing::SearchTimes};

/// How many decisions may wait for each searching worker before bots think less.
const FULL_EFFORT_BACKLOG: usize = 4;
const LEAST_EFFORT: f32 = 0.1;

/// Names a decision in the queue. By its turn, the decision may have been made, or its table may have gone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct DecisionKey {
    pub table_id: TableId,
    pub slot: u32,
    pub decision_id: u64,
}

/// Searches have a queue of their own, so that a stand-in's instant move never waits behind them.
pub struct Scheduler {
    quick: FairQueue<DecisionKey>,
    searches: FairQueue<DecisionKey>,
    searchers: usize,
    pub times: SearchTimes,
}

impl Scheduler {
    pub fn new(searchers: usize) -> Self {
        Self {
            quick: FairQueue::new(),
            searches: FairQueue::new(),
            searchers,
            times: SearchTimes::default(),
        }
    }

    pub fn push(&mut self, key: DecisionKey, level: BotLevel, claim: Claim) {
        match level {
            BotLevel::Strong => self.searches.push(claim, key),
            _ => self.quick.push(claim, key),
        }
    }

    pub fn next_quick(&mut self) -> Option<DecisionKey> {
        self.quick.pop().map(|(key, _)| key)
    }

    /// The next search, and the effort to spend on it. The effort falls as the backlog grows, which
    /// keeps the wait about the same.
    pub fn next_search(&mut self) -> Option<(DecisionKey, f32)> {
        let (key, backlog) = self.searches.pop()?;
        let effort = (FULL_EFFORT_BACKLOG * self.searchers) as f32 / backlog as f32;
        Some((key, effort.clamp(LEAST_EFFORT, 1.0)))
    }

    pub fn has_quick(&self) -> bool {
        !self.quick.is_empty()
    }

    pub fn has_searches(&self) -> bool {
        !self.searches.is_empty()
    }

    pub fn waiting(&self) -> usize {
        self.quick.len() + self.searches.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backlog_lowers_effort_keeps_its_order_and_delays_no_stand_in() {
        let mut scheduler = Scheduler::new(1);
        let key = |id| DecisionKey {
            table_id: TableId(id),
            slot: 0,
            decision_id: 1,
        };
        for id in 1..=40 {
            scheduler.push(key(id), BotLevel::Strong, Claim::default());
        }
        scheduler.push(key(99), BotLevel::Simple, Claim::default());
        assert!(scheduler.next_quick() == Some(key(99)));

        let searches = std::iter::from_fn(|| scheduler.next_search());
        let (order, efforts): (Vec<_>, Vec<_>) = searches.map(|(k, e)| (k.table_id, e)).unzip();
        assert!(order.is_sorted());
        assert_eq!([efforts[0], efforts[20], efforts[39]], [0.1, 0.2, 1.0]);
    }
}
