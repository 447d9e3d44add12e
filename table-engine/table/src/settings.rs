//! What is fixed about a table by the time that its game begins.

use std::sync::Arc;

use croupier_proto::time::Millis;
use croupier_proto::{PlayerId, Refusal, TableId, link};
use croupier_rules::{BadOption, Catalog, Rules, Slot};
use serde::{Deserialize, Serialize};

use crate::Secrets;
use crate::timing::{Timing, wire_on_timeout};

/// A newcomer reads as well as plays.
const LEAST_TUTORIAL_TURN: Millis = 10 * 60_000;

/// Stored once, as JSON. Every later release reads it: add fields with defaults, and change none.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub game: String,
    pub name: String,
    pub slots: usize,
    pub options: String,
    pub turn_time: Millis,
    pub pace: Millis,
    #[serde(default, skip_serializing_if = "Timing::is_default")]
    pub timing: Timing,
    pub private: bool,
    pub stake: i64,
    pub tutorial: bool,
    /// `None` for a match.
    #[serde(with = "zero_is_none")]
    pub creator: Option<PlayerId>,
    pub invited: Vec<PlayerId>,
    /// The slot that is kept for each of `invited`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub invited_slots: Vec<Slot>,
    /// The setup that each of `invited` has, unless they bring another.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub invited_setups: Vec<String>,
    /// By slot, if anybody has brought one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub setups: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rematch_of: Option<TableId>,
    /// The slot that is to begin a rematch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opener: Option<Slot>,
    pub invite_code: String,
    pub created: Millis,
    pub seed: [u8; 32],
    /// Of a published game: the module that the table is on. It alone changes.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub module: String,
}

/// Stores a missing player as 0.
pub(crate) mod zero_is_none {
    use croupier_proto::PlayerId;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(id: &Option<PlayerId>, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_i64(PlayerId::to_field(*id))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<PlayerId>, D::Error> {
        i64::deserialize(from).map(PlayerId::from_field)
    }
}

impl Settings {
    pub fn check(
        rules: &dyn Rules,
        new: &link::NewTable,
        creator: Option<PlayerId>,
        secrets: Secrets,
        now: Millis,
    ) -> Result<Self, Refusal> {
        let slots = slot_count(rules, new)?;
        let options = match new.options_json.trim() {
            "" => "{}",
            options => options,
        };
        let tutorial = check_options(rules, options, slots)?;
        if new.stake != 0 && tutorial {
            return Err(Refusal::invalid("stake", "must be 0 in a tutorial"));
        }
        if new.stake != 0 && new.players.len() + new.bots.len() > 0 {
            let problem = "must be 0 where players or bots are seated at once";
            return Err(Refusal::invalid("stake", problem));
        }
        let private = new.private || tutorial || !new.invited.is_empty();
        let least_turn = if tutorial { LEAST_TUTORIAL_TURN } else { 0 };
        Ok(Self {
            game: rules.name().to_owned(),
            name: new.table_name.clone(),
            slots,
            options: options.to_owned(),
            turn_time: new.turn_time_ms.max(least_turn),
            pace: new.pace_ms,
            timing: match tutorial {
                true => Timing::default(),
                false => Timing::of(new, rules.outline().on_timeout),
            },
            private,
            stake: new.stake,
            tutorial,
            creator,
            invited: new.invited.iter().copied().map(PlayerId).collect(),
            invited_slots: (new.slots.iter().take(new.invited.len()))
                .map(|&slot| slot as Slot)
                .collect(),
            invited_setups: new.invited_setups.clone(),
            setups: Vec::new(),
            rematch_of: new.rematch_of.map(TableId),
            opener: new.opener.map(|slot| slot as Slot),
            invite_code: if private {
                secrets.invite_code
            } else {
                String::new()
            },
            created: now,
            seed: secrets.seed,
            module: new.module.clone(),
        })
    }

    pub fn admits(&self, player_id: PlayerId, invite_code: &str) -> bool {
        !self.private
            || Some(player_id) == self.creator
            || self.invited.contains(&player_id)
            || invite_code.trim().eq_ignore_ascii_case(&self.invite_code)
    }

    /// The same table again, with nobody seated or invited, and with the game's least slots.
    pub fn again(&self) -> link::NewTable {
        link::NewTable {
            game: self.game.clone(),
            module: self.module.clone(),
            table_name: self.name.clone(),
            options_json: self.options.clone(),
            turn_time_ms: self.turn_time,
            pace_ms: self.pace,
            clock: self.timing.wire_clock(),
            on_timeout: wire_on_timeout(self.timing.on_timeout),
            private: self.private,
            stake: self.stake,
            ..link::NewTable::default()
        }
    }
}

pub(crate) fn find_game(catalog: &Catalog, name: &str) -> Result<Arc<dyn Rules>, Refusal> {
    catalog.get(name).ok_or_else(|| {
        let names: Vec<&str> = catalog.games().map(|rules| rules.name()).collect();
        Refusal::invalid("game", format_args!("must be one of: {}", names.join(", ")))
    })
}

fn slot_count(rules: &dyn Rules, new: &link::NewTable) -> Result<usize, Refusal> {
    let (least, most) = rules.slots().into_inner();
    let slots = match new.slot_count {
        0 => least,
        count => count as usize,
    };
    let problem = if least == most && slots != least {
        format!("must be {least} for {}", rules.name())
    } else if !(least..=most).contains(&slots) {
        format!("must be from {least} to {most} for {}", rules.name())
    } else if new.players.len() + new.bots.len() > slots {
        "is too small for those who are to be seated".to_owned()
    } else {
        return Ok(slots);
    };
    Err(Refusal::invalid("slot_count", problem))
}

/// Gives whether they ask for a tutorial.
pub(crate) fn check_options(
    rules: &dyn Rules,
    options: &str,
    slots: usize,
) -> Result<bool, Refusal> {
    let checked = rules.check_options(options, slots);
    let checked = checked.map(|()| rules.is_tutorial(options, slots));
    checked.map_err(|BadOption { option, message }| {
        let refusal = Refusal::invalid("options_json", format_args!("is refused: {message}"));
        match option.is_empty() {
            true => refusal,
            false => refusal.with("option", option),
        }
    })
}
