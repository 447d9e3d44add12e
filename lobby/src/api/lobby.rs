//! LobbyService: each method unwraps its request and hands it to the part that does the work.

use std::sync::Arc;

use croupier_proto::{
    PlayerId, Reason, Refusal, TableId, link,
    time::{self, Millis},
    v1::{lobby_service_server::LobbyService, *},
};
use croupier_store::Store;
use futures_util::stream::BoxStream;
use tonic::{Request, Response, Status};

use crate::{
    accounts::{Accounts, export},
    auth::{Sessions, caller, ticket::Presented},
    cluster::Engines,
    games,
    matchmaking::Matchmaker,
    origins::Origins,
    ratings,
    settlement::Settlement,
    tables::Tables,
};

/// As long as browsers allow, since the ticket in it is renewed.
const GUEST_COOKIE_LIFETIME: Millis = 400 * 24 * 3_600_000;

type Answer<T> = Result<Response<T>, Status>;

pub struct Lobby {
    pub store: Store,
    pub engines: Engines,
    pub accounts: Arc<Accounts>,
    pub origins: Origins,
    pub sessions: Arc<Sessions>,
    pub matchmaker: Arc<Matchmaker>,
    pub settlement: Arc<Settlement>,
    pub tables: Tables,
}

impl Lobby {
    fn signed_in<In, Out>(
        &self,
        request: &Request<In>,
        session: Session,
        message: fn(Option<Session>) -> Out,
    ) -> Answer<Out> {
        self.show_change(session.player.as_ref());
        let ticket = session.ticket.clone();
        let lifetime = match &session.player {
            Some(player) if !player.registered => GUEST_COOKIE_LIFETIME,
            _ => self.accounts.session_lifetime,
        };
        self.with_cookie(request, &ticket, lifetime, message(Some(session)))
    }

    fn with_cookie<In, Out>(
        &self,
        request: &Request<In>,
        ticket: &str,
        lifetime: Millis,
        message: Out,
    ) -> Answer<Out> {
        let cookie = self
            .origins
            .cookie(request.metadata().as_ref(), ticket, lifetime);
        let mut response = Response::new(message);
        response
            .metadata_mut()
            .insert("set-cookie", cookie.parse().expect("a ticket is ASCII"));
        Ok(response)
    }

    /// A new cookie for a guest whose cookie is half used up. It is not renewed more often, because
    /// each renewal could overwrite the cookie of a sign-in that runs at the same time.
    async fn cookie_to_renew<'r, In: Sync>(
        &self,
        request: &'r Request<In>,
    ) -> Result<Option<&'r str>, Refusal> {
        let guest = caller(request)?.player();
        let half_used = time::now() - GUEST_COOKIE_LIFETIME / 2;
        let is_due = !guest.registered
            && !request.metadata().contains_key("authorization")
            && self
                .store
                .is_older_than(PlayerId(guest.player_id), half_used)
                .await?;
        let ticket = request.extensions().get::<Presented>().filter(|_| is_due);
        Ok(ticket.map(|Presented(ticket)| &**ticket))
    }

    fn show_change(&self, player: Option<&Player>) {
        if let Some(player) = player {
            self.sessions.update(link::Player {
                player_id: player.player_id,
                player_name: player.player_name.clone(),
                registered: player.registered,
                ..Default::default()
            });
        }
    }
}

#[tonic::async_trait]
impl LobbyService for Lobby {
    async fn sign_in_as_guest(
        &self,
        request: Request<SignInAsGuestRequest>,
    ) -> Answer<SignInAsGuestResponse> {
        let session = self.accounts.guest(&request.get_ref().player_name).await?;
        self.signed_in(&request, session, |session| SignInAsGuestResponse {
            session,
        })
    }

