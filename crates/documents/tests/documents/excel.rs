//! Spreadsheets.

use rust_xlsxwriter::{Chart, ChartType, Format, Formula, Workbook};
use workstead_documents::{Error, Kind, text};

use crate::{compound, labels, package, texts};

pub fn ods(tables: &str) -> Vec<u8> {
    package(&[("content.xml", &format!("<root><body><spreadsheet>{tables}</spreadsheet></body></root>"))])
}

#[test]
fn values_read_as_they_are_shown() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().set_name("Büdget").unwrap();
    sheet.write_row(0, 0, ["Cafe\u{301}\n中文", "", "a|b"]).unwrap().write(0, 3, true).unwrap();
    sheet.write_row(2, 1, [0.1 + 0.2, 1200.0, -1e-12, 123_456_789_012_345.0]).unwrap();
    let moments = [
        (45351.0, "d/m/yy"),
        (45351.75, "d/m/yy h:mm"),
        (0.5625, "h:mm"),
        (1.25, "[h]:mm"),
        (-3.0, "d/m/yy"),
    ];
    for (column, (days, format)) in (0..).zip(moments) {
        sheet.write_with_format(3, column, days, &Format::new().set_num_format(format)).unwrap();
    }
    sheet.write(4, 0, Formula::new("=C3*2").set_result("2400")).unwrap();
    sheet.write(4, 1, Formula::new("=1/0").set_result("#DIV/0!")).unwrap();
    let mut chart = Chart::new(ChartType::Bar);
    chart.add_series().set_values("Büdget!$B$3:$C$3");
    workbook.add_chartsheet().insert_chart(0, 0, &chart).unwrap();
    let bytes = workbook.save_to_buffer().unwrap();

    let lines = [
        r"1: Café 中文 |  | a\|b | TRUE",
        "3:  | 0.3 | 1200 | -1e-12 | 123456789012345",
        "4: 2024-02-29 | 2024-02-29T18:00:00 | 13:30:00 | 30:00:00 | -3",
        "5: 2400 | #DIV/0!",
    ];
    assert_eq!(texts(Kind::Excel, &bytes), [&lines.join("\n"), ""]);
    assert_eq!(labels(Kind::Excel, &bytes), ["sheet Büdget", "sheet Chart1"]);
}

#[test]
fn a_formula_that_was_never_calculated_is_shown_itself() {
    let relation = |role, path| {
        let role = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{role}");
        format!(r#"<Relationships><Relationship Id="a" Type="{role}" Target="{path}"/></Relationships>"#)
    };
    // The second was calculated, and gave empty text.
    let cells = r#"<c r="A1"><f>1+2</f><v/></c><c r="B1" t="str"><f>T(1)</f><v></v></c>"#;
    let bytes = package(&[
        ("_rels/.rels", &relation("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", &relation("worksheet", "worksheets/a.xml")),
        ("xl/workbook.xml", r#"<workbook><sheets><sheet name="A" r:id="a"/></sheets></workbook>"#),
        ("xl/worksheets/a.xml", &format!("<worksheet><sheetData><row>{cells}</row></sheetData></worksheet>")),
    ]);
    assert_eq!(texts(Kind::Excel, &bytes), ["1: =1+2"]);
}

#[test]
fn a_sparse_sheet_costs_only_its_cells() {
    let expected = ["1: first\n1048576: [XFD] last"];
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "first").unwrap().write(1_048_575, 16_383, "last").unwrap();
    assert_eq!(texts(Kind::Excel, &workbook.save_to_buffer().unwrap()), expected);

    let table = r#"<table>
        <table-row><table-cell><p>first</p></table-cell></table-row>
        <table-row number-rows-repeated="1048574"><table-cell number-columns-repeated="16384"/></table-row>
        <table-row><table-cell number-columns-repeated="16383"/><table-cell><p>last</p></table-cell></table-row>
    </table>"#;
    assert_eq!(texts(Kind::Excel, &ods(table)), expected);
}

#[test]
fn ods_has_typed_and_repeated_cells() {
    let table = |rows| {
        ods(&format!(
            r#"<table><table-row number-rows-repeated="{rows}">
                <table-cell value-type="currency" value="0.30000000000000004"><p>0,30 €</p></table-cell>
                <covered-table-cell/>
                <table-cell value-type="date" date-value="2024-02-29" number-columns-repeated="2"/>
                <table-cell><annotation><p>aside</p></annotation><p>a<s/><span>b</span></p><p>c</p></table-cell>
            </table-row></table>"#
        ))
    };
    let row = "0.3 |  | 2024-02-29 | 2024-02-29 | a b c";
    assert_eq!(texts(Kind::Excel, &table(2)), [format!("1: {row}\n2: {row}")]);

    let cell =
        format!(r#"<table-cell number-columns-repeated="99999999"><p>{}</p></table-cell>"#, "a".repeat(999));
    assert_eq!(
        text(Kind::Excel, &ods(&format!("<table><table-row>{cell}</table-row></table>"))),
        Err(Error::TooMuchText)
    );
    let locked = package(&[("META-INF/manifest.xml", "<manifest:encryption-data/>")]);
    assert_eq!(text(Kind::Excel, &locked), Err(Error::PasswordProtected));
}

#[test]
fn the_old_format_is_read() {
    let record = |kind: u16, data: &[u8]| {
        [&kind.to_le_bytes(), &[u8::try_from(data.len()).unwrap(), 0], data].concat()
    };
    let (begin, end) = (|part| record(0x809, &[0, 6, part, 0, 0, 0, 0, 0]), record(0x0A, &[]));
    // The sheet's entry starts with the place of its records.
    let workbook = [begin(5), record(0x85, b"\x1F\0\0\0\0\0\x03\0Old"), end.clone()].concat();
    let number = record(0x203, &[[2, 0, 1, 0, 0, 0].as_slice(), &(0.1_f64 + 0.2).to_le_bytes()].concat());
    let bytes = compound("Workbook", &[workbook, begin(0x10), number, end].concat());
    assert_eq!(
        (labels(Kind::Excel, &bytes), texts(Kind::Excel, &bytes)),
        (vec!["sheet Old".into()], vec!["3:  | 0.3".into()])
    );
}
