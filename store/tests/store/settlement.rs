use croupier_proto::{
    PlayerId,
    stored::{Outcome, Share},
};
use croupier_store::{Store, chips::STARTING_CHIPS, settlement::StoredRating};
use prost::Message;
use sqlx::{AnyConnection, Connection};
use tokio::task::JoinSet;

use crate::{Database, players::guest};

on_both!(
    lobbies_that_race_settle_each_table_once,
    an_abort_returns_stakes_and_rates_nobody,
    an_unreadable_result_stays_and_holds_up_no_other,
    the_leaderboard_pages_through_ties_and_leaves_out_the_banned,
    retention_spares_recent_open_and_unsettled_tables,
);

/// A point for each win.
fn count_wins(players: &[(Option<StoredRating>, Share)]) -> Vec<StoredRating> {
    let after = players
        .iter()
        .map(|&(before, Share { place, .. })| StoredRating {
            rating: before.map_or(0, |skill| skill.rating) + i64::from(place == 1),
            mean: 0,
            deviation: 0,
            games_played: before.map_or(0, |skill| skill.games_played) + 1,
        });
    after.collect()
}

/// From each player's id, place and payout.
fn outcome(shares: &[(PlayerId, u32, i64)]) -> Vec<u8> {
    let share = |&(PlayerId(player_id), place, payout)| Share {
        player_id,
        place,
        payout,
        ..Share::default()
    };
    let shares = shares.iter().map(share).collect();
    Outcome {
        game: "race".into(),
        rated: true,
        shares,
    }
    .encode_to_vec()
}

async fn add_results(database: &Database, outcomes: impl IntoIterator<Item = Vec<u8>>) {
    let mut connection = AnyConnection::connect(&database.url).await.unwrap();
    let mut transaction = connection.begin().await.unwrap();
    for (table_id, outcome) in (1i64..).zip(outcomes) {
        let insert = sqlx::query("INSERT INTO results VALUES ($1, $2)");
        insert
            .bind(table_id)
            .bind(outcome)
            .execute(&mut *transaction)
            .await
            .unwrap();
    }
    transaction.commit().await.unwrap();
}

async fn settle_all(store: Store) {
    let mut after = None;
    while let Some(last) = store.settle(after, count_wins, 0).await.unwrap() {
        after = Some(last);
    }
}

async fn lobbies_that_race_settle_each_table_once(database: Database) {
    let store = &database.store;
    let (winner, loser) = (guest(store).await, guest(store).await);
    add_results(
        &database,
        vec![outcome(&[(loser, 2, 0), (winner, 1, 10)]); 150],
    )
    .await;
    assert!(store.pending().await.unwrap().results);
    JoinSet::from_iter((0..3).map(|_| settle_all(store.clone())))
        .join_all()
        .await;

    assert!(!store.pending().await.unwrap().results);
    for (player_id, won) in [(winner, 150), (loser, 0)] {
        let player = store.player(player_id).await.unwrap().unwrap();
        assert_eq!(player.chips, STARTING_CHIPS + 10 * won);
        assert_eq!(
            (player.ratings[0].rating, player.ratings[0].games_played),
            (won, 150)
        );
    }
    assert_eq!(
        database
            .number("SELECT count(*) FROM ledger WHERE kind = 'payout'")
            .await,
        150
    );
}

async fn an_abort_returns_stakes_and_rates_nobody(database: Database) {
    let store = &database.store;
    let players = [guest(store).await, guest(store).await];
    add_results(
        &database,
        [outcome(&players.map(|player_id| (player_id, 0, 25)))],
    )
    .await;
    settle_all(store.clone()).await;
    for player_id in players {
        let player = store.player(player_id).await.unwrap().unwrap();
        assert_eq!(
            (player.chips, player.ratings),
            (STARTING_CHIPS + 25, vec![])
        );
    }
}

async fn an_unreadable_result_stays_and_holds_up_no_other(database: Database) {
    let player_id = guest(&database.store).await;
    let mut outcomes = vec![vec![0xff]; 70];
    outcomes.push(outcome(&[(player_id, 0, 1)]));
    add_results(&database, outcomes).await;
    settle_all(database.store.clone()).await;
    assert_eq!(
        database.number("SELECT chips FROM players").await,
        STARTING_CHIPS + 1
    );
    assert_eq!(database.number("SELECT count(*) FROM results").await, 70);

    // Only a new process tries them again.
    assert!(!database.store.pending().await.unwrap().results);
    let restarted = Store::open(&database.url).await.unwrap();
    assert!(restarted.pending().await.unwrap().results);
}

async fn the_leaderboard_pages_through_ties_and_leaves_out_the_banned(database: Database) {
    let store = &database.store;
    let mut ids = Vec::new();
    for rating in [5, 9, 5, 7, 5, 1] {
        let player_id = guest(store).await;
        let rows =
            format!("({player_id}, 'race', {rating}, 0, 0, 1), ({player_id}, 'other', 8, 0, 0, 1)");
        database
            .execute(&format!("INSERT INTO ratings VALUES {rows}"))
            .await;
        ids.push(player_id);
    }
    store.set_banned(ids[3], true).await.unwrap();
    let (mut below, mut ranked) = ((i64::MAX, PlayerId(i64::MAX)), Vec::new());
    while let page @ [.., last] = &store.leaderboard("race", below, 2).await.unwrap()[..] {
        below = (
            last.rating.as_ref().unwrap().rating,
            PlayerId(last.player_id),
        );
        ranked.extend(page.iter().map(|standing| PlayerId(standing.player_id)));
    }
    assert_eq!(ranked, [1, 4, 2, 0, 5].map(|index| ids[index]));
}

async fn retention_spares_recent_open_and_unsettled_tables(database: Database) {
    add_results(&database, [outcome(&[])]).await;
    for (table_id, ended_at) in [(1, "10"), (2, "10"), (3, "20"), (4, "NULL")] {
        let rows = format!(
            "INSERT INTO tables VALUES ({table_id}, 'race', 3, 1, 0, {ended_at}, NULL, '', ''); \
             INSERT INTO slots VALUES ({table_id}, 0, 1, 3, 0); \
             INSERT INTO steps VALUES ({table_id}, 2, 2, '', 0, ''); \
             INSERT INTO packs VALUES ({table_id}, 1, 1, '', 0, '')"
        );
        database.execute(&rows).await;
    }
    assert_eq!(database.store.delete_ended_tables(20).await.unwrap(), 1);
    for table in ["tables", "slots", "steps", "packs"] {
        let left = format!("SELECT CAST(sum(table_id) AS BIGINT) FROM {table}");
        assert_eq!(database.number(&left).await, 1 + 3 + 4, "{table}");
    }
}
