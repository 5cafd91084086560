//! `drskill preflight`

pub(crate) mod judged;
mod observed;
mod replay;

use serde_json::Value;

use crate::support::{Project, fixture};

/// A scenario with no stored answers.
fn scenario(name: &str) -> Project {
    let project = Project::new();
    for (path, bytes) in crate::support::files_in(&fixture(&format!("preflight/{name}/project"))) {
        if !path.starts_with(".drskill/") {
            project.write(&path, bytes);
        }
    }
    project.commit("Start");
    project
}

#[track_caller]
fn criterion<'r>(report: &'r Value, id: &str) -> &'r Value {
    let dimensions = report["dimensions"].as_object().unwrap().values();
    let mut criteria = dimensions.flat_map(|dimension| dimension["criteria"].as_array().unwrap());
    criteria.find(|criterion| criterion["id"] == id).unwrap()
}

/// The `path:line` of each piece of a criterion's evidence.
fn evidence(report: &Value, id: &str) -> Vec<String> {
    let places = criterion(report, id)["evidence"].as_array().unwrap().iter();
    places.map(|place| format!("{}:{}", place["path"].as_str().unwrap(), place["line"])).collect()
}

/// Built here, so that no file of ours looks like a leak.
fn token() -> String {
    format!("{}_{}", "ghp", "q7Zr4Kd9Xw2L".repeat(3))
}
