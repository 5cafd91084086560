//! Lays out the o200k vocabulary as a table that the program reads in place; see src/text/tokens/layout.rs.

use std::error::Error;
use std::path::PathBuf;

#[path = "src/text/tokens/layout.rs"]
mod layout;

/// The ranks above these are special tokens, which ordinary text never yields.
const ORDINARY_TOKENS: u32 = 199_998;

fn main() -> Result<(), Box<dyn Error>> {
    let vocabulary = tiktoken_rs::o200k_base()?;
    let (mut slots, mut ends, mut bytes) = (vec![layout::EMPTY; layout::SLOTS], vec![0], Vec::new());
    for rank in 0..ORDINARY_TOKENS {
        let token = vocabulary.decode_bytes(&[rank])?;
        let (mut probes, tag) = layout::place(&token);
        let free = probes.find(|slot| slots[*slot] == layout::EMPTY).ok_or("the table is full")?;
        slots[free] = tag << layout::RANK_BITS | rank;
        bytes.extend(token);
        ends.push(u32::try_from(bytes.len())?);
    }
    let folder = PathBuf::from(std::env::var("OUT_DIR")?);
    let little_endian = |numbers: Vec<u32>| numbers.into_iter().flat_map(u32::to_le_bytes).collect();
    for (name, content) in [("slots", little_endian(slots)), ("ends", little_endian(ends)), ("bytes", bytes)]
    {
        std::fs::write(folder.join(format!("o200k.{name}")), content)?;
    }
    Ok(std::io::Write::write_all(
        &mut std::io::stdout(),
        b"cargo::rerun-if-changed=src/text/tokens/layout.rs\n",
    )?)
}
