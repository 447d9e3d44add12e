//! A simulated lobby: the real router, and its links to the engines.

use std::task::{Context, Waker};

use croupier_engine::dealer::{Input, LinkId};
use croupier_lobby::router::{self, Router};
use croupier_proto::{
    TableId,
    clock::Clock,
    link::{LinkResponse, Update},
    time::Millis,
};

use crate::{
    engine::{self, Life},
    world::{self, LOBBIES, World},
};

const TEND_EVERY: Millis = 20;

pub enum Event {
    Dial(usize),
    Tend(usize),
    /// Lobbies keep the cluster's time too.
    ReadClock(Clock),
    Response(LinkId, LinkResponse),
    Closed(LinkId),
}

#[derive(Default)]
pub struct Lobby {
    pub router: Router,
    /// Until then, it reaches no engine.
    pub cut_off_until: Millis,
}

pub struct Link {
    pub lobby: usize,
    pub life: Life,
    /// `None` once the lobby has seen it close.
    route: Option<router::LinkId>,
    is_cut: bool,
    /// When the last message each way arrives. A stall puts both off.
    pub to_engine: Millis,
    pub to_lobby: Millis,
}

impl World {
    pub fn start_lobbies(&mut self) {
        let clock = Clock::start(self.read_clock(), self.now);
        self.after(0..1, world::Event::Lobby(Event::ReadClock(clock)));
        for lobby in 0..LOBBIES {
            self.after(0..20, world::Event::Lobby(Event::Dial(lobby)));
            self.after(0..20, world::Event::Lobby(Event::Tend(lobby)));
        }
    }

    /// Its clients keep what they were told, and their calls fail.
    pub fn crash_lobby(&mut self, lobby: usize) {
        self.cut_links(|link| link.lobby == lobby, 0);
        let links = self.links.iter_mut().filter(|link| link.lobby == lobby);
        links.for_each(|link| link.route = None);
        self.lobbies[lobby].router = Router::default();
    }

    pub fn open_link(&mut self, lobby: usize, life: Life) {
        let is_open =
            |link: &Link| link.lobby == lobby && link.life == life && link.route.is_some();
        if self.now < self.lobbies[lobby].cut_off_until || self.links.iter().any(is_open) {
            return;
        }
        let id = LinkId(self.links.len() as u64);
        self.links.push(Link {
            lobby,
            life,
            route: Some(self.lobbies[lobby].router.add_link()),
            is_cut: false,
            to_engine: 0,
            to_lobby: 0,
        });
        self.send_to_engine(id, Input::LinkOpened(id));
    }

    /// What is on its way still arrives. Both ends notice after `delay`.
    pub fn cut_links(&mut self, is_cut: impl Fn(&Link) -> bool, delay: Millis) {
        for index in 0..self.links.len() {
            let (link, id) = (&mut self.links[index], LinkId(index as u64));
            if is_cut(link) && !std::mem::replace(&mut link.is_cut, true) {
                let (to_engine, to_lobby, life) = (link.to_engine, link.to_lobby, link.life);
                let closed = engine::Event::Dealer(Input::LinkClosed(id));
                self.at(
                    to_engine.max(self.now + delay),
                    world::Event::Engine(life, closed),
                );
                self.at(
                    to_lobby.max(self.now + delay),
                    world::Event::Lobby(Event::Closed(id)),
                );
            }
        }
    }

    fn send_to_engine(&mut self, id: LinkId, input: Input) {
        let arrival = self.arrival(self.links[id.0 as usize].to_engine);
        let link = &mut self.links[id.0 as usize];
        if !link.is_cut {
            link.to_engine = arrival;
            let event = world::Event::Engine(link.life, engine::Event::Dealer(input));
            self.at(arrival, event);
        }
    }

    pub fn send_to_lobby(&mut self, id: LinkId, response: LinkResponse) {
        let updates = response.decode_updates().unwrap();
        let indexes = updates.iter().map(|u| (u.table_id, u.epoch, u.next_index));
        self.note((id.0, response.replies.len(), Vec::from_iter(indexes)));
        let arrival = self.arrival(self.links[id.0 as usize].to_lobby);
        let link = &mut self.links[id.0 as usize];
        if !link.is_cut {
            link.to_lobby = arrival;
            self.at(arrival, world::Event::Lobby(Event::Response(id, response)));
        }
    }

    pub async fn at_lobby(&mut self, event: Event) {
        let (id, response) = match event {
            Event::Dial(lobby) => return self.dial_engines(lobby),
            Event::ReadClock(mut clock) => {
                self.mark = clock
                    .adjust(self.read_clock(), self.now)
                    .unwrap_or(self.mark);
                return self.after(1_000..1_010, world::Event::Lobby(Event::ReadClock(clock)));
            }
            Event::Tend(lobby) => {
                let tended = self.lobbies[lobby].router.tend(true, self.now);
                self.watch_again(lobby, tended.rerouted);
                self.after(
                    TEND_EVERY..TEND_EVERY + 1,
                    world::Event::Lobby(Event::Tend(lobby)),
                );
                return self.serve_lobby(lobby);
            }
            Event::Response(id, response) => (id, Some(response)),
            Event::Closed(id) => (id, None),
        };
        let link = &mut self.links[id.0 as usize];
        let (lobby, Some(route)) = (link.lobby, link.route) else {
            return;
        };
        let epochs = match response {
            Some(response) => {
                for update in response.decode_updates().unwrap() {
                    self.absorb(lobby, update).await;
                }
                self.lobbies[lobby]
                    .router
                    .answer(route, response.replies, self.now);
                response.ownership.map(|ownership| Some(ownership.epochs))
            }
            None => link.route.take().map(|_| None),
        };
        if let Some(epochs) = epochs {
            let rerouted = self.lobbies[lobby]
                .router
                .set_epochs(route, epochs, self.now);
            self.watch_again(lobby, rerouted);
        }
        self.serve_lobby(lobby);
    }

    /// As a real lobby does, it heeds only the engine with the latest epoch.
    async fn absorb(&mut self, lobby: usize, update: Update) {
        let epoch = self.lobbies[lobby].router.epochs()[TableId(update.table_id).shard()];
        if epoch.is_some_and(|epoch| epoch.0 == update.epoch) {
            self.show(lobby, update).await;
        }
    }

    /// Hands the clients their answers, and sends what is queued.
    pub fn serve_lobby(&mut self, lobby: usize) {
        self.collect_answers(lobby);
        for index in 0..self.links.len() {
            let (link, id) = (&self.links[index], LinkId(index as u64));
            let router = &mut self.lobbies[lobby].router;
            if let Some(route) = link.route.filter(|_| link.lobby == lobby)
                && router
                    .poll_queue(route, 1, &Context::from_waker(Waker::noop()))
                    .is_ready()
                && let Some(batch) = router.take_batch(route)
            {
                self.send_to_engine(id, Input::Request(id, batch));
            }
        }
    }
}
