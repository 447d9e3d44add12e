//! Taking a step on a copy of a game, so that checks can compare where steps lead.

use rand::SeedableRng;

use super::{Check, Failure, KitOf};
use crate::history::Step;
use crate::logic::Logic;
use crate::{Automaton, Event, Match, Rng};

/// A position, and the events that led to it.
pub(super) struct Outcome<L: Logic> {
    pub game: Automaton<L>,
    pub events: Vec<Event>,
}

impl<L: Logic> Outcome<L> {
    /// Takes the step with `luck` as the seed of its chance. `None` if the move is refused.
    pub fn of(game: &Automaton<L>, action: &Step, luck: u64) -> Option<Self> {
        let (mut game, mut events) = (game.clone(), Vec::new());
        let rng = &mut Rng::seed_from_u64(luck);
        match action {
            Some((slot, keys)) => drop(game.play(*slot, keys, rng, &mut events).ok()?),
            None => game.proceed(rng, &mut events),
        }
        Some(Self { game, events })
    }

    /// The same without the work of deciding whether the step can be undone.
    pub fn unnoted(game: &Automaton<L>, action: &Step, luck: u64) -> Option<Self> {
        let (mut game, mut events) = (game.clone(), Vec::new());
        let step = action.as_ref().map(|(slot, keys)| (*slot, &keys[..]));
        (game.step(step, &mut Rng::seed_from_u64(luck), &mut events)).ok()?;
        Some(Self { game, events })
    }

    pub fn start(
        kit: &KitOf<L>,
        slots: usize,
        setups: &[String],
        luck: u64,
    ) -> Result<Self, Failure> {
        let (rng, mut events) = (&mut Rng::seed_from_u64(luck), Vec::new());
        let game = Automaton::begin(
            &kit.logic,
            &kit.options_json,
            slots,
            setups,
            rng,
            &mut events,
        );
        let game = game.map_err(|bad| Failure {
            check: Check::Options,
            message: bad.message,
        })?;
        Ok(Self { game, events })
    }

    pub fn saved(&self) -> Vec<u8> {
        let mut json = Vec::new();
        self.game.save(&mut json);
        json
    }
}
