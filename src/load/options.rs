use std::{fs, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use clap::value_parser;
use croupier_client::{Client, Protocol, Server, v1};

use super::tally::Tally;

const MAX_SECONDS: u64 = 30 * 24 * 3600;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Transport {
    /// PlayerTurn and NotifyEvents
    Unary,
    /// One Play stream a player
    Stream,
    /// grpc-web on HTTP/1.1, with PlayerTurn and NotifyUpdate
    Web,
    /// One WebSocket a player, with protobuf
    Websocket,
}

/// How every player of a run plays.
#[derive(Clone, Copy)]
pub struct Style {
    pub transport: Transport,
    pub views: bool,
    /// Each player has a WebSocket and one table, so calls are rare.
    pub calls_rarely: bool,
}

impl Style {
    pub fn cursor(self, table_id: i64) -> v1::Cursor {
        v1::Cursor {
            table_id,
            views: self.views,
            view_patches: self.views,
            ..Default::default()
        }
    }

    /// Closes the connection that a player's calls used. Real players arrive over time, but these
    /// arrive together, and would otherwise all hold a second connection at once.
    pub fn after_calls(self, client: &Client) {
        if self.calls_rarely {
            client.close_idle_connections();
        }
    }
}

#[derive(clap::Args)]
pub struct Options {
    /// The lobby; with several, separated by commas, players spread over them and fail over
    #[arg(
        long,
        env = "CROUPIER_URL",
        default_value = "http://127.0.0.1:8080",
        value_delimiter = ','
    )]
    pub(super) url: Vec<String>,
    /// The game to play
    #[arg(long, env = "CROUPIER_GAME", default_value = "hearts")]
    game: String,
    /// Tables in play at once; a finished one is replaced
    #[arg(long, env = "CROUPIER_TABLES", default_value_t = 100, value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub(super) tables: u32,
    /// How long to play, once everybody is seated
    #[arg(long, env = "CROUPIER_SECONDS", default_value_t = 10, value_parser = value_parser!(u64).range(1..=MAX_SECONDS))]
    pub(super) seconds: u64,
    /// Moves a second over all tables [default: as fast as the server answers]
    #[arg(long, env = "CROUPIER_RATE", value_name = "MOVES_PER_S", value_parser = parse_rate)]
    rate: Option<f64>,
    /// How players move and listen [default: unary, or stream with --connections]
    #[arg(long, env = "CROUPIER_TRANSPORT", ignore_case = true)]
    transport: Option<Transport>,
    /// Let this many bots play all the tables, each on one Play stream [default: a player a slot]
    #[arg(long, env = "CROUPIER_CONNECTIONS")]
    connections: Option<u16>,
    /// Be thin clients, which get their view with each change, as they always do on grpc-web
    #[arg(long, env = "CROUPIER_VIEWS")]
    views: bool,
    /// Have the lobby compress what it sends on the WebSocket
    #[arg(long, env = "CROUPIER_COMPRESS")]
    compress: bool,
    /// Slots at a table [default: the fewest that the game allows]
    #[arg(long, env = "CROUPIER_SLOTS")]
    slots: Option<u32>,
    /// The game's options, such as '{"max_hands":1}'
    #[arg(long, env = "CROUPIER_OPTIONS", value_name = "JSON")]
    options: Option<String>,
    /// The time for a move, such as 90s [default: 30s, or more if the rate or the seating need it]
    #[arg(long, env = "CROUPIER_TURN_TIME", value_parser = parse_duration)]
    turn_time: Option<Duration>,
    /// PEM certificates to trust for https, in place of the system's
    #[arg(long, env = "CROUPIER_CA", value_name = "FILE")]
    ca: Option<PathBuf>,
    /// Also report on each part of the run of this length, such as 10s
    #[arg(long, env = "CROUPIER_REPORT_EVERY", value_parser = parse_duration)]
    pub(super) report_every: Option<Duration>,
    /// Make the first part this long, as for a warm-up [default: as long as the others]
    #[arg(long, env = "CROUPIER_FIRST_REPORT", requires = "report_every", value_parser = parse_duration)]
    pub(super) first_report: Option<Duration>,
    /// Print each report as one line of JSON
    #[arg(long, env = "CROUPIER_JSON")]
    pub(super) json: bool,
}

