//! Who may call the AdminService.

use prost::Message;
use prost_types::FileDescriptorSet;
use serde_json::json;

use super::{audited, start};
use crate::{harness::*, site::admin};

on_both!(a_key_gives_no_scope_that_it_lacks_and_stops_when_it_is_revoked);

/// From the API's own descriptors, so that no new method is left out.
fn methods() -> Vec<String> {
    let files = FileDescriptorSet::decode(DESCRIPTORS).unwrap().file;
    let mut services = files.into_iter().flat_map(|file| file.service);
    let service = services
        .find(|service| service.name() == "AdminService")
        .unwrap();
    service
        .method
        .iter()
        .map(|method| method.name().to_owned())
        .collect()
}

/// By the method's name, so as not to trust the server's own list.
fn scope_of(method: &str) -> &'static str {
    match method {
        "PublishGame" | "RollBackGame" => "publish",
        _ if ["Get", "List", "Inspect", "Export"]
            .iter()
            .any(|verb| method.starts_with(verb)) =>
        {
            "read"
        }
        _ => "write",
    }
}

#[tokio::test]
async fn every_method_is_refused_to_players_and_to_keys_without_its_scope() {
    let database = Database::sqlite();
    let (server, backend) = start(&database).await;
    let guest = server.guest("Ann").await;
    let bot = admin(&database, &["key", "issue", "Robot"]).await.unwrap();
    let unknown = format!("crs_{}", "A".repeat(43));
    let mut keys = Vec::new();
    for scopes in [
        "read",
        "write",
        "publish",
        "write,publish",
        " Read , publish",
        "read,write",
    ] {
        let key = admin(
            &database,
            &["key", "issue", "Staff", "--service", "--scope", scopes],
        )
        .await;
        keys.push((scopes.to_lowercase(), key.unwrap()));
    }
    let before = audited(&backend, json!({})).await;

    assert!(methods().len() > 20);
    for method in methods() {
        // A caller who is let in is told that the request cannot be read.
        let refusal = async |key: &str| {
            backend
                .bearing(key)
                .call(&method, "{not json")
                .await
                .unwrap_err()
        };
        assert_eq!(refusal("").await, "ERROR_AUTHORIZATION", "{method}");
        assert_eq!(refusal(&unknown).await, "ERROR_AUTHORIZATION", "{method}");
        assert_eq!(refusal(&guest.ticket).await, "ERROR_FORBIDDEN", "{method}");
        assert_eq!(refusal(&bot).await, "ERROR_FORBIDDEN", "{method}");
        for (scopes, key) in &keys {
            let expected = if scopes.contains(scope_of(&method)) {
                "ERROR_PARAM_INVALID"
            } else {
                "ERROR_FORBIDDEN"
            };
            assert_eq!(refusal(key).await, expected, "{method} with {scopes}");
        }
    }
    assert_eq!(audited(&backend, json!({})).await, before);
    assert_eq!(
        backend.refusal("LobbyService/GetPlayer", json!({})).await,
        "ERROR_FORBIDDEN"
    );
}

#[tokio::test]
async fn grpc_has_the_same_service_and_the_same_checks() {
    let database = Database::sqlite();
    let (server, backend) = start(&database).await;
    let guest = server.guest("Ann").await;
    let mut client = admin_service_client::AdminServiceClient::new(guest.channel.clone());
    let request = |key: &str| {
        let mut request = tonic::Request::new(GetOverviewRequest {});
        request
            .metadata_mut()
            .insert("authorization", format!("Bearer {key}").parse().unwrap());
        request
    };
    refused(
        client.get_overview(request(&guest.ticket)).await,
        "ERROR_FORBIDDEN",
    );
    let overview = client
        .get_overview(request(&backend.key))
        .await
        .unwrap()
        .into_inner();
    assert_eq!(
        (overview.engines[0].shards.len(), overview.free_shards.len()),
        (64, 0)
    );
    assert_eq!(overview.key.unwrap().name, "Studio");
}

