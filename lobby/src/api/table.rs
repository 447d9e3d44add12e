//! TableService: each method finds its caller and hands over.

use croupier_proto::{
    Refusal, TableId,
    link::call,
    v1::{self, table_service_server::TableService},
};
use futures_util::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use tonic::{Request, Response, Status, Streaming};

use crate::{
    auth::{Caller, caller},
    refusals::malformed,
    streams::{Session, as_update, notify},
    tables::Tables,
};

type Reply<T> = Result<Response<T>, Status>;
type Messages<T> = BoxStream<'static, Result<T, Status>>;

fn open<T>(request: Request<T>) -> Result<(Caller, T), Refusal> {
    Ok((caller(&request)?, request.into_inner()))
}

#[tonic::async_trait]
impl TableService for Tables {
    type NotifyEventsStream = Messages<v1::NotifyEventsResponse>;
    type NotifyUpdateStream = Messages<v1::NotifyUpdateResponse>;
    type PlayStream = Messages<v1::PlayResponse>;

    async fn get_table(
        &self,
        request: Request<v1::GetTableRequest>,
    ) -> Reply<v1::GetTableResponse> {
        let (caller, request) = open(request)?;
        Ok(self.table(caller.player_id(), request).await?.into())
    }

    async fn player_turn(
        &self,
        request: Request<v1::PlayerTurnRequest>,
    ) -> Reply<v1::PlayerTurnResponse> {
        let (caller, request) = open(request)?;
        Ok(self.turn(&caller, request).await?.into())
    }

    async fn build_move(
        &self,
        request: Request<v1::BuildMoveRequest>,
    ) -> Reply<v1::BuildMoveResponse> {
        let (caller, request) = open(request)?;
        Ok(self.prompt(&caller, request)?.await?.into())
    }

    async fn list_moves(
        &self,
        request: Request<v1::ListMovesRequest>,
    ) -> Reply<v1::ListMovesResponse> {
        let (caller, request) = open(request)?;
        Ok(self.moves(&caller, request).await?.into())
    }

    async fn wake_up(&self, request: Request<v1::WakeUpRequest>) -> Reply<v1::WakeUpResponse> {
        let (caller, request) = open(request)?;
        Ok(Response::new(
            self.simply(&caller, TableId(request.table_id), call::Request::WakeUp)
                .await?,
        ))
    }

    async fn resign(&self, request: Request<v1::ResignRequest>) -> Reply<v1::ResignResponse> {
        let (caller, request) = open(request)?;
        Ok(Response::new(
            self.simply(&caller, TableId(request.table_id), call::Request::Resign)
                .await?,
        ))
    }

    async fn say(&self, request: Request<v1::SayRequest>) -> Reply<v1::SayResponse> {
        let (caller, request) = open(request)?;
        Ok(self.chat(&caller, request)?.await?.into())
    }

    async fn get_events(
        &self,
        request: Request<v1::GetEventsRequest>,
    ) -> Reply<v1::GetEventsResponse> {
        let (
            caller,
            v1::GetEventsRequest {
                table_id,
                from_index,
                spectate,
                invite_code,
                last_event_time,
            },
        ) = open(request)?;
        let request = v1::GetUpdateRequest {
            table_id,
            from_index,
            spectate,
            invite_code,
            last_event_time,
        };
        let v1::GetUpdateResponse {
            game_events,
            next_index,
            more,
            game_decision,
            ..
        } = self.poll(&caller, request, false).await?;
        Ok(v1::GetEventsResponse {
            game_events,
            next_index,
            more,
            game_decision,
        }
        .into())
    }

    async fn get_update(
        &self,
        request: Request<v1::GetUpdateRequest>,
    ) -> Reply<v1::GetUpdateResponse> {
        let (caller, request) = open(request)?;
        Ok(self.poll(&caller, request, true).await?.into())
    }

    async fn notify_events(
        &self,
        request: Request<v1::NotifyEventsRequest>,
    ) -> Reply<Self::NotifyEventsStream> {
        let (caller, request) = open(request)?;
        let session = Session::open(self.clone().into(), caller)?;
        let every = v1::FollowMine {
            stay_for_chat: request.stay_for_chat,
            ..v1::FollowMine::default()
        };
        let updates = notify(session, request.tables, request.mine, every).await?;
        Ok(updates.err_into().boxed().into())
    }

    async fn notify_update(
        &self,
        request: Request<v1::NotifyUpdateRequest>,
    ) -> Reply<Self::NotifyUpdateStream> {
        let (caller, request) = open(request)?;
        let session = Session::open(self.clone().into(), caller)?;
        let every = v1::FollowMine {
            views: true,
            view_patches: request.view_patches,
            stay_for_chat: request.stay_for_chat,
        };
        let updates = notify(session, request.tables, request.mine, every).await?;
        Ok(updates.map_ok(as_update).err_into().boxed().into())
    }

    async fn play(&self, request: Request<Streaming<v1::PlayRequest>>) -> Reply<Self::PlayStream> {
        let (caller, requests) = open(request)?;
        let mut session = Session::open(self.clone().into(), caller)?;
        let mut requests = requests.map_err(|status| malformed(&status));
        let news = stream::poll_fn(move |context| session.poll(context, &mut requests));
        Ok(news.map_ok(Into::into).err_into().boxed().into())
    }
}
