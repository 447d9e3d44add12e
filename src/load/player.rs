use std::{collections::HashMap, sync::Arc};

use croupier_client::{Client, Feed, Notice, Result, TableMessage, v1};
use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::{
    sync::mpsc,
    task::JoinSet,
    time::{Instant, sleep_until},
};

use super::{
    options::{Style, Transport},
    table::Table,
    tally::Tally,
};

/// A task that plays each seat that it is given.
#[derive(Clone)]
pub struct Player {
    pub client: Client,
    pub style: Style,
    seats: mpsc::UnboundedSender<Seat>,
}

/// A player's part in one game. The next game starts when all have dropped theirs.
pub struct Seat {
    pub table: Arc<Table>,
    pub table_id: i64,
    pub _playing: mpsc::Sender<()>,
}

type Seats = mpsc::UnboundedReceiver<Seat>;

impl Player {
    pub fn start(client: Client, style: Style, tally: Arc<Tally>, tasks: &mut JoinSet<()>) -> Self {
        let (seats, given) = mpsc::unbounded_channel();
        let own = client.clone();
        match style.transport {
            Transport::Stream | Transport::Websocket => {
                tasks.spawn(play_on_stream(own, style, given, tally))
            }
            Transport::Unary => tasks.spawn(play_by_calls(
                own,
                style,
                given,
                tally,
                Client::follow_events,
            )),
            Transport::Web => tasks.spawn(play_by_calls(
                own,
                style,
                given,
                tally,
                Client::follow_updates,
            )),
        };
        Self {
            client,
            style,
            seats,
        }
    }

    pub fn give(&self, seat: Seat) {
        // The task is gone only once the run is over.
        let _ = self.seats.send(seat);
    }
}

async fn think(
    client: &Client,
    table_id: i64,
    decision: v1::GameDecision,
    due: Option<Instant>,
) -> Result<v1::PlayerTurnRequest> {
    if let Some(due) = due {
        sleep_until(due).await;
    }
    client.random_turn(table_id, decision).await
}

async fn play_by_calls<M: TableMessage>(
    client: Client,
    style: Style,
    mut seats: Seats,
    tally: Arc<Tally>,
    follow: fn(&Client, [v1::Cursor; 1]) -> Feed<M>,
) {
    while let Some(seat) = seats.recv().await {
        let mut feed = follow(&client, [style.cursor(seat.table_id)]);
        let mut answered = 0;
        while let Some(message) = tally.check(feed.next().await).flatten() {
            if let Some(refusal) = message.refusal() {
                tally.error(&refusal.into());
            }
            seat.table.told(message.events());
            let Some(decision) = message.decision() else {
                continue;
            };
            if decision.sleep {
                tally.slept();
                answered = 0;
                tally.check(client.wake_up(seat.table_id).await);
            } else if ![0, answered].contains(&decision.decision_id) {
                answered = decision.decision_id;
                tally.check(answer(&client, &seat, decision.clone()).await);
            }
        }
    }
}

async fn answer(client: &Client, seat: &Seat, decision: v1::GameDecision) -> Result<()> {
    let due = seat.table.offered(&decision);
    let turn = think(client, seat.table_id, decision, due).await?;
    if !seat.table.sending(&turn) {
        return Ok(());
    }
    let made = client.player_turn(turn.clone()).await;
    seat.table.answered(&turn.r#move, made.is_ok());
    made.map(drop)
}

async fn play_on_stream(client: Client, style: Style, mut given: Seats, tally: Arc<Tally>) {
    let mut play = client.play();
    let mut seats = HashMap::<i64, Seat>::new();
    // The moves that await a result, by table and decision. They are kept apart from `seats`, since
    // a result can come after its table's end.
    let mut sent = HashMap::new();
    let mut thinking = FuturesUnordered::new();
    loop {
        let notice = tokio::select! {
            biased;
            Some(turn) = thinking.next() => {
                if let Some::<v1::PlayerTurnRequest>(turn) = tally.check(turn)
                    && let Some(Seat { table, .. }) = seats.get(&turn.table_id)
                    && table.sending(&turn)
                {
                    sent.insert((turn.table_id, turn.decision_id), table.clone());
                    play.turn(turn);
                }
                continue;
            }
            Some(seat) = given.recv() => {
                play.follow(style.cursor(seat.table_id));
                seats.insert(seat.table_id, seat);
                continue;
            }
            Some(notice) = async { play.next().await.transpose() } => notice,
            else => return,
        };
        let mut answered = |turn: v1::PlayerTurnRequest, is_made| {
            if let Some(table) = sent.remove(&(turn.table_id, turn.decision_id)) {
                table.answered(&turn.r#move, is_made);
            }
        };
        match notice {
            Ok(Notice::Events(table_id, events)) => seats[&table_id].table.told(&events),
            Ok(Notice::Decision(table_id, decision)) => {
                let due = seats[&table_id].table.offered(&decision);
                thinking.push(think(&client, table_id, decision, due));
            }
            Ok(Notice::Moved(turn)) => answered(turn, true),
            Ok(Notice::Refused(turn, refusal)) => {
                answered(turn, false);
                tally.error(&refusal.into());
            }
            Ok(Notice::Asleep(table_id)) => {
                tally.slept();
                play.wake_up(table_id);
            }
            Ok(Notice::Ended(table_id, _)) => drop(seats.remove(&table_id)),
            Ok(Notice::Lost(table_id, refusal)) => {
                seats.remove(&table_id);
                tally.error(&refusal.into());
            }
            Ok(_) => {}
            Err(error) => {
                tally.error(&error);
                // Any other error, such as a dead ticket, would come again at once and for ever.
                if !error.is_outage() {
                    return;
                }
            }
        }
    }
}
