//! What a player does at a table.

use croupier_proto::{
    IdempotencyKey, Refusal, TableId,
    link::{Empty, MOVE_LIMITS, PlayerMove, call::Request, reply::Answer},
    v1::{
        Audience, BuildMoveRequest, BuildMoveResponse, ListMovesRequest, ListMovesResponse, Move,
        PlayerTurnRequest, PlayerTurnResponse, SayRequest, SayResponse,
    },
};
use futures_util::{FutureExt, TryFutureExt};

use super::{Tables, fresh_key, idempotency_key, unexpected};
use crate::{auth::Caller, text};

const MAX_KEYS: usize = MOVE_LIMITS.0;
const MAX_KEY_BYTES: usize = MOVE_LIMITS.1;
const MAX_SAY_CHARS: usize = 300;

fn check_keys(keys: &[String]) -> Result<(), Refusal> {
    if keys.len() > MAX_KEYS || keys.iter().any(|key| key.len() > MAX_KEY_BYTES) {
        let problem =
            format_args!("must have at most {MAX_KEYS} keys of at most {MAX_KEY_BYTES} bytes");
        return Err(Refusal::invalid("move", problem));
    }
    Ok(())
}

impl Tables {
    /// Only a move with a `request_id` has one. Its decision's id makes any other safe to retry.
    pub fn turn_key(
        caller: &Caller,
        request: &PlayerTurnRequest,
    ) -> Result<Option<IdempotencyKey>, Refusal> {
        let id = Some(&request.request_id).filter(|id| !id.is_empty());
        id.map(|id| idempotency_key("PlayerTurn", caller.player_id(), id))
            .transpose()
    }

    /// The move as the engine takes it, if it is well formed.
    pub fn player_move(request: PlayerTurnRequest) -> Result<PlayerMove, Refusal> {
        super::check_table_id(TableId(request.table_id))?;
        check_keys(&request.r#move)?;
        if request.r#move.is_empty() && request.decision_id == 0 {
            return Err(Refusal::invalid("move", "is required"));
        }
        Ok(PlayerMove {
            keys: request.r#move,
            decision_id: request.decision_id,
            omit_event: false,
        })
    }

    pub async fn turn(
        &self,
        caller: &Caller,
        request: PlayerTurnRequest,
    ) -> Result<PlayerTurnResponse, Refusal> {
        let table_id = TableId(request.table_id);
        let event = match self
            .call(
                table_id,
                Some(caller.player_id()),
                Self::turn_key(caller, &request)?,
                Request::PlayerMove(Self::player_move(request)?),
            )
            .await?
        {
            Answer::Moved(event) => event,
            Answer::Done(_) => return Ok(PlayerTurnResponse { event: None }),
            // Boxed, so that the common case does not carry a query's state.
            Answer::MovedBefore(index) => Box::pin(self.stored_move(table_id, index)).await?,
            _ => return Err(unexpected()),
        };
        Ok(PlayerTurnResponse { event: Some(event) })
    }

    /// The event that records a move, as the mover saw it.
    async fn stored_move(
        &self,
        table_id: TableId,
        index: u64,
    ) -> Result<croupier_proto::v1::Event, Refusal> {
        let event = self.store.events(table_id, index, 1).await?.pop();
        let event = event.ok_or_else(|| Refusal::no_such_table(table_id.0))?;
        Ok(event.seen_by(event.slot_index, index))
    }

    /// Queues the call at once, so that it keeps its place among a stream's requests.
    pub fn prompt(
        &self,
        caller: &Caller,
        request: BuildMoveRequest,
    ) -> Result<impl Future<Output = Result<BuildMoveResponse, Refusal>> + use<>, Refusal> {
        check_keys(&request.r#move)?;
        let prefix = Request::BuildMove(Move {
            keys: request.r#move,
        });
        let table_id = TableId(request.table_id);
        let call = self.submit(table_id, Some(caller.player_id()), None, prefix)?;
        Ok(call.map(|answer| match answer? {
            Answer::Prompt(prompt) => Ok(BuildMoveResponse {
                prompt: Some(*prompt),
            }),
            _ => Err(unexpected()),
        }))
    }

    pub async fn moves(
        &self,
        caller: &Caller,
        request: ListMovesRequest,
    ) -> Result<ListMovesResponse, Refusal> {
        match self
            .call(
                TableId(request.table_id),
                Some(caller.player_id()),
                None,
                Request::ListMoves(request.limit),
            )
            .await?
        {
            Answer::Moves(moves) => Ok(moves),
            _ => Err(unexpected()),
        }
    }

    /// For the calls that say only which table.
    pub async fn simply<T: Default>(
        &self,
        caller: &Caller,
        table_id: TableId,
        request: fn(Empty) -> Request,
    ) -> Result<T, Refusal> {
        self.call(
            table_id,
            Some(caller.player_id()),
            Some(fresh_key()),
            request(Empty {}),
        )
        .await?;
        Ok(T::default())
    }

    /// Queues the call at once, so that lines are said in the order sent.
    pub fn chat(
        &self,
        caller: &Caller,
        request: SayRequest,
    ) -> Result<impl Future<Output = Result<SayResponse, Refusal>> + use<>, Refusal> {
        self.limits.chat(caller)?;
        caller.require_voice()?;
        let line = self
            .words
            .mask(text::required_line("text", &request.text, MAX_SAY_CHARS)?);
        let key = idempotency_key("Say", caller.player_id(), &request.request_id)?;
        let say = match Audience::try_from(request.audience) {
            Ok(Audience::Unspecified | Audience::All) => Request::Say(line),
            Ok(Audience::Team) => Request::SayToTeam(line),
            Err(_) => return Err(Refusal::invalid("audience", "is not an Audience")),
        };
        let table_id = TableId(request.table_id);
        let call = self.submit(table_id, Some(caller.player_id()), Some(key), say)?;
        Ok(call.map_ok(|_| SayResponse {}))
    }
}
