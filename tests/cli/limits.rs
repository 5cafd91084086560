//! Input past each limit of docs/limits.md, and files that are not what they seem.

use crate::deep::team;
use crate::support::model::{ModelServer, Reply};
use crate::support::{Project, places, skill_text};

const SKILL: &str = ".claude/skills/setup/SKILL.md";

#[test]
fn frontmatter_that_is_too_large_deep_or_repetitive_is_a_finding() {
    let aliases = (1..30).map(|n| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", ")));
    for (yaml, limit) in [
        (format!("x: {}\n", "y".repeat(300_000)), "256 KB"),
        (format!("x: {}{}\n", "[".repeat(50_000), "]".repeat(50_000)), "deep"),
        (format!("x:\n{}", "- ".repeat(50_000) + "y\n"), "deep"),
        (format!("a0: &a0 [y]\n{}", aliases.collect::<String>()), "alias"),
    ] {
        let project = Project::new();
        project.write(SKILL, format!("---\nname: setup\ndescription: Set up. Use when new.\n{yaml}---\n"));
        let findings = project.findings("spec-invalid-frontmatter");
        assert!(
            findings.iter().any(|finding| finding.to_string().contains(limit)),
            "{limit}: {findings:.500?}"
        );
    }
}

#[test]
fn an_import_that_is_too_deep_is_named() {
    let project = team();
    project.write("CLAUDE.md", "Rules.\n@1.md\n");
    for level in 1..7 {
        project.write(&format!("{level}.md"), format!("Rule {level}.\n@{}.md\n", (level + 1) % 7));
    }
    assert_eq!(project.findings("unreadable-skill").iter().flat_map(places).collect::<Vec<_>>(), ["6.md:1"]);
    project.write("AGENTS.md", "Sooner.\n@6.md\n");
    assert!(project.findings("unreadable-skill").is_empty());
}

#[test]
fn too_many_files_too_large_a_reply_and_too_long_a_trace_line_are_named() {
    let project = team();
    let server = ModelServer::start(|_| Reply::Status(200, " ".repeat(5 << 20)));
    project.deep(&server, &["scan", "--max-calls", "1"]).exits(3).says("larger than 4 MiB");
    project
        .write_home(".claude/projects/a/b.jsonl", vec![b'a'; 33 << 20])
        .run(&["audit"])
        .says("1 overlong line");
    for number in 0..5001 {
        project.write(&format!(".claude/skills/setup/data/{number}"), "");
    }
    project.run(&["scan"]).says("over 5000 files");
}

#[test]
fn too_many_servers_and_unknown_settings_are_named() {
    let project = team();
    let servers: serde_json::Value =
        (0..1001).map(|n| (n.to_string(), serde_json::json!({"command": "sh"}))).collect();
    project
        .write(".mcp.json", format!("{{\"mcpServers\": {servers}}}"))
        .write("drskill.toml", (0..101).map(|n| format!("key{n} = 1\n")).collect::<String>());
    project.run(&["scan"]).says("over 1000 servers").says("over 100 unknown keys");
}

#[test]
fn an_invisible_character_in_the_settings_is_named() {
    let project = team();
    project
        .write("drskill.toml", "\nexclude =\u{a0}[]\n")
        .run(&["scan"])
        .exits(3)
        .says("drskill.toml:2")
        .says("U+00A0");
}

#[cfg(unix)]
mod special_files {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    use super::*;
    use crate::support::Run;
    use crate::support::judge::judge;

    /// Each file that a scan reads, and what the scan says of it besides its name.
    const FILES: [(&str, &str); 5] = [
        (SKILL, "SKILL.md"),
        ("AGENTS.md", "AGENTS.md"),
        ("drskill.toml", "drskill.toml"),
        (".mcp.json", ".mcp.json"),
        (".drskill/cache/v1/pair/a.json", "a.json"),
    ];

    fn without(path: &str) -> Project {
        let project = team();
        project.write("app/main.rs", "").commit("Start").write(path, "");
        fs::remove_file(project.root.join(path)).unwrap();
        project
    }

    fn with_fifo(path: &str) -> Project {
        let project = without(path);
        Run::of(Command::new("mkfifo").arg(project.root.join(path))).exits(0);
        project
    }

