//! The check of teams, in games whose players talk to their partners alone.

use super::{Findings, Kind, json, record::Game};

pub fn check(game: &Game, found: &mut Findings) {
    let slots = &game.info.slots;
    let team = |slot: Option<u32>| slots.get(slot? as usize)?.team;
    for slot in slots.iter().filter(|slot| slot.team.is_some()) {
        let mut partners = slots.iter().filter(|other| other.team == slot.team);
        let shares = partners.all(|p| (p.place, p.winnings) == (slot.place, slot.winnings));
        found.unless(shares, Kind::TeamBroken, || format!("{slots:?}"));
    }
    for viewer in &game.viewers {
        let lines = viewer.events.iter().filter(|e| e.event_type == "said");
        for line in lines.filter(|line| team(line.slot_index).is_some()) {
            let is_read = json(&line.data_json)["text"].is_string();
            let is_partner = team(viewer.slot) == team(line.slot_index);
            found.unless(is_read == is_partner, Kind::TeamBroken, || {
                format!("table {}, slot {:?}: {line:?}", game.table_id, viewer.slot)
            });
        }
    }
}
