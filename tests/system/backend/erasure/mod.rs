//! Nothing is left of an erased player, in the database or in any answer, and all is left of their rivals.

mod free_text;
mod search;

use serde_json::{Value, json};

use self::search::{all_that_is_shown, places_with, states};
use super::{lines, start};
use crate::{harness::*, site::admin, stored::format_1};

on_both!(
    nothing_of_an_erased_player_is_stored_or_shown,
    a_player_of_format_1_is_erased_from_its_tables,
);
on_postgres!(an_erasure_survives_the_death_of_its_lobby_and_its_engine);

/// It is in everything that the player types.
const MARK: &str = "Qzxj";

async fn until_no_trace(database: &Database, player_id: i64) {
    let sql = format!(
        "SELECT (SELECT count(*) FROM traces WHERE player_id = {player_id}) + count(*) FROM counters WHERE name = 'traced'"
    );
    until("the erasure", async || database.number(&sql).await == 0).await;
}

async fn until_packed(database: &Database) {
    let sql = "SELECT count(*) FROM tables WHERE due_at = -1";
    until("packing", async || database.number(sql).await == 0).await;
}

async fn nothing_of_an_erased_player_is_stored_or_shown(database: Database) {
    let receiver = Receiver::start().await;
    let server = receiver.on(serve(&database)).start().await;
    let backend = Backend::of(&database, &server).await;
    let marked = |text: &str| format!("{text} {MARK}");
    let mut players = server.guests(3).await;
    players.push(backend.player(&marked("subject"), &marked("Old")).await);
    let (rival, gone) = (&players[0], &players[3]);

    let finished = gone
        .create(CreateTableRequest {
            table_name: marked("Table"),
            ..staked_hearts(40)
        })
        .await;
    for (slot, player) in (0..).zip(&players) {
        player.join_at(finished, Some(slot)).await.unwrap();
    }
    gone.say(finished, &marked("in play")).await.unwrap();
    rival.say(finished, "mine stays").await.unwrap();
    play_out(&players, finished).await;
    until_packed(&database).await;
    gone.say(finished, &marked("afterwards")).await.unwrap();
    rival.rematch(finished).await.unwrap();
    gone.edit(Some(&marked("New")), Some(&marked("About")))
        .await
        .unwrap();
    gone.create(CreateTableRequest {
        table_name: marked("Unseated"),
        ..hearts()
    })
    .await;
    let left = seat(&players[..1], hearts()).await;
    gone.join(left).await.unwrap();
    gone.say(left, &marked("passing by")).await.unwrap();
    gone.leave(left).await.unwrap();
    let waiting = seat(&[rival.clone(), gone.clone()], hearts()).await;
    let playing = seat(&players, hearts()).await;
    pass_cards(&players, playing).await;
    let mut stream = rival.follow_updates(vec![cursor(playing, 0)]).await;
    next(&mut stream).await.unwrap();
    gone.say(playing, &marked("on show")).await.unwrap();
    for (reporter, other) in [(rival, gone), (gone, rival)] {
        let report =
            json!({"player_id": other.id, "table_id": finished, "reason": marked("because")});
        backend
            .call_as(reporter, "ReportPlayer", report)
            .await
            .unwrap();
    }
    backend.block(&players[1], gone, true).await;
    backend
        .ok(
            "MutePlayer",
            json!({"player_id": gone.id, "duration": "1s", "reason": marked("why")}),
        )
        .await;
    admin(
        &database,
        &[
            "key",
            "issue",
            "--player",
            &gone.id.to_string(),
            "--label",
            MARK,
        ],
    )
    .await
    .unwrap();

    let replay = async |index| {
        let request = GetTableRequest {
            table_id: finished,
            at_index: Some(index),
            ..Default::default()
        };
        rival
            .get_table(request)
            .await
            .unwrap()
            .game_state
            .unwrap()
            .view_json
    };
    let (profile, history, view, hand) = (
        rival.profile().await,
        rival.history(finished).await,
        replay(30).await,
        rival.hand(playing).await,
    );
    assert_eq!(
        places_with(&database, MARK).await.len(),
        8,
        "{:?}",
        places_with(&database, MARK).await
    );
    assert!(
        all_that_is_shown(&backend, rival, gone.id)
            .await
            .contains(MARK)
    );

    backend
        .call_as(gone, "DeletePlayer", json!({}))
        .await
        .unwrap();
    until_no_trace(&database, gone.id).await;
    assert_eq!(places_with(&database, MARK).await, [""; 0]);
    while next(&mut stream)
        .await
        .unwrap()
        .game_info
        .is_none_or(|info| info.slots[3].player_name != "Deleted player")
    {}
    let followed = next(&mut rival.follow_updates(vec![cursor(playing, 0)]).await).await;
    let shown = format!(
        "{followed:?}\n{}",
        all_that_is_shown(&backend, rival, gone.id).await
    );
    assert_eq!(shown.lines().find(|answer| answer.contains(MARK)), None);

    let after = rival.history(finished).await;
    let is_theirs = |event: &Event| {
        event.slot_index == Some(3) && ["said", "player_joined"].contains(&&*event.event_type)
    };
    assert_eq!(after.len(), history.len());
    assert!(
        history
            .iter()
            .zip(&after)
            .all(|(before, after)| before == after || is_theirs(before))
    );
    assert!(lines(&after).contains(&Some("mine stays".into())));
    assert_eq!((rival.profile().await, replay(30).await), (profile, view));
    assert_eq!(rival.info(waiting).await.slots.len(), 1);
    assert!(rival.info(playing).await.slots[3].resigned);
    assert_eq!(rival.hand(playing).await, hand);
    play_out(&players[..3], playing).await;
    assert_eq!(places_with(&database, MARK).await, [""; 0]);
}

