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
fn with_no_effort_the_strong_bot_plays_as_the_simple_one() {
    let (game, rng) = (&mut *start("backgammon", "", 2, 1), &mut rng(1));
    while let Some(slot) = game.awaits().unwrap().slots().iter().next() {
        let after = |level| {
            let mut copy = catalog()
                .get("backgammon")
                .unwrap()
                .load(&saved(game))
                .unwrap();
            let keys = game.think(slot, level).unwrap()(9, 0.0);
            play(&mut *copy, slot, &keys.join(" "));
            view(&*copy, None)["checkers"].clone()
        };
        assert_eq!(after(Level::Strong), after(Level::Simple));
        step(game, Level::Simple, rng);
    }
}

#[test]
fn the_simple_bot_beats_the_random_one_in_every_game() {
    for (game, options) in [
        ("hearts", r#"{"max_hands": 2}"#),
        ("backgammon", ""),
        ("dice", ""),
    ] {
        let rules = catalog().get(game).unwrap();
        let mut bots = vec![Level::Random; *rules.slots().start()];
        bots[0] = Level::Simple;
        let mut arena = Arena::new(rules, options, &bots, 1);
        for _ in 0..20 {
            arena.play_deal(|_, job, seed| job(seed, 1.0)).unwrap();
        }
        let (wins, even) = (arena.standings()[0].wins, 1.0 / bots.len() as f64);
        assert!(wins.mean - 2.0 * wins.error > even, "{game}: {wins:?}");
    }
}

#[test]
fn no_bot_gives_up_a_single_game_of_backgammon_by_passing_a_double() {
    let mut doubles = 0;
    for seed in 0..20 {
        let (game, rng) = (&mut *start("backgammon", "", 2, seed), &mut rng(seed));
        while let Some(slot) = game
            .awaits()
            .and_then(|awaits| awaits.slots().iter().next())
        {
            if game.stage() == "doubled" {
                doubles += 1;
                for level in [Level::Simple, Level::Strong] {
                    assert_eq!(game.think(slot, level).unwrap()(seed, 1.0), ["take"]);
                }
            }
            step(game, Level::Simple, rng);
        }
    }
    assert!(doubles >= 10, "{doubles}");
}
