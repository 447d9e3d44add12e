//! Changes to a manager. Each call returns once everything that it set off has come to rest.

mod run;

use std::collections::VecDeque;
use std::mem;

use smallvec::SmallVec;

use self::run::Run;
use crate::build::SAY;
use crate::manager::Running;
use crate::{
    Act, Action, Claim, Context, Cue, Id, Key, MAX_DEPTH, MAX_RUNNING, MAX_STEPS, Millis, Overrun,
    Scenarios, Text, Verdict, Watchers, World,
};

/// A manager, its world and the time: see [`Scenarios::at`].
pub struct Session<'a, A, W> {
    scenarios: &'a mut Scenarios<A>,
    world: &'a mut W,
    now: Millis,
    /// Work waits here, so that no action is changed from outside while it runs.
    queue: VecDeque<Work<A>>,
    /// The drivers to stop, because the `Await` that started each has been removed.
    abandoned: Vec<Id>,
    /// Steps left in this wake-up. A driver draws on the budget of the scenario that started it.
    budgets: SmallVec<[u32; 8]>,
    spenders: SmallVec<[(Id, usize); 8]>,
}

enum Work<A> {
    /// A driver that is to start, with the index of the budget that it draws on.
    Admit(Running<A>, Claim, usize),
    Resume(Id),
}

impl<A: Act> Scenarios<A> {
    /// Opens the manager for changes at time `now`.
    pub fn at<'a, W: World<A>>(&'a mut self, now: Millis, world: &'a mut W) -> Session<'a, A, W> {
        Session::new(self, now, world)
    }
}

impl<'a, A: Act, W: World<A>> Session<'a, A, W> {
    fn new(scenarios: &'a mut Scenarios<A>, now: Millis, world: &'a mut W) -> Self {
        Self {
            scenarios,
            world,
            now,
            queue: VecDeque::new(),
            abandoned: Vec::new(),
            budgets: SmallVec::new(),
            spenders: SmallVec::new(),
        }
    }

    /// Starts a scenario that hears the cues of `owner`.
    pub fn start(&mut self, owner: Context, action: Action<A>) -> Id {
        let id = self.scenarios.next_id();
        self.launch(Running(id, owner, None, action), Claim::IfFree);
        id
    }

    /// Starts a driver, which hears the cues of its context. If the present one stays, it gives
    /// `None` and changes nothing.
    pub fn drive(&mut self, key: Key, claim: Claim, action: Action<A>) -> Option<Id> {
        let id = self.scenarios.next_id();
        let started = self.launch(Running(id, key.0, Some(key), action), claim);
        if !started {
            self.scenarios.give_back_id();
        }
        started.then_some(id)
    }

    /// Starts a line, as [`say`](crate::say) does. False if it is on show already.
    pub fn say(&mut self, speaker: Context, text: impl Into<Text>) -> bool {
        let (key, line) = (Key(speaker, SAY.into()), Action::Line(text.into()));
        self.drive(key, Claim::Replace, line).is_some()
    }

    /// Runs what is due.
    pub fn tick(&mut self) {
        let now = self.now;
        let is_due = |running: &Running<A>| running.3.wake_at().is_some_and(|time| time <= now);
        self.wake(is_due, None);
    }

    /// Tells the scenarios of `owner`, and no others, what has happened.
    pub fn hear(&mut self, owner: Context, cue: &Cue) {
        self.wake(|running| running.1 == owner, Some(cue));
    }

    /// Like [`hear`](Self::hear), and then starts each idle watcher that begins with this cue.
    pub fn watch(&mut self, owner: Context, cue: &Cue, watchers: &Watchers<A>) {
        let idle: SmallVec<[_; 4]> = (watchers.started_by(cue))
            .filter(|watcher| self.scenarios.driver(owner, &watcher.name).is_none())
            .collect();
        self.hear(owner, cue);
        for watcher in idle {
            let key = Key(owner, watcher.name.clone());
            self.drive(key, Claim::IfFree, watcher.rest.clone());
        }
    }

    /// Removes this very scenario or driver, never its successor. False if it has ended.
    pub fn remove(&mut self, id: Id) -> bool {
        let removed = self.stop(id);
        self.settle();
        removed
    }

    /// Removes whichever driver an activity has, without asking it.
    pub fn remove_driver(&mut self, context: Context, activity: &str) -> bool {
        let id = self.scenarios.driver(context, activity).map(|(id, _)| id);
        id.is_some_and(|id| self.remove(id))
    }

