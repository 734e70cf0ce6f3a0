//! `upsweep-scatter-nd`.

use upsweep_kernels::internal::Format;
use upsweep_scatter_nd::internal::tensor;
use upsweep_scatter_nd::{Reduction, Scatterer, Tensor};
use wasm_bindgen::JsValue;

use crate::refusal::Result;
use crate::request::Request;
use crate::types::for_type;

const REDUCTIONS: [(&str, Reduction); 6] = [
    ("none", Reduction::None),
    ("add", Reduction::Add),
    ("mul", Reduction::Mul),
    ("min", Reduction::Min),
    ("max", Reduction::Max),
    ("mean", Reduction::Mean),
];

/// Those of the data and of the indices.
fn formats(request: &Request<'_>) -> Result<(Format, Format)> {
    Ok((
        for_type!(request, "type" in [bool, u8, i8, u16, i16, u32, i32, u64, i64, f16, f32, f64], |T| Format::of::<T>()),
        for_type!(request, "indexType" in [u32, i32, i64], |I| Format::of::<I>()),
    ))
}

fn operand(
    request: &Request<'_>,
    name: &'static str,
    format: Format,
) -> Result<Tensor<'static, u32>> {
    let (slice, shape) = request.tensor(name, format.bytes() as usize)?;
    Ok(tensor(slice, shape, format))
}

/// Gives a builder the options that a scatter and a gather share.
macro_rules! with_indexing {
    ($request:expr, $builder:expr) => {
        with!(
            $builder,
            elements(axis as isize) for axis in $request.maybe::<i32>("elements")?,
            clamp if $request.flag("clamp")?,
            status = $request.maybe_slice("status", 4)?,
        )
    };
}

pub(super) fn scatter(request: &Request<'_>) -> Result<JsValue> {
    let ((format, index), scatterer) = (formats(request)?, Scatterer::new(&request.context)?);
    let (data, indices) = (operand(request, "data", format)?, operand(request, "indices", index)?);
    let scatter = with!(
        scatterer.scatter(data, indices, operand(request, "updates", format)?),
        output = request.maybe_slice("output", format.bytes() as usize)?,
        reduction = request.has("reduction").then(|| request.choice("reduction", REDUCTIONS)).transpose()?,
        from_identity if request.flag("fromIdentity")?,
        ordered if request.flag("ordered")?,
        repeatable if request.flag("repeatable")?,
    );
    finish!(request, with_indexing!(request, scatter))
}

pub(super) fn gather(request: &Request<'_>) -> Result<JsValue> {
    let ((format, index), scatterer) = (formats(request)?, Scatterer::new(&request.context)?);
    let (data, indices) = (operand(request, "data", format)?, operand(request, "indices", index)?);
    let gather = with!(
        scatterer.gather(data, indices, request.slice("output", format.bytes() as usize)?),
        batch_dims = request.maybe("batchDims")?,
    );
    finish!(request, with_indexing!(request, gather))
}
