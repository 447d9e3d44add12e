//! Text, setups, trading, undo, teams and banks through the API, with the games of `tests/samples`.

use futures_util::future::join_all;
use serde_json::json;

use crate::harness::*;

on_every_transport!(
    a_trade_a_setup_and_an_undo_outlive_a_kill,
    a_setup_follows_its_player_through_a_match_and_a_rematch_and_reaches_nobody_else,
    a_party_shares_a_team_whose_chat_reaches_nobody_else,
    a_clue_in_any_script_and_a_bank_outlive_a_kill,
    a_fallen_flag_forfeits_the_game_for_the_whole_team,
);

const SECRET: &str = "hush-hush";

fn setup() -> String {
    json!({"good": "ore", "note": SECRET}).to_string()
}

fn clock(bank_ms: i64) -> Option<Clock> {
    Some(Clock {
        bank: Some(time::duration(bank_ms)),
        ..Default::default()
    })
}

async fn send(player: &Player, table_id: i64, keys: &str, request_id: &str) -> Answer<Event> {
    let request = PlayerTurnRequest {
        table_id,
        r#move: keys.split(' ').map(String::from).collect(),
        request_id: request_id.into(),
        ..Default::default()
    };
    let answer = player.tables().player_turn(request).await?;
    Ok(answer.into_inner().event.unwrap())
}

async fn kill_and_restart(server: &mut Process, players: &mut [Player]) {
    server.kill();
    server.restart().await;
    for player in players {
        *player = player.at(&server.url());
    }
}

async fn find_match(player: &Player, request: FindMatchRequest) -> Answer<i64> {
    let mut stream = player.lobby().find_match(request).await?.into_inner();
    loop {
        if let Some(table_id) = stream.message().await?.unwrap().table_id {
            return Ok(table_id);
        }
    }
}

/// What every call that reads a table gives this viewer, now and at each event.
async fn all_that_is_read(viewer: &Player, table_id: i64) -> String {
    let history = viewer.history(table_id).await;
    let mut read = format!("{history:?}{:?}", viewer.list_moves(table_id, 0).await);
    for at_index in history.iter().map(|e| Some(e.event_index)).chain([None]) {
        let request = GetTableRequest {
            table_id,
            at_index,
            spectate: true,
            ..Default::default()
        };
        read += &format!("{:?}", viewer.get_table(request).await.unwrap());
    }
    let playing = GetTablesRequest {
        status: TableStatus::Playing.into(),
        ..Default::default()
    };
    let mut stream = viewer.follow_updates(vec![spectating(table_id)]).await;
    read + &format!(
        "{:?}{:?}",
        viewer.get_tables(playing).await,
        next(&mut stream).await
    )
}

