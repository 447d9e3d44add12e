//! Simulated players. Each table has one on each lobby, who retry as the real clients do and note
//! all that they are told.

use croupier_proto::{
    Reason, Refusal, ShardSet, TableId,
    link::{self, Call, Interest, Update, Watch, call::Request, reply::Answer},
    stored::Secret,
    time::Millis,
    v1::BotLevel,
};
use rand::RngExt;
use tokio::sync::oneshot::{Receiver, error::TryRecvError};

use crate::{
    checker::record::{Acknowledged, Viewer},
    game::{FATAL_BID, Release},
    world::{self, LOBBIES, STORM_ENDS, World},
};

pub const PARTIES: usize = 6;
pub const CHIPS: i64 = 100;
const PACE: Millis = 400;
/// Longer than any fault, and far shorter than a step of the clock.
const TURN_TIME: Millis = 120_000;
const SHORT_TURN_TIME: Millis = 1_500;

/// A party's index, and the lobby of one of its players.
#[derive(Clone, Copy)]
pub struct Who(usize, usize);

pub enum Event {
    /// Sends the player's call, for the first time or again.
    Send(Who),
    Watch(Who),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Habit {
    Diligent,
    /// The first player makes one move, and then lets the clock run out.
    Dawdles,
    /// The first player's second move never ends.
    Breaks,
}

pub struct Party {
    pub table_id: TableId,
    pub new: link::NewTable,
    pub habit: Habit,
    pub players: [Client; LOBBIES],
    /// Its game was withdrawn before the table could be created.
    pub is_called_off: bool,
}

#[derive(Default)]
pub struct Client {
    pub player_id: i64,
    pub viewer: Viewer,
    /// What it has yet to get an answer to, in order.
    requests: Vec<Request>,
    pending: Option<Receiver<Answer>>,
    is_watching: bool,
    has_snapshot: bool,
    last_decision: u64,
    has_seen_end: bool,
}

impl Party {
    pub fn is_done(&self) -> bool {
        let is_done = |client: &Client| client.has_seen_end && client.requests.is_empty();
        self.is_called_off || self.players.iter().all(is_done)
    }
}

fn player(client: &Client) -> link::Player {
    link::Player {
        player_id: client.player_id,
        ..Default::default()
    }
}

impl World {
    pub fn gather_parties(&mut self) {
        for index in 0..PARTIES {
            let mut players: [Client; LOBBIES] = Default::default();
            for (lobby, client) in players.iter_mut().enumerate() {
                client.player_id = (index * LOBBIES + lobby + 1) as i64;
            }
            let rng = &mut self.rng;
            let habit = [Habit::Dawdles, Habit::Breaks]
                .get(rng.random_range(0..6))
                .copied();
            let habit = habit.unwrap_or(Habit::Diligent);
            let is_second = self.releases.first == Release::New && rng.random_bool(0.5);
            let mut new = link::NewTable {
                game: if is_second { "second" } else { "bids" }.into(),
                turn_time_ms: if habit == Habit::Dawdles {
                    SHORT_TURN_TIME
                } else {
                    TURN_TIME
                },
                pace_ms: PACE * rng.random_range(0..2),
                ..Default::default()
            };
            if rng.random_bool(0.5) {
                new.stake = rng.random_range(1..=CHIPS);
            } else {
                (new.slot_count, new.players) = (3, players.iter().map(player).collect());
                new.push_bots([BotLevel::Simple, BotLevel::Strong][index % 2]);
            }
            players[0]
                .requests
                .push(Request::Create(Box::new(new.clone())));
            self.parties.push(Party {
                table_id: TableId::from_random(rng.random()),
                new,
                habit,
                players,
                is_called_off: false,
            });
            self.after(
                0..STORM_ENDS / 2,
                world::Event::Client(Event::Send(Who(index, 0))),
            );
        }
    }

    fn client(&mut self, Who(party, lobby): Who) -> &mut Client {
        &mut self.parties[party].players[lobby]
    }

    pub fn at_client(&mut self, event: Event) {
        let (Event::Send(who) | Event::Watch(who)) = event;
        let (party, router) = (&mut self.parties[who.0], &mut self.lobbies[who.1].router);
        let client = &mut party.players[who.1];
        match event {
            Event::Watch(_) => {
                client.is_watching = true;
                router.watch(Watch {
                    table_id: party.table_id.0,
                    interest: Interest::Views.into(),
                    present: vec![client.player_id],
                    snapshot: true,
                });
            }
            Event::Send(_) => {
                let request = client.requests[0].clone();
                // A move is told from its retry by its decision.
                let is_move = matches!(request, Request::PlayerMove(_));
                let call = Call {
                    call_id: 0,
                    table_id: party.table_id.0,
                    player_id: client.player_id,
                    idempotency_key: if is_move { 0 } else { client.player_id as u64 },
                    request: Some(request),
                };
                client.pending = Some(router.submit(call, self.now).unwrap());
            }
        }
        self.serve_lobby(who.1);
    }

    fn ask(&mut self, who: Who, request: Request, thought: Millis) {
        let requests = &mut self.client(who).requests;
        requests.push(request);
        if requests.len() == 1 {
            self.after(0..thought, world::Event::Client(Event::Send(who)));
        }
    }

