//! Backgammon, with the doubling cube, gammons, and matches under the Crawford rule.

mod board;
mod simple;
mod stages;
mod strong;
mod turn;

use croupier_rules::prelude::*;

pub use board::{Side, Step};
pub use strong::train;

use board::Board;
use stages::{Doubled, Moving, Opening, Rolling, Scoring};
use turn::Steps;

const MAX_TARGET: u32 = 25;
const MAX_CUBE: u32 = 64;
/// In a single game, winning this many points takes the whole stake.
const POINTS_AT_STAKE: u32 = 4;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Options {
    /// The points that win the match. 1 is a single game, in which the cube decides the winnings.
    pub target_score: Within<1, MAX_TARGET>,
}

impl Default for Options {
    fn default() -> Self {
        let target_score = Within(1);
        Self { target_score }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// `dice` are by slot; the event's slot threw the higher, and plays both.
    GameOpened {
        dice: [u8; 2],
        crawford: bool,
    },
    DiceRolled {
        dice: [u8; 2],
    },
    CheckersMoved {
        #[schemars(with = "Vec<Step>")]
        steps: Steps,
    },
    /// The roll had no legal move.
    TurnSkipped {},
    /// `value` is what the cube would stand at.
    DoubleOffered {
        value: u32,
    },
    DoubleTaken {
        value: u32,
    },
    DoublePassed {},
    GameWon {
        win: Win,
        scores: [u32; 2],
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cube {
    pub value: u32,
    /// The only slot that may double; with none, either may.
    pub owner: Option<Slot>,
}

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Win {
    pub winner: Slot,
    pub points: u32,
    pub kind: WinKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WinKind {
    /// The loser refused a double.
    Passed,
    Single,
    Gammon,
    Backgammon,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LastTurn {
    pub slot: Slot,
    pub dice: [u8; 2],
    /// Empty if the roll had no legal move.
    #[schemars(with = "Vec<Step>")]
    pub steps: Steps,
}

/// Backgammon for two, with the doubling cube. Nothing in it is secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Backgammon {
    /// By slot, each by its own count: borne off at 0, points 1 to 24, and the bar at 25.
    #[doc(hidden)]
    pub checkers: [Side; 2],
    /// The slot whose turn it is. It stays so while the other answers its double.
    #[doc(hidden)]
    pub turn: Slot,
    /// The roll that is to be played.
    #[doc(hidden)]
    pub dice: Option<[u8; 2]>,
    #[doc(hidden)]
    pub last_turn: Option<LastTurn>,
    #[doc(hidden)]
    pub cube: Cube,
    /// Nobody may double in this game.
    #[doc(hidden)]
    pub crawford: bool,
    /// How the game on the board ended, once it has.
    #[doc(hidden)]
    pub win: Option<Win>,
    /// By slot.
    #[doc(hidden)]
    pub scores: [u32; 2],
    #[doc(hidden)]
    pub target_score: u32,
}

#[derive(PartialEq, Serialize, JsonSchema)]
pub struct View {
    #[serde(flatten)]
    pub game: Backgammon,
    /// By slot: the pips left to bear everything off.
    pub pips: [u32; 2],
}

impl Backgammon {
    fn set_up(scores: [u32; 2], target_score: u32, crawford: bool) -> Self {
        Self {
            checkers: [board::START; 2],
            turn: 0,
            dice: None,
            last_turn: None,
            cube: Cube {
                value: 1,
                owner: None,
            },
            crawford,
            win: None,
            scores,
            target_score,
        }
    }

    fn board(&self) -> Board {
        Board::new(self.checkers[self.turn], self.checkers[1 - self.turn])
    }

    /// Why `slot` may not double on its turn, if it may not.
    fn bar_to_doubling(&self, slot: Slot) -> Option<Reason> {
        let (rule, message) = if self.crawford {
            ("crawford_game", "nobody may double in the Crawford game")
        } else if self.cube.owner == Some(1 - slot) {
            let message = "you may not double twice in a row: the cube is your opponent's";
            ("cube_not_yours", message)
        } else if self.cube.value >= MAX_CUBE {
            ("cube_at_limit", "the cube goes no higher than 64")
        } else {
            return None;
        };
        Some(Reason::new(rule, message))
    }

    /// The points with which `slot` wins the match, or the whole stake of a single game.
    fn points_wanted(&self, slot: Slot) -> u32 {
        match self.target_score {
            1 => POINTS_AT_STAKE,
            target => target.saturating_sub(self.scores[slot]),
        }
    }

    /// Whether the slot whose turn it is would win more with a higher cube.
    fn double_can_gain(&self) -> bool {
        self.cube.value < self.points_wanted(self.turn)
    }

    /// Whether passing a double would lose the match, or the single game.
    fn pass_loses_all(&self) -> bool {
        self.scores[self.turn] + self.cube.value >= self.target_score
    }

    fn is_decided(&self) -> bool {
        self.scores.iter().any(|&score| score >= self.target_score)
    }
}

impl Game for Backgammon {
    const NAME: &str = "backgammon";
    const SLOTS: RangeInclusive<usize> = 2..=2;
    const EQUAL_SLOTS: bool = true;
    /// Passing an early double is as quick as resigning.
    const RATED_AFTER: Option<u32> = Some(10);
    const STAGES: &[AnyStage<Self>] = &[
        stage(Opening),
        stage(Rolling),
        stage(Moving),
        stage(Doubled),
        stage(Scoring),
    ];
    const SEARCH: Search = Search {
        candidates: 5,
        ..Search::DEFAULT
    };

    type Options = Options;
    type View = View;
    type Event = Event;

    fn new(options: Options, _slots: usize, _rng: &mut Rng) -> Self {
        Self::set_up([0; 2], options.target_score.0, false)
    }

    fn view(&self, _viewer: Option<Slot>) -> View {
        View {
            game: self.clone(),
            pips: self.checkers.each_ref().map(board::pips),
        }
    }

    fn score(&self, slot: Slot) -> i64 {
        self.scores[slot].into()
    }

    /// Hitting can drag a game out for ever; this allows each of a match's games 1,500 turns.
    fn move_bound(&self) -> u32 {
        3_000 * (2 * self.target_score - 1)
    }

    /// A single game that was played out pays by its points. Anything else costs the whole stake.
    fn payouts(&self, places: &[u32], stake: i64) -> Option<Vec<i64>> {
        let win = self.win.filter(|_| self.target_score == 1);
        let win = win.filter(|win| places[win.winner] == 1)?;
        let spared = POINTS_AT_STAKE.saturating_sub(win.points);
        let kept = stake * i64::from(spared) / i64::from(POINTS_AT_STAKE);
        let mut payouts = vec![kept; 2];
        payouts[win.winner] = 2 * stake - kept;
        Some(payouts)
    }

    fn sample(view: &View, _slot: Slot, _rng: &mut Rng) -> Option<Self> {
        Some(view.game.clone())
    }
}
