//! The check of time banks, in games in which each move is a turn.

use croupier_proto::time::{Millis, millis};

use super::{Findings, Kind, record::Game};

/// Each bank has had one increment for each move, and has paid for no time but its player's own.
pub fn check(game: &Game, found: &mut Findings) {
    let clock = game.info.clock.unwrap_or_default();
    let [whole, increment] = [clock.bank, clock.increment].map(|time| time.map_or(0, millis));
    let steps = Vec::from_iter(game.stored.iter().filter(|e| e.event_type != "said"));
    for bank in &game.banks {
        let own_moves = steps.windows(2).filter(|pair| {
            let is_move = matches!(&*pair[1].event_type, "bid_made" | "card_played");
            is_move && pair[1].slot_index == Some(bank.slot_index)
        });
        let thoughts = Vec::from_iter(own_moves.map(|pair| pair[1].time_ms - pair[0].time_ms));
        let left = bank.left.map_or(0, millis);
        let spent = whole + increment * thoughts.len() as Millis - left;
        let is_right = left > 0 && (0..=thoughts.iter().sum()).contains(&spent);
        found.unless(is_right, Kind::WrongBank, || {
            format!("table {}: {bank:?} after {thoughts:?}", game.table_id)
        });
    }
}
