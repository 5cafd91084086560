//! drskill reviews agent skills. Checks ask, only the runner spends, and reports only display.
//!
//! Imports point down this list: `cli`, `notify`, `report`, `review`, `llm`, `score`, `check`, `store`, `question`,
//! `world`, `text`.

mod check;
mod cli;
mod llm;
mod notify;
mod question;
mod report;
mod review;
mod score;
mod store;
mod text;
mod world;

/// A scan makes many small allocations on every core, which the system's allocator is slower at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run()
}
