//! Rates, quotas and sizes. Each lobby counts for itself, except seats and what tables cost.

mod held;
mod rules;
mod seats;
mod tables;

use std::{net::IpAddr, sync::atomic::Ordering::Relaxed, time::Duration};

use croupier_proto::Refusal;
use tonic::Code;

use self::{
    held::AddressCounts,
    rules::{RULES, Rule},
};
pub use self::{held::Held, rules::Setting, seats::SeatPermit};
use crate::{
    auth::Caller,
    rate::{AddressBuckets, Limit},
};

pub const MAX_REQUEST_BYTES: usize = 64 * 1024;
pub const MAX_NAME_CHARS: usize = 32;
pub const MAX_ABOUT_CHARS: usize = 500;

/// A stream that has been quiet for this long gets an empty message.
pub const HEARTBEAT_AFTER: Duration = Duration::from_secs(15);

/// Cursors in the request that opens a stream.
pub const MAX_FOLLOWED: usize = 1000;

pub struct Limits {
    /// By rule. `None` where it is lifted.
    limits: Vec<Option<Limit>>,
    /// By rule, though only the rates of addresses use theirs.
    buckets: Vec<AddressBuckets>,
    connections: AddressCounts,
    anonymous_streams: AddressCounts,
}

/// What a sign-in has taken from its address's rates. Some of it is given back once the outcome is
/// known.
pub struct SignInCharge {
    address: IpAddr,
    rules: &'static [Rule],
}

impl Limits {
    /// `settings` hold whether or not the defaults are `enforced`.
    pub fn new(enforced: bool, settings: impl Iterator<Item = Setting>) -> Self {
        metrics::gauge!("croupier_streams").set(0);
        let mut limits: Vec<_> = RULES
            .iter()
            .map(|rule| enforced.then_some(rule.2))
            .collect();
        settings.for_each(|setting| limits[setting.rule as usize] = setting.limit);
        Self {
            limits,
            buckets: RULES.iter().map(|_| AddressBuckets::default()).collect(),
            connections: AddressCounts::default(),
            anonymous_streams: AddressCounts::default(),
        }
    }

    /// The server charges this for each RPC; a Play stream charges it for each request.
    pub fn call(&self, caller: &Caller) -> Result<(), Refusal> {
        self.take(Rule::Calls, |limit| caller.usage().calls.take(limit))
    }

    pub fn chat(&self, caller: &Caller) -> Result<(), Refusal> {
        self.take(Rule::Chat, |limit| caller.usage().chat.take(limit))
    }

    pub fn seat_change(&self, caller: &Caller) -> Result<(), Refusal> {
        self.take(Rule::SeatChanges, |limit| {
            caller.usage().seat_changes.take(limit)
        })
    }

    pub fn player_update(&self, caller: &Caller) -> Result<(), Refusal> {
        self.take(Rule::PlayerUpdates, |limit| {
            caller.usage().player_updates.take(limit)
        })
    }

    pub fn block(&self, caller: &Caller) -> Result<(), Refusal> {
        self.take(Rule::Blocks, |limit| caller.usage().blocks.take(limit))
    }

    pub fn export(&self, caller: &Caller) -> Result<(), Refusal> {
        self.take(Rule::Exports, |limit| caller.usage().exports.take(limit))
    }

    pub fn report(&self, caller: &Caller) -> Result<(), Refusal> {
        self.take(Rule::Reports, |limit| caller.usage().reports.take(limit))
    }

    /// `None` if the address has too many. A proxy may have any number.
    pub fn connection(&self, address: IpAddr, is_proxy: bool) -> Option<Held> {
        let most = if is_proxy {
            usize::MAX
        } else {
            self.most(Rule::Connections)
        };
        self.connections.hold(address, most)
    }

    pub fn anonymous_stream(&self, address: IpAddr) -> Result<Held, Refusal> {
        self.anonymous_call(address)?;
        let held = self
            .anonymous_streams
            .hold(address, self.most(Rule::AnonymousStreams));
        held.ok_or_else(|| self.past_quota(Rule::AnonymousStreams, "close one first"))
    }

