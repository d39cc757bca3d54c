//! Spreadsheets. A file's content decides its format, since names are often wrong.

mod ods;
mod sheet;

use std::io::Cursor;

use calamine::{Data, ExcelDateTime, Reader, SheetType, Xls, XlsError, Xlsx, XlsxError};

use self::sheet::{Sheet, number};
use crate::kind::ZIP_SIGNATURE;
use crate::package::Package;
use crate::{Error, Section};

pub(crate) fn sections(bytes: &[u8]) -> Result<Vec<Section>, Error> {
    if bytes.starts_with(ZIP_SIGNATURE)
        && let Some(sections) = ods::sections(&mut Package::open(bytes)?)?
    {
        return Ok(sections);
    }
    match Xlsx::new(Cursor::new(bytes)) {
        Ok(workbook) => xlsx(workbook),
        Err(XlsxError::Password) => Err(Error::PasswordProtected),
        Err(_) => match Xls::new(Cursor::new(bytes)) {
            Ok(workbook) => xls(workbook),
            Err(XlsError::Password) => Err(Error::PasswordProtected),
            Err(_) => Err(Error::Damaged),
        },
    }
}

/// Reads cell by cell, as a whole range would hold every empty cell between them.
fn xlsx(mut workbook: Xlsx<Cursor<&[u8]>>) -> Result<Vec<Section>, Error> {
    let mut sections = Vec::new();
    for listed in workbook.sheets_metadata().to_vec() {
        let mut sheet = Sheet::default();
        if listed.typ == SheetType::WorkSheet {
            let mut cells = workbook.worksheet_cells_reader(&listed.name).map_err(|_| Error::Damaged)?;
            while let Some(cell) = cells.next_cell_with_formula().map_err(|_| Error::Damaged)? {
                let text = match (Data::from(cell.value), cell.formula) {
                    // Programs that write workbooks without calculating them store no value.
                    (Data::Empty, Some(formula)) => format!("={formula}"),
                    (data, _) => value(&data),
                };
                sheet.add(cell.pos.0 as usize, cell.pos.1 as usize, &text)?;
            }
        }
        sections.push(sheet.named(&listed.name));
    }
    if sections.is_empty() { Err(Error::Damaged) } else { Ok(sections) }
}

fn xls(mut workbook: Xls<Cursor<&[u8]>>) -> Result<Vec<Section>, Error> {
    let sections = workbook.sheet_names().into_iter().map(|name| {
        let range = workbook.worksheet_range(&name).map_err(|_| Error::Damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        let mut sheet = Sheet::default();
        for (row, column, data) in range.used_cells() {
            sheet.add(top as usize + row, left as usize + column, &value(data))?;
        }
        Ok(sheet.named(&name))
    });
    sections.collect()
}

fn value(data: &Data) -> String {
    match data {
        Data::Float(value) => number(*value),
        Data::Bool(value) => value.to_string().to_uppercase(),
        Data::DateTime(moment) => date(moment),
        _ => data.to_string(),
    }
}

fn date(moment: &ExcelDateTime) -> String {
    /// The day after 9999-12-31.
    const END_OF_DAYS: f64 = 2_958_466.0;
    let days = moment.as_f64();
    if moment.is_duration() || (0.0..1.0).contains(&days) {
        let (sign, seconds) = (if days < 0.0 { "-" } else { "" }, (days.abs() * 86_400.0).round());
        let (hours, minutes) = ((seconds / 3600.0).floor(), (seconds / 60.0).floor() % 60.0);
        return format!("{sign}{hours:02}:{minutes:02}:{:02}", seconds % 60.0);
    }
    if !(0.0..END_OF_DAYS).contains(&days) {
        return number(days);
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
        }
    }
}
