//! The automaton that every game runs on.

mod side;
mod start;

use crate::context::Common;
use crate::history::History;
use crate::logic::{Logic, MoveSet, StageOutline, find_stage};
use crate::moves::Moves;
use crate::path::Path;
use crate::{Ask, Awaits, Context, Event, FINISHED, MoveError, Next, Slot, Slots, key};

/// More changes of stage than this with nobody awaited is a loop in the game.
const MAX_TRANSITIONS: usize = 1_000;

/// A game in play: its state, its stage and any sealed moves. A Rust game's is a [`crate::Position`].
#[derive(Clone)]
pub struct Automaton<L: Logic> {
    pub(crate) logic: L,
    pub(crate) game: L::State,
    /// The index of the current stage. `None` once the game is over.
    pub(crate) stage: Option<usize>,
    pub(crate) slots: usize,
    pub(crate) progress: Progress,
    /// The sealed moves that are in, in slot order.
    pub(crate) sealed: Vec<(Slot, Vec<String>)>,
    /// Who has made each side move of this wait.
    pub(crate) side_movers: Vec<Slot>,
    /// The moves that can be taken back, if any can.
    pub(crate) history: Option<Box<History>>,
}

/// How far a game has come.
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    /// How many waits have ended, less those taken back. A *wait* lasts from when a stage awaits
    /// something until a move or the end of a pause carries the game on. The move bound limits this
    /// count.
    pub moves: u32,
    /// Names the present wait. Taking a move back begins a new one.
    pub wait: u32,
    /// Selects the random stream for the next step. A side move advances it only if that move drew
    /// from the stream.
    pub chance: u32,
    /// The slot that is in the middle of its turn, and how many moves the turn has had.
    pub turn: Option<(Slot, u32)>,
    /// The move bound has ended the game.
    pub is_cut_off: bool,
}

impl<L: Logic> Automaton<L> {
    pub(crate) fn new(logic: L, game: L::State, slots: usize, stage: Option<usize>) -> Self {
        Self {
            logic,
            game,
            stage,
            slots,
            progress: Progress::default(),
            sealed: Vec::new(),
            side_movers: Vec::new(),
            history: None,
        }
    }

    /// The whole state.
    pub fn game(&self) -> &L::State {
        &self.game
    }

    /// The game's view, with the viewer's own sealed move.
    pub fn view(&self, viewer: Option<Slot>) -> L::View {
        let own = self.sealed.iter().find(|(slot, _)| Some(*slot) == viewer);
        match own {
            Some((slot, keys)) => self.sealed_view(*slot, keys).0,
            None => self.logic.view(&self.game, viewer),
        }
    }

    /// The index of the stage with this id. `None` for [`FINISHED`].
    pub(crate) fn stage_named(logic: &L, id: &str) -> Option<usize> {
        let declared = || panic!("the game has no stage {id:?}");
        (id != FINISHED).then(|| find_stage(logic, id).unwrap_or_else(declared))
    }

    pub(crate) fn current(&self) -> usize {
        self.stage.expect("the game is over")
    }

