//! Blocks, reports and the word filter.

use serde_json::json;

use super::{audited, lines, start};
use crate::{harness::*, site::admin};

on_every_transport!(a_blocked_players_lines_reach_everybody_else);
on_both!(
    players_of_whom_one_has_blocked_the_other_are_not_matched,
    a_report_keeps_the_reported_players_chat_until_staff_resolve_it,
);

async fn a_blocked_players_lines_reach_everybody_else(database: Database) {
    let (server, backend) = start(&database).await;
    let (players, table_id) = four_at_hearts(&server).await;
    let (ann, bob, cat) = (&players[0], &players[1], &players[2]);
    let watcher = server.guest("Watcher").await;
    bob.say(table_id, "before").await.unwrap();
    for player in [ann, &watcher] {
        backend.block(player, bob, true).await;
    }
    let mut streams = Vec::new();
    for player in [ann, &watcher, cat] {
        streams.push(player.follow_events(vec![spectating(table_id)]).await);
    }
    bob.say(table_id, "after").await.unwrap();
    cat.say(table_id, "hello").await.unwrap();
    cat.resign(table_id).await.unwrap();
    bob.resign(table_id).await.unwrap();
    players[3].resign(table_id).await.unwrap();

    let all = ["before", "after", "hello"].map(|line| Some(line.to_owned()));
    let some = [None, None, all[2].clone()];
    for (stream, heard) in streams.into_iter().zip([&some, &some, &all]) {
        assert_eq!(&lines(&events_to_the_end(stream).await), heard);
    }
    assert_eq!(lines(&ann.history(table_id).await), some);
    backend.block(ann, bob, false).await;
    assert_eq!(lines(&ann.history(table_id).await), all);
}

async fn players_of_whom_one_has_blocked_the_other_are_not_matched(database: Database) {
    let (server, backend) = start(&database).await;
    let players = server.guests(4).await;
    backend.block(&players[1], &players[0], true).await;
    let mut searches = Vec::new();
    for player in &players {
        let request = FindMatchRequest {
            game: "backgammon".into(),
            ..Default::default()
        };
        let mut search = player.ask_for_match(request).await.unwrap();
        // The first message, even if it is empty, comes once the place is stored.
        let first = search.message().await.unwrap().unwrap();
        searches.push((first.table_id, search));
    }
    let mut tables = Vec::new();
    for (table_id, mut search) in searches {
        tables.push(match table_id {
            Some(table_id) => table_id,
            None => next(&mut search).await.unwrap().table_id.unwrap(),
        });
    }
    assert_ne!(tables[0], tables[1]);
}

async fn a_report_keeps_the_reported_players_chat_until_staff_resolve_it(database: Database) {
    let (server, backend) = start(&database).await;
    let (players, table_id) = four_at_hearts(&server).await;
    let (ann, bob) = (&players[0], &players[1]);
    for (player, line) in [(bob, "you lot"), (ann, "be nice"), (bob, "no")] {
        player.say(table_id, line).await.unwrap();
    }
    let report = async |player_id: i64, reason: &str| {
        let request = json!({"player_id": player_id, "table_id": table_id, "reason": reason});
        backend.call_as(ann, "ReportPlayer", request).await
    };
    for player_id in [ann.id, 99] {
        assert_eq!(
            report(player_id, "").await.unwrap_err(),
            "ERROR_PARAM_INVALID"
        );
    }
    let filed = report(bob.id, "rude").await.unwrap();
    assert_eq!(report(bob.id, "very\nrude").await.unwrap(), filed);

    let queue = backend.all("ListReports", "reports", json!({})).await;
    let evidence = queue[0]["evidence"]
        .as_array()
        .unwrap()
        .iter()
        .map(|line| &line["text"]);
    assert_eq!(
        (queue.len(), &queue[0]["reason"], &queue[0]["playerName"]),
        (1, &"very rude".into(), &"Guest 1".into())
    );
    assert_eq!(Vec::from_iter(evidence), ["you lot", "no"]);
    admin(
        &database,
        &["resolve", filed["reportId"].as_str().unwrap(), "muted"],
    )
    .await
    .unwrap();
    assert_eq!(admin(&database, &["reports"]).await.unwrap(), "");
    assert_eq!(
        backend
            .all("ListReports", "reports", json!({"resolved": true}))
            .await[0]["resolution"],
        "muted"
    );
    assert_ne!(report(bob.id, "again").await.unwrap(), filed);

    // Each read that showed chat is in the audit log. The empty queue showed none.
    admin(&database, &["table", &table_id.to_string()])
        .await
        .unwrap();
    assert_eq!(
        audited(&backend, json!({})).await[1..],
        [
            "ListReports",
            "ResolveReport",
            "ListReports",
            "InspectTable"
        ]
    );
}

#[tokio::test]
async fn listed_words_are_masked_in_chat_and_refused_in_names() {
    let list = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&list, "twit\r\n").unwrap();
    let server = serve(&Database::sqlite())
        .flag("word-list", list.path().display())
        .start()
        .await;
    let ann = [server.guest("Twitter").await];
    let table_id = seat(&ann, hearts()).await;
    ann[0].say(table_id, "what a \u{422}W1T!").await.unwrap();
    assert_eq!(
        lines(&ann[0].history(table_id).await),
        [Some("what a ****!".into())]
    );

    let named = CreateTableRequest {
        table_name: "tw\u{456}t".into(),
        ..hearts()
    };
    invalid(ann[0].create_table(named).await, "table_name");
    invalid(ann[0].edit(Some("Big Twit"), None).await, "player_name");
    invalid(ann[0].edit(None, Some("a twit")).await, "about");
    let request = SignInAsGuestRequest {
        player_name: "twit_99".into(),
    };
    invalid(
        server.anonymous().sign_in_as_guest(request).await,
        "player_name",
    );
}
