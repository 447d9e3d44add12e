//! Players' moves: who may make one, and retries.

use croupier_proto::link::reply::Answer;
use croupier_proto::{IdempotencyKey, PlayerId, Reason, Refusal};
use croupier_rules::{Awaits, Match, MoveError, Slot};
use croupier_scenario::Context;

use crate::Table;
use crate::change::Change;
use crate::drivers::{DriverState, Holder, context};
use crate::holders::RESIGNED;
use crate::state::LatestMove;

// The kit tells a studio of the limits that the lobby enforces.
const _: () = assert!(matches!(
    croupier_rules::MOVE_LIMITS,
    croupier_proto::link::MOVE_LIMITS
));

impl Table {
    /// The game, if this slot's player may make a move that begins like `keys`.
    pub(crate) fn open_to(&self, slot: Slot, keys: &[String]) -> Result<&dyn Match, Refusal> {
        let game = self.game_in_play()?;
        if self.state.players_clock(slot).is_some() {
            return Ok(game);
        }
        if !game.is_side_move(keys) && self.undo_verb(keys).is_none() {
            game.check_verb(keys).map_err(refusal)?;
        } else if self.state.holder(slot) == Some(Holder::Player) {
            return Ok(game);
        }
        Err(match self.state.holder(slot) {
            Some(Holder::Resigned) => Refusal::new(Reason::Sleeping, RESIGNED),
            Some(Holder::StandIn) => {
                Refusal::new(Reason::Sleeping, "the AI holds your slot: wake up first")
            }
            _ => refusal(MoveError::NotAwaited),
        })
    }

    /// A sleeper's decision stays open, so that they are told to wake up.
    fn is_open(&self, slot: Slot, decision_id: u64) -> bool {
        let asleep = || self.state.holder(slot).is_some_and(Holder::is_asleep);
        decision_id == self.state.seats[slot].decisions
            && match self.state.clock(context(slot)) {
                Some(DriverState::Turn(_)) => true,
                Some(DriverState::Think(_)) => asleep(),
                _ => false,
            }
    }
}

