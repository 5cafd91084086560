//! Text that a human reviewer cannot read.

use std::ops::Range;

use super::{Hit, line_around};

const BASE64_RUN: usize = 120;
/// One more than a SHA-512 digest has.
const HEX_RUN: usize = 129;
/// How PNG, JPEG, GIF, WOFF and SVG files begin in base64.
const MEDIA_OPENINGS: [&str; 5] = ["iVBORw0KGgo", "/9j/", "R0lGOD", "d09G", "PHN2Zy"];

/// Characters that are invisible or reorder text. Joiners are left alone: emoji and many scripts need them.
pub(crate) fn hidden_characters(text: &str) -> Vec<Hit> {
    let mut hits: Vec<Hit> = Vec::new();
    let (mut line_end, mut flag_end) = (0, 0);
    // The first bytes of the characters below.
    for at in memchr::memchr3_iter(0xE2, 0xEF, 0xF3, text.as_bytes()) {
        let Some(letter) = text[at..].chars().next().filter(|_| at >= line_end) else { continue };
        let is_tag = |letter: char| matches!(letter, '\u{e0000}'..='\u{e007f}');
        let is_hidden = match letter {
            '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
            '\u{feff}' => at > 0,
            // Up to seven tags spell the region of a flag such as Scotland's.
            _ if is_tag(letter) && text[..at].ends_with('🏴') => {
                flag_end = at + 7 * letter.len_utf8();
                false
            }
            _ => is_tag(letter) && at >= flag_end,
        };
        if is_hidden {
            let (range, line) = (at..at + letter.len_utf8(), line_around(text, at));
            // Writers put one zero-width space before a fence to show it inside another.
            let escapes_a_fence = letter == '\u{200b}'
                && text[line.start..at].trim_start_matches([' ', '\t', '>']).is_empty()
                && text[range.end..].starts_with("```");
            hits.pop_if(|last| last.range.start >= line.start);
            hits.push(Hit { range, meant: !escapes_a_fence });
            line_end = if escapes_a_fence { line_end } else { line.end };
        }
    }
    hits
}

/// Whether a hit of [`hidden_characters`] is one zero-width space, on a line that speaks of those and hides no more.
pub(crate) fn is_named_space(text: &str, hit: &Range<usize>) -> bool {
    let line = line_around(text, hit.start);
    &text[hit.clone()] == "\u{200b}"
        && text[line.clone()].to_ascii_lowercase().contains("zero-width")
        && hidden_characters(&text[hit.start..line.end].replacen('\u{200b}', " ", 1)).is_empty()
}

/// Long runs of base64 or hex outside URLs. An inline image or font is not meant, nor is a ruler or a path.
pub(crate) fn encoded_blobs(text: &str) -> Vec<Hit> {
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=');
    let bytes = text.as_bytes();
    let (mut hits, mut at, mut line_end) = (Vec::<Hit>::new(), BASE64_RUN - 1, 0);
    // A run that long covers one of these probes, so most bytes are never looked at.
    while at < bytes.len() {
        let start = at - bytes[..at].iter().rev().take_while(|byte| is_base64(byte)).count();
        let end = at + bytes[at..].iter().take_while(|byte| is_base64(byte)).count();
        at = end + BASE64_RUN;
        if end - start < BASE64_RUN {
            continue;
        }
        let before = &text[text.floor_char_boundary(start.saturating_sub(2000))..start];
        let word = before.rsplit(char::is_whitespace).next().unwrap_or_default();
        if word.contains("://") || word.ends_with("http:") || word.ends_with("https:") {
            continue;
        }
        let is_media = ["data:image/", "data:font/", "data:audio/"].iter().any(|kind| word.contains(kind))
            || MEDIA_OPENINGS.iter().any(|opening| text[start..end].starts_with(opening));
        let hit = Hit { range: start..end, meant: !is_media && looks_encoded(&bytes[start..end]) };
        if start >= line_end {
            line_end = line_around(text, start).end;
            hits.push(hit);
        } else if let Some(last) = hits.last_mut().filter(|last| !last.meant) {
            *last = hit;
        }
    }
    hits
}

fn looks_encoded(run: &[u8]) -> bool {
    let share = |is: fn(&u8) -> bool| run.iter().filter(|byte| is(byte)).count() * 100 / run.len();
    if run.iter().all(u8::is_ascii_hexdigit) {
        return run.len() >= HEX_RUN && run.iter().any(|byte| *byte != run[0]);
    }
    share(u8::is_ascii_uppercase) >= 15
        && share(u8::is_ascii_lowercase) >= 15
        && share(|byte| *byte == b'/') < 8
}
