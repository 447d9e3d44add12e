//! A lobby's call, as an input to its table.

use croupier_proto::link::{Call, call::Request};
use croupier_proto::time::Millis;
use croupier_proto::v1::BotLevel;
use croupier_proto::{IdempotencyKey, PlayerId, Refusal, TableId};

use crate::{Effects, Input, Table};

impl Table {
    /// Carries out a call that may change the table. A rematch needs `new_table_id`.
    pub fn serve(
        &mut self,
        call: Call,
        new_table_id: Option<TableId>,
        now: Millis,
    ) -> Result<Effects, Refusal> {
        let input = call
            .request
            .and_then(|request| input(request, PlayerId(call.player_id), new_table_id));
        let unknown = || Refusal::unavailable("the table's engine is too old for this call");
        let key = IdempotencyKey::from_field(call.idempotency_key);
        self.apply(input.ok_or_else(unknown)?, key, now)
    }
}

fn input(request: Request, player_id: PlayerId, new_table_id: Option<TableId>) -> Option<Input> {
    Some(match request {
        Request::PlayerMove(made) => Input::Move {
            player_id,
            keys: made.keys,
            decision_id: made.decision_id,
        },
        Request::Join(join) => Input::Join {
            player: join.player.unwrap_or_default(),
            invite_code: join.invite_code,
            slot: join.slot_index,
        },
        Request::Leave(_) => Input::Leave { player_id },
        Request::AddBot(level) => Input::AddBot {
            player_id,
            level: BotLevel::try_from(level).ok()?,
            slot: None,
        },
        Request::AddBotInSlot(bot) => Input::AddBot {
            player_id,
            level: BotLevel::try_from(bot.level).ok()?,
            slot: Some(bot.slot_index),
        },
        Request::Start(_) => Input::Start { player_id },
        Request::Close(_) => Input::Close { player_id },
        Request::Dismiss(dismiss) => Input::Dismiss {
            player_id,
            for_good: dismiss.for_good,
        },
        Request::WithdrawRematch(id) => Input::WithdrawRematch {
            table_id: TableId(id),
        },
        Request::StopUnattended(_) => Input::StopUnattended,
        Request::WakeUp(_) => Input::WakeUp { player_id },
        Request::Resign(_) => Input::Resign { player_id },
        Request::Say(text) => Input::Say { player_id, text },
        Request::Abort(reason) => Input::Abort { reason },
        Request::Rematch(rematch) => Input::Rematch {
            player_id,
            table_id: new_table_id?,
            replaces: rematch.replaces.map(TableId),
        },
        Request::SayToTeam(_) => return None,
        Request::Create(_) | Request::Look(_) | Request::BuildMove(_) | Request::ListMoves(_) => {
            return None;
        }
    })
}
