//! The game in the current folder, as esbuild bundles it.

use std::{
    io::ErrorKind,
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Result, anyhow, bail, ensure};
use croupier_proto::games::check_sizes;
use croupier_rules::Catalog;
use croupier_sandbox::{Mode, Module, Source};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Bundle {
    pub rules: String,
    pub source_map: String,
    /// Empty if the game has none.
    pub page: String,
    /// For the workbench alone: a comment with the page's source map, to put at its end.
    #[serde(skip_serializing)]
    pub page_map: String,
    /// Each test file's name and code, if they were asked for.
    pub tests: Vec<(String, String)>,
    #[serde(skip_serializing)]
    error: Option<String>,
}

pub fn is_game_folder() -> bool {
    ["rules.ts", "rules.js"]
        .iter()
        .any(|it| Path::new(it).exists())
}

/// Adds the game of the current folder, if it has one.
pub fn with_local_game(catalog: Catalog) -> Result<Catalog> {
    Ok(match is_game_folder() {
        true => catalog.with_rules(Bundle::build()?.load(Mode::Fast)?.rules()),
        false => catalog,
    })
}

/// Node.js, running `bundle.mjs` in one of its modes.
pub fn bundler(mode: &str) -> Command {
    let mut node = Command::new("node");
    node.args([
        "--input-type=module",
        "--eval",
        include_str!("bundle.mjs"),
        mode,
    ]);
    node.stdout(Stdio::piped()).stderr(Stdio::inherit());
    node
}

pub fn without_node(error: std::io::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::NotFound => anyhow!("bundling a game needs Node.js 20 or later on the PATH"),
        _ => anyhow!("cannot run Node.js: {error}"),
    }
}

impl Bundle {
    pub fn build() -> Result<Self> {
        Self::run("once")
    }

    pub fn build_with_tests() -> Result<Self> {
        Self::run("test")
    }

    fn run(mode: &str) -> Result<Self> {
        ensure!(
            is_game_folder(),
            "there is no rules.ts here: go to a game's folder, or make one with `croupier new`. \
             A Rust game is tested with `cargo test`, and compiled into its server"
        );
        let output = bundler(mode).output().map_err(without_node)?;
        ensure!(output.status.success(), "the bundler has failed");
        Self::read(&output.stdout)
    }

    /// Reads a line of the bundler's.
    pub fn read(line: &[u8]) -> Result<Self> {
        let bundle: Self = serde_json::from_slice(line)?;
        if let Some(error) = bundle.error {
            bail!(error);
        }
        check_sizes(&bundle.rules, &bundle.source_map, &bundle.page)?;
        Ok(bundle)
    }

    pub fn load(&self, mode: Mode) -> Result<Module> {
        let (code, source_map) = (&*self.rules, &*self.source_map);
        Ok(Module::load(Source { code, source_map }, mode)?)
    }
}
