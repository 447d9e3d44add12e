//! The calls that are safe to retry, or can be made so.

use crate::{Client, Error, Reason, Result, v1};

/// Defines methods that send a request as it is until it is answered.
macro_rules! repeatable {
    ($($service:ident.$method:ident($request:ident) -> $response:ident;)*) => {$(
        #[doc = concat!("Sends a [`v1::", stringify!($request), "`], and again through an outage.")]
        pub async fn $method(&self, request: v1::$request) -> Result<v1::$response> {
            let request = &request;
            self.retry(|| async { self.$service().$method(request.to_owned()).await }).await
        }
    )*};
}

impl Client {
    repeatable! {
        lobby.get_player(GetPlayerRequest) -> GetPlayerResponse;
        lobby.update_player(UpdatePlayerRequest) -> UpdatePlayerResponse;
        lobby.list_games(ListGamesRequest) -> ListGamesResponse;
        lobby.get_tables(GetTablesRequest) -> GetTablesResponse;
        lobby.get_leaderboard(GetLeaderboardRequest) -> GetLeaderboardResponse;
        lobby.rematch(RematchRequest) -> RematchResponse;
        tables.get_table(GetTableRequest) -> GetTableResponse;
        tables.get_events(GetEventsRequest) -> GetEventsResponse;
        tables.get_update(GetUpdateRequest) -> GetUpdateResponse;
        tables.build_move(BuildMoveRequest) -> BuildMoveResponse;
        tables.list_moves(ListMovesRequest) -> ListMovesResponse;
    }

    /// Creates one table, however often it is retried. It does not seat the caller.
    pub async fn create_table(&self, mut request: v1::CreateTableRequest) -> Result<v1::TableInfo> {
        if request.request_id.is_empty() {
            request.request_id = request_id();
        }
        let call = || async { self.lobby().create_table(request.clone()).await };
        Ok(self.retry(call).await?.table.unwrap_or_default())
    }

    /// Takes a slot, or finds the one that the player has. A public table's invite code is empty.
    pub async fn join_table(&self, table_id: i64, invite_code: &str) -> Result<u32> {
        let request = v1::JoinTableRequest {
            table_id,
            invite_code: invite_code.to_owned(),
            ..Default::default()
        };
        let call = || async { self.lobby().join_table(request.clone()).await };
        match self.retry(call).await {
            Err(error) if error.reason() == Some(Reason::JoinedAlready) => {
                let request = v1::GetTableRequest {
                    table_id,
                    ..Default::default()
                };
                let info = self.get_table(request).await?.game_info.unwrap_or_default();
                info.slot_of(self.player_id()).ok_or(error)
            }
            joined => Ok(joined?.slot_index),
        }
    }

    /// Seats one built-in bot, and returns its slot.
    pub async fn add_bot(&self, table_id: i64, level: v1::BotLevel) -> Result<u32> {
        let request = v1::AddBotRequest {
            table_id,
            level: level.into(),
            request_id: request_id(),
            ..Default::default()
        };
        let call = || async { self.lobby().add_bot(request.clone()).await };
        Ok(self.retry(call).await?.slot_index)
    }

    /// Starts a private game against built-in bots that never pause, and returns the table's id.
    pub async fn sit_with_bots(&self, game: &str, level: v1::BotLevel) -> Result<i64> {
        let request = v1::CreateTableRequest {
            game: game.to_owned(),
            pace: Some(Default::default()),
            private: true,
            ..Default::default()
        };
        let table = self.create_table(request).await?;
        self.join_table(table.table_id, "").await?;
        for _ in 1..table.slot_count {
            self.add_bot(table.table_id, level).await?;
        }
        Ok(table.table_id)
    }

    /// Makes a move once, and returns the event that records it. It is tried only once if it has
    /// neither a `decision_id` nor a `request_id`.
    pub async fn player_turn(&self, turn: v1::PlayerTurnRequest) -> Result<v1::Event> {
        let is_safe = |error: &Error, _| error.may_pass() && is_safe_to_resend(&turn);
        let call = || async { self.tables().player_turn(turn.clone()).await };
        Ok(self
            .retry_if(is_safe, call)
            .await?
            .event
            .unwrap_or_default())
    }

    /// Takes the slot back from the AI, if the AI has it.
    pub async fn wake_up(&self, table_id: i64) -> Result<()> {
        let call = || async { self.tables().wake_up(v1::WakeUpRequest { table_id }).await };
        match self.retry(call).await {
            Err(error) if error.reason() != Some(Reason::NotSleeping) => Err(error),
            _ => Ok(()),
        }
    }

    /// Says a line once.
    pub async fn say(&self, table_id: i64, text: &str) -> Result<()> {
        let request = v1::SayRequest {
            table_id,
            text: text.to_owned(),
            request_id: request_id(),
            ..Default::default()
        };
        let call = || async { self.tables().say(request.clone()).await };
        self.retry(call).await.map(drop)
    }
}

/// Without either id, a second attempt could make a second move.
pub(crate) fn is_safe_to_resend(turn: &v1::PlayerTurnRequest) -> bool {
    turn.decision_id != 0 || !turn.request_id.is_empty()
}

fn request_id() -> String {
    format!("{:032x}", rand::random::<u128>())
}
