use std::sync::Arc;

use http::HeaderValue;
use tokio::time::{sleep, timeout};
use tonic::{Response, Status};

use crate::{
    Error, Result, Server, Transport,
    backoff::Backoff,
    v1::{
        self, lobby_service_client::LobbyServiceClient, table_service_client::TableServiceClient,
    },
};

/// One player on one connection. Clones share both.
#[derive(Clone)]
pub struct Client {
    pub(crate) transport: Transport,
    ticket: Arc<str>,
    player_id: i64,
}

impl Client {
    pub(crate) fn new(server: Server) -> Self {
        Self {
            transport: Transport::new(server),
            ticket: "".into(),
            player_id: 0,
        }
    }

    pub(crate) fn signed_in(self, session: Option<v1::Session>) -> Result<Self> {
        let v1::Session { ticket, player, .. } = session.unwrap_or_default();
        self.identified(&ticket, player.unwrap_or_default().player_id)
    }

    pub(crate) fn identified(mut self, ticket: &str, player_id: i64) -> Result<Self> {
        let header = HeaderValue::try_from(format!("Bearer {ticket}"))
            .map_err(|_| Error::Setup("a ticket cannot hold control characters".into()))?;
        self.transport.authorization = Some(header);
        self.ticket = ticket.into();
        self.player_id = player_id;
        Ok(self)
    }

    /// Empty for an anonymous client. Keep it for [`Server::with_ticket`].
    pub fn ticket(&self) -> &str {
        &self.ticket
    }

    /// 0 for an anonymous client.
    pub fn player_id(&self) -> i64 {
        self.player_id
    }

    /// Closes the connections that carry nothing. The next call opens a new one.
    pub fn close_idle_connections(&self) {
        self.transport.drop_connections();
    }

    /// The generated client with the ticket attached. It neither retries nor fails over.
    pub fn lobby(&self) -> LobbyServiceClient<Transport> {
        LobbyServiceClient::new(self.transport.clone())
    }

    /// As [`Self::lobby`], for play at a table.
    pub fn tables(&self) -> TableServiceClient<Transport> {
        TableServiceClient::new(self.transport.clone())
    }

    /// Makes a call again and again through an outage, so it must be safe to repeat.
    ///
    /// ```no_run
    /// # async fn example(client: croupier_client::Client) -> croupier_client::Result<()> {
    /// let request = croupier_client::v1::GetPlayerRequest::default();
    /// let me = client.retry(|| async { client.lobby().get_player(request).await }).await?;
    /// # Ok(()) }
    /// ```
    pub async fn retry<T, F>(&self, call: impl FnMut() -> F) -> Result<T>
    where
        F: Future<Output = Result<Response<T>, Status>>,
    {
        self.retry_if(|error, _| error.is_outage(), call).await
    }

    /// Tries each lobby once. Signing in uses it, so that a wrong URL shows at once.
    pub(crate) async fn try_each_lobby<T, F>(&self, call: impl FnMut() -> F) -> Result<T>
    where
        F: Future<Output = Result<Response<T>, Status>>,
    {
        let lobbies = self.transport.server.lobbies.len();
        let is_worth_it = |error: &Error, attempts| error.is_outage() && attempts < lobbies;
        self.retry_if(is_worth_it, call).await
    }

    pub(crate) async fn retry_if<T, F>(
        &self,
        is_worth_it: impl Fn(&Error, usize) -> bool,
        mut call: impl FnMut() -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<Response<T>, Status>>,
    {
        let server = &self.transport.server;
        let mut backoff = Backoff::default();
        loop {
            let route = self.transport.route_number();
            let error = Error::from(match timeout(server.call_timeout, call()).await {
                Ok(Ok(response)) => return Ok(response.into_inner()),
                Ok(Err(status)) => status,
                Err(_) => Status::deadline_exceeded("the lobby did not answer in time"),
            });
            self.transport.fail_over(route, &error);
            match backoff.next_delay(&error, server.patience) {
                Some(delay) if is_worth_it(&error, backoff.failures as usize) => {
                    (server.on_retry)(&error);
                    sleep(delay).await;
                }
                _ => return Err(error),
            }
        }
    }
}
