//! The gardener's month and its notifiers.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};

use serde_json::{Value, json};

use crate::support::judge::judge;
use crate::support::model::{ModelServer, Reply};
use crate::support::{Project, Run};

const SKILL: &str = ".claude/skills/deploy/SKILL.md";

/// A day's run, with a key for `model`.
pub(crate) fn garden(project: &mut Project, day: &str, model: &ModelServer, flags: &[&str]) -> Run {
    let mut command = project.set("DRSKILL_TODAY", day).command(&["garden", "--rpm", "60000"]);
    command
        .args(flags)
        .env("OPENAI_API_KEY", "test-key")
        .env("OPENAI_BASE_URL", format!("{}/v1", model.url()));
    Run::of(&mut command)
}

pub(crate) fn hook() -> ModelServer {
    ModelServer::start(|_| Reply::Status(200, "{}".to_owned()))
}

/// A server that answers with whatever status the test sets.
fn moody() -> (ModelServer, Arc<AtomicU16>) {
    let status = Arc::new(AtomicU16::new(500));
    let shared = status.clone();
    (ModelServer::start(move |_| Reply::Status(shared.load(Ordering::SeqCst), "{}".to_owned())), status)
}

pub(crate) fn texts(hook: &ModelServer) -> Vec<String> {
    hook.seen().iter().map(|seen| seen.body["text"].as_str().unwrap().to_owned()).collect()
}

fn project(body: &str) -> Project {
    let project = Project::new();
    project.skill("deploy", "Roll the pods. Use when the backend changes.", body);
    project.write("drskill.toml", "[[stale]]\npattern = 'k3d\\S*'\n");
    project
}

fn daily(project: &Project) -> Run {
    project.run(&["garden", "--no-deep"])
}

fn is_marked(project: &Project) -> bool {
    project.cache().contains_key("v1/garden/2026-03.json")
}

#[test]
fn only_a_whole_review_that_worked_closes_the_month() {
    let (mut project, model) = (project("Roll them."), judge(|_| None));
    project.skill("backup", "Dump the database. Use before a migration.", "Dump it.");
    let refusing = ModelServer::start(|_| Reply::Status(401, "{}".to_owned()));
    garden(&mut project, "2026-03-01", &refusing, &[]).exits(3).says("the review is incomplete");
    garden(&mut project, "2026-03-01", &model, &["--dry-run"]).exits(0).says("nothing was sent");
    garden(&mut project, "2026-03-01", &model, &["--no-deep"]).exits(0);
    assert!(model.seen().is_empty());
    garden(&mut project, "2026-03-01", &model, &["--only", "deploy"]).exits(0);
    assert!(!is_marked(&project));

    let envelope = garden(&mut project, "2026-03-02", &model, &["--format", "agent"]).exits(0).json();
    assert_eq!(envelope["result"]["monthly_review"], "finished");
    assert_eq!(envelope["result"]["spend"]["calls"], 1);
    project.run(&["cache", "prune"]).exits(0);
    assert!(is_marked(&project));

    let before = model.seen().len();
    project.replace(SKILL, "Roll them.", "Roll them slowly.");
    garden(&mut project, "2026-03-03", &model, &[]).exits(0);
    assert_eq!(model.seen().len(), before);
    garden(&mut project, "2026-03-03", &model, &["--deep"]).exits(0);
    assert!(model.seen().len() > before);
    // A month with nothing to ask needs no key.
    assert_eq!(project.set("DRSKILL_TODAY", "2027-03-01").run(&["garden"]).exits(0).stdout, "");
    assert!(project.cache().contains_key("v1/garden/2027-03.json"));
}

#[test]
fn the_webhook_hears_of_each_place_once_and_again_if_it_comes_back() {
    let (mut project, slack) = (project("Start k3d.\nStop k3d."), hook());
    project.set("DRSKILL_WEBHOOK_URL", &slack.url());
    daily(&project).exits(0);
    daily(project.replace(SKILL, "Start k3d.", "A new line.\nAnother.\nStart Talos."));
    assert_eq!(slack.seen().len(), 1);
    daily(project.replace(SKILL, "Start Talos.", "Start k3d."));
    assert!(texts(&slack)[1].contains(&format!("{SKILL}:8")), "{:?}", texts(&slack));
}

