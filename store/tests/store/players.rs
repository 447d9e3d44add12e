use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use croupier_proto::{PlayerId, TableId};
use croupier_store::{
    Store,
    chips::{STARTING_CHIPS, transfer},
    players::{Credential, Name},
    profiles::Lookup,
    sessions::{Lifetime, NewSession},
};
use sqlx::{AnyConnection, Connection};
use tokio::task::JoinSet;

use crate::Database;

on_both!(
    of_many_who_race_for_a_name_one_gets_it,
    guests_share_names_but_cannot_take_a_registered_one,
    a_guest_registers_once,
    an_update_changes_only_what_is_given,
    sessions_end_by_expiry_sign_out_and_ban,
    many_sessions_are_looked_up_together,
    each_change_has_a_later_revision,
    a_key_outlasts_sweeps_until_it_is_revoked,
    a_stake_beyond_the_players_chips_changes_nothing,
);

pub fn name(shown: &str) -> Name {
    let key = shown.to_lowercase();
    let look = key.replace('1', "l");
    Name {
        shown: shown.to_owned(),
        key,
        looks: [look.clone(), look],
    }
}

fn session(lifetime: Lifetime) -> NewSession {
    static ISSUED: AtomicU64 = AtomicU64::new(0);
    let mut hash = [0; 32];
    hash[..8].copy_from_slice(&ISSUED.fetch_add(1, Relaxed).to_le_bytes());
    NewSession { hash, lifetime }
}

async fn create(store: &Store, shown: &str, credential: Credential<'_>) -> Option<PlayerId> {
    let session = session(Lifetime::Until(i64::MAX));
    store
        .create_player(&name(shown), credential, &session, 0)
        .await
        .unwrap()
}

pub async fn guest(store: &Store) -> PlayerId {
    create(store, "Guest", Credential::Guest).await.unwrap()
}

async fn of_many_who_race_for_a_name_one_gets_it(database: Database) {
    let mut racers = JoinSet::new();
    for shown in ["Lee", "LEE", "lee", "1ee", "Lee", "lEE"] {
        let store = database.store.clone();
        racers.spawn(async move { create(&store, shown, Credential::PasswordHash("hash")).await });
    }
    assert_eq!(racers.join_all().await.into_iter().flatten().count(), 1);
}

async fn guests_share_names_but_cannot_take_a_registered_one(database: Database) {
    let store = &database.store;
    let guests = [guest(store).await, guest(store).await];
    let found = store
        .accounts_named(&name("Guest").key, None, 10, 0)
        .await
        .unwrap();
    let ids = found
        .into_iter()
        .map(|account| account.player.unwrap().player_id);
    assert_eq!(Vec::from_iter(ids), guests.map(|id| id.0));
    assert!(
        store
            .login(Lookup::ByName(&name("Guest")))
            .await
            .unwrap()
            .is_none()
    );

    create(store, "Lee", Credential::Subject("issuer lee"))
        .await
        .unwrap();
    assert_eq!(create(store, "1EE", Credential::Guest).await, None);
    assert!(
        !store
            .update_player(guests[0], Some(&name("lee")), None)
            .await
            .unwrap()
    );
    assert_eq!(
        create(store, "Other", Credential::Subject("issuer lee")).await,
        None
    );
}

async fn a_guest_registers_once(database: Database) {
    let store = &database.store;
    let player_id = guest(store).await;
    assert!(
        store
            .register_guest(player_id, &name("Ann"), Some("first"))
            .await
            .unwrap()
    );
    assert!(
        !store
            .register_guest(player_id, &name("Bob"), Some("second"))
            .await
            .unwrap()
    );
    let login = store
        .login(Lookup::ByName(&name("ANN")))
        .await
        .unwrap()
        .unwrap();
    assert_eq!(
        (login.player_id, login.password_hash.unwrap()),
        (player_id, "first".into())
    );
}

async fn an_update_changes_only_what_is_given(database: Database) {
    let store = &database.store;
    let ann = create(store, "Ann", Credential::ApiKey).await.unwrap();
    assert!(
        store
            .update_player(ann, None, Some("'); --"))
            .await
            .unwrap()
    );
    assert!(
        store
            .update_player(ann, Some(&name("ANN")), None)
            .await
            .unwrap()
    );
    let player = store.player(ann).await.unwrap().unwrap();
    assert_eq!(
        (&*player.player_name, &*player.about, player.registered),
        ("ANN", "'); --", true)
    );

    assert!(
        store
            .update_player(ann, Some(&name("Anna")), None)
            .await
            .unwrap()
    );
    let visitor = guest(store).await;
    assert!(
        store
            .update_player(visitor, Some(&name("Ann")), None)
            .await
            .unwrap()
    );
    assert!(!store.player(visitor).await.unwrap().unwrap().registered);
}

