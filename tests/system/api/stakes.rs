//! Chips are held on joining, and paid out or returned once.

use futures_util::future::join_all;

use crate::harness::*;

on_every_transport!(
    a_stake_is_held_and_returned_on_leaving_or_an_abort,
    stakes_are_paid_by_place_and_the_game_is_rated,
    the_same_chips_cannot_be_staked_at_two_tables,
    bots_mean_no_stake_and_no_rating,
);

async fn a_stake_is_held_and_returned_on_leaving_or_an_abort(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(4).await;
    let granted = players[0].profile().await.chips;
    let table_id = seat(&players[..2], staked_hearts(100)).await;
    refused(players[0].join(table_id).await, "ERROR_JOINED_ALREADY");
    players[1].leave(table_id).await.unwrap();
    assert_eq!(chips(&players[..2]).await, [granted - 100, granted]);

    for player in &players[1..] {
        player.join(table_id).await.unwrap();
    }
    players[0].leave(table_id).await.unwrap();
    assert_eq!(chips(&players).await, [granted - 100; 4]);
    abort(&database, table_id).await;
    until("the refund", async || chips(&players).await == [granted; 4]).await;
    assert_eq!(players[0].profile().await.ratings, []);
}

async fn stakes_are_paid_by_place_and_the_game_is_rated(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(4).await;
    let granted = players[0].profile().await.chips;
    let table_id = seat(&players, staked_hearts(77)).await;
    play_out(&players, table_id).await;

    let mut slots = players[0].info(table_id).await.slots;
    let expected: Vec<i64> = slots.iter().map(|slot| granted + slot.winnings).collect();
    assert_eq!(expected.iter().sum::<i64>(), 4 * granted);
    assert_eq!(chips(&players).await, expected);
    slots.sort_by_key(|slot| (slot.place, -slot.winnings));
    assert!(
        slots.iter().rev().is_sorted_by_key(|slot| slot.winnings),
        "{slots:?}"
    );
    assert!(
        slots[0].winnings > 0 && slots[3].winnings >= -77,
        "{slots:?}"
    );
    for player in &players {
        let ratings = player.profile().await.ratings;
        assert_eq!(
            Vec::from_iter(ratings.iter().map(|r| (&*r.game, r.games_played))),
            [("hearts", 1)]
        );
    }
}

async fn the_same_chips_cannot_be_staked_at_two_tables(database: Database) {
    let server = serve(&database).start().await;
    let player = server.guest("Gambler").await;
    let granted = player.profile().await.chips;
    let tables = join_all((0..8).map(|_| player.create(staked_hearts(granted)))).await;
    let answers = join_all(tables.iter().map(|&table_id| player.join(table_id))).await;

    let mut seats = 0;
    for (table_id, answer) in tables.into_iter().zip(answers) {
        let history = player.history(table_id).await;
        assert_eq!(
            of_type(&history, "player_joined").len(),
            usize::from(answer.is_ok())
        );
        match answer {
            Ok(_) => seats += 1,
            refusal => drop(refused(refusal, "ERROR_NO_CHIPS")),
        }
    }
    assert_eq!((seats, player.profile().await.chips), (1, 0));
}

async fn bots_mean_no_stake_and_no_rating(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(2).await;
    let staked = seat(&players, staked_hearts(10)).await;
    refused(
        players[0].add_bot(staked, BotLevel::Random).await,
        "ERROR_FORBIDDEN",
    );

    play_out(&players, seat_with_bots(&players, hearts()).await).await;
    until("settlement", async || {
        database.number("SELECT count(*) FROM results").await == 0
    })
    .await;
    assert_eq!(players[0].profile().await.ratings, []);
}
