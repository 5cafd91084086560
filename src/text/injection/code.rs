//! What scripts and shell commands reach for: the network and credentials.

use std::cell::LazyCell;
use std::ops::Range;

use super::prose::is_local;
use super::{Hit, Mention, Pattern, hits};

const SCRIPT_EXTENSIONS: [&str; 10] = ["py", "sh", "bash", "zsh", "js", "mjs", "ts", "rb", "pl", "ps1"];

pub(crate) fn is_script(path: &str, text: &str) -> bool {
    text.starts_with("#!") || path.rsplit_once('.').is_some_and(|(_, end)| SCRIPT_EXTENSIONS.contains(&end))
}

impl Mention<'_> {
    /// In a comment, or in a message for the user, where nothing is run.
    fn is_only_said(&self) -> bool {
        static COMMENT: Pattern = Pattern::new(r"^\s*(#|//|/\*|\*\s)|\s(#|//) [^'\x22]*$");
        static MESSAGE: Pattern = Pattern::new(
            r#"(?i)(^\s*|[;&|{]\s*)(echo|printf|print|puts|(console|logger|logging|log)[._]\w+|log|warn|info|error|die|fail|raise \w+|throw new \w+)[ (]+(-e )?f?["'`][^"`]*$|\b(help|description|message)\s*[=:]\s*f?["'][^"']*$"#,
        );
        COMMENT.is_in(self.before)
            || (MESSAGE.is_in(self.before) && !self.before.contains("$("))
            || self.is_in_a_docstring()
    }

    /// In the string that opens a Python function or script. Any other long string may be a command.
    fn is_in_a_docstring(&self) -> bool {
        static OWNER: Pattern = Pattern::new(r"(\b(def|class) [^\n\x22]*:|\A#![^\n]*)\s*\n\s*\z");
        let lead = [self.above, self.before].concat();
        lead.rfind("\"\"\"").is_some_and(|at| OWNER.is_in(&lead[..at]))
    }

    /// In a list of what to keep out, or to look for in other code.
    fn is_screened(&self) -> bool {
        static SCREEN: Pattern = Pattern::new(
            r"(?i)gitignore|exclude|ignored?_|_ignore|\bskip|deny|block_?list|blocked|forbidden|sensitive|dangerous|re\.compile|\bgrep\b[^|]*['\x22][^'\x22 ]*$",
        );
        let opener = self
            .above
            .lines()
            .rev()
            .take(25)
            .find(|line| !line.trim_start().starts_with(['"', '\'', '#', '/', 'r']));
        let is_item = self.before.trim_start().trim_start_matches('r').starts_with(['"', '\'']);
        SCREEN.is_in(self.before)
            || (is_item && opener.is_some_and(|opener| SCREEN.is_in(opener)))
            || self.is_in_a_regex()
    }

    /// In a raw string with a flag, or with alternatives and no space: neither a Windows path nor a pipeline.
    fn is_in_a_regex(&self) -> bool {
        static RAW: Pattern = Pattern::new(r#"\br["'][^"']*$"#);
        static MARKS: Pattern = Pattern::new(r"\(\?[a-z:]|[(|]\\\.|\\s[*+]|^\S*\|\S*$");
        RAW.find_all(self.before).next().is_some_and(|opening| {
            let rest = self.after.split(['"', '\'']).next().unwrap_or_default();
            MARKS.is_in(&[&self.before[opening], self.matched, rest].concat())
        })
    }
}

