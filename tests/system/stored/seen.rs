//! The API's answers as JSON, without what depends on the time of asking. Manifests hold these
//! keys, so add freely and change none.

use serde_json::{Value, json};

use super::manifest::Table;
use crate::harness::*;

pub const GAMES: [&str; 3] = ["hearts", "backgammon", "dice"];
/// So many of a table's events are replayed, at even gaps, and the last.
const REPLAYS: usize = 6;

pub async fn public(visitor: &Player) -> Value {
    let mut seen = json!({ "lists": lists(visitor, false).await });
    for game in GAMES {
        let request = GetLeaderboardRequest {
            game: game.into(),
            ..Default::default()
        };
        let board = visitor.lobby().get_leaderboard(request).await.unwrap();
        let standings = board.into_inner().standings.into_iter();
        let standing = |s: Standing| json!([s.rank, s.player_id, s.rating.as_ref().map(rating)]);
        seen["leaderboards"][game] = standings.map(standing).collect();
    }
    seen
}

/// What the studio's backend finds, with the audit of one player.
pub async fn records(backend: &Backend, player_id: i64) -> Value {
    let mut seen = json!({});
    for (method, request) in [
        ("ListGameVersions", json!({"game": "counting"})),
        ("ListReports", json!({})),
        ("ListKeys", json!({})),
        ("ListAuditEntries", json!({"player_id": player_id})),
    ] {
        seen[method] = backend.ok(method, request).await;
    }
    let user = json!({"subject": "user 1", "player_name": "Of the studio"});
    let ticket = backend.ok("IssueTicket", user).await;
    seen["user"] = ticket["session"]["player"]["playerId"].clone();
    seen
}

pub async fn account(player: &Player) -> Value {
    let profile = player.profile().await;
    let achievement = |a: &Achievement| json!([a.game, a.achievement, a.time.map(instant)]);
    json!({
        "profile": {
            "player_id": profile.player_id,
            "name": profile.player_name,
            "about": profile.about,
            "registered": profile.registered,
            "chips": profile.chips,
            "ratings": Value::from_iter(profile.ratings.iter().map(rating)),
            "achievements": Value::from_iter(profile.achievements.iter().map(achievement)),
        },
        "lists": lists(player, true).await,
    })
}

pub async fn present(viewer: &Player, table: &Table) -> Value {
    snapshot(look(viewer, table, None).await)
}

/// The first `count` events. A script may since have added more.
pub async fn past(viewer: &Player, table: &Table, count: usize) -> Value {
    let mut events = Vec::new();
    while events.len() < count {
        let request = GetEventsRequest {
            table_id: table.table_id,
            from_index: events.len() as u64,
            spectate: true,
            invite_code: table.invite_code.clone(),
            last_event_time: None,
        };
        let page = viewer.get_events(request).await.unwrap().game_events;
        assert!(!page.is_empty(), "{} has lost events", table.name);
        events.extend(page.iter().map(event));
    }
    let mut replays = Vec::new();
    let indexes = (0..count).step_by(count / REPLAYS + 1);
    for index in indexes.chain(count.checked_sub(1)) {
        replays.push(snapshot(look(viewer, table, Some(index as u64)).await));
    }
    json!({ "events": events[..count], "replays": replays })
}

pub async fn look(viewer: &Player, table: &Table, at_index: Option<u64>) -> GetTableResponse {
    let request = GetTableRequest {
        table_id: table.table_id,
        spectate: true,
        invite_code: table.invite_code.clone(),
        at_index,
    };
    let answer = viewer.get_table(request).await;
    answer.unwrap_or_else(|status| panic!("{} cannot be read: {status}", table.name))
}

async fn lists(player: &Player, mine: bool) -> Value {
    use TableStatus::*;
    let mut lists = json!({});
    for status in [Waiting, Playing, Finished, Aborted] {
        let request = GetTablesRequest {
            status: status.into(),
            mine,
            ..Default::default()
        };
        let tables = player.get_tables(request).await.unwrap().tables;
        lists[status.as_str_name()] = tables.iter().map(info).collect();
    }
    lists
}

fn snapshot(table: GetTableResponse) -> Value {
    let (state, decision) = (table.game_state.unwrap(), table.game_decision.unwrap());
    let prompt = decision.prompt.unwrap_or_default();
    json!({
        "info": info(&table.game_info.unwrap()),
        "stage": state.stage_id,
        "current_slots": state.current_slots,
        "view": (!state.view_json.is_empty()).then(|| json(&state.view_json)),
        "sleep": decision.sleep,
        "decision_id": decision.decision_id,
        "move": prompt.r#move,
        "side_moves": decision.side_prompt.and_then(|side| Some(side.question?.options)),
        "undo_moves": decision.undo_moves,
        "options": prompt.question.map(|question| question.options),
    })
}

fn info(info: &TableInfo) -> Value {
    let slot = |slot: &Slot| {
        json!({
            "slot_index": slot.slot_index,
            "player_id": slot.player_id,
            "name": slot.player_name,
            "registered": slot.registered,
            "sleep": slot.sleep,
            "resigned": slot.resigned,
            "place": slot.place,
            "winnings": slot.winnings,
            "team": slot.team,
        })
    };
    json!({
        "table_id": info.table_id,
        "name": info.table_name,
        "game": info.game,
        "status": info.status().as_str_name(),
        "slot_count": info.slot_count,
        "slots": Value::from_iter(info.slots.iter().map(slot)),
        "options": info.options_json,
        "turn_time": info.turn_time.map(time::millis),
        "pace": info.pace.map(time::millis),
        "stake": info.stake,
        "creator_id": info.creator_id,
        "invite_code": info.invite_code,
        "rematch_table_id": info.rematch_table_id,
        "create_time": info.create_time.map(instant),
        "private": info.private,
        "my_turn": info.my_turn,
        "bank": info.clock.and_then(|clock| clock.bank).map(time::millis),
        "module": info.module,
    })
}

fn event(event: &Event) -> Value {
    json!({
        "index": event.event_index,
        "type": event.event_type,
        "slot_index": event.slot_index,
        "data": event.data_json,
        "time": event.time.map(instant),
    })
}

fn rating(rating: &Rating) -> Value {
    json!([rating.game, rating.rating, rating.games_played])
}

fn instant(time: time::Timestamp) -> String {
    time.to_string()
}
