//! A position on the board, as it is stored and compared. `cozy_chess` finds its legal moves.

use std::fmt;
use std::str::FromStr;

use cozy_chess::{Board, BoardBuilder, Color, File, Move, Piece, Rank, Square};
use cozy_chess::{get_king_moves, get_pawn_attacks};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

/// A legal position, which is written and read as FEN. It names a square for en passant only where
/// that capture is legal, so that positions which count as a repetition are equal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fen(Board);

impl Fen {
    fn new(board: Board) -> Self {
        let mover = board.side_to_move();
        let Some(file) = board.en_passant() else {
            return Self(board);
        };
        let to = Square::new(file, Rank::Sixth.relative_to(mover));
        let pawns = get_pawn_attacks(to, !mover) & board.colored_pieces(mover, Piece::Pawn);
        if board.generate_moves_for(pawns, |moves| moves.to.has(to)) {
            return Self(board);
        }
        let mut builder = BoardBuilder::from_board(&board);
        builder.en_passant = None;
        Self(builder.build().expect("the position was legal"))
    }

    pub fn board(&self) -> &Board {
        &self.0
    }

    pub fn after(&self, legal: Move) -> Self {
        Self::new(after(&self.0, legal))
    }
}

pub fn after(board: &Board, legal: Move) -> Board {
    let mut board = board.clone();
    board.play_unchecked(legal);
    board
}

/// A hash of a position, by which repetitions are counted. Keys are stored, so they cannot be the
/// library's own hashes, which may change with its version.
pub fn key(board: &Board) -> u64 {
    let rights = Color::ALL.map(|color| board.castle_rights(color));
    let flags = rights.iter().flat_map(|rights| [rights.short, rights.long]);
    let flags = flags.chain([board.en_passant()]);
    let flags = flags.fold(board.side_to_move() as u64, |bits, file| {
        bits << 1 | u64::from(file.is_some())
    });
    let pieces = Piece::ALL.map(|piece| board.pieces(piece).0);
    let words = pieces.into_iter().chain([board.colors(Color::White).0]);
    words.fold(flags, |key, word| {
        let product = u128::from(key ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    })
}

impl FromStr for Fen {
    type Err = String;

    /// Any spaces may part the fields, and the two counters may be left out.
    fn from_str(text: &str) -> Result<Self, String> {
        let mut fields: Vec<&str> = text.split_whitespace().collect();
        if fields.len() == 4 {
            fields.extend(["0", "1"]);
        }
        if fields.first().is_none_or(|it| it.split('/').count() != 8) {
            return Err("a FEN begins with eight ranks".into());
        }
        let board = Board::from_fen(&fields.join(" "), false);
        let board = board.map_err(|error| error.to_string().to_lowercase().replace('.', ""))?;
        if get_king_moves(board.king(Color::White)).has(board.king(Color::Black)) {
            return Err("the kings stand next to each other".into());
        }
        for color in Color::ALL {
            let rights = board.castle_rights(color);
            if rights.short.or(rights.long).is_some() && board.king(color).file() != File::E {
                return Err("a king that may castle stands on the e-file".into());
            }
        }
        Ok(Self::new(board))
    }
}

impl fmt::Display for Fen {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.0)
    }
}

impl Serialize for Fen {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Fen {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        text.parse().map_err(D::Error::custom)
    }
}
