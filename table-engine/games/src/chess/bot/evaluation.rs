//! How good a position looks without trying a move, in hundredths of a pawn.

use cozy_chess::{BitBoard, Board, Color, Piece, Rank, Square};
use cozy_chess::{get_bishop_moves, get_king_moves, get_knight_moves, get_rook_moves};

/// The pieces of both sides at the start, counted as in [`phase`].
pub const OPENING: i32 = 24;

pub fn value(piece: Piece) -> i32 {
    [100, 320, 330, 500, 950, 10_000][piece as usize]
}

/// How much is left besides pawns and kings: from `OPENING` down to 0.
pub fn phase(board: &Board) -> i32 {
    let count = |piece| board.pieces(piece).len() as i32;
    let minors = count(Piece::Knight) + count(Piece::Bishop);
    (minors + 2 * count(Piece::Rook) + 4 * count(Piece::Queen)).min(OPENING)
}

/// The position's worth for the side to move.
pub fn evaluate(board: &Board) -> i32 {
    let (mover, phase) = (board.side_to_move(), phase(board));
    let side =
        |color| pieces(board, color) + pawns(board, color, phase) + king(board, color, phase);
    let lead = side(mover) - side(!mover);
    let leader = if lead > 0 { mover } else { !mover };
    let has_no_pawns = board.colored_pieces(leader, Piece::Pawn).is_empty();
    match lead.abs() {
        // Without pawns, the lead of a knight or a bishop seldom wins.
        ..400 if has_no_pawns => lead / 4,
        400.. if phase <= OPENING / 2 => lead + lead.signum() * cornering(board, leader),
        _ => lead,
    }
}

/// From 0 in a corner to 6 in the middle.
fn centrality(square: Square) -> i32 {
    let inwards = |line: i32| line.min(7 - line);
    inwards(square.file() as i32) + inwards(square.rank() as i32)
}

/// Material, and how freely it moves.
fn pieces(board: &Board, color: Color) -> i32 {
    let (own, occupied) = (board.colors(color), board.occupied());
    let own_pawns = own & board.pieces(Piece::Pawn);
    let home = Rank::First.relative_to(color).bitboard();
    let near_king = get_king_moves(board.king(!color));
    let activity = |reach: BitBoard, weight: u32| {
        (weight * (reach - own).len() + 6 * (reach & near_king).len()) as i32
    };
    let mut sum = 0;
    for square in own & board.pieces(Piece::Knight) {
        sum += value(Piece::Knight) + activity(get_knight_moves(square), 2);
        sum += 7 * centrality(square) - 30;
    }
    for square in own & board.pieces(Piece::Bishop) {
        sum += value(Piece::Bishop) + activity(get_bishop_moves(square, occupied), 4);
        sum -= if home.has(square) { 35 } else { 20 };
    }
    for square in own & board.pieces(Piece::Rook) {
        sum += value(Piece::Rook) + activity(get_rook_moves(square, occupied), 2);
        sum += 15 * i32::from(own_pawns.is_disjoint(square.file().bitboard()));
    }
    for square in own & board.pieces(Piece::Queen) {
        let reach = get_bishop_moves(square, occupied) | get_rook_moves(square, occupied);
        sum += value(Piece::Queen) + activity(reach, 1);
    }
    sum + 30 * i32::from((own & board.pieces(Piece::Bishop)).len() > 1)
}

/// Pawns belong in the middle early on, and near promotion later.
fn pawns(board: &Board, color: Color, phase: i32) -> i32 {
    // Black's pawns are mirrored, so that both sides advance up the board.
    let [own, rivals] = [color, !color].map(|side| match color {
        Color::White => board.colored_pieces(side, Piece::Pawn),
        Color::Black => board.colored_pieces(side, Piece::Pawn).flip_ranks(),
    });
    let mut sum = 0;
    for square in own {
        let (file, rank) = (square.file(), square.rank() as usize);
        let ahead = BitBoard(!0 << 8 << (8 * rank));
        let is_passed = rivals.is_disjoint(ahead & (file.bitboard() | file.adjacent()));
        let is_doubled = !own.is_disjoint(ahead & file.bitboard());
        let is_isolated = own.is_disjoint(file.adjacent());
        let early = [0, 0, 2, 11, 11, 1, 0, 0][file as usize] * (rank as i32 - 1).min(2);
        let late = 6 * rank as i32;
        let passed = i32::from(is_passed) * [0, 5, 10, 20, 40, 70, 110, 0][rank];
        sum += value(Piece::Pawn) + blend(early + passed / 2, late + passed, phase);
        sum -= 12 * (i32::from(is_doubled) + i32::from(is_isolated));
    }
    sum
}

/// The king hides behind its pawns early on, and comes out later.
fn king(board: &Board, color: Color, phase: i32) -> i32 {
    let square = board.king(color);
    let shelter = get_king_moves(square) & board.colored_pieces(color, Piece::Pawn);
    let steps_out = square.relative_to(color).rank() as i32;
    let wing = [20, 35, 25, -5, 0, -5, 40, 25][square.file() as usize];
    let early = wing + 8 * shelter.len() as i32 - 30 * steps_out;
    blend(early, 9 * centrality(square), phase)
}

/// To mate, the leader drives the other king to a corner and brings its own up.
fn cornering(board: &Board, leader: Color) -> i32 {
    let (hunter, prey) = (board.king(leader), board.king(!leader));
    let files = (hunter.file() as i32 - prey.file() as i32).abs();
    let ranks = (hunter.rank() as i32 - prey.rank() as i32).abs();
    20 * (6 - centrality(prey)) + 14 * (14 - files - ranks)
}

fn blend(early: i32, late: i32, phase: i32) -> i32 {
    (early * phase + late * (OPENING - phase)) / OPENING
}
