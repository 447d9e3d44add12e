use super::*;

#[tokio::test]
async fn a_module_that_is_refused_changes_nothing() {
    let database = Database::sqlite();
    let server = serve(&database).start().await;
    let (backend, player) = (
        Backend::of(&database, &server).await,
        server.guest("Ada").await,
    );
    let module = publish(&backend, COUNTING).await;
    for rules in [
        String::new(),
        "export default {".into(),
        COUNTING.replace("state.count += STEP", "state.count = new Map()"),
        COUNTING.replace("\"counting\"", "\"hearts\""),
        format!("{COUNTING}//{}", "x".repeat(1 << 20)),
        "x".repeat(6 << 20),
    ] {
        let refusal = backend
            .refusal("PublishGame", json!({"rules": rules}))
            .await;
        assert_eq!(refusal, "ERROR_PARAM_INVALID");
    }
    assert_eq!(offered(&player).await.unwrap().module, module);
    assert_eq!(
        database.number("SELECT count(*) FROM game_modules").await,
        1
    );
    publish(
        &backend,
        &format!(
            "\u{feff}{}//{}",
            COUNTING.replace('\n', "\r\n"),
            "x".repeat(900_000)
        ),
    )
    .await;
    // The limits are those of the bundles, and not of their longer form in JSON.
    let lines = "\n".repeat(2 << 20);
    let request = json!({"rules": COUNTING, "source_map": lines, "page": lines});
    backend.ok("PublishGame", request).await;
}

#[tokio::test]
async fn an_exception_or_a_loop_costs_one_table_and_is_logged_with_its_line() {
    let database = Database::sqlite();
    let server = serve(&database).flag("game-cpu", "200ms").start().await;
    let (backend, player) = (
        Backend::of(&database, &server).await,
        server.guest("Ada").await,
    );
    // The server's check plays with the default options, and so does not meet the bugs.
    let members = "options: { bugs: { default: false } }, start: ({ options }) => ({ count: 0, ...options }),";
    let rules = with(members).replace("() => globalThis.hasBugs", "(view) => view.bugs");
    let rules = rules.replace(
        "{ shown: state.count }",
        "{ shown: state.count, bugs: state.bugs }",
    );
    // Each line of the bundle is the same line of rules.ts.
    let source_map =
        json!({"sources": ["rules.ts"], "mappings": format!("AAAA{}", ";AACA".repeat(40))});
    let request = json!({"rules": rules, "source_map": source_map.to_string()});
    backend.ok("PublishGame", request).await;

    // Prometheus would not see the first fault as an increase of a counter that was missing.
    let faults = r#"croupier_game_faults_total{game="counting",cause="panic"}"#;
    assert_eq!(server.metric(faults).await, 0.0);

    let sound = sit(&player).await;
    for (count, (verb, logged)) in (1..).zip([
        ("slip", "TypeError, at rules.ts:21"),
        ("spin", "it ran for too long, at rules.ts:2"),
    ]) {
        let request = table_of("counting", r#"{"bugs": true}"#);
        let table_id = seat(std::slice::from_ref(&player), request).await;
        refused(player.turn(table_id, &[verb], 0).await, "ERROR_GAME_STATE");
        assert_eq!(player.info(table_id).await.status(), TableStatus::Aborted);
        until(logged, async || server.log().contains(logged)).await;
        assert_eq!(add(&player, sound).await, count);
    }
}
