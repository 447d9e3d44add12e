//! The tables of a fixture. Each that is in play waits for a person, so it stands still.

use serde_json::json;

use super::seen::GAMES;
use crate::harness::*;

const LONGEST_TURN_MS: i64 = 30 * 24 * 3_600_000;

pub struct Scenes {
    /// Four. The first creates every table.
    people: Vec<Player>,
    pub table_ids: Vec<i64>,
}

/// A short game, and how many play it.
fn short(game: &str, name: &str) -> (CreateTableRequest, usize) {
    let (options, slots) = match game {
        "hearts" => (r#"{"max_hands": 1}"#, 4),
        "dice" => (r#"{"max_rounds": 4}"#, 3),
        _ => ("", 2),
    };
    let request = CreateTableRequest {
        table_name: format!("{game}, {name}"),
        slot_count: slots as u32,
        turn_time: Some(time::duration(LONGEST_TURN_MS)),
        ..table_of(game, options)
    };
    (request, slots)
}

impl Scenes {
    pub fn new(people: &[Player]) -> Self {
        Self {
            people: people.to_vec(),
            table_ids: Vec::new(),
        }
    }

    async fn seat(&mut self, people: usize, request: CreateTableRequest) -> i64 {
        let created = self.people[0].create_table(request).await.unwrap();
        let table_id = created.table.unwrap().table_id;
        for player in &self.people[..people] {
            let request = JoinTableRequest {
                table_id,
                invite_code: created.invite_code.clone(),
                ..Default::default()
            };
            player.join_table(request).await.unwrap();
        }
        self.table_ids.push(table_id);
        table_id
    }

    async fn add_bots(&self, table_id: i64, levels: &[BotLevel]) {
        for &level in levels {
            self.people[0].add_bot(table_id, level).await.unwrap();
        }
    }

    /// Waits until no AI has a decision. Gives a person who has one.
    async fn mover(&self, table_id: i64) -> &Player {
        until_some("the table to wait for people alone", async || {
            let table = self.people[0].table(table_id).await.unwrap();
            let (slots, state) = (table.game_info?.slots, table.game_state?);
            let awaited = state.current_slots.iter().map(|&slot| {
                let slot = &slots[slot as usize];
                let mut awake = self.people.iter().filter(|_| !slot.sleep);
                awake.find(|person| Some(person.id) == slot.player_id)
            });
            awaited.collect::<Option<Vec<_>>>()?.first().copied()
        })
        .await
    }

    async fn make_moves(&self, table_id: i64, count: usize) {
        for _ in 0..count {
            self.mover(table_id).await.make_a_move(table_id).await;
        }
        self.mover(table_id).await;
    }

    pub async fn ended(&mut self, database: &Database) {
        for game in GAMES {
            let (request, slots) = short(game, "finished for a stake");
            let table_id = self.seat(slots, staked(10, request)).await;
            self.people[1].say(table_id, "Удачи всем!").await.unwrap();
            play_out(&self.people[..slots], table_id).await;
        }
        let rematch = self.people[0].rematch(self.table_ids[1]).await;
        self.table_ids.push(rematch.unwrap());

        let table_id = self.seat(4, staked(25, short("hearts", "aborted").0)).await;
        self.make_moves(table_id, 6).await;
        abort(database, table_id).await;
    }

    pub async fn waiting(&mut self) {
        self.seat(2, staked(7, short("hearts", "waiting").0)).await;
        let (mut request, _) = short("backgammon", "waiting in private");
        request.private = true;
        self.seat(1, request).await;
        let table_id = self.seat(1, short("dice", "waiting").0).await;
        self.add_bots(table_id, &[BotLevel::Simple]).await;
    }

    pub async fn in_play(&mut self) {
        for game in GAMES {
            let (mut request, slots) = short(game, "in play for a stake");
            // A match, so that a double that is refused cannot end it.
            if game == "backgammon" {
                request.options_json = r#"{"target_score": 3}"#.into();
            }
            request.private = game == "dice";
            let table_id = self.seat(slots, staked(15, request)).await;
            let moves = if game == "hearts" { 10 } else { 3 };
            self.make_moves(table_id, moves).await;
        }
    }

    /// A finished table on a TypeScript game's first version, and one in play on its second.
    pub async fn published(&mut self, backend: &Backend) {
        for (name, step, moves) in [("finished", "1", 5), ("in play", "3", 2)] {
            let rules = include_str!("../published/counting.js");
            let rules = rules.replace("STEP = 1", &format!("STEP = {step}"));
            backend.ok("PublishGame", json!({"rules": rules})).await;
            let (mut request, _) = short("counting", name);
            request.slot_count = 1;
            let table_id = self.seat(1, request).await;
            for _ in 0..moves {
                self.people[0].make_a_move(table_id).await;
            }
        }
    }

    pub async fn with_banks(&mut self) {
        let clock = Some(Clock {
            bank: Some(time::duration(3_600_000)),
            ..Default::default()
        });
        let (mut request, _) = short("spades", "with a line to a partner");
        (request.slot_count, request.clock, request.turn_time) = (4, clock, None);
        request.options_json = r#"{"max_hands": 1}"#.into();
        let table_id = self.seat(4, staked(20, request)).await;
        self.make_moves(table_id, 7).await;
        let line = SayRequest {
            table_id,
            text: "Lead a spade".into(),
            audience: Audience::Team.into(),
            ..Default::default()
        };
        self.people[2].tables().say(line).await.unwrap();

        let (mut request, _) = short("chess", "with a draw on offer");
        (request.clock, request.turn_time) = (clock, None);
        request.options_json = json!({"position": "4k2r/8/8/8/8/8/8/R3K3 w - - 80 60"}).to_string();
        let table_id = self.seat(2, request).await;
        self.make_moves(table_id, 2).await;
        let offer = self.people[0].turn(table_id, &["offer_draw"], 0).await;
        offer.unwrap();
    }

    /// The first person blocks and reports the second, whose chat they have had.
    pub async fn quarrel(&self, backend: &Backend) {
        let (player_id, table_id) = (self.people[1].id, self.table_ids[0]);
        let first = backend.bearing(&self.people[0].ticket);
        let report =
            json!({"player_id": player_id, "table_id": table_id, "reason": "Too cheerful"});
        first.ok("LobbyService/ReportPlayer", report).await;
        let block = json!({"player_id": player_id, "blocked": true});
        first.ok("LobbyService/BlockPlayer", block).await;
        let grant = json!({"player_id": player_id, "chips": 5, "request_id": "amends"});
        backend.ok("GrantChips", grant).await;
    }

    pub async fn eventful(&mut self) {
        let table_id = self.seat(4, short("hearts", "two passes sealed").0).await;
        self.make_moves(table_id, 2).await;

        let table_id = self.seat(3, short("hearts", "asleep and resigned").0).await;
        self.add_bots(table_id, &[BotLevel::Random]).await;
        self.people[1].leave(table_id).await.unwrap();
        self.people[2].resign(table_id).await.unwrap();
        self.make_moves(table_id, 3).await;
        self.people[0].say(table_id, "Anybody?").await.unwrap();

        let levels = [BotLevel::Random, BotLevel::Simple, BotLevel::Strong];
        let table_id = self.seat(1, short("hearts", "with bots").0).await;
        self.add_bots(table_id, &levels).await;
        self.make_moves(table_id, 9).await;

        for name in ["tutorial finished", "tutorial under way"] {
            let (mut request, _) = short("hearts", name);
            request.options_json = r#"{"tutorial": true, "max_hands": 1}"#.into();
            let table_id = self.seat(1, request).await;
            self.add_bots(table_id, &[BotLevel::Simple; 3]).await;
            self.make_moves(table_id, 2).await;
            if name.ends_with("finished") {
                self.people[0].play_out(table_id).await;
            }
        }
    }
}

fn staked(stake: i64, request: CreateTableRequest) -> CreateTableRequest {
    CreateTableRequest { stake, ..request }
}
