//! A game with a flaw: a player may pull its lever up and down for ever, and keep the turn. With
//! three players or more, the last slot is secretly against the others.

use croupier_rules::prelude::*;

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Lever {
    is_up: bool,
    points: Vec<i64>,
    turn: Slot,
}

impl Game for Lever {
    const NAME: &str = "lever";
    const SLOTS: RangeInclusive<usize> = 2..=4;
    const STAGES: &[AnyStage<Self>] = &[stage(Pulling)];
    type Options = NoOptions;
    type View = Self;
    type Event = ();

    fn new(_: NoOptions, slots: usize, _: &mut Rng) -> Self {
        Self {
            is_up: false,
            points: vec![0; slots],
            turn: 0,
        }
    }

    fn view(&self, _: Option<Slot>) -> Self {
        self.clone()
    }

    fn score(&self, slot: Slot) -> i64 {
        self.points[slot]
    }

    fn secret_team(&self, slot: Slot) -> Option<usize> {
        (self.points.len() > 2).then_some(usize::from(slot + 1 == self.points.len()))
    }

    fn draws_on_timeout(&self, _: Slot) -> bool {
        self.is_up
    }

    fn move_bound(&self) -> u32 {
        60
    }
}

struct Pulling;

impl Stage<Lever> for Pulling {
    const ID: &str = "pulling";
    const NEXT: &[&str] = &[FINISHED];
    const VERBS: &[&str] = &["pull", "score", "pass"];
    type Move = &'static str;

    fn awaits(game: &Lever) -> Awaits {
        Awaits::Turn(game.turn)
    }

    fn build(_: &Lever, ask: &mut Ask) -> Asked<&'static str> {
        ask.pick("verb", Self::VERBS).copied()
    }

    fn apply(game: &mut Lever, slot: Slot, verb: &str, cx: &mut Context<Lever>) -> Next {
        cx.announce_move();
        match verb {
            "pull" => game.is_up = !game.is_up,
            _ => game.turn = (slot + 1) % game.points.len(),
        }
        game.points[slot] += i64::from(verb == "score");
        if game.points[slot] == 3 {
            Next::To(FINISHED)
        } else {
            Next::Stay
        }
    }
}
