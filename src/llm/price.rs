//! What tokens cost.

use schemars::JsonSchema;
use serde::Deserialize;

/// Dollars for a million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
pub(crate) struct Price {
    /// Dollars for a million input tokens.
    pub input: f64,
    /// Dollars for a million output tokens.
    pub output: f64,
}

/// Writing to a prompt cache costs this many times the input price.
pub(super) const CACHE_WRITE: f64 = 1.25;

const LIST_PRICES: [(&str, Price); 7] = [
    ("claude-haiku-5-5", Price { input: 0.10, output: 0.50 }),
    ("claude-haiku-4-5", Price { input: 1.0, output: 5.0 }),
    ("claude-sonnet-5-5", Price { input: 2.0, output: 10.0 }),
    ("gpt-6-luna", Price { input: 0.10, output: 0.50 }),
    ("gpt-5.4-mini", Price { input: 0.75, output: 4.50 }),
    ("gemini-3.5-flash-lite", Price { input: 0.30, output: 2.50 }),
    ("gemini-3.1-flash-lite", Price { input: 0.25, output: 1.50 }),
];

impl Price {
    pub(super) const FREE: Self = Self { input: 0.0, output: 0.0 };

    pub(crate) fn cost(&self, input_tokens: u64, output_tokens: u64) -> f64 {
        (input_tokens as f64 * self.input + output_tokens as f64 * self.output) / 1e6
    }

    /// The maker's price for a model or a dated snapshot of it.
    pub(super) fn listed(name: &str) -> Option<Self> {
        // OpenRouter writes Claude's versions with a dot.
        let name = name.replace('.', "-");
        let is_date =
            |rest: &str| rest.starts_with("-20") && rest.bytes().all(|b| b == b'-' || b.is_ascii_digit());
        LIST_PRICES.iter().find_map(|(listed, price)| {
            let rest = name.strip_prefix(&listed.replace('.', "-"))?;
            (rest.is_empty() || is_date(rest)).then_some(*price)
        })
    }
}

/// The tokens of one attempt.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Usage {
    /// All input, cached or not.
    pub input: u64,
    /// All output, thinking included.
    pub output: u64,
    /// The input as a number of full-price tokens, after the cache's surcharge and discount.
    pub billed_input: u64,
    /// What the provider says it charged.
    pub charged: Option<f64>,
}

impl Usage {
    pub(super) fn uncached(input: u64, output: u64) -> Self {
        Self { input, output, billed_input: input, charged: None }
    }

    /// `input` includes the tokens `written` to the cache and those `read` from it at `read_rate`.
    pub(super) fn cached(input: u64, output: u64, written: u64, read: u64, read_rate: f64) -> Self {
        let fresh = input.saturating_sub(written).saturating_sub(read);
        let billed = fresh as f64 + written as f64 * CACHE_WRITE + read as f64 * read_rate;
        Self { input, output, billed_input: billed.ceil() as u64, charged: None }
    }

    pub(super) fn tokens(&self) -> u64 {
        self.input.saturating_add(self.output)
    }
}
