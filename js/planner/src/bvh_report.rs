//! Decodes a BVH's report into the object that `js/src/bvh-report.ts` declares. Keep the two files in step.

use upsweep_bvh_stats::{Fault, Report};
use wasm_bindgen::prelude::*;

use crate::js::{array, bytes_of_view, describe, number, object};
use crate::piece::Piece;
use crate::refusal::{Refusal, Result};

/// Returns the size in bytes of a report on the GPU.
#[wasm_bindgen(js_name = bvhReportSize)]
pub fn report_size() -> u32 {
    Report::SIZE as u32
}

/// The function that decodes a report, which comes with `inspectBvh`.
pub(crate) static DECODER: Piece<fn(&JsValue) -> Result<JsValue>> = Piece::new("load_bvh");

/// Decodes the report in the typed array `bytes`.
#[wasm_bindgen(js_name = bvhReport)]
pub fn report(bytes: &JsValue) -> Result<JsValue> {
    DECODER.get()?(bytes)
}

pub(crate) fn decode(bytes: &JsValue) -> Result<JsValue> {
    let refusal =
        || Refusal::of("bytes", &format!("is {}: make it a typed array", describe(bytes)));
    let report = Report::from_bytes(&bytes_of_view(bytes).ok_or_else(refusal)?)?;
    let fault = |fault: &Fault| {
        object([
            ("kind", fault.kind.to_string().into()),
            ("count", number(fault.count)),
            ("firstOffset", number(fault.first_offset)),
            ("firstPrimitive", fault.first_primitive.into()),
        ])
    };
    Ok(object([
        ("innerNodes", number(report.inner_nodes)),
        ("validChildren", number(report.valid_children)),
        ("leaves", number(report.leaves)),
        ("leafItems", number(report.leaf_items)),
        ("triangles", number(report.triangles)),
        ("maxDepth", report.max_depth.into()),
        ("leavesByDepth", array(report.leaves_by_depth.iter().copied().map(number))),
        ("leavesOutsideParent", number(report.leaves_outside_parent)),
        ("sahNodes", report.sah_nodes.into()),
        ("sahLeaves", report.sah_leaves.into()),
        ("sahLeavesWeighted", report.sah_leaves_weighted.into()),
        ("rootArea", report.root_area.into()),
        ("headerArea", report.header_area.into()),
        ("nodeUtilisation", report.node_utilisation.into()),
        ("leafUtilisation", report.leaf_utilisation.into()),
        ("nodeBytes", number(report.node_bytes)),
        ("leafBytes", number(report.leaf_bytes)),
        ("bufferBytes", number(report.buffer_bytes)),
        ("faults", array(report.faults.iter().map(fault))),
    ]))
}
