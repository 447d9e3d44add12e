//! Fills a database through the public API, and notes what its clients then see.

use super::{
    manifest::{Account, Manifest, Studio, Table, Viewer},
    scenes::Scenes,
    seen,
};
use crate::harness::*;

/// Tickets and waiting tables outlast every release that will open the fixture.
const CENTURY: &str = "36500d";
const PASSWORD: &str = "a stored pässword";

pub async fn write(database: &Database) -> Manifest {
    let launch = serve(database).flag("session-lifetime", CENTURY);
    let launch = launch.flag("table-expiry", CENTURY);
    let mut server = launch.clone().flag("park-after", "200ms").start().await;
    let mut people = vec![
        register(&server, "Ada").await,
        server.guest("Guest").await,
        register(&server, "Борис").await,
        with_api_key(&server, database).await,
    ];
    let (watcher, latecomer) = (server.guest("Watcher").await, server.guest("Late").await);
    let dead_tickets = dead_tickets(&server, database).await;

    let mut scenes = Scenes::new(&people);
    scenes.ended(database).await;
    scenes.waiting().await;
    scenes.in_play().await;
    let backend = Backend::of(database, &server).await;
    scenes.published(&backend).await;
    scenes.quarrel(&backend).await;
    until("every table to leave memory", async || {
        server.metric("croupier_tables").await == 0.0
    })
    .await;
    // The rest are still in memory when the server stops.
    server.terminate().await;
    server.launch = launch;
    server.restart().await;
    scenes.eventful().await;
    scenes.with_banks().await;
    until("the ended tables to be packed", async || {
        count_unpacked(database).await == 0
    })
    .await;
    let unsettled = async || database.number("SELECT count(*) FROM results").await;
    until("settlement", async || unsettled().await == 0).await;

    people.push(watcher);
    let mut tables = Vec::new();
    for &table_id in &scenes.table_ids {
        tables.push(observe(&people, table_id).await);
    }
    let studio = Studio {
        records: seen::records(&backend, people[1].id).await,
        player_id: people[1].id,
        service_key: backend.key,
    };
    let public = seen::public(&server.anonymous()).await;
    let mut accounts = Vec::new();
    for player in &people {
        accounts.push(account(player).await);
    }

    // A race with the packer, at a private table that shows in no list above.
    loop {
        let latecomer = [latecomer.at(&server.url())];
        let request = CreateTableRequest {
            table_name: "finished as the server stopped".into(),
            private: true,
            ..table_of("backgammon", r#"{"target_score": 9}"#)
        };
        let table_id = seat_with_bots(&latecomer, request).await;
        latecomer[0].make_a_move(table_id).await;
        latecomer[0].resign(table_id).await.unwrap();
        tables.push(observe(&latecomer, table_id).await);
        let latest = account(&latecomer[0]).await;
        server.terminate().await;
        if count_unpacked(database).await > 0 {
            accounts.push(latest);
            return Manifest {
                accounts,
                dead_tickets,
                public,
                tables,
                studio: Some(studio),
            };
        }
        server.restart().await;
    }
}

async fn count_unpacked(database: &Database) -> i64 {
    database
        .number("SELECT count(*) FROM tables WHERE due_at < 0")
        .await
}

async fn register(server: &Process, name: &str) -> Player {
    let visitor = server.anonymous();
    let request = RegisterRequest {
        player_name: name.into(),
        password: PASSWORD.into(),
    };
    let answer = visitor.lobby().register(request).await.unwrap();
    let player = visitor.with_session(answer.into_inner().session.unwrap());
    let request = UpdatePlayerRequest {
        about: Some("Has a password, and it's \"long\" \\o/".into()),
        ..Default::default()
    };
    player.lobby().update_player(request).await.unwrap();
    player
}

async fn admin(database: &Database, args: &[&str]) -> String {
    let output = croupier(&[&["admin", "--database", &database.url], args].concat()).await;
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().into()
}

async fn with_api_key(server: &Process, database: &Database) -> Player {
    let mut robot = server.anonymous();
    robot.ticket = admin(database, &["key", "issue", "Robot"]).await;
    robot.id = robot.profile().await.player_id;
    robot
}

async fn dead_tickets(server: &Process, database: &Database) -> Vec<String> {
    let (gone, banned) = (server.guest("Gone").await, server.guest("Banned").await);
    gone.lobby().sign_out(SignOutRequest {}).await.unwrap();
    admin(database, &["ban", &banned.id.to_string()]).await;
    vec![gone.ticket, banned.ticket]
}

async fn account(player: &Player) -> Account {
    let profile = player.profile().await;
    Account {
        player_id: player.id,
        name: profile.player_name,
        password: (!profile.about.is_empty()).then(|| PASSWORD.into()),
        ticket: player.ticket.clone(),
        seen: seen::account(player).await,
    }
}

/// As its players see it, and the last of `people`. The first created it.
async fn observe(people: &[Player], table_id: i64) -> Table {
    let info = people[0].info(table_id).await;
    let mut table = Table {
        table_id,
        name: info.table_name.clone(),
        invite_code: info.invite_code.clone(),
        viewers: Vec::new(),
    };
    let (last, others) = people.split_last().unwrap();
    let seated = others.iter().filter(|p| info.slot_of(p.id).is_some());
    for viewer in seated.chain([last]) {
        let count = seen::look(viewer, &table, None).await.next_index as usize;
        table.viewers.push(Viewer {
            player_id: viewer.id,
            present: seen::present(viewer, &table).await,
            past: seen::past(viewer, &table, count).await,
        });
    }
    table
}
