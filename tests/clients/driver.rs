//! The Rust client, driven by test_scenarios.py, which describes the arguments and the lines.

use std::{env, io, time::Duration};

use croupier_client::{Client, Error, Notice, Protocol, Result, Server, TableMessage, v1};

fn print_events(events: &[v1::Event]) {
    for event in events {
        println!("event {} {}", event.event_index, event.event_type);
    }
}

fn ask(table_id: i64, decision_id: u64) -> v1::PlayerTurnRequest {
    println!("decision {decision_id}");
    let keys = io::stdin().lines().next().expect("a move comes").unwrap();
    let mut turn = v1::PlayerTurnRequest::default();
    (turn.table_id, turn.decision_id) = (table_id, decision_id);
    turn.r#move = keys.split(' ').map(str::to_owned).collect();
    turn
}

fn reason(error: &Error) -> String {
    error
        .reason()
        .map_or(error.to_string(), |reason| reason.as_str().to_owned())
}

async fn play(client: Client, cursor: v1::Cursor) -> Result<()> {
    let mut play = client.play();
    play.follow(cursor);
    while let Some(notice) = play.next().await? {
        match notice {
            Notice::Events(_, events) => print_events(&events),
            Notice::Decision(table_id, open) => play.turn(ask(table_id, open.decision_id)),
            Notice::Moved(_) => println!("moved"),
            Notice::Refused(_, refusal) => println!("refused {}", refusal.reason.as_str()),
            Notice::Lost(_, refusal) => return Err(refusal.into()),
            _ => {}
        }
    }
    Ok(())
}

async fn feed(client: Client, cursor: v1::Cursor) -> Result<()> {
    let (mut feed, mut answered) = (client.follow_updates([cursor]), 0);
    while let Some(message) = feed.next().await? {
        print_events(message.events());
        if let Some(refusal) = message.refusal() {
            return Err(refusal.into());
        }
        if let Some(open) = message
            .decision()
            .filter(|open| open.decision_id > answered)
        {
            answered = open.decision_id;
            match client.player_turn(ask(message.table_id, answered)).await {
                Ok(_) => println!("moved"),
                Err(error) => println!("refused {}", reason(&error)),
            }
        }
    }
    Ok(())
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [way, url, ticket, table_id, from_index, stays, silence] = &arguments[..] else {
        anyhow::bail!("test_scenarios.py describes the arguments");
    };
    let protocol = match &**way {
        "websocket" => Protocol::WebSocket,
        "compressed-websocket" => Protocol::CompressedWebSocket,
        "feed" => Protocol::GrpcWeb,
        _ => Protocol::Grpc,
    };
    let silence = Duration::from_secs(silence.parse()?);
    let server = Server::at([url])?.protocol(protocol).silence(silence);
    let client = server.with_ticket(ticket).await?;
    let cursor = v1::Cursor {
        table_id: table_id.parse()?,
        from_index: from_index.parse()?,
        stay_for_chat: stays == "stay",
        ..Default::default()
    };
    let outcome = match &**way {
        "feed" => feed(client, cursor).await,
        _ => play(client, cursor).await,
    };
    match outcome {
        Ok(()) => println!("ended"),
        Err(error) => println!("lost {}", reason(&error)),
    }
    Ok(())
}
