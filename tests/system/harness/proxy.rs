//! A TCP proxy that misbehaves on demand.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpListener, TcpStream,
        tcp::{ReadHalf, WriteHalf},
    },
    sync::watch,
    task::JoinSet,
    time::sleep,
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::until;

/// Marks the connection on which an engine commits: the start of each of its statements.
pub const GROUP_COMMIT: &str = "/* group commit */";

const CHUNK_BYTES: usize = 64 * 1024;
/// How much of what a client says first is searched for a trap's marker.
const OPENING_BYTES: usize = 1536;
/// The first bytes of PostgreSQL's requests to run a prepared statement, and a plain one.
const BIND: u8 = b'B';
const QUERY: u8 = b'Q';

/// What befalls one request. Either way its client sees the connection break.
#[derive(Clone, Copy, Debug)]
pub enum Trap {
    /// The server carries it out and answers.
    LoseAnswer,
    /// The server gets it this long after the break.
    DeliverLate(Duration),
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Flow {
    #[default]
    Open,
    Delayed(Duration),
    Swallowed,
    Refused,
}

#[derive(Default)]
struct Shared {
    flow: watch::Sender<Flow>,
    cut: Mutex<CancellationToken>,
    stranded: Mutex<CancellationToken>,
    trap: Mutex<Option<(&'static str, Trap)>>,
    delivered: Mutex<usize>,
    answers: Mutex<Option<Vec<u8>>>,
}

pub struct Proxy {
    pub address: SocketAddr,
    shared: Arc<Shared>,
    _task: AbortOnDropHandle<()>,
}

impl Proxy {
    pub async fn to(target: SocketAddr) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let shared = Arc::<Shared>::default();
        Self {
            address: listener.local_addr().unwrap(),
            shared: shared.clone(),
            _task: AbortOnDropHandle::new(tokio::spawn(accept(listener, target, shared))),
        }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Closes the open connections. New ones work.
    pub fn cut(&self) {
        std::mem::take(&mut *self.shared.cut.lock()).cancel();
    }

    /// The open connections go silent for good, as when a host vanishes. New ones work.
    pub fn strand(&self) {
        std::mem::take(&mut *self.shared.stranded.lock()).cancel();
    }

    /// Closes the open connections, and new ones until healed.
    pub fn refuse(&self) {
        self.shared.flow.send_replace(Flow::Refused);
        self.cut();
    }

    /// Passes nothing on and closes nothing, as a network that drops packets does. What was sent
    /// meanwhile arrives on healing, unless the connections are cut first.
    pub fn swallow(&self) {
        self.shared.flow.send_replace(Flow::Swallowed);
    }

    /// Holds up each piece of traffic, both ways.
    pub fn delay(&self, delay: Duration) {
        self.shared.flow.send_replace(Flow::Delayed(delay));
    }

    pub fn heal(&self) {
        self.shared.flow.send_replace(Flow::Open);
    }

    /// Traps the next request that holds `marker`, or statement whose connection began by preparing one.
    pub fn set_trap(&self, marker: &'static str, trap: Trap) {
        *self.shared.trap.lock() = Some((marker, trap));
    }

    /// Sets a trap, and waits for its prey.
    pub async fn spring(&self, marker: &'static str, trap: Trap) {
        self.set_trap(marker, trap);
        until(marker, async || self.shared.trap.lock().is_none()).await;
    }

    /// How many trapped requests the server has dealt with.
    pub fn delivered(&self) -> usize {
        *self.shared.delivered.lock()
    }

    /// Keeps every byte that the server sends from now on.
    pub fn record(&self) {
        *self.shared.answers.lock() = Some(Vec::new());
    }

    pub fn recorded(&self) -> Vec<u8> {
        self.shared.answers.lock().clone().expect("it records")
    }
}

async fn accept(listener: TcpListener, target: SocketAddr, shared: Arc<Shared>) {
    let mut connections = JoinSet::new();
    loop {
        let (client, _) = listener.accept().await.unwrap();
        while connections.try_join_next().is_some() {}
        if *shared.flow.borrow() != Flow::Refused {
            let cut = shared.cut.lock().clone();
            let stranded = shared.stranded.lock().clone();
            let mut relay = Box::pin(relay(client, target, shared.clone()));
            connections.spawn(cut.run_until_cancelled_owned(async move {
                if stranded.run_until_cancelled(&mut relay).await.is_none() {
                    std::future::pending::<()>().await;
                }
            }));
        }
    }
}

async fn relay(mut client: TcpStream, target: SocketAddr, shared: Arc<Shared>) -> io::Result<()> {
    let mut server = TcpStream::connect(target).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let ((from_client, to_client), (from_server, to_server)) = (client.split(), server.split());

    let mut opening = Vec::new();
    let spring_trap = |request: &[u8]| {
        let room = OPENING_BYTES - opening.len();
        opening.extend(request.iter().take(room));
        let mut trap = shared.trap.lock();
        let sprung = trap.take_if(|(marker, _)| match request[0] {
            // PostgreSQL's protocol opens with a length, and HTTP with a word.
            _ if opening[0] != 0 => holds(request, marker),
            BIND => holds(&opening, marker),
            QUERY => holds(request, marker),
            // To prepare a statement is not yet to run it.
            _ => false,
        });
        sprung.map(|(_, trap)| trap)
    };
    let record = |answer: &[u8]| {
        shared.answers.lock().as_mut()?.extend(answer);
        None
    };
    let trapped = tokio::select! {
        end = pump(from_client, to_server, &shared, spring_trap) => end?,
        end = pump(from_server, to_client, &shared, record) => end?,
    };

    let Some((trap, request)) = trapped else {
        return Ok(());
    };
    if let Trap::DeliverLate(delay) = trap {
        client.shutdown().await?;
        sleep(delay).await;
    }
    server.write_all(&request).await?;
    let answer = server.read_u8().await;
    *shared.delivered.lock() += 1;
    answer.map(drop)
}

/// Copies until the end, or until `inspect` traps a piece.
async fn pump(
    mut from: ReadHalf<'_>,
    mut to: WriteHalf<'_>,
    shared: &Shared,
    mut inspect: impl FnMut(&[u8]) -> Option<Trap>,
) -> io::Result<Option<(Trap, Vec<u8>)>> {
    let mut flow = shared.flow.subscribe();
    let mut piece = Vec::with_capacity(CHUNK_BYTES);
    loop {
        piece.clear();
        let length = from.read_buf(&mut piece).await;
        let now = *flow.wait_for(|now| *now != Flow::Swallowed).await.unwrap();
        if let Flow::Delayed(delay) = now {
            sleep(delay).await;
        }
        if length? == 0 {
            return Ok(None);
        }
        if let Some(trap) = inspect(&piece) {
            return Ok(Some((trap, piece)));
        }
        to.write_all(&piece).await?;
    }
}

fn holds(bytes: &[u8], marker: &str) -> bool {
    bytes.windows(marker.len()).any(|w| w == marker.as_bytes())
}
