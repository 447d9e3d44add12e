mod faults;
mod isolation;
mod rules;

use std::sync::Arc;

use croupier_rules::{Event, Match, MoveError, Rng, Rules, prelude::SeedableRng};
use croupier_sandbox::{Fault, Mode, Module, Source};

/// A game for one, whose move `go` runs `apply` on the state. `top` comes first, on line 1, and
/// `apply` is on line 4.
fn solo(top: &str, apply: &str) -> String {
    format!(
        "{top}
        export default {{ name: 'solo', slots: 1, start: () => ({{}}), view: (state) => state,
          score: () => 0, stages: {{ only: {{ next: ['finished'], awaits: () => 0, moves: {{ go: {{
            apply(state, slot, chosen, cx) {{ {apply} }},
        }} }} }} }} }};"
    )
}

fn load_in(code: &str, mode: Mode) -> Result<Module, Fault> {
    let source_map = "";
    Module::load(Source { code, source_map }, mode)
}

fn load(code: &str) -> Arc<dyn Rules> {
    load_in(code, Mode::Fast).unwrap().rules()
}

struct Table {
    game: Box<dyn Match>,
    rng: Rng,
    events: Vec<Event>,
}

impl Table {
    fn open(rules: &dyn Rules, seed: u64) -> Self {
        let (mut rng, mut events) = (Rng::seed_from_u64(seed), Vec::new());
        let game = rules.start("", *rules.slots().start(), &mut rng, &mut events);
        let game = game.unwrap();
        Self { game, rng, events }
    }

    fn play(&mut self, slot: usize, keys: &[&str]) -> Result<Vec<String>, MoveError> {
        let keys: Vec<String> = keys.iter().map(|&key| key.into()).collect();
        (self.game).play(slot, &keys, &mut self.rng, &mut self.events)
    }

    /// Gives the view after the move.
    fn go(&mut self) -> String {
        self.play(0, &["go"]).unwrap();
        self.game.view_json(Some(0))
    }
}
