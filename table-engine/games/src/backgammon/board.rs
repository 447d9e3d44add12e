//! Checkers, and where one die can take them.

use croupier_rules::prelude::*;

use super::WinKind;

/// One side's checkers by its own count: borne off at 0, points 1 to 24, and the bar at 25.
pub type Side = [u8; 26];

pub const OFF: usize = 0;
pub const BAR: usize = 25;
pub const CHECKERS: u8 = 15;
pub const START: Side = [
    0, 0, 0, 0, 0, 0, 5, 0, 3, 0, 0, 0, 0, 5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0,
];

pub const POINTS: u32 = span(1, 24);
pub const HOME: u32 = span(1, 6);

/// A mask of the points from `first` to `last`. In a mask, bit `n` stands for point `n`.
pub const fn span(first: usize, last: usize) -> u32 {
    (2 << last) - (1 << first)
}

/// Where `side` has at least `count` checkers, on the board or the bar.
pub fn holding(side: &Side, count: u8) -> u32 {
    (1..=BAR).fold(0, |mask, at| mask | u32::from(side[at] >= count) << at)
}

/// A mask as the other side counts the points.
pub fn mirrored(mask: u32) -> u32 {
    mask.reverse_bits() >> (31 - BAR)
}

/// The pips that a side needs to bear everything off.
pub fn pips(side: &Side) -> u32 {
    (0..).zip(side).map(|(at, &n)| at * u32::from(n)).sum()
}

/// One die's move, as the mover counts: 25 is the bar, and 0 is off.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    pub from: u8,
    pub to: u8,
    pub hit: bool,
}

/// The board from the mover's side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Board {
    pub own: Side,
    pub rival: Side,
    /// Where the mover has checkers.
    occupied: u32,
    /// The points that the rival does not block, which a turn cannot change.
    open: u32,
}

impl Board {
    pub fn new(own: Side, rival: Side) -> Self {
        Self {
            own,
            rival,
            occupied: holding(&own, 1),
            open: POINTS & !mirrored(holding(&rival, 2)),
        }
    }

    /// The board from the rival's side.
    pub fn reversed(&self) -> Self {
        Self::new(self.rival, self.own)
    }

    pub fn is_open(&self, point: usize) -> bool {
        self.open >> point & 1 == 1
    }

    pub fn is_all_home(&self) -> bool {
        self.occupied < 1 << 7
    }

    /// The points from which `die` can be played.
    pub fn sources(&self, die: usize) -> u32 {
        if self.own[BAR] > 0 {
            return 1 << BAR & self.open << die;
        }
        let inside = self.occupied & self.open << die;
        match self.occupied.checked_ilog2() {
            Some(highest) if self.is_all_home() => {
                inside | self.occupied & 1 << die.min(highest as usize)
            }
            _ => inside,
        }
    }

    pub fn step(&mut self, from: usize, die: usize) -> Step {
        let to = from.saturating_sub(die);
        self.own[from] -= 1;
        self.own[to] += 1;
        self.occupied &= !(u32::from(self.own[from] == 0) << from);
        self.occupied |= 1 << to & POINTS;
        let hit = to != OFF && self.rival[BAR - to] == 1;
        if hit {
            self.rival[BAR - to] = 0;
            self.rival[BAR] += 1;
        }
        let (from, to) = (from as u8, to as u8);
        Step { from, to, hit }
    }

    /// How the mover has won, if every checker is off.
    pub fn win(&self) -> Option<WinKind> {
        let trapped = || self.rival[19..].iter().any(|&count| count > 0);
        (self.own[OFF] == CHECKERS).then(|| match self.rival[OFF] {
            0 if trapped() => WinKind::Backgammon,
            0 => WinKind::Gammon,
            _ => WinKind::Single,
        })
    }
}
