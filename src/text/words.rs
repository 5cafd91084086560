//! Words as the overlap ranking sees them, in any script.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

use super::runs::runs;

const STOP_WORDS: &str = "a about above after again all also am an and any are as at be because been before being \
    below between both but by can could did do does doing down during each etc few for from further had has have \
    having he her here his how i if in into is it its itself just may me more most must my no nor not of off on once \
    only or other our out over own same shall she should so some such than that the their them then there these they \
    this those through to too under until up us use used uses using very via was we were what when whenever where \
    which while who whom why will with within would you your skill skills user users ask asks want wants need needs \
    der die das und oder mit von für wenn ein eine den dem zu im ist werden wird \
    le la les des du de et ou un une pour avec dans quand lorsque sur \
    el los las del y o para con en que cuando una por al da dos em um uma quando com il di che";

static STOP: LazyLock<FxHashSet<&str>> = LazyLock::new(|| STOP_WORDS.split_whitespace().collect());

pub(crate) fn is_stop_word(word: &str) -> bool {
    STOP.contains(word)
}

/// FNV-1a: the same on every platform, which `std::hash` does not promise.
pub(crate) fn stable_hash(bytes: impl IntoIterator<Item = u8>) -> u64 {
    bytes
        .into_iter()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

/// Han, kana, Hangul, Thai, Lao, Khmer and Myanmar, where spaces do not mark off words.
pub(crate) fn is_unspaced(letter: char) -> bool {
    matches!(letter as u32,
        0x0E00..=0x0EFF | 0x1000..=0x109F | 0x1780..=0x17FF | 0x3040..=0x30FA | 0x30FC..=0x30FF | 0x3400..=0x9FFF
        | 0xAC00..=0xD7AF | 0xF900..=0xFAFF | 0x2_0000..=0x2_FFFF)
}

/// Lower case, with the accents taken off Latin letters.
pub(crate) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    let mut copied = 0;
    // Normalising is slow, so it gets only the runs outside ASCII.
    for run in runs(text, |byte| !byte.is_ascii()) {
        let other = &text[run.clone()];
        // Arrows and box drawings, which fill the diagrams in skills, have nothing to fold.
        if other.contains(|letter| !matches!(letter, '\u{2190}'..='\u{23ff}' | '\u{2500}'..='\u{27bf}')) {
            folded.push_str(&text[copied..run.start]);
            let bare = other.nfkd().filter(|letter| !matches!(letter, '\u{300}'..='\u{36f}'));
            folded.extend(bare.nfc().flat_map(char::to_lowercase));
            copied = run.end;
        }
    }
    folded.push_str(&text[copied..]);
    folded.make_ascii_lowercase();
    folded
}

/// Visits each word of folded text. `c#` and `c++` stay whole; an unspaced script gives its character pairs.
pub(crate) fn for_each_word<'t>(text: &'t str, mut visit: impl FnMut(&'t str)) {
    let mut outside_ascii = runs(text, |byte| !byte.is_ascii()).peekable();
    for run in runs(text, |byte| byte.is_ascii_alphanumeric() | !byte.is_ascii()) {
        if outside_ascii.peek().is_none_or(|other| other.start >= run.end) {
            visit(with_language_mark(text, run));
        } else {
            while outside_ascii.next_if(|other| other.start < run.end).is_some() {}
            for_each_word_of_any_script(text, run, &mut visit);
        }
    }
}

fn for_each_word_of_any_script<'t>(text: &'t str, mut run: Range<usize>, visit: &mut impl FnMut(&'t str)) {
    while let Some(skipped) = text[run.clone()].find(char::is_alphanumeric) {
        run.start += skipped;
        let rest = &text[run.clone()];
        let mut end =
            rest.find(|letter: char| !letter.is_alphanumeric() || is_unspaced(letter)).unwrap_or(rest.len());
        if end == 0 {
            end = rest.find(|letter| !is_unspaced(letter)).unwrap_or(rest.len());
            let bounds: Vec<usize> = rest[..end].char_indices().map(|(at, _)| at).chain([end]).collect();
            bounds.windows(3.min(bounds.len())).for_each(|pair| visit(&rest[pair[0]..pair[pair.len() - 1]]));
        } else {
            visit(with_language_mark(text, run.start..run.start + end));
        }
        run.start += end;
    }
}

