//! The latest build of the game, and the process that plays it.
//!
//! A TypeScript game is built anew when a source is saved. A Rust game is this program's own file,
//! which counts as a new build whenever Cargo replaces it.

use std::{
    path::PathBuf,
    process::Stdio,
    sync::Arc,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use anyhow::{Context, Result, bail};
use croupier_proto::games::NO_PAGE;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdin, ChildStdout, Command},
    sync::{Mutex, watch},
    time::{sleep, timeout},
};

use super::player;
use crate::project::bundle::{Bundle, bundler, is_game_folder, without_node};

const LOOK_FOR_PROGRAM_EVERY: Duration = Duration::from_millis(200);
/// How long a request may take. The sandbox stops a script much sooner, but only this stops a Rust game.
const PATIENCE: Duration = Duration::from_secs(15);

struct Build {
    number: u64,
    /// `None` for the games that are compiled in. An error is the bundler's.
    bundle: Result<Option<Bundle>, String>,
}

pub struct Builds {
    program: PathBuf,
    latest: watch::Sender<Arc<Build>>,
    process: Mutex<Option<Process>>,
}

struct Process {
    build: u64,
    requests: ChildStdin,
    replies: Lines<BufReader<ChildStdout>>,
    _child: Child,
}

/// Gives the child with its input and its lines of output.
fn spawn(
    command: &mut Command,
) -> std::io::Result<(Child, ChildStdin, Lines<BufReader<ChildStdout>>)> {
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.kill_on_drop(true).spawn()?;
    let pipes = child.stdin.take().zip(child.stdout.take());
    let (input, output) = pipes.expect("both are piped");
    Ok((child, input, BufReader::new(output).lines()))
}

fn read_bundle(line: &str) -> Result<Option<Bundle>, String> {
    let bundle = Bundle::read(line.as_bytes()).map_err(|error| format!("{error:#}"));
    bundle
        .inspect_err(|error| eprintln!("error: {error}"))
        .map(Some)
}

impl Builds {
    pub async fn start() -> Result<Arc<Self>> {
        // Build numbers start from the time, so that a page left open across a restart sees the
        // first build as a new one.
        let number = SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis() as u64;
        let with = |bundle| -> Result<_> {
            Ok(Arc::new(Self {
                program: std::env::current_exe()?,
                latest: watch::Sender::new(Arc::new(Build { number, bundle })),
                process: Mutex::default(),
            }))
        };
        if !is_game_folder() {
            let builds = with(Ok(None))?;
            tokio::spawn(builds.clone().follow_program());
            return Ok(builds);
        }
        let (node, input, mut lines) = spawn(&mut bundler("watch").into()).map_err(without_node)?;
        let first = lines.next_line().await?.context("the bundler has failed")?;
        let builds = with(read_bundle(&first))?;
        let following = builds.clone();
        tokio::spawn(async move {
            let _running = (node, input);
            while let Ok(Some(line)) = lines.next_line().await {
                following.announce(read_bundle(&line));
            }
            following.announce(Err(
                "the bundler has stopped: start `croupier dev` again".into()
            ));
        });
        Ok(builds)
    }

    async fn follow_program(self: Arc<Self>) {
        let changed_at = || self.program.metadata().and_then(|it| it.modified()).ok();
        let mut known = changed_at();
        loop {
            sleep(LOOK_FOR_PROGRAM_EVERY).await;
            let latest = changed_at();
            if latest.is_some() && std::mem::replace(&mut known, latest) != latest {
                self.announce(Ok(None));
            }
        }
    }

    fn announce(&self, bundle: Result<Option<Bundle>, String>) {
        let number = self.latest.borrow().number + 1;
        self.latest.send_replace(Arc::new(Build { number, bundle }));
    }

    pub async fn after(&self, known: u64) -> u64 {
        let mut builds = self.latest.subscribe();
        let build = builds.wait_for(|build| build.number != known).await;
        build.map_or(known, |build| build.number)
    }

    pub async fn page(&self, game: &str) -> String {
        let build = self.latest.borrow().clone();
        let page = match &build.bundle {
            Ok(Some(bundle)) => format!("{}{}", bundle.page, bundle.page_map),
            _ => {
                let request = json!({"start": {"game": game}, "steps": []}).to_string();
                let reply: Value =
                    serde_json::from_str(&self.play(&request).await).unwrap_or_default();
                reply["game"]["page"]
                    .as_str()
                    .unwrap_or_default()
                    .to_owned()
            }
        };
        if page.is_empty() {
            NO_PAGE.into()
        } else {
            page
        }
    }

    /// Gives the player's reply to a request.
    pub async fn play(&self, request: &str) -> String {
        let fault = match timeout(PATIENCE, self.ask(request)).await {
            Ok(Ok(reply)) => return reply,
            Ok(Err(error)) => format!("{error:#}"),
            Err(_) => format!("the game loops or hangs: it took over {PATIENCE:?}"),
        };
        json!({"played": 0, "fault": fault}).to_string()
    }

    /// The process is put back only once it has answered, so a request that times out kills it.
    async fn ask(&self, request: &str) -> Result<String> {
        let mut kept = self.process.lock().await;
        let build = self.latest.borrow().clone();
        let mut process = match kept.take().filter(|it| it.build == build.number) {
            Some(process) => process,
            None => self.launch(&build).await?,
        };
        let line = format!("{}\n", request.replace('\n', " "));
        process.requests.write_all(line.as_bytes()).await?;
        while let Some(line) = process.replies.next_line().await? {
            if line.starts_with(r#"{"game":"#) {
                *kept = Some(process);
                return Ok(line);
            }
        }
        bail!("the game has crashed: the terminal may say why")
    }

    async fn launch(&self, build: &Build) -> Result<Process> {
        let bundle = build
            .bundle
            .as_ref()
            .map_err(|error| anyhow::anyhow!("{error}"))?;
        let (child, mut requests, replies) =
            spawn(Command::new(&self.program).arg(player::COMMAND))?;
        let line = format!("{}\n", serde_json::to_string(bundle)?);
        requests.write_all(line.as_bytes()).await?;
        Ok(Process {
            build: build.number,
            requests,
            replies,
            _child: child,
        })
    }
}
