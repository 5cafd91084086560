//! Cuts text where o200k does before it merges bytes: into words, short numbers, punctuation and whitespace.

use unicode_general_category::{GeneralCategory as Category, get_general_category};

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Upper,
    Lower,
    /// A letter without case, which counts as both.
    Caseless,
    /// An accent, which counts as both cases and as punctuation.
    Mark,
    Number,
    Space,
    Other,
}

fn class(letter: char) -> Class {
    match letter {
        'a'..='z' => Class::Lower,
        'A'..='Z' => Class::Upper,
        '0'..='9' => Class::Number,
        _ if letter.is_whitespace() => Class::Space,
        _ if letter.is_ascii() => Class::Other,
        _ => match get_general_category(letter) {
            Category::UppercaseLetter | Category::TitlecaseLetter => Class::Upper,
            Category::LowercaseLetter => Class::Lower,
            Category::ModifierLetter | Category::OtherLetter => Class::Caseless,
            Category::NonspacingMark | Category::SpacingMark | Category::EnclosingMark => Class::Mark,
            Category::DecimalNumber | Category::LetterNumber | Category::OtherNumber => Class::Number,
            _ => Class::Other,
        },
    }
}

pub(super) fn split(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let length = word(text, first).or_else(|| number(text)).or_else(|| punctuation(text));
        let (piece, rest) = text.split_at(length.unwrap_or_else(|| whitespace(text)));
        text = rest;
        Some(piece)
    })
}

/// Where the run of `wanted` characters that starts at `from` ends.
fn run(text: &str, from: usize, wanted: impl Fn(Class) -> bool) -> usize {
    text[from..].find(|letter| !wanted(class(letter))).map_or(text.len(), |length| from + length)
}

/// Capitals and then small letters, with at most one other character before and a contraction after.
fn word(text: &str, first: char) -> Option<usize> {
    let is_both = |class| matches!(class, Class::Caseless | Class::Mark);
    let capitals = |from| run(text, from, |class| class == Class::Upper || is_both(class));
    let ending_small = |from: usize| {
        let middle = capitals(from);
        let end = run(text, middle, |class| class == Class::Lower || is_both(class));
        let last_of_both = || text[from..middle].char_indices().rfind(|(_, letter)| is_both(class(*letter)));
        if end > middle {
            Some(end)
        } else {
            last_of_both().map(|(at, letter)| from + at + letter.len_utf8())
        }
    };
    let all_capitals = |from: usize| Some(capitals(from)).filter(|end| *end > from);
    let can_lead =
        matches!(class(first), Class::Mark | Class::Space | Class::Other) && !matches!(first, '\r' | '\n');
    let starts = || can_lead.then_some(first.len_utf8()).into_iter().chain([0]);
    let end = starts().find_map(ending_small).or_else(|| starts().find_map(all_capitals))?;
    if !text[end..].starts_with('\'') {
        return Some(end);
    }
    let follows =
        |ending: &&str| text[end..].get(..ending.len()).is_some_and(|next| next.eq_ignore_ascii_case(ending));
    Some(
        end + ["'s", "'ſ", "'t", "'re", "'ve", "'m", "'ll", "'d"]
            .into_iter()
            .find(follows)
            .map_or(0, str::len),
    )
}

fn number(text: &str) -> Option<usize> {
    let digits = text.chars().take(3).take_while(|letter| class(*letter) == Class::Number);
    Some(digits.map(char::len_utf8).sum()).filter(|length| *length > 0)
}

fn punctuation(text: &str) -> Option<usize> {
    let from = usize::from(text.starts_with(' '));
    let end = run(text, from, |class| matches!(class, Class::Mark | Class::Other));
    (end > from).then(|| text.len() - text[end..].trim_start_matches(['\r', '\n', '/']).len())
}

/// Up to the last line ending; else all but the last space, which goes with what follows.
fn whitespace(text: &str) -> usize {
    let spaces = &text[..run(text, 0, |class| class == Class::Space)];
    let last =
        spaces.char_indices().next_back().map(|(at, _)| at).filter(|at| *at > 0 && spaces.len() < text.len());
    spaces.rfind(['\r', '\n']).map(|at| at + 1).or(last).unwrap_or(spaces.len())
}
