//! Lays results out for people.

use serde::Serialize;

/// Aligned columns, one line to a row. A column that is empty throughout takes no room.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).filter(|(_, width)| *width > 0);
        let padded = cells.map(|(cell, width)| {
            cell.replace(['\n', '\t'], " ") + &" ".repeat(width + 2 - cell.chars().count())
        });
        padded.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// A table of the items, or `none` if there are none.
pub fn listing<T, const N: usize>(items: &[T], none: &str, row: impl FnMut(&T) -> [String; N]) -> String {
    if items.is_empty() { none.into() } else { table(items.iter().map(row)) }
}

/// Labelled values, without the empty ones.
pub fn fields(fields: &[(&str, &str)]) -> String {
    let width = fields.iter().map(|(label, _)| label.len() + 2).max().unwrap_or(0);
    let new_line = format!("\n{:width$}", "");
    let line = |(label, value): &(&str, &str)| format!("{label:width$}{}", value.replace('\n', &new_line));
    fields.iter().filter(|(_, value)| !value.is_empty()).map(line).collect::<Vec<_>>().join("\n")
}

/// The labels that apply, with commas between them.
pub fn marks(marks: &[(bool, &str)]) -> String {
    marks.iter().filter(|(applies, _)| *applies).map(|(_, label)| *label).collect::<Vec<_>>().join(", ")
}

pub fn shortened(text: &str, max_chars: usize) -> String {
    text.char_indices().nth(max_chars).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// What the API calls a variant of an enum.
pub fn word(variant: impl Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().into()
}
