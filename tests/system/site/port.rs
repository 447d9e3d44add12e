use std::fs;

use croupier_proto::v1::UpdatePlayerRequest;
use futures_util::future::join_all;
use prost::Message;
use tempfile::TempDir;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};

use super::browser::{Browser, frame, header, verdict};
use crate::harness::*;

#[tokio::test]
async fn unreadable_and_oversized_requests_are_invalid_not_internal() {
    let server = serve(&Database::sqlite()).start().await;
    let (ann, browser) = (server.guest("Ann").await, Browser::at(server.url()));
    let huge = UpdatePlayerRequest {
        player_name: None,
        about: Some("x".repeat(70_000)),
    };
    let refusal = invalid(ann.lobby().update_player(huge.clone()).await, "request");
    assert_eq!(refusal.message, "request must be at most 65536 bytes long");
    refused(
        server.anonymous().lobby().update_player(huge).await,
        "ERROR_AUTHORIZATION",
    );

    let whole = frame(
        &UpdatePlayerRequest {
            player_name: Some("Ann".into()),
            about: None,
        }
        .encode_to_vec(),
    );
    let (cut_short, twice) = (whole[..7].to_vec(), whole.repeat(2));
    let (bad_text, compressed) = (frame(&[10, 1, 0xff]), vec![1, 0, 0, 0, 0]);
    let ticket = format!("bearer  {}", ann.ticket);
    let update = async |body| {
        verdict(
            browser
                .call("UpdatePlayer", &[("authorization", &ticket)], body)
                .await,
        )
        .await
    };
    for body in [
        vec![],
        frame(&[0xff; 9]),
        cut_short,
        twice,
        bad_text,
        compressed,
    ] {
        invalid(update(body).await, "request");
    }
    update(whole).await.unwrap();
}

#[tokio::test]
async fn a_refusal_is_counted_and_logged_under_its_request_id() {
    let server = serve(&Database::sqlite()).start().await;
    let browser = Browser::at(server.url());
    let given = browser.knock(&[("x-request-id", "from-the-proxy")]).await;
    assert_eq!(header(&given, "x-request-id"), "from-the-proxy");
    for response in [given, browser.knock(&[]).await] {
        let (log, request_id) = (server.log(), header(&response, "x-request-id"));
        let line = log.lines().find(|line| line.contains(request_id)).unwrap();
        assert!(
            line.contains("GetPlayer") && line.contains("ERROR_AUTHORIZATION"),
            "{line}"
        );
    }
    let series = r#"croupier_refusals_total{reason="ERROR_AUTHORIZATION"}"#;
    assert_eq!(server.metric(series).await, 2.0);
}

#[tokio::test]
async fn clients_that_stall_are_cut_off_and_quiet_streams_are_not() {
    let server = serve(&Database::sqlite()).start().await;
    let ann = server.guest("Ann").await;
    let _stream = ann.listen().await.unwrap();
    let no_body = "POST /croupier.v1.LobbyService/ListGames HTTP/1.1\r\nhost: a\r\n\
                   content-type: application/grpc-web\r\ncontent-length: 5\r\n\r\n";
    let openings = ["", "GET / HT", "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", no_body];
    let answers = openings.map(async |opening| {
        let (mut socket, mut answer) = (
            TcpStream::connect(server.address()).await.unwrap(),
            Vec::new(),
        );
        socket.write_all(opening.as_bytes()).await.unwrap();
        socket.read_to_end(&mut answer).await.unwrap();
        String::from_utf8_lossy(&answer).into_owned()
    });
    let answers = soon("the server to hang up", join_all(answers)).await;
    assert!(answers[3].contains("grpc-status: 3"), "{}", answers[3]);
    assert_eq!(server.metric("croupier_streams").await, 1.0);
}

