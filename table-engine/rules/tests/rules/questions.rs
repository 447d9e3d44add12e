//! Text, amounts, and questions with very many options.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use croupier_rules::kit::{self, Kit};
use croupier_rules::prelude::*;
use croupier_rules::{Level, Match, MoveError, Position};

use crate::samples::{Clues, Market};

fn at<G: Game<Options = NoOptions>>(slots: usize, stage: &str) -> Position<G> {
    let game = G::new(NoOptions {}, slots, &mut Rng::seed_from_u64(0));
    Position::at(game, slots, stage)
}

/// The answer as the game spells it, or the rule that refuses it.
fn read(game: &dyn Match, verb: &str, typed: &str) -> Result<String, &'static str> {
    match game.validate(0, &[verb.into(), typed.into()]) {
        Ok(mut keys) => Ok(keys.remove(1)),
        Err(MoveError::Illegal(reason)) => Err(reason.rule),
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn the_samples_pass_the_kit() {
    kit::check::<Clues>();
    let wish = r#"{"good": "ore", "note": "hush"}"#;
    Kit::<Market>::new().playouts(6).setups([wish]).check();
}

#[test]
fn text_is_cleaned_and_counted_in_characters_of_any_script() {
    let game = at::<Clues>(4, "hinting");
    for (typed, expected) in [
        (" Deep\t sea\r\n", Ok("Deep sea")),
        ("Zoe\u{308}", Ok("Zoë")),
        ("将棋指し将棋指し将棋指し", Ok("将棋指し将棋指し将棋指し")),
        ("将棋指し将棋指し将棋指しが", Err("text_length")),
        (" ", Err("text_length")),
        ("a\u{202E}b", Err("text_characters")),
        ("\u{3164}", Err("text_characters")),
        ("Forest", Err("on_the_table")),
    ] {
        assert_eq!(read(&game, "clue", typed), expected.map(String::from));
    }
}

#[test]
fn bots_and_lists_use_the_samples_that_pass() {
    let game = at::<Clues>(4, "hinting");
    let list = game.list_moves(0, 100).unwrap();
    assert!(
        list.truncated
            && list
                .moves
                .iter()
                .map(|keys| &keys[1])
                .eq(["ship", "light", "дерево"])
    );
    for level in [Level::Random, Level::Simple] {
        let chosen = (0..30).map(|seed| game.think(0, level).unwrap()(seed, 1.0));
        assert_eq!(
            BTreeSet::from_iter(chosen),
            BTreeSet::from_iter(list.moves.clone())
        );
    }
}

#[test]
fn amounts_are_one_key_in_any_order_and_must_add_up() {
    let game = at::<Market>(2, "acting");
    for (typed, expected) in [
        (" WOOL : 1 ,wood:1, ore:0", Ok("wood:1,wool:1")),
        ("wood:1", Err("wrong_total")),
        ("none", Err("wrong_total")),
        ("wood:2", Err("out_of_range")),
        ("wood:1,wood:1", Err("chosen_twice")),
        ("tea:2", Err("not_on_offer")),
        ("wood:-1", Err("not_an_amount")),
    ] {
        assert_eq!(read(&game, "discard", typed), expected.map(String::from));
    }
    let list = game.list_moves(0, 100).unwrap().moves.into_iter();
    let discards = list
        .filter(|keys| keys[0] == "discard")
        .map(|keys| keys[1].clone());
    assert!(discards.eq(["ore:1,wool:1", "wood:1,wool:1", "wood:1,ore:1"]));
}

static OPTIONS_MADE: AtomicU64 = AtomicU64::new(0);

/// Twenty moves, each of one word among 2,000 and then a number.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Vast(usize);

impl Game for Vast {
    const NAME: &str = "vast";
    const SLOTS: RangeInclusive<usize> = 2..=2;
    const STAGES: &[AnyStage<Self>] = &[stage(Naming)];
    type Options = NoOptions;
    type View = Self;
    type Event = ();

    fn new(_: NoOptions, _: usize, _: &mut Rng) -> Self {
        Self(0)
    }

    fn view(&self, _: Option<Slot>) -> Self {
        self.clone()
    }

    fn score(&self, _: Slot) -> i64 {
        0
    }
}

struct Naming;

impl Stage<Vast> for Naming {
    const ID: &str = "naming";
    const NEXT: &[&str] = &[FINISHED];
    const VERBS: &[&str] = &["name"];
    type Move = (u32, i64);

    fn awaits(game: &Vast) -> Awaits {
        Awaits::Turn(game.0 % 2)
    }

    fn build(_: &Vast, ask: &mut Ask) -> Asked<(u32, i64)> {
        ask.pick("verb", Self::VERBS)?;
        let made = Cell::new(0);
        let word = ask.pick("word", (0..2_000).inspect(|_| made.update(|n| n + 1)));
        OPTIONS_MADE.fetch_add(made.get(), Relaxed);
        Ok((word?, ask.number("count", 0..=9)?))
    }

    fn apply(game: &mut Vast, _: Slot, _: (u32, i64), _: &mut Context<Vast>) -> Next {
        game.0 += 1;
        if game.0 == 20 {
            Next::To(FINISHED)
        } else {
            Next::Stay
        }
    }
}

/// Rating 4,000 moves at each of the simple bot's 160 decisions would make 1.3 billion.
#[test]
fn the_kit_does_bounded_work_on_large_questions() {
    kit::check::<Vast>();
    let made = OPTIONS_MADE.load(Relaxed);
    assert!(made < 60_000_000, "{made}");
}
