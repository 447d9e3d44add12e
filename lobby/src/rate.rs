//! The token buckets that hold a player or an address to a rate. A token can be put back if its call
//! turns out not to count.

use std::{
    collections::HashMap,
    net::IpAddr,
    sync::{
        LazyLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use ipnet::Ipv6Net;
use parking_lot::Mutex;

/// A quota allows `most`. A rate allows `most` at once, and earns one back `every` so often.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub most: u32,
    /// Zero for a quota.
    pub every: Duration,
}

pub const fn rate(most: u32, every_ms: u64) -> Limit {
    Limit {
        most,
        every: Duration::from_millis(every_ms),
    }
}

/// The time at which the bucket is full again, as [`now`] gives it.
#[derive(Default)]
pub struct Bucket(AtomicU64);

/// In nanoseconds.
fn now() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}

impl Bucket {
    /// Takes a token, or fails with the time until there is one.
    pub fn take(&self, limit: Limit) -> Result<(), Duration> {
        let (now, every) = (now(), limit.every.as_nanos() as u64);
        let empty_at = now + every * u64::from(limit.most);
        let after = |full_at: u64| full_at.max(now) + every;
        let take = |full_at| Some(after(full_at)).filter(|&time| time <= empty_at);
        match self.0.fetch_update(Relaxed, Relaxed, take) {
            Ok(_) => Ok(()),
            Err(full_at) => Err(Duration::from_nanos(after(full_at) - empty_at)),
        }
    }

    fn put_back(&mut self, limit: Limit) {
        let full_at = self.0.get_mut();
        *full_at = full_at.saturating_sub(limit.every.as_nanos() as u64);
    }
}

#[derive(Default)]
pub struct AddressBuckets(Mutex<HashMap<IpAddr, Bucket>>);

impl AddressBuckets {
    pub fn take(&self, address: IpAddr, limit: Limit) -> Result<(), Duration> {
        self.0
            .lock()
            .entry(subscriber(address))
            .or_default()
            .take(limit)
    }

    pub fn put_back(&self, address: IpAddr, limit: Limit) {
        if let Some(bucket) = self.0.lock().get_mut(&subscriber(address)) {
            bucket.put_back(limit);
        }
    }

    /// Forgets the addresses whose buckets are full again.
    pub fn sweep(&self) {
        let (now, mut buckets) = (now(), self.0.lock());
        buckets.retain(|_, bucket| *bucket.0.get_mut() > now);
        buckets.shrink_to_fit();
    }
}

/// One IPv6 subscriber has a whole /64 to choose addresses from.
pub fn subscriber(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Net::new_assert(address, 64).network().into(),
        address => address,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ONCE_A_DAY: Limit = rate(1, 24 * 3_600_000);

    #[test]
    fn a_bucket_gives_its_burst_and_again_what_is_put_back() {
        let (mut bucket, limit) = (
            Bucket::default(),
            Limit {
                most: 3,
                ..ONCE_A_DAY
            },
        );
        let taken = |bucket: &Bucket| (0..9).filter(|_| bucket.take(limit).is_ok()).count();
        assert_eq!(taken(&bucket), 3);
        let wait = bucket.take(limit).unwrap_err();
        assert!(limit.every / 2 < wait && wait <= limit.every);
        bucket.put_back(limit);
        assert_eq!(taken(&bucket), 1);
    }

    #[test]
    fn addresses_of_one_subscriber_share_a_bucket() {
        let buckets = AddressBuckets::default();
        let visits = [
            ("2001:db8:0:1::1", true),
            ("2001:db8:0:1::2", false),
            ("2001:db8:0:2::1", true),
            ("192.0.2.1", true),
            ("::ffff:192.0.2.1", false),
            ("::ffff:192.0.2.2", true),
        ];
        for (address, allowed) in visits {
            buckets.sweep();
            let taken = buckets.take(address.parse().unwrap(), ONCE_A_DAY);
            assert_eq!(taken.is_ok(), allowed, "{address}");
        }
    }
}
