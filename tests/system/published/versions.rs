use super::*;

on_both!(tables_follow_the_current_version_and_replays_keep_theirs);
on_postgres!(a_cluster_takes_a_game_without_a_restart_and_keeps_it_through_one);

const RENAMED: &str = "version: 2, start: () => ({ count: 0, bonus: 100 }), \
    view: (state) => ({ shown: state.count + state.bonus }),";

async fn replayed(player: &Player, table_id: i64) -> Vec<Value> {
    let mut views = Vec::new();
    for moved in of_type(&player.history(table_id).await, "moved") {
        let request = GetTableRequest {
            table_id,
            at_index: Some(moved.event_index),
            ..Default::default()
        };
        let state = player.get_table(request).await.unwrap().game_state.unwrap();
        views.push(json(&state.view_json)["shown"].take());
    }
    views
}

async fn tables_follow_the_current_version_and_replays_keep_theirs(database: Database) {
    let mut server = serve(&database).start().await;
    let (backend, player) = (
        Backend::of(&database, &server).await,
        server.guest("Ada").await,
    );
    let first = publish(&backend, COUNTING).await;
    let (ended, moving) = (sit(&player).await, sit(&player).await);
    player.play_out(ended).await;
    assert_eq!(add(&player, moving).await, 1);

    // A fix applies at once, and so does a new shape that comes with its upgrade.
    let fixed = publish(&backend, &COUNTING.replace("STEP = 1", "STEP = 2")).await;
    until_on(&player, moving, &fixed).await;
    assert_eq!(add(&player, moving).await, 3);
    let upgrade = "upgrade(saved) { saved.state.bonus = 10; return true },";
    let third = publish(&backend, &with(&format!("{RENAMED} {upgrade}"))).await;
    until_on(&player, moving, &third).await;
    assert_eq!(add(&player, moving).await, 14);

    // The version before cannot read that state, so this table stays, and new ones go back.
    let back = backend
        .ok("RollBackGame", json!({"game": " Counting "}))
        .await;
    assert_eq!(back["version"]["module"], fixed);
    let fresh = sit(&player).await;
    assert_eq!(player.info(fresh).await.module, fixed);
    server.restart().await;
    let player = player.at(&server.url());
    assert_eq!(
        (add(&player, fresh).await, add(&player, moving).await),
        (2.into(), 15.into())
    );

    assert_eq!(replayed(&player, ended).await, [1, 2, 3, 4, 5]);
    assert_eq!(replayed(&player, moving).await, [11, 13, 14, 15]);
    assert_eq!(player.info(ended).await.module, first);
    let rematch = player.rematch(ended).await.unwrap();
    until_on(&player, rematch, &fixed).await;

    let listed = backend.ok("ListGameVersions", json!({})).await;
    let listed = listed["versions"].as_array().unwrap().iter();
    let listed: Vec<_> = listed
        .map(|it| (it["number"].as_u64().unwrap(), it["current"] == true))
        .collect();
    assert_eq!(listed, [(3, false), (2, true), (1, false)]);
    assert_eq!(publish(&backend, COUNTING).await, first);
    for missing in [
        json!({"game": "counting", "number": 4}),
        json!({"game": "hearts"}),
    ] {
        assert_eq!(
            backend.refusal("RollBackGame", missing).await,
            "ERROR_PARAM_INVALID"
        );
    }
}

#[tokio::test]
async fn a_table_stays_on_its_version_if_the_new_one_fails_on_it() {
    let database = Database::sqlite();
    let server = serve(&database).flag("game-cpu", "200ms").start().await;
    let (backend, player) = (
        Backend::of(&database, &server).await,
        server.guest("Ada").await,
    );
    let first = publish(&backend, COUNTING).await;
    let table_id = sit(&player).await;
    // A table that has not begun can move to any version, and so shows when the engine has one.
    let waiting = player.create(table_of("counting", "")).await;
    let unraised =
        "start: () => ({ count: 0, log: [] }), view: (state) => ({ shown: state.log.length }),";
    for (count, members) in (1..).zip([
        RENAMED.to_owned(),
        unraised.to_owned(),
        // Nothing that only reads the state would notice this.
        "start: () => ({ count: 0, log: [] }),".to_owned(),
        format!("{RENAMED} upgrade() {{ throw new Error() }},"),
        format!("{RENAMED} upgrade: spin,"),
    ]) {
        let module = publish(&backend, &with(&members)).await;
        until_on(&player, waiting, &module).await;
        assert_eq!(add(&player, table_id).await, count, "{members}");
        assert_eq!(player.info(table_id).await.module, first);
    }
}

#[tokio::test]
async fn a_table_moves_if_play_has_removed_a_property_but_not_if_it_never_had_it() {
    let database = Database::sqlite();
    let server = serve(&database).start().await;
    let backend = Backend::of(&database, &server).await;
    let player = server.guest("Ada").await;
    let rules = |step: u32, pile: &str| {
        let rules = with(&format!("start: () => ({{ count: 0, piles: [{pile}] }}),"));
        let rules = rules.replace(
            "state.count += STEP;",
            "state.count += STEP; state.piles = [];",
        );
        rules.replace("STEP = 1", &format!("STEP = {step}"))
    };
    publish(&backend, &rules(1, "{ size: 1 }")).await;
    let table_id = sit(&player).await;
    let waiting = player.create(table_of("counting", "")).await;
    assert_eq!(add(&player, table_id).await, 1);

    for (step, pile, count) in [(2, "{ size: 1 }", 3), (3, "{ size: 1, owner: 0 }", 5)] {
        let module = publish(&backend, &rules(step, pile)).await;
        until_on(&player, waiting, &module).await;
        assert_eq!(add(&player, table_id).await, count, "{pile}");
    }
}

async fn a_cluster_takes_a_game_without_a_restart_and_keeps_it_through_one(database: Database) {
    let mut cluster = Cluster::start(&database, 2, 2).await;
    let backend = Backend::of(&database, &cluster.lobbies[0]).await;
    let player = cluster.lobbies[1].guest("Ada").await;
    let request = json!({"rules": COUNTING, "page": "export default { title: 'One' };"});
    backend.ok("PublishGame", request).await;
    let game = until_some("the other lobby to offer it", async || {
        offered(&player).await
    })
    .await;
    let table_id = sit(&player).await;
    let mut stream = player.follow_updates(vec![cursor(table_id, 0)]).await;
    assert_eq!(add(&player, table_id).await, 1);

    let fixed = publish(&backend, &COUNTING.replace("STEP = 1", "STEP = 2")).await;
    until(
        "a move to tell the open stream of the new version",
        async || {
            player
                .say(table_id, &time::now().to_string())
                .await
                .unwrap();
            let update = next(&mut stream).await.unwrap();
            update.game_info.is_some_and(|info| info.module == fixed)
        },
    )
    .await;
    let owner = cluster.owner_of(table_id).await;
    cluster.engines.remove(owner).kill();
    cluster.settle_engines().await;
    until("the table to be served", async || {
        player.table(table_id).await.is_ok()
    })
    .await;
    assert_eq!(add(&player, table_id).await, 3);

    // The old version's page is still there, for its replays.
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let page = async |path: &str| {
        http.get(format!("{}/{path}", cluster.lobbies[1].url()))
            .send()
            .await
            .unwrap()
    };
    assert!(
        page(&game.page_path)
            .await
            .text()
            .await
            .unwrap()
            .contains("One")
    );
    assert_eq!(
        page(&format!("games/{}.js", "0".repeat(32))).await.status(),
        404
    );
}
