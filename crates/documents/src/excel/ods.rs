//! `.ods` files. calamine reads them only into ranges, which hold every empty cell between the used ones.

use roxmltree::Node;

use super::sheet::{Sheet, number};
use crate::package::{Element, Package, parse};
use crate::{Error, Section};

/// None if the package is of another format.
pub(super) fn sections(package: &mut Package<'_>) -> Result<Option<Vec<Section>>, Error> {
    if package.part("META-INF/manifest.xml")?.is_some_and(|manifest| manifest.contains("encryption-data")) {
        return Err(Error::PasswordProtected);
    }
    let Some(content) = package.part("content.xml")? else { return Ok(None) };
    let content = parse(&content)?;
    let workbook = content.root_element().child("body").and_then(|body| body.child("spreadsheet"));
    workbook.ok_or(Error::Damaged)?.all("table").map(section).collect::<Result<_, _>>().map(Some)
}

fn section(table: Node<'_, '_>) -> Result<Section, Error> {
    let mut sheet = Sheet::default();
    let rows = table.descendants().filter(|node| node.name() == "table-row");
    for (row, indices) in places(rows, "number-rows-repeated") {
        let cells = row.children().filter(|node| node.name().ends_with("table-cell"));
        let cells = places(cells, "number-columns-repeated").map(|(cell, columns)| (value(cell), columns));
        let used: Vec<_> = cells.filter(|(text, _)| !text.trim().is_empty()).collect();
        for index in indices.take_while(|_| !used.is_empty()) {
            for (text, columns) in &used {
                columns.clone().try_for_each(|column| sheet.add(index, column, text))?;
            }
        }
    }
    Ok(sheet.named(table.get("name").unwrap_or_default()))
}

/// Each row or cell with the places that it fills. One element stands for any number of equal ones.
fn places<'a, 'x: 'a>(
    nodes: impl Iterator<Item = Node<'a, 'x>>,
    repeats: &'static str,
) -> impl Iterator<Item = (Node<'a, 'x>, std::ops::Range<usize>)> {
    nodes.scan(0, move |next, node| {
        let start = *next;
        *next += node
            .get(repeats)
            .and_then(|count| count.parse::<u32>().ok())
            .map_or(1, |count| count.max(1) as usize);
        Some((node, start..*next))
    })
}

fn value(cell: Node<'_, '_>) -> String {
    let typed = match cell.get("value-type") {
        Some("float" | "percentage" | "currency") => {
            cell.get("value").and_then(|text| text.parse().ok()).map(number)
        }
        Some("date") => cell.get("date-value").map(|date| date.trim_end_matches("T00:00:00").to_owned()),
        Some("boolean") => cell.get("boolean-value").map(str::to_uppercase),
        _ => None,
    };
    typed.unwrap_or_else(|| {
        let nodes = cell.all("p").flat_map(|paragraph| paragraph.descendants());
        let pieces = nodes.filter_map(|node| match node.name() {
            "p" | "s" | "tab" | "line-break" => Some(" "),
            _ => node.text().filter(|_| node.is_text()),
        });
        pieces.collect()
    })
}
