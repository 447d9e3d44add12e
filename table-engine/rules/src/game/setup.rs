//! A seat's own setup: a private input that each player brings, such as a deck.

use schemars::{JsonSchema, schema_for};
use serde::{Serialize, de::DeserializeOwned};

use crate::context::to_json;
use crate::{Game, Rng, Slot};

/// What each player brings to a table of `G`, as JSON. The server shows it to nobody.
pub trait SeatSetup<G: Game>: Serialize + DeserializeOwned + JsonSchema {
    /// The setup of a bot, and of a player who brings none.
    fn standard(options: &G::Options, rng: &mut Rng) -> Self;

    /// Checks what the setup's type cannot. The error is shown to the setup's player.
    fn check(&self, _options: &G::Options) -> Result<(), String> {
        Ok(())
    }

    /// Puts it into the state. It runs for each slot in turn, between [`Game::new`] and the first
    /// stage.
    fn apply(self, game: &mut G, slot: Slot, rng: &mut Rng);
}

/// A [`SeatSetup`] with its type hidden. Made by [`seat_setup`].
pub struct AnySeatSetup<G: Game> {
    pub(crate) schema: fn() -> String,
    pub(crate) standard: fn(&G::Options, &mut Rng) -> String,
    pub(crate) check: fn(&str, &G::Options) -> Result<(), String>,
    pub(crate) apply: fn(&str, &mut G, Slot, &mut Rng),
}

/// Gives a game setups: `const SETUP: Option<AnySeatSetup<Self>> = seat_setup::<Self, Deck>();`
pub const fn seat_setup<G: Game, S: SeatSetup<G>>() -> Option<AnySeatSetup<G>> {
    Some(AnySeatSetup {
        schema: || to_json(&schema_for!(S)),
        standard: |options, rng| to_json(&S::standard(options, rng)),
        check: |json, options| parse::<S>(json)?.check(options),
        // The error is left out, since it may quote the setup.
        apply: |json, game, slot, rng| match parse::<S>(json) {
            Ok(setup) => setup.apply(game, slot, rng),
            Err(_) => panic!("a setup does not read back from its own JSON"),
        },
    })
}

fn parse<S: DeserializeOwned>(json: &str) -> Result<S, String> {
    let value: serde_json::Value =
        serde_json::from_str(json).map_err(|error| format!("not JSON: {error}"))?;
    serde_path_to_error::deserialize(value).map_err(|error| error.to_string())
}
