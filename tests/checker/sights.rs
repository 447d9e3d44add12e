//! The checks of views, decisions, clocks and bots.

use croupier_proto::{stored, time::Millis, v1::GameDecision};

use super::{
    Findings, Kind, json,
    record::{Game, Sight, Viewer},
};

/// Two servers' readings of the cluster's time may differ by this much.
const CLOCK_ERROR: Millis = 300;

pub fn check_sights(game: &Game, viewer: &Viewer, found: &mut Findings) {
    // The deadline and the hint are not compared, since an outage or a script changes them without
    // an event.
    let essence = |decision: &GameDecision| GameDecision {
        deadline: None,
        hint: String::new(),
        ..decision.clone()
    };
    for sight in &viewer.sights {
        let detail = || format!("table {}, slot {:?}: {sight:?}", game.table_id, viewer.slot);
        let stored = game.stored_sights.get(&(sight.next_index, viewer.slot));
        let stored = stored.cloned().unwrap_or_default();
        let is_right = sight.view_json.is_none() || sight.view_json == stored.view_json;
        found.unless(is_right, Kind::WrongView, detail);
        let [told, stored] = [sight, &stored].map(|sight| sight.decision.as_ref().map(essence));
        found.unless(
            told.is_none() || told == stored,
            Kind::WrongDecision,
            detail,
        );
        found.unless(
            !times_out_early(game, viewer, sight),
            Kind::EarlyTimeout,
            detail,
        );
    }
}

fn times_out_early(game: &Game, viewer: &Viewer, sight: &Sight) -> bool {
    let Some(deadline) = sight.decision.as_ref().and_then(|open| open.deadline) else {
        return false;
    };
    let later = game.stored.iter().skip(sight.next_index as usize);
    let mut own =
        later.filter(|event| event.slot_index == viewer.slot && event.event_type != "said");
    own.next().is_some_and(|event| {
        let is_timeout =
            event.event_type == "player_slept" && json(&event.public_json)["reason"] == "timeout";
        is_timeout
            && event.time_ms < deadline.seconds * 1000 + Millis::from(deadline.nanos / 1_000_000)
    })
}

pub fn check_bots(game: &Game, found: &mut Findings) {
    let is_bots_seat = |event: &&stored::Event| {
        event.event_type == "player_joined" && !json(&event.public_json)["bot"].is_null()
    };
    for joined in game.stored.iter().filter(is_bots_seat) {
        let own = game
            .stored
            .iter()
            .filter(|e| e.slot_index == joined.slot_index);
        let times = Vec::from_iter(own.filter(|e| e.event_type == "moved").map(|e| e.time_ms));
        let is_paced = times.is_sorted_by(|last, next| next - last >= game.pace - CLOCK_ERROR);
        found.unless(is_paced, Kind::HastyBot, || {
            format!(
                "table {}, slot {:?}: {times:?}",
                game.table_id, joined.slot_index
            )
        });
    }
}
