//! The verdict files of Python drskill. They answer pair questions that no record of ours does, and are only read.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::record::{FORMAT, Record};
use super::{CACHE_FOLDER, Stored};
use crate::question::pair;
use crate::world::disk;

/// By Python's pair key. As there, a file that is not a verdict is passed over.
pub(super) fn read(base: &Path, personal: bool) -> FxHashMap<String, Arc<Stored>> {
    let folder = base.join(CACHE_FOLDER);
    let entries = std::fs::read_dir(&folder).ok().filter(|_| personal || disk::stays_inside(base, &folder));
    let verdicts = entries
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| verdict(&entry.path(), entry.file_type().ok()?, personal));
    verdicts.map(|stored| (stored.id.clone(), Arc::new(stored))).collect()
}

fn verdict(file: &Path, file_type: std::fs::FileType, personal: bool) -> Option<Stored> {
    let key = file.file_name()?.to_str()?.strip_suffix(".json").filter(|key| key.len() == 64)?;
    let text = crate::text::source::decode(&disk::read_listed(file, file_type, disk::MAX_FILE_BYTES).ok()?);
    let answer: Value = serde_json::from_str(&text).ok()?;
    let record = Record {
        format: FORMAT,
        kind: pair::KIND.name.to_owned(),
        revision: 0,
        key: key.to_owned(),
        subjects: Vec::new(),
        model: answer["model"].as_str()?.to_owned(),
        date: answer["date"].as_str()?.parse().ok()?,
        prompt: String::new(),
        generation: 0,
        supersedes: Vec::new(),
        answer,
        context: Value::Null,
    };
    Some(Stored { id: key.to_owned(), file: file.to_owned(), personal, record })
}