    pub(crate) fn outline(&self) -> Option<StageOutline<'_>> {
        Some(self.logic.stage(self.stage?))
    }

    pub(crate) fn stage_id(&self) -> &'static str {
        self.outline().map_or(FINISHED, |stage| stage.id)
    }

    pub(crate) fn awaited(&self) -> Option<Awaits> {
        Some(match self.logic.awaits(self.stage?, &self.game) {
            Awaits::Together(slots) => {
                let sealed = self.sealed.iter().map(|(slot, _)| *slot);
                Awaits::Together(sealed.fold(slots, Slots::without))
            }
            other => other,
        })
    }

    pub(crate) fn moves_of(&self, slot: Slot) -> Moves<L> {
        self.move_set(slot, false)
    }

    pub(crate) fn move_set(&self, slot: Slot, side: bool) -> Moves<L> {
        let stage = self.current();
        Moves {
            logic: self.logic.clone(),
            of: MoveSet { stage, side },
            view: self.logic.view(&self.game, Some(slot)),
            slot,
        }
    }

    pub(crate) fn offers(&self, keys: &[String]) -> Result<(), MoveError> {
        let stage = self.outline();
        if stage.is_some_and(|stage| keys.is_empty() || key::begins_with(keys, stage.verbs)) {
            return Ok(());
        }
        Err(MoveError::NoSuchVerb {
            stage: self.stage_id(),
            verb: keys.first().cloned().unwrap_or_default(),
        })
    }

    /// The slot's moves or side moves, if it may make one that begins like `keys`.
    pub(crate) fn open(&self, slot: Slot, keys: &[String]) -> Result<Moves<L>, MoveError> {
        if self.is_side(keys) {
            return self.open_side(slot);
        }
        self.offers(keys)?;
        match self.awaited() {
            Some(awaits) if awaits.slots().has(slot) => Ok(self.moves_of(slot)),
            _ => Err(MoveError::NotAwaited),
        }
    }

    /// Makes one of `moves`, which the stage waits for. Gives whether it was sealed.
    pub(crate) fn make(
        &mut self,
        moves: &Moves<L>,
        path: &mut Path,
        cx: &mut Context<L::State>,
    ) -> bool {
        let awaits = self.awaited();
        let Some(Awaits::Together(slots)) = awaits else {
            let next = self.apply(moves, path, cx);
            self.end_wait(awaits.and_then(Awaits::turn), next, cx);
            return false;
        };
        let (slot, keys) = (moves.slot, moves.spell(path, None));
        let keys = keys.expect("`build` must depend on the view alone");
        cx.record(|| match self.sealed_view(slot, &keys).1 {
            Some(event) => event.hidden(slot),
            None => Event::secret(slot, &Common::Moved { r#move: &keys }),
        });
        let place = self.sealed.partition_point(|(other, _)| *other < slot);
        self.sealed.insert(place, (slot, keys));
        if slots.without(slot).is_empty() {
            self.unseal(cx);
        }
        true
    }

    /// Ends a pause, or a chance to react that nobody took.
    pub(crate) fn resume(&mut self, cx: &mut Context<L::State>) {
        let next = self.logic.proceed(self.current(), &mut self.game, cx);
        self.end_wait(None, next, cx);
    }

    /// Keeps the sealed moves that are still legal, and asks the other slots again. The last move
    /// is dropped too if nobody would be left to wait for.
    pub(crate) fn keep_sealed(&mut self, sealed: Vec<(Slot, Vec<String>)>) {
        for (slot, keys) in sealed {
            if let Some(Awaits::Together(slots)) = self.awaited()
                && slots.has(slot)
                && !slots.without(slot).is_empty()
                && self.moves_of(slot).validate(&keys).is_ok()
            {
                self.sealed.push((slot, keys));
            }
        }
    }

    fn sealed_view(&self, slot: Slot, keys: &[String]) -> (L::View, Option<Event>) {
        let (mut moves, mut path) = self.reread(slot, keys);
        let ask = &mut Ask::along(slot, &mut path, None);
        let event = self.logic.seal(moves.of.stage, &mut moves.view, ask);
        (moves.view, event.ok().flatten())
    }

    fn reread(&self, slot: Slot, keys: &[String]) -> (Moves<L>, Path) {
        let moves = self.moves_of(slot);
        let (path, _) = moves.validate(keys).expect("a sealed move stays legal");
        (moves, path)
    }

    /// Applies the sealed moves. All are built before any is applied, so that each sees the view
    /// that its slot had.
    fn unseal(&mut self, cx: &mut Context<L::State>) {
        let sealed = std::mem::take(&mut self.sealed);
        let built = sealed.iter().map(|(slot, keys)| self.reread(*slot, keys));
        for (moves, mut path) in built.collect::<Vec<_>>() {
            let next = self.apply(&moves, &mut path, cx);
            assert!(
                next == Next::Stay,
                "stage {} takes sealed moves, so `apply` must stay in it: leave it in `proceed`",
                self.logic.stage(moves.of.stage).id
            );
        }
        self.resume(cx);
    }

    pub(crate) fn apply(
        &mut self,
        moves: &Moves<L>,
        path: &mut Path,
        cx: &mut Context<L::State>,
    ) -> Next {
        let ask = &mut Ask::along(moves.slot, path, None);
        let applied = (self.logic).apply(moves.of, &mut self.game, &moves.view, ask, cx);
        applied.expect("`build` must depend on the view alone")
    }

    /// Ends the current wait, and follows `next`. `turn_of` is the slot whose turn it was, if it
    /// was anybody's.
    pub(crate) fn end_wait(
        &mut self,
        turn_of: Option<Slot>,
        next: Next,
        cx: &mut Context<L::State>,
    ) {
        self.side_movers.clear();
        let awaits = self.go(next, cx);
        let progress = &mut self.progress;
        progress.moves = progress.moves.saturating_add(1);
        progress.wait = progress.wait.wrapping_add(1);
        progress.chance = progress.chance.wrapping_add(1);
        let so_far = progress.turn.map_or(0, |(_, moves)| moves);
        let turn = turn_of.map(|slot| (slot, so_far.saturating_add(1)));
        progress.turn = turn.or(progress.turn).filter(|&(slot, _)| match awaits {
            _ if cx.ends_turn => false,
            Some(Awaits::Turn(next)) => next == slot,
            Some(Awaits::Pause | Awaits::Reaction(_)) => true,
            Some(Awaits::Together(_)) | None => false,
        });
        if awaits.is_some() && progress.moves >= self.logic.move_bound(&self.game) {
            (self.stage, progress.is_cut_off) = (None, true);
        }
    }

    fn enter(&mut self, stage: usize, cx: &mut Context<L::State>) -> Next {
        self.stage = Some(stage);
        cx.record(|| {
            let stage = self.logic.stage(stage).id;
            Event::public(None, &Common::StageChanged { stage })
        });
        self.logic.enter(stage, &mut self.game, cx)
    }

    /// Follows transitions until a stage waits or the game is over. Gives what it waits for.
    fn go(&mut self, mut next: Next, cx: &mut Context<L::State>) -> Option<Awaits> {
        for _ in 0..MAX_TRANSITIONS {
            let from = self.current();
            let id = |automaton: &Self| automaton.logic.stage(from).id;
            next = match next {
                Next::To(to) if !self.logic.stage(from).next.contains(&to) => {
                    panic!("undeclared transition from {} to {to}", id(self))
                }
                Next::To(to) => {
                    self.stage = Self::stage_named(&self.logic, to);
                    self.enter(self.stage?, cx)
                }
                Next::Stay => match self.logic.awaits(from, &self.game) {
                    Awaits::Together(slots) | Awaits::Reaction(slots) if slots.is_empty() => {
                        self.logic.proceed(from, &mut self.game, cx)
                    }
                    awaits => {
                        let seated = awaits.slots().iter().all(|slot| slot < self.slots);
                        assert!(
                            seated,
                            "stage {} awaits a slot that the table lacks",
                            id(self)
                        );
                        return Some(awaits);
                    }
                },
            };
        }
        let id = self.logic.stage(self.current()).id;
        panic!("stage {id} loops without waiting")
    }
}
