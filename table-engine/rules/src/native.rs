//! The Rust traits as a [`Logic`].

use std::marker::PhantomData;

use schemars::{JsonSchema, generate::SchemaSettings, schema_for};

use crate::book::Book;
use crate::context::to_json;
use crate::game::{AnyMoves, options};
use crate::logic::{Choices, Logic, MoveSet, Outline, SavedJson, StageOutline, Weighing};
use crate::{
    Ask, Asked, Awaits, BadOption, Context, Event, Game, Next, Rng, Saved, Schemas, Slot, Slots,
};

/// The game `G`. It has no size, so that what `G` declares is known to the compiler.
pub struct Native<G>(PhantomData<fn() -> G>);

impl<G> Clone for Native<G> {
    fn clone(&self) -> Self {
        Self(PhantomData)
    }
}

impl<G: Game> Native<G> {
    pub(crate) const GAME: Self = Self(PhantomData);

    fn moves(of: MoveSet) -> &'static AnyMoves<G> {
        let stage = &G::STAGES[of.stage];
        match &stage.side {
            Some(side) if of.side => &side.moves,
            _ => &stage.moves,
        }
    }

    fn accepted(options_json: &str, slots: usize) -> G::Options {
        options::parse::<G>(options_json, slots).expect("the options have been checked")
    }
}

impl<G: Game> Logic for Native<G> {
    type State = G;
    type View = G::View;

