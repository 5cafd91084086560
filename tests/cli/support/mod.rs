//! A project in a temporary folder, with its own home and nothing of the caller's environment.

pub(crate) mod judge;
pub(crate) mod model;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use self::model::ModelServer;

pub(crate) struct Project {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    pub environment: BTreeMap<String, String>,
}

#[derive(Debug)]
pub(crate) struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    #[track_caller]
    pub(crate) fn rows(&self) -> Vec<Value> {
        self.json().as_array().unwrap().clone()
    }
}

pub(crate) fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(path)
}

/// Every file under `folder` but git's own, by its relative path.
pub(crate) fn files_in(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        .build();
    let files = walk.flatten().filter(|entry| entry.file_type().unwrap().is_file());
    let name = |path: &Path| path.strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/");
    files.map(|entry| (name(entry.path()), fs::read(entry.path()).unwrap())).collect()
}

impl Project {
    pub(crate) fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [root, home] =
            ["project", "home"].map(|name| dunce::canonicalize(folder.path()).unwrap().join(name));
        fs::create_dir(&root).unwrap();
        fs::create_dir(&home).unwrap();
        let environment = BTreeMap::from([("DRSKILL_TODAY".to_owned(), "2026-03-02".to_owned())]);
        Project { _folder: folder, root, home, environment }
    }

    pub(crate) fn copy_of(tree: &Path) -> Self {
        let project = Self::new();
        for (path, bytes) in files_in(tree) {
            project.write(&path, bytes);
        }
        project
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
        self
    }

    pub(crate) fn write_home(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        self.write(self.home.join(path).to_str().unwrap(), content)
    }

    /// Writes `.claude/skills/NAME/SKILL.md`, with the body on line 6.
    pub(crate) fn skill(&self, name: &str, description: &str, body: &str) -> &Self {
        self.write(&format!(".claude/skills/{name}/SKILL.md"), skill_text(name, description, body))
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    #[track_caller]
    pub(crate) fn replace(&self, path: &str, old: &str, new: &str) -> &Self {
        let text = self.read(path);
        assert!(text.contains(old), "no {old:?} in {path}");
        self.write(path, text.replace(old, new))
    }

    #[cfg(unix)]
    pub(crate) fn link(&self, path: &str, target: impl AsRef<Path>) -> &Self {
        let link = self.root.join(path);
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, link).unwrap();
        self
    }

    pub(crate) fn set(&mut self, name: &str, value: &str) -> &mut Self {
        self.environment.insert(name.to_owned(), value.to_owned());
        self
    }

    fn sealed(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", &self.home)
            .env("DRSKILL_HOME", &self.home)
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command.envs(["PATH", "SYSTEMROOT"].iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.envs(&self.environment).current_dir(&self.root).stdin(Stdio::null());
        command
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.sealed(env!("CARGO_BIN_EXE_drskill"));
        command.args(arguments);
        command
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Runs a line in a shell, with drskill and the home's `bin` on its path.
    #[cfg(unix)]
    pub(crate) fn shell(&self, line: &str) -> Run {
        let built = Path::new(env!("CARGO_BIN_EXE_drskill")).parent().unwrap().display();
        let path = format!("{built}:{}/bin:{}", self.home.display(), std::env::var("PATH").unwrap());
        Run::of(self.sealed("sh").args(["-c", line]).env("PATH", path))
    }

    /// A command with `--deep`, aimed at `server`.
    pub(crate) fn deep_command(&self, server: &ModelServer, arguments: &[&str]) -> Command {
        let mut command = self.command(arguments);
        command
            .args(["--deep", "--rpm", "60000"])
            .env("OPENAI_API_KEY", "test-key")
            .env("OPENAI_BASE_URL", format!("{}/v1", server.url()));
        command
    }

    pub(crate) fn deep(&self, server: &ModelServer, arguments: &[&str]) -> Run {
        Run::of(&mut self.deep_command(server, arguments))
    }

    /// What a plain scan finds of one check.
    pub(crate) fn findings(&self, check: &str) -> Vec<Value> {
        self.run(&["scan", "--json"])
            .rows()
            .into_iter()
            .filter(|finding| finding["check_id"] == check)
            .collect()
    }

    pub(crate) fn cache(&self) -> BTreeMap<String, Vec<u8>> {
        files_in(&self.root.join(".drskill/cache"))
    }

    #[track_caller]
    pub(crate) fn git(&self, arguments: &[&str]) -> String {
        let identity = [
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.invalid",
            "-c",
            "init.defaultBranch=main",
        ];
        Run::of(self.sealed("git").args(identity).args(arguments)).exits(0).stdout
    }

    /// Commits everything, making the repository if there is none.
    pub(crate) fn commit(&self, message: &str) -> &Self {
        if !self.root.join(".git").exists() {
            self.git(&["init", "-q"]);
        }
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "-m", message]);
        self
    }
}

/// Stores a record under the name that its content gives it, as anyone who can commit could.
pub(crate) fn forge(project: &Project, record: &Value) {
    let hash = hex::encode(<sha2::Sha256 as sha2::Digest>::digest(record.to_string()));
    let [kind, key] = ["kind", "key"].map(|field| record[field].as_str().unwrap());
    project
        .write(&format!(".drskill/cache/v1/{kind}/{}.{}.json", &key[..16], &hash[..8]), record.to_string());
}

pub(crate) fn skill_text(name: &str, description: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\n---\n\n{body}\n")
}

/// The `path:line` of each of a finding's locations.
pub(crate) fn places(finding: &Value) -> Vec<String> {
    let locations = finding["locations"].as_array().unwrap().iter();
    locations.map(|place| format!("{}:{}", place["path"].as_str().unwrap(), place["line"])).collect()
}
