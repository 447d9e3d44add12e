//! Chess, with draw offers and takebacks. A draw by repetition or by fifty moves needs no claim.

mod bot;
mod ending;
mod fen;
mod moves;
mod offers;
mod playing;
mod record;

use cozy_chess::Color;
use croupier_rules::prelude::*;

use crate::is_default;
pub use ending::{Cause, Ending};
pub use fen::Fen;
use playing::Playing;
use record::Record;

fn slot_of(color: Color) -> Slot {
    color as Slot
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Options {
    /// Play from this position, written as FEN, in place of the usual start.
    #[schemars(with = "Option<String>")]
    pub position: Option<Fen>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// `san` is the move in standard algebraic notation, and `fen` the position after it.
    PieceMoved {
        from: String,
        to: String,
        promotion: Option<char>,
        san: String,
        #[schemars(with = "String")]
        fen: Fen,
    },
    DrawOffered {},
    DrawAccepted {},
    DrawDeclined {},
    /// The game has ended by its own rules, and not by a resignation or on time.
    GameEnded {
        ending: Ending,
    },
}

/// Chess. Slot 0 is White. Nothing in it is secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Chess {
    fen: Fen,
    /// The keys of the earlier positions since the last capture or pawn move.
    seen: Vec<u64>,
    record: Record,
    last_move: Option<[String; 2]>,
    #[serde(skip_serializing_if = "is_default")]
    draw_offer: Option<Slot>,
    /// By slot: the draws that it has offered since its last move.
    #[serde(skip_serializing_if = "is_default")]
    offers: [u8; 2],
    #[serde(skip_serializing_if = "is_default")]
    ending: Option<Ending>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct View {
    /// The position. It names a square for en passant only where that capture is legal.
    pub fen: String,
    /// The slot whose move it is.
    pub turn: Slot,
    /// That slot's king is in check.
    pub check: bool,
    /// The squares from which and to which the latest move went.
    pub last_move: Option<[String; 2]>,
    /// The slot whose offer of a draw stands.
    pub draw_offer: Option<Slot>,
    /// Null until the game ends by its own rules.
    pub ending: Option<Ending>,
    /// The game so far. Its result is `*` while there is no `ending`.
    pub pgn: String,
    #[serde(skip)]
    game: Chess,
}

impl Chess {
    fn turn(&self) -> Slot {
        slot_of(self.fen.board().side_to_move())
    }

    fn end(&mut self, ending: Ending, cx: &mut Context<Self>) -> Next {
        (self.ending, self.draw_offer) = (Some(ending), None);
        cx.emit(None, Event::GameEnded { ending });
        Next::To(FINISHED)
    }
}

impl Game for Chess {
    const NAME: &str = "chess";
    const SLOTS: RangeInclusive<usize> = 2..=2;
    const STAGES: &[AnyStage<Self>] = &[stage(Playing)];
    const UNDO: bool = true;
    const ON_TIMEOUT: OnTimeout = OnTimeout::Forfeit;
    const SEARCH: Search = Search {
        candidates: 8,
        ..Search::DEFAULT
    };

    type Options = Options;
    type View = View;
    type Event = Event;

    fn check(options: &Options, _slots: usize) -> Result<(), BadOption> {
        match (options.position.as_ref()).and_then(|fen| Ending::of(fen.board(), &[])) {
            Some(_) => Err(BadOption::new("position", "the game is over already")),
            None => Ok(()),
        }
    }

    fn new(options: Options, _slots: usize, _rng: &mut Rng) -> Self {
        let fen = options.position.unwrap_or_default();
        Self {
            record: Record::from_position(&fen),
            fen,
            ..Self::default()
        }
    }

    fn view(&self, _viewer: Option<Slot>) -> View {
        View {
            fen: self.fen.to_string(),
            turn: self.turn(),
            check: !self.fen.board().checkers().is_empty(),
            last_move: self.last_move.clone(),
            draw_offer: self.draw_offer,
            ending: self.ending,
            pgn: self.record.pgn(self.ending),
            game: self.clone(),
        }
    }

    /// Only a mate counts: a lead in material wins nothing.
    fn score(&self, slot: Slot) -> i64 {
        (self.ending.and_then(|ending| ending.winner) == Some(slot)).into()
    }

    /// Nobody loses on time to a rival who could never give mate.
    fn draws_on_timeout(&self, slot: Slot) -> bool {
        !ending::has_mating_material(self.fen.board(), !Color::index(slot))
    }

    /// There are at most 96 pawn moves and 30 captures, and the game is drawn 100 plies after one.
    fn move_bound(&self) -> u32 {
        (96 + 30 + 1) * 100 + 1
    }

    fn sample(view: &View, _slot: Slot, _rng: &mut Rng) -> Option<Self> {
        Some(view.game.clone())
    }
}
