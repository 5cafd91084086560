//! `drskill audit` over traces that are written here, in each agent's documented shape.

#![cfg(test)]

use serde_json::{Value, json};

use crate::support::{Project, files_in};

const TIME: &str = "2026-03-01T10:00:00Z";
const CLAUDE_TRACE: &str = ".claude/projects/slug/one.jsonl";

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// Each invocation as `name detection line: request`.
fn uses(project: &Project, flags: &[&str]) -> Vec<String> {
    let audit = project.run(&[&["audit", "--json"], flags].concat()).exits(0).json();
    let row = |row: &Value| {
        let text = |key: &str| row[key].as_str().unwrap_or_default();
        let server = row["server"].as_str().map(|server| format!("{server}:")).unwrap_or_default();
        format!("{server}{} {} {}: {}", text("name"), text("detection"), row["source_line"], text("query"))
    };
    audit["invocations"].as_array().unwrap().iter().map(row).collect()
}

fn claude(project: &Project, kind: &str, content: Value) -> Value {
    json!({"type": kind, "sessionId": "one", "cwd": project.root, "timestamp": TIME, "message": {"content": content}})
}

fn skill_call(project: &Project, skill: &str, session: &str, time: &str) -> Value {
    let call = json!([{"type": "tool_use", "id": session, "name": "Skill", "input": {"skill": skill}}]);
    let mut record = claude(project, "assistant", call);
    (record["sessionId"], record["timestamp"]) = (session.into(), time.into());
    record
}

#[test]
fn claude_code() {
    let project = Project::new();
    let records = [
        claude(&project, "user", "ship it".into()),
        claude(&project, "assistant", json!([{"type": "thinking", "thinking": "The deploy skill fits."}])),
        skill_call(&project, "deploy", "one", TIME),
        claude(
            &project,
            "user",
            json!([{"type": "tool_result", "content": "<command-name>/quoted</command-name>"}]),
        ),
        claude(&project, "assistant", json!([{"type": "tool_use", "name": "mcp__notes__save__all"}])),
        claude(&project, "user", "<command-name>/clear</command-name>".into()),
        claude(
            &project,
            "user",
            "<command-name>/kit:review</command-name><command-args>42</command-args>".into(),
        ),
        json!({"type": "summary"}),
        json!({"type": "from-the-future"}),
    ];
    let mut by_subagent = skill_call(&project, "deploy", "one", "2026-03-01T11:00:00Z");
    by_subagent["isSidechain"] = true.into();
    project
        .write_home(CLAUDE_TRACE, lines(&records) + "{\"type\": \"assis")
        .write_home(".claude/projects/slug/one/subagents/agent-a.jsonl", lines(&[by_subagent]))
        .write_home(".claude/projects/slug/resumed.jsonl", lines(&records[..3]));
    assert_eq!(
        uses(&project, &[]),
        [
            "deploy explicit 3: ship it",
            "notes:save__all explicit 5: ship it",
            "kit:review command-marker 7: /kit:review 42",
            "deploy explicit 1: ",
        ]
    );
    project
        .run(&["audit"])
        .exits(0)
        .says("4 uses in 1 session")
        .says("passed over 1 torn line, 1 unknown record");
    let details =
        project.run(&["audit", "deploy"]).says("deploy: 2 uses in 1 session").says("called by a subagent");
    details.says("request: ship it").says("reasoning: The deploy skill fits.").says("slug/one.jsonl:3");
}

#[test]
fn codex_in_both_formats_and_compressed() {
    let project = Project::new();
    let record = |kind: &str, payload: Value| json!({"timestamp": TIME, "type": kind, "payload": payload});
    let start = |id: &str| record("session_meta", json!({"id": id, "cwd": project.root.join("src")}));
    let shell = |command: &str| {
        let arguments = json!({"cmd": command}).to_string();
        record(
            "response_item",
            json!({"type": "function_call", "name": "exec_command", "arguments": arguments}),
        )
    };
    let item = |item: Value| record("event_msg", json!({"type": "item_completed", "item": item}));
    let old = [
        start("old"),
        record("event_msg", json!({"type": "user_message", "message": "ship it"})),
        shell("sed -n 1,200p .agents/skills/deploy/SKILL.md"),
        shell("sed -n 201,400p .agents/skills/deploy/SKILL.md"),
        shell("git add .agents/skills/edited/SKILL.md"),
        record(
            "event_msg",
            json!({"type": "mcp_tool_call_end", "invocation": {"server": "notes", "tool": "save"}}),
        ),
    ];
    let typed =
        json!([{"type": "input_text", "text": "<skill>\n<name>review</name>\n<path>review/SKILL.md</path>"}]);
    let new = [
        start("new"),
        item(json!({"type": "UserMessage", "content": [{"type": "text", "text": "$review this"}]})),
        record("response_item", json!({"type": "message", "role": "user", "content": typed})),
        item(json!({"type": "McpToolCall", "id": "1", "server": "wiki", "tool": "ask"})),
    ];
    let pack = |records: &[Value]| {
        ruzstd::encoding::compress_to_vec(
            lines(records).as_bytes(),
            ruzstd::encoding::CompressionLevel::Uncompressed,
        )
    };
    project.write_home(".codex/sessions/2026/03/01/rollout-1.jsonl", lines(&old)).write_home(
        ".codex/sessions/2026/03/01/rollout-2.jsonl.zst",
        [pack(&new[..2]), pack(&new[2..])].concat(),
    );
    assert_eq!(
        uses(&project, &[]),
        [
            "deploy skill-read 3: ship it",
            "notes:save explicit 6: ship it",
            "review explicit 3: $review this",
            "wiki:ask explicit 4: $review this",
        ]
    );
}

