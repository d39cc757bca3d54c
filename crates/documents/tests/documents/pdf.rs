//! PDF files.

use std::fmt::Write;

use workstead_documents::{Error, Kind, MAX_EXCERPT_BYTES, MAX_EXCERPT_PAGES, pdf_pages, text};

use crate::{labels, texts};

const FONTS: &str = "/Font <<
    /Latin << /Type /Font /Subtype /Type1 /BaseFont /Helvetica
        /Encoding << /BaseEncoding /WinAnsiEncoding /Differences [1 /fi /acutecomb /g77] >> >>
    /Chinese << /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H /DescendantFonts [
        << /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light /FontDescriptor << /Flags 6 >>
            /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >> >> ] >> >>";

/// A file with a page for each of these content streams.
pub fn pdf(pages: &[&str]) -> Vec<u8> {
    file(pages, &[], "")
}

/// A page draws the forms as `/X0 Do`, `/X1 Do` and so on.
pub fn file(pages: &[&str], forms: &[String], trailer: &str) -> Vec<u8> {
    let stream = |entries: &str, data: &str| {
        format!("<< {entries} /Length {} >>\nstream\n{data}\nendstream", data.len())
    };
    let names: Vec<_> = (0..forms.len()).map(|index| format!("/X{index} {} 0 R", index + 4)).collect();
    let first = forms.len() + 4;
    let kids: Vec<_> = (0..pages.len()).map(|index| format!("{} 0 R", first + 2 * index)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!(
            "<< /Type /Pages /Kids [{}] /Count {} /MediaBox [0 0 600 800] >>",
            kids.join(" "),
            kids.len()
        ),
        format!("<< {FONTS} /XObject << {} >> >>", names.join(" ")),
    ];
    objects
        .extend(forms.iter().map(|form| stream("/Subtype /Form /BBox [0 0 600 800] /Resources 3 0 R", form)));
    for page in pages {
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /Resources 3 0 R /Contents {} 0 R >>",
            objects.len() + 2
        ));
        objects.push(stream("", page));
    }
    let (mut body, mut table) = ("%PDF-1.7\n".to_owned(), String::new());
    for (index, object) in objects.iter().enumerate() {
        writeln!(table, "{:010} 00000 n ", body.len()).unwrap();
        writeln!(body, "{} 0 obj\n{object}\nendobj", index + 1).unwrap();
    }
    let (size, start) = (objects.len() + 1, body.len());
    let trailer = format!("trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{start}\n%%EOF");
    format!("{body}xref\n0 {size}\n0000000000 65535 f \n{table}{trailer}").into_bytes()
}

pub fn at(x: u32, y: u32, words: &str) -> String {
    format!("BT /Latin 10 Tf {x} {y} Td ({words}) Tj ET\n")
}

fn page(content: &str) -> String {
    texts(Kind::Pdf, &pdf(&[content])).remove(0)
}

#[test]
fn each_page_is_a_section_and_one_with_nothing_to_read_is_empty() {
    let scan = "BI /W 1 /H 1 /BPC 8 /CS /G ID a EI";
    let bytes = pdf(&[&at(72, 700, "One"), scan, &at(72, 700, r"\003\003\003"), &at(72, 700, "Four")]);
    assert_eq!(texts(Kind::Pdf, &bytes), ["One", "", "", "Four"]);
    assert_eq!(labels(Kind::Pdf, &bytes), ["page 1", "page 2", "page 3", "page 4"]);
}

#[test]
fn columns_are_read_in_turn_and_a_footer_last() {
    let drawn = [(300, 30, "Footer"), (72, 700, "Left 1"), (72, 688, "Left 2"), (72, 650, "Left 3")];
    let later = [(320, 700, "Right 1"), (320, 688, "Right 2"), (72, 760, "Title")];
    let content: String = drawn.into_iter().chain(later).map(|(x, y, words)| at(x, y, words)).collect();
    assert_eq!(page(&content), "Title\n\nLeft 1\nLeft 2\n\nLeft 3\n\nRight 1\nRight 2\n\nFooter");
}

#[test]
fn gaps_make_words_and_cells() {
    let kerned = "BT /Latin 10 Tf 72 700 Td [(T) 80 (e) -30 (a) -300 (pot) -5000 (m)] TJ 4 Ts (2) Tj ET";
    assert_eq!(page(kerned), "Tea pot\tm2");
    assert_eq!(page("BT /Latin 10 Tf 0 1 -1 0 100 100 Tm (On its) Tj 0 -12 Td (side) Tj ET"), "On its\nside");
    assert_eq!(page(&at(72, 700, "Bold").repeat(2)), "Bold");
    // The text that OCR lays over a scan is invisible.
    assert_eq!(page(&format!("3 Tr {}", at(72, 700, "Scanned"))), "Scanned");
}

#[test]
fn text_is_as_one_would_type_it() {
    assert_eq!(page(&at(72, 700, r"\001ne caf\351 cafe\002")), "fine café café");
    assert_eq!(page("BT /Chinese 10 Tf 72 700 Td <4E2D6587> Tj ET"), "中文");
    let standing_for =
        |utf16| format!("/Span << /ActualText <FEFF{utf16}> >> BDC {} EMC", at(72, 700, "xyz"));
    assert_eq!(page(&standing_for("2F47672C")), "日本");
    assert_eq!(page(&standing_for("05DD05D505DC05E9")), "שלום");
}

#[test]
fn a_password_is_named() {
    let key = "ab".repeat(32);
    let trailer =
        format!("/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -1 /O <{key}> /U <{key}> >>");
    assert_eq!(text(Kind::Pdf, &file(&[""], &[], &trailer)), Err(Error::PasswordProtected));
}

#[test]
fn an_excerpt_holds_just_its_pages() {
    let pages: Vec<_> = (1..=MAX_EXCERPT_PAGES + 1).map(|number| at(72, 700, &number.to_string())).collect();
    let bytes = pdf(&pages.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(texts(Kind::Pdf, &pdf_pages(&bytes, 2..=3).unwrap()), ["2", "3"]);
    assert_eq!(texts(Kind::Pdf, &pdf_pages(&bytes, 2..=usize::MAX).unwrap()).len(), MAX_EXCERPT_PAGES);
    assert_eq!(pdf_pages(&bytes, 1..=99), Err(Error::ExcerptTooLarge));
    assert_eq!(pdf_pages(&bytes, 98..=99), Err(Error::NoSuchPages { count: pages.len() }));

    let heavy = file(&["/X0 Do"], &[" ".repeat(MAX_EXCERPT_BYTES)], "");
    assert_eq!(pdf_pages(&heavy, 1..=1), Err(Error::ExcerptTooLarge));
}
