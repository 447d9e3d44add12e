//! A lobby's call, as an input to its table.

use croupier_proto::link::{Call, call::Request};
use croupier_proto::time::Millis;
use croupier_proto::v1::BotLevel;
use croupier_proto::{ERASED_NAME, IdempotencyKey, PlayerId, Reason, Refusal, TableId};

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
        match input.ok_or_else(unknown)? {
            line @ (Input::Say { player_id, .. } | Input::SayToTeam { player_id, .. }) => {
                self.chat(player_id, line, key, now)
            }
            input => self.apply(input, key, now),
        }
    }

    /// Marks the line as its player's, for those who have blocked them.
    fn chat(
        &mut self,
        player_id: PlayerId,
        line: Input,
        key: Option<IdempotencyKey>,
        now: Millis,
    ) -> Result<Effects, Refusal> {
        let slot = self.state.slot_of(player_id)?;
        // A lobby that has not yet heard of an erasure must not undo it.
        if (self.state.seats[slot].person.as_ref()).is_some_and(|person| person.name == ERASED_NAME)
        {
            return Err(Refusal::new(Reason::Forbidden, "this player is deleted"));
        }
        let mut effects = self.apply(line, key, now)?;
        let events = effects.step.iter_mut().flat_map(|step| &mut step.events);
        for event in events.filter(|event| event.is_line() && event.slot_index == Some(slot as u32))
        {
            event.speaker_id = player_id.0;
        }
        Ok(effects)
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
        Request::SayToTeam(text) => Input::SayToTeam { player_id, text },
        Request::Create(_) | Request::Look(_) | Request::BuildMove(_) | Request::ListMoves(_) => {
            return None;
        }
        Request::Erase(_) | Request::ReadState(_) => return None,
    })
}
