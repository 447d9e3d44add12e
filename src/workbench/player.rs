//! The process that plays for the workbench and for a game's own tests, so that a game which loops
//! or crashes takes only this with it.
//!
//! Its first line of input is the bundle, or `null` for the games that are compiled in. Each
//! further line asks for a table after some steps, and gets one line in answer.

use std::{
    cell::Cell,
    io::{self, BufRead, Write},
    panic,
    sync::Arc,
};

use anyhow::{Context, Result};
use croupier_proto::{Refusal, v1};
use croupier_rules::{Catalog, Rules};
use croupier_sandbox::{Fault, Mode};
use filedescriptor::{FileDescriptor, StdioDescriptor};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::playthrough::{Playthrough, Query, Shown, Start, Step};
use crate::project::bundle::Bundle;

pub const COMMAND: &str = "play-through";

thread_local! {
    /// Where a Rust game has panicked.
    static PLACE: Cell<Option<String>> = const { Cell::new(None) };
}

#[derive(Deserialize)]
struct Request {
    start: Start,
    steps: Vec<Step>,
    query: Option<Query>,
}

#[derive(Default, Serialize)]
struct Reply {
    /// What the page needs to know of the game itself.
    game: Option<Value>,
    /// How many of the steps could be taken.
    played: usize,
    /// Why the start, the next step or the query was refused.
    refusal: Option<Value>,
    fault: Option<String>,
    table: Option<Shown>,
    answer: Option<Value>,
}

pub fn run(compiled_in: Catalog) -> Result<()> {
    // What a game prints must not be taken for a reply.
    let mut replies = FileDescriptor::redirect_stdio(&io::stderr(), StdioDescriptor::Stdout)?;
    panic::set_hook(Box::new(|panic| {
        let place = panic
            .location()
            .map(|at| format!("{}:{}", at.file(), at.line()));
        PLACE.set(place);
    }));
    let mut lines = io::stdin().lock().lines();
    let bundle: Option<Bundle> = serde_json::from_str(&lines.next().context("no bundle")??)?;
    let catalog = match &bundle {
        Some(bundle) => (bundle.load(Mode::Strict)).map(|it| Catalog::new().with_rules(it.rules())),
        None => Ok(compiled_in),
    };
    let mut player = Player {
        is_native: bundle.is_none(),
        latest: None,
    };
    for line in lines {
        let reply = match (&catalog, serde_json::from_str(&line?)) {
            (Ok(catalog), Ok(request)) => player.reply(catalog, &request),
            (Err(error), _) => Reply::of_fault(error),
            (_, Err(error)) => Reply::of_fault(error),
        };
        // A Rust game's `main` may have printed something before.
        replies.write_all(format!("\n{}\n", serde_json::to_string(&reply)?).as_bytes())?;
    }
    Ok(())
}

impl Reply {
    fn of_fault(fault: impl ToString) -> Self {
        let fault = Some(fault.to_string());
        Self {
            fault,
            ..Self::default()
        }
    }
}

struct Player {
    is_native: bool,
    /// The last request's table. It is kept, since the next request most likely goes on from it.
    latest: Option<Playthrough>,
}

impl Player {
    /// After a fault, it shows the table as it was before the step at fault.
    fn reply(&mut self, catalog: &Catalog, request: &Request) -> Reply {
        let first = catalog.games().next().map(Rules::name);
        let Some(rules) = catalog
            .get(&request.start.game)
            .or_else(|| catalog.get(first?))
        else {
            return Reply::of_fault("this program has no games");
        };
        let mut reply = Reply::default();
        let (mut steps, mut query) = (&request.steps[..], request.query.as_ref());
        // After a fault, the table is played again up to the step before. If the views fail there
        // too, a third try goes back one more step.
        for _ in 0..3 {
            let play = || self.play(&rules, &request.start, steps, query, &mut reply);
            let Err(mut fault) = Fault::catch(play) else {
                break;
            };
            fault.places.extend(PLACE.take().filter(|_| self.is_native));
            reply.fault.get_or_insert(fault.to_string());
            let is_in_views = reply.played == steps.len() && query.take().is_none();
            let Some(good) = reply.played.checked_sub(is_in_views.into()) else {
                break;
            };
            (steps, query) = (&steps[..good], None);
        }
        reply.game = Some(describe(catalog, &*rules));
        reply
    }

    fn play(
        &mut self,
        rules: &Arc<dyn Rules>,
        start: &Start,
        steps: &[Step],
        query: Option<&Query>,
        reply: &mut Reply,
    ) {
        let latest = self.latest.take();
        let latest = latest.filter(|it| it.start == *start && steps.starts_with(&it.steps));
        (reply.played, reply.refusal) = (0, None);
        let mut game =
            match latest.map_or_else(|| Playthrough::begin(rules.clone(), start.clone()), Ok) {
                Ok(game) => game,
                Err(refusal) => return reply.refusal = Some(refused(refusal)),
            };
        reply.played = game.steps.len();
        let taken = (steps[reply.played..].iter())
            .try_for_each(|step| game.take(step).map(|()| reply.played += 1));
        let answer = taken.and_then(|()| query.map(|query| game.answer(query)).transpose());
        match answer {
            Ok(answer) => reply.answer = answer,
            Err(refusal) => reply.refusal = Some(refused(refusal)),
        }
        reply.table = Some(game.show());
        self.latest = Some(game);
    }
}

fn refused(refusal: Refusal) -> Value {
    let error = v1::TableError::from(refusal);
    json!({"message": error.message, "rule": error.metadata.get("rule")})
}

fn describe(catalog: &Catalog, rules: &dyn Rules) -> Value {
    json!({
        "name": rules.name(),
        "others": catalog.games().map(Rules::name).collect::<Vec<_>>(),
        "minSlots": rules.slots().start(),
        "maxSlots": rules.slots().end(),
        "optionsSchema": rules.schemas().options,
        "hasSetup": rules.outline().has_setup,
        "diagram": rules.mermaid(),
        "page": catalog.page(rules.name()),
    })
}
