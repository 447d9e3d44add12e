//! From chances to equity: what gammons, the cube and the match score make a position worth.
//!
//! The cube follows Janowski's model. If chances changed smoothly, a player would double exactly at
//! the rival's take point, and equity would run in straight lines between such points. That is a
//! *live* cube. Real chances jump, so the true equity lies between that of a live cube and that of
//! a *dead* one, which nobody can turn.

use super::chances::Chances;
use super::match_equity::{MatchEquities, SIZE};
use crate::backgammon::Backgammon;

/// The weight of the live cube's equity against the dead cube's.
const EFFICIENCY: f32 = 2.0 / 3.0;
/// The same for a player who has nothing to lose by doubling, and so need not wait for the moment.
const FREE_EFFICIENCY: f32 = 0.95;

/// What a game is played for, as one side sees it: each pair has that side first. An equity is in
/// points for a single game, and for a match runs from -1, lost, to 1, won.
#[derive(Clone, Copy)]
pub struct Stakes<'a> {
    pub cube: u32,
    /// Whom the rules allow to double.
    pub may_double: [bool; 2],
    /// The points that win the match, or the whole stake. Nobody doubles a cube that is worth them.
    pub wanted: [u32; 2],
    /// `None` in a single game.
    pub match_equities: Option<&'a MatchEquities>,
}

/// A chance to win the game, and the equity at that chance.
type Point = (f32, f32);

/// For each side, the shares of its wins that are single, gammons and backgammons.
type Margins = [[f32; 3]; 2];

impl<'a> Stakes<'a> {
    /// For the slot whose turn it is.
    pub fn of(game: &Backgammon, match_equities: &'a MatchEquities) -> Self {
        let slots = [game.turn, 1 - game.turn];
        Self {
            cube: game.cube.value,
            may_double: slots.map(|slot| game.bar_to_doubling(slot).is_none()),
            wanted: slots.map(|slot| game.points_wanted(slot)),
            match_equities: (game.target_score > 1).then_some(match_equities),
        }
    }

    /// As the rival sees them.
    pub fn reversed(mut self) -> Self {
        self.may_double.swap(0, 1);
        self.wanted.swap(0, 1);
        self
    }

    /// Once the rival has taken a double.
    pub fn doubled(self) -> Self {
        let (cube, may_double) = (2 * self.cube, [false, true]);
        Self {
            cube,
            may_double,
            ..self
        }
    }

    /// The equity if the rival passes a double.
    pub fn cashed(self) -> f32 {
        self.winning(self.cube)
    }

    /// The equity with these chances, and the cube where it is.
    pub fn equity(self, chances: Chances) -> f32 {
        let [win, gammon, backgammon, gammoned, backgammoned] = chances.0;
        let margins = [
            shares(win, gammon, backgammon),
            shares(1.0 - win, gammoned, backgammoned),
        ];
        let (lost, won) = self.ends(margins);
        let (passing, cashing) = (self.take_point(margins), self.cash_point(margins));
        let live = match win {
            _ if win < passing.0 => along(lost, passing, win),
            _ if win > cashing.0 => along(cashing, won, win),
            _ => along(passing, cashing, win),
        };
        let is_free = |side: Self| side.would_double() && side.wanted[1] <= side.cube;
        let efficiency = match is_free(self) || is_free(self.reversed()) {
            true => FREE_EFFICIENCY,
            false => EFFICIENCY,
        };
        efficiency * live + (1.0 - efficiency) * along(lost, won, win)
    }

    /// The equity of a side that may double before it rolls.
    pub fn equity_on_turn(self, chances: Chances) -> f32 {
        self.with_best_cube_action(self.equity(chances), || self.doubled().equity(chances))
    }

    /// The better of rolling on and doubling, which the rival takes or passes as suits it.
    pub fn with_best_cube_action(self, rolled: f32, taken: impl FnOnce() -> f32) -> f32 {
        match self.would_double() {
            true => rolled.max(taken().min(self.cashed())),
            false => rolled,
        }
    }

    fn would_double(self) -> bool {
        self.may_double[0] && self.cube < self.wanted[0]
    }

    fn winning(self, points: u32) -> f32 {
        match self.match_equities {
            Some(equities) => equities.after_winning(points, self.wanted),
            None => points as f32,
        }
    }

    /// A sure loss and a sure win, played to the end.
    fn ends(self, [own, rival]: Margins) -> (Point, Point) {
        let mean = |side: Self, [single, gammon, backgammon]: [f32; 3]| {
            single * side.winning(side.cube)
                + gammon * side.winning(2 * side.cube)
                + backgammon * side.winning(3 * side.cube)
        };
        ((0.0, -mean(self.reversed(), rival)), (1.0, mean(self, own)))
    }

    /// The point at which the rival would pass a live cube. For a side that will not double, it is
    /// a sure win.
    fn cash_point(self, margins: Margins) -> Point {
        if !self.would_double() {
            return self.ends(margins).1;
        }
        let (taken, cashed) = (self.doubled(), self.cashed());
        let ((low, worst), (_, best)) = (taken.take_point(margins), taken.ends(margins).1);
        (along((worst, low), (best, 1.0), cashed), cashed)
    }

    /// Where this side would pass a live cube.
    fn take_point(self, [own, rival]: Margins) -> Point {
        let (chance, equity) = self.reversed().cash_point([rival, own]);
        (1.0 - chance, -equity)
    }
}

impl MatchEquities {
    /// Works the table back from the end of the match. `opening` says how often games end in gammons.
    pub fn new(Chances(opening): Chances) -> Self {
        let [gammon, backgammon] = [1, 2].map(|i| (opening[i] + opening[i + 2]) / 2.0);
        let even = Chances([0.5, gammon, backgammon, gammon, backgammon]);
        let mut table = Self {
            up_to_crawford: [[0.0; SIZE]; SIZE],
            after_crawford: [0.0; SIZE],
        };
        for trailer in 2..SIZE {
            let equity = |table: &Self, leader: usize, has_cube: bool| {
                let stakes = Stakes {
                    cube: 1,
                    may_double: [has_cube; 2],
                    wanted: [trailer as u32, leader as u32],
                    match_equities: Some(table),
                };
                stakes.equity_on_turn(even)
            };
            table.after_crawford[trailer] = equity(&table, 1, true);
            for leader in 1..trailer {
                let equity = equity(&table, leader, leader > 1);
                table.up_to_crawford[trailer][leader] = equity;
                table.up_to_crawford[leader][trailer] = -equity;
            }
        }
        table
    }
}

fn shares(win: f32, gammon: f32, backgammon: f32) -> [f32; 3] {
    let win = win.max(f32::MIN_POSITIVE);
    let (gammon, backgammon) = ((gammon / win).min(1.0), (backgammon / win).min(1.0));
    [1.0 - gammon, gammon - backgammon, backgammon]
}

/// The height at `x` of the line through two points.
fn along((x0, y0): (f32, f32), (x1, y1): (f32, f32), x: f32) -> f32 {
    match x1 > x0 {
        true => y0 + (y1 - y0) * (x - x0) / (x1 - x0),
        false => y1,
    }
}
