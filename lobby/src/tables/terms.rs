//! The checks of a table's times and of a seat's setup, for every call that takes them.

use croupier_proto::{
    Refusal,
    link::NewTable,
    time::{self, Duration, Millis},
    v1::{Clock, OnTimeout},
};

const SECOND: Millis = 1000;
const LONGEST: Millis = 30 * 24 * 3600 * SECOND;
const DEFAULT_TURN_TIME: Millis = 30 * SECOND;
const DEFAULT_PACE: Millis = 700;
const MAX_SETUP_BYTES: usize = 16 << 10;

/// A table with the default times, and nothing else.
pub fn default_times() -> NewTable {
    NewTable {
        turn_time_ms: DEFAULT_TURN_TIME,
        pace_ms: DEFAULT_PACE,
        ..NewTable::default()
    }
}

/// A table with these times, and nothing else. Equal times give equal tables.
pub fn times(
    turn_time: Option<Duration>,
    pace: Option<Duration>,
    clock: Option<Clock>,
    on_timeout: i32,
) -> Result<NewTable, Refusal> {
    OnTimeout::try_from(on_timeout)
        .map_err(|_| Refusal::invalid("on_timeout", "is not an OnTimeout"))?;
    let pace = within("pace", pace, 0, 60 * SECOND, "zero to one minute")?;
    Ok(NewTable {
        turn_time_ms: length("turn_time", turn_time)?.unwrap_or(DEFAULT_TURN_TIME),
        pace_ms: pace.unwrap_or(DEFAULT_PACE),
        clock: clock.map(check_clock).transpose()?,
        on_timeout,
        ..NewTable::default()
    })
}

fn check_clock(clock: Clock) -> Result<Clock, Refusal> {
    let used = |time: Option<Duration>| time.filter(|&time| time != Duration::default());
    let bank = length("clock.bank", used(clock.bank))?;
    let per_turn = length("clock.per_turn", used(clock.per_turn))?;
    let increment = within(
        "clock.increment",
        used(clock.increment),
        0,
        LONGEST,
        "zero to thirty days",
    )?;
    if bank.is_none() && (per_turn.is_none() || increment.is_some()) {
        let problem = "is required, unless the clock has only `per_turn`";
        return Err(Refusal::invalid("clock.bank", problem));
    }
    Ok(Clock {
        bank: bank.map(time::duration),
        increment: increment.map(time::duration),
        per_turn: per_turn.map(time::duration),
    })
}

fn length(field: &str, given: Option<Duration>) -> Result<Option<Millis>, Refusal> {
    within(field, given, SECOND, LONGEST, "one second to thirty days")
}

fn within(
    field: &str,
    given: Option<Duration>,
    least: Millis,
    most: Millis,
    in_words: &str,
) -> Result<Option<Millis>, Refusal> {
    match given.map(time::millis) {
        Some(length) if !(least..=most).contains(&length) => Err(Refusal::invalid(
            field,
            format_args!("must be from {in_words}"),
        )),
        length => Ok(length),
    }
}

/// The game checks the rest.
pub fn check_setup(json: &str) -> Result<(), Refusal> {
    if json.len() > MAX_SETUP_BYTES {
        let problem = format_args!("must be at most {MAX_SETUP_BYTES} bytes long");
        return Err(Refusal::invalid("setup_json", problem));
    }
    Ok(())
}
