//! For a project whose skills folder is declared canonical: agents should reach each skill through a link to it.

use std::path::{Path, PathBuf};

use super::Scan;
use super::finding::{Finding, Place};
use super::table::{
    BROKEN_SYMLINK, EXACT_DUPLICATE, MISSING_SKILL_FILE, NEAR_DUPLICATE, NON_CANONICAL_COPY, ORPHAN_SKILL,
    SPEC_INVALID_FRONTMATTER, SPEC_MISSING_DESCRIPTION, STALE_PATTERN,
};
use crate::text::phrase::{count, names, shell_word};
use crate::world::garden::{self, Garden, HomeEntry};
use crate::world::skill::Skill;
use crate::world::{World, disk};

/// Where a replaced copy is kept, under home.
const KEPT_COPIES: &str = ".drskill/replaced";

pub(super) fn check(scan: &mut Scan) {
    let world = scan.world;
    let Some(garden) = Garden::of(world) else { return };
    scan.emit(garden.bare_folders().iter().map(|folder| bare_folder(world, folder)));
    scan.findings.iter_mut().for_each(|finding| offer_editor(world, finding));
    let Some(homes) = &garden.homes else {
        scan.notices.push("the agents' home folders are not checked in CI".to_owned());
        return;
    };

    let is_canonical =
        |skill: &&Skill| !skill.found.lone_file && skill.folder().starts_with(&garden.canonical);
    let skills: Vec<&Skill> = world.skills.iter().filter(is_canonical).collect();
    let entries = garden.home_entries();
    let namesake = |entry: &HomeEntry| {
        skills.iter().copied().find(|skill| skill.folder().file_name() == entry.path.file_name())
    };
    let mut accounted_for: Vec<&Path> = Vec::new();
    for entry in &entries {
        let skill = namesake(entry);
        match (&entry.target, &entry.real, skill) {
            (Some(target), None, _) => broken_link(scan, &entry.path, target, skill),
            (None, Some(real), Some(skill)) if real.is_dir() => copy(scan, &entry.path, real, skill),
            _ => continue,
        }
        accounted_for.extend(skill.map(Skill::folder));
    }

    let reached = garden.reached();
    let is_linked = |skill: &Skill| {
        skill
            .folder()
            .ancestors()
            .any(|folder| folder.starts_with(&garden.canonical) && reached.contains(folder))
    };
    let orphans: Vec<&Skill> = skills
        .iter()
        .copied()
        .filter(|skill| !is_linked(skill) && !accounted_for.contains(&skill.folder()))
        .collect();
    // Links go where the others are.
    let has_links = |home: &&PathBuf| {
        let mut inside = entries.iter().filter(|entry| entry.path.parent() == Some(home));
        inside.any(|entry| entry.real.as_ref().is_some_and(|real| real.starts_with(&garden.canonical)))
    };
    let mut targets: Vec<PathBuf> = homes.iter().filter(has_links).cloned().collect();
    if targets.is_empty() {
        targets.extend(
            homes.first().cloned().or_else(|| Some(world.places.home.as_ref()?.join(".agents/skills"))),
        );
    }
    if orphans.len() > 1 && orphans.len() == skills.len() {
        scan.emit([nothing_linked(world, &garden, &orphans, &targets)]);
    } else {
        scan.emit(orphans.iter().map(|skill| orphan(skill, &targets)));
    }
}

fn word(path: &Path) -> String {
    shell_word(&path.to_string_lossy())
}

/// Where only a person can supply the words, the mend is an editor at the right line.
fn offer_editor(world: &World, finding: &mut Finding) {
    let needs_words = [&SPEC_MISSING_DESCRIPTION, &SPEC_INVALID_FRONTMATTER, &STALE_PATTERN];
    if needs_words.iter().any(|check| check.id == finding.check.id)
        && finding.edits.is_empty()
        && finding.commands.is_empty()
        && let Place { line, span: Some((document, _)), .. } = &finding.locations[0]
    {
        let file = Path::new(".").join(world.places.for_shell(&document.file));
        finding.commands.push(format!("${{EDITOR:-vi}} +{line} {}", word(&file)));
    }
}

fn bare_folder(world: &World, folder: &Path) -> Finding {
    let shown = world.places.show(folder);
    let near = |path: &Path| shell_word(&world.places.for_shell(path));
    let (inside, skill_file) = (garden::listing(folder), near(&folder.join("SKILL.md")));
    let is_markdown =
        |path: &&PathBuf| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
    let command = match inside.iter().filter(is_markdown).collect::<Vec<_>>()[..] {
        _ if inside.is_empty() => format!("rmdir -- {}", near(folder)),
        [only] => format!("mv -- {} {skill_file}", near(only)),
        _ => {
            let name = shell_word(&format!("name: {}", disk::file_name(&shown)));
            format!("printf '%s\\n' --- {name} description: --- > {skill_file}")
        }
    };
    Finding::in_file(
        &MISSING_SKILL_FILE,
        format!("{shown} has no SKILL.md, so no agent loads it"),
        world,
        folder,
    )
    .command(command)
}

