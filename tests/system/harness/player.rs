//! A player on the generated gRPC code alone. Nothing here retries.

use croupier_proto::v1::{
    lobby_service_client::LobbyServiceClient, table_service_client::TableServiceClient, *,
};
use tonic::{
    Request, Status, Streaming,
    service::{Interceptor, interceptor::InterceptedService},
    transport::{Channel, Endpoint},
};

use super::transport::Transport;

pub type Answer<T> = Result<T, Status>;
pub type Connection = InterceptedService<Channel, Bearer>;

#[derive(Clone)]
pub struct Bearer(String);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Answer<Request<()>> {
        if !self.0.is_empty() {
            let value = format!("Bearer {}", self.0).parse().unwrap();
            request.metadata_mut().insert("authorization", value);
        }
        Ok(request)
    }
}

#[derive(Clone)]
pub struct Player {
    pub id: i64,
    pub ticket: String,
    pub url: String,
    pub channel: Channel,
}

/// Defines methods that send a request as it is.
macro_rules! calls {
    ($($service:ident.$method:ident($request:ty) -> $response:ty;)*) => {$(
        pub async fn $method(&self, request: $request) -> Answer<$response> {
            Ok(self.$service().$method(request).await?.into_inner())
        }
    )*};
}

impl Player {
    pub fn anonymous(url: &str) -> Self {
        Self {
            id: 0,
            ticket: String::new(),
            url: url.to_owned(),
            channel: Endpoint::new(url.to_owned()).unwrap().connect_lazy(),
        }
    }

    pub async fn guest(url: &str, name: &str) -> Self {
        let (visitor, player_name) = (Self::anonymous(url), name.to_owned());
        let answer = visitor.sign_in_as_guest(SignInAsGuestRequest { player_name });
        let session = answer.await.unwrap().session.unwrap();
        visitor.with_session(session)
    }

    pub fn with_session(&self, session: Session) -> Self {
        Self {
            id: session.player.unwrap().player_id,
            ticket: session.ticket,
            ..self.clone()
        }
    }

    /// The same player on a new connection.
    pub fn at(&self, url: &str) -> Self {
        Self {
            id: self.id,
            ticket: self.ticket.clone(),
            ..Self::anonymous(url)
        }
    }

    /// The same player on the client that resumes streams and retries moves.
    pub async fn resuming(&self, urls: &[String]) -> croupier_client::Client {
        let server = croupier_client::Server::at(urls).unwrap();
        let server = server.patience(super::PATIENCE);
        server.with_ticket(&self.ticket).await.unwrap()
    }

    pub fn lobby(&self) -> LobbyServiceClient<Connection> {
        LobbyServiceClient::with_interceptor(self.channel.clone(), Bearer(self.ticket.clone()))
    }

    /// On the test's transport.
    pub fn tables(&self) -> TableServiceClient<InterceptedService<Transport, Bearer>> {
        TableServiceClient::with_interceptor(Transport(self.clone()), Bearer(self.ticket.clone()))
    }

    pub fn grpc_tables(&self) -> TableServiceClient<Connection> {
        TableServiceClient::with_interceptor(self.channel.clone(), Bearer(self.ticket.clone()))
    }

    calls! {
        lobby.sign_in_as_guest(SignInAsGuestRequest) -> SignInAsGuestResponse;
        lobby.get_player(GetPlayerRequest) -> GetPlayerResponse;
        lobby.list_games(ListGamesRequest) -> ListGamesResponse;
        lobby.get_tables(GetTablesRequest) -> GetTablesResponse;
        lobby.create_table(CreateTableRequest) -> CreateTableResponse;
        lobby.join_table(JoinTableRequest) -> JoinTableResponse;
        tables.get_table(GetTableRequest) -> GetTableResponse;
        tables.get_events(GetEventsRequest) -> GetEventsResponse;
        tables.get_update(GetUpdateRequest) -> GetUpdateResponse;
        tables.notify_events(NotifyEventsRequest) -> Streaming<NotifyEventsResponse>;
        tables.notify_update(NotifyUpdateRequest) -> Streaming<NotifyUpdateResponse>;
    }

    pub async fn profile(&self) -> croupier_proto::v1::Player {
        let answer = self.get_player(Default::default()).await;
        answer.unwrap().player.unwrap()
    }

