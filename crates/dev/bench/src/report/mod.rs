//! Makes the tables and the plot. They depend on the figures alone, so a saved run gives the same ones again.

mod plot;
mod table;
mod targets;

use std::collections::BTreeSet;

pub(crate) use plot::plot;
pub(crate) use table::{rounded, table};

use crate::figure::{Figure, Implementation, comparable, find};

/// The title of each table, and the prefixes of the names of its cases. The last table takes all the other cases.
const FAMILIES: &[(&str, &[&str])] = &[
    ("Scan", &["scan"]),
    ("Reduce", &["reduce", "argmax", "min_max", "logsumexp"]),
    ("Select and expand", &["select", "unique", "partition", "expand"]),
    ("Sort", &["sort", "argsort"]),
    ("Top-k and sampling", &["top_k", "median", "percentiles", "sample"]),
    ("Histogram", &["histogram"]),
    ("Search and merge", &["search", "merge"]),
    ("Group, join and sort tables", &["group", "totals", "join", "table_sort"]),
    ("Transform", &["transform"]),
    ("Scatter and gather", &["scatter", "gather"]),
    ("BVH", &["bvh"]),
    ("On the host", &["host"]),
    ("Others", &[""]),
];

/// The note that explains the mark on an outdated figure.
const OUTDATED: &str = "† marks a figure from an earlier version of the benchmark. It includes two timestamp passes, \
    which take about 8 µs on an H100, and its sort was in place. No target compares it with a newer figure.\n\n";

/// Returns all the tables as Markdown: the times of each family of cases, and then the targets.
pub(crate) fn markdown(figures: &[Figure]) -> String {
    let mut rest: Vec<&Figure> = figures.iter().collect();
    let versions: BTreeSet<_> = figures.iter().filter_map(|it| it.version.as_deref()).collect();
    let mut text = String::new();
    if !versions.is_empty() {
        text += &format!("The peers are {}.\n\n", Vec::from_iter(versions).join("; "));
    }
    if figures.iter().any(Figure::is_outdated) {
        text += OUTDATED;
    }
    for (title, starts) in FAMILIES {
        let belongs = |figure: &mut &Figure| starts.iter().any(|s| figure.case.starts_with(s));
        let family: Vec<_> = rest.extract_if(.., belongs).collect();
        text += &times(title, &family, figures);
    }
    text + &targets::markdown(&comparable(figures))
}

/// Returns the table of one `family`, with a row for each case, size and tuning, and a column for each
/// implementation.
fn times(title: &str, family: &[&Figure], figures: &[Figure]) -> String {
    let columns: BTreeSet<_> = family.iter().map(|figure| figure.implementation).collect();
    let has_scratch = family.iter().any(|figure| figure.scratch_bytes.is_some());
    let mut header = vec!["Case".to_owned(), "Size".to_owned()];
    header.extend(columns.iter().map(ToString::to_string));
    header.extend(has_scratch.then(|| "Scratch, bytes an element".to_owned()));

    let mut keys = Vec::new();
    for figure in family {
        let key = (&figure.case, figure.log2_n, &figure.tuning);
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    keys.sort_by_key(|&(case, size, _)| (family.iter().position(|f| f.case == *case), size));
    let row = |&(case, log2_n, tuning): &(&String, u32, &Option<String>)| {
        let cell = |column: Implementation| match tuning {
            None => find(figures, case, log2_n, column),
            Some(_) => family.iter().copied().rfind(|f| {
                (&f.case, f.log2_n, f.implementation, &f.tuning) == (case, log2_n, column, tuning)
            }),
        };
        let label = tuning.as_ref().map_or(format!("`{case}`"), |t| format!("`{case}` {t}"));
        let mut cells = vec![label, format!("2^{log2_n}")];
        let time =
            |figure: &Figure| rounded(figure.us) + if figure.is_outdated() { "†" } else { "" };
        cells.extend(columns.iter().map(|&column| cell(column).map_or(String::new(), time)));
        let scratch = columns.iter().find_map(|&column| cell(column)?.scratch_bytes);
        let per_element = |bytes| format!("{:.3}", bytes as f64 / f64::from(log2_n).exp2());
        cells.extend(has_scratch.then(|| scratch.map_or(String::new(), per_element)));
        cells
    };
    table(&format!("{title}, µs"), header, keys.iter().map(row).collect())
}
