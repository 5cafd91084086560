//! The checks of a canonical skills folder. Each suggested command is run, and must mend its finding.
#![cfg(unix)]

use std::process::Command;

use crate::support::{Project, Run, files_in, skill_text};

fn text(name: &str) -> String {
    skill_text(name, &format!("Use when {name}1 needs {name}2."), &format!("Do {name}3."))
}

/// Two skills in an unusual folder, both linked from home.
fn project() -> Project {
    let project = Project::new();
    project.write("drskill.toml", "[garden]\ncanonical = 'know how'\n");
    for name in ["alpha", "beta"] {
        project.write(&format!("know how/{name}/SKILL.md"), text(name));
        project.link(&in_home(&project, name), project.root.join("know how").join(name));
    }
    project
}

fn in_home(project: &Project, name: &str) -> String {
    format!("{}/.claude/skills/{name}", project.home.display())
}

fn unlink(project: &Project, name: &str) {
    std::fs::remove_file(in_home(project, name)).unwrap();
}

fn checks(project: &Project) -> Vec<String> {
    let rows = project.run(&["scan", "--json"]).rows();
    rows.iter().map(|row| row["check_id"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn mend(project: &Project, check: &str, message: &str) {
    assert_eq!(checks(project), [check]);
    let finding = &project.findings(check)[0];
    assert!(finding["message"].as_str().unwrap().contains(message), "{finding}");
    let mut shell = Command::new("sh");
    shell.env_clear().env("PATH", "/usr/bin:/bin").current_dir(&project.root);
    Run::of(shell.args(["-c", finding["fix_commands"][0].as_str().unwrap()])).exits(0);
    assert_eq!(checks(project), [""; 0]);
}

#[test]
fn a_broken_link_is_repointed_or_removed() {
    let project = project();
    unlink(&project, "alpha");
    mend(project.link(&in_home(&project, "alpha"), "gone"), "broken-symlink", "gone");
    assert!(std::fs::read_link(in_home(&project, "alpha")).unwrap().ends_with("know how/alpha"));
    // With named folders, only the gardener looks under home.
    project.write("drskill.toml", "skills_dirs = ['know how']\n[garden]\ncanonical = 'know how'\n");
    mend(project.link(&in_home(&project, "retired"), "gone"), "broken-symlink", "retired");
}

#[test]
fn a_copy_is_compared_and_kept_when_it_is_replaced() {
    let project = project();
    unlink(&project, "alpha");
    mend(
        project.write_home(".claude/skills/alpha/SKILL.md", text("alpha")),
        "non-canonical-copy",
        "identical",
    );
    unlink(&project, "beta");
    project
        .write_home(".claude/skills/beta/SKILL.md", text("beta"))
        .write_home(".claude/skills/beta/tip.txt", "mine");
    mend(&project, "non-canonical-copy", "diverged in `tip.txt`");
    assert!(files_in(&project.home.join(".drskill/replaced")).values().any(|bytes| bytes == b"mine"));
}

#[test]
fn orphans_are_linked_where_the_others_are() {
    let project = project();
    mend(project.write("know how/ops/gamma/SKILL.md", text("gamma")), "orphan-skill", "`gamma`");
    ["alpha", "beta", "gamma"].iter().for_each(|name| unlink(&project, name));
    mend(&project, "orphan-skill", "any of the 3 skills");
    unlink(&project, "beta");
    assert_eq!(checks(project.link(".agents/skills/beta", "../../know how/beta")), [""; 0]);
}

#[test]
fn a_folder_with_no_skill_file_is_found_but_a_category_is_not() {
    let project = project();
    project.write("know how/_shared/a.md", "a").write("know how/alpha/references/a.txt", "a");
    std::fs::create_dir(project.root.join("know how/empty")).unwrap();
    mend(&project, "missing-skill-file", "know how/empty");
    project.write("know how/gamma/README.md", text("gamma"));
    project.link(&in_home(&project, "gamma"), project.root.join("know how/gamma"));
    mend(&project, "missing-skill-file", "know how/gamma");
}

#[test]
fn missing_frontmatter_ends_in_the_editor() {
    let project = project();
    let finding =
        &project.write("know how/alpha/SKILL.md", "Do it.\n").findings("spec-missing-description")[0];
    assert_eq!(finding["fix_commands"][0], "${EDITOR:-vi} +1 './know how/alpha/SKILL.md'");
}

#[test]
fn home_is_not_checked_in_ci_or_without_a_declaration() {
    let mut project = project();
    unlink(&project, "alpha");
    project.write("know how/bare/run.sh", "true\n");
    assert_eq!(checks(&project), ["missing-skill-file", "orphan-skill"]);
    assert_eq!(checks(project.set("CI", "true")), ["missing-skill-file"]);
    assert_eq!(
        checks(project.set("CI", "false").write("drskill.toml", "skills_dirs = ['know how']\n")),
        [""; 0]
    );
    project
        .write("drskill.toml", "[garden]\ncanonical = '..'\n")
        .run(&["scan"])
        .exits(3)
        .says("garden.canonical");
}