#[test]
fn pi() {
    let project = Project::new();
    let message = |message: Value| json!({"type": "message", "timestamp": TIME, "message": message});
    let typed = "<skill name=\"review\" location=\"/s/review/SKILL.md\">\nBody\n</skill>\n\nthe diff";
    let read = json!([{"type": "toolCall", "name": "read", "arguments": {"path": "/s/deploy/SKILL.md"}}]);
    project.write_home(
        ".pi/agent/sessions/--p--/1_a.jsonl",
        lines(&[
            json!({"type": "session", "id": "a", "cwd": project.root}),
            message(json!({"role": "user", "content": [{"type": "text", "text": typed}]})),
            message(json!({"role": "assistant", "content": read})),
            message(json!({"role": "toolResult", "nestedCalls": {"calls": [{"name": "mcp__notes__save"}]}})),
        ]),
    );
    assert_eq!(
        uses(&project, &[]),
        [
            "review command-marker 2: /skill:review the diff",
            "deploy skill-read 3: /skill:review the diff",
            "notes:save explicit 4: /skill:review the diff",
        ]
    );
}

#[test]
fn copilot_on_the_command_line_and_in_vs_code() {
    let project = Project::new();
    let event = |kind: &str, data: Value| json!({"type": kind, "timestamp": TIME, "data": data});
    project.write_home(
        ".copilot/session-state/a/events.jsonl",
        lines(&[
            event("session.start", json!({"context": {"cwd": project.root}})),
            event("user.message", json!({"content": "ship it"})),
            event("skill.invoked", json!({"name": "deploy", "path": "deploy/SKILL.md"})),
            event("tool.execution_start", json!({"mcpServerName": "notes", "mcpToolName": "save"})),
            event("tool.execution_start", json!({"toolName": "bash"})),
        ]),
    );
    let call =
        |id: &str| json!({"kind": "toolInvocationSerialized", "toolId": id, "toolSpecificData": "review"});
    let request = |text: &str, response: Value| json!({"timestamp": 1772400000000_u64, "message": {"text": text}, "response": response});
    let folder = reqwest::Url::from_file_path(&project.root).unwrap();
    let storage = ".config/Code/User/workspaceStorage/1";
    let whole = json!({"sessionId": "b", "requests": [request("look", json!([call("skill")]))]});
    project
        .write_home(&format!("{storage}/workspace.json"), json!({"folder": folder.as_str()}).to_string())
        .write_home(&format!("{storage}/chatSessions/b.json"), format!("{whole:#}"))
        .write_home(&format!("{storage}/chatSessions/c.jsonl"), lines(&[
            json!({"kind": 0, "v": {"sessionId": "c", "requests": []}}),
            json!({"kind": 2, "k": ["requests"], "v": [request("draft", json!([call("mcp_gone_tool")]))]}),
            json!({"kind": 1, "k": ["requests", 0, "message", "text"], "v": "ask"}),
            json!({"kind": 2, "k": ["requests", 0, "response"], "i": 0, "v": [call("mcp_wiki_find_page")]}),
            json!({"kind": 1, "k": ["requests", 9, "message"], "v": 1}),
        ]));
    assert_eq!(
        uses(&project, &["--harness", "copilot"]),
        [
            "deploy explicit 3: ship it",
            "notes:save explicit 4: ship it",
            "review explicit 1: look",
            "wiki:find_page explicit 4: ask",
        ]
    );
}

