//! The way out: a worker's report is stored, taken into its table, and told to the lobbies.

use std::mem;

use croupier_proto::{
    EncodedUpdate, PlayerId, Refusal, TableId,
    link::{SeatNotice, Update, reply::Answer},
};
use prost::Message;

use super::{
    Dealer, LinkId,
    batch::Item,
    purpose::{Purpose, Tag},
    resident::Resident,
    tables::State,
    tenure::Tenure,
    work::Progress,
};
use crate::{
    pool::{Assignment, Finished},
    worker::protocol::{Done, Record, Row, Said},
};

impl Dealer {
    pub(super) fn take_in_reports(&mut self) {
        while let Some(finished) = self.pool.take_finished() {
            let Tag { table, purpose } = finished.assignment.tag;
            if !self.shards.is_current(table) {
                self.bounce(table.table_id, purpose);
                continue;
            }
            match purpose {
                Purpose::Replay(_) => self.on_replayed(finished),
                Purpose::Search { .. } => drop(self.on_thought(finished)),
                _ if self.on_report(finished) == Progress::Begun => {}
                _ => self.resume(table.table_id),
            }
        }
    }

    fn on_report(&mut self, finished: Finished<Tag>) -> Progress {
        let Tag { table, purpose } = finished.assignment.tag;
        if let Some(resident) = self.tables.find(table.table_id) {
            resident.cached_in = finished.cached_in;
        }
        if let Purpose::Think(_) = purpose {
            return self.on_thought(finished);
        }
        let refusal = match finished.said {
            Some(Said::Done(done)) => return self.on_done(finished.assignment, done),
            Some(Said::Fault(fault)) => return self.on_fault(finished.assignment, &fault),
            Some(Said::Unreadable(cause)) => self.set_unreadable(table.table_id, &cause),
            Some(Said::Refused(error)) => error.into(),
            _ => Refusal::overloaded(),
        };
        self.refuse(table.table_id, purpose, refusal);
        Progress::Finished
    }

    fn on_done(&mut self, assignment: Assignment<Tag>, mut done: Box<Done>) -> Progress {
        let Tag { table, purpose } = assignment.tag;
        // A degraded job skips part of the game's code, which is allowed only if the table ends with it.
        if assignment.job.is_degraded && !done.status().is_over() {
            return self.abort_after_fault(assignment);
        }
        if let Some(extras) = &mut done.extras {
            if let Some(warning) = &extras.warning {
                tracing::warn!(
                    table_id = table.table_id.0,
                    warning,
                    "a slip in a game's code"
                );
            }
            if let Some(transfer) = extras.transfer {
                let transfer = (PlayerId(transfer.player_id), transfer.chips);
                self.set_aside_staked(table, transfer, purpose, done);
                return Progress::Begun;
            }
            if let (Some(rematch), Some(creation)) = (&mut extras.rematch, &assignment.job.creation)
            {
                let (table_id, rematch) = (TableId(creation.table_id), mem::take(rematch));
                self.tables.reserve(table_id);
                self.store(Tenure { table_id, ..table }, Purpose::Upkeep, rematch);
                self.resume(table_id);
            }
        }
        // Once the job has let go of the record, a step can be appended to it in place.
        drop(assignment);
        self.store(table, purpose, done);
        Progress::Finished
    }

    /// Puts a report into the open batch. A table that is not loaded is one that it creates.
    pub(super) fn store(&mut self, table: Tenure, purpose: Purpose, mut done: Box<Done>) {
        let (table_id, shard) = (table.table_id, table.table_id.shard());
        if self.tables.find(table_id).is_none() {
            let game = &done.row().expect("a new table has a row").info.game;
            tracing::debug!(table_id = table_id.0, game, "table created");
            let mut resident = Resident::new(game, Record::default(), 0, None, self.now);
            resident.outage_seen = Some(self.shards.last_outage(shard).ended);
            self.tables.set_state(table_id, State::Loaded(resident));
        }
        if done.step.is_some() || done.row().is_some() {
            let webhooks = self.webhooks(table_id, &done);
            self.batches.open.writes.webhooks.extend(webhooks);
            let resident = self.tables.resident(table_id);
            resident.last_batch = Some(self.batches.open_number());
            let batch = &mut self.batches.open;
            batch.bytes += resident.write(table_id, &mut done, &mut batch.writes, self.now);
            batch.epochs[shard] = Some(table.epoch);
        }
        self.accept(table, purpose, done);
    }

