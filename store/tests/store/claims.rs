use croupier_proto::{PlayerId, TableId};
use croupier_store::claims::Claim;
use tokio::task::JoinSet;

use crate::{Database, players::guest};

on_both!(
    claims_that_race_take_only_the_seats_that_are_left,
    a_claim_counts_until_it_is_released_or_runs_out,
    a_place_in_the_queue_counts_as_a_seat,
);

fn claim(player_id: PlayerId, table_id: i64) -> Claim {
    Claim {
        player_id,
        claim_id: table_id,
        table_id: TableId::from_field(table_id),
    }
}

async fn claims_that_race_take_only_the_seats_that_are_left(database: Database) {
    let player_id = guest(&database.store).await;
    let racers = (1..=20).map(|table_id| {
        let store = database.store.clone();
        async move {
            store
                .claim_seat(claim(player_id, table_id), 3, 0)
                .await
                .unwrap()
        }
    });
    let granted = JoinSet::from_iter(racers).join_all().await;
    assert_eq!(granted.iter().filter(|&&granted| granted).count(), 3);
}

async fn a_claim_counts_until_it_is_released_or_runs_out(database: Database) {
    let (store, player_id) = (&database.store, guest(&database.store).await);
    let is_granted = async |claim, now| store.claim_seat(claim, 1, now).await.unwrap();
    let [first, second, third] = [1, 2, 3].map(|table_id| claim(player_id, table_id));
    let retry = Claim {
        claim_id: 9,
        ..first
    };
    assert!(is_granted(first, 0).await && is_granted(retry, 0).await);
    store.release_claim(first).await.unwrap();
    assert!(!is_granted(second, 0).await);
    store.release_claim(retry).await.unwrap();
    assert!(is_granted(second, 0).await);
    assert!(is_granted(third, 60_000).await);
    store.delete_expired_claims(60_000).await.unwrap();
    assert_eq!(
        database
            .number("SELECT max(claim_id) * count(*) FROM seat_claims")
            .await,
        3
    );
}

async fn a_place_in_the_queue_counts_as_a_seat(database: Database) {
    let (store, player_id) = (&database.store, guest(&database.store).await);
    let place = format!(
        "INSERT INTO queue (player_id, place_id, lobby_id, seen_at, game, slot_count, since, request) \
         VALUES ({player_id}, 1, 1, 0, 'race', 2, 0, 0)"
    );
    database.execute(&place).await;
    assert!(!store.claim_seat(claim(player_id, 1), 1, 0).await.unwrap());
    assert!(
        store
            .claim_seat(claim(player_id, 1), 1, 60_000)
            .await
            .unwrap()
    );
}
