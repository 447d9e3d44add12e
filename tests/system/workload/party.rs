//! Four players and a spectator, who play one staked hand after another and note all they are told.
//! Every other party plays Spades, in teams and on time banks, and the rest Hearts.

use std::time::Duration;

use croupier_client::{Client, Feed, Notice, Protocol, Reason, Result, Server, TableMessage};
use futures_util::future::try_join_all;
use tokio::time::sleep;

use super::Progress;
use crate::{
    checker::record::{Acknowledged, Game, Viewer},
    harness::*,
};

const LONGEST_THOUGHT_MS: u64 = 80;
/// The slot that plays on a WebSocket.
const ON_WEBSOCKET: usize = 3;

pub struct Party {
    /// By slot, and then the spectator.
    pub clients: Vec<Client>,
    pub games: Vec<Game>,
    pub trouble: Option<String>,
    plays_spades: bool,
}

impl Party {
    /// Spreads the players over the lobbies.
    pub async fn gather(servers: &[Server], plays_spades: bool) -> Self {
        let mut clients = Vec::new();
        for (number, server) in servers.iter().cycle().take(5).enumerate() {
            let protocol = match number {
                ON_WEBSOCKET => Protocol::WebSocket,
                _ => Protocol::Grpc,
            };
            let server = server.clone().protocol(protocol);
            clients.push(until_some("a guest", async || server.guest("Guest").await.ok()).await);
        }
        Self {
            clients,
            games: Vec::new(),
            trouble: None,
            plays_spades,
        }
    }

    pub async fn play(&mut self, progress: &Progress) {
        while !progress.last_round.get() && self.trouble.is_none() {
            if let Err(error) = self.play_a_hand(progress).await {
                let table_id = self.games.last().map(|game| game.table_id);
                self.trouble = Some(format!("at or after table {table_id:?}: {error}"));
                progress.troubled.set(true);
            }
        }
    }

    async fn play_a_hand(&mut self, progress: &Progress) -> Result<()> {
        let (stake, has_teams) = (rand::random_range(1..=7), self.plays_spades);
        let request = if has_teams {
            banked_spades(stake)
        } else {
            staked_hearts(stake)
        };
        let table_id = self.clients[0].create_table(request).await?.table_id;
        let game = self.games.push_mut(Game {
            table_id,
            ..Default::default()
        });
        game.viewers
            .resize_with(self.clients.len(), Viewer::default);

        let seats = self.clients.iter().zip(&mut game.viewers).enumerate();
        let parts = seats.map(async |(number, (client, viewer))| {
            let mut seat = Seat {
                client,
                table_id,
                viewer,
                progress,
                has_teams,
            };
            if number == 4 {
                sit_and_leave(client).await?;
                return seat
                    .follow(client.follow_events([spectating(table_id)]), |_| None)
                    .await;
            }
            seat.viewer.slot = Some(client.join_table(table_id, "").await?);
            let from_start = [cursor(table_id, 0)];
            match number {
                0 | ON_WEBSOCKET => seat.play_on_one_stream().await,
                1 => {
                    let view =
                        |update: &NotifyUpdateResponse| Some(update.game_state.clone()?.view_json);
                    seat.follow(client.follow_updates(from_start), view).await
                }
                _ => {
                    seat.follow(client.follow_events(from_start), |_| None)
                        .await
                }
            }
        });
        try_join_all(parts).await.map(drop)
    }
}

/// One hand. The increment is longer than any run, so that the checker can count increments.
fn banked_spades(stake: i64) -> CreateTableRequest {
    CreateTableRequest {
        stake,
        clock: Some(Clock {
            bank: Some(time::duration(600_000)),
            increment: Some(time::duration(1_800_000)),
            per_turn: None,
        }),
        on_timeout: OnTimeout::Forfeit.into(),
        ..table_of("spades", r#"{"max_hands": 1}"#)
    }
}

/// Puts up a stake at a table of its own, and takes it back.
async fn sit_and_leave(client: &Client) -> Result<()> {
    let table_id = client.create_table(staked_hearts(3)).await?.table_id;
    client.join_table(table_id, "").await?;
    let leave = || async {
        client
            .lobby()
            .leave_table(LeaveTableRequest { table_id })
            .await
    };
    match client.retry(leave).await {
        Err(error) if error.reason() != Some(Reason::NotJoined) => Err(error),
        _ => Ok(()),
    }
}

struct Seat<'a> {
    client: &'a Client,
    table_id: i64,
    viewer: &'a mut Viewer,
    progress: &'a Progress,
    has_teams: bool,
}

impl Seat<'_> {
    async fn follow<M: TableMessage>(
        &mut self,
        mut feed: Feed<M>,
        view: fn(&M) -> Option<String>,
    ) -> Result<()> {
        let mut answered = 0;
        while let Some(message) = feed.next().await? {
            message.refusal().map_or(Ok(()), Err)?;
            self.viewer.events.extend_from_slice(message.events());
            self.viewer.see(view(&message), message.decision().cloned());
            if let Some(decision) = message.decision().filter(|d| d.decision_id > answered) {
                answered = decision.decision_id;
                let turn = self.think(decision.clone()).await?;
                let event = self.client.player_turn(turn.clone()).await?;
                self.note(turn, Some(event));
            }
        }
        Ok(())
    }

    async fn play_on_one_stream(&mut self) -> Result<()> {
        let mut play = self.client.play();
        play.follow(cursor(self.table_id, 0));
        while let Some(notice) = play.next().await? {
            match notice {
                Notice::Events(_, events) => self.viewer.events.extend(events),
                Notice::Decision(_, decision) => play.turn(self.think(decision).await?),
                Notice::Moved(turn) => self.note(turn, None),
                // The player has moved again since, so the move had been made: only its answer was lost.
                Notice::Refused(turn, refusal) if refusal.reason == Reason::StaleDecision => {
                    self.note(turn, None)
                }
                Notice::Refused(_, refusal) | Notice::Lost(_, refusal) => {
                    return Err(refusal.into());
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Now and then a player talks first, while the table cannot end.
    async fn think(&mut self, decision: GameDecision) -> Result<PlayerTurnRequest> {
        sleep(Duration::from_millis(rand::random_range(
            0..LONGEST_THOUGHT_MS,
        )))
        .await;
        if rand::random_ratio(1, 10) {
            let line = format!("Decision {}", decision.decision_id);
            let audience = if self.has_teams {
                Audience::Team
            } else {
                Audience::All
            };
            let request = SayRequest {
                table_id: self.table_id,
                text: line.clone(),
                request_id: rand::random::<u64>().to_string(),
                audience: audience.into(),
            };
            let say = || async { self.client.tables().say(request.clone()).await };
            self.client.retry(say).await?;
            self.viewer.lines.push(line);
        }
        self.client.random_turn(self.table_id, decision).await
    }

    fn note(&mut self, turn: PlayerTurnRequest, event: Option<Event>) {
        let keys = turn.r#move[1..].to_vec();
        self.viewer.moves.push(Acknowledged { keys, event });
        self.progress.moves.update(|moves| moves + 1);
    }
}
