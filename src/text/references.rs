//! Paths and scripts that a Markdown text mentions, and whether it mentions them as history.

use std::ops::Range;

use super::line::line_near;
use super::markdown::Markdown;

/// Words that make a line history wherever they stand in it.
const HISTORY_CUES: &[&str] = &[
    "formerly",
    "former",
    "previously",
    "legacy",
    "deprecated",
    "obsolete",
    "retired",
    "removed",
    "deleted",
    "renamed",
    "moved",
    "migrated",
    "replaced",
    "replaces",
    "superseded",
    "supersedes",
    "historical",
    "historically",
    "archived",
    "gone",
    "decommissioned",
    "dropped",
    "originally",
    "no longer",
    "used to be",
    "used to live",
    "not exist",
    "migration from",
];
/// Words that are common in instructions too, and so count only just before the mention.
const LEADING_CUES: &[&str] = &["old", "was", "were", "instead of", "not use", "t use", "never use"];
const LEADING_WORDS: usize = 4;
/// How far from a mention its line is read.
const REACH_BYTES: usize = 500;
/// Words that make a whole section history when they are in its heading.
const HISTORY_HEADINGS: &[&str] = &[
    "history",
    "historical",
    "changelog",
    "deprecated",
    "retired",
    "removed",
    "legacy",
    "archived",
    "superseded",
];

