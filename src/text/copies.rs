//! Finds copies and forks: MinHash over five-word shingles nominates pairs, and exact Jaccard decides.

use std::sync::OnceLock;

use minhash_rs::prelude::*;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::groups::Groups;
use super::words::{is_unspaced, stable_hash};

const SHINGLE_WORDS: usize = 5;
/// Only the smallest hashes are sketched. Both sides sample alike, so overlap survives at a fixed cost a text.
const SKETCHED_SHINGLES: usize = 192;

/// The hashes of a text's runs of five words.
pub(crate) struct Shingles {
    hashes: Vec<u64>,
    /// Few texts are ever compared in full, and sorting costs more than hashing.
    sorted: OnceLock<Vec<u64>>,
}

impl Shingles {
    pub(crate) fn of(texts: &[&str]) -> Self {
        let mut words = Vec::new();
        for word in texts.iter().flat_map(|text| text.split_ascii_whitespace()) {
            if word.is_ascii() {
                words.push(stable_hash(word.bytes().map(|byte| byte.to_ascii_lowercase())));
            } else {
                words.extend(
                    word.to_lowercase().split_inclusive(is_unspaced).map(|part| stable_hash(part.bytes())),
                );
            }
        }
        let combine = |run: &[u64]| {
            run.iter()
                .fold(0_u64, |hash, word| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15))
        };
        let hashes = words.windows(words.len().clamp(1, SHINGLE_WORDS)).map(combine).collect();
        Shingles { hashes, sorted: OnceLock::new() }
    }

    fn sorted(&self) -> &[u64] {
        self.sorted.get_or_init(|| distinct(self.hashes.clone()))
    }

    fn sketch(&self) -> MinHash<u64, 128> {
        // Hashes spread evenly, so about twice as many as are needed lie under this.
        let ceiling =
            (u64::MAX / self.hashes.len().max(1) as u64).saturating_mul(2 * SKETCHED_SHINGLES as u64);
        let low = distinct(self.hashes.iter().copied().filter(|hash| *hash <= ceiling).collect());
        let smallest = if low.len() < SKETCHED_SHINGLES { self.sorted() } else { &low };
        smallest.iter().copied().take(SKETCHED_SHINGLES).collect()
    }

    pub(crate) fn jaccard(&self, other: &Shingles) -> f64 {
        let (first, second) = (self.sorted(), other.sorted());
        let (mut mine, mut theirs, mut shared) = (0, 0, 0);
        while let (Some(a), Some(b)) = (first.get(mine), second.get(theirs)) {
            shared += usize::from(a == b);
            mine += usize::from(a <= b);
            theirs += usize::from(b <= a);
        }
        shared as f64 / (first.len() + second.len() - shared).max(1) as f64
    }
}

fn distinct(mut hashes: Vec<u64>) -> Vec<u64> {
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

/// Pairs at or over `threshold`, with their Jaccard index: just enough of them to connect each family of copies,
/// so that a thousand copies give 999 pairs.
pub(crate) fn links(texts: &[Shingles], threshold: f64) -> Vec<(usize, usize, f64)> {
    let sketches: Vec<_> = texts.par_iter().map(Shingles::sketch).collect();
    // 32 bands find nearly every pair from 0.7 up; a lower threshold needs more.
    let bands = |sketch: &MinHash<u64, 128>| match threshold {
        0.7.. => sketch.band_hashes::<32>().to_vec(),
        _ => sketch.band_hashes::<64>().to_vec(),
    };
    let mut buckets: FxHashMap<(usize, u64), Vec<usize>> = FxHashMap::default();
    let mut families = Groups::new(texts.len());
    let mut links = Vec::new();
    for (text, sketch) in sketches.iter().enumerate().filter(|(text, _)| !texts[*text].hashes.is_empty()) {
        let mut compared = FxHashSet::default();
        for band in bands(sketch).into_iter().enumerate() {
            let bucket = buckets.entry(band).or_default();
            for &other in bucket.iter() {
                let worth_comparing = !families.together(text, other)
                    && compared.insert(other)
                    && sketch.estimate_jaccard_index(&sketches[other]) >= threshold - 0.25;
                let similarity = if worth_comparing { texts[text].jaccard(&texts[other]) } else { continue };
                if similarity >= threshold {
                    families.join(text, other);
                    links.push((other, text, similarity));
                }
            }
            // A few members stand for a family, or its buckets would grow with it.
            if bucket.iter().filter(|other| families.together(text, **other)).count() < 4 {
                bucket.push(text);
            }
        }
    }
    links
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbered(range: std::ops::Range<u32>) -> Shingles {
        Shingles::of(&[&range.map(|number| format!("word{number} ")).collect::<String>()])
    }

    #[test]
    fn exact_jaccard_decides() {
        let texts = [numbered(0..1004), numbered(80..1084), numbered(2000..3004), numbered(2082..3086)];
        assert_eq!(links(&texts, 0.85), [(0, 1, 920.0 / 1080.0)]);
    }

    #[test]
    fn empty_texts_are_not_copies() {
        assert_eq!(links(&[Shingles::of(&[""]), Shingles::of(&[" "])], 0.85), []);
    }
}
