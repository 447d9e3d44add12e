//! What the networks are told of a position: where the checkers are, and the things that a player
//! would count. Any change here calls for training afresh.

use croupier_rules::network::Input;

use super::plays::ROLLS;
use crate::backgammon::board::{
    BAR, CHECKERS, HOME, OFF, POINTS, Side, holding, mirrored, pips, span,
};
use crate::bits;

/// For each point and the bar: one, two, three or more checkers, and how many more than four.
const PER_POINT: usize = 5;
const CHECKER_INPUTS: usize = BAR * PER_POINT + CHECKERS as usize;
const RACE_COUNTS: usize = 4;
const CONTACT_COUNTS: usize = 13;
pub const RACE_INPUTS: u16 = 2 * (CHECKER_INPUTS + RACE_COUNTS) as u16 + 1;
pub const CONTACT_INPUTS: u16 = RACE_INPUTS + 2 * CONTACT_COUNTS as u16;

/// How many rolls in 36 take a checker five or more pips on. The index is a mask of the blocked
/// points among the twelve ahead of it, with the nearest in the highest bit.
static ESCAPES: [u8; 1 << 12] = {
    let mut escapes = [0; 1 << 12];
    let mut index = 0;
    while index < ROLLS.len() << 12 {
        let (blocks, ([a, b], ways)) = (index / ROLLS.len(), ROLLS[index % ROLLS.len()]);
        let open = !blocks;
        let first = open >> (12 - a) | open >> (12 - b);
        if a + b >= 5 && first & open >> (12 - a - b) & 1 == 1 {
            escapes[blocks] += ways;
        }
        index += 1;
    }
    escapes
};

/// A position's inputs, with the side that is about to roll first.
pub struct Inputs {
    /// No checker can be hit or blocked any more.
    pub is_race: bool,
    /// Zeros are left out. A side's checkers make at most 16 inputs.
    list: [Input; 2 * (16 + RACE_COUNTS + CONTACT_COUNTS) + 2],
    len: usize,
    next_index: usize,
}

/// A side, with masks of where it has a checker and where it holds a point.
struct Army<'a> {
    side: &'a Side,
    checkers: u32,
    points: u32,
    pips: f32,
}

impl Inputs {
    /// Both sides must have a checker left.
    pub fn of(roller: &Side, waiter: &Side) -> Self {
        let [roller, waiter] = [roller, waiter].map(Army::new);
        let mut inputs = Self {
            is_race: roller.rearmost() + waiter.rearmost() < BAR,
            list: [(0, 0.0); _],
            len: 0,
            next_index: 0,
        };
        for army in [&roller, &waiter] {
            inputs.add_checkers(army);
            inputs.add(army.race_counts());
        }
        // The spread of a race grows with the root of its length.
        let spread = 3.0 * (roller.pips + waiter.pips).sqrt();
        inputs.add([(waiter.pips - roller.pips + 4.0) / spread]);
        if !inputs.is_race {
            inputs.add(roller.contact_counts(&waiter));
            inputs.add(waiter.contact_counts(&roller));
        }
        inputs
    }

    pub fn list(&self) -> &[Input] {
        &self.list[..self.len]
    }

    fn set(&mut self, offset: usize, value: f32) {
        self.list[self.len] = ((self.next_index + offset) as u32, value);
        self.len += usize::from(value != 0.0);
    }

    fn add<const N: usize>(&mut self, values: [f32; N]) {
        (0..N).for_each(|offset| self.set(offset, values[offset]));
        self.next_index += N;
    }

    fn add_checkers(&mut self, army: &Army) {
        for point in bits(army.checkers) {
            let (first, count) = ((point - 1) * PER_POINT, army.side[point]);
            self.set(first + usize::from(count.min(4)) - 1, 1.0);
            self.set(first + 4, f32::from(count.saturating_sub(4)) / 2.0);
        }
        self.set(BAR * PER_POINT + usize::from(army.side[OFF]), 1.0);
        self.next_index += CHECKER_INPUTS;
    }
}

