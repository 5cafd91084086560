//! When the next request may leave.
//!
//! Requests queue in order at one gate with three conditions. The shared pause, set when a server says it is
//! busy, must be over. The tokens of earlier requests must be paid off at the token rate: each is booked at
//! an estimate and corrected from its usage, which a limiter with no refunds could not do. And the request
//! limiter must have a place.

use std::num::NonZeroU32;
use std::sync::Mutex;
use std::time::Duration;

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout_at};

use super::lock;

pub(super) struct Pace {
    gate: tokio::sync::Mutex<()>,
    requests: DefaultDirectRateLimiter,
    tpm: Option<u32>,
    tokens_paid_at: watch::Sender<Instant>,
    paused_until: Mutex<Instant>,
}

impl Pace {
    pub(super) fn new(rpm: u32, tpm: Option<u32>) -> Self {
        Self {
            gate: tokio::sync::Mutex::new(()),
            requests: RateLimiter::direct(quota(rpm)),
            tpm,
            tokens_paid_at: watch::Sender::new(Instant::now()),
            paused_until: Mutex::new(Instant::now()),
        }
    }

    /// Waits until a request of about `tokens` may be sent.
    pub(super) async fn admit(&self, tokens: u64) {
        let arrived = Instant::now();
        let _turn = self.gate.lock().await;
        if self.tpm.is_some() {
            self.wait_for_tokens().await;
        }
        loop {
            let pause = *lock(&self.paused_until);
            if pause > Instant::now() {
                sleep_until(pause).await;
            }
            self.requests.until_ready().await;
            if *lock(&self.paused_until) <= Instant::now() {
                break;
            }
        }
        // Counting from arrival keeps a refund that came while this request waited; idle time earns nothing.
        let earliest = arrived.max(*lock(&self.paused_until));
        self.tokens_paid_at.send_modify(|paid_at| *paid_at = earliest.max(*paid_at) + self.time_for(tokens));
    }

    async fn wait_for_tokens(&self) {
        let mut paid_at = self.tokens_paid_at.subscribe();
        loop {
            let deadline = *paid_at.borrow_and_update();
            if deadline <= Instant::now() || timeout_at(deadline, paid_at.changed()).await.is_err() {
                return;
            }
        }
    }

    /// Replaces the estimate that a request was admitted with by what it used.
    pub(super) fn correct(&self, estimated: u64, used: u64) {
        self.tokens_paid_at.send_modify(|paid_at| {
            let charged = *paid_at + self.time_for(used);
            *paid_at = charged.checked_sub(self.time_for(estimated)).unwrap_or(charged);
        });
    }

    /// Holds back every request.
    pub(super) fn pause(&self, wait: Duration) {
        let mut until = lock(&self.paused_until);
        *until = (*until).max(Instant::now() + wait);
    }

    /// At most ten minutes, so that an absurd count from a server cannot stall the run.
    fn time_for(&self, tokens: u64) -> Duration {
        let minutes = self.tpm.map_or(0.0, |tpm| tokens as f64 / f64::from(tpm.max(1)));
        Duration::from_secs_f64(60.0 * minutes.min(10.0))
    }
}

/// A full bucket would let twice the rate through in the first minute, and none at all would lose every
/// late timer. So 1% of the rate is burst, and the refill gives that 1% up.
fn quota(rpm: u32) -> Quota {
    let spare = rpm / 100;
    let refill = NonZeroU32::new(rpm - spare).unwrap_or(NonZeroU32::MIN);
    Quota::per_minute(refill).allow_burst(NonZeroU32::MIN.saturating_add(spare))
}

#[cfg(test)]
mod tests {
    use governor::clock::FakeRelativeClock;

    use super::*;

    #[test]
    fn the_first_minute_comes_close_to_the_rate_and_never_passes_it() {
        for rpm in [1, 50, 60, 600, 6_000] {
            let clock = FakeRelativeClock::default();
            let limiter = RateLimiter::direct_with_clock(quota(rpm), clock.clone());
            let mut sent = 0;
            // A coarse tick stands for late timers.
            for _ in 0..60_000 / 15 {
                while limiter.check().is_ok() {
                    sent += 1;
                }
                clock.advance(Duration::from_millis(15));
            }
            assert!(sent <= rpm && sent * 100 >= rpm * 95, "{sent} at {rpm} a minute");
        }
    }

    #[tokio::test]
    async fn unused_tokens_are_refunded_to_a_waiting_request() {
        let pace = Pace::new(60_000, Some(1_000));
        pace.admit(10_000).await;
        let mut next = std::pin::pin!(pace.admit(1));
        assert!(tokio::time::timeout(Duration::from_millis(50), &mut next).await.is_err());
        pace.correct(10_000, 0);
        assert!(tokio::time::timeout(Duration::from_secs(60), next).await.is_ok());
    }
}
