//! Runs `git` so that a repository's own configuration cannot make it run anything else.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

/// Settings that would start a program, reach a remote or garble the output. Filters, external diffs and text conversion cannot be
/// turned off by name, so callers keep to commands and flags that never use them.
const OVERRIDES: [&str; 10] = [
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "diff.orderFile=/dev/null",
    "i18n.logOutputEncoding=UTF-8",
    "log.showSignature=false",
    "log.follow=false",
    "protocol.allow=never",
    "gc.auto=0",
    "safe.bareRepository=explicit",
];

#[derive(Clone)]
pub(crate) struct Git {
    folder: PathBuf,
}

impl Git {
    pub(crate) fn new(folder: &Path) -> Self {
        Git { folder: folder.to_owned() }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.arg("--no-pager").args(OVERRIDES.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        // A hook's variables name the repository relative to another folder.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"] {
            command.env_remove(variable);
        }
        command.envs([
            ("GIT_NO_LAZY_FETCH", "1"),
            ("GIT_ALLOW_PROTOCOL", ""),
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_TERMINAL_PROMPT", "0"),
        ]);
        command.current_dir(&self.folder).stdin(Stdio::null()).stderr(Stdio::null());
        command
    }

    /// The command's output, or `None` if git is missing or fails.
    pub(crate) fn run(&self, arguments: &[&str]) -> Option<String> {
        let output = self.command(arguments).output().ok().filter(|output| output.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// As `run`, but when git is slow, `is_stuck` is asked once whether to give up on it.
    pub(super) fn run_unless(&self, arguments: &[&str], is_stuck: impl FnOnce() -> bool) -> Option<String> {
        const SLOW: Duration = Duration::from_secs(1);
        let mut child = self.command(arguments).stdout(Stdio::piped()).spawn().ok()?;
        let mut stdout = child.stdout.take()?;
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            let mut bytes = Vec::new();
            sender.send(stdout.read_to_end(&mut bytes).ok().map(|_| bytes))
        });
        let output =
            receiver.recv_timeout(SLOW).ok().or_else(|| if is_stuck() { None } else { receiver.recv().ok() });
        if output.is_none() {
            let _ = child.kill();
        }
        child.wait().ok().filter(|status| status.success())?;
        Some(String::from_utf8_lossy(&output??).into_owned())
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn run_with_input(&self, arguments: &[&str], input: &str) -> Option<Vec<u8>> {
        let mut child = self.command(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok()?;
        let mut stdin = child.stdin.take()?;
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            child.wait_with_output()
        });
        output.ok().filter(|output| output.status.success()).map(|output| output.stdout)
    }

    /// The id of the commit that `revision` names.
    pub(crate) fn commit(&self, revision: &str) -> Option<String> {
        let id = self.run(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ])?;
        Some(id.trim().to_owned())
    }

    /// The contents of blobs, named by id or as `REVISION:./PATH`. `None` for one that is not there.
    pub(crate) fn blobs(&self, names: &[String]) -> Vec<Option<Vec<u8>>> {
        let input: String = names.iter().map(|name| name.replace('\n', " ") + "\n").collect();
        let output = self.run_with_input(&["cat-file", "--batch"], &input).unwrap_or_default();
        let mut rest = output.as_slice();
        let mut next = || {
            let (header, after) = rest.split_at(memchr::memchr(b'\n', rest)?);
            rest = &after[1..];
            let header = String::from_utf8_lossy(header);
            let content = rest.get(..header.rsplit(' ').next()?.parse().ok()?)?;
            rest = rest.get(content.len() + 1..)?;
            header.contains(" blob ").then(|| content.to_vec())
        };
        names.iter().map(|_| next()).collect()
    }
}
