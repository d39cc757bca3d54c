//! A sheet as lines such as `7: Rent | 1200 |  | paid`, whose length does not depend on where cells lie.

use std::iter;

use crate::package::cell;
use crate::{Error, MAX_TEXT_BYTES, Section};

/// After more empty cells than this, a cell names its column.
const MAX_EMPTY_CELLS: usize = 8;

#[derive(Default)]
pub(super) struct Sheet {
    text: String,
    /// The row and column of the latest cell.
    last: Option<(usize, usize)>,
}

impl Sheet {
    /// Rows and columns count from 0.
    pub fn add(&mut self, row: usize, column: usize, text: &str) -> Result<(), Error> {
        let text = cell(text);
        if text.is_empty() {
            return Ok(());
        }
        let free = if let Some((_, before)) = self.last.filter(|(last_row, _)| *last_row == row) {
            self.text.push_str(" | ");
            before + 1
        } else {
            self.text.extend([if self.text.is_empty() { "" } else { "\n" }, &(row + 1).to_string(), ": "]);
            0
        };
        match column.checked_sub(free) {
            Some(empty @ ..=MAX_EMPTY_CELLS) => self.text.extend(iter::repeat_n(" | ", empty)),
            _ => self.text.extend(["[", &column_name(column), "] "]),
        }
        self.text.push_str(&text);
        self.last = Some((row, column));
        if self.text.len() > MAX_TEXT_BYTES { Err(Error::TooMuchText) } else { Ok(()) }
    }

    pub fn named(self, name: &str) -> Section {
        Section { label: format!("sheet {}", name.replace('\n', " ")), text: self.text }
    }
}

fn column_name(column: usize) -> String {
    let mut name = (column / 26).checked_sub(1).map(column_name).unwrap_or_default();
    name.extend(('A'..='Z').nth(column % 26));
    name
}

/// Rounds to the 15 digits that spreadsheets show, so that 0.1 + 0.2 is 0.3.
pub(super) fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.14e}").parse().unwrap_or(value);
    if rounded == 0.0 {
        "0".to_owned()
    } else if (1e-9..1e21).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}
