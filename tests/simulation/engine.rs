//! A simulated engine: a dealer and a lease keeper, their clock, and their way to the store.

use std::{collections::BTreeMap, sync::Arc};

use croupier_engine::{
    Budgets, Settings,
    dealer::{
        self, Dealer,
        queries::{Executor, Outcome, Query},
    },
    lease::{self, Keeper},
    pool::WorkerId,
};
use croupier_proto::{EngineId, clock::Clock, time::Millis};
use croupier_store::Error;
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::{
    game::Release,
    lobby,
    worker::{self, Worker},
    world::{self, World},
};

pub const SETTINGS: Settings = Settings {
    lease: 1_500,
    table_expiry: 3_600_000,
    park_after: 1_000,
    budgets: Budgets {
        workers: 2,
        searchers: 1,
        game_cpu_ms: 300,
        search_cpu_ms: 1_000,
    },
};

/// One run of one of the engines.
#[derive(Clone, Copy, PartialEq)]
pub struct Life {
    pub index: usize,
    number: u32,
}

pub enum Event {
    Dealer(dealer::Input),
    Keeper(lease::Input),
    Worker(WorkerId, worker::Event),
    Wake,
    ReadClock,
}

pub struct Request {
    life: Life,
    query: AnyQuery,
    /// The engine has been told that it failed, or never will be told anything.
    is_abandoned: bool,
}

enum AnyQuery {
    Dealer(Arc<Executor>, Query),
    Keeper(lease::queries::Query),
}

/// What befalls an engine's next commit.
#[derive(Clone, Copy, Debug)]
pub enum Mishap {
    LoseAnswer,
    LoseCommit,
    /// The engine is told of a failure, and the commit arrives this much later.
    DeliverLate(Millis),
}

#[derive(Default)]
pub struct Node {
    lives: u32,
    pub process: Option<Process>,
    /// Until then, its queries fail.
    pub cut_off_until: Millis,
    pub mishap: Option<Mishap>,
    /// The engine ids, among those that it has had, whose sessions with the database have ended.
    ended_sessions: Vec<EngineId>,
}

pub struct Process {
    pub life: Life,
    pub release: Release,
    pub frozen_until: Millis,
    pub workers: BTreeMap<WorkerId, Worker>,
    dealer: Dealer,
    keeper: Keeper,
    executor: Arc<Executor>,
    engine_id: Option<EngineId>,
    clock: Clock,
    /// The cluster's time as it last read it.
    time: Millis,
    alarm: Option<Millis>,
}

impl Node {
    pub fn end_session(&mut self) {
        let engine_id = self.process.as_ref().and_then(|process| process.engine_id);
        self.ended_sessions.extend(engine_id);
    }
}

impl World {
    pub fn start_engine(&mut self, index: usize, release: Release) {
        let clock = Clock::start(self.read_clock(), self.now);
        let (time, node) = (self.now + clock.offset(), &mut self.engines[index]);
        node.lives += 1;
        let life = Life {
            index,
            number: node.lives,
        };
        let games = croupier_table::describe(&release.catalog());
        node.process = Some(Process {
            life,
            release,
            frozen_until: 0,
            workers: BTreeMap::new(),
            dealer: Dealer::new(SETTINGS, StdRng::from_rng(&mut self.rng), time),
            keeper: Keeper::new(SETTINGS.lease, Some(format!("engine-{index}")), games, time),
            executor: Executor::new(self.store.clone()),
            engine_id: None,
            clock,
            time,
            alarm: None,
        });
        self.after(0..1, world::Event::Engine(life, Event::ReadClock));
    }

    /// `is_abrupt` is for a machine that vanishes, and so closes no connection.
    pub fn end_engine(&mut self, index: usize, is_abrupt: bool) {
        if !is_abrupt {
            self.engines[index].end_session();
        }
        self.engines[index].process = None;
        self.cut_links(
            |link| link.life.index == index,
            if is_abrupt { 2_000 } else { 0 },
        );
    }

    pub fn process(&mut self, life: Life) -> Option<&mut Process> {
        let process = self.engines[life.index].process.as_mut();
        process.filter(|process| process.life == life)
    }

    pub fn at_engine(&mut self, life: Life, event: Event) {
        let (now, reading) = (self.now, self.read_clock());
        let is_cut_off = now < self.engines[life.index].cut_off_until;
        let Some(process) = self.process(life) else {
            return;
        };
        // A frozen engine's events all move to the instant of its thaw, where they keep their order.
        if now <= process.frozen_until && process.frozen_until > 0 {
            let thaw = process.frozen_until + 1;
            return self.at(thaw, world::Event::Engine(life, event));
        }
        process.time = process.time.max(now + process.clock.offset());
        let (time, mut effects) = (process.time, Vec::new());
        match event {
            Event::Dealer(input) => process.dealer.handle(input, time),
            Event::Keeper(input) => effects = process.keeper.handle(input, time),
            Event::Worker(id, event) => return self.at_worker(life, id, event),
            Event::Wake => drop(process.alarm.take_if(|alarm| *alarm <= now)),
            Event::ReadClock => {
                let mark = (!is_cut_off).then(|| process.clock.adjust(reading, now));
                self.mark = mark.flatten().unwrap_or(self.mark);
                self.after(1_000..1_010, world::Event::Engine(life, Event::ReadClock));
            }
        }
        self.poll_engine(life, effects);
    }