    /// Applies a report to the table in memory, and tells the lobbies. The report's writes are in
    /// the batch or committed by now.
    pub(super) fn accept(&mut self, table: Tenure, purpose: Purpose, mut done: Box<Done>) {
        let (table_id, status, due) = (table.table_id, done.status(), Resident::due_after(&done));
        let resident = self.tables.resident(table_id);
        let was_over = mem::replace(&mut resident.status, status).is_over();
        resident.wake_at = done.wake_at;
        resident.owner_id = PlayerId::from_field(done.owner_id);
        resident.has_awake_player = done.has_awake_player;
        // An ended table leaves memory however much it is read, since retention may delete it.
        if done.step.is_some() || matches!(purpose, Purpose::Call(_)) && !was_over {
            resident.used_at = self.now;
        }
        let has_rematch = done.extras.as_ref().is_some_and(|e| e.rematch.is_some());
        let mut row = done.extras.take().and_then(|extras| extras.row);
        if let Some(row) = &mut row {
            resident.record.settings = mem::take(&mut row.settings).into();
            resident.due = Some(due);
        }
        if let Some(step) = done.step {
            resident.number += 1;
            resident.record.advance(&step);
            if status.is_over() && !was_over {
                tracing::info!(table_id = table_id.0, ?status, "table ended");
            }
            let is_move = matches!(done.reply.answer, Some(Answer::Moved(_)));
            self.batches.open.moves += u64::from(is_move || matches!(purpose, Purpose::BotMove));
            if let Some(row) = &row {
                self.announce_seats(row, has_rematch.then_some(step.next_index));
            }
        }
        self.open_bot_turns(table_id, &done.bot_decisions);
        self.set_timer(table_id);

        if let Some(update) = done.update {
            self.publish(table, purpose, update);
        }
        if let (Purpose::Call(caller), Some(mut answer)) = (purpose, done.reply.answer) {
            if let Answer::Snapshot(snapshot) = &mut answer {
                self.stamp(table, snapshot);
            }
            self.reply(caller.link, caller.call_id, table_id, answer);
        }
    }

    pub(super) fn set_timer(&mut self, table_id: TableId) {
        if let Some(at) = self.tables.resident(table_id).next_due() {
            self.tables.ring_by(table_id, at);
        }
    }

    fn publish(&mut self, table: Tenure, purpose: Purpose, mut update: EncodedUpdate) {
        self.stamp(table, &mut update.head);
        if update.head.snapshot {
            self.confirm_tenure(table.table_id);
        }
        let is_for = |link: LinkId| match purpose {
            Purpose::Show { to, to_others } => to_others || to == Some(link),
            _ => true,
        };
        let watchers = self.watchers.of(table.table_id).iter();
        for watcher in watchers.filter(|watcher| is_for(watcher.link)) {
            let item = Item::Update(update.join(watcher.interest));
            self.batches.open.say(Some(table), watcher.link, item);
        }
    }

    /// Adds what the engine knows and the table does not.
    fn stamp(&self, table: Tenure, update: &mut Update) {
        (update.table_id, update.epoch) = (table.table_id.0, table.epoch.0);
        if update.snapshot {
            update.server_started = self.shards.server_started();
        }
        if let Some(info) = &mut update.info {
            self.watchers.mark_present(info);
        }
    }

    /// Tells every lobby which players have sat down. Given the index of a rematch's offer, it
    /// tells of all the seated players.
    fn announce_seats(&mut self, Row { info, joined, .. }: &Row, rematch_at: Option<u64>) {
        let slots = info.slots.iter();
        let slots = slots.filter(|slot| rematch_at.is_some() || joined.contains(&slot.slot_index));
        let (table_id, from_index) = (info.table_id, rematch_at.unwrap_or(0));
        for player_id in slots.filter_map(|slot| slot.player_id) {
            match rematch_at {
                Some(_) => tracing::info!(table_id, player_id, "rematch offered"),
                None => tracing::info!(table_id, player_id, "player seated"),
            }
            let notice = SeatNotice {
                player_id,
                table_id,
                from_index,
            };
            for link in self.links.clone() {
                self.say(link, TableId(table_id), Item::Notice(notice));
            }
        }
    }

    /// Tells whoever waits for a job that it has not been done. A refused watch ends.
    pub(super) fn refuse(&mut self, table_id: TableId, purpose: Purpose, refusal: Refusal) {
        match (purpose, self.shards.tenure(table_id)) {
            (Purpose::Call(caller) | Purpose::Replay(caller), _) => {
                let answer = Answer::Refusal(refusal.into());
                self.reply(caller.link, caller.call_id, table_id, answer);
            }
            (Purpose::Show { to: Some(link), .. }, Some(table)) => {
                self.watchers.remove(link, table_id);
                let mut update = Update {
                    error: Some(Box::new(refusal.into())),
                    ..Update::default()
                };
                self.stamp(table, &mut update);
                self.say(link, table_id, Item::Update(update.encode_to_vec().into()));
            }
            _ => {}
        }
    }
}
