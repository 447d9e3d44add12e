//! The simulated time, and the queue of all that is yet to happen.

use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hash},
    ops::Range,
};

use croupier_proto::{
    clock::{Mark, Reading},
    time::Millis,
};
use croupier_store::Store;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{
    client::{self, Party},
    engine::{self, Node},
    faults::{self, Releases},
    lobby::{self, Link, Lobby},
    verdict::{Auditor, Verdict},
};

/// Faults strike, and tables open, until this time.
pub const STORM_ENDS: Millis = 5_000;
/// Every game must have ended by this time.
const DEADLINE: Millis = 60_000;
const ENGINES: usize = 3;
pub const LOBBIES: usize = 2;
/// What the database's wall clock reads at the start.
const EPOCH: Millis = 1_800_000_000_000;

pub enum Event {
    /// For one life of an engine.
    Engine(engine::Life, engine::Event),
    /// A query that reaches the store, whatever has become of the engine that sent it.
    Store(engine::Request),
    Lobby(lobby::Event),
    Client(client::Event),
    Fault(faults::Event),
}

pub struct World {
    pub rng: ChaCha8Rng,
    /// The true time since the start.
    pub now: Millis,
    /// The events to come, by time and then in the order in which they were scheduled.
    queue: BTreeMap<(Millis, u64), Event>,
    scheduled: u64,
    /// A hash of everything that the engines have sent.
    pub digest: DefaultHasher,

    pub store: Store,
    /// How far the database's wall clock has stepped.
    pub clock_step: Millis,
    pub mark: Mark,
    pub releases: Releases,
    pub engines: Vec<Node>,
    pub lobbies: Vec<Lobby>,
    pub links: Vec<Link>,
    pub parties: Vec<Party>,
    pub troubles: Vec<String>,
}

pub async fn run(seed: u64) -> Verdict {
    // A file in memory, where there is such a folder, spares the disk a sync for every commit.
    let folder = tempfile::tempdir_in("/dev/shm")
        .or_else(|_| tempfile::tempdir())
        .unwrap();
    let url = format!("sqlite:{}/simulation.db", folder.path().display());
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut world = World {
        releases: Releases::draw(&mut rng),
        rng,
        now: 0,
        queue: BTreeMap::new(),
        scheduled: 0,
        digest: DefaultHasher::new(),
        store: Store::open(&url).await.unwrap(),
        clock_step: 0,
        mark: Mark::default(),
        engines: (0..ENGINES).map(|_| Node::default()).collect(),
        lobbies: (0..LOBBIES).map(|_| Lobby::default()).collect(),
        links: Vec::new(),
        parties: Vec::new(),
        troubles: Vec::new(),
    };
    for index in 0..ENGINES {
        world.start_engine(index, world.releases.first);
    }
    world.start_lobbies();
    world.gather_parties();
    let mut auditor = Auditor::open(&url).await;
    world.plan_faults();

    while world.now < DEADLINE
        && (world.now < STORM_ENDS || !world.parties.iter().all(Party::is_done))
    {
        let ((time, _), event) = world.queue.pop_first().expect("timers never stop");
        world.now = time;
        match event {
            Event::Engine(life, event) => world.at_engine(life, event),
            Event::Store(request) => world.at_store(request).await,
            Event::Lobby(event) => world.at_lobby(event).await,
            Event::Client(event) => world.at_client(event),
            Event::Fault(event) => world.strike(event),
        }
    }
    let verdict = world.judge(&mut auditor).await;
    world.store.close().await;
    verdict
}

impl World {
    pub fn at(&mut self, time: Millis, event: Event) {
        self.scheduled += 1;
        self.queue
            .insert((time.max(self.now), self.scheduled), event);
    }

    pub fn after(&mut self, delay: Range<Millis>, event: Event) {
        let time = self.now + self.rng.random_range(delay);
        self.at(time, event);
    }

    /// When something sent now arrives, behind all that was sent the same way before it.
    pub fn arrival(&mut self, last: Millis) -> Millis {
        last.max(self.now + self.rng.random_range(0..4))
    }

    pub fn read_clock(&self) -> Reading {
        Reading {
            mark: self.mark,
            wall_time: EPOCH + self.now + self.clock_step,
        }
    }

    pub fn note(&mut self, what: impl Hash) {
        (self.now, what).hash(&mut self.digest);
    }
}
