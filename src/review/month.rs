//! Whether this calendar month's review is done. The mark is committed with the verdicts, so every machine agrees.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::civil::Date;
use serde::Serialize;
use serde_json::{Value, json};

use crate::store::CACHE_FOLDER;
use crate::world::disk;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Progress {
    /// An earlier run finished it.
    Done,
    /// This run finished it.
    Finished,
    /// This run left questions open.
    Unfinished,
    /// It is due, and this run was told not to ask.
    Due,
}

impl Progress {
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Progress::Done => "done earlier this month",
            Progress::Finished => "finished in this run",
            Progress::Unfinished => "not finished; the next run carries on",
            Progress::Due => "due, and not run",
        }
    }
}

pub(crate) struct Month {
    root: PathBuf,
    name: String,
}

impl Month {
    pub(crate) fn of(root: &Path, today: Date) -> Self {
        Month { root: root.to_owned(), name: format!("{:04}-{:02}", today.year(), today.month()) }
    }

    fn file(&self) -> PathBuf {
        self.root.join(CACHE_FOLDER).join(format!("v1/garden/{}.json", self.name))
    }

    /// It holds no day, model or count, so two machines that both finish write the same bytes.
    fn mark(&self) -> Value {
        json!({"format": 1, "reviewed": self.name})
    }

    pub(crate) fn is_done(&self) -> bool {
        let bytes = disk::read(&self.file(), disk::MAX_FILE_BYTES).unwrap_or_default();
        let mark = serde_json::from_str::<Value>(&crate::text::source::decode(&bytes));
        mark.is_ok_and(|mark| mark["reviewed"] == self.mark()["reviewed"])
    }

    pub(crate) fn finish(&self) -> Result<()> {
        let file = self.file();
        ensure!(
            disk::stays_inside(&self.root, &file),
            "{} leads out of the project through a symlink; replace the link with a folder",
            file.display()
        );
        disk::write_atomically(&file, format!("{:#}\n", self.mark()).as_bytes())
            .with_context(|| format!("cannot write {}; make its folder writable", file.display()))
    }
}
