//! Tests of the tables and the plot, on made-up figures.

use std::fs;

use tempfile::{TempDir, tempdir};

use crate::bench;

/// A run that was saved before figures had a `method`. It has a byte-order mark and CRLF line endings, as an editor on
/// Windows would leave it.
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
        "|Geometricmeanof1of87cases|2^23andmore||thefasterofcubandtorch||1.20|0.55|0.4|incomplete|",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn an_old_baseline_is_marked_and_only_its_cuda_figures_meet_new_ones() {
    let folder = folder_with(SAVED);
    let new = r#"{"case":"scan_u32","log2_n":24,"impl":"upsweep","us":102,"method":2}
        {"case":"scan_u32","log2_n":26,"impl":"upsweep","us":315,"method":2}
        {"case":"scan_u32","log2_n":24,"impl":"cub","us":60,"version":"CUB 3.5 on a card","method":2}"#;
    fs::write(folder.path().join("new.jsonl"), new).unwrap();
    let tables = bench(folder.path(), "--from new.jsonl --baseline saved.jsonl").unwrap();
    assert!(tables.contains("CUB 3.5 on a card") && tables.contains("† marks"), "{tables}");
    let (times, targets) = tables.split_once("### Targets").unwrap();
    assert!(times.replace(' ', "").contains("|2^24|102|100†|60.0|"), "{times}");
    assert!(targets.replace(' ', "").contains("|315|cub|350|0.90|"), "{targets}");
    assert!(!targets.contains("copy"), "{targets}");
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
