//! A skill's invocation-time commands as they were approved, in Python drskill's file.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::skill::Skill;
use super::{World, disk};
use crate::text::hash::sha256_hex;
use crate::text::{secrets, source};

#[derive(Serialize, Deserialize)]
pub(crate) struct ShellBaseline {
    name: String,
    path: String,
    pub commands: Vec<String>,
    date: String,
}

impl ShellBaseline {
    /// It only words a difference, so one that cannot be read is as good as none.
    pub(crate) fn load(world: &World, skill: &Skill) -> Option<Self> {
        let file = file(world, skill)
            .filter(|file| skill.document.personal || disk::stays_inside(world.root(), file))?;
        let text = source::decode(&disk::read(&file, disk::MAX_FILE_BYTES).ok()?);
        serde_json::from_str(&secrets::mask(&text)).ok()
    }

    /// The file that approves `commands`, and its text.
    pub(crate) fn draft(world: &World, skill: &Skill, commands: &[String]) -> Option<(PathBuf, String)> {
        let date = world.setting.today.to_string();
        let baseline = ShellBaseline {
            name: skill.name.clone(),
            path: path(world, skill),
            commands: commands.to_vec(),
            date,
        };
        Some((file(world, skill)?, serde_json::to_string_pretty(&baseline).ok()? + "\n"))
    }
}

fn path(world: &World, skill: &Skill) -> String {
    let is_inside = skill.document.file.starts_with(world.root());
    format!("{}{}", if is_inside { "./" } else { "" }, skill.path())
}

fn file(world: &World, skill: &Skill) -> Option<PathBuf> {
    let base = if skill.document.personal { world.places.home.as_deref()? } else { world.root() };
    let key = sha256_hex(format!("{}\n{}", skill.name, path(world, skill)));
    Some(base.join(format!(".drskill/cache/skill-shell/{key}.json")))
}
