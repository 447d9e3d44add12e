//! A server for comparing bots, on which a table's creator chooses the deal. Never run it for
//! players: whoever knows the options knows the cards.

use std::process::ExitCode;
use std::sync::Arc;

use croupier::rules::logic::Outline;
use croupier::rules::prelude::{Deserialize, SeedableRng};
use croupier::rules::scripts::Book;
use croupier::rules::{BadOption, Catalog, Event, LoadError, Match, Rng, Rules, Schemas};

/// OpenSpiel's Hearts.
const ONE_HAND: &str = r#"{"max_hands": 1, "queen_breaks_hearts": true}"#;

/// One hand of Hearts, dealt by the option `deal`.
struct Duplicate(Arc<dyn Rules>);

fn deal(options_json: &str) -> Result<u64, BadOption> {
    #[derive(Deserialize)]
    struct Options {
        deal: u64,
    }
    let options = serde_json::from_str::<Options>(options_json);
    Ok(options.map_err(|error| BadOption::new("deal", error))?.deal)
}

impl Rules for Duplicate {
    fn outline(&self) -> Outline<'_> {
        Outline {
            name: "duplicate_hearts",
            ..self.0.outline()
        }
    }

    fn check_options(&self, options_json: &str, _: usize) -> Result<(), BadOption> {
        deal(options_json).map(drop)
    }

    fn start_with(
        &self,
        options_json: &str,
        slots: usize,
        _: &[String],
        _: &mut Rng,
        events: &mut Vec<Event>,
    ) -> Result<Box<dyn Match>, BadOption> {
        let rng = &mut Rng::seed_from_u64(deal(options_json)?);
        self.0.start(ONE_HAND, slots, rng, events)
    }

    fn team(&self, slot: usize, slots: usize) -> Option<usize> {
        self.0.team(slot, slots)
    }

    fn check_setup(&self, _: &str, slots: usize, setup_json: &str) -> Result<(), String> {
        self.0.check_setup(ONE_HAND, slots, setup_json)
    }

    fn schemas(&self) -> Schemas {
        self.0.schemas()
    }

    fn mermaid(&self) -> String {
        self.0.mermaid()
    }

    fn scripts(&self) -> Option<&Book> {
        None
    }

    fn is_tutorial(&self, _: &str, _: usize) -> bool {
        false
    }

    fn load(&self, json: &[u8]) -> Result<Box<dyn Match>, LoadError> {
        self.0.load(json)
    }
}

fn main() -> ExitCode {
    let hearts = croupier::games::catalog().get("hearts");
    let duplicate = Duplicate(hearts.expect("Hearts is shipped"));
    croupier::run(Catalog::new().with_rules(Arc::new(duplicate)))
}
