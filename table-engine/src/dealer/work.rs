//! The way in: a call, a watch or a timer waits for its table, and becomes a job for a worker.

use std::ops::ControlFlow;

use croupier_proto::{
    PlayerId, Refusal, TableId,
    link::{CALL_DEADLINE, Call, Empty, Watch, call::Request, reply::Answer},
};
use croupier_store::Due;
use rand::{RngExt, seq::IndexedRandom};

use super::{
    Caller, Dealer, LinkId,
    purpose::{Purpose, Tag},
    tables::{State, Work},
    tenure::Tenure,
    watchers,
};
use crate::{
    pool::{Assignment, Kind, Origin},
    worker::protocol::{Creation, Job, Outages, Record, Task},
};

/// Invite codes leave out the symbols that people mistake for others. Twelve symbols give 59 bits.
const INVITE_SYMBOLS: &[u8] = b"23456789ABCDEFGHJKMNPQRSTVWXYZ";
const INVITE_LENGTH: usize = 12;

/// Whether a piece of work has left its table waiting for a worker or the store.
#[derive(PartialEq, Eq)]
pub enum Progress {
    Begun,
    Finished,
}

impl Work {
    /// The reason, if this is an operator's order to abort.
    pub fn as_abort(&self) -> Option<(&str, Caller)> {
        let &Self::Call(link, ref call @ Call { call_id, .. }) = self else {
            return None;
        };
        match &call.request {
            Some(Request::Abort(reason)) => Some((reason, Caller { link, call_id })),
            _ => None,
        }
    }
}

impl Dealer {
    /// Takes in a lobby's call or watch.
    pub(super) fn admit(&mut self, table_id: TableId, work: Work) {
        let is_call = matches!(work, Work::Call(..));
        let table = self.shards.tenure(table_id);
        let Some(table) = table.filter(|_| !(is_call && self.shards.is_paused())) else {
            if let Work::Call(link, Call { call_id, .. }) = work {
                self.bounce(table_id, Purpose::Call(Caller { link, call_id }));
            }
            return;
        };
        if is_call && self.tables.is_full() {
            return self.turn_away(table_id, work, Refusal::overloaded());
        }
        if let Some((reason, caller)) = work.as_abort()
            && self.abort_past_slow_job(table, reason, caller)
        {
            return;
        }
        if self.tables.state(table_id).is_none() {
            if let Work::Watch(link, watch) = &work
                && self.watchers.is_last_ending(*link, watch)
            {
                return drop(self.watchers.remove(*link, table_id));
            }
            self.tables.reserve(table_id);
            self.loader.want(table);
        }
        self.submit(table_id, work);
    }

    /// Tells a caller that nothing was done, and that the shard's next owner is to be asked.
    pub(super) fn bounce(&mut self, table_id: TableId, purpose: Purpose) {
        if let Purpose::Call(caller) | Purpose::Replay(caller) = purpose {
            self.reply(
                caller.link,
                caller.call_id,
                table_id,
                Answer::NotMine(Empty {}),
            );
        }
    }

    pub(super) fn submit(&mut self, table_id: TableId, work: Work) {
        if let Some(work) = self.tables.offer(table_id, work)
            && self.begin(table_id, work) == Progress::Finished
        {
            self.resume(table_id);
        }
    }

    /// Goes on with a busy table's queue, once what it waited for has come.
    pub(super) fn resume(&mut self, table_id: TableId) {
        while let Some(work) = self.tables.next(table_id) {
            if self.begin(table_id, work) == Progress::Begun {
                return;
            }
        }
    }

    fn begin(&mut self, table_id: TableId, work: Work) -> Progress {
        let table = self
            .shards
            .tenure(table_id)
            .expect("a known table's shard is served");
        let outage = self.shards.last_outage(table_id.shard());
        let work = match self.begin_on_records(table, work) {
            ControlFlow::Break(progress) => return progress,
            ControlFlow::Continue(work) => work,
        };
        let resident = match self.tables.state(table_id) {
            Some(State::Loaded(resident)) => resident,
            Some(State::Unreadable { .. }) => return self.begin_at_unreadable(table, work),
            _ => return self.begin_at_absent(table, work),
        };
        if let Some((reason, caller)) = work.as_abort() {
            return self.abort_on_order(table, reason, caller);
        }
        // After an outage, the clocks are adjusted before any other work. A table that has just
        // been loaded gets this job too, and its report says what the table waits for.
        if resident.outage_seen.replace(outage.ended) != Some(outage.ended) {
            let outages = Outages::new(&std::mem::take(&mut resident.missed_outages), outage);
            self.tables.put_back(table_id, work);
            return self.run(table, Task::Outages(outages), Purpose::Upkeep);
        }
        match work {
            Work::Call(link, call) => self.begin_call(table, link, call),
            Work::Watch(link, watch) => self.begin_watch(table, link, watch),
            Work::Due if resident.wake_at.is_some_and(|at| at <= self.now) => {
                self.run(table, Task::Tick(()), Purpose::Upkeep)
            }
            Work::Due => self.begin_bot_move(table),
            Work::Think(key) => self.begin_think(table, key),
            Work::Park => {
                let mut assignment = self.assignment(table, Task::Tick(()), Purpose::Upkeep);
                assignment.job.wants_row = true;
                self.start(assignment)
            }
        }
    }

