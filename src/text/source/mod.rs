//! A text file as we read it (Unicode, LF line endings), and the way back to its bytes.

mod encoding;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use anyhow::{Result, ensure};

use super::secrets;
pub(crate) use encoding::Encoding;

/// The text of a file in any supported encoding, with no byte-order mark and LF line endings.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let (encoding, bom) = Encoding::detect(bytes);
    decode_as(encoding, &bytes[bom..])
}

pub(super) fn decode_as(encoding: Encoding, bytes: &[u8]) -> String {
    let text = match encoding {
        Encoding::Utf8 | Encoding::Utf8Bom => {
            str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into_owned(), str::to_owned)
        }
        _ => {
            let mut text = String::with_capacity(bytes.len());
            encoding.decode(bytes, |c, _| text.push(c));
            text
        }
    };
    with_lf(text)
}

fn with_lf(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

#[derive(Clone, Debug)]
pub(crate) struct Source {
    text: String,
    /// The bytes on disk, when they are not those of `text`.
    raw: Option<Vec<u8>>,
    encoding: Encoding,
    bom: usize,
    /// The masked text, when there is anything to mask.
    masked: OnceLock<Option<String>>,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    pub(crate) fn new(bytes: Vec<u8>) -> Self {
        let (encoding, bom) = Encoding::detect(&bytes);
        let text = decode_as(encoding, &bytes[bom..]);
        let raw = (text.as_bytes() != bytes).then_some(bytes);
        Self { text, raw, encoding, bom, masked: OnceLock::new(), line_starts: OnceLock::new() }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// The file as it is on disk.
    pub(crate) fn bytes(&self) -> &[u8] {
        self.raw.as_deref().unwrap_or(self.text.as_bytes())
    }

    pub(crate) fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The text with secrets masked, at the same offsets.
    pub(crate) fn masked(&self) -> &str {
        let masked = self.masked.get_or_init(|| match secrets::mask(&self.text) {
            Cow::Owned(masked) => Some(masked),
            Cow::Borrowed(_) => None,
        });
        masked.as_deref().unwrap_or(&self.text)
    }

    /// The line, from 1, that holds this offset.
    pub(crate) fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// A line without its newline; past the last line, the empty range at the end of the text.
    pub(crate) fn line_range(&self, line: usize) -> Range<usize> {
        let (starts, index) = (self.line_starts(), line.saturating_sub(1));
        let start = starts.get(index).copied().unwrap_or(self.text.len());
        start..starts.get(index + 1).map_or(self.text.len(), |next| next - 1)
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let after_newlines = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
            std::iter::once(0).chain(after_newlines).collect()
        })
    }

    /// The file's bytes after these edits. Every byte outside them is kept, and new text takes the file's
    /// encoding and the ending of the line it goes on.
    pub(crate) fn splice(&self, edits: &[(Range<usize>, &str)]) -> Result<Vec<u8>> {
        let mut edits: Vec<_> = edits.iter().collect();
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        let (bytes, offsets) = (self.bytes(), self.disk_offsets());
        let (mut out, mut expected) = (bytes[..self.bom].to_vec(), String::new());
        let (mut copied, mut last_end) = (0, 0);
        for (range, new) in edits {
            ensure!(self.text.get(range.clone()).is_some(), "an edit does not fit the file's text");
            ensure!(range.start >= last_end, "two edits overlap on line {}", self.line_of(range.start));
            last_end = range.end;
            let new = with_lf((*new).to_owned());
            let (range, new) = self.narrow(range, &new);
            out.extend(&bytes[offsets[copied]..offsets[range.start]]);
            self.encoding.encode(&new.replace('\n', self.line_ending(range.start, &offsets)), &mut out)?;
            expected.extend([&self.text[copied..range.start], new]);
            copied = range.end;
        }
        out.extend(&bytes[offsets[copied]..]);
        expected.push_str(&self.text[copied..]);
        // An edit can bring a lone CR next to an LF, or two broken sequences together, or change how the encoding is guessed.
        ensure!(
            decode(&out) == expected,
            "the edit would not read back as written; save the file as UTF-8 with one kind of line ending"
        );
        Ok(out)
    }

    /// Drops the ends of an edit that change nothing, so that their bytes stay as they are.
    fn narrow<'a>(&self, range: &Range<usize>, new: &'a str) -> (Range<usize>, &'a str) {
        fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
            pairs.take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
        }
        let old = &self.text[range.clone()];
        let head = shared(old.chars().zip(new.chars()));
        let tail = shared(old[head..].chars().rev().zip(new[head..].chars().rev()));
        (range.start + head..range.end - tail, &new[head..new.len() - tail])
    }

    /// For each offset in the text, and its end, the offset on disk.
    fn disk_offsets(&self) -> Vec<usize> {
        let mut offsets = Vec::with_capacity(self.text.len() + 1);
        let (mut at, mut after_cr) = (self.bom, false);
        self.encoding.decode(&self.bytes()[self.bom..], |c, width| {
            if !(after_cr && c == '\n') {
                offsets.extend(std::iter::repeat_n(at, c.len_utf8()));
            }
            after_cr = c == '\r';
            at += width;
        });
        offsets.push(at);
        offsets
    }

    fn line_ending(&self, offset: usize, offsets: &[usize]) -> &'static str {
        let next = self.text[offset..].find('\n').map(|at| offset + at);
        let Some(newline) = next.or_else(|| self.text.rfind('\n')) else { return "\n" };
        let on_disk = &self.bytes()[offsets[newline]..offsets[newline + 1]];
        match (on_disk.contains(&b'\r'), on_disk.contains(&b'\n')) {
            (true, true) => "\r\n",
            (true, false) => "\r",
            _ => "\n",
        }
    }
}
