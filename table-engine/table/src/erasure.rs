//! Erasing a player's name and words from a table's stored records, with no help from its game.
//!
//! This is all that erasure knows of what the records hold. The base has the names of those who began
//! the game, and later states are shortened against it. So if the base is to change, each state is
//! made plain, and the new settings may be stored only once every step has been through [`Eraser::step`].

use croupier_proto::{ERASED_NAME, PlayerId, TableId, stored, v1};
use croupier_rules::Slot;
use croupier_rules::scripts::Deed;
use croupier_scenario::{Flow, Wake, World};
use serde_json::Value;

use crate::LoadError;
use crate::drivers::context;
use crate::record::{first_line, plain_state};
use crate::settings::Settings;
use crate::state::State;

pub struct Eraser {
    player_id: PlayerId,
    old_settings: Vec<u8>,
    /// The table's settings without the player.
    pub settings: Vec<u8>,
    has_new_base: bool,
    /// The table's name may be the player's words.
    erases_name: bool,
}

impl Eraser {
    /// Here and below, the one error is a format of a later release. What is corrupt stays as it is.
    pub fn new(settings: &[u8], player_id: PlayerId) -> Result<Self, LoadError> {
        let (line, base) = first_line(settings);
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
        let mut new = unnamed.map_or_else(|| line.to_vec(), |settings| to_json(&settings));
        let erased_base = base.map(|base| without(player_id, base)).transpose()?;
        let new_base = erased_base.flatten().map(|(_, plain)| plain);
        if let Some(base) = new_base.as_deref().or(base) {
            new.push(b'\n');
            new.extend_from_slice(base);
        }
        Ok(Self {
            player_id,
            old_settings: settings.to_vec(),
            settings: new,
            has_new_base: new_base.is_some_and(|new| Some(&new[..]) != base),
            erases_name,
        })
    }

    /// Afterwards the state can be read with the old settings and with the new. Gives the player's slot.
    pub fn state(&self, state: &mut Vec<u8>) -> Result<Option<Slot>, LoadError> {
        let Ok(plain) = plain_state(&self.old_settings, state) else {
            return Ok(None);
        };
        let (slot, erased) = without(self.player_id, &plain)?.unzip();
        match erased.filter(|erased| erased[..] != plain[..]) {
            Some(erased) => *state = erased,
            None if self.has_new_base => *state = plain.into_owned(),
            None => {}
        }
        Ok(slot)
    }

    pub fn step(&self, step: &mut stored::Step) -> Result<(), LoadError> {
        let slot = self.state(&mut step.state)?.map(|slot| slot as u32);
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

/// The player's slot, and a plain state without their name or their line on show. `None` unless they sit there.
fn without(player_id: PlayerId, plain: &[u8]) -> Result<Option<(Slot, Vec<u8>)>, LoadError> {
    let line = first_line(plain).0;
    let mut state = match State::read(line) {
        Err(LoadError::Corrupt) => return Ok(None),
        state => state?,
    };
    let Ok(slot) = state.slot_of(player_id) else {
        return Ok(None);
    };
    if let Some(person) = &mut state.seats[slot].person {
        (person.name, person.registered) = (ERASED_NAME.to_owned(), false);
    }
    (state.scripts.at(i64::MIN, &mut Nowhere)).remove_all(context(slot));
    Ok(Some((
        slot,
        [&to_json(&state)[..], &plain[line.len()..]].concat(),
    )))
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
