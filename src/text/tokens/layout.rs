//! The vocabulary's hash table, which build.rs writes and the counter reads.
//!
//! A slot holds a token's rank in its low bits and some of its hash in the rest, so that a miss seldom has to look at
//! the tokens' bytes. Collisions go to the next slot.

pub(crate) const RANK_BITS: u32 = 18;
pub(crate) const SLOTS: usize = 1 << RANK_BITS;
pub(crate) const EMPTY: u32 = u32::MAX;

/// The slots where a token may be, in order, and its tag.
pub(crate) fn place(token: &[u8]) -> (impl Iterator<Item = usize> + use<>, u32) {
    let mix =
        |hash: u64, byte: &u8| (hash.rotate_left(26) ^ u64::from(*byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let hash = (token.iter().fold(1, mix) >> 32) as u32;
    let first = hash as usize % SLOTS;
    ((first..first + SLOTS).map(|slot| slot % SLOTS), hash >> RANK_BITS)
}
