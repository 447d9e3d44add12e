//! Tokens that are well-formed, but hold numbers that no list would give.

use crate::harness::*;

on_both!(the_largest_numbers_give_a_whole_list_and_the_least_an_empty_one);

async fn the_largest_numbers_give_a_whole_list_and_the_least_an_empty_one(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(2).await;
    let table_id = seat(&players, table_of("backgammon", "")).await;
    play_out(&players, table_id).await;
    let standings = async |page_token: &str, page_size| {
        let request = GetLeaderboardRequest {
            game: "backgammon".into(),
            page_size,
            page_token: page_token.into(),
        };
        let page = players[0].lobby().get_leaderboard(request).await;
        page.unwrap().into_inner()
    };
    assert_eq!(standings("", 0).await.standings.len(), 2);

    let first = standings("f_________9__________3__________", 1).await;
    let second = standings(&first.next_page_token, 1).await;
    assert_ne!(first.standings[0].player_id, second.standings[0].player_id);
    let least = standings("gAAAAAAAAACAAAAAAAAAAIAAAAAAAAAA", 0).await;
    assert_eq!(least.standings, []);

    for (page_token, listed) in [
        ("f_________9__________w", vec![table_id]),
        ("gAAAAAAAAACAAAAAAAAAAA", vec![]),
    ] {
        let request = GetTablesRequest {
            status: TableStatus::Finished.into(),
            page_token: page_token.into(),
            ..Default::default()
        };
        assert_eq!(players[0].listed(request).await, listed);
    }
}
