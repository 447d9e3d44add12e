//! The cluster's time. It is the same on all servers, and does not jump when a wall clock is set.
//!
//! Deadlines outlive a process, so they are stored as times since the Unix epoch. But each server
//! counts that time on its monotonic clock, and only drifts toward the database's wall clock. The
//! servers keep a [`Mark`] in the database, from which a new server learns how far apart the two
//! are.

use crate::time::Millis;

/// The cluster's time gains or loses one part in this many, until it agrees with the database.
const SLEW: Millis = 100;
const MARK_EVERY: Millis = 10_000;
/// A mark that is older was left by servers that have all stopped.
const MARK_LASTS: Millis = 60_000;
/// A mark that would mislead a new server by more than this is written again at once.
const TOLERANCE: Millis = 500;
/// Within this time after the wall clock jumps, any server that is running has written a new mark.
pub const SETTLE_TIME: Millis = 1_500;

/// The cluster's time at some moment, and what the database's wall clock read then.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    pub cluster_time: Millis,
    pub wall_time: Millis,
}

/// The stored mark, and the database's wall clock at the time of reading.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub mark: Mark,
    pub wall_time: Millis,
}

/// One server's hold on the cluster's time. `monotonic` is that server's own clock.
#[derive(Clone, Copy)]
pub struct Clock {
    /// The cluster's time less the monotonic clock's.
    offset: Millis,
    read_at: Millis,
}

impl Reading {
    /// Whether a new server may start from this reading. If the mark seems old, or from the future,
    /// the wall clock may have just jumped, and the server must wait. `earlier` is the reading of
    /// [`SETTLE_TIME`] ago, if any.
    pub fn is_settled(&self, earlier: Option<Self>) -> bool {
        let is_usual = |age| (-TOLERANCE..MARK_EVERY + 2 * SETTLE_TIME).contains(&age);
        let is_unchanged =
            |old: Self| old.mark == self.mark && is_usual(self.wall_time - old.wall_time);
        is_usual(self.wall_time - self.mark.wall_time)
            || self.mark == Mark::default()
            || earlier.is_some_and(is_unchanged)
    }

    /// What the mark says that the time is now, if the mark is recent.
    fn implied(&self) -> Option<Millis> {
        let age = self.wall_time - self.mark.wall_time;
        let is_recent = (-TOLERANCE..MARK_LASTS).contains(&age);
        is_recent.then_some(self.mark.cluster_time + age.max(0))
    }
}

impl Clock {
    /// After a stop of all servers the time catches up with the wall clock, but never goes back.
    pub fn start(reading: Reading, monotonic: Millis) -> Self {
        let afresh = reading.wall_time.max(reading.mark.cluster_time);
        Self {
            offset: reading.implied().unwrap_or(afresh) - monotonic,
            read_at: monotonic,
        }
    }

    pub fn offset(&self) -> Millis {
        self.offset
    }

    /// Call it about once a second. Gives a mark to store, if one is needed.
    pub fn adjust(&mut self, reading: Reading, monotonic: Millis) -> Option<Mark> {
        let most = (monotonic - std::mem::replace(&mut self.read_at, monotonic)) / SLEW;
        let time = monotonic + self.offset;
        let slewed = time + (reading.wall_time - time).clamp(-most, most);
        // A server is behind a mark only if its monotonic clock has stood still, as in a paused machine.
        let time = slewed.max(reading.mark.cluster_time);
        self.offset = time - monotonic;

        let is_right = reading
            .implied()
            .is_some_and(|implied| (implied - time).abs() <= TOLERANCE);
        let is_due = time - reading.mark.cluster_time >= MARK_EVERY;
        (is_due || !is_right).then_some(Mark {
            cluster_time: time,
            wall_time: reading.wall_time,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOON: Millis = 1_800_000_000_000;
    const HOUR: Millis = 3_600_000;

    /// A database, and the true time since it started.
    #[derive(Default)]
    struct Site {
        mark: Mark,
        step: Millis,
        elapsed: Millis,
    }

    impl Site {
        fn reading(&self) -> Reading {
            let (mark, wall_time) = (self.mark, NOON + self.elapsed + self.step);
            Reading { mark, wall_time }
        }

        fn start(&self) -> Clock {
            Clock::start(self.reading(), self.elapsed)
        }

        fn run(&mut self, clocks: &mut [Clock], seconds: Millis) {
            for _ in 0..seconds {
                self.elapsed += 1000;
                for clock in &mut *clocks {
                    self.mark = clock
                        .adjust(self.reading(), self.elapsed)
                        .unwrap_or(self.mark);
                }
            }
        }
    }

    #[test]
    fn a_step_of_the_databases_clock_is_followed_slowly_by_old_and_new_servers_alike() {
        for step in [HOUR, -HOUR] {
            let mut site = Site::default();
            let mut clocks = vec![site.start()];
            site.run(&mut clocks, 5);
            site.step = step;
            site.run(&mut clocks, 25);
            assert_eq!(clocks[0].offset, NOON + 250 * step.signum());

            clocks.push(site.start());
            assert!((clocks[1].offset - clocks[0].offset).abs() <= MARK_EVERY / SLEW);
            site.run(&mut clocks, 101 * 3600);
            assert_eq!([clocks[0].offset, clocks[1].offset], [NOON + step; 2]);
        }
    }

    #[test]
    fn after_a_stop_of_all_servers_the_time_catches_up_but_never_goes_back() {
        let mut site = Site::default();
        site.run(&mut [site.start()], 1);
        site.step = HOUR;
        assert_eq!(site.start().offset, NOON + HOUR);
        site.step = -HOUR;
        assert_eq!(site.start().offset, NOON);
    }

    #[test]
    fn a_new_server_waits_for_the_others_to_notice_a_step() {
        let mut site = Site::default();
        let mut clocks = [site.start()];
        site.run(&mut clocks, 9);
        assert!(site.reading().is_settled(None));
        site.step = HOUR;
        let first = site.reading();
        assert!(!first.is_settled(None));
        site.run(&mut [], 2);
        assert!(site.reading().is_settled(Some(first)), "nobody else runs");
        site.run(&mut clocks, 1);
        assert!(site.reading().is_settled(None));
    }

    #[test]
    fn a_server_that_was_paused_catches_up_and_holds_nobody_back() {
        let mut site = Site::default();
        let mut clocks = [site.start(); 2];
        site.run(&mut clocks, 3);
        clocks[0].offset -= 8_000;
        site.run(&mut clocks, 3);
        assert_eq!(clocks[1].offset, NOON);
        assert!(NOON - clocks[0].offset <= 1_000);
    }
}