#[tokio::test]
async fn tls_carries_grpc_and_grpc_web_and_makes_the_cookie_secure() {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let (folder, pem) = (TempDir::new().unwrap(), identity.cert.pem());
    let [cert, key] = ["cert.pem", "key.pem"].map(|file| folder.path().join(file));
    fs::write(&cert, &pem).unwrap();
    fs::write(&key, identity.signing_key.serialize_pem()).unwrap();
    let launch = serve(&Database::sqlite()).flag("tls-cert", cert.display());
    let mut server = launch.clone().flag("tls-key", key.display()).spawn();
    let url = format!("https://{}", server.address());
    assert!(server.greeting().await.contains(&url));

    let trusted = reqwest::Certificate::from_pem(pem.as_bytes()).unwrap();
    let browser = Browser::with(url.clone(), |http| http.tls_certs_only([trusted]));
    let signed_in = browser.sign_in(&[]).await;
    let cookie = header(&signed_in, "set-cookie");
    assert!(cookie.contains("; Secure"));
    let tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem));
    let ann = Player {
        id: 0,
        ticket: cookie.split(['=', ';']).nth(1).unwrap().to_owned(),
        url: url.clone(),
        channel: Endpoint::from_shared(url)
            .unwrap()
            .tls_config(tls)
            .unwrap()
            .connect_lazy(),
    };
    assert_eq!(ann.profile().await.player_name, "Ann");
    assert!(
        ann.at(&server.url()).knock().await.is_err(),
        "plain text gets nowhere"
    );
    server.terminate().await;

    let mut keyless = launch.flag("tls-key", cert.display()).spawn();
    assert!(!keyless.exit().await.success());
    assert!(
        keyless.log().contains("cannot read --tls-key"),
        "{}",
        keyless.log()
    );
}

#[tokio::test]
async fn a_renewed_certificate_is_shown_once_its_key_has_come_too() {
    let [old, new] =
        [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap());
    let folder = TempDir::new().unwrap();
    let [cert, key] = ["cert.pem", "key.pem"].map(|file| folder.path().join(file));
    fs::write(&cert, old.cert.pem()).unwrap();
    fs::write(&key, old.signing_key.serialize_pem()).unwrap();
    let launch = serve(&Database::sqlite()).flag("tls-cert", cert.display());
    let mut server = launch.flag("tls-key", key.display()).spawn();
    server.greeting().await;
    let shows = async |certificate: &rcgen::Certificate| {
        let trusted = reqwest::Certificate::from_der(certificate.der()).unwrap();
        let url = format!("https://{}", server.address());
        let browser = Browser::with(url, |http| http.tls_certs_only([trusted]));
        browser.http.get(&browser.url).send().await.is_ok()
    };
    assert!(shows(&old.cert).await);

    fs::write(&cert, new.cert.pem()).unwrap();
    until("the mismatch to be logged", async || {
        assert!(shows(&old.cert).await);
        server.log().contains("the old certificate stays in use")
    })
    .await;
    fs::write(&key, new.signing_key.serialize_pem()).unwrap();
    until("the new certificate", async || shows(&new.cert).await).await;
}

#[tokio::test]
async fn a_stream_ends_at_its_deadline_though_the_client_keeps_no_time() {
    let server = serve(&Database::sqlite()).start().await;
    let (ann, browser) = (server.guest("Ann").await, Browser::at(server.url()));
    let ticket = format!("Bearer {}", ann.ticket);
    let request = FindMatchRequest {
        game: "hearts".into(),
        ..Default::default()
    };
    let headers = [("authorization", &*ticket), ("grpc-timeout", "6S")];
    let response = browser
        .call("FindMatch", &headers, frame(&request.encode_to_vec()))
        .await;
    let body = soon("the deadline", response.bytes()).await.unwrap();
    assert!(
        String::from_utf8_lossy(&body).contains("grpc-status:4\r\n"),
        "{body:?}"
    );

    let headers = [("authorization", &*ticket), ("grpc-timeout", "99999999H")];
    verdict(browser.knock(&headers).await).await.unwrap();
}

#[tokio::test]
async fn a_call_ends_at_its_deadline_while_the_database_keeps_it_waiting() {
    let database = Database::sqlite();
    let server = serve(&database).start().await;
    let mut lock = database.connect().await;
    sqlx::raw_sql("BEGIN IMMEDIATE")
        .execute(&mut lock)
        .await
        .unwrap();
    let browser = Browser::at(server.url());
    let late = verdict(browser.sign_in(&[("grpc-timeout", "50m")]).await).await;
    assert_eq!(late.unwrap_err().code(), tonic::Code::DeadlineExceeded);
}

#[tokio::test]
async fn oversized_headers_are_refused() {
    let server = serve(&Database::sqlite()).start().await;
    let mut socket = TcpStream::connect(server.address()).await.unwrap();
    let request = format!(
        "GET / HTTP/1.1\r\nhost: a\r\nlong: {}",
        "x".repeat(64 * 1024)
    );
    socket.write_all(request.as_bytes()).await.unwrap();
    let mut status = [0; 12];
    soon("an answer", socket.read_exact(&mut status))
        .await
        .unwrap();
    assert_eq!(&status, b"HTTP/1.1 431");
}
