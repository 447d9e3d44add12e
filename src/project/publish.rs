//! `croupier publish`, `versions` and `rollback`: a server's published games, through its AdminService.

use std::{
    fs,
    io::{Write, stdout},
    path::PathBuf,
    time::{Duration, UNIX_EPOCH},
};

use anyhow::{Context, Result, anyhow};
use croupier_client::{Error, Protocol, Server, Transport};
use croupier_proto::v1::{
    GameVersion, ListGameVersionsRequest, PublishGameRequest, RollBackGameRequest,
    admin_service_client::AdminServiceClient,
};
use croupier_sandbox::Mode;

use super::bundle::Bundle;

#[derive(clap::Args)]
pub struct Target {
    /// A lobby, such as https://play.example.com
    #[arg(long, env = "CROUPIER_URL")]
    url: String,
    /// A service key with the scope `publish`, from `croupier admin key issue NAME --service`
    #[arg(long, env = "CROUPIER_KEY")]
    key: String,
    /// Trust these PEM certificates in place of the system's
    #[arg(long, env = "CROUPIER_TLS_CA", value_name = "FILE")]
    tls_ca: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Versions {
    /// The game [default: all that are published]
    game: Option<String>,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
pub struct Rollback {
    /// The game
    game: String,
    /// The version to go to [default: the one that the current version replaced]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    version: Option<u32>,
    #[command(flatten)]
    target: Target,
}

impl Target {
    /// It speaks grpc-web, which passes through any proxy that the web client does.
    fn admin(&self) -> Result<AdminServiceClient<Transport>> {
        let mut server = Server::at([&self.url])?.protocol(Protocol::GrpcWeb);
        if let Some(path) = &self.tls_ca {
            let pem = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
            server = server.trust(pem)?;
        }
        Ok(server.admin(self.key.trim())?)
    }

    fn failure(&self, status: impl Into<Error>) -> anyhow::Error {
        anyhow!("{}: {}", self.url.trim(), status.into())
    }

    pub async fn publish(&self) -> Result<()> {
        let (mut admin, bundle) = (self.admin()?, Bundle::build()?);
        super::test::pass(bundle.load(Mode::Strict)?.kit())?;
        let request = PublishGameRequest {
            rules: bundle.rules,
            source_map: bundle.source_map,
            page: bundle.page,
        };
        let reply = admin.publish_game(request).await;
        announce(reply.map_err(|it| self.failure(it))?.into_inner().version)
    }
}

fn announce(version: Option<GameVersion>) -> Result<()> {
    let GameVersion {
        game,
        number,
        module,
        ..
    } = version.unwrap_or_default();
    Ok(writeln!(
        stdout(),
        "{game} is now at version {number} ({module})"
    )?)
}

impl Versions {
    pub async fn run(self) -> Result<()> {
        let (target, game) = (self.target, self.game.unwrap_or_default());
        let reply = (target
            .admin()?
            .list_game_versions(ListGameVersionsRequest { game }))
        .await;
        let versions = reply
            .map_err(|it| target.failure(it))?
            .into_inner()
            .versions;
        let width = versions.iter().map(|it| it.game.len()).fold(4, usize::max);
        let mut out = stdout().lock();
        writeln!(
            out,
            "{:width$}  VERSION      {:32}  {:20}  BY",
            "GAME", "MODULE", "PUBLISHED"
        )?;
        for version in versions {
            let seconds = version.publish_time.unwrap_or_default().seconds;
            let time = UNIX_EPOCH + Duration::from_secs(seconds.try_into()?);
            let number = format!(
                "{}{}",
                version.number,
                if version.current { " current" } else { "" }
            );
            writeln!(
                out,
                "{:width$}  {number:11}  {}  {}  {}",
                version.game,
                version.module,
                humantime::format_rfc3339_seconds(time),
                version.published_by.escape_debug(),
            )?;
        }
        Ok(())
    }
}

impl Rollback {
    pub async fn run(self) -> Result<()> {
        let (game, number) = (self.game, self.version.unwrap_or(0));
        let request = RollBackGameRequest { game, number };
        let reply = self.target.admin()?.roll_back_game(request).await;
        announce(
            reply
                .map_err(|it| self.target.failure(it))?
                .into_inner()
                .version,
        )
    }
}
