//! The events that every game has.

use croupier_proto::time::Millis;
use croupier_proto::{PlayerId, stored};
use croupier_rules::{SERVER_EVENTS, Slot, TIMED_OUT_EVENT, UNDO_EVENTS};
use serde::Serialize;

use crate::drivers::BotLevel;

/// Each serialises as its data.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum ServerEvent<'a> {
    PlayerJoined {
        #[serde(skip_serializing_if = "Option::is_none")]
        player_id: Option<PlayerId>,
        player_name: &'a str,
        registered: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        bot: Option<BotLevel>,
    },
    PlayerLeft {},
    PlayerSlept {
        reason: &'a str,
    },
    PlayerWoke {},
    PlayerResigned {
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<&'a str>,
    },
    PlayerTimedOut {},
    MovesUndone {
        count: usize,
    },
    TakebackAsked {},
    TakebackAccepted {},
    TakebackDeclined {},
    StageChanged {
        stage: &'a str,
    },
    Said {
        text: &'a str,
        show_ms: Millis,
        #[serde(skip_serializing_if = "Option::is_none")]
        audience: Option<&'a str>,
    },
    TableFinished {
        places: &'a [u32],
    },
    TableAborted {
        reason: &'a str,
    },
}

impl ServerEvent<'_> {
    pub fn stored(&self, slot: Option<Slot>, now: Millis) -> stored::Event {
        debug_assert!(
            [&SERVER_EVENTS[..], &UNDO_EVENTS, &[TIMED_OUT_EVENT]]
                .concat()
                .contains(&self.event_type()),
            "a game could give this event too"
        );
        stored::Event {
            event_type: self.event_type().to_owned(),
            slot_index: slot.map(|slot| slot as u32),
            time_ms: now,
            public_json: serde_json::to_string(self).expect("events are plain data"),
            ..stored::Event::default()
        }
    }

    fn event_type(&self) -> &'static str {
        match self {
            Self::PlayerJoined { .. } => "player_joined",
            Self::PlayerLeft {} => "player_left",
            Self::PlayerSlept { .. } => "player_slept",
            Self::PlayerWoke {} => "player_woke",
            Self::PlayerResigned { .. } => "player_resigned",
            Self::PlayerTimedOut {} => TIMED_OUT_EVENT,
            Self::MovesUndone { .. } => "moves_undone",
            Self::TakebackAsked {} => "takeback_asked",
            Self::TakebackAccepted {} => "takeback_accepted",
            Self::TakebackDeclined {} => "takeback_declined",
            Self::StageChanged { .. } => "stage_changed",
            Self::Said { .. } => "said",
            Self::TableFinished { .. } => "table_finished",
            Self::TableAborted { .. } => "table_aborted",
        }
    }
}

pub(crate) fn from_game(event: croupier_rules::Event, now: Millis) -> stored::Event {
    stored::Event {
        event_type: event.event_type,
        slot_index: event.slot.map(|slot| slot as u32),
        time_ms: now,
        public_json: event.public_json,
        secrets: secrets(event.secrets),
        ..stored::Event::default()
    }
}

pub(crate) fn secrets(by_slot: Vec<(Slot, String)>) -> Vec<stored::Secret> {
    let secret = |(slot, json)| stored::Secret {
        slot_index: slot as u32,
        json,
    };
    by_slot.into_iter().map(secret).collect()
}
