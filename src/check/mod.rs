//! The checks. Each is a function of the world that emits findings and may ask questions; none spends or writes.

mod budget;
mod descriptions;
mod diverged;
pub(crate) mod drift;
mod duplicates;
mod files;
pub(crate) mod finding;
mod garden;
mod imperatives;
mod injection;
pub(crate) mod links;
mod listing;
mod loading;
mod lockfile;
pub(crate) mod mcp;
pub(crate) mod occurrence;
pub(crate) mod overlap;
pub(crate) mod queries;
mod settings;
pub(crate) mod since;
mod spec;
mod stale_patterns;
mod stale_references;
pub(crate) mod table;
mod triage;

use rustc_hash::FxHashMap;
use serde::Serialize;

use self::finding::{Edit, Finding};
use self::triage::Triage;
use crate::store::Store;
use crate::store::ask::{Asked, Asker};
use crate::text::groups::group_by;
use crate::world::World;

type Family = fn(&mut Scan);

const FREE_FAMILIES: &[Family] = &[
    files::check,
    settings::check,
    spec::check,
    descriptions::check,
    links::check,
    duplicates::check,
    loading::check,
    diverged::check,
    lockfile::check,
    budget::check,
    listing::check,
    imperatives::check,
    injection::check,
    stale_patterns::check,
    mcp::check,
    garden::check,
];
/// These come last, because what a verdict may do depends on the other findings.
const ASKING_FAMILIES: &[Family] = &[overlap::check, queries::check, drift::check];

/// How many documents have a drift verdict.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Coverage {
    pub reviewed: usize,
    pub outdated: usize,
    pub never_reviewed: usize,
}

/// One run of checks.
pub(crate) struct Scan<'w> {
    pub world: &'w World,
    pub asker: Asker<'w>,
    triage: Triage<'w>,
    pub findings: Vec<Finding>,
    /// What the scan could not know.
    pub notices: Vec<String>,
    pub coverage: Coverage,
}

#[derive(Default)]
pub(crate) struct Scanned {
    /// The open ones, most important first.
    pub findings: Vec<Finding>,
    pub acked: Vec<Finding>,
    pub notices: Vec<String>,
    pub coverage: Coverage,
    pub asked: Asked,
}

/// Runs every check.
pub(crate) fn everything(scan: &mut Scan) {
    let (world, store) = (scan.world, scan.asker.store);
    // Plain threads, not rayon's: a pool worker that waits for a lazy fact can starve the work that computes it.
    let references = std::thread::scope(|scope| {
        scope.spawn(|| world.routing().choices.len());
        // It spends most of its time waiting for git.
        let references = scope.spawn(|| {
            let mut own = Scan::new(world, store);
            stale_references::check(&mut own);
            (own.findings, own.notices)
        });
        FREE_FAMILIES.iter().for_each(|family| family(scan));
        references.join()
    });
    let (findings, notices) = references.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    scan.emit(findings);
    scan.notices.extend(notices);
    questions(scan);
    files::damaged_records(scan);
}

/// Runs only the checks that ask questions.
pub(crate) fn questions(scan: &mut Scan) {
    ASKING_FAMILIES.iter().for_each(|family| family(scan));
}

impl<'w> Scan<'w> {
    pub(crate) fn new(world: &'w World, store: &'w Store) -> Self {
        Scan {
            world,
            asker: Asker::new(store),
            triage: Triage::new(world),
            findings: Vec::new(),
            notices: Vec::new(),
            coverage: Coverage::default(),
        }
    }

    pub(crate) fn emit(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.findings.extend(findings);
    }

    pub(crate) fn finish(self) -> Scanned {
        let world = self.world;
        let is_selected = |finding: &Finding| {
            let mut contributors = finding.contributors.iter();
            finding.contributors.is_empty()
                || contributors.any(|contributor| {
                    world.is_selected(&contributor.name, &world.places.show(&contributor.file))
                })
        };
        let same = group_by(self.findings, |finding| finding.fingerprint.clone());
        let merge = |same: Vec<Finding>| {
            same.into_iter().reduce(|mut first, other| {
                first.absorb(other);
                first
            })
        };
        let mut findings: Vec<Finding> = same.into_values().filter_map(merge).collect();
        assign_ids(&mut findings);
        let (mut findings, mut acked) = self.triage.apply(findings);
        findings.retain(is_selected);
        acked.retain(is_selected);
        withhold_foreign_edits(world, &mut findings);
        findings.sort_by(|a, b| {
            let place = |finding: &Finding| (finding.locations[0].path.clone(), finding.locations[0].line);
            let by_kind =
                a.severity.cmp(&b.severity).then_with(|| a.check.position().cmp(&b.check.position()));
            by_kind.then(b.weight.total_cmp(&a.weight)).then_with(|| place(a).cmp(&place(b)))
        });
        Scanned { findings, acked, notices: self.notices, coverage: self.coverage, asked: self.asker.asked }
    }
}

/// `findings` must be in the order of their fingerprints.
fn assign_ids(findings: &mut [Finding]) {
    const SHORTEST: usize = 4;
    let digests: Vec<String> =
        findings.iter().map(|finding| finding.fingerprint.trim_start_matches("sha256:").to_owned()).collect();
    for (index, finding) in findings.iter_mut().enumerate() {
        let shared =
            |other: &String| other.bytes().zip(digests[index].bytes()).take_while(|(a, b)| a == b).count();
        let neighbours =
            [index.wrapping_sub(1), index + 1].into_iter().filter_map(|other| digests.get(other));
        let length = neighbours.map(|other| shared(other) + 1).fold(SHORTEST, usize::max);
        finding.id = digests[index].chars().take(length).collect();
    }
}

fn withhold_foreign_edits(world: &World, findings: &mut [Finding]) {
    let installed: FxHashMap<_, _> = world
        .skills
        .iter()
        .filter_map(|skill| Some((&skill.found.file, skill.found.installed_from.as_ref()?)))
        .collect();
    let reason = |edit: &Edit| match installed.get(&edit.document.file) {
        Some(source) => Some(format!(
            "the skill was installed from {source}, and an update would undo the edit; propose it there"
        )),
        None => edit.document.personal.then(|| "the file is outside the project".to_owned()),
    };
    for edit in findings.iter_mut().flat_map(|finding| &mut finding.edits) {
        edit.withheld = reason(edit).or(edit.withheld.take());
    }
}