    async fn register(&self, request: Request<RegisterRequest>) -> Answer<RegisterResponse> {
        // A client that sends a dead ticket is refused, since it meant to keep that player. A dead
        // cookie is ignored, since a page cannot remove it.
        let sent_ticket = request.metadata().contains_key("authorization");
        let caller = match caller(&request) {
            Err(refusal) if refusal.reason == Reason::Authorization && !sent_ticket => None,
            caller => Some(caller?),
        };
        let caller = caller.zip(request.extensions().get::<Presented>().cloned());
        let RegisterRequest {
            player_name,
            password,
        } = request.get_ref();
        let session = self
            .accounts
            .register(caller, player_name, password)
            .await?;
        self.signed_in(&request, session, |session| RegisterResponse { session })
    }

    async fn sign_in(&self, request: Request<SignInRequest>) -> Answer<SignInResponse> {
        let SignInRequest {
            player_name,
            password,
        } = request.get_ref();
        let session = self.accounts.sign_in(player_name, password).await?;
        self.signed_in(&request, session, |session| SignInResponse { session })
    }

    async fn sign_in_with_token(
        &self,
        request: Request<SignInWithTokenRequest>,
    ) -> Answer<SignInWithTokenResponse> {
        let session = self
            .accounts
            .sign_in_with_token(&request.get_ref().token)
            .await?;
        self.signed_in(&request, session, |session| SignInWithTokenResponse {
            session,
        })
    }

    async fn sign_out(&self, request: Request<SignOutRequest>) -> Answer<SignOutResponse> {
        self.sessions.sign_out(&caller(&request)?).await?;
        self.with_cookie(&request, "", 0, SignOutResponse {})
    }

    async fn get_player(&self, request: Request<GetPlayerRequest>) -> Answer<GetPlayerResponse> {
        let player_id = request
            .get_ref()
            .player_id
            .map(PlayerId)
            .unwrap_or(caller(&request)?.player_id());
        let player = Some(self.accounts.player(player_id).await?);
        let response = GetPlayerResponse { player };
        match self.cookie_to_renew(&request).await? {
            Some(ticket) => self.with_cookie(&request, ticket, GUEST_COOKIE_LIFETIME, response),
            None => Ok(response.into()),
        }
    }

    async fn update_player(
        &self,
        request: Request<UpdatePlayerRequest>,
    ) -> Answer<UpdatePlayerResponse> {
        let player_id = caller(&request)?.player_id();
        let player = Some(self.accounts.update(player_id, request.get_ref()).await?);
        self.show_change(player.as_ref());
        Ok(UpdatePlayerResponse { player }.into())
    }

    async fn change_password(
        &self,
        request: Request<ChangePasswordRequest>,
    ) -> Answer<ChangePasswordResponse> {
        let caller = caller(&request)?;
        self.accounts
            .change_password(&caller, request.get_ref())
            .await?;
        self.sessions.refresh(caller.player_id()).await;
        Ok(ChangePasswordResponse {}.into())
    }

    async fn export_player(
        &self,
        request: Request<ExportPlayerRequest>,
    ) -> Answer<ExportPlayerResponse> {
        let player_id = caller(&request)?.player_id();
        self.settlement.catch_up().await?;
        Ok(
            export::page(&self.store, player_id, &request.get_ref().page_token)
                .await?
                .into(),
        )
    }

    async fn delete_player(
        &self,
        request: Request<DeletePlayerRequest>,
    ) -> Answer<DeletePlayerResponse> {
        let player_id = caller(&request)?.player_id();
        self.accounts
            .delete(player_id, &request.get_ref().password)
            .await?;
        self.sessions.refresh(player_id).await;
        self.with_cookie(&request, "", 0, DeletePlayerResponse {})
    }

    async fn block_player(
        &self,
        request: Request<BlockPlayerRequest>,
    ) -> Answer<BlockPlayerResponse> {
        let player_id = caller(&request)?.player_id();
        self.accounts.block(player_id, request.get_ref()).await?;
        self.sessions.refresh(player_id).await;
        Ok(BlockPlayerResponse {}.into())
    }

