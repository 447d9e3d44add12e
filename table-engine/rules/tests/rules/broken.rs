//! Each of the kit's checks fails on a game with that one flaw.

use std::cell::Cell;

use croupier_rules::kit::{Check, Kit};
use croupier_rules::prelude::*;
use croupier_rules::{Match, Position};

const NONE: u8 = 0;
const EDGE_TO_NOWHERE: u8 = 1;
const UNDECLARED_TRANSITION: u8 = 2;
const NEVER_ENDS: u8 = 3;
const UNDECLARED_VERB: u8 = 4;
const SAME_KEY_TWICE: u8 = 5;
const DEAD_END: u8 = 6;
const UNSAVED_FIELD: u8 = 7;
const REMEMBERS_ARRIVAL: u8 = 8;
const LEAKY_VIEW: u8 = 9;
const LEAKY_EVENT: u8 = 10;
const LEAKY_DEAL: u8 = 11;
const LEAKY_AWAITS: u8 = 12;
const LEAKY_SEAL: u8 = 13;
const MINTS_CHIPS: u8 = 14;
const ENDLESS_KEY: u8 = 15;
const HUGE_STATE: u8 = 16;
const OUT_BUT_LEVEL: u8 = 17;

thread_local! {
    static LAST_TO_SEAL: Cell<Slot> = const { Cell::new(0) };
}

/// Both call a hidden coin, three times over.
#[derive(Clone, Serialize, Deserialize)]
struct Coin<const FLAW: u8> {
    heads: bool,
    round: u32,
    calls: [bool; 2],
    scores: [i64; 2],
    #[serde(skip)]
    bonus: i64,
    ballast: String,
}

#[derive(Serialize, JsonSchema)]
enum Event {
    Heads,
    Tails,
}

fn side(heads: bool) -> Event {
    if heads { Event::Heads } else { Event::Tails }
}

impl<const FLAW: u8> Game for Coin<FLAW> {
    const NAME: &str = "coin";
    const SLOTS: RangeInclusive<usize> = 2..=2;
    const STAGES: &[AnyStage<Self>] = &[stage(Calling)];
    type Options = NoOptions;
    type View = (u32, [i64; 2], bool);
    type Event = Event;

    fn new(_: NoOptions, _: usize, rng: &mut Rng) -> Self {
        Self {
            heads: rng.random(),
            round: 0,
            calls: [false; 2],
            scores: [0; 2],
            bonus: 1,
            ballast: "x".repeat(if FLAW == HUGE_STATE { 1 << 20 } else { 0 }),
        }
    }

    fn view(&self, _: Option<Slot>) -> Self::View {
        (self.round, self.scores, FLAW == LEAKY_VIEW && self.heads)
    }

    fn score(&self, slot: Slot) -> i64 {
        self.scores[slot]
    }

    fn is_out(&self, slot: Slot) -> bool {
        FLAW == OUT_BUT_LEVEL && slot == 1
    }

    fn move_bound(&self) -> u32 {
        20
    }

    fn payouts(&self, _: &[u32], stake: i64) -> Option<Vec<i64>> {
        (FLAW == MINTS_CHIPS).then(|| vec![stake + 1; 2])
    }
}

struct Calling;

impl<const FLAW: u8> Stage<Coin<FLAW>> for Calling {
    const ID: &str = "calling";
    const NEXT: &[&str] = match FLAW {
        EDGE_TO_NOWHERE => &["lunch", FINISHED],
        _ => &[FINISHED],
    };
    const VERBS: &[&str] = &["heads", "tails"];
    type Move = bool;

    fn enter(game: &mut Coin<FLAW>, cx: &mut Context<Coin<FLAW>>) -> Next {
        if FLAW == LEAKY_DEAL {
            cx.emit(None, side(game.heads));
        }
        Next::Stay
    }

    fn awaits(game: &Coin<FLAW>) -> Awaits {
        let alone = FLAW == LEAKY_AWAITS && game.round == 1 && game.heads;
        Awaits::Together(Slots::all(if alone { 1 } else { 2 }))
    }

    fn build(_: &(u32, [i64; 2], bool), ask: &mut Ask) -> Asked<bool> {
        let extra = match FLAW {
            UNDECLARED_VERB => Some("edge"),
            SAME_KEY_TWICE => Some("HEADS"),
            _ => None,
        };
        let verb = ask.pick("verb", ["heads", "tails"].into_iter().chain(extra))?;
        if FLAW == DEAD_END && verb == "tails" {
            ask.pick("which", [0; 0])?;
        }
        if FLAW == ENDLESS_KEY {
            ask.pick("motto", ["x".repeat(1025)])?;
        }
        Ok(verb == "heads")
    }

    fn seal(_: &mut (u32, [i64; 2], bool), heads: bool) -> Option<Event> {
        if FLAW == REMEMBERS_ARRIVAL {
            LAST_TO_SEAL.set(heads.into());
        }
        (FLAW == LEAKY_SEAL).then(|| side(heads))
    }

