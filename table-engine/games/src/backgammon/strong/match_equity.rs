//! What each match score is worth between equal players.

use crate::backgammon::MAX_TARGET;

pub const SIZE: usize = MAX_TARGET as usize + 1;

/// What a score is worth as a game begins, from -1 for a lost match to 1 for a won one. The indexes
/// are the points that each side still needs.
pub struct MatchEquities {
    /// Where a side wants one point, the game is the Crawford game.
    pub up_to_crawford: [[f32; SIZE]; SIZE],
    /// The trailer's equity after the Crawford game, when its rival needs one point.
    pub after_crawford: [f32; SIZE],
}

impl MatchEquities {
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
