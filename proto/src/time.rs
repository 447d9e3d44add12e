//! Times are milliseconds since the Unix epoch everywhere but on the public API.

use std::sync::{
    LazyLock,
    atomic::{AtomicI64, Ordering::Relaxed},
};

pub use prost_types::{Duration, Timestamp};

/// Milliseconds: since the Unix epoch for an instant, or a length of time.
pub type Millis = i64;

const UNSET: Millis = Millis::MIN;
static OFFSET: AtomicI64 = AtomicI64::new(UNSET);

/// On a server, the [cluster's time](crate::clock), which never goes back. Elsewhere, the wall
/// clock. The pure core takes the time as an argument and may not call this.
pub fn now() -> Millis {
    static LATEST: AtomicI64 = AtomicI64::new(0);
    match OFFSET.load(Relaxed) {
        UNSET => wall_clock(),
        offset => {
            let time = monotonic() + offset;
            LATEST.fetch_max(time, Relaxed).max(time)
        }
    }
}

/// From now on, [`now`] is this far ahead of [`monotonic`].
pub fn set_offset(offset: Millis) {
    OFFSET.store(offset, Relaxed);
}

pub fn wall_clock() -> Millis {
    let since_epoch = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    since_epoch.as_millis() as Millis
}

/// Milliseconds since the first call. It counts the time for which a laptop has slept, which would
/// otherwise look like a jump of the wall clock.
pub fn monotonic() -> Millis {
    static START: LazyLock<boot_time::Instant> = LazyLock::new(boot_time::Instant::now);
    START.elapsed().as_millis() as Millis
}

pub fn timestamp(at: Millis) -> Timestamp {
    Timestamp {
        seconds: at.div_euclid(1000),
        nanos: at.rem_euclid(1000) as i32 * 1_000_000,
    }
}

pub fn duration(length: Millis) -> Duration {
    Duration {
        seconds: length / 1000,
        nanos: (length % 1000) as i32 * 1_000_000,
    }
}

/// Saturates, so that a range check refuses an absurd length.
pub fn millis(length: Duration) -> Millis {
    let fraction = Millis::from(length.nanos).div_euclid(1_000_000);
    length.seconds.saturating_mul(1000).saturating_add(fraction)
}

/// Saturates, as [`millis`] does.
pub fn instant(Timestamp { seconds, nanos }: Timestamp) -> Millis {
    millis(Duration { seconds, nanos })
}