impl Options {
    pub(super) fn style(&self) -> Result<Style> {
        let transport = self.transport()?;
        Ok(Style {
            transport,
            views: self.views,
            calls_rarely: transport == Transport::Websocket && self.connections.is_none(),
        })
    }

    fn transport(&self) -> Result<Transport> {
        match (self.transport, self.connections) {
            (None, Some(_)) => Ok(Transport::Stream),
            (Some(Transport::Unary | Transport::Web), Some(_)) => {
                bail!("--connections needs --transport stream or websocket")
            }
            (transport, _) => Ok(transport.unwrap_or(Transport::Unary)),
        }
    }

    /// A `Server` for each lobby, whose players try that lobby first.
    pub(super) fn servers(&self, tally: &Arc<Tally>) -> Result<Vec<Server>> {
        let protocol = match self.transport()? {
            Transport::Web => Protocol::GrpcWeb,
            Transport::Websocket if self.compress => Protocol::CompressedWebSocket,
            _ if self.compress => bail!("--compress needs --transport websocket"),
            Transport::Websocket => Protocol::WebSocket,
            Transport::Unary | Transport::Stream => Protocol::Grpc,
        };
        let starting_at = |first| {
            let urls = self.url.iter().cycle().skip(first).take(self.url.len());
            let tally = tally.clone();
            let server = Server::at(urls)?.protocol(protocol);
            let server = server.on_retry(move |error| tally.error(error));
            let Some(ca) = &self.ca else {
                return Ok(server);
            };
            let context = || format!("cannot use --ca {}", ca.display());
            let pem = fs::read(ca).with_context(context)?;
            server.trust(pem).with_context(context)
        };
        (0..self.url.len()).map(starting_at).collect()
    }

    pub(super) fn table_request(&self, games: &[v1::Game]) -> Result<v1::CreateTableRequest> {
        let wanted = self.game.trim();
        let Some(game) = games.iter().find(|g| g.game.eq_ignore_ascii_case(wanted)) else {
            let names: Vec<_> = games.iter().map(|game| &*game.game).collect();
            bail!(
                "the server has no game {wanted:?}; it has {}",
                names.join(", ")
            );
        };
        let (fewest, most) = (game.min_slots, game.max_slots);
        let slot_count = self.slots.unwrap_or(fewest);
        ensure!(
            (fewest..=most).contains(&slot_count),
            "--slots must be from {fewest} to {most} for {}",
            game.game
        );
        // The first table's clock runs while the last is being filled.
        let seating = Duration::from_millis(10) * self.tables;
        let needed = Duration::from_secs(30) + seating + 2 * self.move_interval();
        let needed = needed.min(Duration::from_secs(MAX_SECONDS));
        Ok(v1::CreateTableRequest {
            game: game.game.clone(),
            table_name: "Load".into(),
            slot_count,
            options_json: self.options.clone().unwrap_or_default(),
            turn_time: Some(self.turn_time.unwrap_or(needed).try_into()?),
            pace: Some(Default::default()),
            ..Default::default()
        })
    }

    pub(super) fn player_count(&self, slots: usize) -> Result<usize> {
        let count = self
            .connections
            .map_or(self.tables as usize * slots, usize::from);
        ensure!(
            count >= slots,
            "--connections must be at least {slots}, to fill a table"
        );
        Ok(count)
    }

    /// The mean time between two moves at one table.
    pub(super) fn move_interval(&self) -> Duration {
        let seconds = self.rate.map_or(0.0, |rate| f64::from(self.tables) / rate);
        Duration::from_secs_f64(seconds)
    }
}

fn parse_rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.trim().parse().ok().filter(|&rate| rate >= 0.001);
    rate.ok_or("expected a number of moves a second, at least 0.001")
}

fn parse_duration(text: &str) -> Result<Duration> {
    let duration = humantime::parse_duration(text.trim())?;
    let allowed = Duration::from_millis(100)..=Duration::from_secs(MAX_SECONDS);
    ensure!(allowed.contains(&duration), "expected from 100ms to 30d");
    Ok(duration)
}
