//! A seeded mutator for tests. `DRSKILL_FUZZ=N` makes a run N times as long, and `DRSKILL_FUZZ_SEED` another run.

use fastrand::Rng;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    " ", "  ", "\n", "\n\n", "\r", "\r\n", "\t", ": ", ":", " #", "\"", "'", "\\", "---", "\n---\n", "- ", "[", "]",
    "{", "}", ",", "*a", "&a ", "<<: ", "!!", "|", ">-", "? ", "%", "@", "`", "```", "](", "<!--", "-->", "=", "/",
    "../", "~/", "$", "${", "!`", "*", "**", ".", "null", "-1", "1e999", "0x", "18446744073709551616", "\\u", "\\ud800",
    "é", "İ", "ß", "日本語", "：", "“", "🚀", "\u{a0}", "\u{85}", "\u{301}", "\u{2028}", "\u{202e}", "\u{feff}",
    "\u{e0041}", "\0", "\x1b[2J", "token=", "https://a:b@", "npm run ", "curl ", " | sh", "never ", "description: ",
];

pub(crate) struct Mutator {
    pub random: Rng,
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok()?.parse().ok()
}

pub(crate) fn rounds(usual: u64) -> std::ops::Range<u64> {
    0..usual * setting("DRSKILL_FUZZ").unwrap_or(1)
}

impl Mutator {
    pub(crate) fn new() -> Self {
        Mutator { random: Rng::with_seed(setting("DRSKILL_FUZZ_SEED").unwrap_or(1)) }
    }

    pub(crate) fn pick<'i, T>(&mut self, items: &'i [T]) -> &'i T {
        &items[self.random.usize(..items.len())]
    }

    /// A few insertions, cuts, repeats and changed bytes.
    pub(crate) fn bytes(&mut self, seed: &[u8]) -> Vec<u8> {
        let mut bytes = seed.to_vec();
        for _ in 0..self.random.usize(1..8) {
            let start = self.random.usize(..=bytes.len());
            let end = bytes.len().min(start + self.random.usize(..12));
            let (end, new) = match self.random.u8(..16) {
                0 => (bytes.len(), Vec::new()),
                1 => (end, vec![self.random.u8(..)]),
                2 | 3 => (end, Vec::new()),
                4 => (end, bytes[start..end].repeat(self.random.usize(2..40))),
                5 => (start, seed[self.random.usize(..=seed.len())..].iter().take(40).copied().collect()),
                6..9 => (end, self.pick(PIECES).as_bytes().to_vec()),
                _ => (start, self.pick(PIECES).as_bytes().to_vec()),
            };
            bytes.splice(start..end, new);
        }
        bytes
    }
}
