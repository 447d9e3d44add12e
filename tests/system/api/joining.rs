//! The way to a seat.

use crate::harness::*;

on_every_transport!(
    four_players_join_and_the_fourth_starts_the_game,
    nobody_joins_twice_or_without_a_ticket_or_as_the_fifth,
    leaving_before_the_start_frees_the_slot,
    only_the_creator_adds_bots,
    retried_requests_make_one_table_and_one_bot,
    a_private_table_is_unlisted_and_needs_its_code,
    a_table_that_nobody_fills_expires,
);

async fn four_players_join_and_the_fourth_starts_the_game(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(4).await;
    let table_id = players[0].create(hearts()).await;
    for (slot, player) in players.iter().enumerate() {
        assert_eq!(
            server.anonymous().listed(Default::default()).await,
            [table_id]
        );
        assert_eq!(player.join(table_id).await.unwrap() as usize, slot);
        let info = player.info(table_id).await;
        let seated: Vec<_> = info.slots.iter().map(|slot| slot.player_id).collect();
        assert_eq!(
            seated,
            Vec::from_iter(players[..=slot].iter().map(|p| Some(p.id)))
        );
        assert_eq!(info.slots[slot].player_name, format!("Guest {slot}"));

        let expected = match slot {
            3 => (TableStatus::Playing, "passing"),
            _ => (TableStatus::Waiting, "waiting"),
        };
        assert_eq!(
            (info.status(), &*player.state(table_id).await.stage_id),
            expected
        );
    }
    assert!(
        server
            .anonymous()
            .listed(Default::default())
            .await
            .is_empty()
    );
    assert_eq!(players[0].state(table_id).await.current_slots, [0, 1, 2, 3]);
    assert_eq!(players[0].view(table_id).await["pass_direction"], "left");
}

async fn nobody_joins_twice_or_without_a_ticket_or_as_the_fifth(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(5).await;
    let table_id = seat(&players[..1], hearts()).await;
    refused(
        server.anonymous().join(table_id).await,
        "ERROR_AUTHORIZATION",
    );
    refused(players[0].join(table_id).await, "ERROR_JOINED_ALREADY");
    for player in &players[1..4] {
        player.join(table_id).await.unwrap();
    }
    refused(players[4].join(table_id).await, "ERROR_NO_SLOT");
    refused(players[0].join(table_id).await, "ERROR_JOINED_ALREADY");

    players[1].leave(table_id).await.unwrap();
    refused(players[4].join(table_id).await, "ERROR_NO_SLOT");
    assert_eq!(
        of_type(&players[0].history(table_id).await, "player_joined").len(),
        4
    );
}

async fn leaving_before_the_start_frees_the_slot(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(4).await;
    let table_id = seat(&players[..3], hearts()).await;
    players[1].leave(table_id).await.unwrap();
    assert_eq!(
        players[0].event(table_id, "player_left").await.slot_index,
        Some(1)
    );
    refused(players[1].table(table_id).await, "ERROR_NOT_JOINED");
    refused(players[1].leave(table_id).await, "ERROR_NOT_JOINED");
    let mine = GetTablesRequest {
        mine: true,
        ..Default::default()
    };
    assert!(players[1].listed(mine).await.is_empty());

    assert_eq!(players[3].join(table_id).await.unwrap(), 1);
    assert_eq!(players[1].join(table_id).await.unwrap(), 3);
    play_out(&players, table_id)
        .await
        .iter()
        .for_each(|events| assert_played_through(events));
}

async fn only_the_creator_adds_bots(database: Database) {
    let server = serve(&database).start().await;
    let (creator, guest) = (server.guest("Creator").await, server.guest("Guest").await);
    let table_id = creator.create(hearts()).await;
    guest.join(table_id).await.unwrap();
    refused(
        guest.add_bot(table_id, BotLevel::Simple).await,
        "ERROR_FORBIDDEN",
    );
    for level in [BotLevel::Unspecified, BotLevel::Random, BotLevel::Strong] {
        creator.add_bot(table_id, level).await.unwrap();
    }
    refused(
        creator.add_bot(table_id, BotLevel::Simple).await,
        "ERROR_NO_SLOT",
    );
    refused(
        guest.add_bot(table_id, BotLevel::Simple).await,
        "ERROR_FORBIDDEN",
    );
    assert_eq!(guest.info(table_id).await.slots[3].player_id, None);
    guest.make_a_move(table_id).await;
    guest.event(table_id, "cards_received").await;
}

