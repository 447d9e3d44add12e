//! A server with the game of `rules.js` in Rust: a state of 64 KB, of which each move changes a little.

use croupier::rules::prelude::*;

const CELLS: usize = 1340;
const MOVES: i64 = 600;
const LANDS: [&str; 3] = ["forest", "meadow", "quarry"];

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Cell {
    land: String,
    r#yield: u8,
    owner: Option<Slot>,
    at: u8,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Large {
    turn: Slot,
    moves: i64,
    cells: Vec<Cell>,
}

impl Game for Large {
    const NAME: &str = "large";
    const SLOTS: RangeInclusive<usize> = 2..=2;
    const STAGES: &[AnyStage<Self>] = &[stage(Claiming)];
    type Options = NoOptions;
    type View = Self;
    type Event = ();

    fn new(_: NoOptions, _: usize, rng: &mut Rng) -> Self {
        let cell = |_| Cell {
            land: LANDS[rng.random_range(0..LANDS.len())].into(),
            r#yield: rng.random_range(1..=6),
            owner: None,
            at: rng.random_range(0..100),
        };
        Self {
            turn: 0,
            moves: 0,
            cells: (0..CELLS).map(cell).collect(),
        }
    }

    fn view(&self, _viewer: Option<Slot>) -> Self {
        self.clone()
    }

    fn score(&self, slot: Slot) -> i64 {
        let owned = self.cells.iter().filter(|cell| cell.owner == Some(slot));
        owned.count() as i64
    }
}

struct Claiming;

impl Stage<Large> for Claiming {
    const ID: &str = "claiming";
    const NEXT: &[&str] = &[FINISHED];
    const VERBS: &[&str] = &["claim"];
    type Move = i64;

    fn awaits(game: &Large) -> Awaits {
        Awaits::Turn(game.turn)
    }

    fn build(view: &Large, ask: &mut Ask) -> Asked<i64> {
        ask.pick("verb", Self::VERBS)?;
        ask.number("cell", 2 * view.moves..=2 * view.moves + 1)
    }

    fn apply(game: &mut Large, slot: Slot, cell: i64, cx: &mut Context<Large>) -> Next {
        cx.announce_move();
        game.cells[cell as usize].owner = Some(slot);
        game.turn = 1 - slot;
        game.moves += 1;
        if game.moves == MOVES {
            Next::To(FINISHED)
        } else {
            Next::Stay
        }
    }
}

fn main() -> std::process::ExitCode {
    croupier::run(croupier::Catalog::new().with::<Large>())
}
