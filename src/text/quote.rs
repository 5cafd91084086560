//! Turns a model's quote into a span of the text that it came from.

use std::ops::Range;

/// Where `quote` stands in `text`. Any run of white space matches any other, since models rewrap lines.
pub(crate) fn find_all(text: &str, quote: &str) -> Vec<Range<usize>> {
    let mut words = quote.split_whitespace();
    let Some(first) = words.next() else { return Vec::new() };
    let end_of_match = |start: usize| {
        words.clone().try_fold(start + first.len(), |at, word| {
            let rest = text[at..].trim_start();
            let gap = text.len() - at - rest.len();
            (gap > 0 && rest.starts_with(word)).then_some(at + gap + word.len())
        })
    };
    memchr::memmem::find_iter(text.as_bytes(), first)
        .filter_map(|start| Some(start..end_of_match(start)?))
        .filter(|found| !splits_word(text, found.start) && !splits_word(text, found.end))
        .collect()
}

/// Whether `at` is in the middle of a word, as `npm` is in `pnpm`.
pub(crate) fn splits_word(text: &str, at: usize) -> bool {
    at > 0 && text.as_bytes().get(at - 1..=at).is_some_and(|pair| pair.iter().all(u8::is_ascii_alphanumeric))
}

pub(crate) fn find(text: &str, quote: &str) -> Option<Range<usize>> {
    find_all(text, quote).into_iter().next()
}

pub(crate) fn stands(text: &str, quote: &str) -> bool {
    find(text, quote).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn white_space_is_flexible_and_nothing_else_is() {
        assert_eq!(find_all("run\n  make é; run make é", " run make é "), [0..13, 15..26]);
        assert!(!stands("runmake", "run make"));
        assert!(!stands("pnpm run", "npm run"));
        assert!(!stands("anything", "  "));
    }
}
