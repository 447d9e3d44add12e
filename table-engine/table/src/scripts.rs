//! Runs the game's scripts and everybody's spoken lines. A script hears only what its slot knows.

use croupier_proto::time::Millis;
use croupier_proto::{PlayerId, Refusal};
use croupier_rules::Slot;
use croupier_rules::scripts::{Book, Deed, Script};
use croupier_scenario::{Context, Cue, CueKind, Session, Watchers};
use smallvec::SmallVec;

use crate::Table;
use crate::change::Change;
use crate::drivers::{Holder, context};
use crate::script_world::ScriptWorld;
use crate::seating::LEARNER;

impl Table {
    fn book(&self) -> Option<&Book> {
        self.rules.as_ref()?.scripts()
    }

    pub(crate) fn tutorial(&self) -> Option<&(u64, Script)> {
        let book = self.book().filter(|_| self.settings.tutorial);
        book?.tutorial.as_ref()
    }

    /// AIs and pauses wait while a tutor speaks, except at a table that has no pace.
    pub(crate) fn narrated_until(&self) -> Millis {
        let until = self.state.scripts.speaks_until(Context::GLOBAL);
        until
            .filter(|_| self.settings.pace > 0)
            .unwrap_or(Millis::MIN)
    }

    pub(crate) fn hint(&self, slot: Slot) -> Option<&str> {
        self.state
            .scripts
            .find_act(context(slot), |deed| match deed {
                Deed::Hint(text) => Some(&**text),
                Deed::Award(_) => None,
            })
    }

    pub(crate) fn refusal_hint(&self, rule: &str, keys: &[String]) -> Option<&str> {
        let keys = keys.iter().map(|key| key.trim());
        let words: Vec<&str> = [rule].into_iter().chain(keys).collect();
        let hint = self.book()?.refusals.pick(&Cue::refused(&words));
        hint.map(|hint| &**hint)
    }

    fn watchers(&self, slot: Slot) -> Option<&Watchers<Deed>> {
        let book = self.book().filter(|_| !self.settings.tutorial)?;
        Some(match self.state.seats[slot].person {
            Some(_) => &book.watchers,
            None => &book.remarks,
        })
    }

    /// Most events interest nobody, and go no further than this.
    fn is_of_interest(&self, event_type: &str) -> bool {
        let is_known = |book: &Book| book.vocabulary.has(CueKind::Event, event_type);
        self.settings.tutorial || self.book().is_some_and(is_known)
    }

    /// Whether a script may react. If none can, the slot's view need not be built.
    fn is_heard(&self, slot: Slot, beginning: &Cue) -> bool {
        self.state.scripts.listens_to(context(slot))
            || self.watchers(slot).is_some_and(|w| w.may_start(beginning))
    }
}

impl Change<'_> {
    /// The slot of a player who may speak now.
    pub fn speaker(&self, player_id: PlayerId) -> Result<Slot, Refusal> {
        let slot = self.table.state.slot_of(player_id)?;
        if self.table.state.chat_ends.is_none_or(|end| self.now >= end) {
            self.table.require_not_over()?;
        }
        Ok(slot)
    }

    pub fn say(&mut self, player_id: PlayerId, text: String) -> Result<(), Refusal> {
        let slot = self.speaker(player_id)?;
        if self.table.state.end.is_some() {
            // An ended table has no timers, so earlier lines are still on show.
            self.tick_scripts();
        }
        self.with_scripts(|scripts| _ = scripts.say(context(slot), text));
        // A line that is on show already is denied, and must stay so if the request is retried.
        self.dirty |= self.idempotency_key.is_some();
        Ok(())
    }

    pub fn start_tutorial(&mut self, script: &Script) {
        self.with_scripts(|scripts| _ = scripts.start(context(LEARNER), script.clone()));
    }

    pub fn stop_scripts(&mut self, slot: Slot) {
        self.with_scripts(|scripts| scripts.remove_all(context(slot)));
    }

    pub fn tick_scripts(&mut self) {
        let due = self.table.state.scripts.wake_at();
        if due.is_some_and(|time| time <= self.now) {
            self.dirty = true;
            self.with_scripts(|scripts| scripts.tick());
        }
    }

    /// What a stand-in does is no command of the player's.
    pub fn cue_command(&mut self, slot: Slot, keys: &[String]) {
        if self.table.is_heard(slot, &Cue::command(&[&keys[0]]))
            && !self.table.state.holder(slot).is_some_and(Holder::is_asleep)
        {
            let words: SmallVec<[&str; 8]> = keys.iter().map(String::as_str).collect();
            self.cue(slot, &Cue::command(&words));
        }
    }

    /// Tells every slot of this change's event at `index`.
    pub fn cue_event(&mut self, index: usize) {
        if !self.table.is_of_interest(&self.events[index].event_type) {
            return;
        }
        for slot in 0..self.table.slots() {
            let event = &self.events[index];
            let whose = match event.slot_index {
                Some(of) if of as Slot == slot => "mine",
                Some(_) => "theirs",
                None => "none",
            };
            if (self.table).is_heard(slot, &Cue::event(&[&event.event_type, whose])) {
                self.cue_noticed(slot, &event.event_type.clone(), whose);
            }
        }
    }

    pub fn cue_turn(&mut self, slot: Slot) {
        let beginning = Cue::event(&["turn", "mine"]);
        if self.table.is_of_interest("turn") && self.table.is_heard(slot, &beginning) {
            self.cue_noticed(slot, "turn", "mine");
        }
    }

    pub fn cue_finish(&mut self, places: &[u32]) {
        for (slot, place) in places.iter().enumerate() {
            let words = ["table_finished", "none", &place.to_string()];
            self.cue(slot, &Cue::event(&words));
        }
    }

    fn cue_noticed(&mut self, slot: Slot, event_type: &str, whose: &str) {
        let game = self.table.game.as_ref();
        let noticed = game.and_then(|game| game.notice(slot, event_type));
        let mut words: SmallVec<[&str; 8]> = [event_type, whose].into_iter().collect();
        words.extend(noticed.unwrap_or_default().split_ascii_whitespace());
        self.cue(slot, &Cue::event(&words));
    }

    fn cue(&mut self, slot: Slot, cue: &Cue) {
        self.with_table_and_scripts(|table, scripts| match table.watchers(slot) {
            Some(watchers) => scripts.watch(context(slot), cue, watchers),
            None => scripts.hear(context(slot), cue),
        });
    }

    fn with_scripts(&mut self, work: impl FnOnce(&mut Session<Deed, ScriptWorld>)) {
        self.with_table_and_scripts(|_, scripts| work(scripts));
    }

    fn with_table_and_scripts(
        &mut self,
        work: impl FnOnce(&Table, &mut Session<Deed, ScriptWorld>),
    ) {
        let mut scripts = std::mem::take(&mut self.table.state.scripts);
        let mut world = ScriptWorld {
            book: self.table.book(),
            state: &self.table.state,
            now: self.now,
            events: &mut self.events,
            effects: &mut self.effects,
        };
        work(self.table, &mut scripts.at(self.now, &mut world));
        if !scripts.is_empty() {
            self.table.state.scripts = scripts;
        }
    }
}
