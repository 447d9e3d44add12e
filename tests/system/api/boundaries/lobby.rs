use super::*;

/// Sends a request that is sound but for one field.
macro_rules! vary {
    ($prober:ident, $player:ident.$method:ident($request:ident { $field:ident in $values:expr, ..$sound:expr })) => {
        for value in $values {
            #[allow(clippy::needless_update, reason = "some requests have one field")]
            let request = $request {
                $field: value.clone().into(),
                ..$sound
            };
            let label = (stringify!($method), stringify!($field), value);
            $prober.probe(label, $player.lobby().$method(request)).await;
        }
    };
}

pub async fn probe(prober: &mut Prober, server: &Process) {
    accounts(prober, server).await;
    let player = server.guest("Prober").await;
    lists(prober, &player).await;
    seats(prober, &player).await;
    matches(prober, &player).await;
}

async fn accounts(prober: &mut Prober, server: &Process) {
    let (visitor, guest) = (server.anonymous(), server.guest("Renamed").await);
    let register = || RegisterRequest {
        player_name: "Sound".into(),
        password: "sound password".into(),
    };
    let sign_in = || SignInRequest {
        player_name: "Sound".into(),
        password: "sound password".into(),
    };
    vary!(prober, visitor.sign_in_as_guest(SignInAsGuestRequest { player_name in texts(), ..Default::default() }));
    vary!(prober, visitor.register(RegisterRequest { player_name in texts(), ..register() }));
    vary!(prober, visitor.register(RegisterRequest { password in texts(), ..register() }));
    vary!(prober, visitor.sign_in(SignInRequest { player_name in texts(), ..sign_in() }));
    vary!(prober, visitor.sign_in(SignInRequest { password in texts(), ..sign_in() }));
    vary!(prober, visitor.sign_in_with_token(SignInWithTokenRequest { token in texts(), ..Default::default() }));
    vary!(prober, guest.get_player(GetPlayerRequest { player_id in IDS, ..Default::default() }));
    vary!(prober, guest.update_player(UpdatePlayerRequest { player_name in texts(), ..Default::default() }));
    vary!(prober, guest.update_player(UpdatePlayerRequest { about in texts(), ..Default::default() }));
    for ticket in [" ".to_owned(), "=".into(), "x".repeat(4000)] {
        let forger = Player {
            ticket,
            ..visitor.clone()
        };
        prober
            .probe(
                ("sign_out", &forger.ticket),
                forger.lobby().sign_out(SignOutRequest {}),
            )
            .await;
    }
}

async fn lists(prober: &mut Prober, player: &Player) {
    // Well-formed Base64 of several lengths, with the least and the greatest numbers in it.
    let tokens = || {
        let encoded = [11, 22, 32, 43]
            .into_iter()
            .flat_map(|n| ["A", "_", "f"].map(|c| c.repeat(n - 1) + "A"));
        texts().into_iter().chain(encoded)
    };
    for mine in [false, true] {
        let sound = || GetTablesRequest {
            mine,
            ..Default::default()
        };
        vary!(prober, player.get_tables(GetTablesRequest { game in texts(), ..sound() }));
        vary!(prober, player.get_tables(GetTablesRequest { status in ENUMS, ..sound() }));
        vary!(prober, player.get_tables(GetTablesRequest { page_size in SIZES, ..sound() }));
        vary!(prober, player.get_tables(GetTablesRequest { page_token in tokens(), ..sound() }));
    }
    let sound = || GetLeaderboardRequest {
        game: "hearts".into(),
        ..Default::default()
    };
    vary!(prober, player.get_leaderboard(GetLeaderboardRequest { game in texts(), ..sound() }));
    vary!(prober, player.get_leaderboard(GetLeaderboardRequest { page_size in SIZES, ..sound() }));
    vary!(prober, player.get_leaderboard(GetLeaderboardRequest { page_token in tokens(), ..sound() }));
}

async fn seats(prober: &mut Prober, player: &Player) {
    let odd = [
        "null",
        "[]",
        "[1]",
        "{}x",
        r#"{"\u0000": 1}"#,
        r#"{"\ud800": 1}"#,
        r#"{"max_hands": 1, "max_hands": 2}"#,
    ];
    let numbers =
        ["1e999", "1.5", "4294967296", "-0"].map(|n| format!(r#"{{"target_score": {n}}}"#));
    let nested = [200, 1500, 20_000].map(|depth| format!(r#"{{"max_hands":{}"#, "[".repeat(depth)));
    let long_key = format!(r#"{{"{}": 1}}"#, "k".repeat(3000));
    let options = texts()
        .into_iter()
        .chain(odd.map(String::from))
        .chain(numbers)
        .chain(nested)
        .chain([long_key]);
    vary!(prober, player.create_table(CreateTableRequest { options_json in options, ..hearts() }));
    vary!(prober, player.create_table(CreateTableRequest { game in texts(), ..hearts() }));
    vary!(prober, player.create_table(CreateTableRequest { table_name in texts(), ..hearts() }));
    vary!(prober, player.create_table(CreateTableRequest { request_id in texts(), ..hearts() }));
    vary!(prober, player.create_table(CreateTableRequest { slot_count in SIZES, ..table_of("dice", "") }));
    vary!(prober, player.create_table(CreateTableRequest { turn_time in durations(), ..hearts() }));
    vary!(prober, player.create_table(CreateTableRequest { pace in durations(), ..hearts() }));
    for stake in IDS {
        let join = async {
            let table = player.create_table(staked_hearts(stake)).await?.table;
            Ok(player.join(table.unwrap().table_id).await.is_ok())
        };
        prober.probe(("stake", stake), join).await;
    }

    let table_id = player
        .create(CreateTableRequest {
            slot_count: 8,
            ..table_of("dice", "")
        })
        .await;
    let add_bot = || AddBotRequest {
        table_id,
        ..Default::default()
    };
    let join = || JoinTableRequest {
        table_id,
        ..Default::default()
    };
    vary!(prober, player.add_bot(AddBotRequest { table_id in IDS, ..add_bot() }));
    vary!(prober, player.add_bot(AddBotRequest { level in ENUMS, ..add_bot() }));
    vary!(prober, player.add_bot(AddBotRequest { request_id in texts().split_off(8), ..add_bot() }));
    vary!(prober, player.join_table(JoinTableRequest { table_id in IDS, ..join() }));
    vary!(prober, player.join_table(JoinTableRequest { invite_code in texts(), ..join() }));
    vary!(prober, player.leave_table(LeaveTableRequest { table_id in IDS, ..Default::default() }));
    vary!(prober, player.rematch(RematchRequest { table_id in IDS, ..Default::default() }));
}

async fn matches(prober: &mut Prober, player: &Player) {
    let sound = || FindMatchRequest {
        game: "dice".into(),
        ..Default::default()
    };
    vary!(prober, player.find_match(FindMatchRequest { game in texts(), ..sound() }));
    vary!(prober, player.find_match(FindMatchRequest { slot_count in SIZES, ..sound() }));
    vary!(prober, player.find_match(FindMatchRequest { request_id in texts(), ..sound() }));
    // A short wait would start a game while later calls are being judged.
    let waits = durations()
        .into_iter()
        .filter(|wait| wait.is_some_and(|wait| !(0..=5).contains(&wait.seconds)));
    vary!(prober, player.find_match(FindMatchRequest { fill_after in waits, ..sound() }));
}
