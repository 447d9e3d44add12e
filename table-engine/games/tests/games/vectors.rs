//! The rules against OpenSpiel's answers: see vectors/README.md.

use std::collections::BTreeSet;
use std::path::PathBuf;

use croupier_games::cards::Card;
use croupier_games::hearts::{self, Direction};
use croupier_games::{Backgammon, Hearts, backgammon};
use croupier_rules::prelude::*;
use croupier_rules::{Match, Position};
use serde::de::DeserializeOwned;

use crate::support::{play, rng};

fn cases<T: DeserializeOwned>(file: &str) -> Vec<T> {
    let committed = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/games/vectors");
    let folder = std::env::var_os("CROUPIER_VECTORS").unwrap_or(committed.into());
    let path = PathBuf::from(folder).join(file);
    let text = std::fs::read_to_string(&path).unwrap_or_else(|e| panic!("{path:?}: {e}"));
    let lines = text.lines().map(|line| serde_json::from_str(line).unwrap());
    let cases: Vec<T> = lines.collect();
    assert!(!cases.is_empty(), "{path:?} is empty");
    println!("{} cases in {path:?}", cases.len());
    cases
}

#[derive(Deserialize)]
struct Deal {
    hands: [Vec<Card>; 4],
    direction: Direction,
    passes: Vec<Vec<String>>,
    plays: Vec<Play>,
    points: [u32; 4],
}

#[derive(Deserialize)]
struct Play {
    seat: Slot,
    card: String,
    legal: Vec<String>,
}

#[test]
fn hearts_agrees_with_the_vectors() {
    for (line, deal) in (1..).zip(cases::<Deal>("hearts.jsonl")) {
        let options = hearts::Options {
            queen_breaks_hearts: true,
            ..Default::default()
        };
        let hands = deal.hands.map(|hand| hand.into_iter().collect());
        let (number, stage) = match deal.direction {
            Direction::Left => (1, "passing"),
            Direction::Right => (2, "passing"),
            Direction::Across => (3, "passing"),
            Direction::None => (4, "playing"),
        };
        let state = Hearts::new(options, 4, &mut rng(0)).with_deal(number, hands);
        let mut game = Position::at(state, 4, stage);
        for (slot, cards) in deal.passes.iter().enumerate() {
            if !cards.is_empty() {
                play(&mut game, slot, &format!("pass {}", cards.join(" ")));
            }
        }
        for Play { seat, card, legal } in deal.plays {
            assert_eq!(game.awaits(), Some(Awaits::Turn(seat)), "line {line}");
            let moves = game.list_moves(seat, 100).unwrap().moves;
            let cards: Vec<_> = moves.iter().map(|keys| keys[1].clone()).collect();
            assert_eq!(cards, legal, "line {line}, before {card}");
            play(&mut game, seat, &format!("play {card}"));
        }
        assert_eq!(game.view(None).scores, deal.points, "line {line}");
    }
}

type Board = [i8; 28];

#[derive(Deserialize)]
struct Roll {
    board: Board,
    dice: [u8; 2],
    results: BTreeSet<Board>,
}

fn sides(board: &Board) -> [backgammon::Side; 2] {
    let mut own: backgammon::Side = std::array::from_fn(|at| board[at].max(0) as u8);
    let mut rival: backgammon::Side = std::array::from_fn(|at| (-board[25 - at]).max(0) as u8);
    (own[0], rival[0], rival[25]) = (board[26] as u8, board[27] as u8, board[0] as u8);
    [own, rival]
}

#[test]
fn backgammon_reaches_the_positions_of_the_vectors() {
    for (line, roll) in (1..).zip(cases::<Roll>("backgammon.jsonl")) {
        let mut state = Backgammon::new(Default::default(), 2, &mut rng(0));
        (state.checkers, state.dice) = (sides(&roll.board), Some(roll.dice));
        let game = Position::at(state, 2, "moving");
        let after = |keys: &Vec<String>| {
            let mut game = game.clone();
            play(&mut game, 0, &keys.join(" "));
            game.game().checkers
        };
        let moves = game.list_moves(0, usize::MAX).unwrap().moves;
        let reached: BTreeSet<_> = moves.iter().map(after).collect();
        let expected: BTreeSet<_> = roll.results.iter().map(sides).collect();
        assert_eq!(reached, expected, "line {line}");
    }
}
