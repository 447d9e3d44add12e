//! The program that libFuzzer drives. `CROUPIER_FUZZ_TARGET` names its target.
#![no_main]

use std::{env, panic, sync::LazyLock};

use croupier_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("CROUPIER_FUZZ_TARGET").expect("CROUPIER_FUZZ_TARGET names a target");
    let found = TARGETS.iter().find(|target| target.name == name);
    found.unwrap_or_else(|| panic!("there is no fuzz target called {name:?}"))
});

libfuzzer_sys::fuzz_target!(
    // libFuzzer's hook aborts on any panic. This target catches those that would cost only one table.
    init: if TARGET.name == "stored_records" {
        drop(panic::take_hook());
    },
    |input: &[u8]| (TARGET.check)(input)
);