impl<'a> Army<'a> {
    fn new(side: &'a Side) -> Self {
        Self {
            side,
            checkers: holding(side, 1),
            points: holding(side, 2) & POINTS,
            pips: pips(side) as f32,
        }
    }

    fn rearmost(&self) -> usize {
        self.checkers.ilog2() as usize
    }

    /// Adds up `each` over the checkers on the points of `mask`.
    fn total(&self, mask: u32, each: impl Fn(usize) -> usize) -> f32 {
        let on = |point: usize| usize::from(self.side[point]) * each(point);
        bits(self.checkers & mask).map(on).sum::<usize>() as f32
    }

    fn race_counts(&self) -> [f32; RACE_COUNTS] {
        [
            self.pips / 100.0,
            f32::from(self.side[OFF]) / 8.0,
            // The pips and the crossings of quarters that bring everything home.
            self.total(!HOME, |point| point - 6) / 50.0,
            self.total(!HOME, |point| (point - 1) / 6) / 10.0,
        ]
    }

    fn contact_counts(&self, rival: &Self) -> [f32; CONTACT_COUNTS] {
        let blocks = mirrored(rival.points);
        let escapes = |point: usize| ESCAPES[(u64::from(blocks) << 12 >> point & 0xfff) as usize];
        let tightest = (16..=BAR).map(escapes).fold(36, u8::min);
        let closed = (rival.points & HOME).count_ones().pow(2) as f32 / 36.0;
        let last_rival = BAR - rival.rearmost();
        let anchor = (self.points >> 18).trailing_zeros().min(7);
        let [hits, double_hits, pips_hit, stuck] = self.shots(rival);
        [
            hits / 18.0,
            double_hits / 12.0,
            pips_hit / 288.0,
            stuck / 18.0,
            f32::from(36 - escapes(self.rearmost())) / 24.0,
            f32::from(36 - tightest) / 24.0,
            closed,
            closed * f32::from(self.side[BAR].min(3)),
            self.rearmost() as f32 / 24.0,
            (7 - anchor) as f32 / 6.0,
            // The pips that end all contact.
            self.total(!0 << last_rival, |point| point + 1 - last_rival) / 120.0,
            // The pips that it can play while its back checkers wait.
            self.total(span(7, 17), |point| point - 5) / 50.0,
            // The checkers that are placed to build its board.
            self.total(span(3, 11), |_| 1) / 10.0,
        ]
    }

    /// Summed over 36 rolls: those that hit, those that reach two blots, the pips that the rival
    /// loses, and the rolls of which only a part or nothing can be played.
    fn shots(&self, rival: &Self) -> [f32; 4] {
        let open = POINTS & !mirrored(rival.points);
        let blots = open & mirrored(rival.checkers);
        let on_board = self.checkers & POINTS;
        let barred = usize::from(self.side[BAR]);
        let entry = |die: usize| 1 << BAR >> die & open;
        let step = |from: u32, die: usize| from >> die & open;
        let mut sums = [0; 4];
        for ([a, b], ways) in ROLLS {
            let reached = if a == b {
                let entered = if barred > 0 { entry(a) } else { 0 };
                let moves = if barred > 0 && entered == 0 {
                    0
                } else {
                    4_usize.saturating_sub(barred)
                };
                (0..moves).fold(entered, |reached, _| reached | step(on_board | reached, a))
            } else {
                let then = |first: u32, die: usize| match first {
                    0 => 0,
                    _ => first | step(on_board | first, die),
                };
                match barred {
                    0 => then(step(on_board, a), b) | then(step(on_board, b), a),
                    1 => then(entry(a), b) | then(entry(b), a),
                    _ => entry(a) | entry(b),
                }
            };
            let (hit, ways) = (reached & blots, u32::from(ways));
            sums[0] += ways * u32::from(hit != 0);
            sums[1] += ways * u32::from(hit & hit.wrapping_sub(1) != 0);
            sums[2] += ways * (hit | 1).ilog2();
            sums[3] += ways * u32::from(reached == 0);
        }
        sums.map(|sum| sum as f32)
    }
}
