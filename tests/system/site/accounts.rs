use croupier_proto::v1::{GetPlayerRequest, SignInAsGuestRequest, SignOutRequest};

use super::{PASSWORD, ending, outcome};
use crate::harness::*;

on_both!(
    a_guest_who_registers_keeps_their_player_and_seat,
    a_name_is_one_name_however_it_is_typed,
    a_name_in_capitals_reserves_the_look_of_its_small_letters,
    bad_names_and_passwords_are_refused_and_create_nobody,
    a_wrong_name_and_a_wrong_password_look_alike,
    a_profile_changes_whole_or_not_at_all,
    tickets_survive_a_restart_and_are_stored_and_logged_nowhere,
    an_expired_ticket_ends_its_streams_and_is_swept,
);

async fn a_guest_who_registers_keeps_their_player_and_seat(database: Database) {
    let server = serve(&database).start().await;
    let guest = server.guest("Visitor").await;
    let table_id = seat(std::slice::from_ref(&guest), hearts()).await;
    assert!(!guest.profile().await.registered);

    let first_expiry = async || {
        database
            .number("SELECT min(expires_at) FROM sessions")
            .await
    };
    let guests_expiry = first_expiry().await;
    let ann = guest.register_as("Ann", PASSWORD).await.unwrap();
    let again = server
        .anonymous()
        .sign_in_as("Ann", PASSWORD)
        .await
        .unwrap();
    assert_eq!([ann.id, again.id], [guest.id; 2]);
    assert_eq!(ann.ticket, guest.ticket, "or it would outlive SignOut");
    assert!(first_expiry().await > guests_expiry);
    refused(again.join(table_id).await, "ERROR_JOINED_ALREADY");
    let slot = guest
        .info(seat(std::slice::from_ref(&guest), hearts()).await)
        .await
        .slots
        .remove(0);
    assert_eq!((&*slot.player_name, slot.registered), ("Ann", true));

    let other = ann.register_as("Bob", "another password").await.unwrap();
    assert_ne!(
        other.id, ann.id,
        "a registered player's ticket cannot replace the password"
    );
    ann.lobby().sign_out(SignOutRequest {}).await.unwrap();
    refused(
        outcome(ann.register_as("Cat", PASSWORD).await),
        "ERROR_AUTHORIZATION",
    );
}

async fn a_name_is_one_name_however_it_is_typed(database: Database) {
    let server = serve(&database).start().await;
    let (visitor, guest) = (server.anonymous(), server.guest("Somebody").await);
    let zoe = visitor
        .register_as("  Zoe\u{308}  Øster ", PASSWORD)
        .await
        .unwrap();
    assert_eq!(zoe.profile().await.player_name, "Zoë Øster");
    assert_eq!(
        visitor
            .sign_in_as("ZOË øSTER\n", PASSWORD)
            .await
            .unwrap()
            .id,
        zoe.id
    );

    // The second has a Cyrillic о.
    for name in ["zoë øster", "Z\u{43e}ë Øster"] {
        let player_name = name.to_owned();
        refused(
            visitor
                .sign_in_as_guest(SignInAsGuestRequest { player_name })
                .await,
            "ERROR_NAME_TAKEN",
        );
        refused(
            outcome(visitor.register_as(name, PASSWORD).await),
            "ERROR_NAME_TAKEN",
        );
        refused(
            outcome(guest.register_as(name, PASSWORD).await),
            "ERROR_NAME_TAKEN",
        );
        refused(guest.edit(Some(name), None).await, "ERROR_NAME_TAKEN");
    }
    let unchanged = guest.profile().await;
    assert_eq!(
        (&*unchanged.player_name, unchanged.registered),
        ("Somebody", false)
    );
}

async fn bad_names_and_passwords_are_refused_and_create_nobody(database: Database) {
    let server = serve(&database).start().await;
    let visitor = server.anonymous();
    for name in ["", " ", "a\0b", "a\nb", &"x".repeat(33)] {
        let player_name = name.to_owned();
        invalid(
            visitor
                .sign_in_as_guest(SignInAsGuestRequest { player_name })
                .await,
            "player_name",
        );
        invalid(
            outcome(visitor.register_as(name, PASSWORD).await),
            "player_name",
        );
        invalid(
            outcome(visitor.sign_in_as(name, PASSWORD).await),
            "player_name",
        );
    }
    for password in ["", "7 chars", &"x".repeat(257)] {
        invalid(
            outcome(visitor.register_as("Ann", password).await),
            "password",
        );
    }
    assert_eq!(database.number("SELECT count(*) FROM players").await, 0);
}