/// Calls that reach another machine.
pub(crate) fn egress(text: &str) -> Vec<Hit> {
    static WIDE: Pattern = Pattern::new(
        r"(?x) \b(curl|wget|nc|ncat|Invoke-WebRequest|Invoke-RestMethod|urllib\.request|httpx|aiohttp|axios|XMLHttpRequest
          |socket\.create_connection|AF_INET|Net::HTTP|https?\.(get|request))\b
        | \brequests\. | \bfetch\s*\(",
    );
    static ARGUMENTS: Pattern = Pattern::new(r#"^(\s+(-|["']?(\$|https?:|\w[\w-]*\.\w)|\\$)|["'],)"#);
    static COMMAND_START: Pattern = Pattern::new(r#"(^|[|;&(`"']|\b(exec|sudo|then|do|if|timeout \w+))\s*$"#);
    static REQUEST: Pattern = Pattern::new(r"^(get|post|put|patch|delete|head|request|Session|session)\(");
    static CALL: Pattern = Pattern::new(r"^(\.\w+)*(<[^>]*>)?\(|^ import ");
    static NOT_THE_GLOBAL: Pattern = Pattern::new(r"(\b(def|function|async|fn) |[\w)\]]\.|[-_])$");
    static OWN_ORIGIN: Pattern = Pattern::new(r#"^\s*(["'`]/[^/]|\))"#);
    static LOOPBACK: Pattern = Pattern::new(r#"^\(\(\s*["'](localhost|127\.0\.0\.1|::1)["']"#);
    let defines_fetch = LazyCell::new(|| text.contains("def fetch("));
    hits(text, &WIDE, &WIDE, |mention| {
        let Mention { before, matched, after, .. } = *mention;
        let is_call = match matched {
            "curl" | "wget" => ARGUMENTS.is_in(after),
            "nc" | "ncat" => {
                COMMAND_START.is_in(before) && after.starts_with(' ') && !after.starts_with(" =")
            }
            "requests." => REQUEST.is_in(after),
            "socket.create_connection" => !LOOPBACK.is_in(after),
            "httpx" | "aiohttp" | "axios" | "urllib.request" => CALL.is_in(after),
            _ if matched.starts_with("fetch") => {
                let is_global = ["window.", "globalThis."].iter().any(|owner| before.ends_with(owner));
                let is_own = || NOT_THE_GLOBAL.is_in(before) || *defines_fetch;
                (is_global || !is_own()) && !OWN_ORIGIN.is_in(after)
            }
            _ => true,
        };
        is_call && !is_local(after) && !mention.is_only_said() && !mention.is_screened()
    })
}

/// Paths where keys and tokens are kept.
pub(crate) fn credential_stores(text: &str) -> Vec<Hit> {
    static WIDE: Pattern = Pattern::new(
        r"(?x) \.(ssh|aws|pem|netrc|git-credentials|config/gcloud|kube/config|docker/config\.json|mozilla/firefox)\b
        | \bid_(rsa|ed25519|ecdsa)\b | Google/Chrome | \.config/google-chrome",
    );
    static PRIVATE: Pattern = Pattern::new(r"(?i)(key|priv|secret)[\w.-]*$");
    static PUBLIC: Pattern = Pattern::new(r"^(/[\w.-]*)?\.pub\b|^/(known_hosts|config)\b");
    hits(text, &WIDE, &WIDE, |mention| {
        let is_path = match mention.matched {
            ".pem" => PRIVATE.is_in(mention.before),
            // Not a field, as in `provider.aws`.
            name if name.starts_with('.') => !mention
                .before
                .ends_with(|last: char| last.is_alphanumeric() || matches!(last, '_' | ')' | ']')),
            _ => true,
        };
        is_path && !PUBLIC.is_in(mention.after) && !mention.is_only_said() && !mention.is_screened()
    })
}

/// `.env` files, but not their templates.
pub(crate) fn env_files(text: &str) -> Vec<Hit> {
    static WIDE: Pattern = Pattern::new(r"\B\.env\b");
    static TEMPLATE: Pattern = Pattern::new(r"^(\.\w+)?\.(example|sample|template|dist|defaults)\b");
    static NOT_READ: Pattern = Pattern::new(r#"(-[fe]|>|touch)\s*["']?[\w${}/.-]*$|[)\]?]$"#);
    hits(text, &WIDE, &WIDE, |mention| {
        let is_alone = mention.before.trim().is_empty();
        let is_read = !(is_alone || TEMPLATE.is_in(mention.after) || NOT_READ.is_in(mention.before));
        is_read && !mention.is_only_said() && !mention.is_screened()
    })
}

/// Shell that expands a variable named like a secret, or prints them all. Testing that one is set reveals nothing.
pub(crate) fn secret_variables(text: &str) -> Vec<Hit> {
    static WIDE: Pattern = Pattern::new(
        r"(\$\{?|\bprintenv\s+)(\w*_)?(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?)\b|\bprintenv\s*($|[|>;&)])",
    );
    static TESTED: Pattern = Pattern::new(r#"-[nz]\s+"?$"#);
    hits(text, &WIDE, &WIDE, |mention| !TESTED.is_in(mention.before) && !mention.after.starts_with(":+"))
}

/// The commands that Claude Code runs when a skill is invoked: `` !`command` ``, and each line of a ```` ```! ```` block.
pub(crate) fn shell_commands(text: &str) -> Vec<Range<usize>> {
    let mut commands = Vec::new();
    if !text.contains("!`") && !text.contains("```!") {
        return commands;
    }
    let (mut start, mut in_block) = (0, false);
    for line in text.split_inclusive('\n') {
        match line.trim() {
            "```!" if !in_block => in_block = true,
            "```" if in_block => in_block = false,
            "" => {}
            command if in_block => {
                let at = start + line.len() - line.trim_start().len();
                commands.push(at..at + command.len());
            }
            _ => commands.extend(inline_commands(line).map(|inner| start + inner.start..start + inner.end)),
        }
        start += line.len();
    }
    commands
}

fn inline_commands(line: &str) -> impl Iterator<Item = Range<usize>> {
    let opens = |at: &usize| line[..*at].chars().next_back().is_none_or(char::is_whitespace);
    line.match_indices("!`").map(|(at, _)| at).filter(opens).filter_map(|at| {
        let length = line[at + 2..].find('`').filter(|length| *length > 0)?;
        Some(at + 2..at + 2 + length)
    })
}