    fn begin_call(&mut self, table: Tenure, link: LinkId, mut call: Call) -> Progress {
        let (call_id, player_id) = (call.call_id, PlayerId::from_field(call.player_id));
        let caller = Caller { link, call_id };
        let (mut past_step, mut creation) = (None, None);
        match &mut call.request {
            Some(Request::Look(look)) => past_step = look.step.take(),
            // The rematch is in its parent's shard, so that one commit holds both.
            Some(Request::Rematch(_)) => {
                let table_id = TableId::from_random(self.rng.random());
                creation = Some(self.creation(table_id.moved_to(table.table_id.shard())));
            }
            _ => {}
        }
        let mut assignment = self.assignment(table, Task::Call(call), Purpose::Call(caller));
        assignment.origin.player_id = player_id.or(assignment.origin.player_id);
        assignment.job.creation = creation;
        let (Some(step), Some(record)) = (past_step, &mut assignment.job.record) else {
            return self.start(assignment);
        };
        *record = Record::new(record.settings.clone(), step);
        assignment.job.is_degraded = false;
        (assignment.kind, assignment.tag.purpose) = (self.detached(), Purpose::Replay(caller));
        self.start(assignment);
        Progress::Finished
    }

    fn begin_watch(&mut self, table: Tenure, link: LinkId, mut watch: Watch) -> Progress {
        if !self.links.contains(&link) {
            watch = watchers::ending(table.table_id);
        }
        let wants_snapshot = watch.snapshot;
        let has_presence_changed = self.watchers.set(link, watch);
        let watchers = self.watchers.of(table.table_id);
        let to = watchers.iter().map(|watcher| watcher.link);
        let to = to.clone().find(|&other| wants_snapshot && other == link);
        let to_others = has_presence_changed && watchers.len() > usize::from(to.is_some());
        let task = match to {
            Some(_) => Task::Show(()),
            None if to_others => Task::ShowInfo(()),
            None => return Progress::Finished,
        };
        self.run(table, task, Purpose::Show { to, to_others })
    }

    fn begin_at_absent(&mut self, table: Tenure, work: Work) -> Progress {
        let table_id = table.table_id;
        let (link, call) = match work {
            Work::Call(link, call) if matches!(call.request, Some(Request::Create(_))) => {
                (link, call)
            }
            work => {
                self.turn_away(table_id, work, Refusal::no_such_table(table_id.0));
                return Progress::Finished;
            }
        };
        let Some(Request::Create(new)) = &call.request else {
            unreachable!("it has just been matched");
        };
        let origin = Origin {
            game: new.game.as_str().into(),
            player_id: PlayerId::from_field(call.player_id),
        };
        let call_id = call.call_id;
        let job = Job {
            table_id: table_id.0,
            now: self.now,
            task: Some(Task::Create(call)),
            creation: Some(self.creation(table_id)),
            ..Job::default()
        };
        let purpose = Purpose::Call(Caller { link, call_id });
        self.start(Assignment {
            job,
            origin,
            cached_in: None,
            kind: self.detached(),
            tag: Tag { table, purpose },
        })
    }

    fn creation(&mut self, table_id: TableId) -> Box<Creation> {
        let seed: [u8; 32] = self.rng.random();
        let symbols = INVITE_SYMBOLS
            .choose_iter(&mut self.rng)
            .into_iter()
            .flatten();
        Box::new(Creation {
            table_id: table_id.0,
            seed: seed.into(),
            invite_code: symbols
                .take(INVITE_LENGTH)
                .map(|&s| char::from(s))
                .collect(),
            expiry: self.settings.table_expiry,
        })
    }

    fn detached(&self) -> Kind {
        let expires_at = self.now + CALL_DEADLINE;
        Kind::Detached { expires_at }
    }

    /// A job for a loaded table, as it stands.
    pub(super) fn assignment(
        &mut self,
        table: Tenure,
        task: Task,
        purpose: Purpose,
    ) -> Assignment<Tag> {
        let table_id = table.table_id;
        let resident = self.tables.resident(table_id);
        let job = Job {
            table_id: table_id.0,
            now: self.now,
            record: Some(resident.record.clone()),
            task: Some(task),
            interest: self.watchers.interest(table_id).into(),
            is_parked: matches!(resident.due, Some(Due::Parked(_))),
            is_degraded: self.flaws.of(table_id).views_fail,
            ..Job::default()
        };
        Assignment {
            job,
            origin: resident.origin(),
            cached_in: resident.cached_in,
            kind: Kind::Table,
            tag: Tag { table, purpose },
        }
    }

    pub(super) fn run(&mut self, table: Tenure, task: Task, purpose: Purpose) -> Progress {
        let assignment = self.assignment(table, task, purpose);
        self.start(assignment)
    }

    pub(super) fn start(&mut self, mut assignment: Assignment<Tag>) -> Progress {
        assignment.job.wants_turns = self.may_have_webhooks;
        self.pool.submit(assignment, self.now);
        Progress::Begun
    }

    /// Refuses work that has not begun.
    pub(super) fn turn_away(&mut self, table_id: TableId, work: Work, refusal: Refusal) {
        let purpose = match work {
            Work::Call(link, Call { call_id, .. }) => Purpose::Call(Caller { link, call_id }),
            Work::Watch(link, _) => Purpose::Show {
                to: Some(link),
                to_others: false,
            },
            _ => Purpose::Upkeep,
        };
        self.refuse(table_id, purpose, refusal);
    }
}
