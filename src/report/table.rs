//! Plain aligned columns.

use anstyle::Style;
use textwrap::core::display_width;

use super::diagnostic::safe;

pub(crate) fn render(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let headings: Vec<String> = headings.iter().map(|heading| (*heading).to_owned()).collect();
    let rows: Vec<Vec<String>> =
        rows.into_iter().map(|row| row.iter().map(|cell| safe(cell)).collect()).collect();
    let width = |column: usize| {
        rows.iter().chain([&headings]).filter_map(|row| row.get(column)).map(|cell| display_width(cell)).max()
    };
    let widths: Vec<usize> = (0..headings.len()).filter_map(width).collect();
    let line = |row: &Vec<String>| {
        let padded = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell}{}", " ".repeat(width - display_width(cell) + 2)));
        padded.collect::<String>().trim_end().to_owned()
    };
    let bold = Style::new().bold();
    rows.iter().fold(format!("{bold}{}{bold:#}\n", line(&headings)), |table, row| table + &line(row) + "\n")
}
