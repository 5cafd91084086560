//! Finding and masking credentials.
//!
//! One pass cuts the text into words. A long word is compared with the providers' prefixes; a word that names
//! a secret, a URL scheme or a key header makes us look at what follows it. Nothing is compiled at start-up.

use std::borrow::Cow;
use std::ops::Range;

use super::runs::runs;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Secret {
    pub range: Range<usize>,
    /// With its article: "an AWS access key".
    pub kind: &'static str,
    /// A provider's format or a private key, rather than a guess from the context.
    pub certain: bool,
}

/// Prefixes, the least length of what follows them, and the kind. The first match wins.
const PROVIDERS: &[(&[&str], usize, &str)] = &[
    (&["AKIA", "ASIA"], 16, "an AWS access key"),
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 30, "a GitHub token"),
    (&["glpat-", "glrt-", "gldt-"], 20, "a GitLab token"),
    (&["sk-ant-"], 20, "an Anthropic API key"),
    (&["sk-or-"], 20, "an OpenRouter API key"),
    (&["sk-"], 20, "an OpenAI API key"),
    (&["sk_live_", "rk_live_", "sk_test_", "rk_test_", "whsec_"], 20, "a Stripe key"),
    (&["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-"], 20, "a Slack token"),
    (&["AIza"], 30, "a Google API key"),
    (&["GOCSPX-", "ya29."], 24, "a Google OAuth secret"),
    (&["npm_"], 36, "an npm token"),
    (&["pypi-"], 50, "a PyPI token"),
    (&["hf_"], 30, "a Hugging Face token"),
    (&["gsk_"], 40, "a Groq API key"),
    (&["xai-"], 40, "an xAI API key"),
    (&["pplx-"], 40, "a Perplexity API key"),
    (&["SG."], 50, "a SendGrid key"),
    (&["lin_api_"], 30, "a Linear API key"),
    (&["ntn_"], 40, "a Notion token"),
    (&["shpat_", "shpss_"], 32, "a Shopify token"),
    (&["dop_v1_"], 40, "a DigitalOcean token"),
    (&["dckr_pat_"], 24, "a Docker token"),
    (&["sbp_", "sb_secret_"], 28, "a Supabase key"),
    (&["hvs."], 24, "a Vault token"),
    (&["ATATT"], 50, "an Atlassian token"),
];

/// How the name of a credential ends, in lower case and without separators.
const SECRET_NAMES: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "pass",
    "pwd",
    "secret",
    "token",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "signingkey",
    "encryptionkey",
    "accountkey",
    "authkey",
    "masterkey",
    "credential",
    "credentials",
    "auth",
    "authorization",
];

const PLACEHOLDER_WORDS: &[&str] = &[
    "example",
    "your",
    "xxxx",
    "placeholder",
    "changeme",
    "redacted",
    "dummy",
    "sample",
    "fake",
    "replace",
    "password",
    "secret",
    "abcdef",
    "abc123",
    "123456",
    "000000",
    "...",
];

/// Of an `Authorization` header.
const SCHEMES: [&str; 5] = ["Bearer", "bearer", "Basic", "token", "Token"];

const SHORTEST_TOKEN: usize = 20;
/// No token is longer, and looking further would make a long line quadratic.
const LONGEST: usize = 4096;

/// Every secret in the text, in order; no two overlap.
pub(crate) fn find(text: &str) -> Vec<Secret> {
    let (mut found, mut at) = (Vec::new(), 0);
    for run in runs(text, is_word) {
        at = at.max(run.start);
        while at < run.end {
            let word = at..run.end.min(at + LONGEST);
            let secret = may_start_secret(text, &word).then(|| secret_at(text, word.clone())).flatten();
            at = secret.as_ref().map_or(word.end, |secret| secret.range.end);
            found.extend(secret);
        }
    }
    found
}

/// Rules out most of any text, with few branches: a short word before another, unless it is a flag, a `BEGIN` or a scheme.
fn may_start_secret(text: &str, word: &Range<usize>) -> bool {
    let bytes = text.as_bytes();
    let Some(&[gap, next]) = bytes.get(word.end..word.end + 2) else { return true };
    let is_plain = (word.len() < SHORTEST_TOKEN)
        & (bytes[word.start] != b'-')
        & (bytes[word.end - 1] != b'N')
        & (gap == b' ')
        & is_word(next);
    !is_plain || SCHEMES.contains(&&text[word.clone()])
}

fn secret_at(text: &str, word: Range<usize>) -> Option<Secret> {
    token_at(text, word.clone()).or_else(|| {
        // A provider's format is better evidence than the name in front of it.
        introduced_by(text, word).map(|guess| {
            let word = guess.range.start..run_end(text, guess.range.start, is_word);
            token_at(text, word).filter(|token| token.range.end >= guess.range.end).unwrap_or(guess)
        })
    })
}