    fn poll_engine(&mut self, life: Life, mut effects: Vec<lease::Effect>) {
        let process = self.process(life).expect("it has just had an event");
        effects.extend(process.keeper.poll(process.time));
        let (dealt, executor) = (process.dealer.poll(process.time), process.executor.clone());
        let to_self = |event| world::Event::Engine(life, event);
        for effect in dealt {
            match effect {
                dealer::Effect::Send(link, response) => self.send_to_lobby(link, response),
                dealer::Effect::Query(query) => {
                    self.send_query(life, AnyQuery::Dealer(executor.clone(), query))
                }
                dealer::Effect::Worker(id, order) => self.order_worker(life, id, order),
                dealer::Effect::Keeper(input) => self.after(0..1, to_self(Event::Keeper(input))),
            }
        }
        for effect in effects {
            match effect {
                lease::Effect::Query(query) => self.send_query(life, AnyQuery::Keeper(query)),
                lease::Effect::Dealer(held) => {
                    self.after(0..1, to_self(Event::Dealer(dealer::Input::Leases(held))))
                }
                lease::Effect::Left => return self.end_engine(life.index, false),
            }
        }
        let now = self.now;
        let process = self.process(life).expect("it has not left");
        let due = process
            .keeper
            .wake_at()
            .into_iter()
            .fold(process.dealer.wake_at(), Millis::min);
        let due = (due - process.clock.offset()).max(now + 1);
        if process.alarm.is_none_or(|alarm| due < alarm) {
            process.alarm = Some(due);
            self.at(due, to_self(Event::Wake));
        }
    }

    fn send_query(&mut self, life: Life, query: AnyQuery) {
        let node = &mut self.engines[life.index];
        let is_commit = matches!(
            query,
            AnyQuery::Dealer(_, Query::Commit(..) | Query::CommitStaked(..))
        );
        let mishap = match self.now < node.cut_off_until {
            true => Some(Mishap::LoseCommit),
            false => node.mishap.take_if(|_| is_commit),
        };
        if mishap.is_some() {
            let failure = world::Event::Engine(life, query.failure());
            self.after(8..200, failure);
        }
        let delay = match mishap {
            Some(Mishap::LoseCommit) => return,
            Some(Mishap::DeliverLate(delay)) => delay..delay + 1,
            // Now and then a commit is slow, so that the next batch fills behind it.
            _ if is_commit && self.rng.random_ratio(1, 8) => 20..150,
            _ => 0..4,
        };
        let is_abandoned = mishap.is_some();
        self.after(
            delay,
            world::Event::Store(Request {
                life,
                query,
                is_abandoned,
            }),
        );
    }

    pub async fn at_store(&mut self, request: Request) {
        let life = request.life;
        let event = match request.query {
            AnyQuery::Dealer(executor, query) => {
                let outcome = executor.run(query).await;
                if let Outcome::Committed(Err(error)) | Outcome::Staked(_, Err(error)) = &outcome {
                    self.troubles.push(format!("a commit was refused: {error}"));
                }
                Event::Dealer(dealer::Input::Store(outcome))
            }
            AnyQuery::Keeper(query) => {
                let mut outcome = query.run(&self.store).await.unwrap();
                self.track_sessions(life, &mut outcome);
                Event::Keeper(lease::Input::Store(Ok(outcome)))
            }
        };
        if !request.is_abandoned {
            self.after(0..4, world::Event::Engine(life, event));
        }
    }

    /// SQLite has no sessions, so what PostgreSQL would say of them is added here.
    fn track_sessions(&mut self, life: Life, outcome: &mut lease::queries::Outcome) {
        use lease::queries::Outcome::{Beaten, Changed, Registered};
        match (&*outcome, self.process(life)) {
            (&Registered(engine_id), Some(process)) => process.engine_id = Some(engine_id),
            (Beaten(..), Some(&mut Process { engine_id, .. })) => {
                let ended = &mut self.engines[life.index].ended_sessions;
                ended.retain(|&ended| Some(ended) != engine_id);
            }
            _ => {}
        }
        if let Beaten(_, roster) | Changed(roster) = outcome {
            for row in &mut roster.engines {
                let mut nodes = self.engines.iter();
                row.is_disconnected =
                    nodes.any(|node| node.ended_sessions.contains(&row.engine_id));
            }
        }
    }

    /// Lobbies look for new engines, and dial again, a few times a second.
    pub fn dial_engines(&mut self, lobby: usize) {
        let processes = self.engines.iter().filter_map(|node| node.process.as_ref());
        let reachable = processes
            .filter(|process| process.engine_id.is_some() && process.frozen_until < self.now);
        for life in Vec::from_iter(reachable.map(|process| process.life)) {
            self.open_link(lobby, life);
        }
        self.after(100..250, world::Event::Lobby(lobby::Event::Dial(lobby)));
    }
}

impl AnyQuery {
    /// What the engine is told when the query times out.
    fn failure(&self) -> Event {
        let Self::Dealer(_, query) = self else {
            return Event::Keeper(lease::Input::Store(Err(Error::TimedOut)));
        };
        Event::Dealer(dealer::Input::Store(match *query {
            Query::Commit(..) => Outcome::Committed(Err(Error::TimedOut)),
            Query::CommitStaked(table, ..) => Outcome::Staked(table, Err(Error::TimedOut)),
            Query::Active(shards) => Outcome::Active(shards, None),
            Query::Due(..) => Outcome::Due(None),
            Query::Load(_) => Outcome::Loaded(None),
            Query::Summary(table) => Outcome::Summary(table, None),
            Query::Pack(_) => Outcome::Packed,
            Query::NoteOutage(_) => Outcome::OutageNoted,
            Query::Erase(..) => unreachable!("no simulated lobby erases"),
            Query::Module(_) => unreachable!("no simulated game is published"),
        }))
    }
}
