//! A bot's turn: it waits in the scheduler, is thought about on a worker, and is played when due.
//!
//! Bots think as soon as their decision opens, during the table's pace. Otherwise the length of a
//! search would show which moves were forced.

use croupier_proto::{TableId, time::Millis, v1::BotLevel};
use rand::RngExt;

use super::{
    Dealer, faults,
    purpose::{Purpose, Tag},
    resident::{BotTurn, Choice},
    tables::Work,
    tenure::Tenure,
    work::Progress,
};
use crate::{
    bots::{Claim, DecisionKey},
    pool::{Finished, Kind},
    worker::protocol::{BotDecision, BotMove, Said, Task, Think},
};

/// At most this many quick decisions are with the workers, so that a person's move hardly waits.
const MAX_THINKING: usize = 32;
/// Bots get at most this many decisions into one batch, so that they do not slow the commit of a
/// person's move.
const MAX_THINKS_A_BATCH: usize = 256;
/// A search is stuck after this long, or after twice the time that the game's searches seem to take.
const LEAST_STUCK_AFTER: Millis = 250;

impl Dealer {
    /// Brings a table's turns into line with the decisions that it reports.
    pub(super) fn open_bot_turns(&mut self, table_id: TableId, open: &[BotDecision]) {
        let turns = &mut self.tables.resident(table_id).bots;
        let is = |turn: &BotTurn, one: &BotDecision| {
            (turn.slot, turn.decision_id) == (one.slot, one.decision_id)
        };
        turns.retain(|turn| open.iter().any(|decision| is(turn, decision)));
        for decision in open {
            let turns = &mut self.tables.resident(table_id).bots;
            if let Some(turn) = turns.iter_mut().find(|turn| is(turn, decision)) {
                turn.move_at = decision.move_at;
                continue;
            }
            let BotDecision {
                slot,
                decision_id,
                move_at,
                ..
            } = *decision;
            turns.push(BotTurn {
                slot,
                decision_id,
                level: decision.level(),
                move_at,
                choice: None,
            });
            let key = DecisionKey {
                table_id,
                slot,
                decision_id,
            };
            self.schedule(key, decision.level());
        }
    }

    /// `None` once the bot has chosen, or its decision has gone.
    fn undecided(&mut self, key: DecisionKey) -> Option<&mut BotTurn> {
        let mut turns = self.tables.find(key.table_id)?.bots.iter_mut();
        let turn = turns.find(|turn| (turn.slot, turn.decision_id) == (key.slot, key.decision_id));
        turn.filter(|turn| turn.choice.is_none())
    }

    fn schedule(&mut self, key: DecisionKey, wanted: BotLevel) {
        let best = self.flaws.of(key.table_id).best_bot;
        let level = best.map_or(wanted, |best| best.min(wanted));
        let Some(turn) = self.undecided(key) else {
            return;
        };
        turn.level = level;
        let is_watched = !self.watchers.of(key.table_id).is_empty();
        let resident = self.tables.resident(key.table_id);
        let claim = Claim {
            owner_id: resident.owner_id,
            is_attended: resident.has_awake_player || is_watched,
        };
        self.bots.push(key, level, claim);
    }

    fn may_think(&self) -> bool {
        let batches = &self.batches;
        batches.open.has_room()
            && (batches.open.thinks < MAX_THINKS_A_BATCH || !batches.is_committing())
    }

    pub(super) fn start_bots(&mut self) {
        while self.bots.has_searches() && self.takes_reports() {
            let are_stuck = self.pool.searches_are_stuck(self.now);
            if !are_stuck && !self.pool.can_search(self.now) {
                break;
            }
            match self.bots.next_search() {
                // A weaker move is better than none while faulty searches hold every worker.
                Some((key, _)) if are_stuck => self.schedule(key, BotLevel::Simple),
                Some((key, effort)) => self.begin_search(key, effort),
                None => break,
            }
        }
        while self.bots.has_quick() && self.may_think() {
            let room = MAX_THINKING.saturating_sub(self.pool.thinking());
            if room == 0 {
                break;
            }
            for _ in 0..room {
                if let Some(key) = self.bots.next_quick()
                    && self.undecided(key).is_some()
                {
                    self.batches.open.thinks += 1;
                    self.submit(key.table_id, Work::Think(key));
                }
            }
        }
    }

    pub(super) fn bots_wake_at(&self) -> Option<Millis> {
        let is_waiting = self.bots.has_searches() && self.takes_reports();
        is_waiting.then(|| self.pool.next_search_change(self.now))?
    }

