use super::*;
use crate::{
    api::play::{Play, as_answer},
    harness::play_request::Request,
};

/// `player` has a pass to make at the table.
pub async fn probe(prober: &mut Prober, player: &Player, table_id: i64) {
    for id in IDS {
        prober
            .probe(("PlayerTurn", id), player.turn(id, &["pass"], 1))
            .await;
        prober
            .probe(("BuildMove", id), player.build_move(id, &["pass"]))
            .await;
        prober
            .probe(("ListMoves", id), player.list_moves(id, 0))
            .await;
        prober.probe(("WakeUp", id), player.wake_up(id)).await;
        prober.probe(("Resign", id), player.resign(id)).await;
        prober.probe(("Say", id), player.say(id, "hello")).await;
        let wake_up = Request::WakeUp(WakeUpRequest { table_id: id });
        prober
            .probe(("Play wake_up", id), play(player, Some(wake_up)))
            .await;
        prober
            .probe(
                ("Play unfollow", id),
                play(player, Some(Request::UnfollowTableId(id))),
            )
            .await;
        read(prober, player, ("table_id", id), cursor(id, 0)).await;
    }
    for index in INDEXES {
        prober
            .probe(
                ("decision_id", index),
                player.turn(table_id, &["pass"], index),
            )
            .await;
        read(
            prober,
            player,
            ("from_index", index),
            cursor(table_id, index),
        )
        .await;
    }
    for (seconds, nanos) in [(i64::MAX, i32::MAX), (i64::MIN, -1), (0, 0)] {
        for index in [0, 1] {
            let timed = Cursor {
                last_event_time: Some(time::Timestamp { seconds, nanos }),
                ..cursor(table_id, index)
            };
            read(prober, player, ("last_event_time", seconds, index), timed).await;
        }
    }
    for limit in SIZES {
        prober
            .probe(("limit", limit), player.list_moves(table_id, limit))
            .await;
    }

    let mut moves = vec![
        Vec::new(),
        vec![String::new(); 20_000],
        vec!["pass".to_owned(); 5000],
    ];
    for text in texts() {
        moves.extend([
            vec![text.clone()],
            vec!["pass".into(), text.clone(), text.clone(), text.clone()],
        ]);
        prober
            .probe(("text", &text), player.say(table_id, &text))
            .await;
        let say = SayRequest {
            table_id,
            text: "hello".into(),
            request_id: text.clone(),
            ..Default::default()
        };
        prober
            .probe(("Say request_id", &text), player.tables().say(say))
            .await;
        let with_code = Cursor {
            invite_code: text.clone(),
            ..spectating(table_id)
        };
        read(prober, player, ("invite_code", &text), with_code).await;
    }
    for keys in moves {
        prober
            .probe(("PlayerTurn", &keys), player.turn(table_id, &keys, 0))
            .await;
        prober
            .probe(("BuildMove", &keys), player.build_move(table_id, &keys))
            .await;
        let turn = PlayerTurnRequest {
            table_id,
            r#move: keys.clone(),
            decision_id: 0,
            ..Default::default()
        };
        prober
            .probe(
                ("Play turn", &keys),
                play(player, Some(Request::Turn(turn))),
            )
            .await;
    }

    prober
        .probe("an empty PlayRequest", play(player, None))
        .await;
    let distinct = (1..3000).map(|id| cursor(id, 0)).collect();
    for tables in [
        Vec::new(),
        vec![cursor(table_id, 0); 2],
        vec![cursor(table_id, 0); 3000],
        distinct,
    ] {
        prober
            .probe(("cursors", tables.len()), notify_events(player, tables))
            .await;
    }
}

/// Tries a cursor with each method that reads a table.
async fn read(prober: &mut Prober, player: &Player, label: impl std::fmt::Debug, cursor: Cursor) {
    let Cursor {
        table_id,
        from_index,
        spectate,
        ref invite_code,
        last_event_time,
        ..
    } = cursor;
    let (code, at_index) = (|| invite_code.clone(), Some(from_index));
    let request = GetTableRequest {
        table_id,
        spectate,
        invite_code: code(),
        at_index,
    };
    prober
        .probe(("GetTable", &label), player.get_table(request))
        .await;
    let request = GetEventsRequest {
        table_id,
        from_index,
        spectate,
        invite_code: code(),
        last_event_time,
    };
    prober
        .probe(("GetEvents", &label), player.get_events(request))
        .await;
    let request = GetUpdateRequest {
        table_id,
        from_index,
        spectate,
        invite_code: code(),
        last_event_time,
    };
    prober
        .probe(("GetUpdate", &label), player.get_update(request))
        .await;

    prober
        .probe(
            ("NotifyEvents", &label),
            notify_events(player, vec![cursor.clone()]),
        )
        .await;
    let notify_update = async {
        let request = NotifyUpdateRequest {
            tables: vec![cursor.clone()],
            mine: false,
            ..Default::default()
        };
        let first = player.notify_update(request).await?.message().await?;
        as_answer(first.and_then(|message| message.error))
    };
    prober.probe(("NotifyUpdate", &label), notify_update).await;
    prober
        .probe(
            ("Play follow", &label),
            play(player, Some(Request::Follow(cursor.clone()))),
        )
        .await;
}

async fn notify_events(player: &Player, tables: Vec<Cursor>) -> Answer<()> {
    let mut stream = player
        .notify_events(NotifyEventsRequest {
            tables,
            mine: false,
            ..Default::default()
        })
        .await?;
    as_answer(stream.message().await?.and_then(|message| message.error))
}

async fn play(player: &Player, request: Option<Request>) -> Answer<()> {
    Play::open(player).await.ask(request).await
}
