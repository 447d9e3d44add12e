use croupier_proto::{PlayerId, TableId, link::NewTable, time::Millis};
use croupier_store::{
    Store,
    queue::{Candidate, Match, Round, RoundResult, Search},
};

use crate::{Database, players::guest};

on_both!(
    players_of_two_lobbies_are_seated_once_their_table_exists,
    a_player_has_one_place_which_goes_with_its_stream,
    the_places_of_a_silent_lobby_are_skipped_and_then_forgotten,
    a_player_who_comes_back_through_another_lobby_keeps_the_match,
    a_refused_match_frees_its_places,
);

const TABLE: TableId = TableId(640);

/// A lobby whose one place has the lobby's own id.
async fn round(
    store: &Store,
    lobby_id: i64,
    arrival: Option<PlayerId>,
    now: Millis,
) -> RoundResult {
    let search = Search {
        game: "race".into(),
        slot_count: 2,
        since: now,
        fill_after: None,
        request: lobby_id,
        ..Default::default()
    };
    let arrivals = Vec::from_iter(arrival.map(|player_id| (player_id, lobby_id, search)));
    let round = Round {
        lobby_id,
        arrivals,
        open: vec![lobby_id],
        now,
    };
    store.run_round(&round, pair_up).await.unwrap()
}

fn pair_up(queue: Vec<Candidate>) -> Vec<Match> {
    let players: Vec<_> = queue
        .into_iter()
        .map(|candidate| candidate.player)
        .collect();
    let table = (players.len() == 2).then(|| NewTable {
        players,
        ..Default::default()
    });
    Vec::from_iter(table.map(|table| Match {
        table_id: TABLE,
        table,
    }))
}

/// Lobbies 1 and 2 each bring a player. Gives the first.
async fn make_a_match(store: &Store) -> (PlayerId, Vec<Match>) {
    let (ann, bob) = (guest(store).await, guest(store).await);
    assert_eq!(round(store, 1, Some(ann), 0).await.matches, []);
    (ann, round(store, 2, Some(bob), 5).await.matches)
}

async fn players_of_two_lobbies_are_seated_once_their_table_exists(database: Database) {
    let store = &database.store;
    let (_, matches) = make_a_match(store).await;
    assert_eq!(store.open_matches(6, 10).await.unwrap(), matches);
    assert_eq!(store.pending().await.unwrap().oldest_match, Some(5));
    let early = round(store, 1, None, 10).await;
    assert_eq!((early.seated, early.matches), (vec![], vec![]));

    store.close_matches(&[TABLE], &[]).await.unwrap();
    assert_eq!(round(store, 1, None, 20).await.seated, [(1, TABLE)]);
    let last = round(store, 2, None, 20).await;
    assert_eq!((last.seated, last.places), (vec![(2, TABLE)], vec![]));
}

async fn a_player_has_one_place_which_goes_with_its_stream(database: Database) {
    let (store, ann) = (&database.store, guest(&database.store).await);
    round(store, 1, Some(ann), 0).await;
    assert_eq!(round(store, 2, Some(ann), 0).await.places, [(ann, 2)]);
    for (lobby_id, places) in [(1, vec![(ann, 2)]), (2, vec![])] {
        let closed = Round {
            lobby_id,
            arrivals: vec![],
            open: vec![],
            now: 0,
        };
        assert_eq!(
            store.run_round(&closed, pair_up).await.unwrap().places,
            places
        );
    }
}

async fn the_places_of_a_silent_lobby_are_skipped_and_then_forgotten(database: Database) {
    let store = &database.store;
    let (ann, bob) = (guest(store).await, guest(store).await);
    round(store, 1, Some(ann), 0).await;
    let later = round(store, 2, Some(bob), 3000).await;
    assert_eq!((later.matches, later.places.len()), (vec![], 2));
    assert_eq!(round(store, 2, None, 60_000).await.places, [(bob, 2)]);
}

async fn a_player_who_comes_back_through_another_lobby_keeps_the_match(database: Database) {
    let store = &database.store;
    let (ann, _) = make_a_match(store).await;
    store.close_matches(&[TABLE], &[]).await.unwrap();
    assert_eq!(round(store, 3, Some(ann), 5000).await.seated, [(3, TABLE)]);
    let retry = round(store, 3, Some(ann), 60_000).await;
    assert_eq!(retry.seated, [(3, TABLE)]);
}

async fn a_refused_match_frees_its_places(database: Database) {
    let store = &database.store;
    make_a_match(store).await;
    store.close_matches(&[], &[TABLE]).await.unwrap();
    let after = round(store, 1, None, 10).await;
    assert_eq!((after.seated, after.places), (vec![], vec![]));
    assert_eq!(store.pending().await.unwrap().oldest_match, None);
}
