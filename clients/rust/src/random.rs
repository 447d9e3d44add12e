//! Legal moves in any game, from prompts alone.

use rand::seq::IndexedRandom;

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
}

fn random_answer(question: &v1::Question) -> Vec<String> {
    if let Some(range) = question.numbers {
        return vec![rand::random_range(range.min..=range.max).to_string()];
    }
    let count = question.count as usize;
    let chosen = question.options.sample(&mut rand::rng(), count);
    chosen.cloned().collect()
}
