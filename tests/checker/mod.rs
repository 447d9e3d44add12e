//! Compares what each client was told with the stored history. The fault suite and the simulation
//! both end with this check.

mod banks;
pub mod record;
mod sights;
mod teams;

use std::collections::BTreeSet;

use croupier_proto::{stored, v1::*};
use serde_json::Value;

use self::record::{Account, Game, Record, Viewer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A viewer's indexes have a gap or a repeat, or stop short.
    Gap,
    /// A viewer was shown an event that is not the stored one.
    NotStored,
    ViewersDiffer,
    WrongView,
    WrongDecision,
    /// A clock ran out before the deadline that its player had been told.
    EarlyTimeout,
    /// A bot moved faster than its table's pace.
    HastyBot,
    LostMove,
    /// The history has a move more often than it was acknowledged.
    DoubledMove,
    LineNotSaidOnce,
    Slept,
    /// A player ran out of time, or a bank has lost or gained time that it should not have.
    WrongBank,
    /// Partners' results differ, or a team's line has reached somebody else.
    TeamBroken,
    Unfinished,
    /// A retried CreateTable made a second table.
    StrayTable,
    ChipsNotConserved,
    NotPaidOnce,
    NotRatedOnce,
    Trouble,
}

pub struct Violation {
    pub kind: Kind,
    pub detail: String,
}

#[derive(Default)]
struct Findings(Vec<Violation>);

impl Findings {
    fn unless(&mut self, holds: bool, kind: Kind, detail: impl FnOnce() -> String) {
        if !holds {
            self.0.push(Violation {
                kind,
                detail: detail(),
            });
        }
    }
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

pub fn check(record: &Record) -> Vec<Violation> {
    let mut found = Findings::default();
    for game in &record.games {
        check_game(game, &mut found);
        sights::check_bots(game, &mut found);
        banks::check(game, &mut found);
        teams::check(game, &mut found);
        for viewer in &game.viewers {
            check_events(game, viewer, &mut found);
            check_actions(game, viewer, &mut found);
            sights::check_sights(game, viewer, &mut found);
        }
    }
    let players = BTreeSet::from_iter(
        record
            .tables
            .iter()
            .filter(|t| is_played(record, t))
            .map(|t| t.creator_id),
    );
    for table in record
        .tables
        .iter()
        .filter(|table| players.contains(&table.creator_id))
    {
        found.unless(is_played(record, table), Kind::StrayTable, || {
            format!("table {}", table.table_id)
        });
    }
    for account in &record.accounts {
        check_account(account, &record.tables, &mut found);
    }
    let granted: i64 = record.accounts.iter().map(|account| account.granted).sum();
    let wrong = record.chip_totals.iter().find(|&&total| total != granted);
    found.unless(wrong.is_none(), Kind::ChipsNotConserved, || {
        format!("{wrong:?} of {granted} granted")
    });
    for trouble in &record.troubles {
        found.unless(false, Kind::Trouble, || trouble.clone());
    }
    found.0.sort_by_key(|violation| violation.kind);
    found.0
}

fn is_played(record: &Record, table: &TableInfo) -> bool {
    record
        .games
        .iter()
        .any(|game| game.table_id == table.table_id)
}

fn check_game(game: &Game, found: &mut Findings) {
    let table = || format!("table {}", game.table_id);
    let first = |event_type| {
        game.stored
            .iter()
            .position(|event| event.event_type == event_type)
    };
    let end = first("table_finished").or(first("table_aborted").filter(|_| game.may_abort));
    let is_finished = end.is_some_and(|index| index + 1 == game.stored.len());
    found.unless(is_finished, Kind::Unfinished, || {
        format!("{} stops at {}", table(), game.stored.len())
    });
    found.unless(
        game.may_sleep || first("player_slept").is_none(),
        Kind::Slept,
        table,
    );

    let public = |event: &Event| Event {
        data_json: String::new(),
        ..event.clone()
    };
    for (one, other) in game.viewers.iter().zip(&game.viewers[1..]) {
        let mut pairs = one.events.iter().zip(&other.events);
        let odd = pairs.find(|(a, b)| a.event_index == b.event_index && public(a) != public(b));
        found.unless(odd.is_none(), Kind::ViewersDiffer, || {
            format!("{}: {odd:?}", table())
        });
    }
}

fn stored_for(game: &Game, viewer: &Viewer, index: u64) -> Option<Event> {
    Some(game.stored.get(index as usize)?.seen_by(viewer.slot, index))
}

fn check_events(game: &Game, viewer: &Viewer, found: &mut Findings) {
    let who = || format!("table {}, slot {:?}", game.table_id, viewer.slot);
    let indexes = viewer.events.iter().map(|event| event.event_index);
    found.unless(
        indexes.clone().eq(0..game.stored.len() as u64),
        Kind::Gap,
        || {
            let sound = indexes
                .zip(0..)
                .take_while(|(index, due)| index == due)
                .count();
            format!(
                "{}: {sound} in order, of {} sent and {} stored",
                who(),
                viewer.events.len(),
                game.stored.len()
            )
        },
    );

    let answers = viewer.moves.iter().filter_map(|made| made.event.as_ref());
    let mut told = viewer.events.iter().chain(answers);
    let odd =
        told.find(|&event| stored_for(game, viewer, event.event_index).as_ref() != Some(event));
    found.unless(odd.is_none(), Kind::NotStored, || {
        format!("{}: {odd:?}", who())
    });
}

fn check_actions(game: &Game, viewer: &Viewer, found: &mut Findings) {
    let who = || format!("table {}, slot {:?}", game.table_id, viewer.slot);
    let own = |event_type: &'static str| {
        let is_own = move |event: &&stored::Event| {
            event.event_type == event_type && event.slot_index == viewer.slot
        };
        game.stored
            .iter()
            .filter(is_own)
            .map(|event| json(&event.seen_by(viewer.slot, 0).data_json))
    };

