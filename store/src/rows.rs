//! The rows that a commit writes for a table.

use croupier_proto::{EncodedStep, PlayerId, TableId, time::Millis, v1::TableInfo};

use crate::history_row::HistoryRow;

/// The `due_at` of a table that is in its owner's memory.
pub(crate) const ACTIVE: i64 = 0;
/// The `due_at` of a table that has ended, until it is packed.
pub(crate) const TO_PACK: i64 = -1;
/// The `listed` of a public table that waits with no player seated.
pub(crate) const VACANT: i64 = 2;

/// When a table's owner must load it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Due {
    /// As soon as it takes the shard.
    Active,
    /// By this time.
    Parked(Millis),
}

impl Due {
    pub(crate) fn column(self) -> i64 {
        match self {
            Self::Active => ACTIVE,
            Self::Parked(time) => time.max(ACTIVE + 1),
        }
    }

    pub(crate) fn from_column(due_at: i64) -> Option<Self> {
        match due_at {
            ..ACTIVE => None,
            ACTIVE => Some(Self::Active),
            time => Some(Self::Parked(time)),
        }
    }
}

pub struct StepRow {
    pub(crate) table_id: TableId,
    pub(crate) unattended: bool,
    /// The players who sit down in this step.
    pub(crate) joiners: Vec<PlayerId>,
    pub(crate) row: HistoryRow,
}

impl StepRow {
    pub fn new(table_id: TableId, number: i64, step: &EncodedStep) -> Self {
        Self {
            table_id,
            unattended: step.unattended,
            joiners: step.joiners.iter().copied().map(PlayerId).collect(),
            row: HistoryRow::single(number, step),
        }
    }

    pub fn size(&self) -> usize {
        self.row.size()
    }
}

pub struct TableRow {
    pub info: TableInfo,
    pub settings: Vec<u8>,
    pub listed: bool,
    pub due: Due,
    pub time: Millis,
}

pub struct AchievementRow {
    pub table_id: TableId,
    pub player_id: PlayerId,
    pub game: String,
    pub achievement: String,
    pub time: Millis,
}