/// The text with `*` for each byte of a secret, newlines aside.
pub(crate) fn mask(text: &str) -> Cow<'_, str> {
    let secrets = find(text);
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut masked = String::with_capacity(text.len());
    for Secret { range, .. } in secrets {
        masked.push_str(&text[masked.len()..range.start]);
        masked.extend(text[range].bytes().map(|byte| if byte == b'\n' { '\n' } else { '*' }));
    }
    masked.push_str(&text[masked.len()..]);
    Cow::Owned(masked)
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

fn run_end(text: &str, start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    let rest = &text.as_bytes()[start..text.len().min(start + LONGEST)];
    start + rest.iter().position(|&byte| !belongs(byte)).unwrap_or(rest.len())
}

/// A token that is known by its own shape and starts with this word.
fn token_at(text: &str, word: Range<usize>) -> Option<Secret> {
    let dotted = text.as_bytes().get(word.end) == Some(&b'.');
    // A token with a short first word goes on after a dot, which a sentence's last word does not.
    let goes_on =
        dotted && text.as_bytes().get(word.end + 1).is_some_and(|byte| is_word(*byte) || *byte == b'.');
    if word.len() < SHORTEST_TOKEN && !goes_on {
        return None;
    }
    // In `${KEY:-value}` and in a diff, a dash touches the token.
    let start = run_end(text, word.start, |byte| byte == b'-');
    let rest = &text[start..];
    let with_dots = || {
        let end = run_end(text, start, |byte| is_word(byte) || byte == b'.');
        text[start..end].trim_end_matches('.')
    };
    if rest.starts_with("eyJ") && dotted {
        let token = with_dots();
        let parts: Vec<_> = token.split('.').collect();
        let whole = parts.len() >= 3 && parts.iter().all(|part| part.len() >= 10);
        // Documentation is full of real-looking, worthless ones.
        return whole.then(|| Secret {
            range: start..start + token.len(),
            kind: "a JSON web token",
            certain: false,
        });
    }
    let (prefix, least, kind) = PROVIDERS.iter().find_map(|(prefixes, least, kind)| {
        // Comparing the first bytes is much cheaper, and nearly always enough.
        let opens =
            |prefix: &&&str| prefix.bytes().next() == rest.bytes().next() && rest.starts_with(**prefix);
        Some((prefixes.iter().find(opens)?, *least, *kind))
    })?;
    let token = if prefix.ends_with('.') { with_dots() } else { &text[start..word.end] };
    let tail = token.get(prefix.len()..).filter(|tail| tail.len() >= least)?;
    let shaped = match *prefix {
        "AKIA" | "ASIA" => {
            tail.len() == least && tail.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit())
        }
        _ => looks_random(tail),
    };
    let filler = ["example", "xxxx", "your"].iter().any(|word| tail.to_ascii_lowercase().contains(word));
    let certain = !is_placeholder(tail);
    (shaped && !filler).then(|| Secret { range: start..start + token.len(), kind, certain })
}

/// A secret that is known by the word in front of it.
fn introduced_by(text: &str, word: Range<usize>) -> Option<Secret> {
    let (name, rest) = (&text[word.clone()], &text[word.end..]);
    let guess = |range, kind| Secret { range, kind, certain: false };
    if rest.starts_with("://") {
        return url_password(text, word.end + 3).map(|range| guess(range, "a password in a URL"));
    }
    if name.ends_with("-----BEGIN") {
        return private_key(text, word.end);
    }
    if SCHEMES.contains(&name) && rest.starts_with(' ') {
        let range = credential(text, word.end + 1, 16)
            .filter(|range| !is_hash(&text[range.clone()]) || name == "Bearer");
        if let Some(range) = range {
            return Some(guess(range, "an authorization token"));
        }
    }
    let after_name =
        run_end(text, word.end, |byte| matches!(byte, b'"' | b'\'' | b'`' | b']' | b'\\' | b' '));
    let flag = name.starts_with("--") && after_name > word.end;
    let assigned = matches!(text.as_bytes().get(after_name), Some(b':' | b'='));
    if !assigned && !flag {
        return None;
    }
    let backwards =
        || name.bytes().rev().filter(u8::is_ascii_alphabetic).map(|byte| byte.to_ascii_lowercase());
    let last = backwards().next();
    let ending = SECRET_NAMES.iter().find(|ending| {
        ending.bytes().last() == last && ending.bytes().rev().eq(backwards().take(ending.len()))
    });
    let password = ending.is_some_and(|ending| ending.starts_with('p') && *ending != "privatekey");
    let variable = name.ends_with("_KEY") && !name.contains("PUBL") || name.ends_with("_PAT");
    if ending.is_none() && !variable {
        return None;
    }
    let start = run_end(text, after_name, |byte| b":=>\"'`\\ \t".contains(&byte));
    let range = credential(text, start, if password { 8 } else { 16 })?;
    Some(guess(range, if password { "a password" } else { "a credential" }))
}