    fn think(&mut self, key: DecisionKey, effort: f32) -> Option<Task> {
        let level = self.undecided(key)?.level.into();
        Some(Task::Think(Think {
            slot: key.slot,
            level,
            seed: self.rng.random(),
            effort,
        }))
    }

    pub(super) fn begin_think(&mut self, table: Tenure, key: DecisionKey) -> Progress {
        // The decision may have been scheduled afresh, as a search, since it was queued.
        let is_quick = self
            .undecided(key)
            .is_some_and(|turn| turn.level != BotLevel::Strong);
        match self.think(key, 1.0).filter(|_| is_quick) {
            Some(task) => self.run(table, task, Purpose::Think(key)),
            None => Progress::Finished,
        }
    }

    fn begin_search(&mut self, key: DecisionKey, effort: f32) {
        let (Some(task), Some(table)) = (self.think(key, effort), self.shards.tenure(key.table_id))
        else {
            return;
        };
        let started = self.now;
        let mut assignment = self.assignment(
            table,
            task,
            Purpose::Search {
                key,
                effort,
                started,
            },
        );
        let usual = self.bots.times.apparent(&assignment.origin.game, effort);
        let stuck_after = LEAST_STUCK_AFTER.max(2 * usual);
        assignment.kind = Kind::Search { stuck_after };
        self.start(assignment);
    }

    /// Has the simple bot decide where a search has taken too long. On a busy machine, a search of
    /// low priority may take far longer than its CPU time.
    pub(super) fn give_up_on_long_searches(&mut self) {
        let since = self.now - Millis::from(self.settings.budgets.search_cpu_ms);
        let searches = self.pool.searches().filter_map(|tag| match tag.purpose {
            Purpose::Search { key, started, .. } if started < since => Some(key),
            _ => None,
        });
        for key in searches.collect::<Vec<_>>() {
            if self
                .undecided(key)
                .is_some_and(|turn| turn.level == BotLevel::Strong)
            {
                self.schedule(key, BotLevel::Simple);
            }
        }
    }

    pub(super) fn on_thought(&mut self, finished: Finished<Tag>) -> Progress {
        let (assignment, game) = (&finished.assignment, &finished.assignment.origin.game);
        let (key, ready_at) = match assignment.tag.purpose {
            Purpose::Search {
                key,
                effort,
                started,
            } => {
                let ready_at = started + self.bots.times.apparent(game, effort);
                if let Some(Said::Chosen(_)) = finished.said {
                    self.bots.times.record(game, effort, self.now - started);
                }
                (key, ready_at)
            }
            Purpose::Think(key) => (key, self.now),
            _ => unreachable!("only a bot's job is a thought"),
        };
        let fault = match finished.said {
            Some(Said::Chosen(chosen)) => {
                if let Some(turn) = self.undecided(key) {
                    let keys = chosen.keys;
                    turn.choice = Some(Choice { keys, ready_at });
                    self.set_timer(key.table_id);
                }
                return Progress::Finished;
            }
            Some(Said::Fault(fault)) => fault,
            // The game's saved state cannot be loaded. The table's next job will find that too.
            _ => Default::default(),
        };
        let simpler = match &assignment.job.task {
            Some(Task::Think(think)) if think.level() == BotLevel::Strong => BotLevel::Simple,
            Some(Task::Think(think)) if think.level() == BotLevel::Simple => BotLevel::Random,
            _ => return self.on_fault(finished.assignment, &fault),
        };
        let best = &mut self.flaws.note(key.table_id, self.now).best_bot;
        if best.is_none_or(|best| best > simpler) {
            *best = Some(simpler);
            faults::log(assignment, &fault, "a simpler bot plays on");
        }
        self.schedule(key, simpler);
        Progress::Finished
    }

    /// Plays a bot's move if one is due, and otherwise sets the table's timer again.
    pub(super) fn begin_bot_move(&mut self, table: Tenure) -> Progress {
        let (turns, now) = (&mut self.tables.resident(table.table_id).bots, self.now);
        let due = turns
            .iter()
            .position(|turn| turn.due_at().is_some_and(|at| at <= now));
        let Some(turn) = due.map(|index| turns.remove(index)) else {
            self.set_timer(table.table_id);
            return Progress::Finished;
        };
        let made = BotMove {
            slot: turn.slot,
            decision_id: turn.decision_id,
            keys: turn.choice.map(|choice| choice.keys).unwrap_or_default(),
        };
        self.run(table, Task::BotMove(made), Purpose::BotMove)
    }
}
