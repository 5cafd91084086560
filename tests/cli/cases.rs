//! Each folder of fixtures/cases is a small tree, with the right answer in its expect.toml.

use serde::Deserialize;

use crate::support::{Project, fixture};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Expected {
    expect: Vec<Fired>,
    forbid: Vec<Fired>,
    skill: Vec<Read>,
    link: Vec<Link>,
}

#[derive(Deserialize)]
struct Fired {
    check: String,
    skills: Vec<String>,
}

#[derive(Deserialize)]
struct Read {
    name: String,
    description: String,
}

#[derive(Deserialize)]
struct Link {
    path: String,
    target: String,
}

#[cfg(unix)]
#[test]
fn every_case_gets_its_right_answer() {
    let cases: Vec<_> =
        std::fs::read_dir(fixture("cases")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!cases.is_empty());
    let mut faults = Vec::new();
    for case in cases {
        let expected: Expected =
            toml::from_str(&std::fs::read_to_string(case.join("expect.toml")).unwrap()).unwrap();
        let project = Project::copy_of(&case.join("tree"));
        for link in &expected.link {
            project.link(&link.path, &link.target);
        }
        let (findings, skills) =
            (project.run(&["scan", "--json"]).rows(), project.run(&["list", "--json"]).rows());
        let fired = |row: &&Fired| {
            let mut of_check = findings.iter().filter(|finding| finding["check_id"] == row.check);
            of_check.any(|finding| {
                row.skills.iter().all(|name| {
                    finding["contributor_names"].as_array().unwrap().iter().any(|other| other == name)
                })
            })
        };
        let is_read = |read: &&Read| {
            skills
                .iter()
                .any(|skill| skill["name"] == read.name && skill["description"] == read.description.trim())
        };
        let name = case.file_name().unwrap().display();
        faults.extend(
            expected
                .expect
                .iter()
                .filter(|row| !fired(row))
                .map(|row| format!("{name}: missed {}", row.check)),
        );
        faults.extend(expected.forbid.iter().filter(fired).map(|row| format!("{name}: false {}", row.check)));
        faults.extend(
            expected
                .skill
                .iter()
                .filter(|read| !is_read(read))
                .map(|read| format!("{name}: misread {}", read.name)),
        );
    }
    assert_eq!(faults, [""; 0]);
}
