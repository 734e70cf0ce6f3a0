//! Tests the runner itself: it must pass correct cases, and say what is wrong with the others.

use upsweep_cases::{Runner, decode};

const SORT: &str =
    r#"{"op":"sort","name":"s","key":"u32","keys":[5,4,3,2,1],"count":3,"order":[2,1,0]}"#;
const SCAN: &str = r#"{"op":"scan","name":"p","dtype":"u32","operator":"sum","input":[1,2,3],"expected":[0,1,3],"total":6}"#;
const SCATTER: &str = r#"{"op":"scatter_nd","name":"n","dtype":"f32","reduction":"none","data_shape":[2],"data":["nan",1],"indices_shape":[1],"indices":[-1],"updates_shape":[],"updates":[-0.0],"expected":["nan",-0.0]}"#;

/// Runs the cases in `text`. Returns the report without its first line, which names the adapter, and whether all
/// passed.
fn run(text: &str) -> (Vec<String>, bool) {
    let mut report = Vec::new();
    let mut runner = Runner::new(&mut report).unwrap();
    runner.run("file", text).unwrap();
    let passed = runner.finish().unwrap();
    (String::from_utf8(report).unwrap().lines().skip(1).map(Into::into).collect(), passed)
}

fn refused_scatter() -> String {
    SCATTER.replace(r#""expected":["nan",-0.0]"#, r#""error":"index_out_of_range""#)
}

#[test]
fn right_cases_pass_however_the_file_was_saved() {
    let refused = refused_scatter().replace("[-1]", "[4294967297]");
    let saved = format!("\u{feff}{SORT}\r\n\r\n{SCAN}\r{SCATTER}\n{refused}");
    let score = vec!["4 passed, 0 failed, 0 skipped".to_owned()];
    assert_eq!(run(&decode(saved.into()).unwrap()), (score, true));
}

#[test]
fn a_failure_names_its_line_its_case_and_its_first_difference() {
    let wrong = [
        (SORT.replace("[2,1,0]", "[2,0,1]"), "element 1 of `keys` is 4, not 5"),
        (SORT.replace("[2,1,0]", "[2,1,9]"), "must have an index below 3 for each of 3 keys"),
        (
            SCAN.replace("[0,1,3]", "[0,1,4]"),
            "p: portable path: in place: element 2 of `input` is 3, not 4",
        ),
        (SCAN.replace(":6", ":7"), "element 0 of `total` is 6, not 7"),
        (SCAN.replace("[1,2,3]", "[1,-2,3]"), "`input` has -2, which its type cannot hold"),
        (SCAN.replace("u32", "u128"), "unknown `dtype` \"u128\""),
        (SCATTER.replace(",-0.0]", ",0.0]"), "element 1 of `data` is -0.0, not 0.0"),
        (refused_scatter(), "no error, instead of IndexOutOfRange"),
        (r#"{"op":"sort"}"#.into(), "unnamed: missing field `key`"),
        ("{".into(), "not one JSON object"),
    ];
    let (report, passed) = run(&wrong.each_ref().map(|(line, _)| line.as_str()).join("\n"));
    for ((number, line), (_, cause)) in (1..).zip(&report).zip(&wrong) {
        assert!(
            line.starts_with(&format!("FAILED file:{number}: ")) && line.contains(cause),
            "{line}"
        );
    }
    assert_eq!((report[wrong.len()].as_str(), passed), ("0 passed, 10 failed, 0 skipped", false));
}

#[test]
fn a_file_that_cannot_hold_cases_says_why() {
    for (bytes, cause) in
        [(&b"\xff\xfe{\0"[..], "UTF-16"), (b"\xe9", "UTF-8"), (b" \n", "no cases")]
    {
        assert!(decode(bytes.into()).unwrap_err().to_string().contains(cause));
    }
}
