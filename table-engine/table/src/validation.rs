//! The checks that a stored table must pass before it runs. The engine aborts a table in its own
//! process, so a panic over a corrupt value would stop the engine, and again after each restart.

use croupier_rules::Slots;

use crate::drivers::DriverState;
use crate::settings::Settings;
use crate::state::{End, State};

/// Far beyond any time, amount or count, and small enough to add up.
const LARGEST: u64 = 1 << 56;

fn is_moderate(number: i64) -> bool {
    number.unsigned_abs() <= LARGEST
}

pub(crate) fn is_in_range(settings: &Settings) -> bool {
    let numbers = [
        settings.created,
        settings.turn_time,
        settings.pace,
        settings.stake,
        settings.timing.bank,
        settings.timing.increment,
        settings.timing.per_turn,
    ];
    settings.slots <= Slots::MAX && numbers.into_iter().all(|n| n >= 0 && is_moderate(n))
}

pub(crate) fn is_valid(settings: &Settings, state: &State, first_index: u64) -> bool {
    let slots = state.seats.len();
    let seats = state.seats.iter();
    let counts = seats.flat_map(|seat| [seat.decisions, seat.stood_in.unwrap_or(0)]);
    let balances = state.seats.iter();
    let mut balances = balances.flat_map(|seat| {
        [
            seat.time.spent,
            seat.time.allowance,
            seat.moves_less_decisions,
        ]
    });
    let end_fits = match &state.end {
        Some(End::Finished {
            places, payouts, ..
        }) => {
            [places.len(), payouts.len()] == [slots; 2] && payouts.iter().all(|&p| is_moderate(p))
        }
        _ => true,
    };
    is_in_range(settings)
        && (1..=settings.slots).contains(&slots)
        && end_fits
        && balances.all(is_moderate)
        && counts.chain([first_index]).all(|count| count <= LARGEST)
        && (state.clocks()).all(|(slot, driver)| slot < slots && has_moderate_times(driver))
}

fn has_moderate_times(driver: DriverState) -> bool {
    match driver {
        DriverState::Turn(clock) => [clock.opened, clock.deadline, clock.bank.unwrap_or(0)]
            .into_iter()
            .all(is_moderate),
        DriverState::Think(time) => is_moderate(time),
        _ => true,
    }
}
