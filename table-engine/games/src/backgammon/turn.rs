//! A whole turn, built checker by checker.

use std::fmt;
use std::str::FromStr;

use croupier_rules::prelude::*;
use smallvec::SmallVec;

use super::board::{BAR, Board, CHECKERS, OFF, Step};
use crate::bits;

pub type Steps = SmallVec<[Step; 4]>;

/// A point as a key.
#[derive(Clone, Copy)]
struct Point(usize);

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            OFF => f.write_str("off"),
            BAR => f.write_str("bar"),
            point => point.fmt(f),
        }
    }
}

impl FromStr for Point {
    type Err = ();

    fn from_str(key: &str) -> Result<Self, ()> {
        let mut points = (OFF..=BAR).map(Self);
        points.find(|point| point.to_string() == key).ok_or(())
    }
}

/// A turn, whole or in part.
pub struct Turn {
    pub board: Board,
    pub steps: Steps,
    /// The lower die and the higher.
    dice: [usize; 2],
    /// How many times each may still be played.
    uses: [u8; 2],
}

/// Turns that end in the same position are the same move.
impl PartialEq for Turn {
    fn eq(&self, other: &Self) -> bool {
        self.board == other.board
    }
}

impl Turn {
    pub fn new(board: Board, [a, b]: [u8; 2]) -> Self {
        Self {
            board,
            steps: Steps::new(),
            dice: [a.min(b).into(), a.max(b).into()],
            uses: if a == b { [4, 0] } else { [1, 1] },
        }
    }

    pub fn is_complete(&self) -> bool {
        self.possible() == [0, 0]
    }

    pub fn build(mut self, ask: &mut Ask) -> Asked<Self> {
        while !self.is_complete() {
            let allowed = self.allowed();
            let sources = bits(allowed[0] | allowed[1]).map(Point);
            let from = ask.pick("from", sources);
            let Point(from) = from.because(|Point(from)| self.why_not_from(from))?;
            let [low, high] = [0, 1].map(|die| {
                let to = from.saturating_sub(self.dice[die]);
                (allowed[die] >> from & 1 == 1).then_some(to)
            });
            // Where both dice bear the checker off, it makes no difference which is spent.
            let targets = low.into_iter().chain(high.filter(|_| high != low));
            let to = ask.pick("to", targets.map(Point));
            let Point(to) = to.because(|Point(to)| self.why_not_to(from, to))?;
            let die = usize::from(low != Some(to));
            self.uses[die] -= 1;
            self.steps.push(self.board.step(from, self.dice[die]));
        }
        Ok(self)
    }

    /// The points from which each die could be played, were it the only one.
    fn possible(&self) -> [u32; 2] {
        [0, 1].map(|die| match self.uses[die] {
            0 => 0,
            _ => self.board.sources(self.dice[die]),
        })
    }

    /// The points from which each die may be played. Only the first of two different dice needs a
    /// look ahead, since one move of a double never makes another impossible.
    fn allowed(&self) -> [u32; 2] {
        let possible = self.possible();
        if self.uses != [1, 1] {
            return possible;
        }
        match [0, 1].map(|die| self.leaving_the_other(die, possible[die])) {
            [0, 0] if possible[1] != 0 => [0, possible[1]],
            [0, 0] => possible,
            both => both,
        }
    }

    fn leaving_the_other(&self, die: usize, sources: u32) -> u32 {
        let other = self.dice[1 - die];
        let leaves_it = |&from: &usize| {
            let mut board = self.board;
            board.step(from, self.dice[die]);
            // The last checker may go straight off, unless the longer way would hit.
            let won = board.own[OFF] == CHECKERS;
            board.sources(other) != 0 || won && board.rival[BAR - from.saturating_sub(other)] != 1
        };
        (bits(sources).filter(leaves_it)).fold(0, |mask, from| mask | 1 << from)
    }

    fn why_not_from(&self, from: usize) -> Option<Reason> {
        let [low, high] = self.possible();
        let (rule, message) = if self.board.own[BAR] > 0 {
            ("must_enter_first", "you must enter from the bar first")
        } else if from == OFF || self.board.own[from] == 0 {
            ("no_checker_there", "you have no checker to move there")
        } else if (low | high) >> from & 1 == 0 {
            ("checker_cannot_move", "that checker cannot use these dice")
        } else {
            return Some(self.wastes_a_die());
        };
        Some(Reason::new(rule, message))
    }

    fn why_not_to(&self, from: usize, to: usize) -> Option<Reason> {
        let reaches =
            |&die: &usize| self.uses[die] > 0 && from.saturating_sub(self.dice[die]) == to;
        let (rule, message) = match (0..2).find(reaches) {
            None => (
                "no_such_die",
                "no die goes that far: move one die at a time",
            ),
            Some(die) if self.possible()[die] >> from & 1 == 1 => return Some(self.wastes_a_die()),
            _ if to != OFF && !self.board.is_open(to) => ("point_blocked", "that point is blocked"),
            _ if !self.board.is_all_home() => {
                ("not_all_home", "bring every checker home to bear off")
            }
            _ => ("higher_checker_first", "a checker is on a higher point"),
        };
        Some(Reason::new(rule, message))
    }

    fn wastes_a_die(&self) -> Reason {
        let possible = self.possible();
        match (0..2).any(|die| self.leaving_the_other(die, possible[die]) != 0) {
            true => Reason::new("must_play_both_dice", "you must play both dice"),
            false => Reason::new("must_play_larger_die", "you must play the larger die"),
        }
    }
}
