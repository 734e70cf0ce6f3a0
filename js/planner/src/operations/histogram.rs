//! Reads the options of `histogram` into the builder of `upsweep-histogram`.

use upsweep_histogram::{Binner, Bins, Histogram};
use upsweep_kernels::Slice;
use upsweep_kernels::internal::Format;
use wasm_bindgen::JsValue;

use crate::element::Element;
use crate::refusal::Result;
use crate::request::Request;
use crate::types::for_type;
use crate::values::is_list;

/// The operands whose type is `weightType`.
const WEIGHTED: [&str; 2] = ["weights", "counts"];

pub(super) fn histogram(request: &Request<'_>) -> Result<JsValue> {
    let mut edges = Vec::new();
    let counts = counts(request)?;
    for_type!(request, "type" of ["input"] in [u8, i8, u16, i16, u32, i32, f16, bf16, f32], |T| {
        let (binner, format) = (Binner::<T>::new(&request.context)?, Format::of::<T>());
        let input = request.slice("input", &Element::number("type", format))?;
        finish(request, binner.histogram(input, bins(request, format, &mut edges)?, counts))
    })
}

/// Reads `bins` and `range`, for values of `format`. A list of edges is stored in `edges`, which the result borrows.
fn bins<'a>(request: &Request<'_>, format: Format, edges: &'a mut Vec<f64>) -> Result<Bins<'a>> {
    Ok(match request.value("bins") {
        given if is_list(&given) => {
            *edges = request.get("bins")?;
            Bins::Edges(edges)
        }
        given if given.is_object() => {
            let edge =
                Element::fixed(32, |it| it.format.bits == 32 && it.format.kind == format.kind);
            Bins::GpuEdges(request.slice("bins", &edge)?)
        }
        _ => match request.maybe::<[f64; 2]>("range")? {
            Some([low, high]) => Bins::Even(request.get("bins")?, low..high),
            None => Bins::ByValue(request.get("bins")?),
        },
    })
}

/// Reads the output `counts`. It holds `u32`, or sums of the type `weightType` if there are weights.
fn counts(request: &Request<'_>) -> Result<Slice<'static>> {
    if !request.has("weights") {
        return request.words("counts");
    }
    let format =
        for_type!(request, "weightType" of WEIGHTED in [u32, i32, f32], |W| Format::of::<W>());
    request.slice("counts", &Element::number("weightType", format))
}

/// Passes on the options that do not depend on the input's type, and answers the request.
fn finish(request: &Request<'_>, mut histogram: Histogram<'_>) -> Result<JsValue> {
    if request.has("weights") {
        histogram = for_type!(request, "weightType" of WEIGHTED in [u32, i32, f32], |W| {
            histogram.weights::<W>(request.slice("weights", &Element::number("weightType", Format::of::<W>()))?)
        });
    }
    let histogram = with!(
        histogram,
        rows = request.maybe::<u64>("rows")?,
        channels = request.maybe::<u64>("channels")?,
        accumulate if request.flag("accumulate")?,
    );
    finish!(request, histogram)
}
