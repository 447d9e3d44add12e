//! A table's two stored records. Every later release reads them.
//!
//! The settings are a line of JSON. Those of format 1 have a second line, the *base*, which the
//! table's states of that format need. A table gives each state as plain JSON, and loads it in any of the
//! [stored forms](crate::Chain).

use croupier_proto::{TableId, stored};
use croupier_rules::{Catalog, WAITING};
use serde::Deserialize;

use crate::chain::{first_line, plain_state};
use crate::settings::Settings;
use crate::state::State;
use crate::validation::is_valid;
use crate::{LoadError, Table};

impl Table {
    /// To be stored whenever the table's info changes. It holds the seed.
    pub fn settings(&self) -> Vec<u8> {
        let mut bytes = serde_json::to_vec(&self.settings).expect("settings are plain data");
        if let Some(base) = &self.base {
            bytes.push(b'\n');
            bytes.extend_from_slice(base);
        }
        bytes
    }

    /// The table as it stood after `step`, which may be any of its steps.
    pub fn load(
        catalog: &Catalog,
        table_id: TableId,
        settings: &[u8],
        step: &stored::Step,
    ) -> Result<Self, LoadError> {
        let plain = plain_state(settings, &step.state)?;
        let (state, game) = first_line(&plain);
        let mut table = Self::read(table_id, settings, state, step)?;
        table.rules = catalog.get(&table.settings.game);
        match (&table.rules, game) {
            (Some(rules), Some(json)) => table.game = Some(rules.load(json)?),
            (Some(_), None) => {}
            (None, None) if table.state.end.is_some() => {}
            (None, _) => return Err(LoadError::UnknownGame(table.settings.game)),
        }
        table.out_of_step = !table.drivers_fit_game();
        Ok(table)
    }

    /// The same with no game, and so fit only for [`Input::Abort`](crate::Input::Abort).
    pub fn load_without_game(
        table_id: TableId,
        settings: &[u8],
        step: &stored::Step,
    ) -> Result<Self, LoadError> {
        let plain = plain_state(settings, &step.state)?;
        Self::read(table_id, settings, first_line(&plain).0, step)
    }

    fn read(
        id: TableId,
        settings: &[u8],
        state: &[u8],
        step: &stored::Step,
    ) -> Result<Self, LoadError> {
        let ((settings, base), state) = (first_line(settings), State::read(state)?);
        let settings: Settings = serde_json::from_slice(settings).or(Err(LoadError::Corrupt))?;
        if !is_valid(&settings, &state, step.first_index) {
            return Err(LoadError::Corrupt);
        }
        Ok(Self {
            id,
            rules: None,
            settings,
            base: base.map(Box::from),
            state,
            game: None,
            next_index: step.next_index(),
            out_of_step: false,
            may_start: true,
        })
    }

    /// Runs game code, unless the table has no game.
    pub(crate) fn save(&self) -> Vec<u8> {
        let mut plain = Vec::with_capacity(1200);
        serde_json::to_writer(&mut plain, &self.state).expect("a table's state is plain data");
        if let Some(game) = &self.game {
            plain.push(b'\n');
            game.save(&mut plain);
        }
        plain
    }
}

/// The name of a stored table's game. It is empty if the settings are corrupt.
pub fn stored_game(settings: &[u8]) -> String {
    #[derive(Deserialize)]
    struct Named {
        game: String,
    }
    let named = serde_json::from_slice::<Named>(first_line(settings).0);
    named.map(|named| named.game).unwrap_or_default()
}

/// The stage of a stored table's game, read without running any of its code.
pub fn stored_stage(settings: &[u8], state: &[u8]) -> String {
    #[derive(Deserialize)]
    struct Staged {
        stage: String,
    }
    let plain = plain_state(settings, state).unwrap_or_default();
    let staged = first_line(&plain)
        .1
        .and_then(|json| serde_json::from_slice::<Staged>(json).ok());
    staged.map_or_else(|| WAITING.to_owned(), |staged| staged.stage)
}
