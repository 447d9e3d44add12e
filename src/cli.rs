//! The command line.

use std::process::exit;

use clap::{
    CommandFactory, FromArgMatches, Parser, Subcommand,
    error::{ContextKind, ContextValue},
};
use croupier_engine::worker::{WorkerOptions, run_worker};
use croupier_proto::games::CHECK_COMMAND;
use croupier_rules::Catalog;
use croupier_store::Store;

use crate::{
    admin, arena, catalog,
    environment::unread_variables,
    load, process,
    project::{self, bundle::with_local_game, publish},
    redact::redact,
    servers::{self, Database},
    status, workbench,
};

/// A server for turn-based online games. With no command, it runs `serve`.
#[derive(Parser)]
#[command(name = "croupier", version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: servers::Serve,
}

#[derive(Subcommand)]
enum Command {
    /// Run a lobby and an engine in one process
    Serve(servers::Serve),
    /// Run a lobby of a cluster: the only thing that clients talk to
    Lobby(servers::Lobby),
    /// Run a table engine of a cluster
    Engine(servers::Engine),
    /// Show the engines, their shards and the open tables
    Status {
        #[command(flatten)]
        database: Database,
        /// Print one line of JSON
        #[arg(long, env = "CROUPIER_JSON")]
        json: bool,
    },
    /// Look after tables, players, reports, keys and webhooks
    #[command(mut_arg("database", |flag| flag.global(true)))]
    Admin {
        #[command(flatten)]
        database: Database,
        #[command(subcommand)]
        command: admin::Command,
    },
    /// Play random legal moves at many tables, and measure the server
    Load(load::Options),
    /// List the games, or draw one's stages
    Games(catalog::Options),
    /// Play built-in bots against each other, with no server
    Arena(arena::Options),
    /// Write a small, whole game into a new folder
    New(project::new::Options),
    /// Open the workbench on this folder's game, or else on those that are compiled in
    Dev(workbench::Options),
    /// Run the test kit and the tests of this folder's game
    Test(project::test::Options),
    /// Bundle and check this folder's game, and publish it to a running server
    Publish(publish::Target),
    /// List the versions of a server's published games
    Versions(publish::Versions),
    /// Take a published game back to an earlier version
    Rollback(publish::Rollback),
    /// Check a module for the lobby that has started this process
    #[command(name = CHECK_COMMAND, hide = true)]
    CheckModule,
    /// Play for the workbench or the test that has started this process
    #[command(name = workbench::player::COMMAND, hide = true)]
    PlayThrough,
    /// Run games' code for the engine that has started this process
    #[command(hide = true)]
    Worker(WorkerOptions),
}

/// Hides the values of environment variables in `--help`, since any may hold a URL with a password.
fn without_values_in_help(command: clap::Command) -> clap::Command {
    let hide = |flag: clap::Arg| {
        let takes_values = flag.get_action().takes_values();
        flag.hide_env_values(takes_values)
    };
    command
        .mut_args(hide)
        .mut_subcommands(without_values_in_help)
}

impl Cli {
    /// Exits on a mistake, or after giving help.
    pub fn read() -> Self {
        let matches = without_values_in_help(Self::command()).try_get_matches();
        match matches.and_then(|matches| Self::from_arg_matches(&matches)) {
            Ok(cli) => cli,
            Err(help) if !help.use_stderr() => help.exit(),
            Err(mut mistake) => {
                let flag = mistake.get(ContextKind::InvalidArg);
                if flag.is_some_and(|flag| flag.to_string().contains("secret")) {
                    mistake.insert(
                        ContextKind::InvalidValue,
                        ContextValue::String("***".into()),
                    );
                }
                eprint!("{}", redact(&mistake.to_string()));
                exit(mistake.exit_code())
            }
        }
    }

    /// Warnings of the variables that no server reads. The three servers count as one, since a
    /// cluster's processes often share an environment.
    fn variables_unread_by_servers() -> Vec<String> {
        let cli = Self::command();
        let servers = ["serve", "lobby", "engine"].map(|name| cli.find_subcommand(name));
        unread_variables(servers.into_iter().flatten())
    }

    pub fn run(self, catalog: Catalog) -> anyhow::Result<()> {
        match self.command.unwrap_or(Command::Serve(self.serve)) {
            // A worker is started often, and needs no runtime.
            Command::Worker(options) => run_worker(&options, catalog),
            Command::CheckModule => project::check::run(),
            Command::PlayThrough => workbench::player::run(catalog),
            command => process::block_on(command.run(catalog)),
        }
    }
}

impl Command {
    async fn run(self, catalog: Catalog) -> anyhow::Result<()> {
        // A server puts these warnings in its log.
        if !matches!(self, Self::Serve(_) | Self::Lobby(_) | Self::Engine(_)) {
            for warning in unread_variables([&Cli::command()]) {
                eprintln!("warning: {warning}");
            }
        }
        let warnings = Cli::variables_unread_by_servers;
        match self {
            Command::Worker(_) | Command::CheckModule | Command::PlayThrough => {
                unreachable!("it needs no runtime")
            }
            Command::Serve(serve) => serve.run(catalog, warnings()).await,
            Command::Lobby(lobby) => lobby.run(warnings()).await,
            Command::Engine(engine) => engine.run(catalog, warnings()).await,
            Command::Status { database, json } => {
                status::run(&Store::open_existing(&database.database).await?, json).await
            }
            Command::Admin { database, command } => {
                crate::observe::log_failed_queries();
                let store = Store::open_existing(&database.database).await?;
                let outcome = admin::run(command, &store).await;
                store.close().await;
                outcome
            }
            Command::Load(options) => load::run(options).await,
            Command::Games(options) => catalog::run(&options, &with_local_game(catalog)?),
            Command::Arena(options) => arena::run(&options, &with_local_game(catalog)?),
            Command::New(options) => project::new::run(&options, &catalog),
            Command::Dev(options) => workbench::run(options).await,
            Command::Test(options) => project::test::run(&options),
            Command::Publish(target) => target.publish().await,
            Command::Versions(versions) => versions.run().await,
            Command::Rollback(rollback) => rollback.run().await,
        }
    }
}
