//! Cuts text into runs of some class of bytes.
//!
//! Several checks go through every word of every skill. A loop over bytes mispredicts a branch at each end of each word,
//! so here a block of bytes is classed at once, and the ends are read from a bit mask.

use std::ops::Range;

const BLOCK: usize = u64::BITS as usize;

/// Each longest stretch of bytes that `belongs`, in order.
pub(super) fn runs(text: &str, belongs: impl Fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut blocks = text.as_bytes().chunks(BLOCK).enumerate();
    let (mut offset, mut edges, mut last_bit) = (0, 0_u64, 0);
    let mut next_edge = move || {
        while edges == 0 {
            let (number, block) = blocks.next()?;
            let inside = mask(block, &belongs);
            (offset, edges, last_bit) =
                (number * BLOCK, inside ^ (inside << 1 | last_bit), inside >> (BLOCK - 1));
        }
        let edge = offset + edges.trailing_zeros() as usize;
        edges &= edges - 1;
        Some(edge)
    };
    std::iter::from_fn(move || Some(next_edge()?..next_edge().unwrap_or(text.len())))
}

fn mask(block: &[u8], belongs: impl Fn(u8) -> bool) -> u64 {
    /// Multiplying by it gathers the low bit of each byte in the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0_u8; BLOCK];
    flags.iter_mut().zip(block).for_each(|(flag, byte)| *flag = u8::from(belongs(*byte)));
    let eights =
        flags.as_chunks().0.iter().map(|eight| u64::from_le_bytes(*eight).wrapping_mul(GATHER) >> 56);
    eights.rev().fold(0, |mask, bits| mask << 8 | bits)
}

#[cfg(test)]
mod tests {
    #[test]
    fn runs_are_those_of_a_plain_split() {
        let mut random = fastrand::Rng::with_seed(64);
        for length in (0..200).flat_map(|length| [length; 10]) {
            let spaces = random.f32().powi(3);
            let text: String = (0..length).map(|_| if random.f32() < spaces { ' ' } else { 'a' }).collect();
            let found: Vec<&str> = super::runs(&text, |byte| byte != b' ').map(|run| &text[run]).collect();
            assert_eq!(found, text.split_whitespace().collect::<Vec<_>>(), "{text:?}");
        }
    }
}
