//! Reads the options of `inspectBvh` into the builder of `upsweep-bvh-stats`.

use upsweep_bvh_stats::{Format, Inspector, Leaves, NodeLayout};
use wasm_bindgen::JsValue;

use crate::element::Element;
use crate::options::Options;
use crate::refusal::Result;
use crate::request::Request;

pub(super) fn inspect(request: &Request<'_>) -> Result<JsValue> {
    let tinybvh = Format::binary_as(NodeLayout::TINYBVH);
    let mut format = request.choice(
        "format",
        [("binary", Format::binary()), ("tinybvh", tinybvh), ("qbvh6", Format::qbvh6())],
    )?;
    if format == Format::binary() && request.has("layout") {
        format = Format::binary_as(layout(&Options::new("layout", request.value("layout"))?)?);
    }
    let format = with!(
        format,
        root = request.maybe("root")?,
        primitives = request.maybe("primitives")?,
        spatial_splits if request.flag("spatialSplits")?,
        depth_limit = request.maybe("depthLimit")?,
    );
    let tree = request.slice("tree", &Element::bytes(format.block_size().max(1) as usize))?;
    let inspector = Inspector::new(&request.context)?;
    finish!(request, inspector.inspect(format, tree, request.slice("report", &Element::bytes(1))?))
}

/// Reads the option `layout`, which `NodeLayout` in `js/src/operations.ts` declares.
fn layout(given: &Options) -> Result<NodeLayout> {
    let offset = |name| given.get::<u32>(name);
    let leaves = match given.position("leaves", &["counted", "marked", "last"])? {
        0 => Leaves::Counted { first: offset("first")?, count: offset("count")? },
        1 => Leaves::Marked {
            at: offset("at")?,
            marker: offset("marker")?,
            primitive: offset("primitive")?,
        },
        _ => Leaves::Last { primitive: given.maybe("primitive")? },
    };
    let (size, left, right) = (offset("size")?, offset("left")?, given.maybe("right")?);
    let layout =
        NodeLayout { size, lower: offset("lower")?, upper: offset("upper")?, left, right, leaves };
    given.refuse_unknown().map(|()| layout)
}