    /// Removes every driver of a context, and every scenario that it owns.
    pub fn remove_all(&mut self, context: Context) {
        let drives = |key: &Option<Key>| key.as_ref().is_some_and(|key| key.0 == context);
        for id in self.select(|running| running.1 == context || drives(&running.2)) {
            self.stop(id);
        }
        self.settle();
    }

    fn select(&self, test: impl Fn(&Running<A>) -> bool) -> SmallVec<[Id; 8]> {
        let chosen = self.scenarios.1.iter().filter(|running| test(running));
        chosen.map(|running| running.0).collect()
    }

    fn wake(&mut self, test: impl Fn(&Running<A>) -> bool, cue: Option<&Cue>) {
        for id in self.select(test) {
            self.run(id, cue);
        }
        self.settle();
    }

    fn launch(&mut self, running: Running<A>, claim: Claim) -> bool {
        let started = self.admit(running, claim);
        self.settle();
        started
    }

    fn settle(&mut self) {
        while let Some(work) = self.queue.pop_front() {
            match work {
                Work::Resume(id) => self.run(id, None),
                Work::Admit(running, claim, budget) => {
                    let id = running.0;
                    self.spenders.push((id, budget));
                    if !self.admit(running, claim) {
                        self.resume_wrapper_of(id);
                    }
                }
            }
        }
        self.budgets.clear();
        self.spenders.clear();
    }

    fn admit(&mut self, newcomer: Running<A>, claim: Claim) -> bool {
        let Running(id, owner, ref key, ref action) = newcomer;
        if !action.fits_in(MAX_DEPTH) {
            self.world.overrun(owner, Overrun::Depth);
            return false;
        }
        let present = key.as_ref().and_then(|k| self.scenarios.driver(k.0, &k.1));
        if let Some((present_id, present)) = present {
            if claim == Claim::IfFree || present.on_replace_request(action) == Verdict::Deny {
                return false;
            }
            self.stop(present_id);
        } else if self.scenarios.1.len() >= MAX_RUNNING {
            self.world.overrun(owner, Overrun::Crowd);
            return false;
        }
        // Every table in memory has these lists, and most have room to spare if they double.
        self.scenarios.1.reserve_exact(1);
        self.scenarios.1.push(newcomer);
        self.run(id, None);
        true
    }

    fn budget_of(&mut self, id: Id) -> usize {
        if let Some((_, budget)) = self.spenders.iter().find(|spender| spender.0 == id) {
            return *budget;
        }
        self.spenders.push((id, self.budgets.len()));
        self.budgets.push(MAX_STEPS);
        self.budgets.len() - 1
    }

    fn run(&mut self, id: Id, cue: Option<&Cue>) {
        let Some(index) = self.scenarios.position(id) else {
            return;
        };
        let budget = self.budget_of(id);
        let running = &mut self.scenarios.1[index];
        let (owner, context) = (running.1, running.context());
        let mut action = mem::take(&mut running.3);
        let mut run = Run {
            session: self,
            owner,
            context,
            budget,
        };
        let done = run.advance(&mut action, cue, MAX_DEPTH);
        self.scenarios.1[index].3 = action;
        if let Err(overrun) = &done {
            self.world.overrun(owner, overrun.clone());
        }
        if done != Ok(false) {
            self.stop(id);
        }
        self.stop_abandoned();
    }

    fn stop(&mut self, id: Id) -> bool {
        self.queue.retain(|work| !work.admits(id));
        let Some(index) = self.scenarios.position(id) else {
            return false;
        };
        let running = self.scenarios.1.remove(index);
        self.clean_up(running.3, running.1);
        self.stop_abandoned();
        self.resume_wrapper_of(id);
        true
    }

    fn stop_abandoned(&mut self) {
        while let Some(id) = self.abandoned.pop() {
            self.stop(id);
        }
    }

    fn resume_wrapper_of(&mut self, driver: Id) {
        let wrapper = self.scenarios.1.iter().find(|r| r.3.awaits(driver));
        self.queue.extend(wrapper.map(|r| Work::Resume(r.0)));
    }
}

impl<A> Work<A> {
    fn admits(&self, id: Id) -> bool {
        matches!(self, Self::Admit(running, ..) if running.0 == id)
    }
}

impl<A> Running<A> {
    fn context(&self) -> Context {
        self.2.as_ref().map_or(self.1, |key| key.0)
    }
}
