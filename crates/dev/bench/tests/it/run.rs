//! Tests of real runs, at tiny sizes.

use std::fs;
use std::path::Path;

use serde_json::Value;
use tempfile::tempdir;

use crate::bench;

/// Returns the case, size and implementation of each line of `run.jsonl` in `folder`.
fn measured(folder: &Path) -> Vec<String> {
    let describe = |line| {
        let figure: Value = serde_json::from_str(line).unwrap();
        assert!(figure["us"].is_f64(), "{line}");
        format!("{} {} {}", figure["case"], figure["log2_n"], figure["impl"]).replace('"', "")
    };
    fs::read_to_string(folder.join("run.jsonl")).unwrap().lines().map(describe).collect()
}

#[test]
fn filters_choose_the_figures_and_a_saved_run_gives_the_same_tables() {
    let folder = tempdir().unwrap();
    let filters = "--case scan_u32,host_re*_scan --size 8 --impl upsweep,copy";
    let printed = bench(folder.path(), &format!("{filters} --json run.jsonl")).unwrap();
    let expected = [
        "scan_u32 8 upsweep",
        "scan_u32 8 copy",
        "host_record_scan 8 upsweep",
        "host_replan_scan 8 upsweep",
    ];
    assert_eq!(measured(folder.path()), expected);
    let tables = bench(folder.path(), "--from run.jsonl").unwrap();
    assert!(tables.contains("`host_replan_scan`") && printed.ends_with(&tables), "{printed}");
}

#[test]
fn a_failure_is_reported_and_the_rest_still_runs() {
    let folder = tempdir().unwrap();
    let arguments = "--case scatter_none_hot --size 4,6 --impl upsweep,torch --json run.jsonl";
    let error = bench(folder.path(), arguments).unwrap_err();
    assert!(error.contains("1 failed:\ntorch: "), "{error}");
    let expected = ["scatter_none_hot 4 upsweep", "scatter_none_hot 6 upsweep"];
    assert_eq!(measured(folder.path()), expected);
}

#[test]
fn an_unknown_case_is_refused_before_a_saved_run_is_overwritten() {
    let folder = tempdir().unwrap();
    let saved = folder.path().join("run.jsonl");
    fs::write(&saved, "kept").unwrap();
    let error = bench(folder.path(), "--case scan_u33 --json run.jsonl").unwrap_err();
    assert!(error.contains("no case matches `scan_u33`"), "{error}");
    assert_eq!(fs::read_to_string(saved).unwrap(), "kept");
}

#[test]
fn a_sort_into_a_second_buffer_is_checked_beside_a_copy() {
    let folder = tempdir().unwrap();
    bench(folder.path(), "--case sort_pairs_u32 --size 8 --impl upsweep,copy --json run.jsonl")
        .unwrap();
    assert_eq!(measured(folder.path()), ["sort_pairs_u32 8 upsweep", "sort_pairs_u32 8 copy"]);
}

#[test]
fn a_sweep_lists_the_shapes_of_the_named_operation_after_its_ordinary_one() {
    let folder = tempdir().unwrap();
    let printed = bench(folder.path(), "--sweep --size 10 --case key_ranges").unwrap();
    let rows: Vec<_> = printed.lines().filter(|line| line.starts_with("| u32")).collect();
    assert!(
        rows[0].contains("(ordinary)") && rows.iter().any(|it| it.contains("1000 live")),
        "{printed}"
    );
    assert_eq!(printed.matches("###").count(), 1, "{printed}");
    let error = bench(folder.path(), "--sweep --case scan_u32").unwrap_err();
    assert!(error.contains("no operation matches `scan_u32`: they are scan, reduce"), "{error}");
}