/// The value that starts here, if it is a literal that looks made by a machine or chosen as a password.
fn credential(text: &str, start: usize, least: usize) -> Option<Range<usize>> {
    // Up to a blank, a quote, a bracket or a separator.
    let end = run_end(
        text,
        start,
        |byte| matches!(byte, b'!' | b'#'..=b'&' | b'*' | b'+' | b'-'..=b':' | b'=' | b'?'..=b'Z' | b'^' | b'_' | b'a'..=b'z' | b'~'),
    );
    if end - start == LONGEST {
        return None;
    }
    let value = text[start..end].trim_end_matches('.');
    // In a query string the next parameter ends the value.
    let value =
        value.split_once('&').filter(|(_, next)| next.contains('=')).map_or(value, |(value, _)| value);
    let code = text[end..].starts_with(['(', '[', '{']) || value.starts_with(['$', '%', '@', '/', '~', '.']);
    let literal =
        !code && !value.contains("://") && !value.contains("**") && !is_placeholder(&text[start..end]);
    let chosen = least < 16 && is_chosen(value);
    (literal && value.len() >= least && (looks_random(value) || chosen)).then(|| start..start + value.len())
}

fn url_password(text: &str, start: usize) -> Option<Range<usize>> {
    let end = run_end(text, start, |byte| byte.is_ascii_graphic() && !b"/\"'`".contains(&byte));
    let (user, password) = text[start..end].rsplit_once('@')?.0.split_once(':')?;
    let reference = password.starts_with(['$', '%']) || password.contains(['{', '<', '[', '(', '*']);
    let word = password.bytes().all(|b| b.is_ascii_alphabetic() || b == b'_' || b == b'-')
        && !looks_random(password);
    let start = start + user.len() + 1;
    (password.len() >= 6 && !reference && !word && !is_placeholder(password))
        .then(|| start..start + password.len())
}

/// The body of a PEM block, from just after its `BEGIN`.
fn private_key(text: &str, after_begin: usize) -> Option<Secret> {
    let label_end = run_end(text, after_begin, |byte| byte == b' ' || byte.is_ascii_alphanumeric());
    if !text[after_begin..label_end].contains("PRIVATE KEY") {
        return None;
    }
    let start = run_end(text, label_end, |byte| byte == b'-');
    let base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
    let window = &text[start..text.floor_char_boundary(start + 16_384)];
    let body = match window.find("-----").filter(|&at| window[at..].starts_with("-----END")) {
        Some(end) => &window[..end],
        // With no footer, the key is the lines of base64 that follow.
        None => {
            let lines = window.split_inclusive('\n').take_while(|line| line.trim().bytes().all(base64));
            &window[..lines.map(str::len).sum()]
        }
    };
    let real = body.as_bytes().split(|&byte| !base64(byte)).any(|run| run.len() >= 40);
    let start = start + body.len() - body.trim_start().len();
    let certain = !body.contains("...");
    real.then(|| Secret { range: start..start + body.trim().len(), kind: "a private key", certain })
}

fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    PLACEHOLDER_WORDS.iter().any(|word| lower.contains(word))
}

fn is_hash(value: &str) -> bool {
    matches!(value.len(), 40 | 64) && value.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Letters and digits in a piece that is no identifier or path: `hunter2!x`, not `user.pass2` or `db_pass_2`.
fn is_chosen(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_digit())
        && value.contains(|c: char| c.is_ascii_lowercase())
        && !value.contains(['.', '_', '-', '/', ':'])
        && !["test", "pass"].iter().any(|word| value.to_ascii_lowercase().contains(word))
}

/// Random text keeps switching between digits, capitals and small letters; words and identifiers do not.
fn looks_random(value: &str) -> bool {
    let (mut switches, mut length) = (0, 0);
    for piece in value.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()) {
        length += piece.len();
        for pair in piece.windows(2) {
            let digit_edge = pair[0].is_ascii_digit() != pair[1].is_ascii_digit();
            switches +=
                usize::from(digit_edge || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        }
    }
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let capitals = value.bytes().filter(u8::is_ascii_uppercase).count();
    switches >= 4 && switches * 7 >= length && (digits >= 3 || (digits + capitals) * 10 >= length * 3)
}

#[cfg(test)]
mod tests;
