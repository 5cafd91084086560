//! Mutated files of every kind, given to the whole program. It may find fault with them, but it must not crash.

#[path = "../../src/text/mutate.rs"]
mod mutate;

use serde_json::{Value, json};

use self::mutate::{Mutator, rounds};
use crate::support::judge::{answer, claim, pair, stale};
use crate::support::{Project, files_in, fixture, forge};

impl Mutator {
    /// Changes some leaves and branches, so that the result still parses and reaches the code behind the parser.
    fn value(&mut self, value: &mut Value, one_in: u8) {
        let is_hit = self.random.u8(..one_in) == 0;
        match value {
            Value::String(text) if is_hit && self.random.u8(..4) > 0 => {
                *text = String::from_utf8_lossy(&self.bytes(text.as_bytes())).into_owned();
            }
            Value::Array(items) if is_hit && self.random.bool() => items.extend(items.clone()),
            Value::Array(items) if is_hit => items.truncate(self.random.usize(..2)),
            _ if is_hit => {
                let odd = json!([
                    null,
                    "",
                    "é",
                    -1,
                    0,
                    u32::MAX,
                    u64::MAX,
                    1e300,
                    true,
                    [],
                    {},
                    [[]],
                    "../..",
                    "**"
                ]);
                *value = self.pick(odd.as_array().unwrap()).clone();
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item, one_in)),
            Value::Object(members) => members.values_mut().for_each(|item| self.value(item, one_in)),
            _ => {}
        }
    }

    fn json(&mut self, seed: &Value) -> Vec<u8> {
        let mut value = seed.clone();
        self.value(&mut value, 14);
        let text = value.to_string().into_bytes();
        if self.random.u8(..4) == 0 { self.bytes(&text) } else { text }
    }

    fn lines(&mut self, seeds: &[Value], count: usize) -> Vec<u8> {
        let lines: Vec<_> = seeds.iter().cycle().take(count).map(|seed| self.json(seed)).collect();
        lines.join(&b'\n')
    }
}

#[track_caller]
fn survives(project: &Project, round: u64, commands: &[&str]) {
    for command in commands {
        let run = project.run(&command.split(' ').collect::<Vec<_>>());
        assert!(matches!(run.code, 0 | 1 | 3), "`{command}` in round {round}: {}", run.stderr);
        assert!(!run.stdout.contains('\x1b') && !run.stderr.contains('\x1b'), "`{command}` in round {round}");
    }
}

#[test]
fn skills_and_instructions() {
    let mut mutator = Mutator::new();
    let trees = files_in(&fixture("cases")).into_iter().chain(files_in(&fixture("demo")));
    let seeds: Vec<_> =
        trees.filter(|(path, _)| path.ends_with("SKILL.md")).map(|(_, bytes)| bytes).collect();
    for round in rounds(2) {
        let project = Project::new();
        for number in 0..60 {
            let seed = mutator.pick(&seeds);
            project.write(&format!(".claude/skills/s{number}/SKILL.md"), mutator.bytes(seed));
            if number % 10 == 0 {
                project.write(&format!("f{number}/AGENTS.md"), mutator.bytes(seed));
            }
        }
        survives(&project, round, &["scan --detailed", "questions", "score skills", "fix --apply"]);
    }
}

#[test]
fn records_with_a_valid_hash() {
    let mut mutator = Mutator::new();
    for round in rounds(4) {
        let project = Project::copy_of(&fixture("demo"));
        for (path, bytes) in project.cache() {
            let Ok(mut record) = serde_json::from_slice::<Value>(&bytes) else { continue };
            if record["key"].is_string() {
                std::fs::remove_file(project.root.join(".drskill/cache").join(path)).unwrap();
                for part in ["answer", "context", "subjects", "model"] {
                    mutator.value(&mut record[part], 20);
                }
                // With another key it is read as an earlier answer, by other code.
                if mutator.random.u8(..3) == 0 {
                    record["key"] = format!("{:064x}", mutator.random.u128(..).reverse_bits()).into();
                }
                forge(&project, &record);
            }
        }
        survives(&project, round, &["scan --detailed", "scan --format html", "pairs", "fix", "cache prune"]);
    }
}

