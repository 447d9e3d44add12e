//! Hands a call to its gRPC service.

use std::{
    convert::Infallible,
    future::ready,
    sync::Arc,
    task::{Context, Poll},
};

use croupier_proto::games::MAX_BUNDLE_BYTES;
use croupier_proto::v1::{
    self, admin_service_server::AdminServiceServer, lobby_service_server::LobbyServiceServer,
    table_service_server::TableServiceServer,
};
use http_body_util::Limited;
use tonic::{Status, body::Body};
use tonic_health::{
    pb::health_server::HealthServer,
    server::{HealthReporter, HealthService},
};
use tower::{Service, util::BoxCloneSyncService};

use super::{Answer, Call, Reply, deadline};
use crate::{admin::service::Admin, api::Lobby, limits::MAX_REQUEST_BYTES, tables::Tables};

/// The most that all the requests on one reflection stream may take. It needs a limit, since only
/// opening the stream counts against a rate.
const MAX_REFLECTION_BYTES: usize = 16 * 1024;

/// A service, with the method where that matters.
pub enum Route<'a> {
    Table(&'a str),
    Lobby(&'a str),
    Admin(&'a str),
    Health(&'a str),
    Reflection,
    OldReflection,
    Unknown,
}

impl<'a> Route<'a> {
    pub fn of<B>(request: &'a http::Request<B>) -> Self {
        match request.uri().path().rsplit_once('/') {
            Some(("/croupier.v1.TableService", method)) => Self::Table(method),
            Some(("/croupier.v1.LobbyService", method)) => Self::Lobby(method),
            Some(("/croupier.v1.AdminService", method)) => Self::Admin(method),
            Some(("/grpc.health.v1.Health", method)) => Self::Health(method),
            Some(("/grpc.reflection.v1.ServerReflection", _)) => Self::Reflection,
            Some(("/grpc.reflection.v1alpha.ServerReflection", _)) => Self::OldReflection,
            _ => Self::Unknown,
        }
    }

    /// Whether the client may keep sending requests for as long as it likes.
    pub fn streams_requests(&self) -> bool {
        matches!(
            self,
            Self::Table("Play") | Self::Reflection | Self::OldReflection
        )
    }
}

#[derive(Clone)]
pub struct Routes(Arc<Services>);

struct Services {
    table: TableServiceServer<Tables>,
    lobby: LobbyServiceServer<Lobby>,
    admin: AdminServiceServer<Admin>,
    health: HealthServer<HealthService>,
    reflection: BoxCloneSyncService<Call, Reply, Infallible>,
    old_reflection: BoxCloneSyncService<Call, Reply, Infallible>,
}

impl Routes {
    pub fn new(
        lobby: Lobby,
        admin: Admin,
        tables: Tables,
        health: HealthReporter,
    ) -> anyhow::Result<Self> {
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(v1::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                // Without it, grpcurl shows a refusal's reason as base64.
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        };
        let max = MAX_REQUEST_BYTES;
        let health = HealthService::from_health_reporter(health);
        let new = reflection().build_v1()?.max_decoding_message_size(max);
        let old = reflection().build_v1alpha()?.max_decoding_message_size(max);
        Ok(Self(Arc::new(Services {
            table: TableServiceServer::new(tables).max_decoding_message_size(max),
            lobby: LobbyServiceServer::new(lobby).max_decoding_message_size(max),
            admin: AdminServiceServer::new(admin).max_decoding_message_size(max),
            health: HealthServer::new(health).max_decoding_message_size(max),
            reflection: BoxCloneSyncService::new(new),
            old_reflection: BoxCloneSyncService::new(old),
        })))
    }
}

impl Service<Call> for Routes {
    type Response = Reply;
    type Error = Infallible;
    type Future = Answer;

    /// Generated services are always ready.
    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, call: Call) -> Answer {
        let limited = |body| Body::new(Limited::new(body, MAX_REFLECTION_BYTES));
        let timeout = deadline::timeout(call.headers());
        let answer = match Route::of(&call) {
            Route::Table(_) => self.0.table.clone().call(call),
            Route::Lobby(_) => self.0.lobby.clone().call(call),
            Route::Admin("PublishGame") => {
                let admin = self.0.admin.clone();
                admin.max_decoding_message_size(MAX_BUNDLE_BYTES).call(call)
            }
            Route::Admin(_) => self.0.admin.clone().call(call),
            Route::Health(_) => self.0.health.clone().call(call),
            Route::Reflection => self.0.reflection.clone().call(call.map(limited)),
            Route::OldReflection => self.0.old_reflection.clone().call(call.map(limited)),
            Route::Unknown => {
                let status = Status::unimplemented("there is no such service");
                Box::pin(ready(Ok(status.into_http())))
            }
        };
        match timeout {
            Some(timeout) => deadline::within(timeout, answer),
            None => answer,
        }
    }
}
