//! Skills that an agent never loads, loses to a namesake, or loads twice.

use super::Scan;
use super::finding::{Finding, Place, Severity};
use super::table::{BROKEN_SYMLINK, DOUBLE_LOAD, NAME_SHADOW, SKILL_NOT_LOADED};
use crate::text::groups::group_by;
use crate::text::phrase::shell_word;
use crate::world::World;
use crate::world::discover::{Agent, BrokenLink};
use crate::world::skill::Skill;

pub(super) fn check(scan: &mut Scan) {
    let world = scan.world;
    scan.emit(world.discovery.broken_links.iter().map(|link| broken_link(world, link)));
    scan.emit(world.skills.iter().filter_map(|skill| not_loaded(world, skill)));
    let rivals = world.loadouts().shadowed.iter();
    scan.emit(rivals.filter_map(|(loser, winner, agent)| {
        shadow(world, &world.skills[*loser], &world.skills[*winner], agent)
    }));
    for group in &world.copies().exact {
        scan.emit(loaded_twice(world, group).filter_map(|(agent, copies)| double_load(agent, &copies)));
    }
}

fn broken_link(world: &World, link: &BrokenLink) -> Finding {
    let shown = world.places.show(&link.path);
    let message = format!("{shown} is a symlink to {}, which does not exist", link.target.display());
    let finding = Finding::new(&BROKEN_SYMLINK, message, Place::file(&shown))
        .command(format!("rm -- {}", shell_word(&world.places.for_shell(&link.path))))
        .fingerprint_content([], &shown)
        .also_known_by(&link.path.to_string_lossy());
    let help = "the target is on one person's machine; commit the skill itself, or keep the link out of git";
    let finding = if link.target.is_absolute() && !link.personal { finding.help(help) } else { finding };
    link.agents.iter().fold(finding, |finding, agent| finding.rests_on(agent.id, agent.paths_verified))
}

fn not_loaded(world: &World, skill: &Skill) -> Option<Finding> {
    let found = &skill.found;
    let (_, why) = found.unreachable.first()?;
    // In the folder that agents share, a skill may be meant only for those that do load it.
    let is_for_others = !found.loads.is_empty() && found.reached_as.iter().any(|part| part == ".agents");
    let finding = Finding::new(
        &SKILL_NOT_LOADED,
        format!("`{}` is never loaded: {why}", skill.name),
        Place::field(skill, "name"),
    )
    .about(skill)
    .severity(if is_for_others { Severity::Note } else { Severity::Warning })
    .fingerprint_texts([world.places.show(&found.reached_as)], "");
    let finding = found.unreachable[1..].iter().fold(finding, |finding, (_, why)| finding.note(why));
    Some(
        found
            .unreachable
            .iter()
            .fold(finding, |finding, (agent, _)| finding.rests_on(agent.id, agent.depth_verified)),
    )
}

/// Nothing is lost to an exact copy, which `exact-duplicate` reports.
fn shadow(world: &World, loser: &Skill, winner: &Skill, agent: &'static Agent) -> Option<Finding> {
    if loser.content_hash() == winner.content_hash() {
        return None;
    }
    let message = format!("`{}` at {} is hidden by {}", loser.name, loser.path(), winner.path());
    let places = [
        Place::field(loser, "name").label("not loaded"),
        Place::field(winner, "name").label("this one wins the name"),
    ];
    let finding = Finding::in_places(&NAME_SHADOW, message, places)?.about(loser).about(winner);
    let finding = finding
        .fingerprint_content([winner, loser], winner.path())
        .also_known_by(&winner.found.file.to_string_lossy());
    Some(
        finding
            .rests_on(agent.id, agent.paths_verified && agent.precedence_verified)
            .command(diff_command(world, [loser, winner])),
    )
}

pub(super) fn diff_command(world: &World, skills: [&Skill; 2]) -> String {
    let [a, b] = skills.map(|skill| shell_word(&world.places.for_shell(&skill.found.file)));
    format!("diff -u -- {a} {b}")
}

/// Each agent that starts with two or more of these exact copies, and which.
pub(super) fn loaded_twice<'w>(
    world: &'w World,
    group: &[usize],
) -> impl Iterator<Item = (&'static Agent, Vec<&'w Skill>)> {
    let (skills, loadouts) = (&world.skills, world.loadouts());
    let loads = group.iter().flat_map(|index| {
        let kept = skills[*index]
            .found
            .loads
            .iter()
            .filter(|load| loadouts.load(skills, *index, load.agent).is_some());
        kept.filter(|load| skills[*index].is_at_start(load)).map(|load| (load.agent, &skills[*index]))
    });
    let by_agent = group_by(loads, |(agent, _)| agent.id).into_values().filter(|loads| loads.len() > 1);
    by_agent.map(|loads| (loads[0].0, loads.into_iter().map(|(_, skill)| skill).collect()))
}

fn double_load(agent: &'static Agent, copies: &[&Skill]) -> Option<Finding> {
    let message = format!("{} loads `{}` {} times", agent.name, copies[0].name, copies.len());
    let finding =
        Finding::in_places(&DOUBLE_LOAD, message, copies.iter().map(|copy| Place::field(copy, "name")))?;
    let verified = agent.paths_verified && agent.precedence_verified;
    let finding = finding.about_all(copies).fingerprint_content(copies.iter().copied(), agent.python_id());
    Some(finding.rests_on(agent.id, verified).severity(if verified {
        Severity::Error
    } else {
        Severity::Warning
    }))
}
