//! A session on a real store, with an engine that the test speaks for.

use std::{future::poll_fn, sync::Arc, time::Duration};

use clap::{Args, Command, FromArgMatches};
use croupier_proto::{
    Refusal, SHARDS,
    link::{LinkRequest, LinkResponse, Ownership, Reply, Update, reply::Answer},
    stored,
    v1::{PlayRequest, PlayResponse, Slot, TableInfo, play_request::Request},
};
use croupier_store::Store;
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use prost::Message;
use tokio::{sync::mpsc, time::timeout};
use tokio_util::sync::CancellationToken;

use super::Session;
use crate::{
    accounts::Accounts,
    auth::{Caller, Sessions, ticket},
    cluster::{Engines, Requests},
    limits::Limits,
    options::Options,
    settlement::Settlement,
    tables::Tables,
    word_filter::WordFilter,
};

const PATIENCE: Duration = Duration::from_secs(10);

pub struct Scene {
    pub tables: Arc<Tables>,
    pub sessions: Arc<Sessions>,
    pub caller: Caller,
    pub session: Session,
    /// Sent, and not yet read by the session.
    pub requests: Vec<PlayRequest>,
    to_engine: Requests,
    from_engine: mpsc::UnboundedSender<LinkResponse>,
    _folder: tempfile::TempDir,
}

impl Scene {
    /// `limit` is a value of `--limit`.
    pub async fn new(limit: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let url = format!("sqlite:{}", folder.path().join("test.db").display());
        let store = Store::open(&url).await.unwrap();
        let flags = Options::augment_args(Command::new("test"));
        let flags = flags.get_matches_from(["test", "--limit", limit]);
        let options = Options::from_arg_matches(&flags).unwrap();
        let limits = Limits::new(false, options.limit.iter().flatten().copied());
        let settlement = Arc::new(Settlement::new(store.clone()));

        let words = Arc::new(WordFilter::read(None).unwrap());
        let accounts = Accounts::new(&options, store.clone(), settlement.clone(), words.clone());
        let ticket = accounts.unwrap().guest("Ada").await.unwrap().ticket;
        let sessions = Arc::new(Sessions::new(store.clone(), store.clone()).await.unwrap());
        tokio::spawn(sessions.clone().look_up());
        let hash = ticket::hash(ticket.as_bytes()).unwrap();
        let caller = sessions.load(hash).await.unwrap();

        let (links, mut opened) = mpsc::unbounded_channel();
        let (from_engine, responses) = mpsc::unbounded_channel();
        let responses = Arc::new(Mutex::new(responses));
        let engines = Engines::local(store.clone(), move |requests| {
            let (responses, _) = (responses.clone(), links.send(requests));
            stream::poll_fn(move |context| responses.lock().poll_recv(context))
        });
        let (engines, shutdown) = (engines.await, CancellationToken::new());
        let tables = Tables::new(store, engines, limits.into(), settlement, words, shutdown);
        let tables = Arc::new(tables);
        let scene = Self {
            session: Session::open(tables.clone(), caller.clone()).unwrap(),
            tables,
            sessions,
            caller,
            requests: Vec::new(),
            to_engine: opened.recv().await.unwrap(),
            from_engine,
            _folder: folder,
        };
        let epochs = vec![1; SHARDS];
        scene.engine_says(LinkResponse {
            ownership: Some(Ownership { epochs }),
            ..Default::default()
        });
        scene
    }

    pub fn send(&mut self, tag: u64, request: Request) {
        self.requests.push(PlayRequest {
            request: Some(request),
            tag,
            ..Default::default()
        });
    }

    /// The session's next message.
    pub async fn next(&mut self) -> Result<PlayResponse, Refusal> {
        let next = next(&mut self.session, &mut self.requests);
        timeout(PATIENCE, next).await.expect("a message comes")
    }

    /// Runs the session, which must have nothing to send, until it asks the engine something.
    pub async fn asked(&mut self) -> LinkRequest {
        tokio::select! {
            biased;
            news = next(&mut self.session, &mut self.requests) => panic!("{news:?}"),
            batch = timeout(PATIENCE, self.to_engine.next()) => batch.unwrap().unwrap(),
        }
    }

    pub fn engine_says(&self, response: LinkResponse) {
        self.from_engine.send(response).unwrap();
    }

    pub fn reply(&self, call_id: u64, answer: Answer) {
        let answer = Some(answer);
        self.engine_says(LinkResponse {
            replies: vec![Reply { call_id, answer }],
            ..Default::default()
        });
    }

    pub fn update(&self, updates: impl IntoIterator<Item = Update>) {
        self.engine_says(LinkResponse {
            updates: (updates.into_iter())
                .map(|update| update.encode_to_vec().into())
                .collect(),
            ..Default::default()
        });
    }

    /// A table without events, at which the caller sits.
    pub fn snapshot(&self, table_id: i64) -> Update {
        let slot = Slot {
            player_id: Some(self.caller.player_id().0),
            ..Default::default()
        };
        let info = TableInfo {
            slot_count: 2,
            slots: vec![slot],
            ..Default::default()
        };
        Update {
            table_id,
            epoch: 1,
            info: Some(Box::new(info)),
            snapshot: true,
            ..Default::default()
        }
    }

    /// Answers the watch of a table that the session is about to follow.
    pub async fn admit(&mut self, table_id: i64) {
        let asked = self.asked().await;
        assert_eq!(
            (asked.calls.len(), asked.watches[0].table_id),
            (0, table_id)
        );
        self.update([self.snapshot(table_id)]);
        let response = self.next().await.unwrap();
        assert_eq!(response.results[0].error, None);
        assert_eq!(response.tables[0].slot_index, Some(0));
        let present = self.asked().await.watches.remove(0);
        assert_eq!((present.present.len(), present.snapshot), (1, false));
    }

    /// Answers each watch with a table that has no seat for the caller. Gives the next call's id.
    pub async fn looked_at(&mut self) -> u64 {
        loop {
            let asked = self.asked().await;
            let watches = asked.watches.iter().filter(|watch| watch.snapshot);
            self.update(watches.map(|watch| Update {
                info: Some(Box::default()),
                ..self.snapshot(watch.table_id)
            }));
            if let Some(look) = asked.calls.first() {
                return look.call_id;
            }
        }
    }
}

/// An update with one event of this size.
pub fn event(table_id: i64, index: u64, bytes: usize) -> Update {
    let event = stored::Event {
        public_json: " ".repeat(bytes),
        ..Default::default()
    };
    Update {
        table_id,
        epoch: 1,
        next_index: index + 1,
        events: vec![event],
        ..Default::default()
    }
}

async fn next(
    session: &mut Session,
    requests: &mut Vec<PlayRequest>,
) -> Result<PlayResponse, Refusal> {
    let sent = std::iter::from_fn(|| (!requests.is_empty()).then(|| Ok(requests.remove(0))));
    let mut requests = stream::iter(sent).chain(stream::pending());
    let news = poll_fn(|context| session.poll(context, &mut requests)).await;
    Ok(news.expect("the session stays open")?.into())
}
