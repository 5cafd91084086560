//! Writing a string into frontmatter so that YAML 1.1 and 1.2 parsers both read it back.

use std::ops::Range;

use super::extent::block_header;
use super::lines::lines;
use super::{Field, Frontmatter, State, delimiters};
use crate::text::line::line_around;
use crate::text::yaml::scalar::{ESCAPES, has_plain_syntax, other_type};

/// Where a folded block is wrapped.
const WIDTH: usize = 100;

type Edit = (Range<usize>, String);

/// The smallest edit that sets or adds a top-level key, in the style of the old value where that can hold the
/// new one. `None` if the frontmatter is invalid or no edit reads back right.
pub(crate) fn set_string(text: &str, key: &str, value: &str) -> Option<Edit> {
    let before = Frontmatter::parse(text);
    if matches!(before.state, State::Invalid { .. }) {
        return None;
    }
    let candidates = match before.field(key) {
        Some(field) => replacements(text, field, value),
        None => vec![addition(text, &before, key, value)],
    };
    candidates.into_iter().find(|(range, new)| {
        let after = Frontmatter::parse(&[&text[..range.start], new, &text[range.end..]].concat());
        let kept = before.fields.iter().all(|field| after.field(&field.key).is_some());
        after.state == State::Read
            && after.string(key) == Some(value)
            && kept
            && after.slips.len() <= before.slips.len()
    })
}

fn addition(text: &str, frontmatter: &Frontmatter, key: &str, value: &str) -> Edit {
    let pair = format!("{}: {}\n", plain_or_quoted(key), plain_or_quoted(value));
    let Some(block) = delimiters::locate(text) else { return (0..0, format!("---\n{pair}---\n")) };
    let indent = frontmatter.fields.first().map_or(0, |field| column(text, field.range.start));
    let end = block.yaml.end;
    let newline = if text[..end].ends_with('\n') { "" } else { "\n" };
    (end..end, format!("{newline}{}{pair}", " ".repeat(indent)))
}

/// Ways to replace the value, best first.
fn replacements(text: &str, field: &Field, value: &str) -> Vec<Edit> {
    let range = field.value_range.clone();
    let (old, indent) = (&text[range.clone()], column(text, field.range.start));
    let mut candidates = Vec::new();
    let mut comment = "";
    if let Some(header) = block_header(old) {
        comment = old[header.len()..]
            .lines()
            .next()
            .filter(|rest| rest.trim_start().starts_with('#'))
            .unwrap_or_default();
        let content = lines(old, 0..old.len()).skip(1).find(|line| !line.content.is_empty());
        let pad = " "
            .repeat(content.map(|line| line.indent()).filter(|inner| *inner > indent).unwrap_or(indent + 2));
        candidates.extend(block(header, comment, &pad, value));
    }
    let inline = match old.chars().next() {
        Some('\'') if fits_on_a_line(value) => single_quoted(value),
        Some('"') => double_quoted(value),
        _ => plain_or_quoted(value),
    };
    let before = match () {
        () if text[..range.start].ends_with(':') => " ".to_owned(),
        () if column(text, range.start) <= indent => "  ".to_owned(),
        () => String::new(),
    };
    let after = if text[range.end..].starts_with('#') { " " } else { comment };
    candidates.extend([inline, double_quoted(value)].map(|new| format!("{before}{new}{after}")));
    candidates.into_iter().map(|new| (range.clone(), new)).collect()
}

fn column(text: &str, offset: usize) -> usize {
    text[line_around(text, offset).start..offset].chars().count()
}

fn block(old_header: &str, comment: &str, pad: &str, value: &str) -> Option<String> {
    let (content, chomp) = value.strip_suffix('\n').map_or((value, "-"), |content| (content, ""));
    let is_regular = |line: &str| fits_on_a_line(line) && line == line.trim();
    if content.is_empty() || content != content.trim() || !content.split('\n').all(is_regular) {
        return None;
    }
    let folded = old_header.starts_with('>') && !content.contains('\n');
    let mut written = format!("{}{chomp}{comment}", if folded { '>' } else { '|' });
    for line in
        if folded { wrap(content, WIDTH.saturating_sub(pad.len())) } else { content.split('\n').collect() }
    {
        written.extend(["\n", if line.is_empty() { "" } else { pad }, line]);
    }
    Some(written)
}

/// Breaks only at lone spaces, which folding gives back.
fn wrap(mut text: &str, width: usize) -> Vec<&str> {
    let mut wrapped = Vec::new();
    while text.len() > width {
        let lone = |at: &usize| !text[..*at].ends_with(' ') && !text[at + 1..].starts_with(' ');
        let spaces = text.match_indices(' ').map(|(at, _)| at).filter(lone);
        let Some(at) = spaces.clone().take_while(|at| *at <= width).last().or_else(|| spaces.clone().next())
        else {
            break;
        };
        wrapped.push(&text[..at]);
        text = &text[at + 1..];
    }
    wrapped.push(text);
    wrapped
}

fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether it can be written with no escapes. Some loaders end the frontmatter at any `---`.
fn fits_on_a_line(value: &str) -> bool {
    !value.contains(needs_escape) && !value.contains("---")
}

fn plain_or_quoted(value: &str) -> String {
    let typed = other_type(value).is_some() || matches!(value, "y" | "Y" | "n" | "N");
    let starts_well = value.starts_with(char::is_alphanumeric) && value == value.trim();
    if starts_well && fits_on_a_line(value) && has_plain_syntax(value) && !typed {
        value.to_owned()
    } else {
        quoted(value)
    }
}

/// In double quotes, unless single ones save escapes.
pub(super) fn quoted(value: &str) -> String {
    let single = fits_on_a_line(value) && value.contains(['"', '\\']) && !value.contains('\'');
    if single { single_quoted(value) } else { double_quoted(value) }
}

fn single_quoted(value: &str) -> String {
    format!("'{}'", value.replace('\'', "''"))
}

fn double_quoted(value: &str) -> String {
    let mut written = String::from('"');
    for c in value.chars() {
        match ESCAPES.iter().find(|(_, meaning)| *meaning == c) {
            Some((letter, _)) => written.extend(['\\', *letter]),
            None if needs_escape(c) => written += &format!("\\u{:04X}", u32::from(c)),
            None if c == '-' && written.ends_with("--") => written += "\\x2D",
            None => written.push(c),
        }
    }
    written + "\""
}
