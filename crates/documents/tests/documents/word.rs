//! Word files.

use workstead_documents::Kind;

use crate::{package, texts};

const LINK: &str = r#"<Relationship Id="link" Type="x/hyperlink" Target="https://example.com/"/>"#;

/// A file with this body, and other parts by their roles.
pub fn docx(body: &str, others: &[(&str, &str)]) -> Vec<u8> {
    let relation = |role, path| format!(r#"<Relationship Id="{role}" Type="x/{role}" Target="{path}"/>"#);
    let root = |xml: &str| format!("\u{FEFF}<root xmlns='word' xmlns:w='word'>{xml}</root>");
    let relations: String = others.iter().map(|(role, _)| relation(*role, *role)).collect();
    let mut parts = vec![
        ("_rels/.rels".to_owned(), root(&relation("officeDocument", "/word/document2.xml"))),
        ("word/_rels/document2.xml.rels".to_owned(), root(&(relations + LINK))),
        ("word/document2.xml".to_owned(), root(&format!("<body>{body}</body>"))),
    ];
    parts.extend(others.iter().map(|(role, xml)| (format!("word/{role}"), root(xml))));
    package(&parts.iter().map(|(path, xml)| (path.as_str(), xml.as_str())).collect::<Vec<_>>())
}

fn read(body: &str, others: &[(&str, &str)]) -> String {
    let [text] = texts(Kind::Word, &docx(body, others)).try_into().unwrap();
    text
}

fn paragraph(properties: &str, text: &str) -> String {
    format!("<p><pPr>{properties}</pPr><r><t>{text}</t></r></p>")
}

#[test]
fn headings_are_known_in_any_language_and_through_other_styles() {
    let styles = r#"
        <style w:styleId="berschrift2"><name w:val="heading 2"/></style>
        <style w:styleId="Own"><basedOn w:val="berschrift2"/></style>
        <style w:styleId="Plain"><basedOn w:val="Own"/><pPr><outlineLvl w:val="9"/></pPr></style>
        <style w:styleId="Loop"><basedOn w:val="Loop"/></style>"#;
    let body = ["berschrift2", "Own", "Plain", "Loop"]
        .map(|id| paragraph(&format!(r#"<pStyle w:val="{id}"/>"#), id));
    assert_eq!(read(&body.concat(), &[("styles", styles)]), "## berschrift2\n## Own\nPlain\nLoop");
}

#[test]
fn list_items_have_the_numbers_that_word_shows() {
    let numbering = r#"
        <abstractNum w:abstractNumId="7">
            <lvl w:ilvl="0"><start w:val="4"/><numFmt w:val="upperRoman"/><lvlText w:val="%1."/></lvl>
            <lvl w:ilvl="1"><numFmt w:val="lowerLetter"/><lvlText w:val="%1(%2)"/></lvl>
            <lvl w:ilvl="2"><numFmt w:val="bullet"/><lvlText w:val="o"/></lvl>
        </abstractNum>
        <num w:numId="1"><abstractNumId w:val="7"/></num>
        <num w:numId="2">
            <abstractNumId w:val="7"/><lvlOverride w:ilvl="0"><startOverride w:val="1"/></lvlOverride>
        </num>"#;
    let body = [(1, 0), (1, 1), (1, 2), (1, 1), (1, 0), (1, 1), (2, 0), (2, 0), (0, 0), (1, 99)].map(
        |(id, depth)| {
            paragraph(&format!(r#"<numPr><ilvl w:val="{depth}"/><numId w:val="{id}"/></numPr>"#), "x")
        },
    );
    let lines = ["IV. x", "  IV(a) x", "    - x", "  IV(b) x", "V. x", "  V(a) x", "I. x", "II. x", "x", "x"];
    assert_eq!(read(&body.concat(), &[("numbering", numbering)]), lines.join("\n"));
}

#[test]
fn a_table_has_a_line_for_each_row() {
    let [a, b, c] = ["a", "b|", "中"].map(|text| paragraph("", text));
    let body = format!(
        r#"{a}<tbl>
            <tr><tc><tcPr><gridSpan w:val="2"/></tcPr>{a}{b}</tc><tc>{c}</tc></tr>
            <tr><trPr><del/></trPr><tc>{a}</tc></tr>
            <sdt><sdtContent><tr><tc><p/></tc><tc>{a}</tc><tc>{c}</tc></tr></sdtContent></sdt>
        </tbl>{c}"#
    );
    assert_eq!(read(&body, &[]), "a\n\n| a b\\| |  | 中 |\n|  | a | 中 |\n\n中");
}

#[test]
fn only_what_a_reader_sees_is_kept() {
    let boxed = format!("<txbxContent>{}</txbxContent>", paragraph("", "Boxed"));
    let body = format!(
        r#"<p><pPr><tabs><tab/></tabs></pPr>
            <r><t>Pay&#160;</t></r><del><r><delText>10</delText><tab/></r></del><ins><r><t>20</t></r></ins>
            <moveFrom><r><t>moved</t></r></moveFrom><r><instrText>PAGE</instrText><tab/></r>
            <hyperlink w:id="link"><r><t>cafe</t></r><r><t>&#x301;</t></r></hyperlink>
            <r><AlternateContent><Choice>{boxed}</Choice><Fallback>{boxed}</Fallback></AlternateContent></r>
        </p>"#
    );
    assert_eq!(read(&body, &[]), "Pay 20\tcafé (https://example.com/)\nBoxed");
}

#[test]
fn notes_and_margins_follow_the_body() {
    let body = r#"<p><r><t>Claim</t><footnoteReference w:id="5"/><commentReference w:id="5"/></r>
        <del><r><footnoteReference w:id="6"/></r></del></p>"#;
    let [source, gone, doubt, draft] = ["Source", "Gone", "Sure?", "Draft"].map(|text| paragraph("", text));
    let footnotes = format!(r#"<footnote w:id="5">{source}</footnote><footnote w:id="6">{gone}</footnote>"#);
    let comments = format!(r#"<comment w:id="5" w:author="Legal">{doubt}</comment>"#);
    assert_eq!(
        read(body, &[("footnotes", &footnotes), ("comments", &comments), ("header", &draft)]),
        "Claim[^1][^2]\n\n[^1]: Source\n[^2]: Comment by Legal: Sure?\n[header] Draft"
    );
}
