//! One port serves gRPC, grpc-web, health and reflection.

use croupier_client::{Protocol, Reason, Server};
use prost::Message;
use tokio::net::TcpStream;
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
    server_reflection_request::MessageRequest, server_reflection_response::MessageResponse,
};

use crate::harness::*;

on_both!(
    a_game_is_finished_over_grpc_web,
    the_server_serves_again_after_running_out_of_files
);

async fn a_game_is_finished_over_grpc_web(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(1).await;
    let table_id = seat_with_bots(&players, hearts()).await;
    let web = Server::at([server.url()])
        .unwrap()
        .protocol(Protocol::GrpcWeb);
    let browser = web.with_ticket(&players[0].ticket).await.unwrap();
    let again = browser
        .lobby()
        .join_table(JoinTableRequest {
            table_id,
            ..Default::default()
        })
        .await;
    refused(again, Reason::JoinedAlready.as_str());

    let mut feed = browser.follow_updates([cursor(table_id, 0)]);
    let (mut events, mut answered) = (Vec::new(), 0);
    while let Some(update) = soon("an update", feed.next()).await.unwrap() {
        events.extend(update.game_events);
        if let Some(decision) = update.game_decision.filter(|d| d.decision_id > answered) {
            answered = decision.decision_id;
            let turn = browser.random_turn(table_id, decision).await.unwrap();
            browser.player_turn(turn).await.unwrap();
        }
    }
    assert_played_through(&events);
}

async fn the_server_serves_again_after_running_out_of_files(database: Database) {
    const LIMIT: usize = 100;
    let mut server = serve(&database).max_open_files(LIMIT).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let mut hoard = Vec::new();
    for _ in 0..LIMIT + 20 {
        hoard.push(TcpStream::connect(server.address()).await.unwrap());
    }
    until("the files to run out", async || {
        server.log().contains("open files")
    })
    .await;
    drop(hoard);

    server.ready().await;
    let players: Vec<_> = players
        .iter()
        .map(|player| player.at(&server.url()))
        .collect();
    assert_played_through(&play_out(&players, table_id).await[0]);
}

#[tokio::test]
async fn the_first_line_gives_the_port_and_health_answers_on_it() {
    let mut server = serve(&Database::sqlite())
        .flag("listen", "127.0.0.1:0")
        .spawn();
    let greeting = server.greeting().await;
    let mut words = greeting.lines().next().unwrap().split_whitespace();
    let visitor = Player::anonymous(words.find(|word| word.starts_with("http://")).unwrap());
    assert_ne!(
        visitor.list_games(Default::default()).await.unwrap().games,
        []
    );
    server.terminate().await;

    let server = serve(&Database::sqlite()).start().await;
    assert!(server.is_serving("liveness").await);
    assert!(!server.is_serving("no-such-service").await);
}

#[tokio::test]
async fn reflection_describes_the_public_api_and_not_the_link() {
    let server = serve(&Database::sqlite()).start().await;
    let ask = async |request: MessageRequest| {
        let request = ServerReflectionRequest {
            host: String::new(),
            message_request: Some(request),
        };
        let mut client = ServerReflectionClient::new(server.anonymous().channel);
        let answers = client
            .server_reflection_info(tokio_stream::once(request))
            .await;
        next(answers.unwrap().get_mut())
            .await
            .unwrap()
            .message_response
            .unwrap()
    };

    let MessageResponse::ListServicesResponse(list) =
        ask(MessageRequest::ListServices(String::new())).await
    else {
        panic!("expected a list of services");
    };
    let mut ours: Vec<_> = list.service.iter().map(|service| &service.name).collect();
    ours.retain(|name| name.starts_with("croupier"));
    ours.sort();
    assert_eq!(
        ours,
        [
            "croupier.v1.AdminService",
            "croupier.v1.LobbyService",
            "croupier.v1.TableService"
        ]
    );

    let symbol = MessageRequest::FileContainingSymbol("croupier.v1.TableService".into());
    let MessageResponse::FileDescriptorResponse(files) = ask(symbol).await else {
        panic!("expected a file");
    };
    let file =
        prost_types::FileDescriptorProto::decode(&files.file_descriptor_proto[0][..]).unwrap();
    assert!(
        file.service[0]
            .method
            .iter()
            .any(|method| method.name() == "PlayerTurn")
    );
}