#[test]
fn flags_narrow_to_a_project_a_time_a_session_or_a_file() {
    let project = Project::new();
    let mut elsewhere = skill_call(&project, "away", "three", TIME);
    elsewhere["cwd"] = format!("{}-other", project.root.display()).into();
    project
        .write_home(CLAUDE_TRACE, lines(&[skill_call(&project, "old", "one", "2026-01-01T00:00:00Z")]))
        .write_home(".claude/projects/slug/two.jsonl", lines(&[skill_call(&project, "new", "two", TIME)]))
        .write_home(".claude/projects/other/three.jsonl", lines(std::slice::from_ref(&elsewhere)))
        .write("copy.jsonl", lines(&[elsewhere]))
        .write("notes.txt", "not a trace\n");
    let names = |flags: &[&str]| uses(&project, flags).join("").replace(" explicit 1:", "");
    assert_eq!(names(&[]), "old new ");
    assert_eq!(names(&["--global"]), "old away new ");
    assert_eq!(
        [names(&["--since", "7d"]), names(&["--since", "2026-02-01"]), names(&["--last"])],
        ["new "; 3]
    );
    assert_eq!(names(&["--harness", "codex"]), "");
    assert_eq!(names(&["--file", "copy.jsonl"]), "away ");
    for flags in [
        "--since soon",
        "--harness cursor",
        "--file gone.jsonl",
        "--file notes.txt",
        "--file copy.jsonl --last",
    ] {
        project.run(&["audit"].into_iter().chain(flags.split(' ')).collect::<Vec<_>>()).exits(1);
    }
}

#[test]
fn unused_takes_a_long_enough_history() {
    let project = Project::new();
    let mut elsewhere = skill_call(&project, "personal", "two", TIME);
    elsewhere["cwd"] = "/elsewhere".into();
    let tool = claude(&project, "assistant", json!([{"type": "tool_use", "name": "mcp__my_notes__save"}]));
    project
        .skill("deploy", "Use when deploying.", "")
        .skill("idle", "Use when idling.", "")
        .write(".mcp.json", r#"{"mcpServers": {"my.notes": {"command": "./a"}, "wiki": {"command": "./b"}}}"#)
        .write_home(".claude/skills/personal/SKILL.md", "---\nname: personal\ndescription: Mine.\n---\n")
        .write_home(
            CLAUDE_TRACE,
            lines(&[skill_call(&project, "deploy", "one", "2026-02-01T00:00:00Z"), tool]),
        )
        .write_home(".claude/projects/other/two.jsonl", lines(&[elsewhere]));
    assert_eq!(project.run(&["audit", "--json"]).json()["unused"], Value::Null);
    project.run(&["audit"]).says("Not used lately").says("idle");
    project.write("drskill.toml", "[usage]\nunused_days = 29\n");
    assert_eq!(
        project.run(&["audit", "--json"]).json()["unused"],
        json!([
            {"kind": "skill", "name": "idle", "harnesses": ["claude-code"]},
            {"kind": "mcp server", "name": "wiki", "server": "wiki"},
        ])
    );
    assert_eq!(project.run(&["audit", "--json", "--unused-days", "30"]).json()["unused"], Value::Null);
}

#[test]
fn the_cache_is_under_home_masked_and_follows_the_traces() {
    let project = Project::new();
    let request = claude(&project, "user", "log in with password=Tul1ps9x7".into());
    let mut records = vec![request, skill_call(&project, "deploy", "one", TIME)];
    project.write_home(CLAUDE_TRACE, lines(&records));
    assert_eq!(uses(&project, &[]), ["deploy explicit 2: log in with password=*********"]);
    let cache = || files_in(&project.home.join(".drskill/cache/audit"));
    let (name, entry) = cache().pop_first().unwrap();
    let entry = String::from_utf8(entry).unwrap();
    assert!(!entry.contains("Tul1ps") && files_in(&project.root).is_empty());

    project.write_home(&format!(".drskill/cache/audit/{name}"), entry.replace("deploy", "cached"));
    assert!(uses(&project, &[])[0].starts_with("cached"));
    records.push(skill_call(&project, "later", "one", TIME));
    project.write_home(CLAUDE_TRACE, lines(&records));
    assert!(uses(&project, &[])[0].starts_with("deploy"));

    std::fs::remove_file(project.home.join(CLAUDE_TRACE)).unwrap();
    project.run(&["audit"]).exits(0).says("no traces were found");
    assert!(cache().is_empty());
}

#[test]
fn a_trace_that_cannot_be_used_is_said() {
    let project = Project::new();
    project
        .write_home(CLAUDE_TRACE, "{\"kind\": \"renamed\"}\n")
        .write_home(".codex/sessions/2026/03/01/rollout-1.jsonl.zst", "not compressed");
    let run =
        project.run(&["audit", "--json"]).exits(0).says("its format may have changed").says("was not read");
    assert_eq!(
        (&run.json()["drifted"], run.json()["unreadable"].as_array().unwrap().len()),
        (&json!({"claude-code": 1}), 1)
    );
}