    pub fn anonymous_call(&self, address: IpAddr) -> Result<(), Refusal> {
        self.take_from(address, Rule::AnonymousCalls)
    }

    pub fn guest(&self, address: IpAddr) -> Result<SignInCharge, Refusal> {
        self.charge(address, &[Rule::Guests])
    }

    pub fn sign_in(&self, address: IpAddr) -> Result<SignInCharge, Refusal> {
        self.charge(address, &[Rule::SignIns, Rule::Sessions])
    }

    /// A sign-in that the server could not serve counts against no rate, and one that succeeded does
    /// not count as failed.
    pub fn settle(&self, charge: SignInCharge, answer: Code) {
        let is_free = |rule: Rule| match answer {
            Code::Unavailable | Code::ResourceExhausted => true,
            Code::Ok => rule == Rule::SignIns,
            _ => false,
        };
        for &rule in charge.rules.iter().filter(|&&rule| is_free(rule)) {
            if let Some(limit) = self.limits[rule as usize] {
                self.buckets[rule as usize].put_back(charge.address, limit);
            }
        }
    }

    pub fn another_followed_table(&self, followed: usize) -> Result<(), Refusal> {
        self.check(Rule::FollowedTables, followed, "unfollow one first")
    }

    pub fn open_stream(&self, caller: &Caller) -> Result<StreamPermit, Refusal> {
        let already_open = caller.usage().streams.fetch_add(1, Relaxed);
        metrics::gauge!("croupier_streams").increment(1);
        let permit = StreamPermit(caller.clone());
        self.check(Rule::Streams, already_open, "close one first")?;
        Ok(permit)
    }

    pub fn sweep(&self) {
        self.buckets.iter().for_each(AddressBuckets::sweep);
    }

    fn charge(&self, address: IpAddr, rules: &'static [Rule]) -> Result<SignInCharge, Refusal> {
        for (index, &rule) in rules.iter().enumerate() {
            self.take_from(address, rule).inspect_err(|_| {
                let rules = &rules[..index];
                self.settle(SignInCharge { address, rules }, Code::ResourceExhausted);
            })?;
        }
        Ok(SignInCharge { address, rules })
    }

    fn take_from(&self, address: IpAddr, rule: Rule) -> Result<(), Refusal> {
        self.take(rule, |limit| {
            self.buckets[rule as usize].take(address, limit)
        })
    }

    fn take(
        &self,
        rule: Rule,
        take: impl FnOnce(Limit) -> Result<(), Duration>,
    ) -> Result<(), Refusal> {
        self.limits[rule as usize]
            .map_or(Ok(()), take)
            .map_err(|wait| {
                let millis = wait.as_millis() + 1;
                let refusal = rule.refusal(format_args!("try again in {millis} ms"));
                refusal.with("retry_after_ms", millis.to_string())
            })
    }

    fn is_lifted(&self, rule: Rule) -> bool {
        self.limits[rule as usize].is_none()
    }

    fn most(&self, rule: Rule) -> usize {
        self.limits[rule as usize].map_or(usize::MAX, |limit| limit.most as usize)
    }

    /// Refuses one more, if `used` has reached the quota.
    fn check(&self, rule: Rule, used: usize, advice: &str) -> Result<(), Refusal> {
        match used < self.most(rule) {
            true => Ok(()),
            false => Err(self.past_quota(rule, advice)),
        }
    }

    fn past_quota(&self, rule: Rule, advice: &str) -> Refusal {
        rule.refusal(format_args!(
            "the limit is {}, so {advice}",
            self.most(rule)
        ))
    }
}

/// Counts as an open stream until dropped. It also keeps the caller's session in the cache, where
/// a sign-out finds it.
pub struct StreamPermit(Caller);

impl Drop for StreamPermit {
    fn drop(&mut self) {
        self.0.usage().streams.fetch_sub(1, Relaxed);
        metrics::gauge!("croupier_streams").decrement(1);
    }
}
