//! AdminService, and the scope that each of its methods needs. A method that is not listed here does
//! not compile, and a path that is not listed is refused to everybody.

use croupier_proto::{
    Reason, Refusal,
    v1::{admin_service_server::AdminService, *},
};
use tonic::{Request, Response, Status};

use super::{Actor, Operations};
use crate::auth::Identity;

pub struct Admin(pub Operations);

macro_rules! methods {
    ($($scope:ident $name:literal $operation:ident($request:ty) -> $response:ty;)*) => {
        fn scope_of(method: &str) -> Option<Scope> {
            match method {
                $($name => Some(Scope::$scope),)*
                _ => None,
            }
        }

        #[tonic::async_trait]
        impl AdminService for Admin {$(
            async fn $operation(&self, request: Request<$request>) -> Result<Response<$response>, Status> {
                let actor = authorize($name, request.extensions())?;
                Ok(self.0.$operation(&actor, request.into_inner()).await?.into())
            }
        )*}
    };
}

methods! {
    Read "GetOverview" get_overview(GetOverviewRequest) -> GetOverviewResponse;

    Write "IssueTicket" issue_ticket(IssueTicketRequest) -> IssueTicketResponse;
    Read "ListPlayers" list_players(ListPlayersRequest) -> ListPlayersResponse;
    Read "InspectPlayer" inspect_player(InspectPlayerRequest) -> InspectPlayerResponse;
    Write "BanPlayer" ban_player(BanPlayerRequest) -> BanPlayerResponse;
    Write "MutePlayer" mute_player(MutePlayerRequest) -> MutePlayerResponse;
    Write "ResetPassword" reset_password(ResetPasswordRequest) -> ResetPasswordResponse;
    Write "GrantChips" grant_chips(GrantChipsRequest) -> GrantChipsResponse;
    Read "ExportPlayer" export_player(AdminServiceExportPlayerRequest) -> AdminServiceExportPlayerResponse;
    Write "ErasePlayer" erase_player(ErasePlayerRequest) -> ErasePlayerResponse;

    Write "OpenTable" open_table(OpenTableRequest) -> OpenTableResponse;
    Read "ListTables" list_tables(ListTablesRequest) -> ListTablesResponse;
    Read "InspectTable" inspect_table(InspectTableRequest) -> InspectTableResponse;
    Write "AbortTable" abort_table(AbortTableRequest) -> AbortTableResponse;
    Write "AbortTables" abort_tables(AbortTablesRequest) -> AbortTablesResponse;
    Read "ListFaults" list_faults(ListFaultsRequest) -> ListFaultsResponse;

    Publish "PublishGame" publish_game(PublishGameRequest) -> PublishGameResponse;
    Read "ListGameVersions" list_game_versions(ListGameVersionsRequest) -> ListGameVersionsResponse;
    Publish "RollBackGame" roll_back_game(RollBackGameRequest) -> RollBackGameResponse;

    Read "ListReports" list_reports(ListReportsRequest) -> ListReportsResponse;
    Write "ResolveReport" resolve_report(ResolveReportRequest) -> ResolveReportResponse;

    Write "IssueKey" issue_key(IssueKeyRequest) -> IssueKeyResponse;
    Read "ListKeys" list_keys(ListKeysRequest) -> ListKeysResponse;
    Write "RevokeKey" revoke_key(RevokeKeyRequest) -> RevokeKeyResponse;

    Read "ListDeliveries" list_deliveries(ListDeliveriesRequest) -> ListDeliveriesResponse;
    Write "RetryDelivery" retry_delivery(RetryDeliveryRequest) -> RetryDeliveryResponse;

    Read "ListAuditEntries" list_audit_entries(ListAuditEntriesRequest) -> ListAuditEntriesResponse;
}

/// The server asks this before it reads a request.
pub fn authorize(method: &str, extensions: &http::Extensions) -> Result<Actor, Refusal> {
    const NEEDS_KEY: &str = "this call needs a service key: `croupier admin key issue NAME --service` \
                             prints one, to send as `authorization: Bearer <key>`";
    const UNKNOWN_KEY: &str = "the service key is unknown, or was revoked";
    let key = match extensions.get() {
        Some(Identity::Service(key)) => key,
        Some(Identity::Known(_)) => return Err(Refusal::new(Reason::Forbidden, NEEDS_KEY)),
        // Whatever does not look like a key was refused as a ticket, with the advice to sign in.
        Some(Identity::Refused(refusal)) if refusal.reason == Reason::Authorization => {
            return Err(Refusal::new(Reason::Authorization, UNKNOWN_KEY));
        }
        Some(Identity::Refused(refusal)) => return Err(Refusal::clone(refusal)),
        None => return Err(Refusal::new(Reason::Authorization, NEEDS_KEY)),
    };
    let scope = scope_of(method)
        .ok_or_else(|| Refusal::new(Reason::Forbidden, "there is no such method"))?;
    let actor = Actor::Service(key.clone());
    actor.require(scope).map(|()| actor)
}

impl Actor {
    pub(super) fn require(&self, scope: Scope) -> Result<(), Refusal> {
        if self
            .key()
            .is_none_or(|key| key.scopes.contains(&scope.into()))
        {
            return Ok(());
        }
        let message = format!("this needs a key with the scope `{}`", scope_name(scope));
        Err(Refusal::new(Reason::Forbidden, message).with("rule", "scope"))
    }
}

pub fn scope_name(scope: Scope) -> String {
    format!("{scope:?}").to_lowercase()
}
