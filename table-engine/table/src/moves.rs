//! Players' moves: who may make one, retries, and the command builder.

use croupier_proto::link::reply::Answer;
use croupier_proto::{PlayerId, Reason, Refusal, v1};
use croupier_rules::{Match, MoveError, Prompt, Slot, Slots};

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

const DEFAULT_LISTED: u32 = 1_000;
const MOST_LISTED: u32 = 10_000;

impl Table {
    /// The next question after `keys`.
    pub fn build_move(&self, player_id: PlayerId, keys: &[String]) -> Result<v1::Prompt, Refusal> {
        let slot = self.state.slot_of(player_id)?;
        let prompt = self.open_to(slot, keys)?.prompt(slot, keys);
        prompt.map(wire_prompt).map_err(refusal)
    }

    /// A `limit` of 0 means 1,000, and none goes past 10,000.
    pub fn list_moves(
        &self,
        player_id: PlayerId,
        limit: u32,
    ) -> Result<v1::ListMovesResponse, Refusal> {
        let slot = self.state.slot_of(player_id)?;
        let limit = match limit {
            0 => DEFAULT_LISTED,
            limit => limit.min(MOST_LISTED),
        };
        let list = self.open_to(slot, &[])?.list_moves(slot, limit as usize);
        let list = list.map_err(refusal)?;
        let moves = list.moves.into_iter().map(|keys| v1::Move { keys });
        Ok(v1::ListMovesResponse {
            moves: moves.collect(),
            truncated: list.truncated,
        })
    }

    /// The game, if this slot's player may make a move that begins like `keys`.
    fn open_to(&self, slot: Slot, keys: &[String]) -> Result<&dyn Match, Refusal> {
        let game = self.game_in_play()?;
        if self.state.players_clock(slot).is_some() {
            return Ok(game);
        }
        game.check_verb(keys).map_err(refusal)?;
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
        if id != 0 && !self.table.is_open(slot, id) {
            return Err(stale(id));
        }
        self.table.open_to(slot, keys)?;
        if let Err(error) = self.play(slot, keys) {
            return Err(self.refuse_move(slot, keys, digest, error));
        }
        let (seat, index) = (&mut self.table.state.seats[slot], self.table.next_index);
        seat.latest_move = Some(LatestMove {
            decision_id: seat.decisions,
            digest,
            event_index: index,
        });
        self.effects.answer = Answer::Moved(self.events[0].seen_by(Some(slot as u32), index));
        self.await_next();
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

    /// Makes a move for whoever holds the slot. The caller then awaits the next.
    pub fn play(&mut self, slot: Slot, keys: &[String]) -> Result<(), MoveError> {
        let ((game, mut rng), mut events) = (self.table.game_and_rng(), Vec::new());
        let wait = game.wait_id();
        let keys = game.play(slot, keys, &mut rng, &mut events)?;
        match game.wait_id() == wait {
            true => self.close_decision(slot),
            false => self.close_decisions(Slots::default()),
        }
        self.publish(events, Some((slot, &keys)));
        Ok(())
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

fn refusal(error: MoveError) -> Refusal {
    let message = error.to_string();
    match error {
        MoveError::NoSuchVerb { .. } => Refusal::new(Reason::GameState, message),
        MoveError::NotAwaited => Refusal::new(Reason::CurrentPlayer, message),
        MoveError::Illegal(why) => {
            Refusal::new(Reason::IllegalMove, message).with("rule", why.rule)
        }
    }
}

pub(crate) fn wire_prompt(Prompt { keys, question }: Prompt) -> v1::Prompt {
    v1::Prompt {
        r#move: keys,
        question: question.map(|question| v1::Question {
            name: question.name.to_owned(),
            options: question.options,
            count: question.count as u32,
            last: question.last,
            numbers: question.numbers.map(|range| v1::NumberRange {
                min: *range.start(),
                max: *range.end(),
            }),
            ..Default::default()
        }),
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
