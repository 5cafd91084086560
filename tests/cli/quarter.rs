//! A team's quarter: a scheduled gardener, a teammate with no key, and pull requests.

use serde_json::json;

use crate::garden::{garden, hook, texts};
use crate::support::judge::{claim, judge, stale};
use crate::support::{Project, places};

const RELEASE: &str = ".claude/skills/release/SKILL.md";
const BACKUP: &str = ".claude/skills/backup/SKILL.md";
const GATE: [&str; 7] = ["scan", "--ci", "--json", "--since", "origin/main", "--trust-cache", "origin/main"];

fn clone_of(origin: &Project) -> Project {
    let clone = Project::new();
    clone.git(&["clone", "-q", origin.root.to_str().unwrap(), "."]);
    clone
}

#[test]
fn a_team_gets_through_a_quarter() {
    let mut main = Project::new();
    main.skill("release", "Publish the site. Use when tagging a version.", "The site is on Next.js 15.")
        .skill("backup", "Dump the database. Use before a risky migration.", "Dumps are kept for 30 days.")
        .write("AGENTS.md", "# Rules\n\nKeep dumps for 30 days.\n")
        .write("package.json", "{\n  \"dependencies\": {\n    \"next\": \"15.1.0\"\n  }\n}\n")
        .commit("Start");
    let model = judge(|asked| {
        if asked.is("claims", "Publish the site") {
            return Some(
                json!({"claims": [claim("on Next.js 15", "show", "package.json", &["\"next\":"], "15")]}),
            );
        }
        let is_stale = asked.is("drift", "kept for 30 days") && asked.text.contains("for 7 days");
        is_stale.then(|| stale("kept for 30 days", "kept for 7 days", "AGENTS.md", "Keep dumps for 7 days."))
    });
    let slack = hook();
    main.set("DRSKILL_WEBHOOK_URL", &slack.url());
    let calls = || model.seen().len();

    // January. The 1st is missed, and the 3rd catches up. All is well, so nobody hears of it.
    let run = garden(&mut main, "2026-01-03", &model, &[]).exits(0);
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("", ""));
    let january = calls();
    assert!(january > 0);
    main.commit("January's verdicts");

    // The rules change mid-month. Quiet days stay quiet and free, and write nothing.
    main.replace("AGENTS.md", "30 days", "7 days").commit("Keep less");
    for day in ["2026-01-04", "2026-01-20", "2026-01-31"] {
        let run = garden(&mut main, day, &model, &[]).exits(0);
        assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("", ""));
    }
    assert_eq!(
        (calls(), slack.seen().len(), main.git(&["status", "--porcelain"])),
        (january, 0, String::new())
    );

    // February's review runs out of budget, and finishes the next day without asking anything twice.
    garden(&mut main, "2026-02-01", &model, &["--max-calls", "1"]).exits(0).says("the next run carries on");
    assert_eq!(calls(), january + 1);
    main.commit("Some of February's verdicts");
    garden(&mut main, "2026-02-02", &model, &[]).exits(0).says("finished in this run").says("0 unanswered");
    main.commit("The rest of them");
    let mut prompts: Vec<String> = model.seen().iter().map(|seen| seen.prompt()).collect();
    prompts.sort();
    prompts.dedup();
    let february = calls();
    assert_eq!(prompts.len(), february);

    // The finding is announced once.
    garden(&mut main, "2026-02-03", &model, &[]).says("disagrees with AGENTS.md");
    let notices = texts(&slack);
    assert_eq!(notices.len(), 1);
    assert!(notices[0].contains(&format!("{BACKUP}:6")), "{notices:?}");

    // A teammate sees it with no key. Even with a key and an edit, that machine does not pay for February again.
    let mut teammate = clone_of(&main);
    teammate.set("DRSKILL_TODAY", "2026-02-04").run(&["garden", "--ci"]).exits(2).says("A scripted summary.");
    teammate.replace(RELEASE, "The site", "Today the site");
    garden(&mut teammate, "2026-02-05", &model, &[]).exits(0).says("done earlier this month");
    assert_eq!(calls(), february);

    // A harmless pull request is not blamed for the old finding. One that changes only code fails on the claim it broke.
    let branch = clone_of(&main);
    branch.git(&["switch", "-q", "-c", "upgrade"]);
    assert!(branch.write("src/new.js", "1;\n").commit("Harmless").run(&GATE).exits(0).rows().is_empty());
    branch.replace("package.json", "15.1.0", "16.0.0").commit("Upgrade");
    let broken = branch.run(&GATE).exits(2).rows();
    assert_eq!(broken.len(), 1);
    assert_eq!(
        (&broken[0]["check_id"], places(&broken[0])),
        (&json!("claim-broken"), vec![format!("{RELEASE}:6")])
    );

    // Its author commits a verdict that all is well. That fools a plain scan, but not the gate.
    branch.deep(&judge(|_| None), &["scan", "--only", "release"]).exits(0);
    branch.commit("Approve myself").run(&GATE[..5]).exits(0);
    assert_eq!(branch.run(&GATE).exits(2).says("that origin/main does not have").rows(), broken);

    // Mending the skill does help.
    branch.replace(RELEASE, "Next.js 15", "Next.js 16").commit("Update the skill").run(&GATE).exits(0);

    // March. The finding is mended. With no key the review fails loudly, and is still due the next day.
    main.replace(BACKUP, "30 days", "7 days").commit("Mend the backup skill");
    main.set("DRSKILL_TODAY", "2026-03-01").run(&["garden"]).exits(3).says("no API key");
    assert!(texts(&slack)[1].contains("could not finish"));
    assert_eq!(garden(&mut main, "2026-03-02", &model, &[]).exits(0).stdout, "");
    assert!(calls() > february);
    assert_eq!(slack.seen().len(), 2);
    let months: Vec<String> = main.cache().into_keys().filter(|path| path.contains("garden")).collect();
    assert_eq!(months, ["01", "02", "03"].map(|month| format!("v1/garden/2026-{month}.json")));
}
