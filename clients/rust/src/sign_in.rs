//! The ways to get a client from a [`Server`].

use crate::{
    Client, Result, Server, Transport,
    v1::{self, admin_service_client::AdminServiceClient},
};

impl Server {
    /// A client without a ticket, for the lists that anyone may read.
    pub fn anonymous(&self) -> Client {
        Client::new(self.clone())
    }

    /// The generated client of the AdminService, with a service key. It neither retries nor fails over.
    pub fn admin(&self, key: &str) -> Result<AdminServiceClient<Transport>> {
        let client = self.anonymous().identified(key, 0)?;
        Ok(AdminServiceClient::new(client.transport))
    }

    /// Signs in as a new guest.
    pub async fn guest(&self, player_name: &str) -> Result<Client> {
        let player_name = player_name.to_owned();
        let request = &v1::SignInAsGuestRequest { player_name };
        let client = self.anonymous();
        let call = || async { client.lobby().sign_in_as_guest(request.clone()).await };
        let session = client.try_each_lobby(call).await?.session;
        client.signed_in(session)
    }

    /// Makes an account, and signs in to it.
    pub async fn register(&self, player_name: &str, password: &str) -> Result<Client> {
        let request = &v1::RegisterRequest {
            player_name: player_name.to_owned(),
            password: password.to_owned(),
        };
        let client = self.anonymous();
        let call = || async { client.lobby().register(request.clone()).await };
        let session = client.try_each_lobby(call).await?.session;
        client.signed_in(session)
    }

    /// Signs in to an account.
    pub async fn sign_in(&self, player_name: &str, password: &str) -> Result<Client> {
        let request = &v1::SignInRequest {
            player_name: player_name.to_owned(),
            password: password.to_owned(),
        };
        let client = self.anonymous();
        let call = || async { client.lobby().sign_in(request.clone()).await };
        let session = client.try_each_lobby(call).await?.session;
        client.signed_in(session)
    }

    /// Carries on with the ticket of an earlier session, or with an API key.
    pub async fn with_ticket(&self, ticket: &str) -> Result<Client> {
        let client = self.anonymous().identified(ticket.trim(), 0)?;
        let request = v1::GetPlayerRequest::default();
        let call = || async { client.lobby().get_player(request).await };
        let player = client.try_each_lobby(call).await?.player;
        client.identified(ticket.trim(), player.unwrap_or_default().player_id)
    }
}
