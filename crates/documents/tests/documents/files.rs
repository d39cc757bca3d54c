//! What holds for every kind of file.

use std::sync::Arc;

use workstead_documents::{Error, Kind, MAX_BYTES, text};

use crate::{compound, package, pdf, word};

#[test]
fn a_name_and_the_first_bytes_give_the_kind() {
    let zip = b"PK\x03\x04".as_slice();
    for (name, head, kind) in [
        ("Résumé.PDF", b"\r\n%PDF-1.7".as_slice(), Some(Kind::Pdf)),
        ("download", b"%PDF-1.7", Some(Kind::Pdf)),
        ("cut.pdf", b"\0\0", Some(Kind::Pdf)),
        ("a/b.Docx", zip, Some(Kind::Word)),
        ("old.doc", b"\xD0\xCF\x11\xE0", Some(Kind::Word)),
        ("b.xlsm", zip, Some(Kind::Excel)),
        ("b.ods", b"", Some(Kind::Excel)),
        ("a/~$b.docx", b"\x05Alice\0", None),
        ("export.xls", b"a\tb\r\n1\t2", None),
        ("export.xls", b"\xFF\xFEa\0", None),
        ("notes.md", b"A PDF starts with %PDF-", None),
        ("a.docx/b", zip, None),
        ("b.zip", zip, None),
    ] {
        assert_eq!(Kind::of(name, head), kind, "{name}");
    }
}

#[test]
fn errors_name_the_cause() {
    let whole = word::docx("", &[]);
    for kind in [Kind::Pdf, Kind::Word, Kind::Excel] {
        for bytes in [&[][..], &[7; 2000], &whole[..whole.len() / 2], &package(&[("a.txt", "a")])] {
            assert_eq!(text(kind, bytes), Err(Error::Damaged), "{kind:?}");
        }
        assert_eq!(text(kind, &vec![0; MAX_BYTES + 1]), Err(Error::TooLarge));
    }
    assert_eq!(text(Kind::Excel, &whole), Err(Error::Damaged));
    assert_eq!(text(Kind::Word, &compound("WordDocument", b"")), Err(Error::OldWord));
    for kind in [Kind::Word, Kind::Excel] {
        assert_eq!(text(kind, &compound("EncryptedPackage", b"")), Err(Error::PasswordProtected));
    }
}

#[test]
fn text_is_remembered_by_content_until_other_text_needs_the_room() {
    let read = |word| text(Kind::Pdf, &pdf::pdf(&[&pdf::at(72, 700, word)])).unwrap();
    let first = read("kept");
    assert_eq!(read("kelp").sections[0].text, "kelp");
    assert!(Arc::ptr_eq(&first, &read("kept")));

    let label = format!(r#"<table name="{}"/>"#, "a".repeat(17 << 20));
    text(Kind::Excel, &crate::excel::ods(&label)).unwrap();
    let again = read("kept");
    assert!(first == again && !Arc::ptr_eq(&first, &again));
}
