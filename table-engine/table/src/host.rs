//! The host of a waiting table: who it is, and what only they may do.

use croupier_proto::link::reply::Answer;
use croupier_proto::time::Millis;
use croupier_proto::{PlayerId, Reason, Refusal};

use crate::Table;
use crate::change::Change;
use crate::drivers::BotLevel;
use crate::settings::check_options;

/// How long a creator has to sit down, before a seated player becomes host.
const TIME_TO_SIT_DOWN: Millis = 10_000;

impl Table {
    pub(crate) fn host(&self) -> Option<PlayerId> {
        self.state.host.or(self.settings.creator)
    }

    /// When a seated player takes over from a creator who has not sat down.
    pub(crate) fn host_changes_at(&self) -> Option<Millis> {
        let host = self.host().filter(|_| self.is_waiting())?;
        let is_due = self.state.slot_of(host).is_err() && self.state.players().next().is_some();
        is_due.then_some(self.settings.created + TIME_TO_SIT_DOWN)
    }

    /// A creator who organises a table for others keeps the host's rights, until they leave it.
    fn require_host(&self, player_id: PlayerId, deed: &str) -> Result<(), Refusal> {
        let is_organiser = self.settings.creator == Some(player_id) && !self.state.creator_left;
        if is_organiser || self.state.host == Some(player_id) {
            return Ok(());
        }
        let message = format!("only the table's host may {deed}");
        Err(Refusal::new(Reason::Forbidden, message))
    }

    fn require_waiting(&self) -> Result<(), Refusal> {
        self.require_not_over()?;
        let begun = || Refusal::new(Reason::GameState, "the game has begun");
        self.is_waiting().then_some(()).ok_or_else(begun)
    }
}

impl Change<'_> {
    pub fn add_bot(
        &mut self,
        player_id: PlayerId,
        level: BotLevel,
        wanted: Option<u32>,
    ) -> Result<(), Refusal> {
        self.table.require_host(player_id, "add a bot")?;
        if self.table.settings.stake != 0 {
            let message = "built-in bots do not play for a stake";
            return Err(Refusal::new(Reason::Forbidden, message));
        }
        let slot = self.table.slot_for(None, wanted)?;
        self.seat_bot(slot, level);
        self.effects.answer = Answer::SlotIndex(slot as u32);
        self.start_if_full();
        Ok(())
    }

    /// Drops the free slots at the end. Players keep their slots, so bots take any others.
    pub fn start_early(&mut self, player_id: PlayerId) -> Result<(), Refusal> {
        let table = &*self.table;
        table.require_host(player_id, "start it")?;
        table.require_waiting()?;
        let rules = table
            .rules
            .as_deref()
            .expect("a waiting table has its rules");
        let least = *rules.slots().start();
        let is_taken = |&slot: &usize| table.state.holder(slot).is_some();
        let slots = (0..table.slots())
            .rfind(is_taken)
            .map_or(0, |last| last + 1);
        let gaps: Vec<_> = (0..slots).filter(|slot| !is_taken(slot)).collect();
        if slots - gaps.len() < least {
            let message = format!("the game needs at least {least} taken slots");
            return Err(Refusal::new(Reason::GameState, message).with("rule", "too_few_players"));
        }
        if let Some(gap) = gaps.first().filter(|_| table.settings.stake != 0) {
            let message =
                format!("a player must take slot {gap} first, since bots do not play for a stake");
            return Err(Refusal::new(Reason::GameState, message).with("rule", "slot_free"));
        }
        check_options(rules, &table.settings.options, slots)?;
        self.table.state.seats.truncate(slots);
        for slot in gaps {
            self.seat_bot(slot, BotLevel::Simple);
        }
        self.touch_info();
        self.start();
        Ok(())
    }

    pub fn close(&mut self, player_id: PlayerId) -> Result<(), Refusal> {
        self.table.require_host(player_id, "close it")?;
        match self.table.state.players().next() {
            Some(_) => self.table.require_waiting()?,
            None => self.table.require_not_over()?,
        }
        self.abort("the host closed the table".to_owned());
        Ok(())
    }

    /// For a player who has no seat, or no longer has one, and will not be back.
    pub fn give_up_hosting(&mut self, player_id: PlayerId) {
        if self.table.settings.creator == Some(player_id) && !self.table.state.creator_left {
            (self.table.state.creator_left, self.dirty) = (true, true);
        }
        if self.table.host() == Some(player_id) {
            self.pass_on_hosting();
        }
    }

    /// The player in the lowest slot becomes host. Without one, the table closes.
    pub fn pass_on_hosting(&mut self) {
        let heir = self.table.state.players().next();
        self.table.state.host = heir;
        self.touch_info();
        if heir.is_none() {
            self.abort("everybody has left".to_owned());
        }
    }

    /// Players who think for days may also take days to come.
    pub fn expire(&mut self) {
        let settings = &self.table.settings;
        let patience_ends = settings.created + self.table.longest_turn();
        if self.now < patience_ends && self.table.state.players().next().is_some() {
            return self.expire_at(patience_ends);
        }
        self.abort("the table did not fill in time".to_owned());
    }
}
