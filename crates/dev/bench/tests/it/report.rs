//! Tests of the tables and the plot, on made-up figures.

use std::fs;

use tempfile::{TempDir, tempdir};

use crate::bench;

/// A saved run with a byte-order mark and CRLF line endings, as an editor on Windows would leave it.
const SAVED: &str = "\u{feff}\
    {\"case\":\"scan_u32\",\"log2_n\":24,\"impl\":\"upsweep\",\"us\":110}\r\n\
    {\"case\":\"scan_u32\",\"log2_n\":24,\"impl\":\"copy\",\"us\":100}\r\n\
    {\"case\":\"scan_u32\",\"log2_n\":26,\"impl\":\"upsweep\",\"us\":420}\r\n\
    {\"case\":\"scan_u32\",\"log2_n\":26,\"impl\":\"cub\",\"us\":350}\r\n\r\n";

fn folder_with(figures: &str) -> TempDir {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("saved.jsonl"), figures).unwrap();
    folder
}

#[test]
fn targets_are_ratios_within_the_run() {
    let tables = bench(folder_with(SAVED).path(), "--from saved.jsonl").unwrap();
    let (_, targets) = tables.split_once("### Targets\n\n").unwrap();
    let rows: Vec<_> = targets.trim_end().lines().skip(2).map(|row| row.replace(' ', "")).collect();
    let expected = [
        "|`scan_u32`|2^26|420|cub|350|1.20|1||MISSED|",
        "|`scan_u32`|2^24|110|copy|100|1.10|1.35|1.15|aimmet|",
        "|`scan_u32`|2^26|420|4×2^24|440|0.95|1.1||met|",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn the_plot_has_a_panel_for_each_case_with_a_curve() {
    let folder = folder_with(SAVED);
    bench(folder.path(), "--from saved.jsonl --svg plot.svg").unwrap();
    let plot = fs::read_to_string(folder.path().join("plot.svg")).unwrap();
    assert!(plot.contains("Exclusive scan") && plot.contains("Upsweep") && !plot.contains("Sort"));
}

#[test]
fn a_truncated_line_is_named() {
    let error = bench(folder_with(&SAVED[..90]).path(), "--from saved.jsonl").unwrap_err();
    assert!(error.contains("saved.jsonl:2 is not a figure"), "{error}");
}
