//! Background jobs with a backlog, on a database that is far away or overloaded.

use std::time::Duration;

use croupier_proto::{
    PlayerId, ShardSet,
    stored::{Outcome, Share, Step, Steps},
};
use croupier_store::{Error, Store, claims::Claim, sessions::TicketHash};
use futures_util::future::join_all;
use prost::Message;

use super::*;

/// Each way.
const DELAY: Duration = Duration::from_millis(10);
const BACKLOG: i64 = 200;
/// PostgreSQL's message that ends each round trip.
const READY_FOR_QUERY: &[u8] = b"Z\0\0\0\x05";

on_postgres!(
    a_distant_lobby_pays_a_backlog_of_endings,
    a_distant_lobby_seats_a_crowd_of_searchers,
    no_job_takes_a_round_trip_for_each_row,
    a_crowds_quotas_are_checked_together,
    a_batch_that_runs_out_of_time_is_tried_again_smaller,
);

fn bytea(message: impl Message) -> String {
    let hex = message
        .encode_to_vec()
        .into_iter()
        .map(|byte| format!("{byte:02x}"));
    format!("'\\x{}'::bytea", hex.collect::<String>())
}

/// Stores players with a session each, and ended tables at which they are owed 7 chips each.
async fn store_a_backlog(database: &Database) {
    database.store().await.close().await;
    let each = format!("FROM generate_series(1, {BACKLOG}) AS n");
    let step = bytea(Steps {
        steps: vec![Step::default()],
        ..Default::default()
    });
    let result = |table_id: i64| {
        let share = |(place, player_id)| Share {
            player_id,
            place,
            payout: 7,
            ..Default::default()
        };
        let players = (1..).zip([table_id, table_id % BACKLOG + 1]);
        let outcome = Outcome {
            game: "hearts".into(),
            rated: true,
            shares: players.map(share).collect(),
        };
        format!("({table_id}, {})", bytea(outcome))
    };
    let results = Vec::from_iter((1..=BACKLOG).map(result)).join(", ");
    let rows = format!(
        "INSERT INTO players (name, chips, created_at) SELECT 'Guest', 0, {now} {each}; \
         INSERT INTO sessions (ticket_hash, player_id, expires_at) \
         SELECT decode(lpad(to_hex(n), 64, '0'), 'hex'), n, {now} + 3600000 {each}; \
         INSERT INTO tables (table_id, game, status, listed, created_at, ended_at, due_at, info, settings) \
         SELECT n, 'hearts', 3, 0, 0, 1, -1, '', '' {each}; \
         INSERT INTO steps (table_id, next_index, number, events) \
         SELECT n, number, number, {step} {each}, generate_series(1, 3) AS number; \
         INSERT INTO results (table_id, outcome) VALUES {results}",
        now = time::now(),
    );
    database.execute(&rows).await;
}

async fn distant(database: &Database) -> (Database, Proxy) {
    let wire = Proxy::to(database.address()).await;
    wire.delay(DELAY);
    (database.through(wire.address), wire)
}

async fn a_distant_lobby_pays_a_backlog_of_endings(database: Database) {
    store_a_backlog(&database).await;
    let (distant, _wire) = distant(&database).await;
    let _lobby = lobby(&distant).spawn();
    let paid = "SELECT count(*) FROM players WHERE chips = 14";
    until("the payments", async || {
        database.number(paid).await == BACKLOG
    })
    .await;
    let booked = "SELECT count(*) FROM ledger WHERE amount = 7";
    assert_eq!(database.number(booked).await, 2 * BACKLOG);
}

async fn a_distant_lobby_seats_a_crowd_of_searchers(database: Database) {
    let wire = Proxy::to(database.address()).await;
    let server = serve(&database.through(wire.address)).start().await;
    let players = server.guests(BACKLOG as usize).await;
    wire.delay(DELAY);
    let searches = players.iter().map(async |player| {
        let request = FindMatchRequest {
            game: "backgammon".into(),
            ..Default::default()
        };
        let mut stream = player
            .lobby()
            .find_match(request)
            .await
            .unwrap()
            .into_inner();
        next(&mut stream).await.unwrap().table_id.unwrap()
    });
    let mut tables = join_all(searches).await;
    tables.sort_unstable();
    assert!(tables.chunk_by(i64::eq).all(|table| table.len() == 2));
}

/// The jobs that work through [`store_a_backlog`], in an order in which each has work.
#[derive(Clone, Copy, Debug)]
enum Job {
    Settlement,
    Packing,
    Retention,
    Renewal,
    SessionCleanUp,
}

impl Job {
    const ALL: [Self; 5] = [
        Self::Settlement,
        Self::Packing,
        Self::Retention,
        Self::Renewal,
        Self::SessionCleanUp,
    ];
    const RENEWED_UNTIL: i64 = 1 << 50;

