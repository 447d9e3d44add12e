//! The kit's checks of stalling, undo, side moves, setups, teams and default moves: each fails on a
//! game with that one flaw.

use croupier_rules::kit::{Check, Kit};
use croupier_rules::prelude::*;
use croupier_rules::{Match, Position, UndoReach};

use crate::samples::Lever;

const NONE: u8 = 0;
const RARE_SECRET: u8 = 1;
const NO_SAMPLE: u8 = 2;
const SIDE_MOVES_STRAND: u8 = 3;
const SIDE_MOVE_LEAKS: u8 = 4;
const SETUP_SHOWN: u8 = 5;
const SETUP_TOLD: u8 = 6;
const BAD_STANDARD_SETUP: u8 = 7;
const HALF_A_TEAM: u8 = 8;
const UNEQUAL_PARTNERS: u8 = 9;
const BAD_DEFAULT_MOVE: u8 = 10;
const ENDLESS_TURN: u8 = 11;
const SHARED_VERB: u8 = 12;

const CELLS: u32 = 40;

/// Players walk along a path, or dig for a hidden mine. Each has a secret charm, and a spade that
/// the others may borrow.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Mines<const FLAW: u8> {
    step: u32,
    rests: u32,
    spades: u32,
    struck: bool,
    mine: Option<u32>,
    charms: [Option<u32>; 2],
}

#[derive(Serialize, JsonSchema)]
enum Event {
    Told { secret: Option<u32> },
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Charm(u32);

impl<const FLAW: u8> SeatSetup<Mines<FLAW>> for Charm {
    fn standard(_: &NoOptions, _: &mut Rng) -> Self {
        Self(if FLAW == BAD_STANDARD_SETUP { 13 } else { 1 })
    }

    fn check(&self, _: &NoOptions) -> Result<(), String> {
        (self.0 != 13).then_some(()).ok_or("unlucky".into())
    }

    fn apply(self, game: &mut Mines<FLAW>, slot: Slot, _: &mut Rng) {
        game.charms[slot] = Some(self.0);
    }
}

impl<const FLAW: u8> Game for Mines<FLAW> {
    const NAME: &str = "mines";
    const SLOTS: RangeInclusive<usize> = 2..=2;
    const STAGES: &[AnyStage<Self>] = &[stage(Walking)];
    const SETUP: Option<AnySeatSetup<Self>> = seat_setup::<Self, Charm>();
    const UNDO: bool = true;
    type Options = NoOptions;
    type View = Self;
    type Event = Event;

    fn new(_: NoOptions, _: usize, rng: &mut Rng) -> Self {
        Self {
            step: 0,
            rests: 0,
            spades: 2,
            struck: false,
            mine: Some(rng.random_range(0..CELLS)),
            charms: [None; 2],
        }
    }

    fn view(&self, viewer: Option<Slot>) -> Self {
        let is_shown = |slot| viewer == Some(slot) || FLAW == SETUP_SHOWN;
        Self {
            mine: None,
            charms: [0, 1].map(|slot| self.charms[slot].filter(|_| is_shown(slot))),
            ..self.clone()
        }
    }

    fn score(&self, _: Slot) -> i64 {
        0
    }

    fn team(slot: Slot, _: usize) -> Option<usize> {
        (FLAW == UNEQUAL_PARTNERS || FLAW == HALF_A_TEAM && slot == 0).then_some(0)
    }

    fn payouts(&self, _: &[u32], stake: i64) -> Option<Vec<i64>> {
        Some(vec![2 * stake, 0])
    }

    fn sample(view: &Self, _: Slot, rng: &mut Rng) -> Option<Self> {
        (FLAW != NO_SAMPLE).then(|| Self {
            mine: Some(rng.random_range(0..CELLS)),
            charms: view.charms.map(|charm| charm.or(Some(1))),
            ..view.clone()
        })
    }
}

struct Walking;

impl<const FLAW: u8> Stage<Mines<FLAW>> for Walking {
    const ID: &str = "walking";
    const NEXT: &[&str] = &[FINISHED];
    const VERBS: &[&str] = &["dig", "walk", "rest"];
    const SIDE_MOVES: Option<AnySideMoves<Mines<FLAW>>> = side_moves(Borrowing);
    type Move = &'static str;

    fn enter(game: &mut Mines<FLAW>, cx: &mut Context<Mines<FLAW>>) -> Next {
        let secret = game.charms[0].filter(|_| FLAW == SETUP_TOLD);
        cx.emit(None, Event::Told { secret });
        Next::Stay
    }

    fn awaits(game: &Mines<FLAW>) -> Awaits {
        Awaits::Turn(game.step as Slot / 4 % 2)
    }

    fn build(view: &Mines<FLAW>, ask: &mut Ask) -> Asked<&'static str> {
        let is_open = |verb: &&str| match *verb {
            "rest" => FLAW == ENDLESS_TURN,
            _ => FLAW != SIDE_MOVES_STRAND || view.spades > 0,
        };
        ask.pick("verb", ["dig", "walk", "rest"].into_iter().filter(is_open))
    }

    fn apply(game: &mut Mines<FLAW>, _: Slot, verb: &str, cx: &mut Context<Mines<FLAW>>) -> Next {
        if verb == "rest" {
            game.rests += 1;
            return Next::Stay;
        }
        game.struck = verb == "dig" && game.mine == Some(game.step);
        if verb != "dig" || FLAW == RARE_SECRET {
            cx.allow_undo();
        }
        (game.step, game.spades) = (game.step + 1, 2);
        if game.step == CELLS {
            Next::To(FINISHED)
        } else {
            Next::Stay
        }
    }

