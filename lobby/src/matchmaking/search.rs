//! A FindMatch request, checked and made into a search.

use croupier_proto::{
    Refusal, TableId, link,
    time::{self, Millis},
    v1::{FindMatchRequest, Game},
};
use croupier_store::queue::Search;
use sha2::{Digest, Sha256};

use super::{Matchmaker, seats};
use crate::{
    auth::Caller,
    games,
    tables::{idempotency_key, terms, without_table},
    text,
};

const MAX_FILL_AFTER: Millis = 24 * 3600 * 1000;
const MAX_PARTY_CHARS: usize = 64;

/// A table with the times that the search asks for, and nothing else.
pub fn times(search: &Search) -> link::NewTable {
    (search.wishes.table.clone()).unwrap_or_else(terms::default_times)
}

impl Matchmaker {
    pub(super) async fn search(
        &self,
        caller: &Caller,
        request: &FindMatchRequest,
    ) -> Result<Search, Refusal> {
        let game = games::find(&self.engines, &request.game)?;
        let (min, max) = (game.min_slots, game.max_slots);
        let slot_count = match request.slot_count {
            0 => min,
            asked => asked,
        };
        if !(min..=max).contains(&slot_count) {
            let problem = format_args!("must be from {min} to {max} for {}", game.game);
            return Err(Refusal::invalid("slot_count", problem));
        }
        let fill_after = request.fill_after.map(time::millis);
        if fill_after.is_some_and(|after| !(0..=MAX_FILL_AFTER).contains(&after)) {
            return Err(Refusal::invalid("fill_after", "must be from 0 to 24 hours"));
        }
        terms::check_setup(&request.setup_json)?;
        let method = format!("FindMatch {} {slot_count}", game.game);
        let search = Search {
            request: idempotency_key(&method, caller.player_id(), &request.request_id)?.0 as i64,
            wishes: wishes(&game, slot_count, request)?,
            setup_json: request.setup_json.trim().to_owned(),
            game: game.game,
            slot_count,
            since: time::now(),
            fill_after,
        };
        if !seats::fit(&search, &[search.wishes.party_size as usize]) {
            let problem = format_args!("is more than a team or a table of {} holds", search.game);
            return Err(Refusal::invalid("party_size", problem));
        }
        if !search.setup_json.is_empty() {
            self.try_setup(caller, &search).await?;
        }
        Ok(search)
    }

    /// Only an engine can check a setup. Left until the match, a bad one would cost others their table.
    async fn try_setup(&self, caller: &Caller, search: &Search) -> Result<(), Refusal> {
        let table = link::NewTable {
            game: search.game.clone(),
            slot_count: search.slot_count,
            players: vec![link::Player {
                setup_json: search.setup_json.clone(),
                ..caller.player()
            }],
            check_only: true,
            ..times(search)
        };
        let call = link::Call {
            table_id: TableId::from_random(rand::random()).0,
            request: Some(link::call::Request::Create(Box::new(table))),
            ..Default::default()
        };
        match self.engines.call(call).await {
            Err(refusal) if refusal.get("rule") == Some(link::CHECKED) => Ok(()),
            Err(refusal) => Err(without_table(refusal)),
            Ok(_) => Err(Refusal::invalid(
                "setup_json",
                "could not be checked by the game",
            )),
        }
    }
}

fn wishes(
    game: &Game,
    slot_count: u32,
    request: &FindMatchRequest,
) -> Result<link::Wishes, Refusal> {
    let mut table = terms::times(request.turn_time, None, request.clock, request.on_timeout)?;
    // To ask for the game's own choice is the same as not to ask.
    if table.on_timeout == game.on_timeout {
        table.on_timeout = 0;
    }
    let code = text::line("party", &request.party, MAX_PARTY_CHARS)?;
    let party = match (code.is_empty(), request.party_size) {
        (true, 0 | 1) => 0,
        (true, _) => return Err(Refusal::invalid("party", "is required with a party_size")),
        (false, 0) => return Err(Refusal::invalid("party_size", "is required with a party")),
        (false, _) => {
            let digest = Sha256::digest(caseless::default_case_fold_str(&code));
            digest[..8]
                .iter()
                .fold(1, |bits, &byte| bits << 8 | u64::from(byte))
        }
    };
    let teams = game.teams.iter().find(|of| of.slot_count == slot_count);
    Ok(link::Wishes {
        table: Some(table),
        party,
        party_size: request.party_size,
        teams: teams.map(|of| of.teams.clone()).unwrap_or_default(),
    })
}
