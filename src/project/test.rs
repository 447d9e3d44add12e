//! `croupier test`: the test kit, and then the folder's own tests.

use std::{
    env, fs,
    io::{Write, stdout},
    panic,
    process::Command,
};

use anyhow::{Result, anyhow, ensure};
use croupier_rules::kit::{Check, KitOf};
use croupier_sandbox::{Fault, Mode, Module};

use super::bundle::{Bundle, without_node};

#[derive(clap::Args)]
pub struct Options {
    /// Print the kit's game with this seed, move by move, in place of testing
    #[arg(long, value_name = "SEED")]
    transcript: Option<u64>,
    /// How many play in that game [default: the least that may]
    #[arg(long, requires = "transcript")]
    slots: Option<usize>,
}

/// Runs `work` with the panic hook off. The kit reports a panic itself, and the place in Rust would
/// tell the game's author nothing.
fn quietly<T>(work: impl FnOnce() -> T) -> Result<T> {
    panic::set_hook(Box::new(|_| {}));
    let outcome = Fault::catch(work);
    drop(panic::take_hook());
    Ok(outcome?)
}

pub fn pass(kit: KitOf<Module>) -> Result<()> {
    quietly(|| kit.run())?.map_err(|failure| match failure.check {
        // JavaScript has no panics, and the message says what was thrown.
        Check::NoPanic => anyhow!(failure.message),
        _ => anyhow!("the game fails the check {failure}"),
    })
}

pub fn run(options: &Options) -> Result<()> {
    let bundle = Bundle::build_with_tests()?;
    let module = bundle.load(Mode::Strict)?;
    let rules = module.rules();
    if let Some(seed) = options.transcript {
        let slots = options.slots.unwrap_or(*rules.slots().start());
        let takes = crate::catalog::slot_counts(&*rules);
        ensure!(rules.slots().contains(&slots), "--slots must be {takes}");
        let transcript = quietly(|| module.kit().transcript(seed, slots))?;
        return Ok(stdout().write_all(transcript.as_bytes())?);
    }
    pass(module.kit())?;
    writeln!(stdout(), "{} passes the kit", rules.name())?;
    run_own_tests(&bundle)
}

/// They run in Node.js, and play through `@croupier/rules/test`, which calls this program.
fn run_own_tests(bundle: &Bundle) -> Result<()> {
    if bundle.tests.is_empty() {
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    let rules = folder.path().join("rules.json");
    fs::write(&rules, serde_json::to_vec(bundle)?)?;
    let mut node = Command::new("node");
    node.args(["--enable-source-maps", "--test", "--test-reporter=spec"]);
    for (name, code) in &bundle.tests {
        let file = folder.path().join(name).with_extension("mjs");
        fs::write(&file, code)?;
        node.arg(file);
    }
    // Inside another run of its tests, Node.js would skip these and succeed.
    node.env_remove("NODE_TEST_CONTEXT");
    node.env("CROUPIER_TEST_PROGRAM", env::current_exe()?);
    let status = node.env("CROUPIER_TEST_RULES", rules).status();
    ensure!(status.map_err(without_node)?.success(), "a test has failed");
    Ok(())
}