pub(crate) struct Mention {
    pub range: Range<usize>,
    pub target: Target,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    Path(String),
    Script(Runner, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Runner {
    Package,
    Make,
    Just,
}

const RUNNERS: [(&str, Runner); 6] = [
    ("npm", Runner::Package),
    ("pnpm", Runner::Package),
    ("yarn", Runner::Package),
    ("bun", Runner::Package),
    ("make", Runner::Make),
    ("just", Runner::Just),
];

/// Every path and script in code spans, code blocks and links.
pub(crate) fn mentions(text: &str, markdown: &Markdown) -> Vec<Mention> {
    let mut found = Vec::new();
    for code in markdown.code_spans.iter().chain(&markdown.code_blocks) {
        let (mut start, code) = (code.start, &text[code.clone()]);
        let may_run_scripts = RUNNERS.iter().any(|(program, _)| code.contains(program));
        for line in code.split_inclusive('\n') {
            found.extend(paths(line, start));
            if may_run_scripts {
                found.extend(scripts(line, start));
            }
            start += line.len();
        }
    }
    for link in markdown.links.iter().filter(|link| !link.target.contains("://")) {
        if let Some(at) = text[link.range.clone()].rfind(&link.target) {
            found.extend(paths(&link.target, link.range.start + at));
        }
    }
    found.sort_by_key(|mention| mention.range.start);
    found
}

/// The pieces of `line` between separators, each with its offset.
fn tokens(line: &str, is_separator: impl Fn(char) -> bool) -> impl Iterator<Item = (usize, &str)> {
    line.split(is_separator)
        .filter(|token| !token.is_empty())
        .map(move |token| (token.as_ptr().addr() - line.as_ptr().addr(), token))
}

fn paths(line: &str, start: usize) -> Vec<Mention> {
    if !line.contains('/') {
        return Vec::new();
    }
    let path = |(mut at, mut token): (usize, &str)| {
        if !token.bytes().any(|byte| byte == b'/') {
            return None;
        }
        let is_from_here = token.starts_with("./");
        // Parentheses and brackets belong to a path only when they are balanced, as in `app/(shop)/[id]`.
        while let Some(rest) = token.strip_prefix(['(', '[']).or_else(|| token.strip_prefix("./")) {
            (at, token) = (at + token.len() - rest.len(), rest);
        }
        if let Some((call, rest)) = token.split_once('(').filter(|(call, _)| !call.contains('/')) {
            (at, token) = (at + call.len() + 1, rest);
        }
        token = token.split([':', '#']).next()?.trim_end_matches('.');
        while token.matches([')', ']']).count() > token.matches(['(', '[']).count() {
            token = token.strip_suffix([')', ']'])?;
        }
        let token = token.trim_end_matches('/');
        let range = start + at..start + at + token.len();
        (token.contains('/') || (is_from_here && token.contains('.')))
            .then(|| Mention { range, target: Target::Path(token.to_owned()) })
    };
    tokens(line, |letter| {
        letter.is_whitespace() || matches!(letter, '"' | '\'' | '`' | ',' | ';' | '=' | '|')
    })
    .filter_map(path)
    .collect()
}

fn scripts(line: &str, start: usize) -> Vec<Mention> {
    let mut found = Vec::new();
    let uncommented = line.split('#').next().unwrap_or_default();
    for (offset, command) in tokens(uncommented, |letter| matches!(letter, '&' | '|' | ';' | '(' | ')' | '`'))
    {
        let is_prefix = |word: &str| word.contains('=') || matches!(word, "$" | "sudo" | "run:" | "-");
        let mut words = tokens(command, char::is_whitespace).skip_while(|(_, word)| is_prefix(word));
        let program = words.next().map(|(_, word)| word);
        let Some((_, runner)) = RUNNERS.into_iter().find(|(known, _)| Some(*known) == program) else {
            continue;
        };
        while let Some((at, word)) = words.next() {
            if matches!(word, "--filter" | "-F" | "-C" | "--dir" | "--cwd" | "--prefix" | "workspace" | "-f")
            {
                words.next();
            } else if !(word.starts_with('-')
                || (runner == Runner::Package && matches!(word, "run" | "run-script")))
            {
                let is_name =
                    word.chars().all(|letter| letter.is_ascii_alphanumeric() || ":_-.".contains(letter));
                let is_built_in = runner == Runner::Package
                    && !command.contains(" run")
                    && is_package_command(command, word);
                if is_name && !is_built_in {
                    let at = start + offset + at;
                    found.push(Mention {
                        range: at..at + word.len(),
                        target: Target::Script(runner, word.to_owned()),
                    });
                }
                break;
            }
        }
    }
    found
}

/// Whether `word` runs without any script of that name.
fn is_package_command(command: &str, word: &str) -> bool {
    let built_in = "install i add remove update upgrade exec dlx x create init publish pack link audit outdated why list \
        ls info view version config deploy setup prune rebuild ci store patch import fetch";
    built_in.split_whitespace().any(|known| known == word)
        || (command.contains("bun ") && matches!(word, "test" | "build"))
}

/// Whether the text at `range` is told as history ("moved from", "formerly") and so is right to be out of date.
/// Only whole words of prose count: `folder` does not hold `old`, nor does `src/legacy/` hold `legacy`.
pub(crate) fn is_history_note(text: &str, markdown: &Markdown, range: &Range<usize>) -> bool {
    let prose = |span: Range<usize>| -> Vec<String> {
        let words = text[span].split_whitespace().filter(|word| !word.contains(['/', '`', '_']));
        words.flat_map(super::words::words).collect()
    };
    let line = line_near(text, range.clone(), REACH_BYTES);
    let (before, after) = (prose(line.start..range.start), prose(range.end..line.end));
    let holds = |words: &[String], cues: &[&str]| {
        let opens = |rest: &[String], cue: &str| {
            let mut rest = rest.iter();
            cue.split(' ').all(|word| rest.next().is_some_and(|next| next == word))
        };
        (0..words.len()).any(|at| {
            cues.iter().any(|cue| cue.bytes().next() == words[at].bytes().next() && opens(&words[at..], cue))
        })
    };
    let heading =
        markdown.heading_over(range.start).map(|heading| prose(heading.range.clone())).unwrap_or_default();
    holds(&before, HISTORY_CUES)
        || holds(&after, HISTORY_CUES)
        || holds(&before[before.len().saturating_sub(LEADING_WORDS)..], LEADING_CUES)
        || holds(&after[..after.len().min(1)], &["was", "were"])
        || heading.iter().any(|word| HISTORY_HEADINGS.contains(&word.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mentioned(text: &str) -> Vec<&str> {
        mentions(text, &Markdown::parse(text, 0)).into_iter().map(|mention| &text[mention.range]).collect()
    }

    #[test]
    fn paths_lose_their_punctuation() {
        let text = "See `./src/a.rs:12`, [b](docs/b.md#top), `app/(shop)/[id]/` and src/prose.rs.\n```\nopen(lib/c.py)\n```";
        assert_eq!(mentioned(text), ["src/a.rs", "docs/b.md", "app/(shop)/[id]", "lib/c.py"]);
    }

    #[test]
    fn scripts_are_found_behind_flags() {
        let text = "```\ncd ui && pnpm --filter web run test:e2e\nCI=1 make -C api lint\npnpm install\nbun test\n# just a remark\n```";
        assert_eq!(mentioned(text), ["test:e2e", "lint"]);
    }

    #[test]
    fn history_takes_whole_words_of_prose() {
        let is_history = |text: &str| {
            let at = text.find("a/b").unwrap();
            is_history_note(text, &Markdown::parse(text, 0), &(at..at + 3))
        };
        assert!(is_history("Moved from `a/b`."));
        assert!(is_history("## Retired paths\n- `a/b`"));
        assert!(!is_history("The folder `a/b` sets the threshold, like `src/legacy/x`."));
    }
}
