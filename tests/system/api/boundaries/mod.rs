//! Boundary values for every field of every method.

mod lobby;
mod tables;

use croupier_proto::{Reason, Refusal};
use sqlx::AnyConnection;

use crate::harness::*;

const IDS: [i64; 5] = [0, -1, 1 << 40, i64::MIN, i64::MAX];
const INDEXES: [u64; 4] = [1000, i64::MAX as u64, i64::MAX as u64 + 1, u64::MAX];
const SIZES: [u32; 4] = [1, 201, i32::MAX as u32 + 1, u32::MAX];
const ENUMS: [i32; 3] = [-1, 99, i32::MAX];

/// The last is too long for any request.
fn texts() -> Vec<String> {
    [awkward_texts(), vec!["x".repeat(70_000)]].concat()
}

fn durations() -> [Option<time::Duration>; 7] {
    let extremes = [
        (0, 0),
        (-1, 0),
        (0, -1),
        (1, i32::MIN),
        (5, i32::MAX),
        (i64::MAX, i32::MAX),
        (i64::MIN, 0),
    ];
    extremes.map(|(seconds, nanos)| Some(time::Duration { seconds, nanos }))
}

/// Makes calls one by one, and notes how each was answered.
struct Prober {
    connection: AnyConnection,
    transcript: Vec<String>,
}

impl Prober {
    async fn probe<T>(
        &mut self,
        label: impl std::fmt::Debug,
        call: impl Future<Output = Answer<T>>,
    ) {
        let label = format!("{:.120}", format!("{label:?}"));
        let before = self.fingerprint().await;
        let outcome = match soon(&label, call).await {
            Ok(_) => "accepted".to_owned(),
            Err(status) => {
                let refusal =
                    Refusal::from_status(&status).unwrap_or_else(|| panic!("{label}: {status}"));
                assert_ne!(refusal.reason, Reason::Unavailable, "{label}: {refusal}");
                assert!(
                    refusal.message.len() < 1000,
                    "{label}: the refusal echoes it"
                );
                assert_eq!(
                    self.fingerprint().await,
                    before,
                    "{label} was refused, but did something"
                );
                format!(
                    "{:?} {:?} {:?}",
                    refusal.reason,
                    refusal.get("field"),
                    refusal.get("rule")
                )
            }
        };
        self.transcript.push(format!("{label}: {outcome}"));
    }

    async fn fingerprint(&mut self) -> Vec<i64> {
        let sql = "SELECT count(*) FROM tables UNION ALL SELECT count(*) FROM slots \
            UNION ALL SELECT count(*) FROM sessions UNION ALL SELECT count(*) FROM ledger \
            UNION ALL SELECT CAST(sum(chips + length(name) + length(about)) AS BIGINT) FROM players \
            UNION ALL SELECT CAST(sum(last) AS BIGINT) FROM \
            (SELECT max(next_index) AS last FROM (SELECT table_id, next_index FROM steps \
            UNION ALL SELECT table_id, next_index FROM packs) AS history GROUP BY table_id) AS ends";
        sqlx::query_scalar(sql)
            .fetch_all(&mut self.connection)
            .await
            .unwrap()
    }
}

async fn transcript(database: Database) -> Vec<String> {
    let server = serve(&database).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let mut prober = Prober {
        connection: database.connect().await,
        transcript: Vec::new(),
    };
    tables::probe(&mut prober, &players[0], table_id).await;
    lobby::probe(&mut prober, &server).await;
    assert_played_through(&play_out(&players, table_id).await[0]);
    prober.transcript
}

#[tokio::test]
async fn none_breaks_the_server_or_changes_anything_when_refused() {
    assert!(transcript(Database::sqlite()).await.len() > 400);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/run starts one"]
async fn each_gets_the_same_answer_on_both_databases() {
    let (sqlite, postgres) = tokio::join!(
        transcript(Database::sqlite()),
        transcript(Database::postgres().await)
    );
    for (on_sqlite, on_postgres) in sqlite.iter().zip(&postgres) {
        assert_eq!(on_sqlite, on_postgres);
    }
}