    let keys = |list: &[Value]| {
        BTreeSet::from_iter(list.iter().map(|key| key.as_str().unwrap().to_owned()))
    };
    let passes = own("cards_passed").map(|data| keys(data["cards"].as_array().unwrap()));
    let plays = own("card_played").map(|data| keys(&[data["card"].clone()]));
    let bids = own("bid_made").map(|data| BTreeSet::from([data["bid"].to_string()]));
    // In the simulation's game, only a stand-in's move has no key but its verb.
    let others = own("moved").map(|data| keys(&data["move"].as_array().unwrap()[1..]));
    let others = others.filter(|keys| !keys.is_empty());
    let mut unclaimed: Vec<BTreeSet<String>> =
        passes.chain(plays).chain(bids).chain(others).collect();
    for made in &viewer.moves {
        let keys = BTreeSet::from_iter(made.keys.clone());
        let claimed = unclaimed
            .iter()
            .position(|stored| *stored == keys)
            .map(|at| unclaimed.remove(at));
        found.unless(claimed.is_some(), Kind::LostMove, || {
            format!("{}: {keys:?}", who())
        });
    }
    found.unless(unclaimed.is_empty(), Kind::DoubledMove, || {
        format!("{}: {unclaimed:?}", who())
    });

    let said: Vec<_> = own("said").map(|mut data| data["text"].take()).collect();
    found.unless(said == viewer.lines, Kind::LineNotSaidOnce, || {
        format!("{}: {said:?}", who())
    });
}

fn check_account(account: &Account, tables: &[TableInfo], found: &mut Findings) {
    let (mut chips, mut games) = (account.granted, 0);
    for table in tables {
        for slot in table
            .slots
            .iter()
            .filter(|slot| slot.player_id == Some(account.player_id))
        {
            chips += if table.status().is_over() {
                slot.winnings
            } else {
                -table.stake
            };
            games += i64::from(table.rated && table.status() == TableStatus::Finished);
        }
    }
    let Account {
        player_id,
        chips: held,
        games_rated,
        ..
    } = *account;
    found.unless(held == chips, Kind::NotPaidOnce, || {
        format!("player {player_id} has {held}, not {chips}")
    });
    found.unless(games_rated == games, Kind::NotRatedOnce, || {
        format!("player {player_id}: {games_rated} of {games}")
    });
}
