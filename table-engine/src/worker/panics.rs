//! Turns a game's panic into a fault.

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
};

use super::protocol::{Cause, Fault};

const MAX_MESSAGE_CHARS: usize = 2_000;

thread_local! {
    static LOCATION: Cell<Option<String>> = const { Cell::new(None) };
}

/// The engine logs a fault once, with its table, so the panic itself prints nothing.
pub fn record_in_place_of_printing() {
    panic::set_hook(Box::new(|panic| {
        LOCATION.set(panic.location().map(ToString::to_string));
    }));
}

pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Fault> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        if let Some(fault) = croupier_sandbox::Fault::take() {
            return of_script(fault);
        }
        // Only a message that was not formatted is sure to hold nothing of the game's state.
        let fixed = payload.downcast_ref::<&str>().copied();
        let formatted = payload.downcast_ref::<String>().map_or("", String::as_str);
        Fault {
            cause: Cause::Panic.into(),
            detail: format!(
                "panicked at {}: {}",
                LOCATION.take().unwrap_or_default(),
                fixed.unwrap_or("RUST_LOG=debug shows the message"),
            ),
            secret_detail: formatted.chars().take(MAX_MESSAGE_CHARS).collect(),
            ..Fault::default()
        }
    })
}

fn of_script(fault: croupier_sandbox::Fault) -> Fault {
    let cause = match fault.cause {
        croupier_sandbox::Cause::Exception => Cause::Panic,
        croupier_sandbox::Cause::Cpu => Cause::Cpu,
        croupier_sandbox::Cause::Memory => Cause::Memory,
        croupier_sandbox::Cause::StackOverflow => Cause::StackOverflow,
    };
    let mut detail = fault.summary;
    if !fault.places.is_empty() {
        detail += &format!(", at {}", fault.places.join(", called from "));
    }
    if fault.message.is_some() {
        detail += ": RUST_LOG=debug shows the message";
    }
    Fault {
        cause: cause.into(),
        detail,
        secret_detail: fault.message.unwrap_or_default(),
        ..Fault::default()
    }
}
