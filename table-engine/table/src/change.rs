//! One change to a table, from its input to its step.

use croupier_proto::time::Millis;
use croupier_proto::{IdempotencyKey, PlayerId, Refusal, link, stored};
use croupier_rules::{Catalog, Slot, Slots};

use crate::events::ServerEvent;
use crate::settings::{Settings, find_game};
use crate::state::State;
use crate::{Effects, Input, Opening, Table};

/// What players are told of a fault in the game, whose own message may hold a secret.
pub const GAME_FAILED: &str = "the game failed";

/// A change in the making. A handler refuses before it alters anything that is stored.
pub(crate) struct Change<'t> {
    pub table: &'t mut Table,
    pub now: Millis,
    pub events: Vec<stored::Event>,
    pub effects: Effects,
    /// The state has changed, though perhaps with no event.
    pub dirty: bool,
    pub idempotency_key: Option<IdempotencyKey>,
    pub game_changed: bool,
    /// A slot has passed to the AI, or back to its player.
    pub holder_changed: bool,
    /// The stage had side moves before this change.
    pub had_side_moves: bool,
    /// Whose request it is.
    player_id: Option<PlayerId>,
}

impl Table {
    /// A new table. Its effects have a step.
    pub fn create(
        catalog: &Catalog,
        new: link::NewTable,
        opening: Opening,
        now: Millis,
    ) -> Result<(Self, Effects), Refusal> {
        let Opening {
            table_id,
            creator_id,
            secrets,
            expires_at,
            may_start,
        } = opening;
        let rules = find_game(catalog, &new.game)?;
        let settings = Settings::check(&*rules, &new, creator_id, secrets, now)?;
        let mut table = Self {
            id: table_id,
            rules: Some(rules),
            state: State::new(settings.slots),
            settings,
            base: None,
            game: None,
            next_index: 0,
            out_of_step: false,
            may_start,
        };
        let effects =
            Change::new(&mut table, None, now).run(|change| change.open(new, expires_at))?;
        Ok((table, effects))
    }

    /// For a game that has failed to start: the table is aborted in place of starting it again.
    pub fn forbid_start(&mut self) {
        self.may_start = false;
    }

    /// Carries out `input`, unless the same key came lately. A refusal changes
    /// nothing that is stored.
    pub fn apply(
        &mut self,
        input: Input,
        idempotency_key: Option<IdempotencyKey>,
        now: Millis,
    ) -> Result<Effects, Refusal> {
        let mut change = Change::new(self, idempotency_key, now);
        change.player_id = input.player_id();
        let answers = &change.table.state.answers;
        if let Some(answer) = answers.recall(idempotency_key, change.player_id, change.age()) {
            change.effects.answer = answer;
            return Ok(change.effects);
        }
        change.run(|change| change.handle(input))
    }
}

impl<'t> Change<'t> {
    fn new(table: &'t mut Table, idempotency_key: Option<IdempotencyKey>, now: Millis) -> Self {
        Self {
            game_changed: false,
            holder_changed: false,
            had_side_moves: (table.game.as_ref()).is_some_and(|game| game.has_side_moves()),
            table,
            now,
            events: Vec::new(),
            effects: Effects::default(),
            dirty: false,
            idempotency_key,
            player_id: None,
        }
    }

    fn handle(&mut self, input: Input) -> Result<(), Refusal> {
        match input {
            Input::Join {
                player,
                invite_code,
                slot,
            } => self.join(player, &invite_code, slot)?,
            Input::Leave { player_id } => self.leave(player_id)?,
            Input::AddBot {
                player_id,
                level,
                slot,
            } => self.add_bot(player_id, level.into(), slot)?,
            Input::Start { player_id } => self.start_early(player_id)?,
            Input::Close { player_id } => self.close(player_id)?,
            Input::Dismiss {
                player_id,
                for_good,
            } => self.dismiss(player_id, for_good),
            Input::WithdrawRematch { table_id } => self.withdraw_rematch(table_id),
            Input::StopUnattended => self.stop_unattended(),
            Input::Move {
                player_id,
                keys,
                decision_id,
            } => self.player_move(player_id, &keys, decision_id)?,
            Input::WakeUp { player_id } => self.wake_up(player_id)?,
            Input::Resign { player_id } => self.resign(player_id)?,
            Input::Say { player_id, text } => self.say(player_id, text)?,
            Input::SayToTeam { player_id, text } => self.say_to_team(player_id, &text)?,
            Input::Rematch {
                player_id,
                table_id,
                replaces,
            } => self.rematch(player_id, table_id, replaces)?,
            Input::BotMove {
                slot,
                decision_id,
                keys,
            } => self.bot_move(slot as Slot, decision_id, &keys),
            Input::Tick => self.tick(),
            Input::Outages(times) => {
                (times.into_iter()).for_each(|(began, ended)| self.outage(began, ended))
            }
            Input::Abort { reason } if self.table.state.end.is_none() => self.abort(reason),
            Input::Abort { .. } => {}
        }
        Ok(())
    }

    fn run(
        mut self,
        work: impl FnOnce(&mut Self) -> Result<(), Refusal>,
    ) -> Result<Effects, Refusal> {
        let was_over = self.table.state.end.is_some();
        work(&mut self)?;
        if self.game_changed || self.holder_changed {
            self.review_side_moves();
        }
        let state = (self.dirty || !self.events.is_empty()).then(|| self.save());
        if !was_over {
            self.announce_end();
        }
        if let Some(state) = state {
            let clocks = self.table.state.players_clocks();
            let step = stored::Step {
                first_index: self.table.next_index,
                events: self.events,
                players_to_move: clocks.map(|(slot, _)| slot as u32).collect(),
                state,
                difference: Vec::new(),
                unattended: self.table.is_unattended(),
            };
            self.table.next_index = step.next_index();
            self.effects.step = Some(step);
        }
        Ok(self.effects)
    }

    fn save(&mut self) -> Vec<u8> {
        self.note_module();
        let age = self.age();
        (self.table.state.answers).record(
            self.idempotency_key,
            self.player_id,
            &self.effects.answer,
            age,
        );
        self.table.save()
    }

    pub fn age(&self) -> Millis {
        self.now - self.table.settings.created
    }

    /// For an event that also changes the table's info.
    pub fn announce(&mut self, slot: Option<Slot>, event: ServerEvent) {
        self.events.push(event.stored(slot, self.now));
        self.effects.info_changed = true;
    }

    /// For an event that leaves the table's info as it is.
    pub fn tell(&mut self, slot: Slot, event: ServerEvent) {
        self.events.push(event.stored(Some(slot), self.now));
    }

    /// For a change to the table's info that has no event.
    pub fn touch_info(&mut self) {
        (self.dirty, self.effects.info_changed) = (true, true);
    }

    pub fn touch_every_decision(&mut self) {
        self.effects.decisions_changed |= Slots::all(self.table.slots()).bits();
    }

    pub fn touch_decision(&mut self, slot: Slot) {
        self.effects.decisions_changed |= 1 << slot;
    }
}
