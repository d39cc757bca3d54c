use std::fmt::Write as _;
use std::io::{Cursor, Write as _};

use serde_json::json;
use workstead_documents::Kind;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::Project;

const SCHEMAS: &str = "http://schemas.openxmlformats.org";

/// A page for each text. An empty one gets a drawing, as a scan has.
fn pdf(pages: &[impl AsRef<str>]) -> Vec<u8> {
    let kids: Vec<_> = (0..pages.len()).map(|index| format!("{} 0 R", 4 + 2 * index)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".into(),
        format!("<</Type/Pages/Count {}/Kids[{}]>>", pages.len(), kids.join(" ")),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".into(),
    ];
    for page in pages {
        let lines: Vec<_> = page.as_ref().lines().map(|line| format!("({line})'")).collect();
        let stream = format!("0 0 9 9 re f BT /F 10 Tf 12 TL 20 9000 Td {} ET", lines.join(" "));
        objects.push(format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 2000 9100]/Resources<</Font<</F 3 0 R>>>>/Contents {} 0 R>>",
            objects.len() + 2
        ));
        objects.push(format!("<</Length {}>>\nstream\n{stream}\nendstream", stream.len()));
    }
    let (mut file, mut table) = (String::from("%PDF-1.4\n"), String::from("0000000000 65535 f \n"));
    for (object, number) in objects.iter().zip(1..) {
        writeln!(table, "{:010} 00000 n ", file.len()).unwrap();
        writeln!(file, "{number} 0 obj\n{object}\nendobj").unwrap();
    }
    let (size, start) = (objects.len() + 1, file.len());
    format!("{file}xref\n0 {size}\n{table}trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF")
        .into()
}

