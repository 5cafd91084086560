//! Where a value starts and ends in the text, whether or not it is valid.

use std::ops::Range;

use super::entries::Entry;
use super::lines::{Line, lines};

/// The value without the blank lines and comment lines around it. A comment on its last line is included.
pub(super) fn written(text: &str, entry: &Entry) -> Range<usize> {
    let all = lines(text, entry.value.clone());
    let is_value = |line: &Line| line.is_data() && (line.content != "..." || !line.lead.is_empty());
    let Some(first) = all.clone().find(is_value) else {
        let comment = all.clone().next().filter(|line| line.is_comment() && entry.takes_text());
        return comment.map_or(entry.value.start..entry.value.start, |line| line.content_range());
    };
    let below = all.filter(|line| line.start > first.start && !line.content.is_empty());
    let last = if block_header(without_properties(first.content)).is_some() {
        let column = below.clone().next().map_or(0, |line| line.indent()).max(entry.indent + 1);
        let last = below.filter(|line| is_value(line) || line.indent() >= column).last();
        // Trailing blanks are part of a block scalar.
        last.map(|line| line.start + text[line.start..line.next].trim_end_matches('\n').len())
    } else {
        // A wrapped sentence can go on with `#channel`.
        let is_prose = |line: &Line| {
            entry.takes_text() && line.indent() > entry.indent && !is_spaced_comment(line.content)
        };
        below.filter(|line| is_value(line) || is_prose(line)).last().map(|line| line.content_range().end)
    };
    first.content_range().start..last.unwrap_or(first.content_range().end)
}

/// `# like this`, rather than `#channel` or `#12`.
pub(super) fn is_spaced_comment(text: &str) -> bool {
    text.starts_with('#') && text.trim_start_matches('#').starts_with(' ')
}

/// The value after its `&anchor` and `!!tag`.
pub(super) fn without_properties(mut value: &str) -> &str {
    while value.starts_with(['&', '!']) {
        value = value.trim_start_matches(|c| c != ' ' && c != '\n').trim_start_matches([' ', '\n']);
    }
    value
}

/// The `|` or `>-` that a value starts with.
pub(super) fn block_header(value: &str) -> Option<&str> {
    let header = value.split([' ', '\n', '\t']).next()?;
    let options = header.strip_prefix(['|', '>'])?;
    let digits = options.trim_matches(['+', '-']);
    (options.len() <= 2 && digits.len() <= 1 && digits.chars().all(|c| c.is_ascii_digit())).then_some(header)
}
