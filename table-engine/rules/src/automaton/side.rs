//! Making a side move, which leaves the wait open unless it changes whom the stage awaits.

use super::Automaton;
use crate::logic::Logic;
use crate::moves::Moves;
use crate::path::Path;
use crate::{Context, MoveError, Next, Reason, Slot, key};

/// How many side moves a slot may make during one wait. They do not count towards the move bound.
const MOST_A_WAIT: usize = 50;

impl<L: Logic> Automaton<L> {
    pub(crate) fn takes_side_moves(&self) -> bool {
        (self.outline()).is_some_and(|stage| !stage.side_verbs.is_empty())
    }

    pub(crate) fn is_side(&self, keys: &[String]) -> bool {
        (self.outline()).is_some_and(|stage| key::begins_with(keys, stage.side_verbs))
    }

    pub(crate) fn side_moves_made(&self, slot: Slot) -> usize {
        let own = self.side_movers.iter().filter(|&&mover| mover == slot);
        own.count()
    }

    pub(crate) fn open_side(&self, slot: Slot) -> Result<Moves<L>, MoveError> {
        if !self.takes_side_moves() || slot >= self.slots {
            return Err(MoveError::NotAwaited);
        }
        if self.side_moves_made(slot) >= MOST_A_WAIT {
            let message = format!("you have made {MOST_A_WAIT} side moves: wait for the next move");
            return Err(Reason::new("too_many_side_moves", message).into());
        }
        Ok(self.move_set(slot, true))
    }

    pub(crate) fn make_side(
        &mut self,
        moves: &Moves<L>,
        path: &mut Path,
        cx: &mut Context<L::State>,
    ) {
        let stage = moves.of.stage;
        let (awaits, drawn) = (self.logic.awaits(stage, &self.game), cx.rng.get_word_pos());
        let sealed = std::mem::take(&mut self.sealed);
        let next = self.apply(moves, path, cx);
        if next != Next::Stay || cx.ends_turn || self.logic.awaits(stage, &self.game) != awaits {
            return self.end_wait(awaits.turn(), next, cx);
        }
        self.side_movers.push(moves.slot);
        let used_chance = cx.rng.get_word_pos() != drawn;
        self.progress.chance = self.progress.chance.wrapping_add(used_chance.into());
        self.keep_sealed(sealed);
    }
}
