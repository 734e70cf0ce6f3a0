//! Passes the options of `scatterNd` and `gatherNd` to the builders of `upsweep-scatter-nd`.

use upsweep_kernels::internal::{ElementType, Format};
use upsweep_scatter_nd::internal::tensor;
use upsweep_scatter_nd::{Reduction, Scatterer, Tensor};
use wasm_bindgen::JsValue;

use crate::element::Element;
use crate::operand;
use crate::refusal::Result;
use crate::request::Request;
use crate::table::scatter::*;

/// Makes a tensor of numbers of `format`. The `u32` in the result is only a stand-in: the tensor carries its real
/// format as a value.
fn tensor_of<'o>(
    request: &Request<'_>,
    given: &'o operand::Tensor,
    format: Format,
    element: &Element,
) -> Result<Tensor<'o, u32>> {
    let (slice, shape) = request.tensor(given, element)?;
    Ok(tensor(slice, shape, format))
}

/// Makes the tensor `indices`, whose type is `indexType`.
fn indices<'o>(request: &Request<'_>, options: &'o Indexing) -> Result<Tensor<'o, u32>> {
    let format = options.indexType.format(&[Some(&options.indices)])?;
    tensor_of(request, &options.indices, format, &Element::number(&options.indexType, format))
}

/// Passes to a builder the options that a scatter and a gather share.
macro_rules! with_indexing {
    ($request:expr, $builder:expr, $indexing:expr) => {
        with!(
            $builder,
            elements(axis as isize) for axis in $indexing.elements,
            clamp if $indexing.clamp,
            status = $request.maybe_words(&$indexing.status)?,
        )
    };
}

pub(super) fn scatter(request: &Request<'_>, options: &ScatterNdOptions) -> Result<JsValue> {
    let ScatterNdOptions { indexing, updates, output, .. } = options;
    let format = indexing.r#type.format(&[Some(&indexing.data), Some(updates), output.as_ref()])?;
    // Only a scatter that reduces computes with the cells. Otherwise any class of the same width will do.
    let cell = match options.reduction {
        None | Some(Reduction::None) => {
            Element::moved(&indexing.r#type, ElementType::number(format))
        }
        Some(_) => Element::number(&indexing.r#type, format),
    };
    let scatterer = Scatterer::new(request.context)?;
    let (data, indices) =
        (tensor_of(request, &indexing.data, format, &cell)?, indices(request, indexing)?);
    let scatter = with!(
        scatterer.scatter(data, indices, tensor_of(request, updates, format, &cell)?),
        output = request.maybe(output, &cell)?,
        reduction = options.reduction,
        from_identity if options.fromIdentity,
        ordered if options.ordered,
        repeatable if options.repeatable,
    );
    finish!(request, with_indexing!(request, scatter, indexing), options.count)
}

pub(super) fn gather(request: &Request<'_>, options: &GatherNdOptions) -> Result<JsValue> {
    let GatherNdOptions { indexing, output, .. } = options;
    let format = indexing.r#type.format(&[Some(&indexing.data), Some(output)])?;
    let (cell, scatterer) = (
        Element::moved(&indexing.r#type, ElementType::number(format)),
        Scatterer::new(request.context)?,
    );
    let (data, indices) =
        (tensor_of(request, &indexing.data, format, &cell)?, indices(request, indexing)?);
    let gather = with!(
        scatterer.gather(data, indices, request.slice(output, &cell)?),
        batch_dims = options.batchDims
    );
    finish!(request, with_indexing!(request, gather, indexing), options.count)
}
