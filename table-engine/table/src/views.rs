//! What a table shows.

use croupier_proto::time::{Millis, duration, timestamp};
use croupier_proto::{PlayerId, stored, v1};
use croupier_rules::{Awaits, FINISHED, Slot, WAITING};

use crate::drivers::Holder;
use crate::seating::bot_name;
use crate::state::End;
use crate::timing::wire_on_timeout;
use crate::{Table, events};

impl Table {
    /// With the invite code, and with nobody marked as present.
    pub fn info(&self) -> v1::TableInfo {
        let settings = &self.settings;
        let slots = (0..self.slots()).filter_map(|slot| self.slot_info(slot));
        v1::TableInfo {
            table_id: self.id.0,
            table_name: settings.name.clone(),
            game: settings.game.clone(),
            module: settings.module.clone(),
            status: self.status().into(),
            slot_count: self.slot_count(),
            slots: slots.collect(),
            options_json: settings.options.clone(),
            turn_time: Some(duration(settings.turn_time)),
            clock: settings.timing.wire_clock(),
            on_timeout: wire_on_timeout(settings.timing.on_timeout),
            stake: settings.stake,
            creator_id: PlayerId::to_field(settings.creator),
            invite_code: settings.invite_code.clone(),
            rematch_table_id: self.state.rematch.map(|id| id.0),
            create_time: Some(timestamp(settings.created)),
            pace: Some(duration(settings.pace)),
            private: settings.private,
            host_id: PlayerId::to_field(self.host().filter(|_| self.is_waiting())),
            rated: self.is_rated(),
            rematch_of: settings.rematch_of.map(|id| id.0),
            invited_ids: settings.invited.iter().map(|id| id.0).collect(),
            chat_end_time: self.state.chat_ends.map(timestamp),
            ..v1::TableInfo::default()
        }
    }

    pub fn status(&self) -> v1::TableStatus {
        match (&self.state.end, &self.game) {
            (Some(End::Finished { .. }), _) => v1::TableStatus::Finished,
            (Some(End::Aborted { .. }), _) => v1::TableStatus::Aborted,
            (None, Some(_)) => v1::TableStatus::Playing,
            (None, None) => v1::TableStatus::Waiting,
        }
    }

    pub(crate) fn is_waiting(&self) -> bool {
        self.status() == v1::TableStatus::Waiting
    }

    pub fn is_listed(&self) -> bool {
        !self.settings.private
    }

    pub fn game(&self) -> &str {
        &self.settings.game
    }

    /// The first person who sits here and plays for themselves.
    pub fn awake_player(&self) -> Option<PlayerId> {
        let seats = self.state.seats.iter().enumerate();
        let mut awake = seats.filter(|&(slot, _)| self.state.holder(slot) == Some(Holder::Player));
        awake.find_map(|(_, seat)| seat.player_id())
    }

    /// The first person who sits here, or else whoever created the table.
    pub fn responsible_player(&self) -> Option<PlayerId> {
        let mut seated = self.state.seats.iter().filter_map(|seat| seat.player_id());
        seated.next().or(self.settings.creator)
    }

    pub fn slot_count(&self) -> u32 {
        self.slots() as u32
    }

    pub(crate) fn slots(&self) -> usize {
        self.state.seats.len()
    }

    pub fn next_index(&self) -> u64 {
        self.next_index
    }

    pub fn decision(&self, slot: u32) -> v1::GameDecision {
        let slot = slot as Slot;
        let mut decision = v1::GameDecision::default();
        let (Some(game), None) = (&self.game, &self.state.end) else {
            return decision;
        };
        decision.sleep = self.state.holder(slot).is_some_and(Holder::is_asleep);
        decision.hint = self.hint(slot).map(str::to_owned).unwrap_or_default();
        if let Some(clock) = self.state.players_clock(slot) {
            decision.decision_id = self.state.seats[slot].decisions;
            decision.deadline = Some(timestamp(clock.deadline));
            decision.prompt = game.prompt(slot, &[]).ok().map(|p| self.wire_prompt(p));
            decision.may_ignore = self.may_ignore();
        }
        decision.side_prompt = self.side_prompt(slot).map(Box::new);
        decision.undo_moves = self
            .undo_moves(slot)
            .into_iter()
            .map(String::from)
            .collect();
        decision
    }

    /// The public state, and the view of each player's slot that sees anything else.
    pub fn views(&self, now: Millis) -> (v1::GameState, Vec<stored::Secret>) {
        let game = self.game.as_deref();
        let (view_json, mut own) = game.map(|game| game.views_json()).unwrap_or_default();
        own.retain(|(slot, _)| self.state.seats[*slot].person.is_some());
        let stage = match self.state.end {
            Some(_) => FINISHED,
            None => game.map_or(WAITING, |game| game.stage()),
        };
        let awaited = self.awaits().map(Awaits::slots).unwrap_or_default();
        let deadlines = self.state.players_clocks().map(|(_, clock)| clock.deadline);
        let state = v1::GameState {
            stage_id: stage.to_owned(),
            current_slots: awaited.iter().map(|slot| slot as u32).collect(),
            view_json,
            view_patch_json: String::new(),
            deadline: deadlines.min().map(timestamp),
            server_time: Some(timestamp(now)),
            banks: self.banks(now),
            takeback: self.wire_takeback(),
        };
        (state, events::secrets(own))
    }

    pub(crate) fn player_name(&self, slot: Slot) -> Option<String> {
        match (
            &self.state.seats.get(slot)?.person,
            self.state.holder(slot)?,
        ) {
            (Some(person), _) => Some(person.name.clone()),
            (None, Holder::Bot(level)) => Some(bot_name(slot, level)),
            (None, _) => None,
        }
    }

    fn slot_info(&self, slot: Slot) -> Option<v1::Slot> {
        let (holder, seat) = (self.state.holder(slot)?, &self.state.seats[slot]);
        let (place, winnings) = match &self.state.end {
            Some(End::Finished {
                places, payouts, ..
            }) => (Some(places[slot]), payouts[slot] - self.settings.stake),
            Some(End::Aborted { .. }) => (None, 0),
            None => {
                let resigned = self.state.resigned.iter().find(|(other, _)| *other == slot);
                (resigned.map(|&(_, place)| place), 0)
            }
        };
        Some(v1::Slot {
            slot_index: slot as u32,
            player_id: seat.player_id().map(|id| id.0),
            player_name: self.player_name(slot)?,
            sleep: holder.is_asleep(),
            present: false,
            place,
            registered: seat.person.as_ref().is_some_and(|person| person.registered),
            resigned: self.has_resigned(slot),
            winnings,
            rating_change: None,
            team: self.shown_team(slot),
        })
    }
}