async fn sessions_end_by_expiry_sign_out_and_ban(database: Database) {
    let store = &database.store;
    let player_id = guest(store).await;
    let [short, long] = [100, 200].map(|time| session(Lifetime::Until(time)));
    for session in [&short, &long] {
        store.start_session(player_id, session, 0).await.unwrap();
    }
    let works = async |session: &NewSession, now| {
        store.sessions(&[session.hash], now).await.unwrap().len() == 1
    };
    assert!(works(&short, 99).await && !works(&short, 100).await);
    assert_eq!(store.delete_expired_sessions(100).await.unwrap(), 1);
    for banned in [true, false] {
        store.set_banned(player_id, banned).await.unwrap();
        assert_eq!(works(&long, 100).await, !banned);
    }
    store.end_session(&long.hash).await.unwrap();
    assert!(!works(&long, 100).await);
}

async fn many_sessions_are_looked_up_together(database: Database) {
    let store = &database.store;
    let asked: Vec<_> = (0..300).map(|_| session(Lifetime::Until(9))).collect();
    let mut expected = Vec::new();
    for index in [0, 255, 256, 299] {
        let player_id = guest(store).await;
        store
            .start_session(player_id, &asked[index], 0)
            .await
            .unwrap();
        expected.push((asked[index].hash, player_id));
    }
    let hashes: Vec<_> = asked.iter().map(|session| session.hash).collect();
    let found = store.sessions(&hashes, 0).await.unwrap();
    assert_eq!(found.len(), expected.len());
    for (hash, player_id) in expected {
        assert_eq!(found[&hash].player.player_id, player_id.0);
    }
}

async fn each_change_has_a_later_revision(database: Database) {
    let store = &database.store;
    let (first, second, ticket) = (
        guest(store).await,
        guest(store).await,
        session(Lifetime::Until(9)),
    );
    store.start_session(first, &ticket, 0).await.unwrap();
    assert_eq!(
        store.pending().await.unwrap().revision,
        0,
        "signing in is nobody else's news"
    );

    store.set_banned(second, true).await.unwrap();
    let seen = store.pending().await.unwrap().revision;
    store.end_session(&ticket.hash).await.unwrap();
    for (after, expected) in [(0, vec![second, first]), (seen, vec![first])] {
        let changes = store.changed_players(after).await.unwrap();
        assert_eq!(
            Vec::from_iter(changes.iter().map(|change| change.player_id)),
            expected
        );
    }
}

async fn a_key_outlasts_sweeps_until_it_is_revoked(database: Database) {
    let store = &database.store;
    let key = session(Lifetime::ApiKey {
        label: "night shift".into(),
    });
    store
        .create_player(&name("Bot"), Credential::ApiKey, &key, 5)
        .await
        .unwrap();
    assert_eq!(
        store.delete_expired_sessions(i64::MAX - 1).await.unwrap(),
        0
    );
    let listed = store.key_by_hash(key.hash).await.unwrap().unwrap();
    assert_eq!((&*listed.name, &*listed.label), ("Bot", "night shift"));
    assert_eq!(store.keys(None, 10).await.unwrap(), [listed]);
    store.end_session(&key.hash).await.unwrap();
    assert_eq!(database.number("SELECT count(*) FROM api_keys").await, 0);
}

async fn a_stake_beyond_the_players_chips_changes_nothing(database: Database) {
    let player_id = guest(&database.store).await;
    let mut connection = AnyConnection::connect(&database.url).await.unwrap();
    for (amount, allowed) in [
        (-STARTING_CHIPS, true),
        (-1, false),
        (-i64::MAX, false),
        (30, true),
    ] {
        assert_eq!(
            transfer(&mut connection, player_id, TableId(64), amount, 0)
                .await
                .unwrap(),
            allowed
        );
    }
    assert_eq!(
        database
            .store
            .player(player_id)
            .await
            .unwrap()
            .unwrap()
            .chips,
        30
    );
    assert_eq!(
        database
            .number("SELECT CAST(sum(amount) AS BIGINT) FROM ledger")
            .await,
        30
    );
}
