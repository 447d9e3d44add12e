//! `croupier new`: a folder with a small, whole game.

use std::{
    fs,
    io::{Write, stdout},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use croupier_rules::Catalog;
use serde_json::json;

/// Embeds files, each as its path in the new folder and its text.
macro_rules! files {
    ($from:literal, $to:literal: $($name:literal)+) => {
        &[$((concat!($to, $name), include_str!(concat!("../../", $from, $name)))),+]
    };
}

type Files = &'static [(&'static str, &'static str)];

const GAME: Files =
    files!("examples/tic-tac-toe/", "": "rules.ts" "rules.test.ts" "page.ts" "page.css");
const PROJECT: Files = files!("src/project/template/", "": "tsconfig.json" "README.md");
/// A copy of `@croupier/rules`. No registry has the package, and this copy is sure to suit this program.
const PACKAGE: Files = files!("clients/rules/", "vendor/rules/": "package.json" "src/ask.ts"
    "src/assets.d.ts" "src/game.ts" "src/index.ts" "src/page.ts" "src/scripts.ts" "src/stage.ts"
    "src/test.ts");
const CRATE: Files = files!("src/project/template/", "src/": "main.rs" "rules.rs" "page.js");
/// What those files call the game.
const PLACEHOLDER: &str = "tic_tac_toe";

#[derive(clap::Args)]
pub struct Options {
    /// A new or empty folder. The game is named after it
    folder: PathBuf,
    /// Write a Rust crate, in place of TypeScript
    #[arg(long)]
    rust: bool,
    /// With --rust: a clone of Croupier, or its Git URL [default: the one that this was built from]
    #[arg(long, requires = "rust", value_name = "PATH|URL")]
    source: Option<String>,
    /// How npm is to get this program. Its package's launcher says.
    #[arg(long, env = "CROUPIER_NPM_PACKAGE", hide = true)]
    npm_package: Option<String>,
}

/// `My Game!` is `my_game`.
fn game_name(folder: &Path, compiled_in: &Catalog) -> Result<String> {
    let folder = std::path::absolute(folder)?;
    let typed = folder.file_name().unwrap_or_default().to_string_lossy();
    let words = typed.split(|letter: char| !letter.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let mut name = words.join("_").to_ascii_lowercase();
    if !name.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
        name = format!("game_{name}").trim_end_matches('_').into();
    }
    // A server would refuse to publish a game under the name of one that is compiled in.
    if compiled_in.get(&name).is_some() {
        name = format!("my_{name}");
    }
    name.truncate(64);
    Ok(name)
}

pub fn run(options: &Options, compiled_in: &Catalog) -> Result<()> {
    let (folder, name) = (&options.folder, game_name(&options.folder, compiled_in)?);
    let in_use = fs::read_dir(folder).is_ok_and(|mut entries| {
        entries.any(|entry| entry.is_ok_and(|entry| entry.file_name() != ".git"))
    });
    ensure!(!in_use, "{} is not empty", folder.display());
    let (files, manifest, ignored, next) = match options.rust {
        true => (
            CRATE.to_vec(),
            (
                "Cargo.toml",
                cargo_manifest(&name, options.source.as_deref())?,
            ),
            "/target\n",
            "cargo run -- dev",
        ),
        false => (
            [GAME, PROJECT, PACKAGE].concat(),
            (
                "package.json",
                npm_manifest(&name, options.npm_package.as_deref()),
            ),
            "/node_modules\n",
            "npm install\n  npm run dev",
        ),
    };
    let files = files.into_iter();
    let files = files.map(|(path, text)| (path, text.replace(PLACEHOLDER, &name)));
    for (path, text) in files.chain([
        manifest,
        (".gitignore", format!("{ignored}/croupier.db*\n")),
    ]) {
        let path = folder.join(path);
        let made = fs::create_dir_all(path.parent().expect("it is in the folder"));
        (made.and_then(|()| fs::write(&path, text)))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    let folder = folder.display();
    Ok(writeln!(
        stdout(),
        "Made the game {name}. In {folder}, run:\n  {next}"
    )?)
}

fn npm_manifest(name: &str, this_program: Option<&str>) -> String {
    let mut manifest = json!({
        "name": name.replace('_', "-"),
        "private": true,
        "type": "module",
        "scripts": {"dev": "croupier dev", "test": "tsc && croupier test"},
        "devDependencies": {
            "@croupier/rules": "file:vendor/rules",
            "@types/node": "^20",
            "esbuild": "^0.28.2",
            "typescript": "^7.1.2",
        },
    });
    if let Some(package) = this_program {
        manifest["devDependencies"]["@croupier/cli"] = package.into();
    }
    format!("{manifest:#}\n")
}

fn cargo_manifest(name: &str, source: Option<&str>) -> Result<String> {
    let source = source.unwrap_or(env!("CARGO_MANIFEST_DIR")).trim();
    let croupier = if source.contains("://") {
        format!("git = {}", json!(source))
    } else {
        let clone = fs::canonicalize(source).ok();
        let clone = clone.filter(|clone| clone.join("Cargo.toml").exists());
        let clone = clone.with_context(|| {
            format!("{source} has no Croupier: give --source a clone's folder, or its Git URL")
        })?;
        format!("path = {}", json!(clone.to_string_lossy()))
    };
    Ok(format!(
        "[package]\nname = \"{}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\n\
         [dependencies]\ncroupier = {{ {croupier} }}\nschemars = \"1\"\n\
         serde = {{ version = \"1\", features = [\"derive\"] }}\n\n\
         [profile.release]\nlto = \"fat\"\ncodegen-units = 1\n",
        name.replace('_', "-"),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_folder_gives_a_name_that_a_game_may_have() {
        for (folder, name) in [
            ("games/My Game!/", "my_game"),
            ("2048", "game_2048"),
            ("Шашки", "game"),
        ] {
            assert_eq!(game_name(Path::new(folder), &Catalog::new()).unwrap(), name);
        }
    }
}
