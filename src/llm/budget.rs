//! The limits on a run, and the ledger that keeps them.
//!
//! An attempt reserves one call and its worst case in tokens and dollars before it is sent, and settles
//! for what it used. So what is spent plus what is reserved never passes a limit, however many attempts are
//! in flight. An attempt that would fit but for the others' reservations waits for them to settle.

use std::sync::Mutex;
use std::time::Duration;

use serde::Serialize;
use tokio::sync::Notify;

use super::lock;
use super::model::Model;
use super::price::Usage;

#[derive(Clone, Debug)]
pub(crate) struct Limits {
    pub max_calls: Option<u32>,
    pub max_tokens: Option<u64>,
    pub max_cost: Option<f64>,
    pub rpm: u32,
    pub tpm: Option<u32>,
    pub concurrency: usize,
    /// For each attempt.
    pub timeout: Duration,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Spend {
    pub calls: u32,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Dollars, if the price is known.
    pub cost: Option<f64>,
}

pub(super) struct Budget {
    limits: Limits,
    model: Model,
    ledger: Mutex<Ledger>,
    settled: Notify,
}

struct Ledger {
    spent: Spend,
    /// The worst case of each open reservation.
    open: Vec<Usage>,
    /// Calls made, and calls reserved but not yet made.
    promised_calls: u32,
}

impl Budget {
    pub(super) fn new(limits: Limits, model: Model) -> Self {
        let spent = Spend { cost: model.price().map(|_| 0.0), ..Spend::default() };
        let ledger = Mutex::new(Ledger { spent, open: Vec::new(), promised_calls: 0 });
        Self { limits, model, ledger, settled: Notify::new() }
    }

    pub(super) fn spend(&self) -> Spend {
        lock(&self.ledger).spent
    }

    /// The error names the limit that `worst` cannot fit.
    pub(super) async fn reserve(&self, worst: Usage) -> Result<Reservation<'_>, String> {
        loop {
            // Made before the ledger is read, so that no settlement is missed.
            let settled = self.settled.notified();
            if self.try_reserve(worst)? {
                return Ok(Reservation { budget: self, worst, used: None });
            }
            settled.await;
        }
    }

    fn try_reserve(&self, worst: Usage) -> Result<bool, String> {
        let mut ledger = lock(&self.ledger);
        if let Some(limit) = self.limits.max_calls.filter(|limit| ledger.promised_calls >= *limit) {
            return Err(format!("--max-calls {limit} is used up; run again to go on, or raise it"));
        }
        self.check(&ledger.spent, &[worst])?;
        if self.check(&ledger.spent, &[&ledger.open[..], &[worst]].concat()).is_err() {
            return Ok(false);
        }
        ledger.open.push(worst);
        ledger.promised_calls += 1;
        Ok(true)
    }

    fn check(&self, spent: &Spend, wanted: &[Usage]) -> Result<(), String> {
        if let Some(limit) = self.limits.max_tokens {
            let needed: u64 = wanted.iter().map(Usage::tokens).sum();
            let left = limit.saturating_sub(spent.input_tokens).saturating_sub(spent.output_tokens);
            if needed > left {
                return Err(format!(
                    "--max-tokens {limit} has {left} left and a request may take {needed}; raise it to go on"
                ));
            }
        }
        if let Some(limit) = self.limits.max_cost {
            let needed: f64 = wanted.iter().filter_map(|usage| self.model.cost(usage)).sum();
            let left = (limit - spent.cost.unwrap_or(0.0)).max(0.0);
            if needed > left {
                return Err(format!(
                    "--max-cost {limit} has ${left:.4} left and a request may take ${needed:.4}; raise it to go on"
                ));
            }
        }
        Ok(())
    }
}

/// Settles when dropped, so a cancelled attempt is accounted for too: as nothing before it was sent, and as
/// its worst case after.
pub(super) struct Reservation<'a> {
    budget: &'a Budget,
    worst: Usage,
    used: Option<Usage>,
}

impl Reservation<'_> {
    pub(super) fn mark_sent(&mut self) {
        lock(&self.budget.ledger).spent.calls += 1;
        self.used = Some(self.worst);
    }

    pub(super) fn settle(mut self, used: Usage) {
        self.used = Some(used);
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut ledger = lock(&self.budget.ledger);
        if let Some(index) = ledger.open.iter().position(|open| *open == self.worst) {
            ledger.open.swap_remove(index);
        }
        match self.used {
            None => ledger.promised_calls -= 1,
            Some(used) => {
                let spent = &mut ledger.spent;
                spent.input_tokens = spent.input_tokens.saturating_add(used.input);
                spent.output_tokens = spent.output_tokens.saturating_add(used.output);
                if let Some(cost) = self.budget.model.cost(&used) {
                    *spent.cost.get_or_insert(0.0) += cost;
                }
            }
        }
        drop(ledger);
        self.budget.settled.notify_waiters();
    }
}
