//! Telling a file's encoding, and converting to and from it one character at a time.

use anyhow::{Context, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    Utf8Bom,
    Utf16Le,
    Utf16Be,
    /// The best guess for a file that is not UTF-8.
    Windows1252,
}

/// Bytes 0x80 to 0x9F; all others are their own code point.
const WINDOWS_1252: [char; 32] = [
    '€', '\u{81}', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '\u{8d}', 'Ž', '\u{8f}', '\u{90}',
    '‘', '’', '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', '\u{9d}', 'ž', 'Ÿ',
];

impl Encoding {
    /// The encoding, and the length of its byte-order mark.
    pub(super) fn detect(bytes: &[u8]) -> (Self, usize) {
        match bytes {
            [0xEF, 0xBB, 0xBF, ..] => (Self::Utf8Bom, 3),
            [0xFF, 0xFE, ..] => (Self::Utf16Le, 2),
            [0xFE, 0xFF, ..] => (Self::Utf16Be, 2),
            _ => (Self::guess(bytes), 0),
        }
    }

    fn guess(bytes: &[u8]) -> Self {
        let valid = str::from_utf8(bytes).is_ok();
        let sample = &bytes[..bytes.len().min(4096)];
        if memchr::memchr(0, sample).is_some()
            && let Some(wide) = [Self::Utf16Le, Self::Utf16Be].into_iter().find(|e| e.fits(sample, valid))
        {
            return wide;
        }
        if valid {
            return Self::Utf8;
        }
        let (mut good, mut bad) = (0, 0);
        for chunk in bytes.utf8_chunks() {
            good += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
            bad += usize::from(!chunk.invalid().is_empty());
        }
        if good >= bad { Self::Utf8 } else { Self::Windows1252 }
    }

    /// Whether bytes with no byte-order mark read as text in this UTF-16 order.
    fn fits(self, sample: &[u8], valid_utf8: bool) -> bool {
        let units: Vec<u16> = self.units(sample).collect();
        let ascii = |unit: &u16| matches!(unit, 9 | 10 | 13 | 0x20..0x7F);
        let count = units.iter().filter(|unit| ascii(unit)).count();
        let swapped = units.iter().filter(|unit| ascii(&unit.swap_bytes())).count();
        let starts_ascii = units.iter().take(3).all(ascii);
        !units.contains(&0)
            && count >= 2
            && (starts_ascii || count > swapped * 2 && (!valid_utf8 || count * 4 >= units.len()))
    }

    fn units(self, bytes: &[u8]) -> impl Iterator<Item = u16> {
        let read = if self == Self::Utf16Be { u16::from_be_bytes } else { u16::from_le_bytes };
        bytes.as_chunks().0.iter().map(move |pair| read(*pair))
    }

    /// Calls `visit` with each character and the number of bytes it takes. Bad bytes are U+FFFD.
    pub(super) fn decode(self, bytes: &[u8], mut visit: impl FnMut(char, usize)) {
        const BAD: char = char::REPLACEMENT_CHARACTER;
        match self {
            Self::Utf8 | Self::Utf8Bom => {
                for chunk in bytes.utf8_chunks() {
                    chunk.valid().chars().for_each(|c| visit(c, c.len_utf8()));
                    if !chunk.invalid().is_empty() {
                        visit(BAD, chunk.invalid().len());
                    }
                }
            }
            Self::Utf16Le | Self::Utf16Be => {
                for c in char::decode_utf16(self.units(bytes)).map(|c| c.unwrap_or(BAD)) {
                    visit(c, c.len_utf16() * 2);
                }
                if bytes.len() % 2 == 1 {
                    visit(BAD, 1);
                }
            }
            Self::Windows1252 => {
                for &byte in bytes {
                    let special = WINDOWS_1252.get(usize::from(byte.wrapping_sub(0x80)));
                    visit(special.copied().unwrap_or(char::from(byte)), 1);
                }
            }
        }
    }

    pub(super) fn encode(self, text: &str, out: &mut Vec<u8>) -> Result<()> {
        match self {
            Self::Utf8 | Self::Utf8Bom => out.extend(text.as_bytes()),
            Self::Utf16Le => out.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
            Self::Utf16Be => out.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
            Self::Windows1252 => {
                for c in text.chars() {
                    let special = (0x80..).zip(WINDOWS_1252).find(|(_, special)| *special == c);
                    let own = u8::try_from(c).ok().filter(|byte| !(0x80..0xA0).contains(byte));
                    out.push(own.or(special.map(|(byte, _)| byte)).with_context(|| {
                        format!("the file is Windows-1252, which has no {c:?}; save it as UTF-8 first")
                    })?);
                }
            }
        }
        Ok(())
    }
}
