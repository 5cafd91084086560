//! Claims that held at their last review and fail now.

use super::{Passage, Status, passages, shared_cause};
use crate::check::Scan;
use crate::check::finding::{Edit, Finding, Place};
use crate::check::table::{CLAIM_BROKEN, STALE_REFERENCE};
use crate::text::groups::group_by;
use crate::text::phrase::{names, shell_word};
use crate::world::World;
use crate::world::probe::{Probe, Standing};

pub(super) fn report(scan: &mut Scan, statuses: &[Status]) {
    let world = scan.world;
    let mut broken = Vec::new();
    for status in statuses {
        for observed in &status.claims {
            for (kind, subject) in observed.fallen(world.prober()) {
                let probe = &observed.claim.probe;
                let cause = (kind, subject, if kind == "path" { String::new() } else { probe.clean_path() });
                let places = passages(status.of, &observed.claim.quote)
                    .into_iter()
                    .map(|passage| narrow(passage, subject));
                broken.extend(places.map(|passage| (cause.clone(), probe, passage)));
            }
        }
    }
    // `stale-reference` says the same of a deleted path or script, and knows the commit.
    let references: Vec<Place> = scan
        .findings
        .iter()
        .filter(|finding| finding.check.id == STALE_REFERENCE.id)
        .flat_map(|finding| finding.locations.clone())
        .collect();
    broken.retain(|((_, subject, _), _, passage)| {
        let place = Place::at(&passage.of.document, passage.range.clone());
        !references.iter().any(|reference| {
            reference.meets(&place)
                && (subject.contains(&reference.quote) || reference.quote.contains(subject))
        })
    });
    for ((kind, subject, _), same) in group_by(broken, |(cause, ..)| cause.clone()) {
        let passages: Vec<&Passage> = same.iter().map(|(.., passage)| passage).collect();
        scan.emit(finding(world, kind, subject, same[0].1, &passages));
    }
}

/// One claim can cover a whole list, so point at the item that broke: in the quote, or in the lines that follow it.
fn narrow<'w>(passage: Passage<'w>, subject: &str) -> Passage<'w> {
    const LIST_BYTES: usize = 3000;
    let (text, start) = (passage.of.document.text(), passage.range.start);
    let name = subject.trim_matches(['"', '\'', ':', ' ']);
    let is_in_quote = |at: &usize| start + at < passage.range.end;
    let nearby = &text[start..text.floor_char_boundary(passage.range.end + LIST_BYTES)];
    match nearby.find(name).filter(|at| !name.is_empty() && (name.len() >= 6 || is_in_quote(at))) {
        Some(at) => Passage { range: start + at..start + at + name.len(), ..passage },
        None => passage,
    }
}

fn finding(
    world: &World,
    kind: &str,
    subject: &str,
    probe: &Probe,
    passages: &[&Passage],
) -> Option<Finding> {
    let (prober, path) = (world.prober(), probe.clean_path());
    let observation = prober.observation(probe);
    let scope = if path.is_empty() { "the repository" } else { &path };
    let fate = (kind == "path").then(|| prober.fate(subject)).flatten();
    let message = match (kind, &fate) {
        ("path", Some(fate)) => format!("`{subject}` {fate}"),
        ("path", None) => format!("`{subject}` no longer exists"),
        ("text", _) if observation.standings.get(&format!("text:{subject}")) == Some(&Standing::Partly) => {
            format!("`{subject}` is left only in comments or prose of {scope}")
        }
        ("text", _) => format!("`{subject}` is no longer in {scope}"),
        ("absent", _) => format!("`{subject}` is now used in {scope}"),
        ("count", _) => format!("{scope} now counts {}, not {subject}", observation.count()),
        _ => format!("{} in {scope} no longer shows `{subject}`", names(&probe.literals)),
    };
    let mut finding = shared_cause(world, &CLAIM_BROKEN, message, passages, subject)?
        .note("this held when the document was last reviewed");
    if matches!(kind, "value" | "absent") {
        finding.evidence.extend(prober.best_hits(probe).into_iter().filter_map(|(path, offset)| {
            let file = world.open(&path)?;
            Some(Place::at(&file, file.source.line_range(file.source.line_of(offset))).label("today"))
        }));
    }
    let cited =
        passages.iter().filter(|passage| passage.of.document.text()[passage.range.clone()] == *subject);
    match fate.and_then(|fate| fate.successor) {
        Some(successor) => {
            Some(finding.edits(
                cited.map(|passage| Edit::new(&passage.of.document, passage.range.clone(), &successor)),
            ))
        }
        None => Some(
            finding
                .command(format!("drskill scan --deep --only {}", shell_word(&passages[0].of.document.path))),
        ),
    }
}
