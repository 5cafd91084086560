//! Files that are missing, misnamed or cannot be used.

use super::Scan;
use super::finding::{Finding, Place};
use super::table::{CACHE_DAMAGED, NO_SKILLS, SKILL_FILE_NAME, UNREADABLE_SKILL};
use crate::text::phrase::shell_word;
use crate::world::World;
use crate::world::skill::{MAX_BUNDLED_FILES, Skill};

pub(super) fn check(scan: &mut Scan) {
    let world = scan.world;
    scan.emit(no_skills(world));
    for unreadable in world.unreadable.iter().chain(&world.instructions().unreadable) {
        let shown = world.places.show(&unreadable.file);
        let finding = Finding::new(
            &UNREADABLE_SKILL,
            format!("{shown} was not reviewed: {}", unreadable.problem),
            Place::file(&shown),
        );
        scan.emit([finding
            .fingerprint_content([], &shown)
            .also_known_by(&unreadable.file.to_string_lossy())]);
    }
    scan.emit(world.skills.iter().filter_map(|skill| misnamed(world, skill)));
    scan.emit(world.skills.iter().filter(|skill| skill.bundle().cut_short).map(|skill| {
        let message = format!(
            "`{}` bundles over {MAX_BUNDLED_FILES} files, and the rest were not reviewed",
            skill.name
        );
        Finding::in_file(&UNREADABLE_SKILL, message, world, skill.folder())
            .about(skill)
            .help("move what the skill does not need out of its folder")
    }));
}

fn no_skills(world: &World) -> Option<Finding> {
    let finding = Finding::new(&NO_SKILLS, "no skills were found", Place::file("."));
    world
        .has_nothing_to_review()
        .then(|| finding.note(world.where_it_looked()).command("drskill scan --skills-dir FOLDER"))
}

fn misnamed(world: &World, skill: &Skill) -> Option<Finding> {
    let file = &skill.found.reached_as;
    let name = file.file_name()?.to_str().filter(|name| *name != "SKILL.md" && !skill.found.lone_file)?;
    let message = format!("the file of `{}` is named {name}, so agents on Linux do not load it", skill.name);
    let [from, to] =
        [file, &file.with_file_name("SKILL.md")].map(|path| shell_word(&world.places.for_shell(path)));
    let program = if skill.document.personal { "mv" } else { "git mv" };
    Some(
        Finding::in_file(&SKILL_FILE_NAME, message, world, file)
            .about(skill)
            .command(format!("{program} -- {from} {to}")),
    )
}

/// Runs last, since a record's answer is checked only when its question is asked.
pub(super) fn damaged_records(scan: &mut Scan) {
    let world = scan.world;
    let damaged = scan.asker.store.damaged.iter().chain(&scan.asker.asked.invalid).map(|damaged| {
        let message = format!(
            "the stored verdict {} cannot be used: {}",
            world.places.show(&damaged.file),
            damaged.problem
        );
        Finding::in_file(&CACHE_DAMAGED, message, world, &damaged.file).command("drskill cache verify")
    });
    let findings: Vec<Finding> = damaged.collect();
    scan.emit(findings);
}