async fn a_player_of_format_1_is_erased_from_its_tables(like: Database) {
    let database = format_1(&like).await;
    let (_server, backend) = start(&database).await;
    let ada = id(
        &backend.ok("ListPlayers", json!({"query": "ada"})).await["accounts"][0]["player"]["playerId"],
    );
    let finished = backend
        .all(
            "ListTables",
            "tables",
            json!({"player_id": ada, "status": "TABLE_STATUS_FINISHED"}),
        )
        .await;
    let replays = async || {
        let mut states = Vec::new();
        for entry in &finished {
            let request = json!({"table_id": entry["table"]["tableId"], "at_index": 8});
            states.push(
                backend
                    .call("InspectTable", request)
                    .await
                    .map(|answer| answer["stateJson"].clone()),
            );
        }
        states
    };
    let before = replays().await;
    assert!(
        before
            .iter()
            .any(|state| state.as_ref().is_ok_and(Value::is_string))
    );
    assert!(
        places_with(&database, "\"Ada\"")
            .await
            .contains(&"states".into())
    );

    backend.ok("ErasePlayer", json!({"player_id": ada})).await;
    until_no_trace(&database, ada).await;
    assert_eq!(places_with(&database, "\"Ada\"").await, [""; 0]);
    assert_eq!(places_with(&database, "\u{3}Ada").await, [""; 0]);
    assert_eq!(replays().await, before);
}

async fn an_erasure_survives_the_death_of_its_lobby_and_its_engine(database: Database) {
    let mut cluster = Cluster::start(&database, 1, 1).await;
    let backend = Backend::of(&database, &cluster.lobbies[0]).await;
    let players = [
        backend.player("u1", "Rival").await,
        backend.player("u2", MARK).await,
    ];
    let table_id = backend.open_hearts(&players, "", "600s").await;
    // More steps than one part holds.
    for number in 0..300 {
        players[1]
            .say(table_id, &format!("{MARK} {number}"))
            .await
            .unwrap();
    }
    let (steps, hand) = (
        states(&database).await.len(),
        players[0].hand(table_id).await,
    );

    // The last part cannot be stored while this holds.
    database.execute(
        "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE EXCEPTION ''no''; END'; \
         CREATE TRIGGER refuse BEFORE DELETE ON traces FOR EACH ROW EXECUTE FUNCTION refuse()",
    ).await;
    backend
        .ok("ErasePlayer", json!({"player_id": players[1].id}))
        .await;
    let begun = "SELECT count(*) FROM traces WHERE erased_number > 0";
    until("the first part", async || database.number(begun).await == 1).await;
    cluster.lobbies[0].kill();
    cluster.engines[0].kill();
    assert!(states(&database).await.len() >= steps);
    database
        .execute("DROP TRIGGER refuse ON traces; UPDATE erasures SET due_at = 0, erased_at = 0")
        .await;
    cluster.lobbies[0].respawn();
    cluster.engines[0].respawn();
    cluster.settle().await;

    let undone = "SELECT count(*) FROM erasures";
    until("the erasure to end", async || {
        database.number(undone).await == 0
    })
    .await;
    assert_eq!(places_with(&database, MARK).await, [""; 0]);
    assert_eq!(players[0].at(&backend.url).hand(table_id).await, hand);
}
