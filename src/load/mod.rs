//! `croupier load`: players that make random legal moves at many tables.

mod host;
mod options;
mod player;
mod report;
mod table;
mod tally;

use std::{
    io::{IsTerminal, stderr},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result};
use croupier_client::{Error, Reason, v1};
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::{
    task::JoinSet,
    time::{Instant, interval_at, sleep_until},
};

pub use self::options::Options;
use self::{host::Host, player::Player, report::Meter, table::Table, tally::Tally};

const SIGN_INS_AT_ONCE: usize = 32;
const TABLES_FILLED_AT_ONCE: usize = 500;
const RATE_LIMIT_ADVICE: &str =
    "the server's rate limits were met: start it with --rate-limits off";

pub async fn run(options: Options) -> Result<()> {
    let tally = Arc::new(Tally::default());
    // Dropping the set ends every player.
    let mut tasks = JoinSet::new();
    let seated = seat_all(&options, &tally, &mut tasks).await;
    let hosts = seated.map_err(|error| match error.downcast_ref().and_then(Error::reason) {
        Some(Reason::RateLimited) => error.context(RATE_LIMIT_ADVICE),
        _ => error,
    })?;
    let mut whole = Meter::new(&tally);
    for (host, table_id) in hosts {
        tasks.spawn(host.run(table_id));
    }

    let start = Instant::now();
    let end = start + Duration::from_secs(options.seconds);
    let second = Duration::from_secs(1);
    let mut progress = (interval_at(start + second, second), Meter::new(&tally));
    let period = options.report_every.unwrap_or(end - start);
    let first = options.first_report.unwrap_or(period);
    let mut parts = (interval_at(start + first, period), Meter::new(&tally));
    let on_terminal = stderr().is_terminal();
    let clear_line = if on_terminal { "\r\x1b[K" } else { "" };
    loop {
        tokio::select! {
            biased;
            () = sleep_until(end) => break,
            _ = parts.0.tick() => {
                eprint!("{clear_line}");
                parts.1.read().print(options.json);
            }
            _ = progress.0.tick(), if on_terminal => {
                let (now, seconds) = (start.elapsed().as_secs(), options.seconds);
                eprint!("{clear_line}{now}/{seconds} s: {}", progress.1.read().brief());
            }
        }
    }

    let mut report = whole.read();
    report.count_late_moves(tally.stop().await);
    eprint!("{clear_line}");
    for (message, count) in tally.errors_by_cause() {
        eprintln!("{count} x {message}");
    }
    if tally.was_rate_limited() {
        eprintln!("{RATE_LIMIT_ADVICE}");
    }
    report.print(options.json);
    Ok(())
}

/// Signs everybody in and fills each table's first game. Nobody moves yet.
async fn seat_all(
    options: &Options,
    tally: &Arc<Tally>,
    tasks: &mut JoinSet<()>,
) -> Result<Vec<(Host, i64)>> {
    let style = options.style()?;
    let servers = options.servers(tally)?;
    let lister = servers[0].clone().patience(Duration::from_secs(2));
    let games = lister.anonymous().list_games(v1::ListGamesRequest {}).await;
    let games = games.with_context(|| format!("cannot reach {}", options.url.join(", ")))?;
    let request = options.table_request(&games.games)?;
    let slots = request.slot_count as usize;

    let sign_in = |number: usize| {
        let server = servers[number % servers.len()].clone();
        async move {
            let guest = server.guest(&format!("Load {}", number + 1)).await;
            guest.inspect(|guest| style.after_calls(guest))
        }
    };
    let guests = stream::iter(0..options.player_count(slots)?).map(sign_in);
    let guests: Vec<_> = guests.buffered(SIGN_INS_AT_ONCE).try_collect().await?;
    let start = |client| Player::start(client, style, tally.clone(), tasks);
    let players: Vec<_> = guests.into_iter().map(start).collect();

    let request = Arc::new(request);
    let mut players = players.iter().cycle();
    let hosts = (0..options.tables).map(|_| Host {
        request: request.clone(),
        players: players.by_ref().take(slots).cloned().collect(),
        table: Table::new(request.clone(), options.move_interval(), tally.clone()),
        tally: tally.clone(),
    });
    let hosts: Vec<_> = hosts.collect();
    let fill = |host: Host| async move { host.fill().await.map(|id| (host, id)) };
    // Where each call opens a connection, tables are filled no faster than players sign in.
    let at_once = if style.calls_rarely {
        SIGN_INS_AT_ONCE
    } else {
        TABLES_FILLED_AT_ONCE
    };
    let seated = stream::iter(hosts).map(fill).buffer_unordered(at_once);
    let seated = seated.try_collect().await?;
    // Errors before the run, as from a server that was still starting, do not count.
    tally.forget_errors();
    Ok(seated)
}
