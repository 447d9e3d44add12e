//! The process in which a lobby checks a module before it is published, since no game's code may
//! run in the lobby itself.

use std::{
    io::{Read, Write, stdin, stdout},
    process, thread,
};

use anyhow::Result;
use croupier_proto::{
    games::{CHECK_DEADLINE, REFUSED},
    stored::CatalogGame,
    v1::PublishGameRequest,
};
use croupier_rules::Catalog;
use croupier_sandbox::{Mode, Module, Source};
use prost::Message;

/// The kit plays one game with simple bots and one with random ones. `croupier publish` has already
/// run the whole kit.
const PLAYOUTS: u64 = 2;

pub fn run() -> Result<()> {
    // The lobby ends a check that takes too long, unless the lobby has been killed.
    thread::spawn(|| {
        thread::sleep(2 * CHECK_DEADLINE);
        process::exit(1)
    });
    let mut request = Vec::new();
    stdin().read_to_end(&mut request)?;
    stdout().write_all(&[0])?;
    match describe(&PublishGameRequest::decode(&request[..])?) {
        Ok(game) => Ok(stdout().write_all(&game.encode_to_vec())?),
        Err(problem) => {
            writeln!(stdout(), "{problem}")?;
            process::exit(REFUSED.into())
        }
    }
}

fn describe(request: &PublishGameRequest) -> Result<CatalogGame> {
    let (code, source_map) = (&*request.rules, &*request.source_map);
    let module = Module::load(Source { code, source_map }, Mode::Strict)?;
    super::test::pass(module.kit().playouts(PLAYOUTS))?;
    let catalog = Catalog::new().with_rules(module.rules());
    Ok(croupier_table::describe(&catalog).games.remove(0))
}
