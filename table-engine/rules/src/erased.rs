use std::time::Duration;

use crate::context::to_json;
use crate::logic::Logic;
use crate::{
    Automaton, Awaits, Event, Job, Level, MoveError, MoveList, Prompt, Rng, Slot, Slots, UndoReach,
    Undone, bots, saved, standings,
};

mod private {
    pub trait Sealed {}

    impl<L: super::Logic> Sealed for super::Automaton<L> {}
}

/// A [`Position`](crate::Position) of any game. A refusal changes nothing. A fault in the game's code is a
/// panic, after which the match must be dropped.
///
/// Events include `stage_changed` for each of the game's own stages, and none for the end.
pub trait Match: Send + private::Sealed {
    /// Appends the whole state as compact JSON, which `Position::load` reads.
    fn save(&self, out: &mut Vec<u8>);

    /// The stage's id; [`FINISHED`](crate::FINISHED) once it is over.
    fn stage(&self) -> &'static str;

    /// `None` once it is over. A slot whose sealed move is in is no longer awaited.
    fn awaits(&self) -> Option<Awaits>;

    /// Grows whenever a wait ends. While it stays the same, so does each open decision.
    #[doc(hidden)]
    fn wait_id(&self) -> u32;

    /// Selects the random stream that the next step should get.
    #[doc(hidden)]
    fn chance_id(&self) -> u32;

    /// The slot that has moved in a turn which is not over, and how many moves the turn has had.
    #[doc(hidden)]
    fn turn_so_far(&self) -> Option<(Slot, u32)>;

    /// See [`Stage::TIME`](crate::Stage::TIME).
    #[doc(hidden)]
    fn stage_time(&self) -> Option<Duration>;

    /// Whether the move bound has ended the game.
    fn is_cut_off(&self) -> bool;

    /// The view of a slot, or with `None` of a spectator, as JSON.
    fn view_json(&self, viewer: Option<Slot>) -> String;

    /// The spectators' view, and that of each slot which sees anything else.
    #[doc(hidden)]
    fn views_json(&self) -> (String, Vec<(Slot, String)>);

    /// Checks only that the stage has this verb. A table calls it first, since
    /// [`MoveError::NoSuchVerb`] comes before the table's own refusals.
    #[doc(hidden)]
    fn check_verb(&self, keys: &[String]) -> Result<(), MoveError>;

    /// The next question after `keys`.
    fn prompt(&self, slot: Slot, keys: &[String]) -> Result<Prompt, MoveError>;

    /// The first `limit` of the moves for which the slot is awaited.
    fn list_moves(&self, slot: Slot, limit: usize) -> Result<MoveList, MoveError>;

    /// A whole move's keys as the game spells them, without making it.
    fn validate(&self, slot: Slot, keys: &[String]) -> Result<Vec<String>, MoveError>;

    /// Makes a move or a side move, and returns its keys as the game spells them. The first event that it
    /// appends records the move.
    fn play(
        &mut self,
        slot: Slot,
        keys: &[String],
        rng: &mut Rng,
        events: &mut Vec<Event>,
    ) -> Result<Vec<String>, MoveError>;

    /// Ends a pause, or lets a chance to react lapse. Does nothing while a move is due.
    fn proceed(&mut self, rng: &mut Rng, events: &mut Vec<Event>);

    /// The keys of the stage's [default move](crate::Stage::default_move) for an awaited slot.
    fn default_move(&self, slot: Slot) -> Option<Vec<String>>;

    /// Whether the stage has side moves, for anybody.
    fn has_side_moves(&self) -> bool;

    /// Whether these keys begin with the verb of one of the stage's side moves.
    fn is_side_move(&self, keys: &[String]) -> bool;

    /// The slot's first `limit` side moves.
    fn side_moves(&self, slot: Slot, limit: usize) -> MoveList;

    /// The first question of a side move, if the slot has one.
    fn side_prompt(&self, slot: Slot) -> Option<Prompt>;

    /// The side move that a bot in this slot would make now.
    fn bot_side_move(&self, slot: Slot) -> Option<Vec<String>>;

    /// Who has made each side move since the wait began.
    #[doc(hidden)]
    fn side_movers(&self) -> &[Slot];

    /// See [`SideMoves::invites`](crate::SideMoves::invites).
    #[doc(hidden)]
    fn invites(&self) -> Slots;

    /// `None` unless the slot's latest move can be taken back.
    fn undo_reach(&self, slot: Slot) -> Option<UndoReach>;

    /// Takes back the slot's latest move and all that followed, without asking for consent.
    /// `None` if it cannot, as after a change to the rules.
    fn undo(&mut self, slot: Slot) -> Option<Undone>;

    /// The slot's team, even a secret one.
    fn team(&self, slot: Slot) -> Option<usize>;

    /// See [`Game::draws_on_timeout`](crate::Game::draws_on_timeout).
    fn draws_on_timeout(&self, slot: Slot) -> bool;

    /// The game's own measure of a slot: higher is better.
    fn score(&self, slot: Slot) -> i64;

    /// Whether the slot is eliminated.
    fn is_out(&self, slot: Slot) -> bool;

    /// Each slot's place, from 1, with ties as 1, 1, 3. The slots in `resigned` keep the places
    /// given there, and the others take the rest. Partners share a place.
    fn places(&self, resigned: &[(Slot, u32)]) -> Vec<u32>;

    /// The chips that each slot gets back. They add up to a stake for each slot.
    fn payouts(&self, places: &[u32], stake: i64) -> Vec<i64>;

    /// The same after resignations: see [`Game::payouts`](crate::Game::payouts).
    fn payouts_after(&self, resigned: Slots, places: &[u32], stake: i64) -> Vec<i64>;

