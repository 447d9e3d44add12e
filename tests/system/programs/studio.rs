//! A studio's own server, for the tests: the usual games, the samples, one that has had two releases,
//! and one that is full of bugs. `STUDIO_RELEASE` picks a release.

mod faulty;
#[path = "../../samples/mod.rs"]
mod samples;

use std::{env, process::ExitCode};

use croupier::rules::prelude::*;

const GOAL: i64 = 10;

/// Players take turns to add to a sum; whoever reaches the goal wins.
#[derive(Clone, Serialize, Deserialize)]
struct Count<const RELEASE: u32> {
    /// Release 1 stores it in tenths.
    sum: i64,
    turn: Slot,
}

#[derive(PartialEq, Serialize, JsonSchema)]
struct View {
    sum: i64,
}

impl<const RELEASE: u32> Count<RELEASE> {
    const UNIT: i64 = if RELEASE == 1 { 10 } else { 1 };
}

impl<const RELEASE: u32> Game for Count<RELEASE> {
    const NAME: &'static str = "count";
    const SLOTS: RangeInclusive<usize> = 2..=2;
    const STAGES: &'static [AnyStage<Self>] = &[stage(Counting)];
    const VERSION: u32 = RELEASE;
    type Options = NoOptions;
    type View = View;
    type Event = ();

    fn new(_: NoOptions, _: usize, _: &mut Rng) -> Self {
        Self { sum: 0, turn: 0 }
    }

    fn view(&self, _: Option<Slot>) -> View {
        let sum = self.sum / Self::UNIT;
        assert!(sum >= 0 && sum != 2 * GOAL - 1, "a bug in a view");
        View { sum }
    }

    fn score(&self, slot: Slot) -> i64 {
        i64::from(slot != self.turn)
    }

    fn upgrade(saved: &mut Saved) -> bool {
        let tenths = saved.state["sum"].as_i64();
        tenths
            .map(|tenths| saved.state["sum"] = (tenths / 10).into())
            .is_some()
    }
}

struct Counting;

impl<const RELEASE: u32> Stage<Count<RELEASE>> for Counting {
    const ID: &'static str = "counting";
    const NEXT: &'static [&'static str] = &[FINISHED];
    const VERBS: &'static [&'static str] = &["add"];
    type Move = i64;

    fn awaits(game: &Count<RELEASE>) -> Awaits {
        Awaits::Turn(game.turn)
    }

    /// Adding 0 sets off a bug in the move, and a sum of -1 or 19 one in the view.
    fn build(_: &View, ask: &mut Ask) -> Asked<i64> {
        ask.pick("verb", ["add"])?;
        ask.number("amount", -1..=GOAL)
    }

    fn apply(
        game: &mut Count<RELEASE>,
        slot: Slot,
        amount: i64,
        _: &mut Context<Count<RELEASE>>,
    ) -> Next {
        assert!(
            amount != 0,
            "a bug in a move, with a secret of {}",
            game.sum
        );
        game.sum += amount * Count::<RELEASE>::UNIT;
        game.turn = 1 - slot;
        match game.sum >= GOAL * Count::<RELEASE>::UNIT {
            true => Next::To(FINISHED),
            false => Next::Stay,
        }
    }
}

fn main() -> ExitCode {
    let catalog = croupier::games::catalog().with::<samples::Clues>();
    let catalog = catalog.with::<samples::Lever>().with::<samples::Market>();
    croupier::run(match env::var("STUDIO_RELEASE").as_deref() {
        Ok("1") => catalog.with::<Count<1>>().with::<faulty::Faulty<1>>(),
        _ => catalog.with::<Count<2>>().with::<faulty::Faulty<2>>(),
    })
}
