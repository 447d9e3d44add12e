//! What the engine keeps of a table in memory: its record, and what its last report said.

use std::{ops::Range, sync::Arc};

use croupier_proto::{
    PlayerId, TableId,
    time::Millis,
    v1::{BotLevel, TableStatus},
};
use croupier_store::{AchievementRow, Due, StepRow, TableRow, Transfer, Writes};

use super::purpose::Purpose;
use crate::{
    pool::{Origin, WorkerId},
    worker::protocol::{Done, Record},
};

/// A step that waits for its chips to be moved.
pub struct StakedStep {
    pub purpose: Purpose,
    pub done: Box<Done>,
    pub writes: Writes,
    pub transfer: Transfer,
}

pub struct Resident {
    pub game: Arc<str>,
    pub record: Record,
    /// The number of its last step.
    pub number: i64,
    /// When the table must be loaded, as its stored row says.
    pub due: Option<Due>,
    /// The number of the batch with its last write.
    pub last_batch: Option<u64>,
    pub cached_in: Option<WorkerId>,
    pub staked: Option<Box<StakedStep>>,
    /// When the last outage ended that the table's clocks have been adjusted for. `None` before its
    /// first job.
    pub outage_seen: Option<Millis>,
    /// The stored outages that it may have missed while it was parked. Its first job takes them.
    pub missed_outages: Box<[Range<Millis>]>,
    pub used_at: Millis,

    pub status: TableStatus,
    pub wake_at: Option<Millis>,
    pub owner_id: Option<PlayerId>,
    pub has_awake_player: bool,
    pub bots: Vec<BotTurn>,
}

/// An open decision of a bot or a stand-in.
pub struct BotTurn {
    pub slot: u32,
    pub decision_id: u64,
    pub level: BotLevel,
    /// When the table lets the move be made.
    pub move_at: Millis,
    pub choice: Option<Choice>,
}

pub struct Choice {
    pub keys: Vec<String>,
    /// When the bot will seem to have finished thinking.
    pub ready_at: Millis,
}

impl BotTurn {
    /// `None` until the bot has chosen.
    pub fn due_at(&self) -> Option<Millis> {
        Some(self.choice.as_ref()?.ready_at.max(self.move_at))
    }
}

impl Resident {
    pub fn new(
        game: &str,
        record: Record,
        number: i64,
        due: Option<Due>,
        now: Millis,
    ) -> Box<Self> {
        Box::new(Self {
            game: game.into(),
            record,
            number,
            due,
            last_batch: None,
            cached_in: None,
            staked: None,
            outage_seen: None,
            missed_outages: Box::default(),
            used_at: now,
            status: TableStatus::Unspecified,
            wake_at: None,
            owner_id: None,
            has_awake_player: false,
            bots: Vec::new(),
        })
    }

    /// Whom a job counts against if no player has asked for it.
    pub fn origin(&self) -> Origin {
        Origin {
            game: self.game.clone(),
            player_id: self.owner_id,
        }
    }

    pub fn next_due(&self) -> Option<Millis> {
        let moves = self.bots.iter().filter_map(BotTurn::due_at);
        moves.chain(self.wake_at).min()
    }

    /// The `due` to store with a report's row. A row that comes without a step parks the table.
    pub fn due_after(done: &Done) -> Due {
        match (&done.step, done.wake_at) {
            (None, Some(deadline)) => Due::Parked(deadline),
            _ => Due::Active,
        }
    }

    /// Adds what a report has to store, and gives its size. The table itself is not yet changed.
    pub fn write(
        &self,
        table_id: TableId,
        done: &mut Done,
        writes: &mut Writes,
        time: Millis,
    ) -> usize {
        let (due, mut bytes) = (Self::due_after(done), 0);
        if let Some(step) = &done.step {
            let row = StepRow::new(table_id, self.number + 1, step);
            bytes += writes.steps.push_mut(row).size();
        }
        let Some(extras) = &mut done.extras else {
            return bytes;
        };
        if let Some(row) = &extras.row {
            bytes += 2 * row.settings.len();
            let row = TableRow {
                info: row.info.clone(),
                settings: row.settings.clone(),
                listed: row.listed,
                due,
                time,
            };
            writes.tables.insert(table_id, row);
        }
        (writes.outcomes).extend(extras.outcome.take().map(|outcome| (table_id, outcome)));
        let achievements = extras.achievements.drain(..).map(|earned| AchievementRow {
            table_id,
            player_id: PlayerId(earned.player_id),
            game: self.game.to_string(),
            achievement: earned.name,
            time,
        });
        writes.achievements.extend(achievements);
        bytes
    }
}