    /// The words that the game's scripts find for an event of this type, in this slot's view.
    #[doc(hidden)]
    fn notice(&self, slot: Slot, event_type: &str) -> Option<&'static str>;

    /// An AI's decision, to run on any thread. `None` if the slot is not awaited.
    #[doc(hidden)]
    fn think(&self, slot: Slot, level: Level) -> Option<Job>;
}

impl<L: Logic> Match for Automaton<L> {
    fn save(&self, out: &mut Vec<u8>) {
        saved::save(self, out);
    }

    fn stage(&self) -> &'static str {
        self.stage_id()
    }

    fn awaits(&self) -> Option<Awaits> {
        self.awaited()
    }

    fn wait_id(&self) -> u32 {
        self.progress.wait
    }

    fn chance_id(&self) -> u32 {
        self.progress.chance
    }

    fn turn_so_far(&self) -> Option<(Slot, u32)> {
        self.progress.turn
    }

    fn stage_time(&self) -> Option<Duration> {
        self.outline()?.time
    }

    fn is_cut_off(&self) -> bool {
        self.progress.is_cut_off
    }

    fn view_json(&self, viewer: Option<Slot>) -> String {
        to_json(&self.view(viewer))
    }

    fn views_json(&self) -> (String, Vec<(Slot, String)>) {
        let public = self.view(None);
        let views = (0..self.slots).map(|slot| (slot, self.view(Some(slot))));
        let own = views.filter(|(_, view)| *view != public);
        let own = own.map(|(slot, view)| (slot, to_json(&view))).collect();
        (to_json(&public), own)
    }

    fn check_verb(&self, keys: &[String]) -> Result<(), MoveError> {
        self.offers(keys)
    }

    fn prompt(&self, slot: Slot, keys: &[String]) -> Result<Prompt, MoveError> {
        Ok(self.open(slot, keys)?.prompt(keys)?)
    }

    fn list_moves(&self, slot: Slot, limit: usize) -> Result<MoveList, MoveError> {
        Ok(self.open(slot, &[])?.list(limit))
    }

    fn validate(&self, slot: Slot, keys: &[String]) -> Result<Vec<String>, MoveError> {
        Ok(self.open(slot, keys)?.validate(keys)?.1)
    }

    fn play(
        &mut self,
        slot: Slot,
        keys: &[String],
        rng: &mut Rng,
        events: &mut Vec<Event>,
    ) -> Result<Vec<String>, MoveError> {
        self.step_and_note(Some((slot, keys)), rng, events)
    }

    fn proceed(&mut self, rng: &mut Rng, events: &mut Vec<Event>) {
        let taken = self.step_and_note(None, rng, events);
        taken.expect("only a move can be refused");
    }

    fn default_move(&self, slot: Slot) -> Option<Vec<String>> {
        let moves = self.open(slot, &[]).ok()?;
        self.logic.default_move(moves.of.stage, &moves.view, slot)
    }

    fn has_side_moves(&self) -> bool {
        self.takes_side_moves()
    }

    fn is_side_move(&self, keys: &[String]) -> bool {
        self.is_side(keys)
    }

    fn side_moves(&self, slot: Slot, limit: usize) -> MoveList {
        let list = self.open_side(slot).map(|moves| moves.list(limit));
        list.unwrap_or_default()
    }

    fn side_prompt(&self, slot: Slot) -> Option<Prompt> {
        let moves = self.open_side(slot).ok();
        moves.filter(|moves| !moves.is_empty())?.prompt(&[]).ok()
    }

    fn bot_side_move(&self, slot: Slot) -> Option<Vec<String>> {
        self.wanted_side_move(slot)
    }

    fn side_movers(&self) -> &[Slot] {
        &self.side_movers
    }

    fn invites(&self) -> Slots {
        let invited = (self.stage).map(|stage| self.logic.invites(stage, &self.game));
        invited.unwrap_or_default()
    }

    fn undo_reach(&self, slot: Slot) -> Option<UndoReach> {
        self.reach(slot)
    }

    fn undo(&mut self, slot: Slot) -> Option<Undone> {
        self.take_back(slot)
    }

    fn team(&self, slot: Slot) -> Option<usize> {
        let secret = || self.logic.secret_team(&self.game, slot);
        self.logic.team(slot, self.slots).or_else(secret)
    }

    fn draws_on_timeout(&self, slot: Slot) -> bool {
        self.logic.draws_on_timeout(&self.game, slot)
    }

    fn score(&self, slot: Slot) -> i64 {
        self.logic.score(&self.game, slot)
    }

    fn is_out(&self, slot: Slot) -> bool {
        self.logic.is_out(&self.game, slot)
    }

    fn places(&self, resigned: &[(Slot, u32)]) -> Vec<u32> {
        let slots = (0..self.slots).map(|slot| (self.score(slot), self.team(slot)));
        standings::places(&slots.collect::<Vec<_>>(), resigned)
    }

    fn payouts(&self, places: &[u32], stake: i64) -> Vec<i64> {
        self.payouts_after(Slots::default(), places, stake)
    }

    fn payouts_after(&self, resigned: Slots, places: &[u32], stake: i64) -> Vec<i64> {
        let teams: Vec<_> = (0..places.len()).map(|slot| self.team(slot)).collect();
        let own = self.logic.payouts(&self.game, places, stake);
        standings::payouts(own, resigned, places, &teams, stake)
    }

    fn notice(&self, slot: Slot, event_type: &str) -> Option<&'static str> {
        (self.logic).notice(|| self.view(Some(slot)), slot, event_type)
    }

    fn think(&self, slot: Slot, level: Level) -> Option<Job> {
        Some(bots::job(self, self.open(slot, &[]).ok()?, level))
    }
}
