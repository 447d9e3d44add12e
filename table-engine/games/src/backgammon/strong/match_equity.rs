//! What each match score is worth between equal players, worked back from the end of the match.

use super::chances::Chances;
use super::stakes::Stakes;
use crate::backgammon::MAX_TARGET;

const SIZE: usize = MAX_TARGET as usize + 1;

/// What a score is worth as a game begins, from -1 for a lost match to 1 for a won one. The indexes
/// are the points that each side still needs.
pub struct MatchEquities {
    /// Where a side wants one point, the game is the Crawford game.
    up_to_crawford: [[f32; SIZE]; SIZE],
    /// The trailer's equity after the Crawford game, when its rival needs one point.
    after_crawford: [f32; SIZE],
}

impl MatchEquities {
    /// `opening` says how often games end in gammons.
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

    /// The equity of the first side once it has won `points` in a game that began at `wanted`.
    pub fn after_winning(&self, points: u32, wanted: [u32; 2]) -> f32 {
        let (own, rival) = (
            wanted[0].saturating_sub(points) as usize,
            wanted[1] as usize,
        );
        match (own, rival) {
            (0, _) => 1.0,
            (_, 1) => self.after_crawford[own],
            _ => self.up_to_crawford[own][rival],
        }
    }
}
