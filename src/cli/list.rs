//! `drskill list`

use anyhow::Result;

use super::project::ProjectArgs;
use super::session::Session;
use super::{Exit, output};
use crate::report::loadout;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Count the o200k tokens of each description and body
    #[arg(long)]
    tokens: bool,
    /// Also list the agents that load no skill
    #[arg(long)]
    all: bool,
    /// List the MCP servers instead
    #[arg(long)]
    mcp: bool,
}

pub(crate) fn run(args: &Args, project: &ProjectArgs) -> Result<Exit> {
    let session = Session::open(project)?;
    let world = &session.world;
    if args.mcp {
        return super::mcp::list(world, project.json);
    }
    let rows = loadout::rows(world, args.tokens);
    if project.json {
        output::json(&rows)?;
    } else if !rows.is_empty() || args.all {
        output::styled(&loadout::render(world, &rows, args.all))?;
    }
    if rows.is_empty() {
        output::aside(&format!("{}\n", crate::text::phrase::printable(&session.no_skills())));
    }
    Ok(Exit::Clean)
}