    async fn run_once(self, store: &Store, backlog: i64) -> Result<(), Error> {
        match self {
            Self::Settlement => store.settle(None, |_| Vec::new(), 0).await.map(drop),
            Self::Packing => store.pack(ShardSet::ALL).await.map(drop),
            Self::Retention => store.delete_ended_tables(2).await.map(drop),
            Self::Renewal => {
                let hash = |number: i64| {
                    let mut hash = TicketHash::default();
                    hash[24..].copy_from_slice(&number.to_be_bytes());
                    hash
                };
                let hashes = Vec::from_iter((BACKLOG - backlog + 1..=BACKLOG).map(hash));
                store.renew_sessions(&hashes, Self::RENEWED_UNTIL).await
            }
            Self::SessionCleanUp => store.delete_expired_sessions(i64::MAX).await.map(drop),
        }
    }

    /// The statement by which it takes a row off its backlog, and that backlog.
    fn work(self) -> (&'static str, &'static str) {
        match self {
            Self::Settlement => ("DELETE ON results", "results"),
            Self::Packing => ("UPDATE ON tables", "tables WHERE due_at < 0"),
            Self::Retention => ("DELETE ON tables", "tables"),
            Self::Renewal => ("UPDATE ON sessions", "sessions WHERE expires_at < 1e15"),
            Self::SessionCleanUp => ("DELETE ON sessions", "sessions"),
        }
    }

    async fn backlog(self, database: &Database) -> i64 {
        let count = format!("SELECT count(*) FROM {}", self.work().1);
        database.number(&count).await
    }
}

fn round_trips(wire: &Proxy) -> i64 {
    let answers = wire.recorded();
    let ends = answers.windows(5).filter(|&bytes| bytes == READY_FOR_QUERY);
    ends.count() as i64
}

async fn a_crowds_quotas_are_checked_together(database: Database) {
    store_a_backlog(&database).await;
    let wire = Proxy::to(database.address()).await;
    let store = database.through(wire.address).store().await;
    database.execute("INSERT INTO table_usage (table_id, player_id, bot_moves, stored_bytes) VALUES (1, 1, 0, 0)").await;
    wire.record();
    let searches = (1..=BACKLOG).map(async |id| {
        let (player_id, address, most) = (PlayerId(id), id % 2, id as usize % 2);
        let usage = store.usage_at(player_id, address, None, 0).await.unwrap();
        let open_tables = (usage.own.open_tables, usage.address.open_tables);
        assert_eq!(open_tables, (i64::from(id == 1), address));
        let claim = Claim {
            player_id,
            claim_id: id,
            table_id: None,
        };
        assert_eq!(store.claim_seat(claim, most, 0).await.unwrap(), most == 1);
        store.release_claim(claim).await.unwrap();
    });
    join_all(searches).await;
    let trips = round_trips(&wire);
    assert!((1..BACKLOG / 2).contains(&trips), "{trips}");
    assert_eq!(database.number("SELECT count(*) FROM seat_claims").await, 0);
}

async fn no_job_takes_a_round_trip_for_each_row(database: Database) {
    store_a_backlog(&database).await;
    let wire = Proxy::to(database.address()).await;
    let store = database.through(wire.address).store().await;
    for job in Job::ALL {
        assert_eq!(job.backlog(&database).await, BACKLOG, "{job:?}");
        wire.record();
        while let backlog @ 1.. = job.backlog(&database).await {
            job.run_once(&store, backlog).await.unwrap();
        }
        let trips = round_trips(&wire);
        assert!((1..BACKLOG / 4).contains(&trips), "{job:?}: {trips}");
    }
    // Lobbies page through the revisions, so each renewed player needs one of their own.
    let changes = store.changed_players(0).await.unwrap();
    let changes = changes
        .iter()
        .map(|change| (change.revision, change.player_id));
    assert!(changes.eq((1..=BACKLOG).map(|number| (number, PlayerId(number)))));
    assert_eq!(store.pending().await.unwrap().revision, BACKLOG);
}

async fn a_batch_that_runs_out_of_time_is_tried_again_smaller(database: Database) {
    store_a_backlog(&database).await;
    // It ends a large statement as `statement_timeout` would, without the wait.
    let overload = "CREATE FUNCTION overload() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN \
        IF (SELECT count(*) FROM batch) > 20 THEN RAISE query_canceled; END IF; RETURN NULL; END $$";
    database.execute(overload).await;
    let store = database.store().await;
    for job in Job::ALL {
        let trigger = format!(
            "CREATE TRIGGER {job:?} AFTER {} REFERENCING OLD TABLE AS batch \
             FOR EACH STATEMENT EXECUTE FUNCTION overload()",
            job.work().0
        );
        database.execute(&trigger).await;
        let mut timeouts = 0;
        while let backlog @ 1.. = job.backlog(&database).await {
            match job.run_once(&store, backlog).await {
                Err(Error::TimedOut) => timeouts += 1,
                outcome => outcome.unwrap(),
            }
            assert!(timeouts < 100, "{job:?} is stuck");
        }
        assert!(timeouts > 0, "{job:?}");
    }
}
