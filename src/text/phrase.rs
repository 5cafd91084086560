//! Small pieces of English for messages, and the cleaning of text that goes into them.

use std::borrow::Cow;

/// "1 skill", "2 skills".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "`a`, `b` and `c`", with the tail of a long list counted.
pub(crate) fn names<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 4;
    let mut items: Vec<String> = items.into_iter().map(|item| format!("`{}`", item.as_ref())).collect();
    if items.len() > SHOWN + 1 {
        let more = items.split_off(SHOWN).len();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `limit` characters, and an ellipsis if that is not all.
pub(crate) fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()).into(),
        None => text.into(),
    }
}

/// Whether a character can steer a terminal, reorder text or hide it.
pub(crate) fn is_deceptive(letter: char) -> bool {
    (letter.is_control() && !matches!(letter, '\n' | '\t'))
        || matches!(letter as u32, 0x200B | 0x2028..=0x202E | 0x2066..=0x2069 | 0xFEFF | 0xE_0000..=0xE_007F)
}

/// Text that is safe to show: deceptive characters are spelled out.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_deceptive) {
        return text.into();
    }
    let spell =
        |letter: char| if is_deceptive(letter) { letter.escape_unicode().to_string() } else { letter.into() };
    text.chars().map(spell).collect()
}

/// One argument of a suggested shell command.
pub(crate) fn shell_word(word: &str) -> String {
    let word = printable(word).replace('\n', " ");
    shlex::try_quote(&word).map(Cow::into_owned).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_read_as_english() {
        assert_eq!(names(["a"]), "`a`");
        assert_eq!(names(["a", "b", "c"]), "`a`, `b` and `c`");
        assert_eq!(names(["a", "b", "c", "d", "e", "f"]), "`a`, `b`, `c`, `d` and 2 more");
    }

    #[test]
    fn hostile_text_stays_text() {
        assert_eq!(printable("a\x1b[2J\u{202e}"), "a\\u{1b}[2J\\u{202e}");
        assert_eq!(shell_word("x; rm -rf ~"), "'x; rm -rf ~'");
    }
}