fn relationships(targets: &[(&str, &str)]) -> String {
    let all = targets.iter().map(|(kind, target)| {
        format!(r#"<Relationship Id="{target}" Type="{SCHEMAS}/officeDocument/2006/relationships/{kind}" Target="{target}"/>"#)
    });
    let all = all.collect::<Vec<_>>().concat();
    format!(r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{all}</Relationships>"#)
}

/// The first part is the main one.
fn package(parts: &[(&str, String)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let index = ("_rels/.rels", relationships(&[("officeDocument", parts[0].0)]));
    for (name, xml) in parts.iter().chain([&index]) {
        zip.start_file(*name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))
            .unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn word(paragraphs: [&str; 3]) -> Vec<u8> {
    let body = paragraphs.map(|text| format!("<w:p><w:r><w:t>{text}</w:t></w:r></w:p>")).concat();
    let xml = format!(
        r#"<w:document xmlns:w="{SCHEMAS}/wordprocessingml/2006/main"><w:body>{body}</w:body></w:document>"#
    );
    package(&[("word/document.xml", xml)])
}

/// The sheets Staff and Budget, with one cell each.
fn excel([staff, budget]: [&str; 2]) -> Vec<u8> {
    let sheet = |text| {
        format!(
            r#"<worksheet><sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>{text}</t></is></c></row></sheetData></worksheet>"#
        )
    };
    let workbook = format!(
        r#"<workbook xmlns:r="{SCHEMAS}/officeDocument/2006/relationships"><sheets>
        <sheet name="Staff" sheetId="1" r:id="worksheets/1.xml"/><sheet name="Budget" sheetId="2" r:id="worksheets/2.xml"/>
        </sheets></workbook>"#
    );
    let sheets = relationships(&[("worksheet", "worksheets/1.xml"), ("worksheet", "worksheets/2.xml")]);
    package(&[
        ("xl/workbook.xml", workbook),
        ("xl/_rels/workbook.xml.rels", sheets),
        ("xl/worksheets/1.xml", sheet(staff)),
        ("xl/worksheets/2.xml", sheet(budget)),
    ])
}

#[tokio::test]
async fn a_pdf_is_read_by_page_range_with_page_numbers() {
    let project = Project::with(&[("plain.txt", "a")]);
    project.put("a.pdf", pdf(&["one", "two\nmore", "three"]));
    let read = async |pages| project.ok("read", json!({"path": "a.pdf", "pages": pages})).await;
    let tail = "[Page 2 of 3]\n1\ttwo\n2\tmore\n[Page 3 of 3]\n1\tthree\n";
    for pages in ["2-3", "2-", " 2 - 99"] {
        assert_eq!(read(json!(pages)).await, tail);
    }
    assert_eq!(read(json!(1)).await, "[Page 1 of 3]\n1\tone\n");
    assert_eq!(read(json!(null)).await, format!("[Page 1 of 3]\n1\tone\n{tail}"));
    for pages in ["0", "4", "3-2", "1,3", "last"] {
        project.refused("read", json!({"path": "a.pdf", "pages": pages}), "has pages 1-3").await;
    }
    project.refused("read", json!({"path": "plain.txt", "pages": "2"}), "is not a PDF").await;
}

#[tokio::test]
async fn a_long_pdf_says_how_to_get_the_rest() {
    let project = Project::new();
    let lines = |count| format!("{}\n", "word ".repeat(40)).repeat(count);
    project.put("a.pdf", pdf(&[lines(150), lines(150), lines(300), "end".into()]));
    let text = project.ok("read", json!({"path": "a.pdf"})).await;
    assert!(text.ends_with("continue with pages=\"2-4\".]") && !text.contains("[Page 2"));

    let text = project.ok("read", json!({"path": "a.pdf", "pages": "3-4"})).await;
    assert!(text.len() < 51_000 && text.ends_with("[That offset goes with pages=\"3-4\".]"));
    let text = project.ok("read", json!({"path": "a.pdf", "pages": "3-4", "offset": 300})).await;
    assert!(
        text.starts_with("[Page 3 of 4]\n300\tword") && text.ends_with("[Page 4 of 4]\n1\tend\n"),
        "{text}"
    );
}

#[tokio::test]
async fn scanned_pages_are_handed_over_as_a_pdf_a_few_at_a_time() {
    let project = Project::new();
    project.put("scan.pdf", pdf(&[&["", "typed"][..], &[""; 12]].concat()));
    let output = project.call("read", json!({"path": "scan.pdf"})).await;
    let note = "no text, probably a scan. Attached as a PDF for you to look at.";
    assert_eq!(
        output.text,
        format!(
            "[Page 1 of 14: {note}]\n[Page 2 of 14]\n1\ttyped\n[Pages 3-11 of 14: {note}]\n\
             [More follows: continue with pages=\"12-14\".]"
        )
    );
    let pages = |bytes| workstead_documents::text(Kind::Pdf, bytes).unwrap().sections.len();
    let attached: Vec<_> =
        output.images.iter().map(|image| (&*image.media_type, pages(&image.bytes))).collect();
    assert_eq!(attached, [("application/pdf", 1), ("application/pdf", 9)]);
}

#[tokio::test]
async fn grep_names_the_page_or_sheet_and_a_line_that_read_can_start_at() {
    let project = Project::with(&[("broken.pdf", "%PDF-1.4 and no more"), ("export.xls", "rent,1")]);
    project.put("a.pdf", pdf(&["one", "two\nthe rent", ""]));
    project.put("b.docx", word(["Lease", "The rent is due", "Signed"]));
    project.put("c.xlsx", excel(["Ada", "rent"]));
    let found = project.ok("grep", json!({"pattern": "rent"})).await;
    let [page, scan, paragraph, broken, cell, export] = found.lines().collect::<Vec<_>>()[..] else {
        panic!("{found}")
    };
    assert_eq!([page, export], ["a.pdf:page 2:2:the rent", "export.xls:1:rent,1"]);
    assert!(scan.starts_with("[a.pdf: no text to search on 1 of its pages"), "{scan}");
    assert!(broken.starts_with("[broken.pdf: The file is damaged"), "{broken}");

    for (hit, path, label) in [(paragraph, "b.docx", ":"), (cell, "c.xlsx", ":sheet Budget:")] {
        let (line, text) = hit.strip_prefix(&[path, label].concat()).unwrap().split_once(':').unwrap();
        let read = project.ok("read", json!({"path": path, "offset": line, "limit": 1})).await;
        assert!(read.starts_with(&format!("{line}\t{text}\n")), "{hit}: {read}");
    }
    assert!(project.ok("read", json!({"path": "c.xlsx"})).await.starts_with("1\t[sheet Staff]\n"));
}

#[tokio::test]
async fn a_document_is_neither_edited_nor_replaced_by_its_text() {
    let project = Project::new();
    for (path, bytes, kind) in [
        ("a.pdf", pdf(&["rent"]), "is a PDF"),
        ("b.docx", word(["rent", "", ""]), "is a Word file"),
        ("c.xlsx", excel(["rent", ""]), "is a spreadsheet"),
    ] {
        project.put(path, &bytes);
        project.refused("edit", json!({"path": path, "old_string": "rent", "new_string": "x"}), kind).await;
        project.refused("write", json!({"path": path, "content": "rent"}), "is a document").await;
        assert_eq!(project.get(path), bytes);
    }
}
