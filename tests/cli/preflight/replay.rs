//! The scenarios that need judgment, on a real model's stored answers. fixtures/preflight/README.md says how to renew them.

use serde_json::Value;

use super::{criterion, evidence};
use crate::support::{Project, files_in, fixture};

fn replay(name: &str, code: i32) -> Value {
    let project = Project::copy_of(&fixture(&format!("preflight/{name}/project")));
    project.commit("Start");
    for (path, bytes) in files_in(&fixture(&format!("preflight/{name}/home"))) {
        project.write_home(&path, bytes);
    }
    let feature = std::fs::read_to_string(fixture(&format!("preflight/{name}/feature.txt"))).unwrap();
    project.run(&["preflight", feature.trim(), "--json", "--require-judged"]).exits(code).json()
}

#[test]
fn a_route_with_no_authentication_blocks() {
    let report = replay("no-authentication", 1);
    assert_eq!(report["status"], "BLOCKED");
    let finding = criterion(&report, "authentication");
    assert_eq!([&finding["severity"], &finding["dimension"]], ["BLOCKER", "D_security"]);
    assert!(evidence(&report, "authentication").iter().any(|place| place.starts_with("invoices.py:2")));
}

#[test]
fn a_half_built_feature_is_partial() {
    let report = replay("half-built", 0);
    assert_eq!([&report["status"], &report["feature_state"]], ["PARTIAL", "partial"]);
    assert_eq!(criterion(&report, "not-half-built")["severity"], "RISK");
    assert!(evidence(&report, "not-half-built").iter().any(|place| place.starts_with("archive.go:")));
}

#[test]
fn a_clean_repository_is_ready() {
    let report = replay("clean", 0);
    assert_eq!(report["status"], "READY", "{:#}", report["prerequisites"]);
    assert_eq!(report["dimensions"].as_object().unwrap().len(), 10);
    assert!(
        report["evidence_trail"]["files_shown_to_judge"]
            .as_array()
            .unwrap()
            .contains(&"src/server.js".into())
    );
}
