//! How a game ends on the board.

use cozy_chess::{BitBoard, Board, Color, Piece};
use croupier_rules::prelude::*;

use super::fen::key;
use super::slot_of;

/// Fifty moves by each side with no capture and no pawn move.
pub const QUIET_PLIES: u8 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ending {
    pub cause: Cause,
    /// Null in a draw.
    pub winner: Option<Slot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Checkmate,
    Stalemate,
    InsufficientMaterial,
    FiftyMoves,
    Repetition,
    Agreement,
}

impl Ending {
    pub fn drawn(cause: Cause) -> Self {
        let winner = None;
        Self { cause, winner }
    }

    /// How the game ends in this position, if it does. `seen` has the keys of the earlier
    /// positions. A mate outranks every draw.
    pub fn of(board: &Board, seen: &[u64]) -> Option<Self> {
        let has_move = board.generate_moves(|_| true);
        if !has_move && !board.checkers().is_empty() {
            let (cause, winner) = (Cause::Checkmate, Some(slot_of(!board.side_to_move())));
            return Some(Self { cause, winner });
        }
        let key = key(board);
        let times_seen = seen.iter().filter(|&&earlier| earlier == key).count();
        let draws = [
            (!has_move, Cause::Stalemate),
            (is_dead(board), Cause::InsufficientMaterial),
            (board.halfmove_clock() >= QUIET_PLIES, Cause::FiftyMoves),
            (times_seen >= 2, Cause::Repetition),
        ];
        (draws.into_iter()).find_map(|(holds, cause)| holds.then(|| Self::drawn(cause)))
    }
}

/// Whether neither side has the material to give mate.
pub fn is_dead(board: &Board) -> bool {
    !(Color::ALL.iter()).any(|&color| has_mating_material(board, color))
}

/// Whether any series of legal moves could let `color` give mate, judged by the material alone.
pub fn has_mating_material(board: &Board, color: Color) -> bool {
    let [pawns, knights, bishops, rooks, queens, kings] = Piece::ALL.map(|it| board.pieces(it));
    let own = board.colors(color) - kings;
    if !own.is_disjoint(pawns | rooks | queens) {
        return true;
    }
    if !own.is_disjoint(knights) {
        // A lone knight needs a rival piece to hem its king in, and a queen there would take it.
        return own.len() > 1 || !(board.colors(!color) - kings - queens).is_empty();
    }
    // Bishops on squares of one colour can mate only if a rival pawn, knight or opposite bishop
    // blocks the king's escape.
    let shades = [BitBoard::DARK_SQUARES, BitBoard::LIGHT_SQUARES];
    let share_a_shade = shades.iter().any(|&shade| bishops.is_subset(shade));
    let has_blocker = !share_a_shade || !(pawns | knights).is_empty();
    !own.is_empty() && has_blocker
}