    #[test]
    fn a_fifo_is_named_and_never_opened() {
        let others = [
            (".claude/skills/setup/notes.md", "notes.md"),
            (".gitignore", ".gitignore"),
            ("app/.gitignore", "app/"),
        ];
        for (path, name) in FILES.into_iter().chain(others) {
            let project = with_fifo(path);
            project.run(&["scan"]).says(name).says("not a regular file");
            fs::remove_dir_all(project.root.join(".git")).unwrap();
            project.run(&["scan"]).says(name).says("not a regular file");
        }
    }

    #[test]
    fn a_symlink_loop_is_named() {
        for (path, name) in FILES {
            without(path).link(path, name).run(&["scan"]).says(name);
        }
    }

    /// Root may read anything, so it runs a copy of the program as somebody else.
    fn unprivileged(project: &Project, command: Command) -> Run {
        let top = project.root.parent().unwrap();
        let (mut command, program) = (command, top.join("drskill"));
        if top.metadata().unwrap().uid() == 0 {
            fs::set_permissions(top, Permissions::from_mode(0o755)).unwrap();
            // Copied by another process: a file that this one has open for writing cannot be run.
            Run::of(Command::new("cp").arg(command.get_program()).arg(&program)).exits(0);
            let mut copy = Command::new(program);
            copy.args(command.get_args()).current_dir(&project.root).uid(65534).gid(65534).env_clear();
            copy.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
            command = copy;
        }
        Run::of(&mut command)
    }

    #[test]
    fn an_unreadable_file_is_named() {
        for (path, name) in FILES.into_iter().chain([(".claude/skills/setup/notes.md", "notes.md")]) {
            let project = team();
            project.write(path, "");
            fs::set_permissions(project.root.join(path), Permissions::from_mode(0o000)).unwrap();
            unprivileged(&project, project.command(&["scan", "--json"])).says(name).says("Permission denied");
        }
    }

    #[test]
    fn a_read_only_cache_stops_a_review_before_it_is_paid_for() {
        let (project, server) = (team(), judge(|_| None));
        fs::create_dir(project.root.join(".drskill")).unwrap();
        fs::set_permissions(project.root.join(".drskill"), Permissions::from_mode(0o555)).unwrap();
        unprivileged(&project, project.deep_command(&server, &["scan"]))
            .exits(3)
            .says("make it a writable folder");
        assert!(server.seen().is_empty());
    }

    #[test]
    fn a_closed_pipe_is_no_failure() {
        for command in ["scan", "list", "questions", "pairs"] {
            let (project, (reader, writer)) = (team(), std::io::pipe().unwrap());
            drop(reader);
            Run::of(project.command(&[command]).stderr(writer.try_clone().unwrap()).stdout(writer)).exits(0);
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_full_disk_is_a_failure() {
        let project = team();
        for arguments in [&["scan"][..], &["scan", "--json"], &["list"], &["questions"]] {
            let full = fs::File::options().write(true).open("/dev/full").unwrap();
            Run::of(project.command(arguments).stdout(full)).exits(3).says("No space left");
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_name_that_is_not_utf8_is_still_reviewed() {
        use std::os::unix::ffi::OsStrExt;
        let project = team();
        let odd = std::ffi::OsStr::from_bytes(b"caf\xe9");
        let folder = project.root.join(".claude/skills").join(odd);
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("SKILL.md"), skill_text("cafe", "Brew. Use when tired.", "")).unwrap();
        fs::write(folder.join(odd), "text").unwrap();
        for command in ["scan", "list", "questions"] {
            let run = Run::of(
                project.commit(command).write(command, "").command(&[command, "--json"]).env(odd, odd),
            );
            assert!(run.code < 2 && run.stdout.contains("cafe"), "{run:?}");
        }
    }
}

#[test]
fn a_collector_gets_nothing_sooner_than_it_asked_and_nothing_invalid_twice() {
    let busy = ModelServer::start(|_| Reply::RateLimited { retry_after: 3600 });
    let strict = ModelServer::start(|_| Reply::Status(400, "{}".to_owned()));
    let willing = ModelServer::start(|_| Reply::Status(200, "{}".to_owned()));
    let mut project = team();
    project.set("OTEL_EXPORTER_OTLP_PROTOCOL", "HTTP/JSON");
    let mut events_sent_to = |collector: &ModelServer| {
        project.set("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url()).run(&["garden", "--no-deep"]);
        let [request] = &collector.seen()[..] else { panic!("not one request") };
        request.body["resourceLogs"][0]["scopeLogs"][0]["logRecords"].as_array().unwrap().len()
    };
    let first = events_sent_to(&busy);
    assert!(events_sent_to(&strict) > first);
    assert!(events_sent_to(&willing) <= first);
}
