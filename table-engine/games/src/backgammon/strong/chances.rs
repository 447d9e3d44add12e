//! How a game is likely to end if it is played out with no cube.

use croupier_rules::network::Network;

use super::inputs::Inputs;
use crate::backgammon::WinKind;
use crate::backgammon::board::{Board, OFF};

/// One side's chances to win at all, to win a gammon or more, to win a backgammon, to lose a gammon
/// or more, and to lose a backgammon.
#[derive(Clone, Copy, Debug)]
pub struct Chances(pub [f32; 5]);

impl Chances {
    /// The same chances as the other side sees them.
    pub fn reversed(self) -> Self {
        let [win, gammon, backgammon, gammoned, backgammoned] = self.0;
        Self([1.0 - win, gammoned, backgammoned, gammon, backgammon])
    }

    /// The points that the side can expect.
    pub fn points(self) -> f32 {
        let [win, gammon, backgammon, gammoned, backgammoned] = self.0;
        2.0 * win - 1.0 + gammon + backgammon - gammoned - backgammoned
    }
}

/// The networks for positions with contact and for races. Each gives the [`Chances`] of the side
/// that is about to roll.
#[derive(Clone, Copy)]
pub struct Networks<'a> {
    pub contact: &'a Network<5>,
    pub race: &'a Network<5>,
}

impl Networks<'_> {
    /// The chances of the side that has just moved.
    pub fn after(self, board: &Board) -> Chances {
        if let Some(kind) = board.win() {
            let [gammon, backgammon] = [kind != WinKind::Single, kind == WinKind::Backgammon];
            return Chances([1.0, gammon.into(), backgammon.into(), 0.0, 0.0]);
        }
        let inputs = Inputs::of(&board.rival, &board.own);
        let network = if inputs.is_race {
            self.race
        } else {
            self.contact
        };
        let estimate = Chances(network.evaluate(inputs.list())).reversed();
        let [win, gammon, backgammon, gammoned, backgammoned] = estimate.0;
        // A network may give a little chance to what the rules exclude.
        let gammon = gammon.min(if board.rival[OFF] == 0 { win } else { 0.0 });
        let gammoned = gammoned.min(if board.own[OFF] == 0 { 1.0 - win } else { 0.0 });
        let (backgammon, backgammoned) = (backgammon.min(gammon), backgammoned.min(gammoned));
        Chances([win, gammon, backgammon, gammoned, backgammoned])
    }
}
