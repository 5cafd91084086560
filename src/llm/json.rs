//! Finding the JSON object in a reply.

use serde_json::Value;

/// Bounds the work on a reply that is all braces.
const MOST_FALSE_STARTS: usize = 200;

/// The reply's object, whether bare, fenced, after a `<think>` block or amid prose.
///
/// Of several, the longest is taken, since prose quotes fragments. An object inside a broken one is never
/// taken: it would pass for the whole answer.
pub(crate) fn extract_json(reply: &str) -> Result<Value, String> {
    let mut rest = reply.trim_start_matches('\u{feff}').trim();
    if rest.is_empty() {
        return Err("the reply is empty".to_owned());
    }
    let mut best: Option<(usize, Value)> = None;
    let mut broken: Option<(usize, String)> = None;
    let mut is_thinking = false;
    let mut false_starts = 0;
    // Tags are looked for between objects only, so an answer may quote one.
    while let Some(start) = rest.find(['{', '<']).filter(|_| false_starts < MOST_FALSE_STARTS) {
        rest = &rest[start..];
        let mut skip = 1;
        if rest.starts_with("</think>") || rest.starts_with("</thinking>") {
            // Some templates put the opening tag in the prompt, so all that came before is thought.
            (best, broken, is_thinking) = (None, None, false);
        } else if rest.starts_with("<think>") || rest.starts_with("<thinking>") {
            is_thinking |= best.is_none();
        } else if rest.starts_with('{') && !is_thinking {
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
            match values.next() {
                Some(Ok(value)) => {
                    skip = values.byte_offset();
                    if best.as_ref().is_none_or(|(length, _)| skip >= *length) {
                        best = Some((skip, value));
                    }
                }
                Some(Err(error)) if looks_like_object(rest) => {
                    skip = extent(rest);
                    false_starts += 1;
                    if broken.as_ref().is_none_or(|(length, _)| skip > *length) {
                        broken = Some((skip, format!("the reply is not valid JSON: {error}")));
                    }
                }
                _ => false_starts += 1,
            }
        }
        rest = &rest[skip..];
    }
    match (best, broken) {
        (Some((length, value)), broken) if broken.as_ref().is_none_or(|(other, _)| length >= *other) => {
            Ok(value)
        }
        (_, Some((_, problem))) => Err(problem),
        _ => Err("the reply holds no JSON object".to_owned()),
    }
}

/// A quote or a bare `name:` after the brace tells a broken object from a brace in prose.
fn looks_like_object(text: &str) -> bool {
    let inside = text[1..].trim_start();
    inside.starts_with(['"', '\''])
        || inside.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').starts_with(": ")
}

/// How far a broken object reaches: to its closing brace, else to the end of the thought or the text.
fn extent(text: &str) -> usize {
    let (mut depth, mut in_string, mut escaped) = (0usize, false, false);
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            b'{' if !in_string => depth += 1,
            b'}' if !in_string && depth == 1 => return index + 1,
            b'}' if !in_string => depth -= 1,
            _ => {}
        }
    }
    text.find("</think").unwrap_or(text.len())
}
