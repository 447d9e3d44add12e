//! A table as its engine showed it, with every viewer's part, and who may see which.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use croupier_proto::{
    PlayerId, Reason, Refusal,
    link::Update,
    stored::Secret,
    time,
    v1::{GameDecision, GameState, TableInfo},
};
use prost::Message;

/// Who asks to see a table, and how.
#[derive(Clone)]
pub struct Access {
    pub player_id: PlayerId,
    pub spectate: bool,
    pub invite_code: String,
}

/// A value, and a version that changes with it. No version is used twice in the process, so a
/// stream can compare versions even after its table's snapshot has been replaced.
#[derive(Clone, Default)]
struct Versioned<T> {
    value: T,
    version: u64,
}

impl<T: PartialEq> Versioned<T> {
    fn set(&mut self, value: T) {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        if self.value != value {
            let version = NEXT.fetch_add(1, Relaxed);
            *self = Self { value, version };
        }
    }
}

#[derive(Default)]
pub struct Snapshot {
    pub next_index: u64,
    pub is_over: bool,
    info: Versioned<Box<TableInfo>>,
    /// The open decision of each slot. They are boxed, since most slots have none.
    decisions: Vec<Versioned<Option<Box<GameDecision>>>>,
    state: Option<Box<GameState>>,
    views: Vec<Secret>,
}

impl From<Update> for Snapshot {
    fn from(update: Update) -> Self {
        let mut snapshot = Self::default();
        snapshot.absorb(update);
        snapshot
    }
}

impl Snapshot {
    pub fn absorb(&mut self, update: Update) {
        (self.next_index, self.state, self.views) = (update.next_index, update.state, update.views);
        if let Some(info) = update.info {
            self.decisions
                .resize(info.slot_count as usize, Versioned::default());
            self.is_over = info.status().is_over();
            self.info.set(info);
        }
        for changed in update.decisions {
            if let Some(decision) = self.decisions.get_mut(changed.slot_index as usize) {
                let open = changed
                    .decision
                    .filter(|new| new.decision_id != 0 || new.encoded_len() > 0);
                decision.set(open.map(Box::new));
            }
        }
    }

    /// The caller's slot, or `None` for a spectator. Whoever sits at the table is no spectator.
    pub fn viewer(&self, access: &Access) -> Result<Option<u32>, Refusal> {
        let info = &self.info.value;
        let slot = info.slot_of(access.player_id.0);
        let is_invited = || {
            info.invites(access.player_id.0)
                || access
                    .invite_code
                    .trim()
                    .eq_ignore_ascii_case(&info.invite_code)
        };
        match slot {
            Some(_) => Ok(slot),
            None if !access.spectate => Err(Refusal::new(
                Reason::NotJoined,
                "you have no slot at this table: join it, or ask to spectate",
            )),
            None if info.private && !is_invited() => {
                let refusal = Refusal::new(
                    Reason::Forbidden,
                    "watching this table needs its invite code",
                );
                Err(refusal.with("field", "invite_code"))
            }
            None => Ok(None),
        }
    }

    /// The info with its invite code, which not every viewer may see.
    pub fn whole_info(&self) -> &TableInfo {
        &self.info.value
    }

    pub fn info(&self, player_id: PlayerId) -> TableInfo {
        self.whole_info().clone().seen_by(player_id.0)
    }

    pub fn info_version(&self) -> u64 {
        self.info.version
    }

    pub fn decision(&self, viewer: Option<u32>) -> GameDecision {
        self.versioned_decision(viewer)
            .and_then(|decision| decision.value.as_deref().cloned())
            .unwrap_or_default()
    }

    pub fn decision_version(&self, viewer: Option<u32>) -> u64 {
        self.versioned_decision(viewer)
            .map_or(0, |decision| decision.version)
    }

    fn versioned_decision(
        &self,
        viewer: Option<u32>,
    ) -> Option<&Versioned<Option<Box<GameDecision>>>> {
        self.decisions.get(viewer? as usize)
    }

    pub fn has_views(&self) -> bool {
        self.state.is_some()
    }

    pub fn state(&self, viewer: Option<u32>) -> Option<GameState> {
        let (public, now) = (self.state.as_ref()?, time::now());
        let since = public
            .server_time
            .map_or(0, |then| (now - time::instant(then)).max(0));
        let mut banks = public.banks.clone();
        for bank in banks.iter_mut().filter(|bank| bank.running) {
            bank.left = (bank.left).map(|left| time::duration((time::millis(left) - since).max(0)));
        }
        Some(GameState {
            stage_id: public.stage_id.clone(),
            current_slots: public.current_slots.clone(),
            banks,
            takeback: public.takeback.clone(),
            view_json: Secret::pick(&self.views, &public.view_json, viewer).to_owned(),
            view_patch_json: String::new(),
            deadline: public.deadline,
            server_time: Some(time::timestamp(now)),
        })
    }
}
