//! What goes wrong. Each fault mends itself, so that every game can end.

use croupier_engine::{lease, worker::protocol::Cause};
use croupier_proto::{
    clock::{Reading, SETTLE_TIME},
    time::Millis,
};
use rand::{
    RngExt,
    seq::{IndexedRandom, IteratorRandom},
};
use rand_chacha::ChaCha8Rng;

use crate::{
    engine::{self, Mishap},
    game::Release,
    worker,
    world::{self, LOBBIES, STORM_ENDS, World},
};

const HOUR: Millis = 3_600_000;

#[derive(Clone, Copy, Debug)]
pub enum Event {
    Kill,
    /// The engine's machine goes, and its connections stay open.
    Vanish,
    Terminate,
    Freeze,
    CutOffFromDatabase,
    /// All sessions end, and no query gets through for a while.
    DatabaseOutage,
    Mishap(Mishap),
    KillWorker,
    StallLinks,
    CutLinks,
    CrashLobby,
    StepClock(Millis),
    /// As a supervisor does, it kills an engine that is slow to leave.
    Restart(usize),
    /// Starts an engine, given its last reading of the database's clock.
    Start(usize, Option<Reading>),
}

/// Which release the engines start on, and which they come back on.
#[derive(Clone, Copy)]
pub struct Releases {
    pub first: Release,
    later: Release,
}

impl Releases {
    /// No change, an upgrade, or a rollback.
    pub fn draw(rng: &mut ChaCha8Rng) -> Self {
        use Release::{New, Old, Upgraded};
        let pairs = [(New, New), (Old, New), (New, Upgraded), (New, Old)];
        let (first, later) = *pairs.choose(rng).unwrap();
        Self { first, later }
    }

    /// One engine stays able to run every table.
    fn on_restart(self, index: usize, rng: &mut ChaCha8Rng) -> Release {
        match (index, self.first) {
            (0, _) => Release::New,
            (_, Release::Old) if rng.random_ratio(1, 4) => Release::Old,
            _ => self.later,
        }
    }
}

impl World {
    pub fn plan_faults(&mut self) {
        for _ in 0..self.rng.random_range(2..14) {
            let late = Mishap::DeliverLate(self.rng.random_range(0..800));
            let step = self.rng.random_range(60_000..HOUR) * [-1, 1].choose(&mut self.rng).unwrap();
            let faults = [
                Event::Kill,
                Event::Vanish,
                Event::Terminate,
                Event::Freeze,
                Event::CutOffFromDatabase,
                Event::DatabaseOutage,
                Event::Mishap(Mishap::LoseAnswer),
                Event::Mishap(Mishap::LoseCommit),
                Event::Mishap(late),
                Event::KillWorker,
                Event::StallLinks,
                Event::CutLinks,
                Event::CrashLobby,
                Event::StepClock(step),
            ];
            let fault = *faults.choose(&mut self.rng).unwrap();
            self.after(100..STORM_ENDS, world::Event::Fault(fault));
        }
    }

    pub fn strike(&mut self, fault: Event) {
        let (index, lobby) = (
            self.rng.random_range(0..self.engines.len()),
            self.rng.random_range(0..LOBBIES),
        );
        // Some faults are shorter than the lease, and some longer.
        let until = self.now + self.rng.random_range(0..2_500);
        tracing::info!(now = self.now, ?fault, index, lobby, until);
        let life = self.engines[index]
            .process
            .as_ref()
            .map(|process| process.life);
        match (fault, life) {
            (Event::Kill | Event::Vanish, Some(_)) => {
                self.end_engine(index, matches!(fault, Event::Vanish));
                self.at(until, world::Event::Fault(Event::Restart(index)));
            }
            (Event::Terminate, Some(life)) => {
                self.after(
                    0..1,
                    world::Event::Engine(life, engine::Event::Keeper(lease::Input::Leave)),
                );
                self.at(until, world::Event::Fault(Event::Restart(index)));
            }
            (Event::Restart(index), _) => {
                self.end_engine(index, false);
                self.start(index, None);
            }
            (Event::Start(index, earlier), _) => self.start(index, earlier),
            (Event::Freeze, Some(life)) => {
                let frozen_until = &mut self.process(life).unwrap().frozen_until;
                *frozen_until = until.max(*frozen_until);
            }
            (Event::CutOffFromDatabase, _) => self.cut_off_from_database(index, until, lobby == 0),
            (Event::DatabaseOutage, _) => {
                (0..self.engines.len())
                    .for_each(|index| self.cut_off_from_database(index, until, true));
            }
            (Event::Mishap(mishap), _) => self.engines[index].mishap = Some(mishap),
            (Event::KillWorker, Some(life)) => {
                let workers = &self.engines[index].process.as_ref().unwrap().workers;
                if let Some(&id) = workers.keys().choose(&mut self.rng) {
                    let death = engine::Event::Worker(id, worker::Event::Dies(Cause::Killed));
                    self.after(0..1, world::Event::Engine(life, death));
                }
            }
            (Event::StallLinks, _) => {
                for link in self.links.iter_mut().filter(|link| link.lobby == lobby) {
                    (link.to_engine, link.to_lobby) =
                        (link.to_engine.max(until), link.to_lobby.max(until));
                }
            }
            (Event::CutLinks, _) => {
                self.lobbies[lobby].cut_off_until = until;
                self.cut_links(|link| link.lobby == lobby && link.life.index != index, 0);
            }
            (Event::CrashLobby, _) => self.crash_lobby(lobby),
            (Event::StepClock(step), _) => self.clock_step += step,
            (_, None) => {}
        }
    }

    fn cut_off_from_database(&mut self, index: usize, until: Millis, ends_session: bool) {
        let node = &mut self.engines[index];
        node.cut_off_until = until.max(node.cut_off_until);
        if ends_session {
            node.end_session();
        }
    }

    /// No server starts without its database, or from a reading that may mislead it.
    fn start(&mut self, index: usize, earlier: Option<Reading>) {
        let (reading, is_cut_off) = (
            self.read_clock(),
            self.now < self.engines[index].cut_off_until,
        );
        if is_cut_off || !reading.is_settled(earlier) {
            let again = Event::Start(index, Some(reading).filter(|_| !is_cut_off));
            return self.at(self.now + SETTLE_TIME, world::Event::Fault(again));
        }
        self.end_engine(index, false);
        let release = self.releases.on_restart(index, &mut self.rng);
        self.start_engine(index, release);
        // An upgrade does not stop halfway with only old engines left.
        let first = self.engines[0]
            .process
            .as_ref()
            .map(|process| process.release);
        if release == Release::New && first == Some(Release::Old) {
            self.after(0..2_000, world::Event::Fault(Event::Restart(0)));
        }
    }
}
