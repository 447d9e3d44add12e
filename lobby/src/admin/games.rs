//! Publishing a game, listing its versions, and going back to one.

use std::process::Stdio;

use croupier_proto::{
    Refusal, child,
    games::{CHECK_COMMAND, CHECK_DEADLINE, REFUSED, check_sizes},
    stored::CatalogGame,
    time,
    v1::*,
};
use croupier_store::games::{NewModule, Version};
use prost::Message;
use tokio::{io::AsyncWriteExt, process::Command, sync::Semaphore, time::timeout};

use super::{Actor, Entry, Operations};
use crate::{cluster::offers::hash, text};

const MAX_NAME_CHARS: usize = 64;
const MAX_PROBLEM_CHARS: usize = 1_500;

/// Checking a module takes a whole core, so only one check runs at a time.
static CHECKS: Semaphore = Semaphore::const_new(1);

fn public(version: Version) -> GameVersion {
    GameVersion {
        game: version.game,
        number: version.number as u32,
        module: version.module,
        state_version: version.state_version as u32,
        publish_time: Some(time::timestamp(version.published_at)),
        published_by: version.published_by,
        current: version.is_current,
    }
}

/// Has a process of its own load the module and play it.
async fn check(request: &PublishGameRequest) -> Result<CatalogGame, Refusal> {
    let _turn = CHECKS.acquire().await;
    let run = async {
        let mut command = Command::from(child::command()?);
        let command = command.arg(CHECK_COMMAND).kill_on_drop(true);
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn()?;
        let mut input = child.stdin.take().expect("it is piped");
        input.write_all(&request.encode_to_vec()).await?;
        drop(input);
        child.wait_with_output().await
    };
    let refused = |problem: &str| {
        let problem: String = problem.trim().chars().take(MAX_PROBLEM_CHARS).collect();
        Refusal::invalid("rules", format_args!("are refused: {problem}"))
    };
    let output = timeout(CHECK_DEADLINE, run).await;
    let output =
        output.map_err(|_| refused(&format!("checking them took over {CHECK_DEADLINE:?}")))?;
    let output =
        output.map_err(|error| Refusal::unavailable(format!("cannot check the rules: {error}")))?;
    // A studio's `main` may have printed something before the answer, which follows a zero byte.
    let answer = output
        .stdout
        .splitn(2, |&byte| byte == 0)
        .nth(1)
        .unwrap_or_default();
    match (output.status.code(), CatalogGame::decode(answer)) {
        (Some(0), Ok(game)) if !game.game.is_empty() => Ok(game),
        (Some(code), _) if code == i32::from(REFUSED) => {
            Err(refused(&String::from_utf8_lossy(answer)))
        }
        _ => Err(refused(&format!(
            "their check ended with {}",
            output.status
        ))),
    }
}

impl Operations {
    pub async fn publish_game(
        &self,
        actor: &Actor,
        request: PublishGameRequest,
    ) -> Result<PublishGameResponse, Refusal> {
        let engines = &self.server()?.engines;
        let (rules, source_map, page) = (&*request.rules, &*request.source_map, &*request.page);
        check_sizes(rules, source_map, page)?;
        let (description, module) = (check(&request).await?, hash(&[rules, source_map, page]));
        let game = &description.game;
        if engines.is_compiled_in(game)? {
            let problem = format_args!(
                "are refused: {game} is compiled into the server, so give the game another name"
            );
            return Err(Refusal::invalid("rules", problem));
        }
        let new = NewModule {
            module: &module,
            rules: rules.as_bytes(),
            source_map: source_map.as_bytes(),
            page: page.as_bytes(),
            description: &description,
        };
        let entry = Entry::new("PublishGame").detail(game).detail(&module);
        let publish = self.store.publish(new, actor.name(), time::now());
        let version = Some(self.offer(self.audited(actor, entry, publish).await?).await);
        Ok(PublishGameResponse { version })
    }

    pub async fn list_game_versions(
        &self,
        _: &Actor,
        request: ListGameVersionsRequest,
    ) -> Result<ListGameVersionsResponse, Refusal> {
        let game = text::line("game", &request.game, MAX_NAME_CHARS)?.to_lowercase();
        let versions = self.store.game_versions(&game).await?;
        if versions.is_empty() && !game.is_empty() {
            return Err(Refusal::not_found(
                "game",
                format!("no game {game:?} is published"),
            ));
        }
        let versions = versions.into_iter().map(public).collect();
        Ok(ListGameVersionsResponse { versions })
    }

    pub async fn roll_back_game(
        &self,
        actor: &Actor,
        request: RollBackGameRequest,
    ) -> Result<RollBackGameResponse, Refusal> {
        let game = text::required_line("game", &request.game, MAX_NAME_CHARS)?.to_lowercase();
        let number = (request.number > 0).then_some(i64::from(request.number));
        let wanted = number.map_or("earlier version".into(), |it| format!("version {it}"));
        let entry = Entry::new("RollBackGame").detail(&game).detail(&wanted);
        let roll_back = async {
            let missing = || Refusal::not_found("number", format!("{game:?} has no {wanted}"));
            self.store
                .roll_back(&game, number)
                .await?
                .ok_or_else(missing)
        };
        let version = Some(
            self.offer(self.audited(actor, entry, roll_back).await?)
                .await,
        );
        Ok(RollBackGameResponse { version })
    }

    /// Has this lobby offer the new version before the call is answered. If that fails, the next poll
    /// finds it.
    async fn offer(&self, version: Version) -> GameVersion {
        tracing::info!(
            version.game,
            version.number,
            version.module,
            "a game's version is current"
        );
        if let Some(server) = &self.server {
            let _ = server.engines.read_published().await;
        }
        public(version)
    }
}
