//! Following tables through NotifyEvents or NotifyUpdate.

use std::borrow::BorrowMut;

use futures_util::{FutureExt, future::BoxFuture};

use crate::{
    Client, Refusal, Result,
    cursors::Cursors,
    stream::{Opened, Watched, ended_early},
    v1,
    views::Views,
};

/// What the messages of both kinds of [`Feed`] have in common.
pub trait TableMessage: Sized + Send + 'static {
    /// The table that it is about.
    fn table_id(&self) -> i64;
    /// The table's next events, if any.
    fn events(&self) -> &[v1::Event];
    /// The same open decision can come more than once: answer each `decision_id` once.
    fn decision(&self) -> Option<&v1::GameDecision>;
    /// Why this table is followed no longer.
    fn refusal(&self) -> Option<Refusal>;
    /// The table is over, and this is its last message.
    fn has_ended(&self) -> bool;
    #[doc(hidden)]
    fn state_mut(&mut self) -> Option<&mut v1::GameState>;
    #[doc(hidden)]
    fn open(
        client: &Client,
        tables: Vec<v1::Cursor>,
        mine: bool,
    ) -> BoxFuture<'static, Opened<Self>>;
}

macro_rules! table_message {
    ($message:ident, $method:ident($request:ident)) => {
        impl TableMessage for v1::$message {
            fn table_id(&self) -> i64 {
                self.table_id
            }

            fn events(&self) -> &[v1::Event] {
                &self.game_events
            }

            fn decision(&self) -> Option<&v1::GameDecision> {
                self.game_decision.as_ref()
            }

            fn refusal(&self) -> Option<Refusal> {
                self.error.clone().map(Refusal::from)
            }

            fn has_ended(&self) -> bool {
                self.ended
            }

            fn state_mut(&mut self) -> Option<&mut v1::GameState> {
                self.game_state.as_mut().map(BorrowMut::borrow_mut)
            }

            fn open(
                client: &Client,
                tables: Vec<v1::Cursor>,
                mine: bool,
            ) -> BoxFuture<'static, Opened<Self>> {
                let mut service = client.tables();
                let mut request = v1::$request::default();
                (request.tables, request.mine) = (tables, mine);
                async move { service.$method(request).await }.boxed()
            }
        }
    };
}

table_message!(NotifyEventsResponse, notify_events(NotifyEventsRequest));
table_message!(NotifyUpdateResponse, notify_update(NotifyUpdateRequest));

/// Tables' messages, with each event once and in order however often the stream breaks.
pub struct Feed<M> {
    stream: Watched<M>,
    cursors: Cursors,
    views: Views,
    mine: bool,
}

impl Client {
    /// Events and decisions, for a client that keeps its own state.
    pub fn follow_events(
        &self,
        tables: impl IntoIterator<Item = v1::Cursor>,
    ) -> Feed<v1::NotifyEventsResponse> {
        Feed::new(self, tables)
    }

    /// The whole view with each change, for a thin client. A cursor with `view_patches` has less
    /// sent, and still gives the whole view.
    pub fn follow_updates(
        &self,
        tables: impl IntoIterator<Item = v1::Cursor>,
    ) -> Feed<v1::NotifyUpdateResponse> {
        Feed::new(self, tables)
    }
}

impl<M: TableMessage> Feed<M> {
    fn new(client: &Client, tables: impl IntoIterator<Item = v1::Cursor>) -> Self {
        let by_table = tables.into_iter().map(|cursor| (cursor.table_id, cursor));
        Self {
            stream: Watched::new(client.clone()),
            cursors: Cursors(by_table.collect()),
            views: Views::default(),
            mine: false,
        }
    }

    /// Also follows each table at which the player sits, now or later. The feed then never ends.
    pub fn and_mine(mut self) -> Self {
        self.mine = true;
        self.stream.close();
        self
    }

    /// The next message other than a heartbeat, or `None` once every table has ended.
    ///
    /// Cancelling it loses nothing. After an error it may be called again, to try afresh.
    pub async fn next(&mut self) -> Result<Option<M>> {
        loop {
            if self.stream.is_closed() {
                if self.is_done() {
                    return Ok(None);
                }
                let tables = self.cursors.0.values().cloned().collect();
                let call = M::open(&self.stream.client, tables, self.mine);
                self.stream.open(call);
            }
            let next = self.stream.next().await;
            match next.and_then(|message| message.map(|it| self.with_view(it)).transpose()) {
                Ok(Some(message)) if message.table_id() == 0 => {}
                Ok(Some(message)) => {
                    self.cursors.advance(message.table_id(), message.events());
                    if message.has_ended() || message.refusal().is_some() {
                        self.cursors.0.remove(&message.table_id());
                        self.views.0.remove(&message.table_id());
                    }
                    return Ok(Some(message));
                }
                _ if self.is_done() => self.stream.close(),
                Ok(None) => self.stream.recover(ended_early())?,
                Err(error) => self.stream.recover(error)?,
            }
        }
    }

    fn with_view(&mut self, mut message: M) -> Result<M> {
        let table_id = message.table_id();
        let cursor = self.cursors.0.get(&table_id);
        if let Some(state) = message.state_mut()
            && cursor.is_some_and(|cursor| cursor.view_patches)
        {
            self.views.restore(table_id, state)?;
        }
        Ok(message)
    }

    fn is_done(&self) -> bool {
        !self.mine && self.cursors.0.is_empty()
    }
}
