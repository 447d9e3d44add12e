//! Creating tables, and taking and leaving their slots.

use croupier_proto::{
    PlayerId, Reason, Refusal, TableId,
    link::{BotInSlot, Join, NewTable, Player, call::Request, reply::Answer},
    v1::{
        AddBotRequest, AddBotResponse, BotLevel, CreateTableRequest, CreateTableResponse,
        JoinTableRequest, JoinTableResponse, TableInfo,
    },
};

use super::{Tables, check_id, fresh_key, idempotency_key, terms, unexpected};
use crate::{auth::Caller, games, text};

const MAX_STAKE: i64 = 1_000_000_000;
const MAX_TABLE_NAME_CHARS: usize = 64;
const MAX_OPTIONS_BYTES: usize = 4096;

impl Tables {
    /// Checks what a lobby can, and fills in the defaults.
    pub fn new_table(&self, request: CreateTableRequest) -> Result<NewTable, Refusal> {
        if request.options_json.len() > MAX_OPTIONS_BYTES {
            return Err(Refusal::invalid(
                "options_json",
                format_args!("must be at most {MAX_OPTIONS_BYTES} bytes long"),
            ));
        }
        if !(0..=MAX_STAKE).contains(&request.stake) {
            return Err(Refusal::invalid(
                "stake",
                format_args!("must be from 0 to {MAX_STAKE}"),
            ));
        }
        Ok(NewTable {
            game: games::find(&self.engines, &request.game)?.game,
            table_name: text::line("table_name", &request.table_name, MAX_TABLE_NAME_CHARS)?,
            slot_count: request.slot_count,
            options_json: request.options_json,
            private: request.private,
            stake: request.stake,
            ..terms::times(
                request.turn_time,
                request.pace,
                request.clock,
                request.on_timeout,
            )?
        })
    }

    /// For a table that has its players, and no creator.
    pub async fn open(&self, table_id: TableId, new: NewTable) -> Result<TableInfo, Refusal> {
        let answer = self
            .call(table_id, None, None, Request::Create(Box::new(new)))
            .await;
        match answer.map_err(without_table)? {
            Answer::Snapshot(snapshot) => Ok(*snapshot.info.ok_or_else(unexpected)?),
            _ => Err(unexpected()),
        }
    }

    pub async fn create(
        &self,
        caller: &Caller,
        request: CreateTableRequest,
    ) -> Result<CreateTableResponse, Refusal> {
        let new = self.new_table(request.clone())?;
        self.words.check("table_name", &new.table_name)?;
        // The id follows from the request, so a retry finds the table that the first try made.
        let player_id = caller.player_id();
        let table_id =
            TableId::from_random(idempotency_key("CreateTable", player_id, &request.request_id)?.0);
        self.limits
            .another_table(&self.store, caller, Some(table_id))
            .await?;
        let game = new.game.clone();
        let answer = self
            .call(
                table_id,
                Some(player_id),
                None,
                Request::Create(Box::new(new)),
            )
            .await;
        let Answer::Snapshot(snapshot) = answer.map_err(without_table)? else {
            return Err(unexpected());
        };
        let taken = || Refusal::invalid("request_id", "belongs to another table: choose a new one");
        let table = snapshot
            .info
            .filter(|info| info.creator_id == player_id.0 && info.game == game)
            .ok_or_else(taken)?;
        Ok(CreateTableResponse {
            invite_code: table.invite_code.clone(),
            table: Some(*table),
        })
    }

    pub async fn join(
        &self,
        caller: &Caller,
        request: JoinTableRequest,
    ) -> Result<JoinTableResponse, Refusal> {
        let JoinTableRequest {
            table_id,
            invite_code,
            slot_index: wanted,
            setup_json,
        } = request;
        let table_id = TableId(table_id);
        check_id("invite_code", &invite_code)?;
        terms::check_setup(&setup_json)?;
        let join = Request::Join(Join {
            player: Some(Player {
                setup_json,
                ..caller.player()
            }),
            invite_code,
            slot_index: wanted,
        });
        let (tables, caller) = (self.clone(), caller.clone());
        // The engine goes on if the client hangs up, so the permit must too.
        let joining = tokio::spawn(async move {
            let (limits, store) = (&tables.limits, &tables.store);
            let mut permit = limits.another_seat(store, &caller, Some(table_id)).await?;
            let answer = tables.sit_down(table_id, caller.player_id(), join).await;
            // A join that got no answer may still take effect.
            if !matches!(&answer, Err(refusal) if refusal.reason == Reason::Unavailable) {
                permit.release(store).await;
            }
            answer
        });
        let stopped = |_| Refusal::unavailable("the join was interrupted; try again");
        Ok(JoinTableResponse {
            slot_index: slot_index(joining.await.map_err(stopped)??)?,
        })
    }

    async fn sit_down(
        &self,
        table_id: TableId,
        player_id: PlayerId,
        join: Request,
    ) -> Result<Answer, Refusal> {
        let ask = || self.call(table_id, Some(player_id), Some(fresh_key()), join.clone());
        match ask().await {
            Err(refusal) if refusal.reason == Reason::NoChips => {
                self.collect_winnings().await?;
                ask().await
            }
            answer => answer,
        }
    }

    /// A stake may be the winnings of a game that has only just ended.
    pub(super) async fn collect_winnings(&self) -> Result<(), Refusal> {
        match self.settlement.catch_up().await? {
            true => Ok(()),
            false => Err(Refusal::unavailable(
                "the database is busy; try again shortly",
            )),
        }
    }

    pub async fn add_bot(
        &self,
        caller: &Caller,
        request: AddBotRequest,
    ) -> Result<AddBotResponse, Refusal> {
        BotLevel::try_from(request.level)
            .map_err(|_| Refusal::invalid("level", "is not a BotLevel"))?;
        let key = idempotency_key("AddBot", caller.player_id(), &request.request_id)?;
        let level = request.level;
        let add_bot = match request.slot_index {
            Some(slot_index) => Request::AddBotInSlot(BotInSlot { level, slot_index }),
            None => Request::AddBot(level),
        };
        let answer = self
            .call(
                TableId(request.table_id),
                Some(caller.player_id()),
                Some(key),
                add_bot,
            )
            .await?;
        Ok(AddBotResponse {
            slot_index: slot_index(answer)?,
        })
    }
}

/// A table that was refused does not exist, so its id would only mislead.
pub fn without_table(mut refusal: Refusal) -> Refusal {
    if refusal.reason != Reason::Unavailable {
        refusal.metadata.remove("table_id");
    }
    refusal
}

fn slot_index(answer: Answer) -> Result<u32, Refusal> {
    match answer {
        Answer::SlotIndex(slot_index) => Ok(slot_index),
        _ => Err(unexpected()),
    }
}
