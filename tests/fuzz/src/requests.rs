//! Any HTTP/1.1 request, to a whole lobby on a loopback port: its path, headers, cookies and deadline,
//! and a body by Connect or grpc-web. The lobby has no engine, so calls to tables are never answered.

use std::{
    cell::RefCell,
    net::{Ipv4Addr, SocketAddr},
    sync::atomic::{AtomicU32, Ordering::Relaxed},
    time::Duration,
};

use clap::{Args, Command, FromArgMatches};
use croupier_lobby::{
    Engines, Options, health,
    operator::{Actor, Operations},
};
use croupier_proto::v1::{self, IssueKeyRequest, Scope};
use croupier_store::Store;
use prost_reflect::{DescriptorPool, DynamicMessage, MethodDescriptor, SerializeOptions};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    time::timeout,
};
use tokio_util::sync::CancellationToken;

use crate::database::{DATABASE, block_on};

/// How long the fuzzer waits for an answer.
const PATIENCE: Duration = Duration::from_millis(20);
/// Inputs can revoke the keys, so new ones are issued after this many.
const KEY_USES: u32 = 500;

thread_local! {
    static LOBBY: RefCell<Lobby> = RefCell::new(Lobby::start());
}

struct Lobby {
    store: Store,
    address: SocketAddr,
    /// What `$player` and `$service` stand for in a request's head.
    keys: [String; 2],
    requests: u32,
}

impl Lobby {
    fn start() -> Self {
        let store = DATABASE.with(|database| database.store.clone());
        let command = Options::augment_args(Command::new("lobby").no_binary_name(true));
        let flags = command.get_matches_from(["--rate-limits=off", "--trusted-proxy=127.0.0.1"]);
        let options = Options::from_arg_matches(&flags).unwrap();
        let address = block_on(async {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
            let address = listener.local_addr().unwrap();
            let engines = Engines::local(store.clone(), |_| futures_util::stream::pending()).await;
            let (health, shutdown) = (health::reporter().await, CancellationToken::new());
            let store = store.clone();
            let lobby = croupier_lobby::run(options, store, engines, listener, health, shutdown);
            tokio::spawn(async { lobby.await.unwrap() });
            address
        });
        let (keys, requests) = Default::default();
        Self {
            store,
            address,
            keys,
            requests,
        }
    }

    async fn issue_key(&self, scopes: &[Scope]) -> String {
        static ISSUED: AtomicU32 = AtomicU32::new(0);
        let request = IssueKeyRequest {
            name: format!("key {}", ISSUED.fetch_add(1, Relaxed)),
            scopes: scopes.iter().map(|&scope| scope.into()).collect(),
            ..Default::default()
        };
        let operations = Operations::on(self.store.clone());
        let issued = operations.issue_key(&Actor::CommandLine, request).await;
        issued.unwrap().secret
    }

    /// Sends the input, with its keys and the length of its body filled in.
    async fn ask(&mut self, input: &[u8], patience: Duration) -> Option<String> {
        if self.requests.is_multiple_of(KEY_USES) {
            let scopes = [Scope::Read, Scope::Write, Scope::Publish];
            self.keys = [self.issue_key(&[]).await, self.issue_key(&scopes).await];
        }
        self.requests += 1;
        let end = input.windows(2).position(|pair| pair == b"\n\n")?;
        let (head, body) = (String::from_utf8_lossy(&input[..end]), &input[end + 2..]);
        let head = head.replace("$player", &self.keys[0]);
        let head = head.replace("$service", &self.keys[1]);
        let head = format!(
            "{head}\ncontent-length: {}\nconnection: close\n\n",
            body.len()
        );

        let mut socket = TcpStream::connect(self.address).await.unwrap();
        // Sockets that lingered would use up the ports.
        socket.set_zero_linger().unwrap();
        let mut answer = Vec::new();
        let exchange = async {
            socket.write_all(&[head.as_bytes(), body].concat()).await?;
            socket.read_to_end(&mut answer).await
        };
        timeout(patience, exchange).await.ok()?.ok()?;
        Some(String::from_utf8_lossy(&answer).into_owned())
    }
}

/// The answer's HTTP status, if one came in time.
fn status(input: &[u8], patience: Duration) -> Option<u16> {
    let answer = LOBBY.with_borrow_mut(|lobby| block_on(lobby.ask(input, patience)))?;
    let status = answer.strip_prefix("HTTP/1.")?[2..5].parse().unwrap();
    assert_ne!(status, 500, "{answer}");
    Some(status)
}

pub fn check(input: &[u8]) {
    status(input, PATIENCE);
}

/// A call with every plain field of its request spelt out.
fn call(method: &MethodDescriptor) -> Vec<u8> {
    let service = method.parent_service();
    let key = match service.name() {
        "AdminService" => "$service",
        _ => "$player",
    };
    let (service, name) = (service.full_name(), method.name());
    let mut request = format!(
        "POST /{service}/{name} HTTP/1.1\ncontent-type: application/json\n\
         authorization: Bearer {key}\nconnect-timeout-ms: 50\n\n"
    )
    .into_bytes();
    let every_field = SerializeOptions::new().skip_default_fields(false);
    let json = &mut serde_json::Serializer::new(&mut request);
    let message = DynamicMessage::new(method.input());
    message.serialize_with_options(json, &every_field).unwrap();
    request
}

/// Requests that succeed, in the other protocols and with the other headers that the lobby reads.
const SOUND: &[&str] = &[
    "POST /croupier.v1.LobbyService/GetPlayer HTTP/1.1\ncontent-type: application/proto\nhost: a:1\n\
     origin: http://a:1\ncookie: x=y; croupier_ticket=$player\nx-forwarded-for: 10.0.0.1\n\n",
    "POST /croupier.v1.LobbyService/GetTables HTTP/1.1\ncontent-type: application/grpc-web+proto\n\
     authorization: bearer $player\ngrpc-timeout: 60S\nx-request-id: 7\n\n\0\0\0\0\0",
    "POST /croupier.v1.AdminService/ListPlayers HTTP/1.1\nauthorization: Bearer $service\n\
     content-type: Application/JSON; charset=utf-8\ncontent-encoding: identity\n\n{}",
    "GET /console/ HTTP/1.1\naccept-encoding: br;q=0, gzip\nif-none-match: W/\"a\", \"b\"\n\n",
];

const HANDSHAKE: &str = "GET /play HTTP/1.1\nconnection: upgrade\nupgrade: websocket\n\
    sec-websocket-version: 13\nsec-websocket-key: AAAAAAAAAAAAAAAAAAAAAA==\n\
    sec-websocket-protocol: chat, croupier.v1.json\nsec-fetch-site: same-origin\n\n";

pub fn seeds() -> Vec<Vec<u8>> {
    let api = DescriptorPool::decode(v1::DESCRIPTORS).unwrap();
    let methods = api.services().flat_map(|it| Vec::from_iter(it.methods()));
    let others = SOUND.iter().chain([&HANDSHAKE]);
    let others = others.map(|request| request.as_bytes().to_vec());
    methods.map(|method| call(&method)).chain(others).collect()
}

#[test]
fn sound_requests_succeed() {
    for request in SOUND {
        let status = status(request.as_bytes(), Duration::from_secs(30));
        assert_eq!(status, Some(200), "{request}");
    }
}
