use croupier::rules::prelude::*;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TicTacToe {
    cells: [Option<Slot>; 9],
    turn: Slot,
}

impl Game for TicTacToe {
    const NAME: &str = "tic_tac_toe";
    const SLOTS: RangeInclusive<usize> = 2..=2;
    const EQUAL_SLOTS: bool = true;
    const STAGES: &[AnyStage<Self>] = &[stage(Marking)];
    type Options = NoOptions;
    type View = Self;
    type Event = ();

    fn new(_: NoOptions, slots: usize, rng: &mut Rng) -> Self {
        let (cells, turn) = ([None; 9], rng.random_range(0..slots));
        Self { cells, turn }
    }
    fn view(&self, _viewer: Option<Slot>) -> Self {
        self.clone()
    }
    fn score(&self, slot: Slot) -> i64 {
        let has = |at: usize, by: usize| (0..3).all(|n| self.cells[at + n * by] == Some(slot));
        (has(0, 4) || has(2, 2) || (0..3).any(|n| has(n, 3) || has(3 * n, 1))).into()
    }
    fn sample(view: &Self, _: Slot, _: &mut Rng) -> Option<Self> {
        Some(view.clone())
    }
}

struct Marking;
impl Stage<TicTacToe> for Marking {
    const ID: &str = "marking";
    const NEXT: &[&str] = &[FINISHED];
    const VERBS: &[&str] = &["mark"];
    type Move = usize;

    fn awaits(game: &TicTacToe) -> Awaits {
        Awaits::Turn(game.turn)
    }
    fn build(view: &TicTacToe, ask: &mut Ask) -> Asked<usize> {
        ask.pick("verb", Self::VERBS)?;
        ask.pick("cell", (0..9).filter(|&cell| view.cells[cell].is_none()))
    }
    fn apply(game: &mut TicTacToe, slot: Slot, cell: usize, cx: &mut Context<TicTacToe>) -> Next {
        cx.announce_move();
        (game.cells[cell], game.turn) = (Some(slot), 1 - slot);
        let over = game.score(slot) == 1 || !game.cells.contains(&None);
        if over { Next::To(FINISHED) } else { Next::Stay }
    }
}
