//! Exact o200k token counts with no start-up cost.
//!
//! Tokenizer crates parse their vocabulary and compile a large regular expression before the first count, which takes
//! longer than a whole scan. Here build.rs has laid the vocabulary out already, and `pieces` cuts the text by hand.
//! Each piece starts as single bytes, and the neighbours whose union has the lowest rank merge until none has a rank.

mod layout;
mod pieces;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

static SLOTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/o200k.slots"));
static ENDS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/o200k.ends"));
static BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/o200k.bytes"));

pub(crate) fn count(text: &str) -> usize {
    pieces::split(text).map(count_piece).sum()
}

/// The total count, if it is over `limit`. No token is shorter than a byte, so counting stops once the bytes that are
/// left cannot reach the limit.
pub(crate) fn over<T: AsRef<str>>(limit: usize, texts: &[T]) -> Option<usize> {
    let mut most: usize = texts.iter().map(|text| text.as_ref().len()).sum();
    for piece in texts.iter().flat_map(|text| pieces::split(text.as_ref())) {
        if most <= limit {
            break;
        }
        most -= piece.len() - count_piece(piece);
    }
    (most > limit).then_some(most)
}

fn count_piece(piece: &str) -> usize {
    if rank(piece.as_bytes()).is_some() { 1 } else { merge(piece.as_bytes()) }
}

fn rank(token: &[u8]) -> Option<u32> {
    let number = |table: &[u8], index: usize| u32::from_le_bytes(table.as_chunks().0[index]);
    let (probes, tag) = layout::place(token);
    let slots = probes.map(|slot| number(SLOTS, slot)).take_while(|slot| *slot != layout::EMPTY);
    let mut ranks =
        slots.filter(|slot| slot >> layout::RANK_BITS == tag).map(|slot| slot as usize % layout::SLOTS);
    let found =
        ranks.find(|rank| BYTES[number(ENDS, *rank) as usize..number(ENDS, rank + 1) as usize] == *token);
    found.map(|rank| rank as u32)
}

/// How many tokens a piece merges into. The heap keeps a very long piece from costing its length squared.
fn merge(piece: &[u8]) -> usize {
    const GONE: usize = usize::MAX;
    // Each part is known by its first byte.
    let mut ends: Vec<usize> = (1..=piece.len()).collect();
    let mut previous: Vec<usize> = (0..piece.len()).map(|start| start.wrapping_sub(1)).collect();
    let union = |ends: &[usize], start: usize| {
        let end = *ends.get(*ends.get(start)?)?;
        Some(Reverse((rank(&piece[start..end])?, start, end)))
    };
    let mut unions: BinaryHeap<_> = (0..piece.len()).filter_map(|start| union(&ends, start)).collect();
    let mut parts = piece.len();
    while let Some(Reverse((_, start, end))) = unions.pop() {
        let second = ends[start];
        if ends.get(second) != Some(&end) {
            continue;
        }
        (ends[start], ends[second], parts) = (end, GONE, parts - 1);
        if let Some(before_next) = previous.get_mut(end) {
            *before_next = start;
        }
        unions.extend([previous[start], start].into_iter().filter_map(|start| union(&ends, start)));
    }
    parts
}

#[cfg(test)]
mod tests {
    #[test]
    fn counts_equal_tiktokens() {
        let reference = tiktoken_rs::o200k_base().unwrap();
        let bits = "a|the|Use|HTTP|camelCase|'s|'LL|'Re|'ſ|'| |  |\n|\r\n|\t|\u{a0}|/|.|--|1|2024|½|é|É|e\u{301}|\u{301}|ǅ|ʰ|日本|語|\
            Привет|हिन्दी|🚀|<|endoftext|>|aaaaaaa|======";
        let bits: Vec<&str> = bits.split('|').collect();
        let mut random = fastrand::Rng::with_seed(200);
        let mut text =
            |_| (0..random.usize(1..14)).map(|_| bits[random.usize(..bits.len())]).collect::<String>();
        let files = [include_str!("mod.rs"), include_str!("../../../README.md")].map(str::to_owned);
        for text in (0..5000).map(&mut text).chain(files).chain(["ab".repeat(3000)]) {
            let count = reference.count_ordinary(&text);
            assert_eq!(super::count(&text), count, "{text:?}");
            assert_eq!(super::over(count, &[&text]), None);
            assert_eq!(super::over(count, &[&text, "a"]), Some(count + 1));
        }
    }
}
