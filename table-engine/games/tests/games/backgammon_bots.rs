use croupier_games::backgammon::Cube;
use croupier_games::{Backgammon, catalog};
use croupier_rules::arena::Arena;
use croupier_rules::{Level, Match, Position};

use crate::backgammon::{side, state};
use crate::support::*;

/// Slot 0 is on turn.
fn game(target: u32, scores: [u32; 2], own: &[usize], rival: &[usize]) -> Backgammon {
    let mut game = state(target);
    (game.scores, game.checkers) = (scores, [side(own), side(rival)]);
    game
}

fn choice(game: &Backgammon, stage: &str, level: Level) -> String {
    let position = Position::at(game.clone(), 2, stage);
    let slot = position.awaits().unwrap().slots().iter().next().unwrap();
    position.think(slot, level).unwrap()(1, 1.0).join(" ")
}

/// Slot 0's checkers once the strong bot has played these dice.
fn played(game: &Backgammon, dice: [u8; 2]) -> [u8; 26] {
    let mut game = game.clone();
    game.dice = Some(dice);
    let keys = choice(&game, "moving", Level::Strong);
    let mut position = Position::at(game, 2, "moving");
    play(&mut position, 0, &keys);
    position.game().checkers[0]
}

#[test]
fn the_strong_bot_makes_the_points_that_the_opening_rolls_offer() {
    for (dice, point) in [([3, 1], 5), ([4, 2], 4), ([6, 1], 7), ([5, 3], 3)] {
        assert_eq!(played(&state(1), dice)[point], 2, "{dice:?}");
    }
}

#[test]
fn the_strong_bot_saves_a_gammon() {
    // The rival is off next turn. Only 7/6 with the 1 lets the 2 bear a checker off.
    let own = [[7, 2].as_slice(), &[5; 13]].concat();
    assert_eq!(played(&game(1, [0, 0], &own, &[1]), [2, 1])[0], 1);
}

#[test]
fn on_the_last_roll_the_strong_bot_doubles_as_a_favourite_and_takes_with_a_quarter() {
    // Of 36 rolls, 17 bear off from 4 and 3, 23 from 4 and 2, 26 from 2 and 2, and 34 from 3 and 1.
    for (own, action, answer) in [
        ([4, 3], "roll", "take"),
        ([4, 2], "double", "take"),
        ([2, 2], "double", "take"),
        ([3, 1], "double", "pass"),
    ] {
        let game = game(25, [0, 0], &own, &[1]);
        assert_eq!(choice(&game, "rolling", Level::Strong), action, "{own:?}");
        assert_eq!(choice(&game, "doubled", Level::Strong), answer, "{own:?}");
    }
}

#[test]
fn the_score_changes_what_the_strong_bot_takes() {
    // A take wins 10 times in 36. A pass at 2-away, 2-away keeps nearly a third of the match.
    let game = game(7, [5, 5], &[2, 2], &[1]);
    assert_eq!(choice(&game, "doubled", Level::Strong), "pass");
}

#[test]
fn after_the_crawford_game_the_strong_bot_doubles_at_once_when_it_trails() {
    let mut game = state(7);
    assert_eq!(choice(&game, "rolling", Level::Strong), "roll");
    for behind in [1, 3, 5] {
        game.scores = [behind, 6];
        assert_eq!(
            choice(&game, "rolling", Level::Strong),
            "double",
            "{behind}"
        );
    }
}

#[test]
fn no_bot_offers_a_double_that_cannot_gain() {
    for (target, scores, value, action) in [
        (1, [0, 0], 2, "double"),
        (1, [0, 0], 4, "roll"),
        (7, [4, 0], 2, "double"),
        (7, [5, 0], 2, "roll"),
        (7, [6, 3], 1, "roll"),
    ] {
        let mut game = game(target, scores, &[5, 4, 3, 2], &[6, 6, 5, 5, 4]);
        let owner = (value > 1).then_some(0);
        game.cube = Cube { value, owner };
        for level in [Level::Simple, Level::Strong] {
            let chosen = choice(&game, "rolling", level);
            assert_eq!(
                chosen, action,
                "{level:?} at {scores:?} of {target}, cube {value}"
            );
        }
    }
}

#[test]
fn the_strong_bot_beats_the_simple_one_even_with_no_effort() {
    let rules = catalog().get("backgammon").unwrap();
    let mut arena = Arena::new(&*rules, "", &[Level::Strong, Level::Simple], 1);
    for _ in 0..40 {
        arena.play_deal(|_, job, seed| job(seed, 0.0)).unwrap();
    }
    let wins = arena.standings()[0].wins;
    assert!(wins.mean - 2.0 * wins.error > 0.5, "{wins:?}");
}

#[test]
fn no_bot_gives_up_a_single_game_by_passing_a_double() {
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
