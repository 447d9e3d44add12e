//! The tables that the dealer knows of: the work that waits for each, and their timers.

use std::collections::{BTreeSet, VecDeque};

use croupier_proto::{
    ShardSet, TableId,
    link::{Call, Watch},
    time::Millis,
};
use rustc_hash::FxHashMap;

use super::{LinkId, resident::Resident};
use crate::bots::DecisionKey;

/// With this much work waiting at all tables together, further calls are refused.
const MAX_WAITING: usize = 200_000;

/// Something to do at a table. A table does one thing at a time, in order.
pub enum Work {
    Call(LinkId, Call),
    Watch(LinkId, Watch),
    /// The table's timer has rung, for a clock or for a bot's move.
    Due,
    Think(DecisionKey),
    /// Stores the table's next deadline, so that it may leave memory.
    Park,
}

pub enum State {
    /// It is being read.
    Unknown,
    /// The store has no such table.
    Absent,
    /// This release cannot run it. It is left as it is, unless an operator aborts it.
    Unreadable {
        since: Millis,
    },
    Loaded(Box<Resident>),
}

struct Entry {
    state: State,
    /// A read, a job or a staked commit is under way.
    is_busy: bool,
    queue: VecDeque<Work>,
    /// When the table's timer rings, which is no later than its next deadline.
    timer: Option<Millis>,
}

#[derive(Default)]
pub struct Tables {
    entries: FxHashMap<TableId, Entry>,
    timers: BTreeSet<(Millis, TableId)>,
    /// The length of all the queues together.
    waiting: usize,
    loaded: usize,
}

impl Tables {
    pub fn loaded(&self) -> usize {
        self.loaded
    }

    pub fn is_full(&self) -> bool {
        self.waiting >= MAX_WAITING
    }

    pub fn state(&mut self, table_id: TableId) -> Option<&mut State> {
        self.entries
            .get_mut(&table_id)
            .map(|entry| &mut entry.state)
    }

    pub fn find(&mut self, table_id: TableId) -> Option<&mut Resident> {
        match self.state(table_id)? {
            State::Loaded(resident) => Some(resident),
            _ => None,
        }
    }

    pub fn resident(&mut self, table_id: TableId) -> &mut Resident {
        self.find(table_id).expect("a busy table stays loaded")
    }

    /// Makes a busy entry for a table that is about to be read or created. False if there is one.
    pub fn reserve(&mut self, table_id: TableId) -> bool {
        let is_new = !self.entries.contains_key(&table_id);
        self.entries.entry(table_id).or_insert_with(|| Entry {
            state: State::Unknown,
            is_busy: true,
            queue: VecDeque::new(),
            timer: None,
        });
        is_new
    }

    pub fn set_state(&mut self, table_id: TableId, state: State) {
        self.loaded += usize::from(matches!(state, State::Loaded(_)));
        let old = std::mem::replace(&mut self.entry(table_id).state, state);
        self.loaded -= usize::from(matches!(old, State::Loaded(_)));
    }

    /// Queues work for a busy table. For an idle one, it marks the table as busy and returns the
    /// work, to begin at once.
    pub fn offer(&mut self, table_id: TableId, work: Work) -> Option<Work> {
        let is_full = self.is_full();
        let entry = self.entry(table_id);
        if !std::mem::replace(&mut entry.is_busy, true) {
            return Some(work);
        }
        if !(is_full && merge_watch(&mut entry.queue, &work)) {
            entry.queue.push_back(work);
            self.waiting += 1;
        }
        None
    }

    pub fn put_back(&mut self, table_id: TableId, work: Work) {
        self.entry(table_id).queue.push_front(work);
        self.waiting += 1;
    }

    /// The next work of a busy table. With none left, the table is no longer busy.
    pub fn next(&mut self, table_id: TableId) -> Option<Work> {
        let entry = self.entry(table_id);
        let Some(work) = entry.queue.pop_front() else {
            (entry.is_busy, entry.queue) = (false, VecDeque::new());
            if let State::Absent = entry.state {
                self.remove(table_id);
            }
            return None;
        };
        self.waiting -= 1;
        Some(work)
    }

    /// Takes the calls out of a table's queue.
    pub fn take_calls(&mut self, table_id: TableId) -> VecDeque<Work> {
        let queue = &mut self.entry(table_id).queue;
        let calls: VecDeque<Work>;
        (calls, *queue) = queue
            .drain(..)
            .partition(|work| matches!(work, Work::Call(..)));
        self.waiting -= calls.len();
        calls
    }

    /// The tables at which nothing is under way.
    pub fn idle(&self) -> impl Iterator<Item = (TableId, &State)> {
        let idle = self.entries.iter().filter(|(_, entry)| !entry.is_busy);
        idle.map(|(&table_id, entry)| (table_id, &entry.state))
    }

    /// Forgets a table, and returns the work that waited for it.
    pub fn remove(&mut self, table_id: TableId) -> VecDeque<Work> {
        self.set_state(table_id, State::Unknown);
        let entry = self
            .entries
            .remove(&table_id)
            .expect("it has just been found");
        if let Some(at) = entry.timer {
            self.timers.remove(&(at, table_id));
        }
        self.waiting -= entry.queue.len();
        entry.queue
    }

    /// Forgets the tables of all other shards, and gives the work that waited for them.
    pub fn retain(&mut self, served: ShardSet) -> Vec<(TableId, Work)> {
        let table_ids = self.entries.keys().copied();
        let gone: Vec<_> = table_ids
            .filter(|id| !served.contains(id.shard()))
            .collect();
        let queues = gone.into_iter().map(|id| (id, self.remove(id)));
        let work = queues.flat_map(|(id, queue)| queue.into_iter().map(move |work| (id, work)));
        work.collect()
    }

    /// Makes the table's timer ring by `at`. Most moves put the deadline off, so an earlier timer
    /// is left as it is, and is set again when it rings.
    pub fn ring_by(&mut self, table_id: TableId, at: Millis) {
        let entry = self.entry(table_id);
        if entry.timer.is_none_or(|timer| at < timer) {
            if let Some(later) = entry.timer.replace(at) {
                self.timers.remove(&(later, table_id));
            }
            self.timers.insert((at, table_id));
        }
    }

    pub fn ring_all(&mut self, at: Millis) {
        self.timers.clear();
        for (&table_id, entry) in &mut self.entries {
            entry.timer = Some(at);
            self.timers.insert((at, table_id));
        }
    }

    pub fn first_timer(&self) -> Option<Millis> {
        self.timers.first().map(|&(at, _)| at)
    }

    pub fn pop_timer(&mut self) -> Option<TableId> {
        let (_, table_id) = self.timers.pop_first()?;
        self.entry(table_id).timer = None;
        Some(table_id)
    }

    fn entry(&mut self, table_id: TableId) -> &mut Entry {
        self.entries
            .get_mut(&table_id)
            .expect("the table has been reserved")
    }
}

/// Refusing a watch would end its streams. So in a full engine, a link's newer watch replaces its older.
fn merge_watch(queue: &mut VecDeque<Work>, work: &Work) -> bool {
    let Work::Watch(link, newer) = work else {
        return false;
    };
    let older = queue.iter_mut().rev().find_map(|waiting| match waiting {
        Work::Watch(other, older) if other == link => Some(older),
        _ => None,
    });
    let Some(older) = older else {
        return false;
    };
    *older = Watch {
        snapshot: older.snapshot || newer.snapshot,
        ..newer.clone()
    };
    true
}
