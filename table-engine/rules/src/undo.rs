//! Taking moves back. A game keeps one earlier state and the steps since, none of which used chance
//! or showed a secret. So those steps can be run again, and to stop short of one undoes it.

use rand::SeedableRng;
use serde_json::value::RawValue;

use crate::context::{Common, Verdict, to_json};
use crate::history::{Entry, History, Step};
use crate::logic::Logic;
use crate::{Automaton, Awaits, Context, Event, MoveError, Rng, Slot, saved};

/// At least this many steps can be taken back. When there are twice as many, the older half goes.
const STEPS_KEPT: usize = 16;
/// How many states that fit a view are tried, in case the game has allowed an undo by mistake.
const SAMPLES: usize = 24;

/// What it takes to undo a slot's latest move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UndoReach {
    /// The slot's turn goes on, and nobody has moved since: its player may just do it.
    OwnTurn,
    /// It needs everybody's consent.
    Takeback,
}

/// What an undo has taken back.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Undone {
    /// How many moves, side moves included.
    pub moves: usize,
    /// The slot of each turn that had ended since.
    pub turns: Vec<Slot>,
}

impl<L: Logic> Automaton<L> {
    /// Takes a step. Gives the move's keys as the game spells them, and what the game has said about
    /// undoing it.
    pub(crate) fn step(
        &mut self,
        step: Option<(Slot, &[String])>,
        rng: &mut Rng,
        events: &mut Vec<Event>,
    ) -> Result<(Vec<String>, Verdict), MoveError> {
        let first = events.len();
        let mut cx = Context::new(rng, Some(events));
        let Some((slot, keys)) = step else {
            if let Some(Awaits::Pause | Awaits::Reaction(_)) = self.awaited() {
                self.resume(&mut cx);
            }
            return Ok((Vec::new(), cx.undo));
        };
        let moves = self.open(slot, keys)?;
        let (mut path, keys) = moves.validate(keys)?;
        let (own_words, mut is_sealed) = (moves.own_words(&path), false);
        match moves.of.side {
            true => self.make_side(&moves, &mut path, &mut cx),
            false => is_sealed = self.make(&moves, &mut path, &mut cx),
        }
        let (moved, verdict) = (Common::Moved { r#move: &keys }, cx.undo);
        if cx.announced && !is_sealed {
            events.insert(first, Event::public(Some(slot), &moved));
        } else if events.get(first).and_then(|event| event.slot) != Some(slot) {
            events.insert(first, Event::secret(slot, &moved));
        }
        events[first].own_words = own_words;
        Ok((keys, verdict))
    }

    /// Takes a step, and in a game with undo notes whether it can be taken back.
    pub(crate) fn step_and_note(
        &mut self,
        step: Option<(Slot, &[String])>,
        rng: &mut Rng,
        events: &mut Vec<Event>,
    ) -> Result<Vec<String>, MoveError> {
        if !self.logic.outline().undo {
            return Ok(self.step(step, rng, events)?.0);
        }
        let (before, drawn) = (self.without_history(), rng.get_word_pos());
        let (keys, verdict) = self.step(step, rng, events)?;
        let entry = match (step, before.awaited()) {
            // Sealed moves are secrets, and so is it that nobody wanted to react.
            (_, Some(Awaits::Together(_))) | (None, Some(Awaits::Reaction(_))) => None,
            (None, Some(Awaits::Pause)) => Some(Entry::Pause),
            (None, _) => return Ok(keys),
            (Some((slot, _)), _) if before.is_side(&keys) => Some(Entry::Side {
                side: (slot, keys.clone()),
            }),
            (Some((slot, _)), _) => Some(Entry::Move(slot, keys.clone())),
        };
        let is_final =
            verdict == Verdict::Forbidden || self.stage.is_none() || rng.get_word_pos() != drawn;
        let is_safe = |entry: &Entry| !before.may_show_a_secret(&entry.step(), verdict, self);
        match entry.filter(|entry| !is_final && is_safe(entry)) {
            Some(entry) => self.note(&before, entry),
            None => self.history = None,
        }
        Ok(keys)
    }

    fn without_history(&self) -> Self {
        Self {
            progress: self.progress,
            sealed: self.sealed.clone(),
            side_movers: self.side_movers.clone(),
            ..Self::new(
                self.logic.clone(),
                self.game.clone(),
                self.slots,
                self.stage,
            )
        }
    }

    fn note(&mut self, before: &Self, entry: Entry) {
        if self.history.is_none() && !matches!(entry, Entry::Move(..)) {
            return;
        }
        let history = self.history.take();
        let mut history = history.unwrap_or_else(|| Box::new(before.as_history(Vec::new())));
        history.steps.push(entry);
        if history.steps.len() >= 2 * STEPS_KEPT {
            let kept = history.steps.split_off(STEPS_KEPT);
            let Some(from) = self.replay(&history.from, &history.steps) else {
                return;
            };
            *history = from.as_history(kept);
        }
        self.history = Some(history);
    }

    fn as_history(&self, steps: Vec<Entry>) -> History {
        let from = saved::to_raw(self);
        History { from, steps }
    }

    fn replay(&self, from: &RawValue, steps: &[Entry]) -> Option<Self> {
        let mut game = saved::load(&self.logic, from.get().as_bytes()).ok()?;
        let mut steps = steps.iter();
        steps.try_for_each(|entry| game.repeat(&entry.step()))?;
        Some(game)
    }

    fn repeat(&mut self, step: &Step) -> Option<()> {
        let step = step.as_ref().map(|(slot, keys)| (*slot, &keys[..]));
        let taken = self.step(step, &mut Rng::seed_from_u64(0), &mut Vec::new());
        taken.ok().map(drop)
    }

    /// Whether the step to `after` may have told a slot something that it could not have worked out.
    ///
    /// It did if, in some state that fits the slot's view, the step is illegal or leads to another
    /// view. Samples can find such a state but cannot rule one out. So where anything is hidden from
    /// the slot, the game must also have allowed the undo.
    fn may_show_a_secret(&self, step: &Step, verdict: Verdict, after: &Self) -> bool {
        let rng = &mut Rng::seed_from_u64(self.progress.wait.into());
        let mover = step.as_ref().map(|(slot, _)| *slot);
        (0..self.slots).any(|slot| {
            let (known, seen) = (self.view(Some(slot)), after.view(Some(slot)));
            // That nothing has happened is news to the mover alone.
            if known == seen && mover != Some(slot) {
                return false;
            }
            for _ in 0..SAMPLES {
                let drawn = rng.get_word_pos();
                let Some(game) = self.logic.sample(&known, slot, rng) else {
                    return to_json(&known) != to_json(&self.game);
                };
                // A sample that needs no chance has nothing hidden to guess.
                let hides_something = rng.get_word_pos() != drawn;
                if hides_something && verdict != Verdict::Allowed {
                    return true;
                }
                let mut world = Self::new(self.logic.clone(), game, self.slots, self.stage);
                if world.repeat(step).is_none() || world.view(Some(slot)) != seen {
                    return true;
                }
                if !hides_something {
                    break;
                }
            }
            false
        })
    }

    /// Where in the history the slot's latest move is.
    fn latest_move(&self, slot: Slot) -> Option<(&History, usize)> {
        let history = self.history.as_deref()?;
        let is_own = |entry: &Entry| matches!(entry, Entry::Move(mover, _) if *mover == slot);
        Some((history, history.steps.iter().rposition(is_own)?))
    }

    pub(crate) fn reach(&self, slot: Slot) -> Option<UndoReach> {
        let (history, index) = self.latest_move(slot)?;
        let mut since = history.steps[index + 1..].iter();
        let is_own_turn = since.all(|entry| matches!(entry, Entry::Pause))
            && self.progress.turn.is_some_and(|(of, _)| of == slot)
            && self.awaited() == Some(Awaits::Turn(slot));
        Some(match is_own_turn {
            true => UndoReach::OwnTurn,
            false => UndoReach::Takeback,
        })
    }

    pub(crate) fn take_back(&mut self, slot: Slot) -> Option<Undone> {
        let (history, index) = self.latest_move(slot)?;
        let (kept, dropped) = history.steps.split_at(index);
        let mut earlier = self.replay(&history.from, kept)?;
        let (mut present, mut undone) = (earlier.clone(), Undone::default());
        for entry in dropped {
            let turn = present.progress.turn.map(|(slot, _)| slot);
            let turn = turn.or(present.awaited().and_then(Awaits::turn));
            let wait = present.progress.wait;
            present.repeat(&entry.step())?;
            let has_ended = present.progress.wait != wait && present.progress.turn.is_none();
            undone.turns.extend(turn.filter(|_| has_ended));
            undone.moves += usize::from(!matches!(entry, Entry::Pause));
        }
        // After a change to the rules, the same steps may lead somewhere else.
        if present.stage != self.stage || to_json(&present.game) != to_json(&self.game) {
            return None;
        }
        earlier.progress.wait = self.progress.wait.wrapping_add(1);
        earlier.history = (index > 0).then(|| {
            let (from, steps) = (history.from.clone(), kept.to_vec());
            Box::new(History { from, steps })
        });
        *self = earlier;
        Some(undone)
    }
}