/// The general check may have seen the link too, but does not know where it should point.
fn broken_link(scan: &mut Scan, link: &Path, target: &Path, skill: Option<&Skill>) {
    let shown = scan.world.places.show(link);
    let is_known =
        |finding: &Finding| finding.check.id == BROKEN_SYMLINK.id && finding.locations[0].path == shown;
    if !scan.findings.iter().any(is_known) {
        let message = format!("{shown} is a symlink to {}, which does not exist", target.display());
        scan.emit([Finding::new(&BROKEN_SYMLINK, message, Place::file(&shown))
            .fingerprint_content([], &shown)
            .command(format!("rm -- {}", word(link)))]);
    }
    if let (Some(skill), Some(finding)) = (skill, scan.findings.iter_mut().find(|finding| is_known(finding)))
    {
        finding.help = format!("point it at {}", disk::parent(skill.path()));
        finding.commands = vec![format!("ln -sfn -- {} {}", word(skill.folder()), word(link))];
    }
}

fn copy(scan: &mut Scan, path: &Path, real: &Path, skill: &Skill) {
    let world = scan.world;
    let (shown, original) = (world.places.show(path), disk::parent(skill.path()));
    let difference = garden::compare(real, skill.folder());
    let state = match &difference.files[..] {
        [] => "is identical for now".to_owned(),
        files => format!("has diverged in {}", names(files)),
    };
    let message = format!("{shown} is a real folder where a link to {original} should be, and {state}");
    // Moved and never removed: it may have changed since the scan, or hold files that were not compared.
    let shelf = world.places.home.as_deref().unwrap_or(world.root()).join(KEPT_COPIES);
    let mend = format!(
        "mkdir -p -- {shelf} && mv -- {path} \"$(mktemp -d {template})\" && ln -s -- {} {path}",
        word(skill.folder()),
        shelf = word(&shelf),
        template = word(&shelf.join("XXXXXX")),
        path = word(path),
    );
    let mut finding = Finding::new(&NON_CANONICAL_COPY, message, Place::file(&shown))
        .about(skill)
        .fingerprint_texts([&shown, &difference.digest], "")
        .command(mend);
    if !difference.files.is_empty() {
        finding = finding
            .help(format!("carry over what only the copy says, then replace it with a link; it is kept in ~/{KEPT_COPIES}"))
            .command(format!("diff -ru -- {} {}", word(skill.folder()), word(path)));
    }
    // This says more than that the two are duplicates.
    scan.findings.retain(|other| {
        let is_of_the_two = |file: &Path| file.starts_with(real) || file == skill.document.file;
        let is_duplicate = [EXACT_DUPLICATE.id, NEAR_DUPLICATE.id].contains(&other.check.id);
        !(is_duplicate
            && other.contributors.len() == 2
            && other.contributors.iter().all(|about| is_of_the_two(&about.file)))
    });
    scan.emit([finding]);
}

fn link_command(skills: &[&Skill], homes: &[PathBuf]) -> String {
    let sources: Vec<String> = skills.iter().map(|skill| word(skill.folder())).collect();
    let link = |home: &PathBuf| {
        format!("mkdir -p -- {home} && ln -sf -- {} {home}", sources.join(" "), home = word(home))
    };
    homes.iter().map(link).collect::<Vec<_>>().join(" && ")
}

fn orphan(skill: &Skill, homes: &[PathBuf]) -> Finding {
    Finding::new(
        &ORPHAN_SKILL,
        format!("no agent's folder links to `{}`", skill.name),
        Place::field(skill, "name"),
    )
    .about(skill)
    .command(link_command(&[skill], homes))
}

/// A fresh clone has one thing to do, and not one for each skill.
fn nothing_linked(world: &World, garden: &Garden, skills: &[&Skill], homes: &[PathBuf]) -> Finding {
    let folder = world.places.show(&garden.canonical);
    let message =
        format!("no agent's folder links to any of the {} in {folder}", count(skills.len(), "skill"));
    let finding =
        Finding::new(&ORPHAN_SKILL, message, Place::file(folder)).command(link_command(skills, homes));
    skills.iter().fold(finding, |finding, skill| finding.about(skill))
}
