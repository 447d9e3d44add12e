//! Nobody is sent what they may not know.

use crate::harness::*;

on_every_transport!(
    no_byte_that_a_rival_receives_holds_a_hidden_card_or_the_seed,
    others_learn_only_that_a_pass_was_made,
    an_outsider_who_keeps_a_stream_open_gets_nothing_but_the_refusal,
);

/// Whether a card is there as a JSON string, or as a protobuf string in field 1 or 2.
fn shows(bytes: &[u8], card: &str) -> bool {
    let forms = [
        format!("\"{card}\""),
        format!("\x0a\x02{card}"),
        format!("\x12\x02{card}"),
    ];
    bytes
        .windows(4)
        .any(|window| forms.iter().any(|form| form.as_bytes() == window))
}

/// Reads the table in every way there is. Gives the refusals, which travel compressed.
async fn pry(rival: &Player, table_id: i64) -> String {
    let next_index = rival.history(table_id).await.len() as u64;
    for at_index in (0..next_index).map(Some).chain([None]) {
        let request = GetTableRequest {
            table_id,
            at_index,
            ..Default::default()
        };
        rival.get_table(request).await.unwrap();
    }
    rival
        .get_update(GetUpdateRequest {
            table_id,
            ..Default::default()
        })
        .await
        .unwrap();
    rival
        .get_tables(GetTablesRequest {
            mine: true,
            ..Default::default()
        })
        .await
        .unwrap();
    next(&mut rival.follow_events(vec![cursor(table_id, 1)]).await).await;
    next(&mut rival.follow_updates(vec![spectating(table_id)]).await).await;
    let statuses = [
        rival.list_moves(table_id, 0).await.err(),
        rival.build_move(table_id, &["play"]).await.err(),
        rival.turn(table_id, &["play", "?"], 0).await.err(),
        rival
            .turn(table_id, &["pass", "?", "?", "?"], 0)
            .await
            .err(),
    ];
    let refusals = statuses
        .iter()
        .flatten()
        .map(croupier_proto::Refusal::from_status);
    format!("{:?}", Vec::from_iter(refusals))
}

async fn no_byte_that_a_rival_receives_holds_a_hidden_card_or_the_seed(database: Database) {
    let server = serve(&database).start().await;
    let proxy = Proxy::to(server.address()).await;
    proxy.record();
    let mut players = server.guests(4).await;
    players[0] = players[0].at(&proxy.url());
    let (rival, table_id) = (&players[0], seat(&players, hearts()).await);
    let mut live = rival.follow_updates(vec![cursor(table_id, 0)]).await;

    let mut known = rival.hand(table_id).await;
    let mut refusals = pry(rival, table_id).await;
    pass_cards(&players, table_id).await;
    known.extend(rival.hand(table_id).await);
    for _ in 0..6 {
        let slot = slot_to_play(rival, table_id).await;
        let played = json(&players[slot].make_a_move(table_id).await.data_json);
        known.push(played["card"].as_str().unwrap().to_owned());
        refusals += &pry(rival, table_id).await;
    }
    let last = rival.history(table_id).await.pop();
    while next(&mut live).await.unwrap().game_events.pop() != last {}

    let received = proxy.recorded();
    assert!(known.iter().all(|card| shows(&received, card)));
    for other in &players[1..] {
        for card in other
            .hand(table_id)
            .await
            .iter()
            .filter(|card| !known.contains(card))
        {
            assert!(!shows(&received, card), "{card} is on the wire");
            assert!(!refusals.contains(card), "{card} is in {refusals}");
        }
    }
    for spelling in seed_spellings(&database).await {
        assert!(
            !received
                .windows(spelling.len())
                .any(|window| window == spelling)
        );
    }
}

/// The start of the one table's seed, as bytes, as JSON and in hexadecimal.
async fn seed_spellings(database: &Database) -> [Vec<u8>; 3] {
    let query = sqlx::query_scalar("SELECT settings FROM tables");
    let settings: Vec<u8> = query
        .fetch_one(&mut database.connect().await)
        .await
        .unwrap();
    let seed = json(str::from_utf8(&settings).unwrap().lines().next().unwrap())["seed"].take();
    let start = &serde_json::from_value::<Vec<u8>>(seed).unwrap()[..8];
    let decimal = Vec::from_iter(start.iter().map(u8::to_string)).join(",");
    let hexadecimal = String::from_iter(start.iter().map(|byte| format!("{byte:02x}")));
    [start.into(), decimal.into(), hexadecimal.into()]
}

async fn others_learn_only_that_a_pass_was_made(database: Database) {
    let server = serve(&database).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let hand_before = players[1].hand(table_id).await;
    let own = players[0].make_a_move(table_id).await;
    assert_eq!(cards(&json(&own.data_json)["cards"]).len(), 3);

    let spectator = server.guest("Spectator").await;
    for other in players[1..].iter().chain([&spectator]) {
        let seen = other.history(table_id).await.pop().unwrap();
        assert_eq!(
            seen,
            Event {
                data_json: "{}".into(),
                ..own.clone()
            }
        );
    }
    assert_eq!(players[1].hand(table_id).await, hand_before);
}

async fn an_outsider_who_keeps_a_stream_open_gets_nothing_but_the_refusal(database: Database) {
    let server = serve(&database).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let tables = vec![cursor(table_id, 0)];
    let request = NotifyEventsRequest {
        tables: tables.clone(),
        mine: false,
        ..Default::default()
    };
    refused(
        server.anonymous().notify_events(request).await,
        "ERROR_AUTHORIZATION",
    );
    let request = NotifyUpdateRequest {
        tables: tables.clone(),
        mine: false,
        ..Default::default()
    };
    refused(
        server.anonymous().notify_update(request).await,
        "ERROR_AUTHORIZATION",
    );

    // `mine` keeps the stream open, and shows in the end that it was alive all along.
    let outsider = server.guest("Outsider").await;
    let mut stream = outsider
        .notify_update(NotifyUpdateRequest {
            tables,
            mine: true,
            ..Default::default()
        })
        .await
        .unwrap();
    let first = next(&mut stream).await.unwrap();
    assert_eq!(first.error.as_ref().unwrap().reason, "ERROR_NOT_JOINED");
    assert_eq!(
        first,
        NotifyUpdateResponse {
            table_id,
            error: first.error.clone(),
            ..Default::default()
        }
    );

    play_out(&players, table_id).await;
    let own_table = seat(&[outsider], hearts()).await;
    assert_eq!(next(&mut stream).await.unwrap().table_id, own_table);
}