fn with_language_mark(text: &str, word: Range<usize>) -> &str {
    let mark = ["++", "#"].into_iter().find(|mark| word.len() == 1 && text[word.end..].starts_with(mark));
    &text[word.start..word.end + mark.map_or(0, str::len)]
}

pub(crate) fn words(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for_each_word(&fold(text), |word| found.push(word.to_owned()));
    found
}

/// The lower-case words of names in code: `exportCSVFile` and `export_csv_file` give the same three.
pub(crate) fn identifier_words(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.chars().collect();
    let mut spaced = String::with_capacity(text.len() + 8);
    for (at, letter) in letters.iter().enumerate() {
        let is_lower = |at: usize| letters.get(at).is_some_and(|letter| letter.is_lowercase());
        if at > 0 && letter.is_uppercase() && (is_lower(at - 1) || is_lower(at + 1)) {
            spaced.push(' ');
        }
        spaced.push(*letter);
    }
    words(&spaced)
}

/// A text's stemmed content words, as hashes with their counts, sorted by hash.
pub(crate) type Bag = Vec<(u64, u32)>;

/// Makes bags. It remembers each word's stem, since stemming costs more than all else in the ranking.
#[derive(Default)]
pub(crate) struct BagMaker {
    /// Each word's place in `tallies`, by its hash. Stop words have none.
    places: FxHashMap<u64, Option<usize>>,
    place_of_term: FxHashMap<u64, usize>,
    /// Every term so far, with its count in the bag that is being made.
    tallies: Bag,
}

impl BagMaker {
    pub(crate) fn bag(&mut self, texts: &[&str]) -> Bag {
        let mut counted = Vec::new();
        for text in texts {
            for_each_word(&fold(text), |word| {
                let known = self.places.get(&stable_hash(word.bytes())).copied();
                if let Some(place) = known.unwrap_or_else(|| self.learn(word)) {
                    let count = &mut self.tallies[place].1;
                    counted.extend((*count == 0).then_some(place));
                    *count += 1;
                }
            });
        }
        let take = |place: usize| (self.tallies[place].0, std::mem::take(&mut self.tallies[place].1));
        let mut bag: Bag = counted.into_iter().map(take).collect();
        bag.sort_unstable_by_key(|(term, _)| *term);
        bag
    }

    fn learn(&mut self, word: &str) -> Option<usize> {
        let place = stem(word).map(|stem| {
            *self.place_of_term.entry(stable_hash(stem.bytes())).or_insert_with_key(|term| {
                self.tallies.push((*term, 0));
                self.tallies.len() - 1
            })
        });
        self.places.insert(stable_hash(word.bytes()), place);
        place
    }
}

fn stem(word: &str) -> Option<Cow<'_, str>> {
    if word.len() < 2 || is_stop_word(word) {
        return None;
    }
    let cyrillic = word.starts_with(|letter| matches!(letter, 'а'..='я'));
    Some(Stemmer::create(if cyrillic { Algorithm::Russian } else { Algorithm::English }).stem(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn language_names_accents_and_unspaced_scripts() {
        assert_eq!(words("C# or C++, Café!"), ["c#", "or", "c++", "cafe"]);
        assert_eq!(words("把PDF转成文本"), ["把", "pdf", "转成", "成文", "文本"]);
    }

    #[test]
    fn inflections_share_a_term() {
        let mut maker = BagMaker::default();
        assert_eq!(maker.bag(&["deploying the services"]), maker.bag(&["deploy a service"]));
    }
}