    #[inline]
    fn outline(&self) -> Outline<'_> {
        Outline {
            name: G::NAME,
            slots: G::SLOTS,
            stage_count: G::STAGES.len(),
            version: G::VERSION,
            equal_slots: G::EQUAL_SLOTS,
            rated_after: G::RATED_AFTER,
            search: G::SEARCH,
            undo: G::UNDO,
            on_timeout: G::ON_TIMEOUT,
            has_setup: G::SETUP.is_some(),
        }
    }

    #[inline]
    fn stage(&self, stage: usize) -> StageOutline<'_> {
        G::STAGES[stage].outline
    }

    fn schemas(&self) -> Schemas {
        Schemas {
            options: to_json(&schema_for!(G::Options)),
            view: output_schema::<G::View>(),
            event: output_schema::<G::Event>(),
            setup: G::SETUP.map(|setup| (setup.schema)()).unwrap_or_default(),
        }
    }

    fn team(&self, slot: Slot, slots: usize) -> Option<usize> {
        G::team(slot, slots)
    }

    fn book(&self) -> Option<&Book> {
        G::scripts().map(|scripts| &scripts.book)
    }

    fn check_options(&self, options_json: &str, slots: usize) -> Result<(), BadOption> {
        options::parse::<G>(options_json, slots).map(drop)
    }

    fn is_tutorial(&self, options_json: &str, slots: usize) -> bool {
        let wanted = G::scripts().and_then(|scripts| scripts.wants_tutorial);
        wanted.is_some_and(|wanted| {
            options::parse::<G>(options_json, slots).is_ok_and(|o| wanted(&o))
        })
    }

    fn check_setup(&self, options_json: &str, slots: usize, json: &str) -> Result<(), String> {
        let setup = G::SETUP.expect("the game has setups");
        (setup.check)(json, &Self::accepted(options_json, slots))
    }

    fn standard_setup(&self, options_json: &str, slots: usize, rng: &mut Rng) -> String {
        let setup = G::SETUP.expect("the game has setups");
        (setup.standard)(&Self::accepted(options_json, slots), rng)
    }

    fn new_state(
        &self,
        options_json: &str,
        slots: usize,
        setups: &[String],
        rng: &mut Rng,
    ) -> Result<G, BadOption> {
        let mut game = G::new(options::parse::<G>(options_json, slots)?, slots, rng);
        if let Some(setup) = G::SETUP {
            for (slot, json) in setups.iter().enumerate() {
                (setup.apply)(json, &mut game, slot, rng);
            }
        }
        Ok(game)
    }

    fn upgrade(&self, json: &mut SavedJson) -> serde_json::Result<bool> {
        let mut saved = Saved {
            version: json.version,
            stage: json.stage.clone(),
            state: serde_json::from_str(json.state.get())?,
        };
        let is_upgraded = G::upgrade(&mut saved);
        json.stage = saved.stage;
        json.state = serde_json::value::to_raw_value(&saved.state)?;
        Ok(is_upgraded)
    }

    fn view(&self, game: &G, viewer: Option<Slot>) -> G::View {
        game.view(viewer)
    }

    fn sample(&self, view: &G::View, slot: Slot, rng: &mut Rng) -> Option<G> {
        G::sample(view, slot, rng)
    }

    fn score(&self, game: &G, slot: Slot) -> i64 {
        game.score(slot)
    }

    fn worth(&self, game: &G, slot: Slot) -> f32 {
        game.worth(slot)
    }

    fn is_out(&self, game: &G, slot: Slot) -> bool {
        game.is_out(slot)
    }

    fn secret_team(&self, game: &G, slot: Slot) -> Option<usize> {
        game.secret_team(slot)
    }

    fn draws_on_timeout(&self, game: &G, slot: Slot) -> bool {
        game.draws_on_timeout(slot)
    }

    fn move_bound(&self, game: &G) -> u32 {
        game.move_bound()
    }

    fn payouts(&self, game: &G, places: &[u32], stake: i64) -> Option<Vec<i64>> {
        game.payouts(places, stake)
    }

    fn notice(
        &self,
        view: impl FnOnce() -> G::View,
        slot: Slot,
        event_type: &str,
    ) -> Option<&'static str> {
        G::scripts()?.notice_of(event_type)?(&view(), slot)
    }

    fn enter(&self, stage: usize, game: &mut G, cx: &mut Context<G>) -> Next {
        (G::STAGES[stage].enter)(game, cx)
    }

    fn proceed(&self, stage: usize, game: &mut G, cx: &mut Context<G>) -> Next {
        (G::STAGES[stage].proceed)(game, cx)
    }

    fn awaits(&self, stage: usize, game: &G) -> Awaits {
        (G::STAGES[stage].awaits)(game)
    }

    fn invites(&self, stage: usize, game: &G) -> Slots {
        let side = G::STAGES[stage].side.as_ref();
        side.map(|side| (side.invites)(game)).unwrap_or_default()
    }

    fn default_move(&self, stage: usize, view: &G::View, slot: Slot) -> Option<Vec<String>> {
        (G::STAGES[stage].default_move)(view, slot)
    }

    fn build(&self, of: MoveSet, view: &G::View, ask: &mut Ask) -> Asked<()> {
        (Self::moves(of).build)(view, ask)
    }

    fn apply(
        &self,
        of: MoveSet,
        game: &mut G,
        view: &G::View,
        ask: &mut Ask,
        cx: &mut Context<G>,
    ) -> Asked<Next> {
        (Self::moves(of).apply)(game, view, ask, cx)
    }

    fn weigh(&self, of: MoveSet, view: &G::View, weighing: Weighing) -> Choices {
        (Self::moves(of).weigh)(view, weighing)
    }

    fn seal(&self, stage: usize, view: &mut G::View, ask: &mut Ask) -> Asked<Option<Event>> {
        let event = (G::STAGES[stage].seal)(view, ask)?;
        Ok(event.map(|event| Event::public(None, &event)))
    }

    fn evaluate(&self, stage: usize, view: &G::View, ask: &mut Ask, closely: bool) -> Option<f32> {
        (G::STAGES[stage].evaluate)(view, ask, closely)
    }
}

fn output_schema<T: JsonSchema>() -> String {
    let generator = SchemaSettings::default().for_serialize().into_generator();
    to_json(&generator.into_root_schema_for::<T>())
}