    /// Gives the new table's id.
    pub async fn create(&self, request: CreateTableRequest) -> i64 {
        let table = self.create_table(request).await.unwrap().table;
        table.unwrap().table_id
    }

    pub async fn join(&self, table_id: i64) -> Answer<u32> {
        self.join_at(table_id, None).await
    }

    pub async fn join_at(&self, table_id: i64, slot_index: Option<u32>) -> Answer<u32> {
        let request = JoinTableRequest {
            table_id,
            slot_index,
            ..Default::default()
        };
        Ok(self.join_table(request).await?.slot_index)
    }

    pub async fn leave(&self, table_id: i64) -> Answer<()> {
        let request = LeaveTableRequest { table_id };
        self.lobby().leave_table(request).await.map(drop)
    }

    pub async fn add_bot(&self, table_id: i64, level: BotLevel) -> Answer<u32> {
        let request = AddBotRequest {
            table_id,
            level: level.into(),
            request_id: String::new(),
            ..Default::default()
        };
        Ok(self.lobby().add_bot(request).await?.get_ref().slot_index)
    }

    pub async fn start(&self, table_id: i64) -> Answer<()> {
        let request = StartTableRequest { table_id };
        self.lobby().start_table(request).await.map(drop)
    }

    pub async fn close(&self, table_id: i64) -> Answer<()> {
        let request = CloseTableRequest { table_id };
        self.lobby().close_table(request).await.map(drop)
    }

    pub async fn rematch(&self, table_id: i64) -> Answer<i64> {
        let request = RematchRequest {
            table_id,
            ..Default::default()
        };
        Ok(self.lobby().rematch(request).await?.get_ref().table_id)
    }

    pub async fn table(&self, table_id: i64) -> Answer<GetTableResponse> {
        let request = GetTableRequest {
            table_id,
            ..Default::default()
        };
        self.get_table(request).await
    }

    pub async fn turn(
        &self,
        table_id: i64,
        keys: &[impl AsRef<str>],
        decision_id: u64,
    ) -> Answer<Event> {
        let request = PlayerTurnRequest {
            table_id,
            r#move: keys.iter().map(|key| key.as_ref().to_owned()).collect(),
            decision_id,
            ..Default::default()
        };
        let answer = self.tables().player_turn(request).await?;
        Ok(answer.into_inner().event.unwrap())
    }

    pub async fn build_move(&self, table_id: i64, keys: &[impl AsRef<str>]) -> Answer<Prompt> {
        let r#move = keys.iter().map(|key| key.as_ref().to_owned()).collect();
        let request = BuildMoveRequest { table_id, r#move };
        let answer = self.tables().build_move(request).await?;
        Ok(answer.into_inner().prompt.unwrap())
    }

    pub async fn list_moves(&self, table_id: i64, limit: u32) -> Answer<ListMovesResponse> {
        let request = ListMovesRequest { table_id, limit };
        Ok(self.tables().list_moves(request).await?.into_inner())
    }

    pub async fn wake_up(&self, table_id: i64) -> Answer<()> {
        let request = WakeUpRequest { table_id };
        self.tables().wake_up(request).await.map(drop)
    }

    pub async fn resign(&self, table_id: i64) -> Answer<()> {
        let request = ResignRequest { table_id };
        self.tables().resign(request).await.map(drop)
    }

    pub async fn say(&self, table_id: i64, text: &str) -> Answer<()> {
        let request = SayRequest {
            table_id,
            text: text.to_owned(),
            request_id: String::new(),
            ..Default::default()
        };
        self.tables().say(request).await.map(drop)
    }

    pub async fn follow_events(&self, tables: Vec<Cursor>) -> Streaming<NotifyEventsResponse> {
        let mine = false;
        let stream = self.notify_events(NotifyEventsRequest {
            tables,
            mine,
            ..Default::default()
        });
        stream.await.unwrap()
    }

    pub async fn follow_updates(&self, tables: Vec<Cursor>) -> Streaming<NotifyUpdateResponse> {
        let mine = false;
        let stream = self.notify_update(NotifyUpdateRequest {
            tables,
            mine,
            ..Default::default()
        });
        stream.await.unwrap()
    }
}
