//! The limits that an operator can change, with their defaults. docs/limits.md lists them all.

use std::time::Duration;

use anyhow::{Context, ensure};
use croupier_proto::{Reason, Refusal};

use crate::rate::{Limit, rate};

/// The longest time in which a rate may earn back its whole burst.
const LONGEST_REFILL: Duration = Duration::from_secs(365 * 24 * 3600);

const fn quota(most: u32) -> Limit {
    rate(most, 0)
}

macro_rules! rules {
    ($($(#[$doc:meta])* $rule:ident $name:literal $default:expr, $what:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Rule {
            $($(#[$doc])* $rule,)*
        }

        /// In the order of the enum: each rule, its name, its default, and what it counts.
        pub const RULES: &[(Rule, &str, Limit, &str)] = &[$((Rule::$rule, $name, $default, $what),)*];
    };
}

rules! {
    Guests "guests" rate(500, 5000), "new guests from this address";
    /// Each costs a password's hash, even if it succeeds.
    Sessions "sessions" rate(500, 3000), "sign-ins and registrations from this address";
    /// A sign-in counts while it is under way, so the burst lets a whole class in at once.
    SignIns "sign_ins" rate(100, 3000), "failed sign-ins and registrations from this address";
    AnonymousCalls "anonymous_calls" rate(1000, 10), "calls without a known ticket from this address";
    Connections "connections" quota(1000), "connections from this address";
    AnonymousStreams "anonymous_streams" quota(1000), "health and reflection streams from this address";
    AddressNewTables "address_new_tables" rate(1000, 500), "new tables from this address";
    AddressOpenTables "address_open_tables" quota(1000), "unfinished tables made from this address";
    AddressBotMoves "address_bot_moves" quota(100_000), "recent moves by the AI alone at this address's tables";
    AddressStoredMb "address_stored_mb" quota(1000), "megabytes recently stored by this address's tables";
    Calls "calls" rate(1000, 5), "calls by this player";
    Chat "chat" rate(10, 2000), "lines of chat";
    NewTables "new_tables" rate(60, 2000), "new tables";
    /// Each is a stored step. The burst lets a bot take every seat that it may, and wake at all.
    SeatChanges "seat_changes" rate(600, 500), "joins, leaves and wake-ups";
    /// Each takes a lock that the whole cluster shares.
    PlayerUpdates "player_updates" rate(10, 5000), "updates of this player";
    Blocks "blocks" rate(50, 5000), "blocks and lifted blocks";
    /// Each reads the whole history of its tables.
    Exports "exports" rate(40, 3000), "pages of exports";
    Reports "reports" rate(10, 60_000), "reports";
    Tables "tables" quota(200), "seats at unfinished tables";
    OpenTables "open_tables" quota(200), "unfinished tables made by this player";
    BotMoves "bot_moves" quota(10_000), "recent moves by the AI alone at this player's tables";
    StoredMb "stored_mb" quota(250), "megabytes recently stored by this player's tables";
    Streams "streams" quota(32), "open streams of this player";
    FollowedTables "followed_tables" quota(1000), "tables on this stream";
}

impl Rule {
    pub fn refusal(self, advice: std::fmt::Arguments) -> Refusal {
        let (_, name, _, what) = RULES[self as usize];
        Refusal::new(Reason::RateLimited, format!("too many {what}: {advice}")).with("rule", name)
    }
}

/// One item of `--limit`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting {
    pub rule: Rule,
    /// `None` lifts it.
    pub limit: Option<Limit>,
}

impl Setting {
    /// `RULE=off`, `RULE=MOST`, or for a rate `RULE=MOST/EVERY`.
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let (name, value) = text
            .split_once('=')
            .context("expected RULE=VALUE, such as chat=20/1s")?;
        let (name, value) = (name.trim().replace('-', "_"), value.trim());
        let found = RULES.iter().find(|rule| rule.1.eq_ignore_ascii_case(&name));
        let &(rule, name, mut limit, _) = found.with_context(|| {
            let names: Vec<&str> = RULES.iter().map(|rule| rule.1).collect();
            format!("the rule must be one of: {}", names.join(", "))
        })?;
        if value.eq_ignore_ascii_case("off") {
            return Ok(Self { rule, limit: None });
        }
        let (most, every) = value
            .split_once('/')
            .map_or((value, None), |(most, every)| (most, Some(every)));
        limit.most = (most.trim().parse().ok())
            .with_context(|| format!("{name} takes a whole number, or off"))?;
        if let Some(every) = every {
            ensure!(
                !limit.every.is_zero(),
                "{name} is a quota, which takes only a number"
            );
            limit.every = humantime::parse_duration(every.trim())?;
            ensure!(
                !limit.every.is_zero(),
                "{name} needs a time above zero, or off"
            );
        }
        let refill = limit.every.saturating_mul(limit.most.max(1));
        ensure!(
            refill <= LONGEST_REFILL,
            "{name} must earn back its burst within a year"
        );
        Ok(Self {
            rule,
            limit: Some(limit),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_changes_a_burst_a_rate_or_a_quota_or_lifts_it() {
        for (text, rule, limit) in [
            ("chat=20", Rule::Chat, Some(rate(20, 2000))),
            (" Sign-Ins = 5 / 1m ", Rule::SignIns, Some(rate(5, 60_000))),
            ("tables=0", Rule::Tables, Some(quota(0))),
            ("guests=OFF", Rule::Guests, None),
        ] {
            assert_eq!(Setting::parse(text).unwrap(), Setting { rule, limit });
        }
    }

    #[test]
    fn a_bad_setting_is_refused_with_its_cause() {
        for (text, cause) in [
            ("chat", "RULE=VALUE"),
            ("talk=5", "one of: guests"),
            ("chat=-1", "whole number"),
            ("chat=5/0s", "above zero"),
            ("chat=5/1y", "within a year"),
            ("tables=5/1s", "a quota"),
        ] {
            let message = Setting::parse(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }

    #[test]
    fn the_manual_names_every_rule() {
        let manual = std::fs::read_to_string("../docs/limits.md").unwrap();
        for (_, name, ..) in RULES {
            assert!(manual.contains(&format!("`{name}`")), "{name}");
        }
    }
}