    fn apply(game: &mut Coin<FLAW>, slot: Slot, heads: bool, _: &mut Context<Coin<FLAW>>) -> Next {
        game.calls[slot] = heads;
        Next::Stay
    }

    fn proceed(game: &mut Coin<FLAW>, cx: &mut Context<Coin<FLAW>>) -> Next {
        game.round += 1;
        match FLAW {
            UNDECLARED_TRANSITION => return Next::To("calling"),
            NEVER_ENDS => game.scores[1] += 1,
            UNSAVED_FIELD => game.scores[0] += game.bonus,
            REMEMBERS_ARRIVAL => game.scores[LAST_TO_SEAL.get()] += 1,
            LEAKY_EVENT => cx.emit(None, side(game.heads)),
            _ => {}
        }
        if game.round < 3 || FLAW == NEVER_ENDS {
            return Next::Stay;
        }
        for slot in 0..2 {
            game.scores[slot] += i64::from(game.calls[slot] == game.heads);
        }
        Next::To(FINISHED)
    }
}

fn verdict<const FLAW: u8>() -> Option<Check> {
    let kit = Kit::<Coin<FLAW>>::new().vary(|game, _, rng| game.heads = rng.random());
    kit.run().err().map(|failure| failure.check)
}

#[test]
fn the_game_without_a_flaw_passes() {
    assert_eq!(verdict::<NONE>(), None);
}

#[test]
fn stray_edges_and_transitions_are_caught() {
    assert_eq!(verdict::<EDGE_TO_NOWHERE>(), Some(Check::Declaration));
    let kit = Kit::<Coin<UNDECLARED_TRANSITION>>::new().vary(|_, _, _| ());
    let message = kit.run().unwrap_err().message;
    assert!(message.starts_with("undeclared transition from calling to calling"));
    assert!(message.contains("with seed 0") && message.contains("stage_changed"));
}

#[test]
fn a_game_that_never_ends_is_caught() {
    assert_eq!(verdict::<NEVER_ENDS>(), Some(Check::MoveBound));
}

#[test]
fn at_its_move_bound_a_game_ranks_its_players() {
    let (rng, events) = (&mut Rng::seed_from_u64(0), &mut Vec::new());
    let mut game = Position::start(
        Coin::<NEVER_ENDS>::new(NoOptions {}, 2, rng),
        2,
        rng,
        events,
    );
    for slot in [0, 1].repeat(20) {
        game.play(slot, &["heads".into()], rng, events).unwrap();
    }
    assert_eq!((game.awaits(), game.places(&[])), (None, vec![2, 1]));
}

#[test]
fn a_move_that_no_client_could_send_is_caught() {
    assert_eq!(verdict::<ENDLESS_KEY>(), Some(Check::Agreement));
}

#[test]
fn listing_that_disagrees_with_validation_is_caught() {
    assert_eq!(verdict::<UNDECLARED_VERB>(), Some(Check::Agreement));
    assert_eq!(verdict::<SAME_KEY_TWICE>(), Some(Check::Agreement));
}

#[test]
fn a_dead_end_is_caught() {
    assert_eq!(verdict::<DEAD_END>(), Some(Check::NoDeadEnd));
    let kit = Kit::<Coin<DEAD_END>>::new().vary(|_, _, _| ());
    let message = kit.run().unwrap_err().message;
    assert!(
        message.starts_with(r#"after ["tails"], slot 0 meets "which""#),
        "{message}"
    );
}

#[test]
fn a_slot_that_is_out_and_could_still_come_first_is_caught() {
    assert_eq!(verdict::<OUT_BUT_LEVEL>(), Some(Check::Elimination));
}

#[test]
fn a_field_that_is_not_saved_is_caught() {
    assert_eq!(verdict::<UNSAVED_FIELD>(), Some(Check::SaveAndLoad));
}

#[test]
fn a_state_that_a_server_would_not_store_is_caught() {
    assert_eq!(verdict::<HUGE_STATE>(), Some(Check::SaveAndLoad));
}

#[test]
fn sealed_moves_whose_order_matters_are_caught() {
    assert_eq!(verdict::<REMEMBERS_ARRIVAL>(), Some(Check::SealedOrder));
}

#[test]
fn every_kind_of_leak_is_caught() {
    assert_eq!(verdict::<LEAKY_VIEW>(), Some(Check::Secrets));
    assert_eq!(verdict::<LEAKY_EVENT>(), Some(Check::Secrets));
    assert_eq!(verdict::<LEAKY_DEAL>(), Some(Check::Secrets));
    assert_eq!(verdict::<LEAKY_AWAITS>(), Some(Check::Secrets));
    assert_eq!(verdict::<LEAKY_SEAL>(), Some(Check::Secrets));
}

#[test]
fn secrets_that_cannot_be_varied_are_not_passed_in_silence() {
    let failure = Kit::<Coin<NONE>>::new().run().unwrap_err();
    assert!(failure.message.contains("`Kit::vary`"));
}

#[test]
fn payouts_that_do_not_add_up_are_caught() {
    assert_eq!(verdict::<MINTS_CHIPS>(), Some(Check::NoPanic));
}
