//! `upsweep-histogram`.

use upsweep_histogram::{Binner, Bins, Histogram};
use wasm_bindgen::JsValue;

use crate::options::is_list;
use crate::refusal::Result;
use crate::request::Request;
use crate::types::for_type;

pub(super) fn histogram(request: &Request<'_>) -> Result<JsValue> {
    let edges: Vec<f64>;
    let bins = match request.value("bins") {
        given if is_list(&given) => {
            edges = request.get("bins")?;
            Bins::Edges(&edges)
        }
        given if given.is_object() => Bins::GpuEdges(request.slice("bins", 4)?),
        _ => match request.maybe::<[f64; 2]>("range")? {
            Some([low, high]) => Bins::Even(request.get("bins")?, low..high),
            None => Bins::ByValue(request.get("bins")?),
        },
    };
    let counts = request.slice("counts", 4)?;
    for_type!(request, "type" in [u8, i8, u16, i16, u32, i32, f16, bf16, f32], |T| {
        let binner = Binner::<T>::new(&request.context)?;
        finish(request, binner.histogram(request.slice("input", size_of::<T>())?, bins, counts))
    })
}

fn finish(request: &Request<'_>, mut histogram: Histogram<'_>) -> Result<JsValue> {
    if let Some(weights) = request.maybe_slice("weights", 4)? {
        histogram = for_type!(request, "weightType" in [u32, i32, f32], |W| histogram.weights::<W>(weights));
    }
    let histogram = with!(
        histogram,
        rows = request.maybe::<u64>("rows")?,
        channels = request.maybe::<u64>("channels")?,
        accumulate if request.flag("accumulate")?,
    );
    finish!(request, histogram)
}
