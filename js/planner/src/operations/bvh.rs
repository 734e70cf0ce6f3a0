//! `upsweep-bvh-stats`.

use upsweep_bvh_stats::{Format, Inspector};
use wasm_bindgen::JsValue;

use crate::refusal::Result;
use crate::request::Request;

pub(super) fn inspect(request: &Request<'_>) -> Result<JsValue> {
    let format = with!(
        request.choice("format", [("binary", Format::binary()), ("qbvh6", Format::qbvh6())])?,
        root = request.maybe("root")?,
        spatial_splits if request.flag("spatialSplits")?,
        depth_limit = request.maybe("depthLimit")?,
    );
    let (tree, report) =
        (request.slice("tree", format.block_size() as usize)?, request.slice("report", 1)?);
    let inspector = Inspector::new(&request.context)?;
    finish!(request, inspector.inspect(format, tree, report))
}
