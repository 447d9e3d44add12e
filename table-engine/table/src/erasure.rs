//! Erasing a player's name and words from a table's stored records, with no help from its game.
//!
//! This is all that erasure knows of what the records hold. The base in the settings of format 1 has the
//! players' names, so it is dropped. The new settings may therefore be stored only once every step has been
//! through [`Eraser::step`].

use std::mem::take;

use croupier_proto::{ERASED_NAME, PlayerId, TableId, stored, v1};
use croupier_rules::Slot;
use croupier_rules::scripts::Deed;
use croupier_scenario::{Flow, Wake, World};
use serde_json::Value;

use crate::chain::first_line;
use crate::drivers::context;
use crate::own_words::erase_words;
use crate::settings::Settings;
use crate::state::State;
use crate::{Chain, LoadError, plain_state};

pub struct Eraser {
    player_id: PlayerId,
    /// The game goes on from these states. Its rules may depend on any text in them, so the player's
    /// free texts stay there until it ends.
    is_live: bool,
    has_left_words: bool,
    old_settings: Vec<u8>,
    /// The states so far, as they were and as they are to be.
    old: Chain,
    new: Chain,
    /// The player's slot in the latest state, if they sit there.
    slot: Option<Slot>,
    /// Their free texts in that state.
    words: Vec<String>,
    /// The other seats' free texts in that state.
    others_words: Vec<String>,
}

impl Eraser {
    pub fn new(settings: &[u8], player_id: PlayerId, is_live: bool) -> Self {
        Self {
            player_id,
            is_live,
            has_left_words: false,
            old_settings: settings.to_vec(),
            old: Chain::default(),
            new: Chain::default(),
            slot: None,
            words: Vec::new(),
            others_words: Vec::new(),
        }
    }

    /// Makes a state plain, and erases the player from it. Here and below, the one error is a format of
    /// a later release. What is corrupt stays as it is.
    pub fn state(&mut self, state: &mut Vec<u8>) -> Result<(), LoadError> {
        if let Ok(plain) = plain_state(&self.old_settings, state) {
            *state = self.without_player(plain.into_owned())?;
        }
        Ok(())
    }

    /// Takes consecutive steps, from one with a whole state. A difference stays a difference.
    pub fn step(&mut self, step: &mut stored::Step) -> Result<(), LoadError> {
        self.slot = None;
        if self.old.advance(&self.old_settings, step).is_ok() {
            if step.difference.is_empty() {
                self.new.end();
            }
            step.state = self.without_player(self.old.plain().to_vec())?;
            self.new.append(step);
        }
        step.events.iter_mut().for_each(|event| self.event(event));
        Ok(())
    }

    /// Whether these steps must be erased again once the game has ended.
    pub fn has_left_words(&self) -> bool {
        self.has_left_words
    }

    fn event(&self, event: &mut stored::Event) {
        let slot = self.slot.map(|slot| slot as u32);
        let is_theirs =
            event.speaker_id == self.player_id.0 || slot.is_some() && event.slot_index == slot;
        if event.is_line() && is_theirs {
            event.silence();
        } else if event.joiner() == Some(self.player_id)
            && let Ok(mut data) = serde_json::from_str::<Value>(&event.public_json)
        {
            (data["player_name"], data["registered"]) = (ERASED_NAME.into(), false.into());
            event.public_json = data.to_string();
        } else if !self.words.is_empty() && !event.is_line() {
            // The record of the player's own move loses a text even if somebody else has typed it too.
            let others = if is_theirs {
                &[]
            } else {
                &self.others_words[..]
            };
            let secrets = event.secrets.iter_mut().map(|secret| &mut secret.json);
            for json in secrets.chain([&mut event.public_json]) {
                *json = erase_words(json, &self.words, others);
            }
        }
    }

    /// The table's settings without the player. This and [`Self::info`] come after the last state.
    pub fn settings(&self) -> Vec<u8> {
        let line = first_line(&self.old_settings).0;
        (self.changed_settings()).map_or_else(|| line.to_vec(), |settings| to_json(&settings))
    }

    /// Gives the rematch, if that has a copy of a name or a setup which is erased here.
    pub fn info(&self, info: &mut v1::TableInfo) -> Option<TableId> {
        for slot in &mut info.slots {
            if slot.player_id == Some(self.player_id.0) {
                (slot.player_name, slot.registered) = (ERASED_NAME.to_owned(), false);
            }
        }
        info.table_name = self.changed_settings()?.name;
        info.rematch_table_id.map(TableId)
    }

    /// `None` if the settings hold neither a setup of the player's nor a name that they may have typed.
    fn changed_settings(&self) -> Option<Settings> {
        let mut settings: Settings =
            serde_json::from_slice(first_line(&self.old_settings).0).ok()?;
        // A rematch has the name of the table before it.
        let is_rematch = !settings.invited.is_empty();
        let may_have_named = settings.creator == Some(self.player_id) || is_rematch;
        let invitation = settings.invited.iter().position(|&id| id == self.player_id);
        let texts = [
            may_have_named.then_some(&mut settings.name),
            self.slot.and_then(|slot| settings.setups.get_mut(slot)),
            invitation.and_then(|index| settings.invited_setups.get_mut(index)),
        ];
        let erased: String = texts.into_iter().flatten().map(take).collect();
        (!erased.is_empty()).then_some(settings)
    }

    /// A plain state without the player's name, their line on show, or their free texts.
    fn without_player(&mut self, plain: Vec<u8>) -> Result<Vec<u8>, LoadError> {
        (self.slot, self.words) = (None, Vec::new());
        let (line, game) = plain.split_at(first_line(&plain).0.len());
        let mut state = match State::read(line) {
            Err(LoadError::Corrupt) => return Ok(plain),
            state => state?,
        };
        let Ok(slot) = state.slot_of(self.player_id) else {
            return Ok(plain);
        };
        let others = state.seats.iter().enumerate().filter(|&(it, _)| it != slot);
        self.others_words = others.flat_map(|(_, it)| it.own_words.clone()).collect();
        let seat = &mut state.seats[slot];
        (self.slot, self.words) = (Some(slot), seat.own_words.clone());
        seat.own_words.retain(|_| self.is_live);
        self.has_left_words |= !seat.own_words.is_empty();
        if let Some(person) = &mut seat.person {
            (person.name, person.registered) = (ERASED_NAME.to_owned(), false);
        }
        (state.scripts.at(i64::MIN, &mut Nowhere)).remove_all(context(slot));
        let mut erased = to_json(&state);
        match str::from_utf8(game) {
            Ok(game) if !self.is_live && !self.words.is_empty() => {
                erased.extend(erase_words(game, &self.words, &self.others_words).bytes());
            }
            _ => erased.extend(game),
        }
        Ok(erased)
    }
}

fn to_json(record: &impl serde::Serialize) -> Vec<u8> {
    serde_json::to_vec(record).expect("a table's records are plain data")
}

/// Lets scripts be stopped with no effect on anything else.
struct Nowhere;

impl World<Deed> for Nowhere {
    fn run(&mut self, _: &mut Deed, _: &Wake) -> Flow<Deed> {
        Flow::Pending
    }
}
