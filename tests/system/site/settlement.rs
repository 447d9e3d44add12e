use croupier_proto::v1::{
    CreateTableRequest, GetLeaderboardRequest, GetTablesRequest, TableStatus,
};

use crate::harness::*;

on_both!(
    a_finished_game_is_paid_rated_and_ranked,
    whoever_has_seen_a_game_end_sees_what_it_earned,
    a_game_with_bots_is_not_rated,
    retention_deletes_ended_tables_and_keeps_what_they_earned,
);

fn staked(stake: i64) -> CreateTableRequest {
    CreateTableRequest { stake, ..hearts() }
}

async fn a_finished_game_is_paid_rated_and_ranked(database: Database) {
    let mut server = serve(&database).start().await;
    let players = server.guests(4).await;
    let table_id = seat(&players, staked(100)).await;
    assert_eq!(players[0].profile().await.chips, 900);
    play_out(&players, table_id).await;
    // It may or may not have been settled by now. Either way it is settled once.
    server.restart().await;
    let players: Vec<Player> = players
        .iter()
        .map(|player| player.at(&server.url()))
        .collect();

    let info = players[0].info(table_id).await;
    for (player, slot) in players.iter().zip(&info.slots) {
        let profile = player.profile().await;
        assert_eq!(
            (profile.chips, profile.ratings[0].games_played),
            (1000 + slot.winnings, 1)
        );
    }
    assert_eq!(
        database
            .number("SELECT CAST(sum(amount) AS BIGINT) FROM ledger")
            .await,
        4000
    );

    let mut lobby = server.anonymous().lobby();
    let mut request = GetLeaderboardRequest {
        game: "Hearts".into(),
        page_size: 3,
        page_token: String::new(),
    };
    let first = lobby
        .get_leaderboard(request.clone())
        .await
        .unwrap()
        .into_inner();
    request.page_token = first.next_page_token;
    let second = lobby
        .get_leaderboard(request.clone())
        .await
        .unwrap()
        .into_inner();
    assert_eq!(second.next_page_token, "");
    let standings = [first.standings, second.standings].concat();
    assert_eq!(
        Vec::from_iter(standings.iter().map(|standing| standing.rank)),
        [1, 2, 3, 4]
    );
    let places = standings
        .iter()
        .map(|standing| info.slots[info.slot_of(standing.player_id).unwrap() as usize].place);
    assert!(places.is_sorted());

    request.page_token = "?".into();
    invalid(lobby.get_leaderboard(request).await, "page_token");
    invalid(
        lobby
            .get_leaderboard(GetLeaderboardRequest::default())
            .await,
        "game",
    );
}

async fn whoever_has_seen_a_game_end_sees_what_it_earned(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(2).await;
    let leaderboard = GetLeaderboardRequest {
        game: "dice".into(),
        ..Default::default()
    };
    for games in 1..=10 {
        let table = CreateTableRequest {
            stake: 10,
            ..table_of("dice", "")
        };
        let table_id = seat(&players, table).await;
        players[1].resign(table_id).await.unwrap();
        // In turns, since whichever comes first would settle for the other.
        if games % 2 == 0 {
            assert_eq!(players[0].profile().await.chips, 1000 + 10 * games);
        } else {
            let mut lobby = server.anonymous().lobby();
            let shown = lobby.get_leaderboard(leaderboard.clone()).await.unwrap();
            let top = shown.into_inner().standings.remove(0);
            assert_eq!(top.rating.unwrap().games_played, games as u32);
        }
    }
}

async fn a_game_with_bots_is_not_rated(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(2).await;
    play_out(&players, seat_with_bots(&players, hearts()).await).await;
    assert_eq!(database.number("SELECT count(*) FROM results").await, 0);
    assert_eq!(players[0].profile().await.ratings, []);
}

async fn retention_deletes_ended_tables_and_keeps_what_they_earned(database: Database) {
    let mut server = serve(&database).flag("retention", "1s").start().await;
    let players = server.guests(4).await;
    let (waiting, played) = (
        seat(&players[..1], hearts()).await,
        seat(&players, hearts()).await,
    );
    play_out(&players, played).await;
    let rows = |table: &str| format!("SELECT count(*) FROM {table} WHERE table_id = {played}");
    until("the deletion", async || {
        database.number(&rows("tables")).await == 0
    })
    .await;

    assert_eq!(database.number(&rows("steps")).await, 0);
    assert_eq!(database.number(&rows("packs")).await, 0);
    let history = GetTablesRequest {
        mine: true,
        status: TableStatus::Finished.into(),
        ..Default::default()
    };
    assert_eq!(players[0].get_tables(history).await.unwrap().tables, []);
    assert_eq!(players[0].profile().await.ratings.len(), 1);

    // The engine could still show the table from memory.
    server.restart().await;
    let ann = players[0].at(&server.url());
    assert!(invalid(ann.table(played).await, "table_id").is_not_found());
    assert_eq!(ann.info(waiting).await.status(), TableStatus::Waiting);
}

#[tokio::test]
async fn achievements_show_on_the_profile() {
    let database = Database::sqlite();
    let server = serve(&database).start().await;
    let ann = server.guest("Ann").await;
    let row = format!("(64, {}, 'hearts', 'shot_the_moon', 5000)", ann.id);
    database
        .execute(&format!("INSERT INTO achievements VALUES {row}"))
        .await;
    let earned = ann.profile().await.achievements.remove(0);
    assert_eq!(
        (&*earned.game, &*earned.achievement),
        ("hearts", "shot_the_moon")
    );
    assert_eq!(earned.time.unwrap().seconds, 5);
}

#[tokio::test]
async fn winnings_can_be_staked_at_once() {
    let server = serve(&Database::sqlite()).start().await;
    let players = server.guests(2).await;
    let stake = players[0].profile().await.chips;
    let table_id = seat(
        &players,
        CreateTableRequest {
            stake,
            ..table_of("dice", "")
        },
    )
    .await;
    players[1].resign(table_id).await.unwrap();
    players[0].rematch(table_id).await.unwrap();
    refused(players[1].rematch(table_id).await, "ERROR_NO_CHIPS");
    assert_eq!(chips(&players).await, [stake, 0]);
}

#[tokio::test]
async fn an_unreadable_result_is_logged() {
    let database = Database::sqlite();
    let server = serve(&database).start().await;
    database
        .execute("INSERT INTO results VALUES (1, x'ff')")
        .await;
    until("the log line", async || {
        server.log().contains("cannot read a result")
    })
    .await;
}
