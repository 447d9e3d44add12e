//! What players bring to their seats. It is kept with the settings, which no client receives.

use croupier_proto::{PlayerId, Refusal};
use croupier_rules::{Rules, Slot};

use crate::settings::Settings;

const LONGEST_REASON: usize = 200;

impl Settings {
    /// The setup with which a player sits down: the one given, or else theirs from the table that
    /// this is a rematch of. Empty for the game's standard one.
    pub fn setup_for(
        &self,
        rules: &dyn Rules,
        player_id: PlayerId,
        given: &str,
    ) -> Result<String, Refusal> {
        let mut kept = self.invited.iter().zip(&self.invited_setups);
        let json = match given.trim() {
            "" => kept
                .find(|(id, _)| **id == player_id)
                .map_or("", |(_, json)| json),
            "{}" if !rules.outline().has_setup => "",
            given => given,
        };
        if !json.is_empty() {
            let checked = rules.check_setup(&self.options, self.slots, json);
            checked.map_err(|reason| {
                let reason: String = reason.chars().take(LONGEST_REASON).collect();
                Refusal::invalid("setup_json", format_args!("is refused: {reason}"))
            })?;
        }
        Ok(json.to_owned())
    }

    pub fn setup(&self, slot: Slot) -> &str {
        self.setups.get(slot).map_or("", String::as_str)
    }

    pub fn set_setup(&mut self, slot: Slot, json: String) {
        if json != self.setup(slot) {
            self.setups.resize(self.slots, String::new());
            self.setups[slot] = json;
        }
    }
}
