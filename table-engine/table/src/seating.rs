//! The waiting stage: who sits down where.

use croupier_proto::link::reply::Answer;
use croupier_proto::time::Millis;
use croupier_proto::v1;
use croupier_proto::{PlayerId, Reason, Refusal, link};
use croupier_rules::{Rng, Slot};
use croupier_scenario::Context;
use rand::{RngExt, SeedableRng};

use crate::Table;
use crate::change::Change;
use crate::drivers::{BotLevel, DriverState, Holder};
use crate::events::ServerEvent;
use crate::state::Person;

/// The slot that a tutorial's script is written for.
pub(crate) const LEARNER: Slot = 0;

pub(crate) fn bot_name(slot: Slot, level: BotLevel) -> String {
    format!("{level:?} bot {}", slot + 1)
}

impl Table {
    pub(crate) fn has_equal_slots(&self) -> bool {
        (self.rules.as_ref()).is_some_and(|rules| rules.outline().equal_slots)
    }

    /// The slots, in the order in which they are given out. Where slots differ, the order begins at a
    /// slot that is drawn for the table, so that coming first, or leaving and coming again, gains
    /// nothing. The draw is among the game's minimum of slots, which keeps a table ready to start
    /// early.
    fn free_slots(&self) -> impl Iterator<Item = Slot> {
        let least = (self.rules.as_ref()).map_or(1, |rules| *rules.slots().start());
        let drawn = match self.has_equal_slots() || self.settings.tutorial {
            true => 0,
            false => {
                let mut rng = Rng::from_seed(self.settings.seed);
                // The game's own streams count up from 0.
                rng.set_stream(u64::MAX);
                rng.random_range(0..least)
            }
        };
        let order = (drawn..least).chain(0..drawn).chain(least..self.slots());
        order.filter(|&slot| slot < self.slots() && self.state.holder(slot).is_none())
    }

    /// The player's slot, and their setup.
    fn seat_for(
        &self,
        player: &link::Player,
        wanted: Option<u32>,
    ) -> Result<(Slot, String), Refusal> {
        let player_id = PlayerId(player.player_id);
        let slot = self.slot_for(Some(player_id), wanted)?;
        let rules = self
            .rules
            .as_deref()
            .expect("a waiting table has its rules");
        let setup = self
            .settings
            .setup_for(rules, player_id, &player.setup_json)?;
        Ok((slot, setup))
    }

    /// The slot for a player, or with `None` for a bot. Slots that are kept for others go last.
    pub(crate) fn slot_for(
        &self,
        player_id: Option<PlayerId>,
        wanted: Option<u32>,
    ) -> Result<Slot, Refusal> {
        let settings = &self.settings;
        let wanted = wanted.map(|slot| slot as Slot);
        if wanted.is_some_and(|slot| slot >= self.slots()) {
            let problem = format_args!("must be from 0 to {}", self.slots() - 1);
            return Err(Refusal::invalid("slot_index", problem));
        }
        let precedence = |&slot: &Slot| {
            let mut kept = settings.invited.iter().zip(&settings.invited_slots);
            match kept.find(|(_, kept)| **kept == slot) {
                Some((&invited, _)) if Some(invited) == player_id => 0,
                Some(_) => 2,
                None if settings.tutorial && slot == LEARNER && player_id.is_none() => 2,
                None => 1,
            }
        };
        let free = self
            .free_slots()
            .filter(|&slot| wanted.is_none_or(|wanted| wanted == slot));
        let slot = free.min_by_key(precedence).ok_or_else(|| match wanted {
            Some(slot) => Refusal::new(Reason::NoSlot, format!("slot {slot} is taken"))
                .with("field", "slot_index"),
            None => Refusal::new(Reason::NoSlot, "every slot is taken"),
        })?;
        self.require_not_over()?;
        Ok(slot)
    }
}

impl Change<'_> {
    pub fn open(&mut self, new: link::NewTable, expires_at: Millis) -> Result<(), Refusal> {
        self.touch_info();
        self.expire_at(expires_at);
        let bots: Vec<v1::BotLevel> = new.bots().collect();
        let given = new.slots.iter().skip(new.invited.len());
        let mut given = given.copied().map(Some).chain(std::iter::repeat(None));
        for (player, wanted) in new.players.into_iter().zip(&mut given) {
            let (slot, setup) = self.table.seat_for(&player, wanted)?;
            self.seat_player(slot, player, setup);
        }
        for (level, wanted) in bots.into_iter().zip(given) {
            self.seat_bot(self.table.slot_for(None, wanted)?, level.into());
        }
        if new.check_only {
            let refusal = Refusal::new(Reason::GameState, "the table could be made");
            return Err(refusal.with("rule", link::CHECKED));
        }
        self.start_if_full();
        Ok(())
    }

    pub fn expire_at(&mut self, time: Millis) {
        (self.table.state).request_clock(Context::GLOBAL, DriverState::Expire(time));
    }

    pub fn join(
        &mut self,
        player: link::Player,
        invite_code: &str,
        wanted: Option<u32>,
    ) -> Result<(), Refusal> {
        let (table, player_id) = (&*self.table, PlayerId(player.player_id));
        if table.state.slot_of(player_id).is_ok() {
            let message = "you already sit at this table";
            return Err(Refusal::new(Reason::JoinedAlready, message));
        }
        if !table.settings.admits(player_id, invite_code) {
            let message = "this table is private: joining needs its invite code";
            return Err(Refusal::new(Reason::Forbidden, message).with("field", "invite_code"));
        }
        let (slot, setup) = table.seat_for(&player, wanted)?;
        self.table.state.seats[slot].chosen = wanted.is_some() && table.free_slots().count() > 1;
        self.move_stake(player_id, -1);
        self.seat_player(slot, player, setup);
        self.effects.answer = Answer::SlotIndex(slot as u32);
        self.start_if_full();
        Ok(())
    }

    pub fn move_stake(&mut self, player_id: PlayerId, sign: i64) {
        let stake = self.table.settings.stake;
        self.effects.transfer = (stake != 0).then_some((player_id, sign * stake));
    }

    fn seat_player(&mut self, slot: Slot, player: link::Player, setup: String) {
        self.table.settings.set_setup(slot, setup);
        let joined = ServerEvent::PlayerJoined {
            player_id: Some(PlayerId(player.player_id)),
            player_name: &player.player_name,
            registered: player.registered,
            bot: None,
        };
        self.announce(Some(slot), joined);
        let person = Person {
            id: PlayerId(player.player_id),
            name: player.player_name,
            registered: player.registered,
        };
        self.table.state.seats[slot].person = Some(person);
        self.table.state.request_holder(slot, Holder::Player);
    }

    pub fn seat_bot(&mut self, slot: Slot, level: BotLevel) {
        let joined = ServerEvent::PlayerJoined {
            player_id: None,
            player_name: &bot_name(slot, level),
            registered: false,
            bot: Some(level),
        };
        self.announce(Some(slot), joined);
        self.table.state.request_holder(slot, Holder::Bot(level));
    }

    pub fn start_if_full(&mut self) {
        if self.table.free_slots().next().is_none() {
            self.start();
        }
    }
}
