//! What goes into a table, and what comes out.

use croupier_proto::time::Millis;
use croupier_proto::{PlayerId, TableId, link, stored, v1};
use croupier_rules::Catalog;

use crate::timing::wire_on_timeout;

/// What a table must not be able to guess. The engine takes both from the operating system.
pub struct Secrets {
    pub seed: [u8; 32],
    pub invite_code: String,
}

/// What the engine decides about a new table.
pub struct Opening {
    pub table_id: TableId,
    pub creator_id: Option<PlayerId>,
    pub secrets: Secrets,
    /// The table is aborted then, unless it has filled. While a player sits there, it also waits
    /// out its turn time.
    pub expires_at: Millis,
    /// See [`Table::forbid_start`](crate::Table::forbid_start).
    pub may_start: bool,
}

#[derive(Clone, Debug)]
pub enum Input {
    Join {
        player: link::Player,
        invite_code: String,
        slot: Option<u32>,
    },
    Leave {
        player_id: PlayerId,
    },
    AddBot {
        player_id: PlayerId,
        level: v1::BotLevel,
        slot: Option<u32>,
    },
    Start {
        player_id: PlayerId,
    },
    Close {
        player_id: PlayerId,
    },
    /// The player has been banned, or has no session left.
    Dismiss {
        player_id: PlayerId,
        /// They have no way to sign in again.
        for_good: bool,
    },
    /// This rematch has been aborted.
    WithdrawRematch {
        table_id: TableId,
    },
    /// Aborts a game that only the AI is playing, unless it is rated or has a stake.
    StopUnattended,
    /// A move, a side move, or one of the table's own moves that undo others.
    Move {
        player_id: PlayerId,
        keys: Vec<String>,
        decision_id: u64,
    },
    WakeUp {
        player_id: PlayerId,
    },
    Resign {
        player_id: PlayerId,
    },
    /// The caller has cleaned the text.
    Say {
        player_id: PlayerId,
        text: String,
    },
    SayToTeam {
        player_id: PlayerId,
        text: String,
    },
    /// Offers a fresh id for the rematch. If the table has a rematch already, the answer is that one's
    /// id.
    Rematch {
        player_id: PlayerId,
        table_id: TableId,
        /// An earlier rematch that has been aborted, and so gives way.
        replaces: Option<TableId>,
    },
    /// The answer to a [`BotDecision`]. It is dropped if the decision is no longer the AI's.
    BotMove {
        slot: u32,
        decision_id: u64,
        keys: Vec<String>,
    },
    /// Fires what is due.
    Tick,
    /// The start, if it is known, and the end of each time in which players could not reach the table,
    /// oldest first. Their clocks get back what they have not got back yet.
    Outages(Vec<(Option<Millis>, Millis)>),
    /// Calls no game code. Does nothing once the table is over.
    Abort {
        reason: String,
    },
}

impl Input {
    /// `None` where no player asks.
    pub(crate) fn player_id(&self) -> Option<PlayerId> {
        match self {
            Self::Join { player, .. } => Some(PlayerId(player.player_id)),
            Self::Leave { player_id }
            | Self::AddBot { player_id, .. }
            | Self::Start { player_id }
            | Self::Close { player_id }
            | Self::Dismiss { player_id, .. }
            | Self::Move { player_id, .. }
            | Self::WakeUp { player_id }
            | Self::Resign { player_id }
            | Self::Say { player_id, .. }
            | Self::SayToTeam { player_id, .. }
            | Self::Rematch { player_id, .. } => Some(*player_id),
            Self::WithdrawRematch { .. } | Self::StopUnattended => None,
            Self::BotMove { .. } | Self::Tick | Self::Outages(_) | Self::Abort { .. } => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Effects {
    pub answer: link::reply::Answer,
    /// `None` if nothing changed. A step may have no events.
    pub step: Option<stored::Step>,
    pub info_changed: bool,
    /// A bit for each slot whose decision may differ.
    pub decisions_changed: u64,
    /// A player and their chips: negative on a staked join, positive on leaving before the start.
    pub transfer: Option<(PlayerId, i64)>,
    /// Given once, when a rated or staked table ends.
    pub outcome: Option<stored::Outcome>,
    /// Players and what they have earned, perhaps not for the first time.
    pub achievements: Vec<(PlayerId, String)>,
    /// Given once. It must be created in the same commit as the step.
    pub rematch: Option<link::NewTable>,
    /// For the log: a slip that play survives, such as an overrun script or a bot's illegal move.
    pub warning: Option<String>,
}

impl Default for Effects {
    fn default() -> Self {
        Self {
            answer: link::reply::Answer::Done(link::Empty {}),
            step: None,
            info_changed: false,
            decisions_changed: 0,
            transfer: None,
            outcome: None,
            achievements: Vec::new(),
            rematch: None,
            warning: None,
        }
    }
}

/// An open decision that a bot or a stand-in has to make.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BotDecision {
    pub slot: u32,
    pub decision_id: u64,
    pub level: v1::BotLevel,
    /// The table's pace, or its tutor, holds the move back until then.
    pub move_at: Millis,
}

/// Why a stored table cannot be run here. No message quotes the table's state.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("this server has no game {0:?}")]
    UnknownGame(String),
    #[error("table format {0} is unknown to this server")]
    Format(u32),
    #[error("the table's record is corrupt")]
    Corrupt,
    #[error(transparent)]
    Game(#[from] croupier_rules::LoadError),
}

/// The catalog as engines announce it.
pub fn describe(catalog: &Catalog) -> stored::Catalog {
    let games = catalog.games().map(|rules| {
        let (schemas, outline) = (rules.schemas(), rules.outline());
        let teams = rules.slots().filter_map(|slots| {
            let teams = (0..slots).map(|slot| Some(rules.team(slot, slots)? as u32));
            let teams = teams.collect::<Option<_>>()?;
            Some(stored::Teams { teams })
        });
        stored::CatalogGame {
            game: rules.name().to_owned(),
            state_version: rules.version(),
            min_slots: *rules.slots().start() as u32,
            max_slots: *rules.slots().end() as u32,
            options_schema: schemas.options,
            view_schema: schemas.view,
            event_schema: schemas.event,
            setup_schema: schemas.setup,
            teams: teams.collect(),
            on_timeout: wire_on_timeout(outline.on_timeout),
            undo: outline.undo,
            page: catalog.page(rules.name()).to_owned(),
        }
    });
    let games = games.collect();
    stored::Catalog { games }
}