async fn a_trade_a_setup_and_an_undo_outlive_a_kill(database: Database) {
    let mut server = studio(serve(&database), 2).start().await;
    let mut players = server.guests(2).await;
    let table_id = players[0].create(table_of("market", "")).await;
    let join = |setup_json: String| JoinTableRequest {
        table_id,
        slot_index: Some(0),
        setup_json,
        ..Default::default()
    };
    invalid(
        players[0]
            .join_table(join(r#"{"good":"tea"}"#.into()))
            .await,
        "setup_json",
    );
    invalid(
        players[0].join_table(join(" ".repeat(17_000))).await,
        "setup_json",
    );
    players[0].join_table(join(setup())).await.unwrap();
    kill_and_restart(&mut server, &mut players).await;
    players[1].join(table_id).await.unwrap();
    assert_eq!(players[0].view(table_id).await["wishes"][0]["note"], SECRET);

    let decision_id = players[0].decision(table_id).await.decision_id;
    let offer = send(&players[1], table_id, "offer 0 ore wood", "a")
        .await
        .unwrap();
    send(&players[0], table_id, "accept ore wood", "b")
        .await
        .unwrap();
    let traded = players[0].view(table_id).await;
    assert_eq!(traded["stocks"], json!([[0, 2, 1], [2, 0, 1]]));
    let discard = players[0].build_move(table_id, &["discard"]).await.unwrap();
    assert_eq!(discard.question.unwrap().amounts.unwrap().max, [2, 1]);
    let keys = ["discard", "Wool: 1, ore:1"];
    players[0].turn(table_id, &keys, decision_id).await.unwrap();

    kill_and_restart(&mut server, &mut players).await;
    let again = send(&players[1], table_id, "offer 0 ore wood", "a").await;
    assert_eq!(again.unwrap(), offer);
    assert_eq!(players[0].decision(table_id).await.undo_moves, ["undo"]);
    for _ in 0..2 {
        assert!(
            send(&players[0], table_id, "undo", "c")
                .await
                .unwrap()
                .reread_view
        );
        assert_eq!(players[0].view(table_id).await, traded);
    }
}

async fn a_setup_follows_its_player_through_a_match_and_a_rematch_and_reaches_nobody_else(
    database: Database,
) {
    let server = studio(serve(&database), 2).start().await;
    let players = server.guests(3).await;
    let wish = |setup_json: String| FindMatchRequest {
        game: "market".into(),
        clock: clock(600_000),
        setup_json,
        ..Default::default()
    };
    invalid(
        find_match(&players[0], wish("[]".into())).await,
        "setup_json",
    );
    let (first, other) = tokio::join!(
        find_match(&players[0], wish(setup())),
        find_match(&players[1], wish(String::new()))
    );
    let first = first.unwrap();
    assert_eq!(other.unwrap(), first);
    players[1].resign(first).await.unwrap();
    let second = players[1].rematch(first).await.unwrap();
    players[0].rematch(first).await.unwrap();
    // An outsider cannot watch a rematch.
    for (table_id, others) in [(first, &players[1..]), (second, &players[1..2])] {
        assert_eq!(players[0].info(table_id).await.clock, clock(600_000));
        assert!(
            all_that_is_read(&players[0], table_id)
                .await
                .contains(SECRET)
        );
        for other in others {
            assert!(!all_that_is_read(other, table_id).await.contains(SECRET));
        }
    }
}

async fn a_party_shares_a_team_whose_chat_reaches_nobody_else(database: Database) {
    let server = studio(serve(&database), 2).start().await;
    let players = server.guests(5).await;
    let wish = |party: &str, party_size| FindMatchRequest {
        game: "clues".into(),
        party: party.into(),
        party_size,
        ..Default::default()
    };
    invalid(
        find_match(&players[0], wish("too many", 3)).await,
        "party_size",
    );
    let wishes = [
        wish("Größe", 2),
        wish(" GRÖSSE", 2),
        wish("", 0),
        wish("", 0),
    ];
    let found = players
        .iter()
        .zip(wishes)
        .map(|(player, wish)| find_match(player, wish));
    let table_id = join_all(found).await.remove(0).unwrap();
    let info = players[0].info(table_id).await;
    let team = |player: &Player| info.slots[info.slot_of(player.id).unwrap() as usize].team;
    assert!(info.rated && team(&players[0]) == team(&players[1]));
    assert_ne!(team(&players[0]), team(&players[2]));

    let streams = players
        .iter()
        .map(|player| player.follow_events(vec![spectating(table_id)]));
    let streams = join_all(streams).await;
    let say = SayRequest {
        table_id,
        text: SECRET.into(),
        audience: Audience::Team.into(),
        ..Default::default()
    };
    players[0].tables().say(say).await.unwrap();
    players[2].resign(table_id).await.unwrap();
    for (number, stream) in streams.into_iter().enumerate() {
        let live = format!("{:?}", events_to_the_end(stream).await);
        let later = all_that_is_read(&players[number], table_id).await;
        assert_eq!(
            [live, later].map(|text| text.contains(SECRET)),
            [number < 2; 2]
        );
    }
}

async fn a_clue_in_any_script_and_a_bank_outlive_a_kill(database: Database) {
    let mut server = studio(serve(&database), 2).start().await;
    let mut players = server.guests(4).await;
    let request = CreateTableRequest {
        clock: clock(600_000),
        ..table_of("clues", "")
    };
    let table_id = seat(&players, request).await;
    let before = players[0].decision(table_id).await;
    let question = before.prompt.unwrap().question.unwrap();
    assert_eq!(
        (question.text.unwrap().max_length, question.last),
        (12, true)
    );
    for (clue, rule) in [("ANCHOR ", "on_the_table"), ("\u{200B}", "text_characters")] {
        let answer = players[0].turn(table_id, &["clue", clue], 0).await;
        assert_eq!(
            refused(answer, "ERROR_ILLEGAL_MOVE").get("rule"),
            Some(rule)
        );
    }

    kill_and_restart(&mut server, &mut players).await;
    let after = players[0].decision(table_id).await;
    let given_back =
        time::instant(after.deadline.unwrap()) - time::instant(before.deadline.unwrap());
    assert!(given_back > 0);
    let keys = ["clue", " 海の  Cafe\u{301}\r\n"];
    players[0]
        .turn(table_id, &keys, before.decision_id)
        .await
        .unwrap();
    kill_and_restart(&mut server, &mut players).await;
    assert_eq!(players[2].view(table_id).await["clue"], "海の Café");
    let guess = players[2].decision(table_id).await.side_prompt.unwrap();
    assert_eq!(guess.question.unwrap().labels[..2], ["anchor", "bridge"]);
}

async fn a_fallen_flag_forfeits_the_game_for_the_whole_team(database: Database) {
    let server = studio(serve(&database), 2).start().await;
    let players = server.guests(4).await;
    let request = |clock| CreateTableRequest {
        clock,
        on_timeout: OnTimeout::Forfeit.into(),
        stake: 100,
        ..table_of("clues", "")
    };
    invalid(
        players[0].create_table(request(clock(999))).await,
        "clock.bank",
    );
    let before = chips(&players).await;
    let table_id = seat(&players, request(clock(1_000))).await;
    let finished = players[0].event(table_id, "table_finished").await;
    assert_eq!(json(&finished.data_json)["places"], json!([3, 1, 3, 1]));
    let after = chips(&players).await;
    let won = Vec::from_iter(
        after
            .iter()
            .zip(before)
            .map(|(after, before)| after - before),
    );
    assert_eq!(won, [-100, 100, -100, 100]);
}