impl Change<'_> {
    pub fn player_move(
        &mut self,
        player_id: PlayerId,
        keys: &[String],
        id: u64,
    ) -> Result<(), Refusal> {
        if keys.is_empty() {
            self.idempotency_key = None;
            return self.decline(player_id, id);
        }
        let slot = self.table.state.slot_of(player_id)?;
        let (seat, digest) = (&self.table.state.seats[slot], digest(keys));
        if let Some(made) = seat.latest_move
            && (made.decision_id, made.digest) == (id, digest)
        {
            self.effects.answer = Answer::MovedBefore(made.event_index);
            return Ok(());
        }
        // A decision's id makes a retry safe too, for a client that gives one with every move.
        let key_of_id = (id != 0)
            .then(|| IdempotencyKey(u64::from(digest) << 32 ^ id << 8 ^ (slot as u64) << 1 | 1));
        let answers = &self.table.state.answers;
        if let Some(answer) = answers.recall(key_of_id, Some(player_id), self.age()) {
            self.effects.answer = answer;
            return Ok(());
        }
        let undo_verb = self.table.undo_verb(keys);
        let is_side = (self.table.game.as_ref()).is_some_and(|game| game.is_side_move(keys));
        if is_side || undo_verb.is_some() {
            self.idempotency_key = self.idempotency_key.or(key_of_id);
            self.table.open_to(slot, keys)?;
            self.table.require_no_fallen_flag(slot, self.now)?;
        } else {
            // The slot's latest move is remembered by its decision, and needs no key.
            self.idempotency_key.take_if(|_| id != 0);
            if id != 0 && !self.table.is_open(slot, id) {
                return Err(stale(id));
            }
            self.table.open_to(slot, keys)?;
            self.table.require_time_left(slot, self.now)?;
        }
        let index = self.table.next_index;
        if let Some(verb) = undo_verb {
            self.make_undo_move(slot, verb)?;
        } else if let Err(error) = self.play(slot, keys) {
            return Err(self.refuse_move(slot, keys, digest, error));
        } else {
            let seat = &mut self.table.state.seats[slot];
            let latest = LatestMove {
                decision_id: seat.decisions,
                digest,
                event_index: index,
            };
            seat.latest_move = if is_side {
                seat.latest_move
            } else {
                Some(latest)
            };
            self.await_next();
        }
        self.effects.answer = Answer::Moved(self.events[0].seen_by(Some(slot as u32), index));
        Ok(())
    }

    /// Lets a chance to react go, so that the others need not wait for this slot's clock.
    fn decline(&mut self, player_id: PlayerId, id: u64) -> Result<(), Refusal> {
        let no_keys = || Refusal::invalid("move", "must have at least one key");
        if id == 0 {
            return Err(no_keys());
        }
        let slot = self.table.state.slot_of(player_id)?;
        let is_latest = id == self.table.state.seats[slot].decisions;
        if is_latest && self.table.state.clock(context(slot)) == Some(DriverState::Declined) {
            return Ok(());
        }
        if !self.table.is_open(slot, id) {
            return Err(stale(id));
        }
        if !self.table.may_ignore() {
            return Err(no_keys());
        }
        self.table.open_to(slot, &[])?;
        (self.table.state).request_clock(context(slot), DriverState::Declined);
        self.touch_decision(slot);
        self.dirty = true;
        self.await_next();
        Ok(())
    }

    /// Makes a move or a side move for whoever holds the slot. The caller then awaits the next.
    pub fn play(&mut self, slot: Slot, keys: &[String]) -> Result<(), MoveError> {
        let ((game, mut rng), mut events) = (self.table.game_and_rng(), Vec::new());
        let (wait, is_side) = (game.wait_id(), game.is_side_move(keys));
        let ended = is_side.then(|| game.awaits()).flatten();
        let keys = game.play(slot, keys, &mut rng, &mut events)?;
        match game.wait_id() == wait {
            true if is_side => {}
            true => self.close_decision(slot),
            false => {
                if let Some(awaits) = ended {
                    self.end_wait_from_the_side(slot, awaits);
                }
                self.close_wait();
            }
        }
        if !events[0].own_words.is_empty() {
            self.table.note_words(slot, &events[0].own_words);
        }
        self.publish(events, Some((slot, &keys)));
        Ok(())
    }

    fn end_wait_from_the_side(&mut self, mover: Slot, ended: Awaits) {
        let state = &mut self.table.state;
        state.stop_clock(Context::GLOBAL);
        state.seats[mover].moves_less_decisions += 1;
        if !matches!(ended, Awaits::Reaction(_)) {
            (ended.slots().iter()).for_each(|slot| state.seats[slot].moves_less_decisions -= 1);
        }
    }

    fn refuse_move(
        &mut self,
        slot: Slot,
        keys: &[String],
        digest: u32,
        error: MoveError,
    ) -> Refusal {
        let again = self.table.state.seats[slot].refused.replace(digest) == Some(digest);
        let hint = match &error {
            MoveError::Illegal(reason) if again => self.table.refusal_hint(reason.rule, keys),
            _ => None,
        };
        match hint {
            Some(hint) => refusal(error).with("hint", hint),
            None => refusal(error),
        }
    }
}

fn stale(id: u64) -> Refusal {
    let message = format!("decision {id} is not open");
    Refusal::new(Reason::StaleDecision, message).with("field", "decision_id")
}

pub(crate) fn refusal(error: MoveError) -> Refusal {
    let message = error.to_string();
    match error {
        MoveError::NoSuchVerb { .. } => Refusal::new(Reason::GameState, message),
        MoveError::NotAwaited => Refusal::new(Reason::CurrentPlayer, message),
        MoveError::Illegal(why) => {
            Refusal::new(Reason::IllegalMove, message).with("rule", why.rule)
        }
    }
}

/// FNV-1a of the keys, whatever their letter case and the spaces around them. It is stored, so it
/// must not change with a library's version.
fn digest(keys: &[String]) -> u32 {
    let mix = |hash: u32, letter: char| (hash ^ u32::from(letter)).wrapping_mul(0x0100_0193);
    keys.iter().fold(0x811c_9dc5, |hash, key| {
        let letters = key.trim().chars().flat_map(char::to_lowercase);
        mix(letters.fold(hash, mix), '\0')
    })
}