    pub fn collect_answers(&mut self, lobby: usize) {
        for who in (0..PARTIES).map(|party| Who(party, lobby)) {
            let client = self.client(who);
            let answer = match client.pending.as_mut().map(Receiver::try_recv) {
                None | Some(Err(TryRecvError::Empty)) => continue,
                Some(Ok(Answer::Refusal(error))) => Err(error.into()),
                Some(answer) => answer.map_err(|_| Refusal::unavailable("no answer came")),
            };
            client.pending = None;
            if !answer
                .as_ref()
                .is_err_and(|why: &Refusal| why.reason == Reason::Unavailable)
            {
                let request = client.requests.remove(0);
                self.on_answer(who, request, answer);
            }
            if !self.client(who).requests.is_empty() && !self.parties[who.0].is_called_off {
                self.after(20..200, world::Event::Client(Event::Send(who)));
            }
        }
    }

    fn on_answer(&mut self, who: Who, request: Request, answer: Result<Answer, Refusal>) {
        let party = &mut self.parties[who.0];
        let watch = |who| world::Event::Client(Event::Watch(who));
        match (request, answer) {
            (Request::Create(new), Ok(_)) if new.stake == 0 => {
                (0..LOBBIES).for_each(|lobby| self.after(0..50, watch(Who(who.0, lobby))));
            }
            (Request::Create(_), Ok(_)) => {
                let joins = party.players.each_ref().map(|client| link::Join {
                    player: Some(player(client)),
                    ..Default::default()
                });
                let [own, other] = joins.map(Request::Join);
                party.players[0].requests.push(own);
                self.ask(Who(who.0, 1), other, 50);
            }
            (Request::Create(_), Err(why)) if why.get("field") == Some("game") => {
                party.is_called_off = true
            }
            (Request::Join(_), Ok(_)) => self.after(0..50, watch(who)),
            (Request::PlayerMove(made), Ok(answer)) => {
                let event = match answer {
                    Answer::Moved(event) => Some(event),
                    _ => None,
                };
                let keys = made.keys[1..].to_vec();
                party.players[who.1]
                    .viewer
                    .moves
                    .push(Acknowledged { keys, event });
            }
            // The table has moved on, or been aborted, without this move.
            (Request::PlayerMove(_), Err(why))
                if party.habit != Habit::Diligent
                    && [Reason::StaleDecision, Reason::Sleeping, Reason::GameState]
                        .contains(&why.reason) => {}
            (request, answer) => self.troubles.push(format!("{request:?} got {answer:?}")),
        }
    }

    pub fn watch_again(&mut self, lobby: usize, shards: ShardSet) {
        for who in (0..PARTIES).map(|party| Who(party, lobby)) {
            let is_rerouted = shards.contains(self.parties[who.0].table_id.shard());
            if is_rerouted && self.client(who).is_watching {
                self.after(0..1, world::Event::Client(Event::Watch(who)));
            }
        }
    }

    pub async fn show(&mut self, lobby: usize, update: Update) {
        let table_id = TableId(update.table_id);
        let party = self
            .parties
            .iter()
            .position(|party| party.table_id == table_id);
        let who = Who(party.expect("only the parties' tables are watched"), lobby);
        if update.error.is_some() {
            return self.after(100..200, world::Event::Client(Event::Watch(who)));
        }
        let (party, store) = (&mut self.parties[who.0], &self.store);
        let client = &mut party.players[lobby];
        client.has_snapshot |= update.snapshot;
        if !client.has_snapshot || client.has_seen_end {
            return;
        }
        if let Some(info) = &update.info {
            client.viewer.slot = info.slot_of(client.player_id);
            client.has_seen_end = info.status().is_over();
        }
        let (slot, known) = (client.viewer.slot, client.viewer.events.len() as u64);
        let first = update.next_index - update.events.len() as u64;
        let Some(missed) = first.checked_sub(known) else {
            return self.troubles.push(format!(
                "table {table_id} went back from {known} to {first}"
            ));
        };
        let mut events = Vec::new();
        if missed > 0 {
            events = store
                .events(table_id, known, missed as usize)
                .await
                .unwrap();
        }
        let indexed = (known..).zip(&events).chain((first..).zip(&update.events));
        (client.viewer.events).extend(indexed.map(|(index, event)| event.seen_by(slot, index)));
        let view = (update.state)
            .map(|state| Secret::pick(&update.views, &state.view_json, slot).to_owned());
        let own = update
            .decisions
            .into_iter()
            .find(|open| Some(open.slot_index) == slot);
        let decision = own.and_then(|own| own.decision);
        let decision_id = decision.as_ref().map_or(0, |open| open.decision_id);
        client.viewer.see(view, decision);

        if decision_id > client.last_decision {
            client.last_decision = decision_id;
            let amount = match (party.habit, lobby, decision_id) {
                (Habit::Dawdles, 0, 2..) => return,
                (Habit::Breaks, 0, 2) => FATAL_BID.to_owned(),
                _ => decision_id.to_string(),
            };
            let keys = vec!["bid".into(), amount];
            self.ask(
                who,
                Request::PlayerMove(link::PlayerMove {
                    keys,
                    decision_id,
                    omit_event: false,
                }),
                600,
            );
        }
    }
}