#[test]
fn a_webhook_that_is_down_is_reported_and_loses_nothing() {
    let (project, (slack, status)) = (project("Start k3d."), moody());
    let url = format!("{}/services/hush", slack.url());
    let notify = || project.run(&["garden", "--no-deep", "--webhook", &url, "--format", "markdown"]);
    let failed = notify().exits(3);
    assert!(
        failed.stdout.contains("the webhook was not notified") && !format!("{failed:?}").contains("hush")
    );
    status.store(200, Ordering::SeqCst);
    notify().exits(0);
    notify().exits(0);
    let texts = texts(&slack);
    assert_eq!((texts.len(), &texts[0]), (2, &texts[1]));
}

#[test]
fn skill_text_cannot_mention_or_link_in_a_notice() {
    let (project, slack) = (project("Start k3d<!channel>@here[x](https://a.invalid)&lt;"), hook());
    project.run(&["garden", "--no-deep", "--webhook", &slack.url()]).exits(0);
    let text = &texts(&slack)[0];
    assert!(text.contains("k3d&lt;!channel&gt;") && text.contains("&amp;lt;"), "{text}");
    assert!(["<", "@here", "](", "://"].iter().all(|live| !text.contains(live)), "{text}");
}

#[test]
fn a_project_cannot_name_a_notifier_and_a_user_can() {
    let (project, server) = (project("Start k3d."), hook());
    let variables = format!("DRSKILL_WEBHOOK_URL={0}\nOTEL_EXPORTER_OTLP_ENDPOINT={0}\n", server.url());
    project.write(".env", &variables).write(".drskill/env", &variables);
    project.write("drskill.toml", format!("[garden]\nwebhook = '{}'\n", server.url()));
    daily(&project).says("`garden.webhook` in drskill.toml is ignored");
    assert!(server.seen().is_empty());
    daily(project.write_home(".drskill/env", &variables)).exits(0);
    assert_eq!(server.seen().iter().map(|seen| seen.path.as_str()).collect::<Vec<_>>(), ["/", "/v1/logs"]);
}

#[test]
fn a_run_that_cannot_start_tells_the_webhook_once() {
    let (mut project, slack) = (project("Start k3d."), hook());
    daily(project.set("DRSKILL_WEBHOOK_URL", &slack.url()));
    let settings = project.read("drskill.toml");
    project.write("drskill.toml", "[[");
    daily(&project).exits(3);
    daily(&project).exits(3);
    daily(project.write("drskill.toml", settings)).exits(0);
    let texts = texts(&slack);
    assert!(
        texts.len() == 2 && texts[1].contains("could not finish in project: drskill.toml:1"),
        "{texts:?}"
    );
}

fn event_names(request: &Value) -> Value {
    let records = request["resourceLogs"][0]["scopeLogs"][0]["logRecords"].as_array().unwrap();
    records.iter().map(|record| record["eventName"].clone()).collect()
}

#[test]
fn events_wait_for_a_collector_that_is_down() {
    let (mut project, (collector, status)) = (project("Start k3d."), moody());
    project
        .set("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url())
        .set("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json");
    daily(&project).exits(3).says("2 kept events");
    status.store(200, Ordering::SeqCst);
    assert_eq!(daily(project.replace(SKILL, "k3d", "Talos")).exits(0).stdout, "");
    daily(&project).exits(0);
    daily(project.set("OTEL_SDK_DISABLED", "true")).exits(0);
    let sent: Vec<Value> = collector.seen().iter().map(|seen| event_names(&seen.body)).collect();
    let (check, findings) = ("skill-garden.check", "skill-garden.findings");
    assert_eq!(sent, [json!([check, findings]), json!([check, findings, check]), json!([check])]);
}

#[test]
fn events_that_are_rejected_or_cannot_be_sent_are_failures() {
    let reply = json!({"partialSuccess": {"rejectedLogRecords": "1", "errorMessage": "too old"}});
    let collector = ModelServer::start(move |_| Reply::Status(200, reply.to_string()));
    let mut project = project("Roll them.");
    project.set("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url());
    daily(project.set("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")).exits(3).says("http/protobuf");
    daily(project.set("OTEL_EXPORTER_OTLP_LOGS_PROTOCOL", "http/json")).exits(3).says("too old");
}