    async fn list_blocked_players(
        &self,
        request: Request<ListBlockedPlayersRequest>,
    ) -> Answer<ListBlockedPlayersResponse> {
        let players = self
            .store
            .blocked_players(caller(&request)?.player_id())
            .await;
        let players = players.map_err(Refusal::from)?;
        Ok(ListBlockedPlayersResponse { players }.into())
    }

    async fn report_player(
        &self,
        request: Request<ReportPlayerRequest>,
    ) -> Answer<ReportPlayerResponse> {
        let player_id = caller(&request)?.player_id();
        let report_id = self.accounts.report(player_id, request.get_ref()).await?.0;
        Ok(ReportPlayerResponse { report_id }.into())
    }

    type FindMatchStream = BoxStream<'static, Result<FindMatchResponse, Status>>;

    async fn find_match(
        &self,
        request: Request<FindMatchRequest>,
    ) -> Answer<Self::FindMatchStream> {
        let news = self
            .matchmaker
            .find(caller(&request)?, request.get_ref())
            .await?;
        Ok(Response::new(Box::pin(news)))
    }

    async fn get_leaderboard(
        &self,
        request: Request<GetLeaderboardRequest>,
    ) -> Answer<GetLeaderboardResponse> {
        self.settlement.catch_up().await?;
        Ok(
            ratings::leaderboard(&self.store, &self.engines, request.get_ref())
                .await?
                .into(),
        )
    }

    async fn list_games(&self, _: Request<ListGamesRequest>) -> Answer<ListGamesResponse> {
        let games = games::all(&self.engines)?.to_vec();
        Ok(ListGamesResponse { games }.into())
    }

    async fn get_tables(&self, request: Request<GetTablesRequest>) -> Answer<GetTablesResponse> {
        Ok(self
            .tables
            .list(caller(&request), request.into_inner())
            .await?
            .into())
    }

    async fn create_table(
        &self,
        request: Request<CreateTableRequest>,
    ) -> Answer<CreateTableResponse> {
        Ok(self
            .tables
            .create(&caller(&request)?, request.into_inner())
            .await?
            .into())
    }

    async fn join_table(&self, request: Request<JoinTableRequest>) -> Answer<JoinTableResponse> {
        Ok(self
            .tables
            .join(&caller(&request)?, request.into_inner())
            .await?
            .into())
    }

    async fn leave_table(&self, request: Request<LeaveTableRequest>) -> Answer<LeaveTableResponse> {
        let (caller, table_id) = (caller(&request)?, TableId(request.get_ref().table_id));
        let done = self
            .tables
            .simply(&caller, table_id, link::call::Request::Leave);
        Ok(Response::new(done.await?))
    }

    async fn start_table(&self, request: Request<StartTableRequest>) -> Answer<StartTableResponse> {
        let (caller, table_id) = (caller(&request)?, TableId(request.get_ref().table_id));
        let done = self
            .tables
            .simply(&caller, table_id, link::call::Request::Start);
        Ok(Response::new(done.await?))
    }

    async fn close_table(&self, request: Request<CloseTableRequest>) -> Answer<CloseTableResponse> {
        let (caller, table_id) = (caller(&request)?, TableId(request.get_ref().table_id));
        let done = self
            .tables
            .simply(&caller, table_id, link::call::Request::Close);
        Ok(Response::new(done.await?))
    }

    async fn add_bot(&self, request: Request<AddBotRequest>) -> Answer<AddBotResponse> {
        Ok(self
            .tables
            .add_bot(&caller(&request)?, request.into_inner())
            .await?
            .into())
    }

    async fn rematch(&self, request: Request<RematchRequest>) -> Answer<RematchResponse> {
        Ok(self
            .tables
            .rematch(&caller(&request)?, request.into_inner())
            .await?
            .into())
    }
}
