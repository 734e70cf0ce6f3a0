//! Passes the options of `inspectBvh` to the builder of `upsweep-bvh-stats`.

use upsweep_bvh_stats::{Format, Inspector, Leaves, NodeLayout};
use wasm_bindgen::JsValue;

use crate::element::Element;
use crate::refusal::{Refusal, Result};
use crate::request::Request;
use crate::table::bvh::{self as given, InspectBvhOptions, TreeFormat};

pub(super) fn inspect(request: &Request<'_>, options: &InspectBvhOptions) -> Result<JsValue> {
    let format = match (options.format, &options.layout) {
        (TreeFormat::Binary, Some(given)) => Format::binary_as(layout(&given.0)),
        (_, Some(_)) => {
            return Err(Refusal::of(
                "layout",
                "goes only with the format \"binary\": leave it out",
            ));
        }
        (TreeFormat::Binary, None) => Format::binary(),
        (TreeFormat::Upsweep, None) => Format::binary_as(NodeLayout::UPSWEEP),
        (TreeFormat::Tinybvh, None) => Format::binary_as(NodeLayout::TINYBVH),
        (TreeFormat::Qbvh6, None) => Format::qbvh6(),
    };
    let format = with!(
        format,
        root = options.root,
        primitives = options.primitives,
        spatial_splits if options.spatialSplits,
        depth_limit = options.depthLimit,
    );
    let tree =
        request.slice(&options.tree, &Element::bytes(format.block_size().max(1) as usize))?;
    let report = request.slice(&options.report, &Element::bytes(1))?;
    let inspector = Inspector::new(request.context)?;
    finish!(request, inspector.inspect(format, tree, report), options.count)
}

fn layout(
    &given::NodeLayout { ref leaves, size, lower, upper, left, right }: &given::NodeLayout,
) -> NodeLayout {
    let leaves = match leaves {
        given::Leaves::Counted(it) => Leaves::Counted { first: it.first, count: it.count },
        given::Leaves::Marked(it) => {
            Leaves::Marked { at: it.at, marker: it.marker, primitive: it.primitive }
        }
        given::Leaves::Last(it) => Leaves::Last { primitive: it.primitive },
    };
    NodeLayout { size, lower, upper, left, right, leaves }
}
