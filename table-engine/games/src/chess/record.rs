//! The record of a game, in Portable Game Notation.

use cozy_chess::{Board, Color};
use croupier_rules::prelude::*;

use super::{Ending, Fen};

/// A PGN that lacks only its result. It grows at its end alone, so a move stores little.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record(String);

impl Record {
    pub fn from_position(start: &Fen) -> Self {
        match *start == Fen::default() {
            true => Self::default(),
            false => Self(format!("[SetUp \"1\"]\n[FEN \"{start}\"]\n\n")),
        }
    }

    /// Adds a move that is made on `board`.
    pub fn push(&mut self, board: &Board, san: &str) {
        let number = board.fullmove_number();
        let is_first = !self.0.ends_with(' ');
        self.0 += &match board.side_to_move() {
            Color::White => format!("{number}. {san} "),
            Color::Black if is_first => format!("{number}... {san} "),
            Color::Black => format!("{san} "),
        };
    }

    pub fn pgn(&self, ending: Option<Ending>) -> String {
        let result = match ending.map(|ending| ending.winner) {
            None => "*",
            Some(None) => "1/2-1/2",
            Some(Some(0)) => "1-0",
            Some(Some(_)) => "0-1",
        };
        format!("{}{result}", self.0)
    }
}
