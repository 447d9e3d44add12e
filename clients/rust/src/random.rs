//! Legal moves in any game, from prompts alone.

use rand::seq::{IndexedRandom, SliceRandom};

use crate::{Client, Result, v1};

impl Client {
    /// A random legal answer to an open decision. It calls BuildMove only while questions remain.
    pub async fn random_turn(
        &self,
        table_id: i64,
        decision: v1::GameDecision,
    ) -> Result<v1::PlayerTurnRequest> {
        let mut prompt = decision.prompt.unwrap_or_default();
        while let Some(question) = prompt.question.take() {
            if question.text.is_some() || question.amounts.is_some() {
                prompt.r#move = Box::pin(self.listed_move(table_id, &prompt.r#move)).await?;
                break;
            }
            prompt.r#move.extend(random_answer(&question));
            if !question.last {
                let r#move = prompt.r#move;
                let request = v1::BuildMoveRequest { table_id, r#move };
                let call = || async { self.tables().build_move(request.clone()).await };
                // Boxed, because most moves never get here and would still pay for its size.
                let built = Box::pin(self.retry_if(|error, _| error.may_pass(), call)).await?;
                prompt = built.prompt.unwrap_or_default();
            }
        }
        Ok(v1::PlayerTurnRequest {
            table_id,
            r#move: prompt.r#move,
            decision_id: decision.decision_id,
            ..Default::default()
        })
    }

    /// For a question without options to draw from: a listed move that begins most like `start`.
    async fn listed_move(&self, table_id: i64, start: &[String]) -> Result<Vec<String>> {
        let request = v1::ListMovesRequest { table_id, limit: 0 };
        let call = || async { self.tables().list_moves(request).await };
        let mut moves = self
            .retry_if(|error, _| error.may_pass(), call)
            .await?
            .moves;
        moves.shuffle(&mut rand::rng());
        let likeness = |keys: &[String]| keys.iter().zip(start).take_while(|(a, b)| a == b).count();
        let keys = moves.into_iter().map(|listed| listed.keys);
        Ok(keys.max_by_key(|keys| likeness(keys)).unwrap_or_default())
    }
}

fn random_answer(question: &v1::Question) -> Vec<String> {
    if let Some(range) = question.numbers {
        return vec![rand::random_range(range.min..=range.max).to_string()];
    }
    let count = question.count as usize;
    let chosen = question.options.sample(&mut rand::rng(), count);
    chosen.cloned().collect()
}
