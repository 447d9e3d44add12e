//! The bots. The simple one looks at the position after its move, and the strong one searches on.

mod evaluation;
mod search;

use cozy_chess::{BitBoard, Board, Move, Piece};
use croupier_rules::Slot;

use super::fen::{after, key};
use super::moves::attacks;
use super::{Chess, Ending};
use evaluation::{OPENING, evaluate, phase, value};
use search::{MATE, Search};

/// Moves that are closer than this count as equal, so that the bots do not always play one game.
const GRAIN: i32 = 8;
/// How many positions the strong bot may visit for a glance at a move, and for a close look.
const GLANCE_BUDGET: u32 = 2_000;
const CLOSE_BUDGET: u32 = 20_000;
/// A bot takes a draw when it is this far behind.
const HOPELESS: i32 = 200;

/// The position after the move, less the most that the rival can then take at once.
pub fn rate(game: &Chess, legal: Move) -> f32 {
    let board = after(game.fen.board(), legal);
    rounded(match Ending::of(&board, &game.seen) {
        Some(ending) => ending.winner.map_or(0, |_| MATE),
        None if game.seen.contains(&key(&board)) => 0,
        None => -evaluate(&board) - best_capture(&board),
    })
}

/// What the move leads to against the best replies.
pub fn look_ahead(game: &Chess, legal: Move, closely: bool) -> f32 {
    let board = after(game.fen.board(), legal);
    // With few pieces there are few moves, so the same work reaches further.
    let is_endgame = phase(&board) <= OPENING / 6 && board.pieces(Piece::Queen).is_empty();
    let (depth, budget) = match (closely, is_endgame) {
        // A check leaves few replies, and may be the start of a mate.
        (false, _) if !board.checkers().is_empty() => (3, GLANCE_BUDGET),
        (false, _) => (1, GLANCE_BUDGET),
        (true, false) => (3, CLOSE_BUDGET),
        (true, true) => (5, CLOSE_BUDGET),
    };
    // If the budget runs out, the search goes two plies less deep, so that it ends on the same
    // side's move and the results can be compared.
    let mut depths = (1..=depth).rev().step_by(2);
    let worth = depths.find_map(|depth| Search::new(&game.seen, budget).worth(&board, depth));
    worth.map_or_else(|| rate(game, legal), |worth| rounded(-worth))
}

/// Whether the slot would rather draw than play on.
pub fn wants_draw(game: &Chess, slot: Slot) -> bool {
    let board = game.fen.board();
    let lead = evaluate(board) + best_capture(board);
    (if slot == game.turn() { -lead } else { lead }) >= HOPELESS
}

/// The most that the side to move wins by one capture, assuming that it loses the capturing piece
/// if the victim is defended.
fn best_capture(board: &Board) -> i32 {
    let rivals = board.colors(!board.side_to_move());
    let defended = (rivals.iter()).fold(BitBoard::EMPTY, |all, it| all | attacks(board, it));
    let mut best = 0;
    board.generate_moves(|moves| {
        for square in moves.to & rivals {
            let cost = i32::from(defended.has(square)) * value(moves.piece);
            best = best.max(board.piece_on(square).map_or(0, value) - cost);
        }
        false
    });
    best
}

fn rounded(worth: i32) -> f32 {
    worth.div_euclid(GRAIN) as f32
}
