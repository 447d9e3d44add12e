//! What each kind of action does when it runs, and when it ends.

use std::mem;

use super::{Session, Work};
use crate::manager::Running;
use crate::{Act, Action, Context, Cue, Flow, Key, Overrun, RuleList, Wake, World, reading_time};

/// One scenario's turn to run.
pub(super) struct Run<'s, 'a, A, W> {
    pub session: &'s mut Session<'a, A, W>,
    pub owner: Context,
    pub context: Context,
    pub budget: usize,
}

impl<A: Act, W: World<A>> Run<'_, '_, A, W> {
    /// Runs `action` as far as it goes; true if it is done. It may nest `room` deep. The caller
    /// cleans up whatever is left in `action`.
    pub fn advance(
        &mut self,
        action: &mut Action<A>,
        mut cue: Option<&Cue>,
        room: usize,
    ) -> Result<bool, Overrun> {
        loop {
            let steps = &mut self.session.budgets[self.budget];
            *steps = steps.checked_sub(1).ok_or(Overrun::Steps)?;
            match self.step(action, cue.take(), room)? {
                Flow::Done => return Ok(true),
                // An action that is still due runs again, until it runs out of steps. Returning
                // would keep the host's timer spinning.
                Flow::Pending if self.is_overdue(action) => {}
                Flow::Pending => return Ok(false),
                Flow::Replace(next) => {
                    let ended = mem::replace(action, next);
                    self.session.clean_up(ended, self.owner);
                    if !action.fits_in(room) {
                        return Err(Overrun::Depth);
                    }
                }
            }
        }
    }

    fn is_overdue(&self, action: &Action<A>) -> bool {
        let deadline = action.as_act().and_then(Act::wake_at);
        deadline.is_some_and(|time| time <= self.session.now)
    }

    fn step(
        &mut self,
        action: &mut Action<A>,
        cue: Option<&Cue>,
        room: usize,
    ) -> Result<Flow<A>, Overrun> {
        let now = self.session.now;
        Ok(match action {
            Action::Sequence(steps) => self.sequence(steps, cue, room)?,
            Action::Parallel(parts) => self.parallel(parts, cue, room)?,
            Action::Race(parts) => self.race(parts, cue, room)?,
            Action::Repeat(Some(0), _) => Flow::Done,
            Action::Repeat(times, body) => {
                let round = (**body).clone();
                let rest = Action::Repeat(times.map(|times| times - 1), mem::take(body));
                Flow::Replace(Action::Sequence(vec![round, rest]))
            }
            Action::Wait(length) => Flow::Replace(Action::Until(now.saturating_add(*length))),
            Action::Until(time) | Action::Showing(_, time) => done_if(*time <= now),
            Action::WaitFor(pattern) => done_if(cue.is_some_and(|cue| pattern.matches(cue))),
            Action::Choose(rules) => choose(rules, cue),
            Action::Expand(name) => match self.session.world.define(name) {
                Some(Action::Choose(rules)) => choose(rules, cue),
                Some(definition) => Flow::Replace(definition.clone()),
                None => return Err(Overrun::Undefined(name.clone())),
            },
            Action::Drive(claim, context, activity, body) => {
                let id = self.session.scenarios.next_id();
                let key = Key(context.unwrap_or(self.owner), mem::take(activity));
                let driver = Running(id, self.owner, Some(key), mem::take(body));
                let admission = Work::Admit(driver, *claim, self.budget);
                self.session.queue.push_back(admission);
                Flow::Replace(Action::Await(id))
            }
            Action::Await(id) => {
                let is_queued = self.session.queue.iter().any(|work| work.admits(*id));
                done_if(!is_queued && self.session.scenarios.position(*id).is_none())
            }
            Action::Line(text) => {
                let show_ms = reading_time(text);
                self.session.world.say(self.context, text, show_ms);
                Flow::Replace(Action::Showing(mem::take(text), now + show_ms))
            }
            Action::Do(act) => {
                let mut act = act.clone();
                let flow = self.act(&mut act, true, None);
                *action = Action::Doing(act);
                flow
            }
            Action::Doing(act) => self.act(act, false, cue),
        })
    }

    fn act(&mut self, act: &mut A, first: bool, cue: Option<&Cue>) -> Flow<A> {
        let wake = Wake {
            now: self.session.now,
            owner: self.owner,
            context: self.context,
            first,
            cue,
        };
        self.session.world.run(act, &wake)
    }

    fn sequence(
        &mut self,
        steps: &mut Vec<Action<A>>,
        mut cue: Option<&Cue>,
        room: usize,
    ) -> Result<Flow<A>, Overrun> {
        while steps.len() > 1 {
            if !self.advance(&mut steps[0], cue.take(), room - 1)? {
                return Ok(Flow::Pending);
            }
            self.session.clean_up(steps.remove(0), self.owner);
        }
        // The last step takes the sequence's place, so a rule that ends in itself never nests.
        Ok(steps.pop().map_or(Flow::Done, Flow::Replace))
    }

    fn parallel(
        &mut self,
        parts: &mut Vec<Action<A>>,
        cue: Option<&Cue>,
        room: usize,
    ) -> Result<Flow<A>, Overrun> {
        let mut index = 0;
        while let Some(part) = parts.get_mut(index) {
            if self.advance(part, cue, room - 1)? {
                self.session.clean_up(parts.remove(index), self.owner);
            } else {
                index += 1;
            }
        }
        Ok(done_if(parts.is_empty()))
    }

    fn race(
        &mut self,
        parts: &mut [Action<A>],
        cue: Option<&Cue>,
        room: usize,
    ) -> Result<Flow<A>, Overrun> {
        for part in parts {
            if self.advance(part, cue, room - 1)? {
                return Ok(Flow::Done);
            }
        }
        Ok(Flow::Pending)
    }
}

impl<A: Act, W: World<A>> Session<'_, A, W> {
    /// Takes the action by value, so no clean-up can run twice.
    pub(super) fn clean_up(&mut self, action: Action<A>, owner: Context) {
        match action {
            Action::Sequence(parts) | Action::Parallel(parts) | Action::Race(parts) => {
                for part in parts {
                    self.clean_up(part, owner);
                }
            }
            Action::Await(driver) => self.abandoned.push(driver),
            Action::Doing(act) => self.world.clean_up(act, owner),
            _ => {}
        }
    }
}

fn choose<A: Act>(rules: &RuleList<Action<A>>, cue: Option<&Cue>) -> Flow<A> {
    let chosen = cue.and_then(|cue| rules.pick(cue));
    chosen.map_or(Flow::Pending, |action| Flow::Replace(action.clone()))
}

fn done_if<A>(done: bool) -> Flow<A> {
    if done { Flow::Done } else { Flow::Pending }
}
