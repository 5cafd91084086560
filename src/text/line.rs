//! The line around a place in a text, without its newline.

use std::ops::Range;

pub(super) fn line_around(text: &str, offset: usize) -> Range<usize> {
    let (before, after) = text.as_bytes().split_at(offset);
    memchr::memrchr(b'\n', before).map_or(0, |at| at + 1)
        ..memchr::memchr(b'\n', after).map_or(text.len(), |at| offset + at)
}

/// The lines that `range` is on, but at most `reach` bytes on each side, so that a minified file costs no more.
pub(crate) fn line_near(text: &str, range: Range<usize>, reach: usize) -> Range<usize> {
    let from = text.ceil_char_boundary(range.start.saturating_sub(reach));
    let to = text.floor_char_boundary(range.end + reach);
    text[from..range.start].rfind('\n').map_or(from, |at| from + at + 1)
        ..text[range.end..to].find('\n').map_or(to, |at| range.end + at)
}
