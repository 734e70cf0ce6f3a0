//! Formats a tree's `Report`: as a table for people, and as JSON for scripts.

use serde_json::{Value, json};
use upsweep::bvh_stats::{FaultKind, Report};

/// Returns one JSON object with every figure of the report, under the names that `Report` gives them.
pub(crate) fn json(report: &Report) -> Value {
    let faults = report.faults.iter().map(|fault| {
        let mut object = json!({
            "kind": format!("{:?}", fault.kind),
            "count": fault.count,
            "first_offset": fault.first_offset,
        });
        if let Some(primitive) = fault.first_primitive {
            object["first_primitive"] = primitive.into();
        }
        object
    });
    let mut object = json!({"faults": faults.collect::<Value>(), "sound": report.is_sound()});
    // Adds the fields that are listed before the semicolon, and the results of the methods that are listed after it.
    macro_rules! add {
        ($($field:ident)*; $($method:ident)*) => {
            $(object[stringify!($field)] = json!(report.$field);)*
            $(object[stringify!($method)] = json!(report.$method());)*
        };
    }
    add!(
        inner_nodes leaves leaf_items triangles valid_children max_depth leaves_by_depth
        sah_nodes sah_leaves sah_leaves_weighted leaves_outside_parent root_area header_area
        node_utilisation leaf_utilisation node_bytes leaf_bytes buffer_bytes;
        sah_total node_share leaf_share
    );
    object
}

/// Returns a table of the figures, followed by a list of the faults.
pub(crate) fn text(report: &Report) -> String {
    let percent = |share: f64| format!("{:.1}%", 100.0 * share);
    let bytes = |bytes, share| format!("{bytes} ({} of the buffer)", percent(share));
    let area = |area: f64| format!("{area:.6e}");
    let depths = report.leaves_by_depth.iter().enumerate().filter(|(_, leaves)| **leaves > 0);
    let depths: Vec<_> = depths.map(|(depth, leaves)| format!("{depth}: {leaves}")).collect();
    let rows = [
        ("inner nodes", report.inner_nodes.to_string()),
        ("valid children", report.valid_children.to_string()),
        ("leaves", report.leaves.to_string()),
        ("leaf items", report.leaf_items.to_string()),
        ("triangles", report.triangles.to_string()),
        ("max depth", report.max_depth.to_string()),
        ("leaves by depth", depths.join(", ")),
        ("leaves outside parent", report.leaves_outside_parent.to_string()),
        ("SAH, nodes", format!("{:.5}", report.sah_nodes)),
        ("SAH, leaves", format!("{:.5}", report.sah_leaves)),
        ("SAH, total", format!("{:.5}", report.sah_total())),
        ("SAH, leaves weighted", format!("{:.5}", report.sah_leaves_weighted)),
        ("root area", area(report.root_area)),
        ("header area", report.header_area.map_or("no header".into(), area)),
        ("node utilisation", percent(report.node_utilisation)),
        ("leaf utilisation", percent(report.leaf_utilisation)),
        ("bytes in nodes", bytes(report.node_bytes, report.node_share())),
        ("bytes in leaves", bytes(report.leaf_bytes, report.leaf_share())),
    ];
    let mut text = rows.map(|(name, value)| format!("{name:<23}{value}\n")).concat();
    text += if report.is_sound() { "\nThe tree is sound.\n" } else { "\nFaults:\n" };
    for fault in &report.faults {
        text += &format!("  {fault}{}\n", hint(fault.kind));
    }
    text
}

/// Suggests a remedy for a kind of fault that often comes from a missing option or a damaged file.
fn hint(kind: FaultKind) -> &'static str {
    match kind {
        FaultKind::UnknownHeader => " (pass --root for a tree with no header, or --binary)",
        FaultKind::ChildOutsideBuffer => " (is the file truncated?)",
        FaultKind::LeafOutsideParent | FaultKind::RepeatedPrimitive => {
            " (pass --presplit for a tree with spatial splits)"
        }
        FaultKind::TooDeep => " (raise --depth-limit)",
        _ => "",
    }
}
