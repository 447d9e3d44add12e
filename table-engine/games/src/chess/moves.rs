//! A move as three questions: from where, to where, and for a promotion to what.

use cozy_chess::{BitBoard, Board, File, Move, Piece, Rank, Square};
use cozy_chess::{get_bishop_moves, get_king_moves, get_knight_moves, get_rook_moves};
use cozy_chess::{get_pawn_attacks, get_pawn_quiets};
use croupier_rules::prelude::*;

const PROMOTIONS: [Piece; 4] = [Piece::Queen, Piece::Rook, Piece::Bishop, Piece::Knight];

pub fn ask_move(board: &Board, ask: &mut Ask) -> Asked<Move> {
    let mut targets = [BitBoard::EMPTY; Square::NUM];
    let mut movable = BitBoard::EMPTY;
    board.generate_moves(|moves| {
        targets[moves.from as usize] |= moves.to;
        movable |= moves.from.bitboard();
        false
    });
    let from = ask.pick("from", movable);
    let from = from.because(|from| Some(why_not_from(board, from)))?;
    let moves = targets[from as usize].iter().map(|to| Move {
        from,
        to,
        promotion: None,
    });
    let to = ask.pick("to", moves.map(|it| Target(it, landing(board, it))));
    let Target(mut chosen, _) = to.because(|to| Some(why_not_to(board, from, to)))?;
    let last_rank = Rank::Eighth.relative_to(board.side_to_move());
    if board.pieces(Piece::Pawn).has(from) && chosen.to.rank() == last_rank {
        let name = |piece: &Piece| format!("{piece:?}");
        chosen.promotion = Some(ask.labelled(name).pick("promotion", PROMOTIONS)?);
    }
    Ok(chosen)
}

/// Where the piece ends up. The library writes castling as the king's move to its rook's square.
pub fn landing(board: &Board, legal: Move) -> Square {
    match board.colors(board.side_to_move()).has(legal.to) {
        true if legal.to > legal.from => Square::new(File::G, legal.from.rank()),
        true => Square::new(File::C, legal.from.rank()),
        false => legal.to,
    }
}

/// A move whose key is the square on which it lands.
struct Target(Move, Square);

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.1.fmt(f)
    }
}

/// The squares that the piece on `square` attacks.
pub fn attacks(board: &Board, square: Square) -> BitBoard {
    let occupied = board.occupied();
    match board.piece_on(square).zip(board.color_on(square)) {
        Some((Piece::Pawn, color)) => get_pawn_attacks(square, color),
        Some((Piece::Knight, _)) => get_knight_moves(square),
        Some((Piece::Bishop, _)) => get_bishop_moves(square, occupied),
        Some((Piece::Rook, _)) => get_rook_moves(square, occupied),
        Some((Piece::Queen, _)) => {
            get_bishop_moves(square, occupied) | get_rook_moves(square, occupied)
        }
        Some((Piece::King, _)) => get_king_moves(square),
        None => BitBoard::EMPTY,
    }
}

/// Where the mover's piece could go, castling aside, if the safety of its king did not matter.
fn reach(board: &Board, from: Square) -> BitBoard {
    let mover = board.side_to_move();
    if !board.pieces(Piece::Pawn).has(from) {
        return attacks(board, from) - board.colors(mover);
    }
    let captures = attacks(board, from) & board.colors(!mover);
    captures | get_pawn_quiets(from, mover, board.occupied())
}

fn why_not_from(board: &Board, from: Square) -> Reason {
    if !board.colors(board.side_to_move()).has(from) {
        Reason::new("no_piece_there", format!("you have no piece on {from}"))
    } else if reach(board, from).is_empty() {
        Reason::new(
            "piece_cannot_move",
            format!("the piece on {from} has no move"),
        )
    } else {
        king_in_danger(board)
    }
}

fn why_not_to(board: &Board, from: Square, to: Square) -> Reason {
    let mover = board.side_to_move();
    let is_castling = from == board.king(mover)
        && from == Square::E1.relative_to(mover)
        && [Square::C1, Square::G1].contains(&to.relative_to(mover));
    if reach(board, from).has(to) {
        king_in_danger(board)
    } else if is_castling {
        let message = "to castle, the king and the rook must not have moved, the way must be clear, \
                       and the king may not leave, cross or enter check";
        Reason::new("cannot_castle", message)
    } else {
        let message = format!("the piece on {from} cannot go to {to}");
        Reason::new("cannot_go_there", message)
    }
}

fn king_in_danger(board: &Board) -> Reason {
    match board.checkers().is_empty() {
        true => Reason::new("king_exposed", "that would put your king in check"),
        false => Reason::new("king_in_check", "you must get your king out of check"),
    }
}
