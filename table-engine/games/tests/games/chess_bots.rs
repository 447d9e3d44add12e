use croupier_rules::{Level, Match};

use crate::chess::at;
use crate::support::*;

fn choice(fen: &str, level: Level) -> String {
    at(fen).think(0, level).unwrap()(1, 1.0).join(" ")
}

#[test]
fn both_bots_give_mate_and_leave_a_defended_pawn_alone() {
    for level in [Level::Simple, Level::Strong] {
        assert_eq!(choice("6k1/5ppp/8/8/8/8/8/R3K3 w - -", level), "move a1 a8");
        let greedy = choice("6k1/8/2p5/3p4/8/8/8/3QK3 w - -", level);
        assert_ne!(greedy, "move d1 d5");
    }
}

#[test]
fn only_the_strong_bot_gives_up_its_queen_for_a_mate_in_two() {
    let smothered = "5r1k/6pp/7N/8/8/1Q6/8/6K1 w - -";
    assert_eq!(choice(smothered, Level::Strong), "move b3 g8");
    assert_ne!(choice(smothered, Level::Simple), "move b3 g8");
}

#[test]
fn the_strong_bot_mates_with_a_queen() {
    let (game, rng) = (&mut at("8/8/8/4k3/8/8/8/1Q2K3 w - -"), &mut rng(1));
    for level in [Level::Strong, Level::Simple].into_iter().cycle() {
        if step(game, level, rng).is_none() {
            break;
        }
    }
    assert_eq!(view(game, None)["ending"]["cause"], "checkmate");
}
