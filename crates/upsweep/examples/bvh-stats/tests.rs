//! Checks both forms of the report on a small tree that has lost its last byte.

use serde_json::json;
use upsweep::bvh_stats::{Format, blocking};
use upsweep_bvh_reference::{Bounds, Header, Tree, encode};

use crate::report;

#[test]
fn a_truncated_tree_shows_its_figures_and_its_fault() {
    let instance = Some(Tree::Instance(Bounds::new([0.0; 3], [1.0; 3])));
    let bytes = encode(&Tree::inner(vec![instance; 3]), Header::LevelZero);
    let report = blocking::inspect(Format::qbvh6(), &bytes[..bytes.len() - 1]).unwrap();

    let object = report::json(&report);
    assert_eq!((&object["leaves"], &object["header_area"]), (&json!(2), &json!(3.0)));
    assert_eq!(
        object["faults"],
        json!([{"kind": "ChildOutsideBuffer", "count": 1, "first_offset": 128}])
    );
    let text = report::text(&report);
    assert!(text.contains("node utilisation       50.0%\n"), "{text}");
    assert!(text.contains("1, the first at byte 128 (is the file truncated?)"), "{text}");
}
