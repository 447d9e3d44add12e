use croupier_games::{Hearts, catalog};
use croupier_rules::arena::Arena;
use croupier_rules::prelude::*;
use croupier_rules::{Level, Match, Position};

use crate::support::*;

#[test]
fn states_that_look_the_same_get_the_same_move_and_thinking_changes_nothing() {
    let rng = &mut rng(5);
    let state = Hearts::new(Default::default(), 4, rng);
    let mut game = Position::start(state, 4, rng, &mut Vec::new());
    let mut differed = 0;
    while let Some(slot) = game.awaits().unwrap().slots().iter().next() {
        let lookalike = Hearts::sample(&game.view(Some(slot)), slot, rng).unwrap();
        let lookalike = Position::at(lookalike, 4, game.stage());
        let hands = |game: &Position<Hearts>| [0, 1, 2, 3].map(|s| game.game().view(Some(s)).hand);
        differed += u32::from(hands(&lookalike) != hands(&game));
        let before = saved(&game);
        for level in [Level::Random, Level::Simple, Level::Strong] {
            let think = |game: &Position<Hearts>| game.think(slot, level).unwrap()(42, 0.1);
            assert_eq!(think(&game), think(&lookalike), "{level:?}");
        }
        assert_eq!(saved(&game), before);
        step(&mut game, Level::Random, rng);
    }
    assert!(differed > 40, "the hidden hands differed {differed} times");
}

#[test]
fn with_no_effort_the_search_plays_as_the_simple_bot() {
    let options = r#"{"max_hands": 1}"#;
    let (game, rng) = (&mut *start("hearts", options, 4, 1), &mut rng(1));
    while let Some(slot) = game.awaits().and_then(|a| a.slots().iter().next()) {
        let think = |level| game.think(slot, level).unwrap()(9, 0.0);
        assert_eq!(think(Level::Strong), think(Level::Simple));
        step(game, Level::Simple, rng);
    }
}

#[test]
fn the_simple_bot_beats_the_random_one_in_every_game() {
    for (game, options) in [
        ("hearts", r#"{"max_hands": 2}"#),
        ("backgammon", ""),
        ("dice", ""),
        ("spades", r#"{"max_hands": 1}"#),
    ] {
        let rules = catalog().get(game).unwrap();
        let mut bots = vec![Level::Random; *rules.slots().start()];
        bots[0] = Level::Simple;
        let mut arena = Arena::new(&*rules, options, &bots, 1);
        for _ in 0..20 {
            arena.play_deal(|_, job, seed| job(seed, 1.0)).unwrap();
        }
        let (wins, even) = (arena.standings()[0].wins, 1.0 / bots.len() as f64);
        assert!(wins.mean - 2.0 * wins.error > even, "{game}: {wins:?}");
    }
}

/// The lead of team 0 after one hand, in which it plays its last six cards at this level.
fn lead_at_spades(deal: u64, level: Level) -> i64 {
    let (game, rng) = (
        &mut *start("spades", r#"{"max_hands": 1}"#, 4, deal),
        &mut rng(deal),
    );
    while let Some(slot) = game.awaits().and_then(Awaits::turn) {
        let is_late = view(game, None)["hand_sizes"][slot].as_u64() <= Some(6);
        let level = if is_late && slot % 2 == 0 {
            level
        } else {
            Level::Simple
        };
        let keys = game.think(slot, level).unwrap()(rng.random(), 0.05);
        game.play(slot, &keys, rng, &mut Vec::new()).unwrap();
    }
    game.score(0) - game.score(1)
}

/// Most of a hand's luck is the same on both sides of this comparison, so few deals are enough.
#[test]
fn strong_partners_get_more_out_of_the_same_ending_at_spades() {
    let gain = |deal| lead_at_spades(deal, Level::Strong) - lead_at_spades(deal, Level::Simple);
    let gains: Vec<i64> = (0..40).map(gain).collect();
    let count = |sign| gains.iter().filter(|gain| gain.signum() == sign).count();
    assert!(
        gains.iter().sum::<i64>() > 0 && count(1) > count(-1),
        "{gains:?}"
    );
}

#[test]
fn each_bot_of_chess_beats_the_one_below_with_both_colours() {
    use Level::{Random, Simple, Strong};
    for bots in [[Simple, Random], [Strong, Simple]] {
        let chess = catalog().get("chess").unwrap();
        let mut arena = Arena::new(&*chess, "", &bots, 1);
        arena.play_deal(|_, job, seed| job(seed, 0.0)).unwrap();
        assert_eq!(arena.standings()[0].wins.mean, 1.0, "{bots:?}");
    }
}