#[test]
fn answer_files() {
    let mut mutator = Mutator::new();
    for round in rounds(1) {
        let project = crate::deep::team();
        for _ in 0..3 {
            let reply = |line: &str| {
                let line: Value = serde_json::from_str(line).unwrap();
                let (kind, prompt) = (line["kind"].as_str().unwrap(), line["prompt"].as_str().unwrap());
                let answer = answer(kind, prompt, &|asked| match asked.kind {
                    "pair" => Some(pair("scope_overlap")),
                    "claims" => Some(json!({"claims": [claim("with yarn", "show", "*.md", &["pnpm"], "1")]})),
                    "drift" => Some(stale("with yarn", "with pnpm", "AGENTS.md", "Install with pnpm.")),
                    "sweep" | "grounding" => None,
                    _ => Some(json!({})),
                });
                json!({"id": line["id"], "answer": answer})
            };
            let seeds: Vec<Value> = project.run(&["questions"]).stdout.lines().map(reply).collect();
            project.write_home("answers", mutator.lines(&seeds, 100));
            survives(&project, round, &["answer ../home/answers --model m", "scan"]);
        }
        project.run(&["cache", "verify"]).exits(0);
    }
}

#[test]
fn mcp_files() {
    let mut mutator = Mutator::new();
    let servers = json!({
        "a": {"command": "npx", "args": ["-y", "@kit/notes@latest", "--token=Zq81xLm02Pw7Rt"], "cwd": "${PLUGIN_ROOT}/a"},
        "b": {"type": "http", "url": "https://u:Zq81xLm0@example.com/?key=Zq81xLm02", "headers": {"Authorization": "Bearer ${T:-x}"}},
        "c": {"command": ["docker", "run", "-e", "A=b", "kit/c:1"], "env": {"API_KEY": "Zq81xLm02Pw7Rt"}, "enabled": true},
    });
    let seed = json!({"mcpServers": servers, "servers": servers, "mcp": servers});
    let toml = b"[mcp_servers.a]\ncommand = 'uvx'\nargs = [\"kit==1\"]\nenv = { KEY = \"Zq81xLm02Pw7Rt\" }\n";
    for round in rounds(10) {
        let project = Project::new();
        for file in
            [".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json", ".gemini/settings.json", "opencode.json"]
        {
            project.write(file, mutator.json(&seed));
        }
        project
            .write(".codex/config.toml", mutator.bytes(toml))
            .write_home(".claude.json", mutator.json(&seed));
        survives(&project, round, &["scan --detailed", "list --mcp"]);
    }
}

#[test]
fn traces() {
    let mut mutator = Mutator::new();
    for round in rounds(2) {
        let project = crate::deep::team();
        let (cwd, timestamp, file) =
            (&project.root, "2026-03-01T10:00:00Z", "cat .claude/skills/setup/SKILL.md");
        let seeds = json!([
            {"type": "user", "cwd": cwd, "timestamp": timestamp, "message": {"content": "<command-name>/setup</command-name>"}},
            {"type": "assistant", "cwd": cwd, "timestamp": timestamp, "message": {"content": [
                {"type": "tool_use", "name": "Skill", "input": {"skill": "kit:setup"}}, {"type": "tool_use", "name": "mcp__a__b"}]}},
            {"type": "session_meta", "timestamp": timestamp, "payload": {"id": "a", "cwd": cwd}},
            {"type": "response_item", "timestamp": timestamp, "payload": {"type": "function_call", "arguments": json!({"cmd": file}).to_string()}},
            {"type": "session", "id": "a", "cwd": cwd, "timestamp": 1_772_359_200_000_u64},
            {"type": "message", "message": {"role": "user", "content": "<skill name=\"setup\">x</skill> go"}},
            {"type": "message", "message": {"role": "assistant", "content": [{"type": "toolCall", "name": "bash", "arguments": {"command": file}}]}},
            {"type": "session.start", "timestamp": timestamp, "data": {"context": {"cwd": cwd}}},
            {"type": "skill.invoked", "timestamp": timestamp, "data": {"name": "setup"}},
            {"kind": 0, "v": {"sessionId": "a", "requests": [{"timestamp": 1, "message": {"text": "/setup"}, "response": []}]}},
            {"kind": 2, "k": ["requests", 0, "response"], "i": 0, "v": [{"toolId": "mcp_a_b"}]},
            {"kind": 1, "k": ["requests", 0, "timestamp"], "v": 2},
        ]);
        for file in [
            ".claude/projects/a/b.jsonl",
            ".codex/sessions/rollout-a.jsonl",
            ".pi/agent/sessions/a/b.jsonl",
            ".copilot/session-state/a/events.jsonl",
            ".config/Code/User/workspaceStorage/a/chatSessions/b.jsonl",
        ] {
            project.write_home(file, mutator.lines(seeds.as_array().unwrap(), 600));
        }
        survives(&project, round, &["audit", "audit setup", "audit --global"]);
    }
}
