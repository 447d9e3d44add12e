//! Side moves at a table: who may make one, and when the bots make theirs.

use croupier_proto::time::Millis;
use croupier_proto::{Refusal, v1};
use croupier_rules::{Match, Slot};

use crate::Table;
use crate::change::Change;
use crate::drivers::Holder;

/// Bots leave people this many times the table's pace to make a side move, within the next two bounds.
const PACES_TO_REACT: Millis = 8;
const LEAST_TO_REACT: Millis = 2_000;
const MOST_TO_REACT: Millis = 10_000;
/// After this many side moves in one wait they stop waiting, so that nobody can hold a table up.
const MOST_WAITED_FOR: usize = 12;

impl Table {
    /// The game, if its stage has side moves and the slot's own player may make one.
    pub(crate) fn open_to_side_moves(&self, slot: Slot) -> Option<&dyn Match> {
        let game = self.game.as_deref().filter(|game| game.has_side_moves());
        game.filter(|_| self.state.end.is_none() && self.state.holder(slot) == Some(Holder::Player))
    }

    pub(crate) fn side_prompt(&self, slot: Slot) -> Option<v1::Prompt> {
        let prompt = self.open_to_side_moves(slot)?.side_prompt(slot)?;
        Some(self.wire_prompt(prompt))
    }

    /// Somebody else's fallen flag may end the game, so it comes first too.
    pub(crate) fn require_no_fallen_flag(&self, mover: Slot, now: Millis) -> Result<(), Refusal> {
        self.require_time_left(mover, now)?;
        match self.state.drivers.wake_at() {
            Some(time) if time <= now && self.state.clocks().next().is_some() => {
                Err(Refusal::unavailable("a clock has just run out; try again"))
            }
            _ => Ok(()),
        }
    }

    /// The bots take turns, beginning after whoever made the last side move.
    fn next_bot_side_move(&self) -> Option<(Slot, Vec<String>)> {
        let game = self.game_in_play().ok()?;
        let first = game.side_movers().last().map_or(0, |last| last + 1);
        let slots = (first..first + self.slots()).map(|slot| slot % self.slots());
        let mut bots =
            slots.filter(|&s| self.state.holder(s).is_some_and(|h| self.ai_plays_for(h)));
        bots.find_map(|slot| Some((slot, game.bot_side_move(slot)?)))
    }

    /// Whether a person has a move to answer. It rests on public facts, since all see the bots wait.
    fn may_a_person_react(&self, game: &dyn Match) -> bool {
        let (invited, last) = (game.invites(), game.side_movers().last());
        let mut people =
            (0..self.slots()).filter(|&s| self.state.holder(s) == Some(Holder::Player));
        game.side_movers().len() <= MOST_WAITED_FOR
            && people.any(|slot| invited.has(slot) || last.is_some_and(|&last| last != slot))
    }
}

impl Change<'_> {
    /// After a change to the game or to who plays it: tells players of their side moves, and sets
    /// the time of the bots' next.
    pub fn review_side_moves(&mut self) {
        let table = &*self.table;
        let game = table.game.as_deref().filter(|_| table.state.end.is_none());
        let game = game.filter(|game| game.has_side_moves());
        let pace = table.settings.pace;
        let to_react = (PACES_TO_REACT * pace).clamp(LEAST_TO_REACT, MOST_TO_REACT);
        // Leaving and waking must not put the bots off.
        let (held, planned) = match self.game_changed {
            true => {
                let held = game.filter(|&game| table.may_a_person_react(game));
                (held.map(|_| self.now + to_react.max(pace)), None)
            }
            false => (table.state.bots_held_until, table.state.bot_side_move_at),
        };
        let due = planned.unwrap_or(held.unwrap_or(Millis::MIN).max(self.now + pace));
        let wanted = game.and_then(|_| table.next_bot_side_move());
        if game.is_some() || self.had_side_moves || table.has_undo() {
            self.touch_every_decision();
        }
        self.table.state.bots_held_until = held;
        self.table.state.bot_side_move_at = wanted.map(|_| due);
    }

    pub fn tick_side_moves(&mut self) {
        let due = &mut self.table.state.bot_side_move_at;
        if due.take_if(|time| *time <= self.now).is_none() {
            return;
        }
        self.dirty = true;
        if let Some((slot, keys)) = self.table.next_bot_side_move() {
            self.play(slot, &keys).expect("a bot's side move is legal");
            self.await_next();
        }
    }
}