    fn default_move(_: &Mines<FLAW>, _: Slot) -> Option<Vec<String>> {
        let verb = if FLAW == BAD_DEFAULT_MOVE {
            "fly"
        } else {
            "walk"
        };
        Some(vec![verb.into()])
    }
}

struct Borrowing;

impl<const FLAW: u8> SideMoves<Mines<FLAW>> for Borrowing {
    const VERBS: &[&str] = &[if FLAW == SHARED_VERB {
        "Undo"
    } else {
        "borrow"
    }];
    type Move = ();

    fn build(view: &Mines<FLAW>, ask: &mut Ask) -> Asked<()> {
        ask.pick("verb", (view.spades > 0).then_some("borrow"))
            .map(drop)
    }

    fn apply(game: &mut Mines<FLAW>, slot: Slot, (): (), cx: &mut Context<Mines<FLAW>>) -> Next {
        game.spades -= 1;
        let secret = game.mine.filter(|_| FLAW == SIDE_MOVE_LEAKS);
        cx.emit(slot, Event::Told { secret });
        Next::Stay
    }
}

fn kit<const FLAW: u8>() -> Kit<Mines<FLAW>> {
    Kit::new().playouts(2).setups(["2", "3"])
}

fn verdict<const FLAW: u8>() -> Option<Check> {
    kit::<FLAW>().run().err().map(|failure| failure.check)
}

#[test]
fn the_game_without_a_flaw_passes() {
    kit::<NONE>().check();
}

#[test]
fn a_move_and_its_reverse_are_caught_and_so_is_a_turn_without_end() {
    let failure = Kit::<Lever>::new().run().unwrap_err();
    assert_eq!(failure.check, Check::Stalling);
    assert!(
        failure.message.contains(r#"[["pull"], ["pull"]]"#),
        "{failure}"
    );
    assert_eq!(verdict::<ENDLESS_TURN>(), Some(Check::Stalling));
    kit::<ENDLESS_TURN>().allow_cycles().check();
}

#[test]
fn a_secret_that_an_undo_would_leak_is_caught() {
    let failure = kit::<RARE_SECRET>().playouts(16).run().unwrap_err();
    assert_eq!(failure.check, Check::Undo);
    assert_eq!(verdict::<NO_SAMPLE>(), Some(Check::Undo));
}

#[test]
fn a_move_that_seldom_shows_a_secret_is_final_unless_the_game_allows_its_undo() {
    let rng = &mut Rng::seed_from_u64(0);
    let mut state = Mines::<NONE>::new(NoOptions {}, 2, rng);
    state.charms = [Some(1); 2];
    let mut game = Position::at(state, 2, "walking");
    for _ in 1..CELLS {
        let slot = game.awaits().and_then(Awaits::turn).unwrap();
        game.play(slot, &["dig".into()], rng, &mut Vec::new())
            .unwrap();
        assert_eq!(game.undo_reach(slot), None);
    }
}

#[test]
fn side_moves_that_strand_a_player_leak_or_share_a_verb_are_caught() {
    assert_eq!(verdict::<SIDE_MOVES_STRAND>(), Some(Check::SideMoves));
    assert_eq!(verdict::<SIDE_MOVE_LEAKS>(), Some(Check::Secrets));
    assert_eq!(verdict::<SHARED_VERB>(), Some(Check::Declaration));
}

#[test]
fn a_setup_that_shows_or_is_refused_is_caught() {
    assert_eq!(verdict::<SETUP_SHOWN>(), Some(Check::Setups));
    kit::<SETUP_SHOWN>().shows_setups().check();
    assert_eq!(verdict::<SETUP_TOLD>(), Some(Check::Secrets));
    assert_eq!(verdict::<BAD_STANDARD_SETUP>(), Some(Check::Setups));
    let failure = Kit::<Mines<NONE>>::new().run().unwrap_err();
    assert!(failure.message.contains("`Kit::setups`"));
}

#[test]
fn faulty_teams_and_default_moves_are_caught() {
    assert_eq!(verdict::<HALF_A_TEAM>(), Some(Check::Teams));
    assert_eq!(verdict::<UNEQUAL_PARTNERS>(), Some(Check::Teams));
    assert_eq!(verdict::<BAD_DEFAULT_MOVE>(), Some(Check::DefaultMove));
}

#[test]
fn a_long_game_keeps_a_bounded_history_that_still_undoes() {
    let rng = &mut Rng::seed_from_u64(0);
    let mut state = Mines::<NONE>::new(NoOptions {}, 2, rng);
    state.charms = [Some(1); 2];
    let mut game = Position::at(state, 2, "walking");
    for _ in 0..35 {
        let slot = game.awaits().and_then(Awaits::turn).unwrap();
        game.play(slot, &["walk".into()], rng, &mut Vec::new())
            .unwrap();
    }
    let reaches = [0, 1].map(|slot| game.undo_reach(slot));
    assert_eq!(reaches, [UndoReach::OwnTurn, UndoReach::Takeback].map(Some));
    while game.undo(0).or_else(|| game.undo(1)).is_some() {}
    assert_eq!(game.game().step, 16);
}
