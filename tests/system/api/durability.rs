//! `serve` through crashes and rivals.

use crate::{harness::*, workload::under_load};

on_every_transport!(
    after_kill_9_under_load_every_acknowledged_move_is_there_once,
    a_second_serve_on_one_database_refuses_to_start,
    an_idle_server_stops_writing_and_still_keeps_a_second_one_out,
    a_serve_that_froze_and_was_replaced_corrupts_nothing,
);

async fn after_kill_9_under_load_every_acknowledged_move_is_there_once(database: Database) {
    let mut server = serve(&database).start().await;
    under_load(&database, &[server.url()], 8, async |progress| {
        for _ in 0..3 {
            server.restart().await;
            progress.more_moves(150).await;
        }
    })
    .await;
}

async fn a_second_serve_on_one_database_refuses_to_start(database: Database) {
    // A first one that stalled for a whole lease would rightly be replaced.
    let launch = serve(&database).flag("lease", "10s");
    let first = launch.clone().start().await;
    let (players, table_id) = four_at_hearts(&first).await;
    let mut second = launch.spawn();
    assert!(!second.exit().await.success());
    assert!(second.log().contains("another"), "{}", second.log());
    assert_played_through(&play_out(&players, table_id).await[0]);
}

async fn an_idle_server_stops_writing_and_still_keeps_a_second_one_out(database: Database) {
    let launch = serve(&database).flag("lease", "6s");
    let first = launch.clone().start().await;
    let mut last = (0, std::time::Instant::now());
    until("three beats have been left out", async || {
        let beat = database.number("SELECT min(beat) FROM engines").await;
        if beat != last.0 {
            last = (beat, std::time::Instant::now());
        }
        last.1.elapsed().as_secs() >= 3
    })
    .await;
    assert!(!launch.spawn().exit().await.success());
    let (players, table_id) = four_at_hearts(&first).await;
    assert_played_through(&play_out(&players, table_id).await[0]);
    assert!(!first.log().contains("judged dead"), "{}", first.log());
}

async fn a_serve_that_froze_and_was_replaced_corrupts_nothing(database: Database) {
    let mut first = serve(&database).start().await;
    let (port, mut second) = (Port::reserve(), None);
    let urls = [first.url(), format!("http://{}", port.address)];
    under_load(&database, &urls, 4, async |progress| {
        freeze_outside_a_transaction(&mut first, &database).await;
        second.insert(serve(&database).spawn_on(port)).ready().await;
        first.thaw();
        assert!(!first.exit().await.success());
        progress.more_moves(20).await;
    })
    .await;
}

/// SQLite's one lock would freeze with its holder, and no second server could start.
async fn freeze_outside_a_transaction(server: &mut Process, database: &Database) {
    let mut connection = database.connect().await;
    until("a moment between commits", async || {
        server.freeze();
        let write = sqlx::query("UPDATE migrations SET version = version");
        let is_free = write.execute(&mut connection).await.is_ok();
        if !is_free {
            server.thaw();
        }
        is_free
    })
    .await;
}
