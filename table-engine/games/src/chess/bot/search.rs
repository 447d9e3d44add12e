//! Alpha-beta search to a fixed depth, and then through captures until the position is quiet.

use cozy_chess::{Board, Move, Piece};
use smallvec::SmallVec;

use super::evaluation::{evaluate, value};
use crate::chess::ending::{QUIET_PLIES, is_dead};
use crate::chess::fen::{after, key};

/// The worth of giving mate now. Each ply of delay takes a little off.
pub const MATE: i32 = 100_000;
const PLY_COST: i32 = 100;
/// No line is followed further, whatever its checks and captures.
const MAX_PLIES: usize = 24;
/// What a capture may gain besides the piece taken.
const CAPTURE_MARGIN: i32 = 150;

pub struct Search {
    /// The keys of the positions before the one in hand: the game's, and then the line's.
    line: Vec<u64>,
    /// By ply, the latest quiet move that refuted a line. It is likely to refute the next too.
    killers: [Option<Move>; MAX_PLIES],
    /// How many more positions may be visited. It counts work, so that any machine gives one result.
    budget: u32,
}

impl Search {
    pub fn new(history: &[u64], budget: u32) -> Self {
        Self {
            line: history.to_vec(),
            killers: [None; MAX_PLIES],
            budget,
        }
    }

    /// The position's worth for the side to move, looking `depth` plies ahead. `None` if the budget
    /// runs out.
    pub fn worth(&mut self, board: &Board, depth: u8) -> Option<i32> {
        self.visit(board, depth, 0, -MATE, MATE)
    }

    /// The position's worth. It is exact between `alpha` and `beta`, and otherwise only a bound.
    fn visit(
        &mut self,
        board: &Board,
        depth: u8,
        ply: usize,
        mut alpha: i32,
        beta: i32,
    ) -> Option<i32> {
        self.budget = self.budget.checked_sub(1)?;
        let is_in_check = !board.checkers().is_empty();
        if !board.generate_moves(|_| true) {
            return Some(i32::from(is_in_check) * (PLY_COST * ply as i32 - MATE));
        }
        // One repetition counts as a draw, since whoever wanted it can repeat it again.
        let key = key(board);
        if board.halfmove_clock() >= QUIET_PLIES || self.line.contains(&key) || is_dead(board) {
            return Some(0);
        }
        if ply == MAX_PLIES {
            return Some(evaluate(board));
        }

        // Past the depth, a side that is not in check may stand as it is, or make a capture that matters.
        let mut least_gain = 0;
        if depth == 0 && !is_in_check {
            let standing = evaluate(board);
            alpha = alpha.max(standing);
            least_gain = (alpha - standing - CAPTURE_MARGIN).max(1);
        }
        if alpha >= beta {
            return Some(alpha);
        }
        self.line.push(key);
        for legal in self.ordered(board, ply, least_gain) {
            let next = after(board, legal);
            // A check is looked into one ply further.
            let is_extended = depth > 0 && ply < 4 && !next.checkers().is_empty();
            let depth = depth.saturating_sub(u8::from(!is_extended));
            alpha = alpha.max(-self.visit(&next, depth, ply + 1, -beta, -alpha)?);
            if alpha >= beta {
                if gain(board, legal) == 0 {
                    self.killers[ply] = Some(legal);
                }
                break;
            }
        }
        self.line.pop();
        Some(alpha)
    }

    /// The moves that gain at least so much. The largest gains by the smallest pieces come first.
    fn ordered(
        &self,
        board: &Board,
        ply: usize,
        least_gain: i32,
    ) -> impl Iterator<Item = Move> + use<> {
        let mut ranked = SmallVec::<[(i32, Move); 64]>::new();
        board.generate_moves(|mut moves| {
            if least_gain > 0 && moves.piece != Piece::Pawn {
                moves.to &= board.colors(!board.side_to_move());
            }
            for legal in moves {
                match gain(board, legal) {
                    gain if gain < least_gain => {}
                    0 => ranked.push((i32::from(self.killers[ply] == Some(legal)), legal)),
                    gain => ranked.push((gain - moves.piece as i32, legal)),
                }
            }
            false
        });
        ranked.sort_by_key(|(promise, _)| -promise);
        ranked.into_iter().map(|(_, legal)| legal)
    }
}

/// The material that a move takes or promotes to.
fn gain(board: &Board, legal: Move) -> i32 {
    let is_capture = board.colors(!board.side_to_move()).has(legal.to);
    let taken = is_capture.then(|| board.piece_on(legal.to)).flatten();
    taken.map_or(0, value) + legal.promotion.map_or(0, value)
}
