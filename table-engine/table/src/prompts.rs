//! The command builder and the list of moves, as clients get them.

use croupier_proto::{PlayerId, Refusal, v1};
use croupier_rules::{Label, MoveList, Prompt, Question};

use crate::Table;
use crate::moves::refusal;

const DEFAULT_LISTED: u32 = 1_000;
const MOST_LISTED: u32 = 10_000;

impl Table {
    /// The next question after `keys`. With none, a player who is not awaited gets their side moves.
    pub fn build_move(&self, player_id: PlayerId, keys: &[String]) -> Result<v1::Prompt, Refusal> {
        let slot = self.state.slot_of(player_id)?;
        match self.open_to(slot, keys) {
            Ok(game) => Ok(self.wire_prompt(game.prompt(slot, keys).map_err(refusal)?)),
            Err(refusal) if keys.is_empty() => self.side_prompt(slot).ok_or(refusal),
            Err(refusal) => Err(refusal),
        }
    }

    /// The player's moves, and then their side moves. A `limit` of 0 means 1,000, and none goes
    /// past 10,000.
    pub fn list_moves(
        &self,
        player_id: PlayerId,
        limit: u32,
    ) -> Result<v1::ListMovesResponse, Refusal> {
        let slot = self.state.slot_of(player_id)?;
        let limit = match limit {
            0 => DEFAULT_LISTED,
            limit => limit.min(MOST_LISTED),
        } as usize;
        let side = self.open_to_side_moves(slot);
        let side = side.map_or_else(MoveList::default, |game| game.side_moves(slot, limit));
        let own = match self.open_to(slot, &[]) {
            Ok(game) => game.list_moves(slot, limit).map_err(refusal)?,
            Err(refusal) if side.moves.is_empty() => return Err(refusal),
            Err(_) => MoveList::default(),
        };
        let count = own.moves.len() + side.moves.len();
        let moves = own.moves.into_iter().chain(side.moves).take(limit);
        Ok(v1::ListMovesResponse {
            moves: moves.map(|keys| v1::Move { keys }).collect(),
            truncated: own.truncated || side.truncated || count > limit,
        })
    }

    pub(crate) fn wire_prompt(&self, Prompt { keys, question }: Prompt) -> v1::Prompt {
        v1::Prompt {
            r#move: keys,
            question: question.map(|question| self.wire_question(question)),
        }
    }

    fn wire_question(&self, question: Question) -> v1::Question {
        let label = |label| match label {
            Label::Text(text) => text,
            Label::Player(slot) => self.player_name(slot).unwrap_or_else(|| slot.to_string()),
        };
        v1::Question {
            name: question.name.to_owned(),
            options: question.options,
            count: question.count as u32,
            last: question.last,
            numbers: question.numbers.map(|range| v1::NumberRange {
                min: *range.start(),
                max: *range.end(),
            }),
            text: question.text.map(|length| v1::TextLength {
                min_length: *length.start() as u32,
                max_length: *length.end() as u32,
            }),
            labels: question.labels.into_iter().map(label).collect(),
            amounts: question.amounts.map(|limits| v1::Amounts {
                min_total: *limits.total.start(),
                max_total: *limits.total.end(),
                max: limits.max,
            }),
        }
    }
}
