//! `croupier games`: lists the games, or draws one's automaton.

use std::{
    io::{Write, stdout},
    sync::Arc,
};

use anyhow::{Context, Result};
use croupier_rules::{Catalog, Rules};

#[derive(clap::Args)]
pub struct Options {
    /// Draw this game's stages as a Mermaid diagram
    game: Option<String>,
}

pub fn run(options: &Options, catalog: &Catalog) -> Result<()> {
    let mut out = stdout().lock();
    if let Some(name) = &options.game {
        return Ok(writeln!(out, "{}", find(catalog, name)?.mermaid())?);
    }
    let width = catalog.games().map(|rules| rules.name().len()).max();
    let width = width.unwrap_or(0).max("GAME".len());
    writeln!(out, "{:width$}  SLOTS  VERSION", "GAME")?;
    for rules in catalog.games() {
        let (name, slots, version) = (rules.name(), slot_counts(rules), rules.version());
        writeln!(out, "{name:width$}  {slots:5}  {version}")?;
    }
    Ok(())
}

pub fn find(catalog: &Catalog, name: &str) -> Result<Arc<dyn Rules>> {
    catalog.get(name).with_context(|| {
        let names: Vec<_> = catalog.games().map(Rules::name).collect();
        format!("there is no game {name:?}: try {}", names.join(", "))
    })
}

/// How many may play: "4", or "2-8".
pub fn slot_counts(rules: &dyn Rules) -> String {
    match rules.slots().into_inner() {
        (min, max) if min == max => min.to_string(),
        (min, max) => format!("{min}-{max}"),
    }
}
