//! Formats Markdown tables.

/// Formats microseconds, with one decimal below 100 and none from there on.
pub(crate) fn rounded(us: f64) -> String {
    format!("{us:.*}", usize::from(us < 100.0))
}

/// Returns a table under the heading `title`, or an empty string if there are no rows. The cells are padded, so that
/// the table is also readable in a terminal.
pub(crate) fn table(title: &str, header: Vec<String>, mut rows: Vec<Vec<String>>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let width = |column: usize| {
        rows.iter().chain([&header]).map(|row| row[column].chars().count()).fold(3, usize::max)
    };
    let widths: Vec<usize> = (0..header.len()).map(width).collect();
    let mut rule: Vec<_> = widths.iter().map(|width| "-".repeat(width - 1) + ":").collect();
    rule[0] = "-".repeat(widths[0]);
    rows.splice(..0, [header, rule]);
    let mut text = format!("### {title}\n\n");
    for row in rows {
        text += &format!("| {:1$} |", row[0], widths[0]);
        for (cell, &width) in row.iter().zip(&widths).skip(1) {
            text += &format!(" {cell:>width$} |");
        }
        text += "\n";
    }
    text + "\n"
}
