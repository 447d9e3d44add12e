//! A dealer whose shards another engine has taken, before its keeper has found out.

use croupier_engine::{
    dealer::{
        Dealer, Effect, Input, LinkId,
        queries::{Outcome, Query},
    },
    lease::{Held, Hold, Standing},
    pool::Order,
    worker::{protocol::Frames, runner::Runner},
};
use croupier_proto::{
    ByShard, Epoch, ShardSet,
    link::{Call, Interest, LinkRequest, Look, NewTable, Watch, call::Request},
};
use rand::{SeedableRng, rngs::StdRng};

use crate::{engine::SETTINGS, game::Release};

const LINK: LinkId = LinkId(1);
const TABLE_ID: i64 = 7;

struct Engine {
    dealer: Dealer,
    runner: Runner,
    /// The shards that the store finds to be this engine's.
    held: ShardSet,
}

impl Engine {
    fn with_a_table() -> Self {
        let mut engine = Self {
            dealer: Dealer::new(SETTINGS, StdRng::seed_from_u64(1), 0),
            runner: Runner::new(Release::Old.catalog()),
            held: ShardSet(u64::MAX),
        };
        engine.told_after(Input::Leases(Box::new(Held {
            shards: ByShard::from_fn(|_| Hold::Keep(Epoch(1))),
            served_at: ByShard::default(),
            valid_until: 1_000,
            standing: Standing::Ready,
            server_started: 0,
        })));
        engine.told_after(Input::LinkOpened(LINK));
        let new = NewTable {
            game: "bids".into(),
            turn_time_ms: 60_000,
            ..Default::default()
        };
        assert_eq!(engine.told_after(call(Request::Create(new.into()))), 1);
        engine
    }

    /// How many updates and replies the lobby gets.
    fn told_after(&mut self, input: Input) -> usize {
        let (mut inputs, mut told) = (vec![input], 0);
        while let Some(input) = inputs.pop() {
            self.dealer.handle(input, 0);
            for effect in self.dealer.poll(0) {
                match effect {
                    Effect::Send(_, sent) => told += sent.updates.len() + sent.replies.len(),
                    Effect::Query(Query::Commit(..)) => {
                        inputs.push(Input::Store(Outcome::Committed(Ok(self.held))));
                    }
                    Effect::Query(Query::Load(_)) => {
                        inputs.push(Input::Store(Outcome::Loaded(Some(Vec::new()))));
                    }
                    Effect::Worker(id, Order::Write(bytes)) => {
                        let (mut jobs, mut reports) = (Frames::default(), Vec::new());
                        jobs.push(bytes);
                        while let Some(job) = jobs.pop().unwrap() {
                            self.runner.run(job, &mut reports, &mut |_| {});
                        }
                        inputs.push(Input::WorkerOutput(id, reports));
                    }
                    _ => {}
                }
            }
        }
        told
    }
}

fn call(request: Request) -> Input {
    let calls = vec![Call {
        table_id: TABLE_ID,
        player_id: 1,
        request: Some(request),
        ..Default::default()
    }];
    let request = LinkRequest {
        calls,
        ..Default::default()
    };
    Input::Request(LINK, request)
}

fn watch() -> Input {
    let watches = vec![Watch {
        table_id: TABLE_ID,
        interest: Interest::Events.into(),
        snapshot: true,
        ..Default::default()
    }];
    let request = LinkRequest {
        watches,
        ..Default::default()
    };
    Input::Request(LINK, request)
}

#[test]
fn a_replaced_engine_shows_no_table_and_refuses_no_call() {
    let look = || call(Request::Look(Look::default()));
    let resignation_of_a_stranger = || call(Request::Resign(Default::default()));
    for ask in [look, watch, resignation_of_a_stranger] {
        let mut engine = Engine::with_a_table();
        assert_eq!(engine.told_after(ask()), 1);
        engine.held = ShardSet::default();
        assert_eq!(engine.told_after(ask()), 0);
    }
}
