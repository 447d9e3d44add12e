//! Erasing a player's name and words from a table's stored records, with no help from its game.
//!
//! This is all that erasure knows of what the records hold. The base in the settings of format 1 has the
//! players' names, so it is dropped. The new settings may therefore be stored only once every step has been
//! through [`Eraser::step`].

use croupier_proto::{ERASED_NAME, PlayerId, TableId, stored, v1};
use croupier_rules::Slot;
use croupier_rules::scripts::Deed;
use croupier_scenario::{Flow, Wake, World};
use serde_json::Value;

use crate::drivers::context;
use crate::record::first_line;
use crate::settings::Settings;
use crate::state::State;
use crate::{Chain, LoadError, plain_state};

pub struct Eraser {
    player_id: PlayerId,
    old_settings: Vec<u8>,
    /// The table's settings without the player.
    pub settings: Vec<u8>,
    /// The states so far, as they were and as they are to be.
    old: Chain,
    new: Chain,
    /// The table's name may be the player's words.
    erases_name: bool,
}

impl Eraser {
    pub fn new(settings: &[u8], player_id: PlayerId) -> Self {
        let line = first_line(settings).0;
        let is_theirs = |settings: &Settings| {
            // A rematch has the name of the table before it.
            let is_rematch = !settings.invited.is_empty();
            !settings.name.is_empty() && (settings.creator == Some(player_id) || is_rematch)
        };
        let named = serde_json::from_slice(line).ok().filter(is_theirs);
        let erases_name = named.is_some();
        let unnamed = named.map(|settings| Settings {
            name: String::new(),
            ..settings
        });
        Self {
            player_id,
            old_settings: settings.to_vec(),
            settings: unnamed.map_or_else(|| line.to_vec(), |settings| to_json(&settings)),
            old: Chain::default(),
            new: Chain::default(),
            erases_name,
        }
    }

    /// Makes a state plain, and erases the player from it. Here and below, the one error is a format of
    /// a later release. What is corrupt stays as it is.
    pub fn state(&self, state: &mut Vec<u8>) -> Result<(), LoadError> {
        if let Ok(plain) = plain_state(&self.old_settings, state) {
            *state = without(self.player_id, &plain)?.1;
        }
        Ok(())
    }

    /// Takes consecutive steps, from one with a whole state. A difference stays a difference.
    pub fn step(&mut self, step: &mut stored::Step) -> Result<(), LoadError> {
        let mut slot = None;
        if self.old.advance(&self.old_settings, step).is_ok() {
            if step.difference.is_empty() {
                self.new.end();
            }
            (slot, step.state) = without(self.player_id, self.old.plain())?;
            self.new.append(step);
        }
        let slot = slot.map(|slot| slot as u32);
        for event in &mut step.events {
            let is_theirs =
                event.speaker_id == self.player_id.0 || slot.is_some() && event.slot_index == slot;
            if event.is_line() && is_theirs {
                event.silence();
            } else if event.joiner() == Some(self.player_id)
                && let Ok(mut data) = serde_json::from_str::<Value>(&event.public_json)
            {
                (data["player_name"], data["registered"]) = (ERASED_NAME.into(), false.into());
                event.public_json = data.to_string();
            }
        }
        Ok(())
    }

    /// Gives the rematch, if that has a copy of a name which is erased here.
    pub fn info(&self, info: &mut v1::TableInfo) -> Option<TableId> {
        for slot in &mut info.slots {
            if slot.player_id == Some(self.player_id.0) {
                (slot.player_name, slot.registered) = (ERASED_NAME.to_owned(), false);
            }
        }
        self.erases_name.then(|| info.table_name.clear())?;
        info.rematch_table_id.map(TableId)
    }
}

/// The player's slot, if they sit there, and a plain state without their name or their line on show.
fn without(player_id: PlayerId, plain: &[u8]) -> Result<(Option<Slot>, Vec<u8>), LoadError> {
    let line = first_line(plain).0;
    let mut state = match State::read(line) {
        Err(LoadError::Corrupt) => return Ok((None, plain.to_vec())),
        state => state?,
    };
    let Ok(slot) = state.slot_of(player_id) else {
        return Ok((None, plain.to_vec()));
    };
    if let Some(person) = &mut state.seats[slot].person {
        (person.name, person.registered) = (ERASED_NAME.to_owned(), false);
    }
    (state.scripts.at(i64::MIN, &mut Nowhere)).remove_all(context(slot));
    Ok((
        Some(slot),
        [&to_json(&state)[..], &plain[line.len()..]].concat(),
    ))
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
