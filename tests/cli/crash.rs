//! Deep runs that are killed, or that race one another.

use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::deep::team;
use crate::support::Project;
use crate::support::judge::judge;

/// Every record is whole, and git would pick up nothing but records.
fn assert_sound(project: &Project) {
    project.run(&["cache", "verify"]).exits(0);
    project.git(&["init", "-q"]);
    let added = project.git(&["ls-files", "--others", "--exclude-standard", ".drskill"]);
    assert!(added.lines().all(|path| path.ends_with(".json")), "{added}");
    assert_eq!(project.run(&["cache", "stats", "--json"]).json()["records"], added.lines().count());
}

#[test]
fn a_kill_at_any_moment_damages_nothing_and_loses_nothing() {
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..20 {
        let (project, server) = (team(), judge(|_| None));
        let mut stored = project.cache();
        for _ in 0..10 {
            let mut command = project.deep_command(&server, &["scan", "--rejudge"]);
            let before = server.seen().len();
            let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            // Counted from a request, so that on a machine of any speed the kill comes while answers are being stored.
            let (requests, start) = (random.usize(1..5), Instant::now());
            while server.seen().len() < before + requests && child.try_wait().unwrap().is_none() {
                assert!(start.elapsed() < Duration::from_secs(120), "the run is stuck");
                std::thread::sleep(Duration::from_millis(1));
            }
            std::thread::sleep(Duration::from_micros(random.u64(..8000)));
            child.kill().unwrap();
            child.wait().unwrap();
            let now = project.cache();
            assert!(stored.iter().all(|(name, bytes)| now.get(name) == Some(bytes)));
            stored = now;
        }
        project.deep(&server, &["scan", "--require-judged"]).exits(0);
        assert_sound(&project);
    }
}

#[test]
fn four_runs_at_once_lose_no_answer() {
    let (project, server) = (team(), judge(|_| None));
    std::thread::scope(|scope| {
        for model in ["openai/a", "openai/b", "openai/c", "openai/d"] {
            let (project, server) = (&project, &server);
            scope.spawn(move || {
                project.deep(server, &["scan", "--require-judged", "--model", model]).exits(0)
            });
        }
    });
    assert_sound(&project);
    let asked = server.seen().into_iter().map(|seen| seen.prompt().matches("## id: ").count().max(1));
    assert_eq!(project.cache().len(), asked.sum::<usize>());
    project.run(&["scan", "--require-judged"]).exits(0);
}

#[test]
fn a_draft_that_was_left_behind_is_neither_committed_nor_counted() {
    let project = team();
    project.deep(&judge(|_| None), &["scan"]).exits(0);
    project.write(".drskill/drafts/.drskill-a1b2c3.tmp", "{\"format\":");
    assert_sound(&project);
}
