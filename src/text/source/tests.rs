use super::*;

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn encodings_are_told_apart() {
    let cases = [
        (b"caf\xC3\xA9\r\n".to_vec(), Encoding::Utf8, "café\n"),
        (b"\xEF\xBB\xBFa\rb".to_vec(), Encoding::Utf8Bom, "a\nb"),
        (b"\x93caf\xE9\x94".to_vec(), Encoding::Windows1252, "“café”"),
        (b"\xC3\xA9\xC3\xA9 \xFF".to_vec(), Encoding::Utf8, "éé \u{fffd}"),
        (b"a stray\0 byte\n".to_vec(), Encoding::Utf8, "a stray\0 byte\n"),
        (utf16("\u{feff}日本\r\n", u16::to_le_bytes), Encoding::Utf16Le, "日本\n"),
        (utf16("\u{feff}🚀", u16::to_be_bytes), Encoding::Utf16Be, "🚀"),
        (utf16("---\n日本", u16::to_le_bytes), Encoding::Utf16Le, "---\n日本"),
        (utf16("説明です\nname\n", u16::to_be_bytes), Encoding::Utf16Be, "説明です\nname\n"),
        (Vec::new(), Encoding::Utf8, ""),
    ];
    for (bytes, encoding, text) in cases {
        let source = Source::new(bytes.clone());
        assert_eq!((source.encoding(), source.text(), source.bytes()), (encoding, text, &bytes[..]));
        assert_eq!(decode(&bytes), text);
        assert_eq!(source.splice(&[]).unwrap(), bytes);
    }
}

#[test]
fn lines_count_from_one() {
    let source = Source::new(b"ab\r\n\r\ncd".to_vec());
    assert_eq!([0, 2, 3, 4, 6].map(|offset| source.line_of(offset)), [1, 1, 2, 3, 3]);
    assert_eq!([1, 2, 3, 4].map(|line| source.line_range(line)), [0..2, 3..3, 4..6, 6..6]);
}

#[test]
fn splice_keeps_other_bytes_and_uses_the_local_line_ending() {
    let source = Source::new(b"\xEF\xBB\xBFa\r\nb\n\xFFc\r\n".to_vec());
    let spliced = source.splice(&[(2..3, "x\ny"), (0..1, "é\né")]).unwrap();
    assert_eq!(spliced, b"\xEF\xBB\xBF\xC3\xA9\r\n\xC3\xA9\r\nx\ny\n\xFFc\r\n");
}

#[test]
fn splice_refuses_what_it_cannot_do_exactly() {
    let error =
        |bytes: &[u8], edits: &[_]| Source::new(bytes.to_vec()).splice(edits).unwrap_err().to_string();
    assert!(error(b"abcd", &[(0..2, "x"), (1..3, "y")]).contains("overlap"));
    assert!(error(b"abcd", &[(2..9, "x")]).contains("does not fit"));
    assert!(error("é".as_bytes(), &[(0..1, "x")]).contains("does not fit"));
    assert!(error(b"caf\xE9", &[(0..1, "日")]).contains("save it as UTF-8"));
    assert!(error(b"a\rb\n", &[(2..3, "")]).contains("line ending"));
}

#[test]
fn masked_text_keeps_its_offsets() {
    let source = Source::new(b"db://app:k9Zq2wLx@host\r\nnext".to_vec());
    assert_eq!(source.masked(), "db://app:********@host\nnext");
}
