//! Text, with no knowledge of skills or disks.

pub(crate) mod copies;
pub(crate) mod description;
pub(crate) mod frontmatter;
#[cfg(test)]
mod fuzz;
pub(crate) mod groups;
pub(crate) mod hash;
pub(crate) mod injection;
pub(crate) mod line;
pub(crate) mod markdown;
#[cfg(test)]
mod mutate;
pub(crate) mod orders;
pub(crate) mod phrase;
pub(crate) mod python;
pub(crate) mod python_json;
pub(crate) mod query;
pub(crate) mod quote;
pub(crate) mod ranking;
pub(crate) mod references;
mod runs;
pub(crate) mod secrets;
pub(crate) mod source;
pub(crate) mod tokens;
pub(crate) mod words;
mod yaml;
