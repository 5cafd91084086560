//! Lines with their offsets and indentation.

use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub(super) struct Line<'a> {
    pub start: usize,
    /// After the newline.
    pub next: usize,
    /// The blank characters in front, visible or not.
    pub lead: &'a str,
    /// The rest, without trailing blanks.
    pub content: &'a str,
}

impl Line<'_> {
    pub(super) fn content_range(&self) -> Range<usize> {
        let start = self.start + self.lead.len();
        start..start + self.content.len()
    }

    /// The indentation as an editor shows it.
    pub(super) fn indent(&self) -> usize {
        self.lead.chars().map(|c| if is_zero_width(c) { 0 } else { 1 + usize::from(c == '\t') }).sum()
    }

    pub(super) fn has_odd_lead(&self) -> bool {
        !self.content.is_empty() && self.lead.contains(|c| c != ' ')
    }

    pub(super) fn is_comment(&self) -> bool {
        self.content.starts_with('#')
    }

    /// Neither blank nor a comment.
    pub(super) fn is_data(&self) -> bool {
        !self.content.is_empty() && !self.is_comment()
    }

    pub(super) fn is_item(&self) -> bool {
        self.content == "-" || self.content.starts_with("- ")
    }
}

pub(super) fn lines(text: &str, range: Range<usize>) -> impl Iterator<Item = Line<'_>> + Clone {
    text[range.clone()].split_inclusive('\n').scan(range.start, |next, raw| {
        let start = std::mem::replace(next, *next + raw.len());
        let raw = raw.trim_end_matches('\n');
        let (lead, rest) = raw.split_at(raw.len() - raw.trim_start_matches(is_blank).len());
        Some(Line { start, next: *next, lead, content: rest.trim_end_matches([' ', '\t']) })
    })
}

pub(super) fn is_blank(c: char) -> bool {
    c != '\n' && c.is_whitespace() || is_zero_width(c)
}

fn is_zero_width(c: char) -> bool {
    matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}')
}

/// What to call the first of these blanks that is not a space.
pub(super) fn odd_blank(blanks: &str) -> Option<&'static str> {
    blanks.chars().find(|&c| c != ' ' && is_blank(c)).map(|c| match c {
        '\t' => "a tab",
        '\u{3000}' => "a full-width space",
        _ if is_zero_width(c) => "an invisible character",
        _ => "a non-breaking space",
    })
}
