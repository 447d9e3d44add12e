//! Databases that a release wrote still open, and their games go on. `tests/stored` has a folder for
//! each format. Those folders, and what is asked of them here, stay for every later release.

mod fixture;
mod manifest;
mod reopen;
mod scenes;
mod seen;
mod write;

use std::{
    env, fs,
    path::{Path, PathBuf},
    time::Duration,
};

use croupier_store::{FORMAT_VERSION, Store};
use sqlx::{Connection, Executor};
use tempfile::TempDir;

use self::{fixture::Fixture, reopen::reopen};
use crate::harness::*;

on_both!(
    every_stored_format_opens_and_its_games_are_played_out,
    what_this_release_writes_makes_a_fixture,
    format_1_is_not_migrated_while_one_of_its_engines_runs,
    format_1_is_not_migrated_until_a_suspended_server_has_gone,
);
on_postgres!(format_1_is_not_migrated_while_one_of_its_lobbies_runs);

/// A copy of a database that release 0.1 wrote, on the back end that `like` is on.
pub async fn format_1(like: &Database) -> Database {
    Fixture::new(&stored(1), like).restore().await.0
}

fn stored(format: i64) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/stored/format-{format}"))
}

async fn every_stored_format_opens_and_its_games_are_played_out(like: Database) {
    // The current format gets its fixture with its release. The next test covers it until then.
    let is_released = |&format: &i64| format < FORMAT_VERSION || stored(format).exists();
    for format in (1..=FORMAT_VERSION).filter(is_released) {
        let (database, manifest) = Fixture::new(&stored(format), &like).restore().await;
        reopen(&database, &manifest).await;
    }
}

/// `tests/run fixtures` keeps what this writes.
async fn what_this_release_writes_makes_a_fixture(database: Database) {
    let scratch = TempDir::new().unwrap();
    let parent = env::var_os("CROUPIER_TEST_FIXTURES").map_or(scratch.path().into(), PathBuf::from);
    let folder = parent.join(format!("format-{FORMAT_VERSION}"));
    fs::create_dir_all(&folder).unwrap();

    let fixture = Fixture::new(&folder, &database);
    let manifest = write::write(&database).await;
    fixture.save(&database, &manifest).await;
    let (copy, manifest) = fixture.restore().await;
    reopen(&copy, &manifest).await;
}

async fn format_1_is_not_migrated_while_one_of_its_engines_runs(like: Database) {
    let database = format_1(&like).await;
    let register = "INSERT INTO engines (address, release) VALUES ('', '0.1.0')";
    database.execute(register).await;
    assert_not_migrated_beside(&database, "UPDATE engines SET beat = beat + 1").await;
}

async fn format_1_is_not_migrated_while_one_of_its_lobbies_runs(like: Database) {
    let database = format_1(&like).await;
    assert_not_migrated_beside(&database, "SELECT address FROM engines").await;
}

async fn format_1_is_not_migrated_until_a_suspended_server_has_gone(like: Database) {
    let database = format_1(&like).await;
    let mut session = database.connect().await;
    session
        .execute("SELECT address FROM engines")
        .await
        .unwrap();
    let refusal = Store::open(&database.url).await.err().unwrap().to_string();
    assert!(refusal.contains("even suspended ones"), "{refusal}");
    session.close().await.unwrap();
    database.store().await.close().await;
}

/// `statement` is what a server of release 0.1 runs four times a second.
async fn assert_not_migrated_beside(database: &Database, statement: &'static str) {
    let mut session = database.connect().await;
    let older_server = async {
        loop {
            session.execute(statement).await.unwrap();
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    };
    let refusal = tokio::select! {
        opened = Store::open(&database.url) => opened.err().unwrap().to_string(),
        never = older_server => never,
    };
    assert!(refusal.contains("stop all of its servers"), "{refusal}");
    assert_eq!(
        database.number("SELECT max(version) FROM migrations").await,
        1
    );
}

async fn reopen_doctored(sql: &str) {
    let fixture = Fixture::new(&stored(1), &Database::sqlite());
    let (database, manifest) = fixture.restore().await;
    database.execute(sql).await;
    in_time(reopen(&database, &manifest)).await;
}

#[tokio::test]
#[should_panic(expected = "Ada/profile/chips")]
async fn a_lost_chip_is_noticed() {
    reopen_doctored("UPDATE players SET chips = chips - 1 WHERE name = 'Ada'").await;
}

#[tokio::test]
#[should_panic(expected = "is not as the manifest has it")]
async fn a_lost_seat_is_noticed() {
    reopen_doctored("DELETE FROM slots WHERE slot_index = 1").await;
}

#[tokio::test]
#[should_panic(expected = "/events/3/data")]
async fn an_altered_event_is_noticed() {
    let fixture = Fixture::new(&stored(1), &Database::sqlite());
    let (database, mut manifest) = fixture.restore().await;
    manifest.tables[0].viewers[0].past["events"][3]["data"] = "{}".into();
    in_time(reopen(&database, &manifest)).await;
}
