//! Reads the options of `scatterNd` and `gatherNd` into the builders of `upsweep-scatter-nd`.

use upsweep_kernels::internal::{ElementType, Format};
use upsweep_scatter_nd::internal::tensor;
use upsweep_scatter_nd::{Reduction, Scatterer, Tensor};
use wasm_bindgen::JsValue;

use crate::element::Element;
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

/// The elements of a tensor: their format, and the typed arrays that may hold them.
struct Cells {
    format: Format,
    element: Element,
}

/// Resolves the type of the data's elements. Only a scatter that `is_reducing` computes with them. The other
/// operations just move them, and so accept any class of the same width.
fn data_cells(request: &Request<'_>, is_reducing: bool) -> Result<Cells> {
    let format = for_type!(
        request,
        "type" of ["data", "updates", "output"] in [bool, u8, i8, u16, i16, u32, i32, u64, i64, f16, f32, f64],
        |T| Format::of::<T>()
    );
    let ty = ElementType { size: format.bytes() as usize, format: Some(format) };
    let element =
        if is_reducing { Element::computed("type", ty) } else { Element::moved("type", ty) };
    Ok(Cells { format, element })
}

/// Reads the tensor `indices`, whose type is `indexType`.
fn indices(request: &Request<'_>) -> Result<Tensor<'static, u32>> {
    let format =
        for_type!(request, "indexType" of ["indices"] in [u32, i32, i64], |I| Format::of::<I>());
    operand(request, "indices", &Cells { format, element: Element::number("indexType", format) })
}

/// Reads the tensor `name`. The `u32` in the result is only a stand-in: the tensor carries its real format as a
/// value.
fn operand(
    request: &Request<'_>,
    name: &'static str,
    cells: &Cells,
) -> Result<Tensor<'static, u32>> {
    let (slice, shape) = request.tensor(name, &cells.element)?;
    Ok(tensor(slice, shape, cells.format))
}

/// Passes to a builder the options that a scatter and a gather share.
macro_rules! with_indexing {
    ($request:expr, $builder:expr) => {
        with!(
            $builder,
            elements(axis as isize) for axis in $request.maybe::<i32>("elements")?,
            clamp if $request.flag("clamp")?,
            status = $request.maybe_words("status")?,
        )
    };
}

pub(super) fn scatter(request: &Request<'_>) -> Result<JsValue> {
    let reduction =
        request.has("reduction").then(|| request.choice("reduction", REDUCTIONS)).transpose()?;
    let cells = data_cells(request, reduction.is_some_and(|it| it != Reduction::None))?;
    let scatterer = Scatterer::new(&request.context)?;
    let (data, indices) = (operand(request, "data", &cells)?, indices(request)?);
    let scatter = with!(
        scatterer.scatter(data, indices, operand(request, "updates", &cells)?),
        output = request.maybe_slice("output", &cells.element)?,
        reduction = reduction,
        from_identity if request.flag("fromIdentity")?,
        ordered if request.flag("ordered")?,
        repeatable if request.flag("repeatable")?,
    );
    finish!(request, with_indexing!(request, scatter))
}

pub(super) fn gather(request: &Request<'_>) -> Result<JsValue> {
    let (cells, scatterer) = (data_cells(request, false)?, Scatterer::new(&request.context)?);
    let (data, indices) = (operand(request, "data", &cells)?, indices(request)?);
    let gather = with!(
        scatterer.gather(data, indices, request.slice("output", &cells.element)?),
        batch_dims = request.maybe("batchDims")?,
    );
    finish!(request, with_indexing!(request, gather))
}