async fn retried_requests_make_one_table_and_one_bot(database: Database) {
    let mut server = serve(&database).start().await;
    let players = server.guests(2).await;
    let create = CreateTableRequest {
        request_id: "again".into(),
        ..hearts()
    };
    let table_id = players[0].create(create.clone()).await;
    assert_ne!(players[1].create(create.clone()).await, table_id);
    let add_bot = AddBotRequest {
        table_id,
        level: 0,
        request_id: "again".into(),
        ..Default::default()
    };
    players[0].lobby().add_bot(add_bot.clone()).await.unwrap();

    server.restart().await;
    let creator = players[0].at(&server.url());
    assert_eq!(creator.create(create).await, table_id);
    assert_eq!(
        creator
            .lobby()
            .add_bot(add_bot)
            .await
            .unwrap()
            .get_ref()
            .slot_index,
        0
    );
    assert_eq!(creator.join(table_id).await.unwrap(), 1);
    assert_eq!(creator.listed(Default::default()).await.len(), 2);
}

async fn a_private_table_is_unlisted_and_needs_its_code(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(3).await;
    let (creator, friend, outsider) = (&players[0], &players[1], &players[2]);
    let created = creator
        .create_table(CreateTableRequest {
            private: true,
            ..hearts()
        })
        .await
        .unwrap();
    let (table_id, code) = (created.table.unwrap().table_id, created.invite_code);
    assert!(outsider.listed(Default::default()).await.is_empty());

    let join = |invite_code: String| {
        friend.join_table(JoinTableRequest {
            table_id,
            invite_code,
            ..Default::default()
        })
    };
    refused(join(String::new()).await, "ERROR_FORBIDDEN");
    refused(join(format!("{code}x")).await, "ERROR_FORBIDDEN");
    join(format!(" {} ", code.to_lowercase())).await.unwrap();
    creator.join(table_id).await.unwrap();
    assert_eq!(friend.info(table_id).await.invite_code, code);

    let watch = |invite_code: String| {
        outsider.get_table(GetTableRequest {
            table_id,
            spectate: true,
            invite_code,
            at_index: None,
        })
    };
    refused(watch(String::new()).await, "ERROR_FORBIDDEN");
    assert_eq!(
        watch(code).await.unwrap().game_info.unwrap().invite_code,
        ""
    );
    let mut stream = outsider.follow_events(vec![spectating(table_id)]).await;
    assert_eq!(
        next(&mut stream).await.unwrap().error.unwrap().reason,
        "ERROR_FORBIDDEN"
    );

    for _ in 0..2 {
        creator.add_bot(table_id, BotLevel::Random).await.unwrap();
    }
    refused(outsider.join(table_id).await, "ERROR_FORBIDDEN");
    let playing = GetTablesRequest {
        status: TableStatus::Playing.into(),
        ..Default::default()
    };
    assert!(outsider.listed(playing).await.is_empty());
}

async fn a_table_that_nobody_fills_expires(database: Database) {
    let server = serve(&database).flag("table-expiry", "1s").start().await;
    let player = server.guest("Late").await;
    let table_id = player.create(timed_hearts(1000)).await;
    let event = player.event(table_id, "table_aborted").await;
    assert!(json(&event.data_json)["reason"].is_string());
    assert!(player.listed(Default::default()).await.is_empty());
    refused(player.join(table_id).await, "ERROR_GAME_STATE");
}

#[tokio::test]
async fn creating_names_no_code_for_a_public_table_and_no_table_for_a_refused_one() {
    let server = serve(&Database::sqlite()).start().await;
    let ann = server.guest("Ann").await;
    let with_id = |game| CreateTableRequest {
        request_id: "one".into(),
        ..table_of(game, "")
    };
    let created = ann.create_table(with_id("dice")).await.unwrap();
    assert_eq!(
        created.invite_code + &created.table.unwrap().invite_code,
        ""
    );
    invalid(ann.create_table(with_id("hearts")).await, "request_id");
    let unknown = ann.create_table(table_of("dice", r#"{"x": 1}"#)).await;
    assert_eq!(invalid(unknown, "options_json").get("table_id"), None);
}
