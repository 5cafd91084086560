//! Runs each shell block of the docs in a copy of the demo that has what the examples name.

#![cfg(all(test, unix))]

use serde_json::{Value, json};

use crate::docs::pages;
use crate::mcp_connect::{configure, serving, tool};
use crate::support::judge::{Asked, answer, judge};
use crate::support::model::ModelServer;
use crate::support::{Project, fixture};

fn script(asked: &Asked) -> Option<Value> {
    ["survey", "readiness"].contains(&asked.kind).then(|| crate::preflight::judged::script(&[], asked))?
}

fn stage(model: &ModelServer) -> Project {
    let mut project = Project::copy_of(&fixture("demo"));
    project.set("OPENAI_API_KEY", "test-key");
    project.set("OPENAI_BASE_URL", &format!("{}/v1", model.url())).set("OLLAMA_HOST", &model.url());
    project.write_home(".drskill.toml", "[deep]\nrpm = 60000\n");
    project.skill("changelog", "Writes the changelog from the merged commits.", "List them.");
    project.skill("translate", "Translates the menus into French and Welsh.", "Go word by word.");
    configure(&project, json!({"notes": serving(&project, "notes", json!([tool("save", "Saves a note.")]))}));
    project.write("shard-1/cache/README", "").commit("Start").git(&["branch", "origin/main"]);
    let folders = "~/bin ~/.local/share/bash-completion/completions ~/.local/share/man/man1";
    project.shell(&format!("mkdir -p {folders}; echo 'exit 0' > ~/bin/npm; chmod +x ~/bin/npm")).exits(0);
    project
}

/// Answers what the reader would have had a model answer.
fn answer_the_export(project: &Project, file: &str) {
    let exported = match file {
        "answers.jsonl" => project.read("questions.jsonl"),
        _ => project.run(&["questions"]).stdout,
    };
    let reply = |line: &str| {
        let request: Value = serde_json::from_str(line).unwrap();
        let [kind, prompt] = ["kind", "prompt"].map(|field| request[field].as_str().unwrap());
        format!("{}\n", json!({"id": request["id"], "answer": answer(kind, prompt, &script)}))
    };
    project.write(file, exported.lines().map(reply).collect::<String>());
}

#[test]
fn the_commands_in_the_docs_do_their_job() {
    let block = regex::Regex::new(r"(?s)```(?:sh|bash|console)\n(.*?)```").unwrap();
    let (model, mut commands) = (judge(script), 0);
    let pages = pages();
    let blocks =
        pages.iter().flat_map(|(path, text)| block.captures_iter(text).map(move |block| (path, block)));
    for (path, block) in blocks {
        let (project, block) = (stage(&model), block[1].replace("\\\n", " "));
        // Cargo's commands are what runs this test.
        for line in block.lines().filter(|line| !line.contains("cargo ")) {
            let mut line = line.replace("http://127.0.0.1:8080", &model.url());
            // There is no terminal to say yes at.
            line = line.replace("--imprint", "--imprint --yes");
            if line.contains("fe5b") {
                line = line.replace("fe5b", project.findings("drift")[0]["id"].as_str().unwrap());
            }
            if let Some(rest) = line.strip_prefix("drskill answer ") {
                answer_the_export(&project, rest.split(' ').next().unwrap());
            }
            let run = project.shell(&line);
            // A gate or a scorecard may fail the project, which a usage error must not be taken for.
            let is_grading = ["--ci", " score ", " preflight "].iter().any(|word| line.contains(word));
            let is_verdict = is_grading && run.code < 3 && !run.stderr.contains("error:");
            assert!(run.code == 0 || is_verdict, "{}: {line}\n{run:?}", path.display());
            commands += 1;
        }
    }
    assert!(commands > 40 && !model.seen().is_empty());
}