async fn a_key_gives_no_scope_that_it_lacks_and_stops_when_it_is_revoked(database: Database) {
    let (_server, backend) = start(&database).await;
    let issue = |scopes: &[&str]| json!({"name": "Support", "scopes": scopes});
    let issued = backend.ok("IssueKey", issue(&["SCOPE_WRITE"])).await;
    let writer = backend.bearing(issued["secret"].as_str().unwrap());
    assert_eq!(
        writer
            .refusal("IssueKey", issue(&["SCOPE_WRITE", "SCOPE_PUBLISH"]))
            .await,
        "ERROR_FORBIDDEN"
    );
    assert_eq!(
        writer
            .refusal("IssueKey", issue(&["SCOPE_UNSPECIFIED"]))
            .await,
        "ERROR_PARAM_INVALID"
    );
    assert_eq!(
        writer.refusal("RevokeKey", json!({"key_id": 1})).await,
        "ERROR_FORBIDDEN"
    );

    let listed = admin(&database, &["key", "list"]).await.unwrap();
    assert!(
        listed.contains("key 2: service \"Support\" (write)"),
        "{listed}"
    );
    assert_eq!(
        backend
            .all("ListKeys", "keys", json!({"page_size": 1}))
            .await[1],
        issued["key"]
    );
    admin(&database, &["key", "revoke", "2"]).await.unwrap();
    assert_eq!(
        writer.refusal("IssueTicket", json!({"subject": "a"})).await,
        "ERROR_AUTHORIZATION"
    );

    let entries = backend
        .all("ListAuditEntries", "entries", json!({"page_size": 2}))
        .await;
    let shown =
        |field: &str| Vec::from_iter(entries.iter().map(|entry| entry[field].as_str().unwrap()));
    assert_eq!(shown("action"), ["RevokeKey", "IssueKey", "IssueKey"]);
    assert_eq!(
        shown("actor"),
        ["croupier admin", "Studio", "croupier admin"]
    );
}

#[tokio::test]
async fn a_service_key_is_free_of_players_rates() {
    let database = Database::sqlite();
    let limits =
        "anonymous_calls=2/1h,sessions=1/1h,sign_ins=1/1h,calls=1/1h,new_tables=1/1h,tables=1";
    let server = Launch::new("serve", &database)
        .flag("limit", limits)
        .start()
        .await;
    let backend = Backend::of(&database, &server).await;
    let players = backend.players(8).await;
    for _ in 0..3 {
        backend.open_hearts(&players[..4], "", "600s").await;
        backend.ok("LobbyService/ListGames", json!({})).await;
    }
    let guess = backend.bearing(&format!("crs_{}", "A".repeat(43)));
    assert_eq!(
        guess.refusal("ListKeys", json!({})).await,
        "ERROR_AUTHORIZATION"
    );
    assert_eq!(
        guess.refusal("ListKeys", json!({})).await,
        "ERROR_RATE_LIMITED"
    );
    backend.ok("ListKeys", json!({})).await;
}

#[tokio::test]
async fn an_admin_port_takes_the_service_and_the_console_off_the_public_one() {
    let (database, port) = (Database::sqlite(), Port::reserve());
    let server = serve(&database)
        .flag("admin-listen", port.address)
        .start()
        .await;
    let public = Backend::of(&database, &server).await;
    let private = Backend::with_key(&format!("http://{}", port.address), &public.key);
    assert_eq!(
        public.refusal("ListKeys", json!({})).await,
        "ERROR_FORBIDDEN"
    );
    private.ok("ListKeys", json!({})).await;
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    for path in ["/console", "/console/", "//console/index.html"] {
        let status = async |url: &str| {
            http.get(format!("{url}{path}"))
                .send()
                .await
                .unwrap()
                .status()
        };
        assert_eq!(status(&public.url).await, 404, "{path}");
    }
}
