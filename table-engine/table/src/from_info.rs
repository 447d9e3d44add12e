//! A table whose game or state this server cannot read. It can still be aborted, which frees its
//! seats and returns its stakes.

use croupier_proto::v1::TableInfo;
use croupier_proto::{PlayerId, TableId, time::millis};

use crate::chain::first_line;
use crate::drivers::{BotLevel, Holder};
use crate::settings::Settings;
use crate::state::{Person, State};
use crate::validation::{is_in_range, is_valid};
use crate::{LoadError, Table};

impl Table {
    /// The seats of `info` with no game, fit only for [`Input::Abort`](crate::Input::Abort).
    /// The base in `stored_settings` is kept, since the earlier steps are written against it.
    pub fn from_info(
        info: TableInfo,
        stored_settings: &[u8],
        next_index: u64,
    ) -> Result<Self, LoadError> {
        let (line, base) = first_line(stored_settings);
        let settings = Settings::of(&info, serde_json::from_slice(line).ok().filter(is_in_range));
        if !is_in_range(&settings) {
            return Err(LoadError::Corrupt);
        }
        let mut state = State::new(info.slot_count as usize);
        for slot in info.slots {
            let index = slot.slot_index as usize;
            let seat = state.seats.get_mut(index).ok_or(LoadError::Corrupt)?;
            seat.person = (slot.player_id).map(|id| Person {
                id: PlayerId(id),
                name: slot.player_name,
                registered: slot.registered,
            });
            let holder = match seat.person {
                Some(_) => Holder::Player,
                None => Holder::Bot(BotLevel::Simple),
            };
            state.request_holder(index, holder);
        }
        if !is_valid(&settings, &state, next_index) {
            return Err(LoadError::Corrupt);
        }
        Ok(Self {
            id: TableId(info.table_id),
            rules: None,
            settings,
            base: base.map(Box::from),
            state,
            game: None,
            next_index,
            out_of_step: false,
            may_start: false,
        })
    }
}

impl Settings {
    /// What the info shows counts. The rest comes from `stored`, if that is sound.
    fn of(info: &TableInfo, stored: Option<Self>) -> Self {
        let stored = stored.unwrap_or_default();
        Self {
            game: info.game.clone(),
            name: info.table_name.clone(),
            slots: stored.slots.max(info.slot_count as usize),
            options: info.options_json.clone(),
            turn_time: info.turn_time.map_or(0, millis),
            pace: info.pace.map_or(0, millis),
            private: info.private,
            stake: info.stake,
            creator: PlayerId::from_field(info.creator_id),
            invite_code: info.invite_code.clone(),
            created: info.created_at(),
            ..stored
        }
    }
}