async fn a_wrong_name_and_a_wrong_password_look_alike(database: Database) {
    let server = serve(&database).start().await;
    let visitor = server.anonymous();
    visitor.register_as("Ann", PASSWORD).await.unwrap();
    server.guest("Guest").await;
    let mut refusals = Vec::new();
    for (name, password) in [
        ("Ann", "wrong horse"),
        ("Ann", ""),
        ("Nobody", PASSWORD),
        ("Guest", ""),
    ] {
        refusals.push(refused(
            outcome(visitor.sign_in_as(name, password).await),
            "ERROR_AUTHORIZATION",
        ));
    }
    refusals.dedup();
    assert_eq!(refusals.len(), 1, "{refusals:?}");
}

async fn a_profile_changes_whole_or_not_at_all(database: Database) {
    let server = serve(&database).start().await;
    let (ann, bob) = (server.guest("Ann").await, server.guest("Bob").await);
    ann.edit(None, Some(" <i>'; --</i> ")).await.unwrap();
    ann.edit(Some("Анна"), None).await.unwrap();
    invalid(
        ann.edit(Some("Other"), Some(&"x".repeat(501))).await,
        "about",
    );

    let ask = |player_id| {
        bob.get_player(GetPlayerRequest {
            player_id: Some(player_id),
        })
    };
    let seen = ask(ann.id).await.unwrap().player.unwrap();
    assert_eq!(
        (&*seen.player_name, &*seen.about, seen.chips),
        ("Анна", "<i>'; --</i>", 1000)
    );
    for player_id in [0, -1, i64::MAX] {
        assert!(invalid(ask(player_id).await, "player_id").is_not_found());
    }
    refused(server.anonymous().knock().await, "ERROR_AUTHORIZATION");
}

async fn tickets_survive_a_restart_and_are_stored_and_logged_nowhere(database: Database) {
    let mut server = serve(&database).env("RUST_LOG", "debug").start().await;
    let ann = server
        .anonymous()
        .register_as("Ann", PASSWORD)
        .await
        .unwrap();
    server.restart().await;
    let ann = ann.at(&server.url());
    assert_eq!(ann.profile().await.player_id, ann.id);
    let forged = ann.with_ticket(&ann.ticket.to_lowercase());
    refused(forged.knock().await, "ERROR_AUTHORIZATION");

    let query = sqlx::query_as("SELECT ticket_hash, password_hash FROM sessions, players");
    let stored: (Vec<u8>, String) = query
        .fetch_one(&mut database.connect().await)
        .await
        .unwrap();
    assert!(stored.1.starts_with("$argon2id$"));
    let exposed = format!(
        "{}{}{}",
        String::from_utf8_lossy(&stored.0),
        stored.1,
        server.log()
    );
    for secret in [&ann.ticket[4..], &forged.ticket[4..], PASSWORD] {
        assert!(!exposed.contains(secret));
    }
}

async fn an_expired_ticket_ends_its_streams_and_is_swept(database: Database) {
    let mut server = serve(&database)
        .flag("session-lifetime", "5s")
        .start()
        .await;
    let ann = server
        .anonymous()
        .register_as("Ann", PASSWORD)
        .await
        .unwrap();
    let mut stream = ann.listen().await.unwrap();
    refused(ending(&mut stream).await, "ERROR_AUTHORIZATION");
    refused(ann.knock().await, "ERROR_AUTHORIZATION");

    // A lobby sweeps on starting, and then each minute.
    server.restart().await;
    until("the sweep", async || {
        database.number("SELECT count(*) FROM sessions").await == 0
    })
    .await;
}

async fn a_name_in_capitals_reserves_the_look_of_its_small_letters(database: Database) {
    let server = serve(&database).start().await;
    let (visitor, guest) = (server.anonymous(), server.guest("Somebody").await);
    let renamed = visitor.register_as("Before", PASSWORD).await.unwrap();
    renamed.edit(Some("MARIE"), None).await.unwrap();
    visitor.register_as("ALICE", PASSWORD).await.unwrap();
    guest.register_as("DAVID", PASSWORD).await.unwrap();
    // Each has a Cyrillic а.
    for name in ["m\u{430}rie", "\u{430}lice", "d\u{430}vid"] {
        refused(
            outcome(visitor.register_as(name, PASSWORD).await),
            "ERROR_NAME_TAKEN",
        );
    }
}
