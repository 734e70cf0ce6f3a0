//! Passes the options of `histogram` to the builder of `upsweep-histogram`.

use upsweep_histogram::{Binner, Bins, Histogram};
use upsweep_kernels::internal::Format;
use wasm_bindgen::JsValue;

use crate::element::Element;
use crate::refusal::{Refusal, Result};
use crate::request::Request;
use crate::table::histogram::{self as given, HistogramOptions};

pub(super) fn histogram(request: &Request<'_>, options: &HistogramOptions) -> Result<JsValue> {
    let HistogramOptions { r#type, input, weights, weightType: weight_type, counts, .. } = options;
    // The counts are `u32`, or sums of the weights' type if there are weights.
    let weight =
        weights.as_ref().map(|it| weight_type.format(&[Some(it), Some(counts)])).transpose()?;
    let counted = weight.map_or(Element::word(), |format| Element::number(weight_type, format));
    let (weights, counts) = (request.maybe(weights, &counted)?, request.slice(counts, &counted)?);
    let format = r#type.format(&[Some(input)])?;
    let input = request.slice(input, &Element::number(r#type, format))?;
    let finish = |histogram: Histogram<'_>| {
        let histogram = match weight.zip(weights) {
            Some((weight, weights)) => {
                for_weight!(weight, |W| Ok(histogram.clone().weights::<W>(weights)))?
            }
            None => histogram,
        };
        let edges = request.maybe(
            &options.outputEdges,
            &Element::fixed(64, |it| it.format == Format::of::<f64>()),
        )?;
        let histogram = with!(
            histogram,
            rows = options.rows,
            channels = options.channels,
            accumulate if options.accumulate,
            closed if options.closed,
            output_edges = edges,
        );
        finish!(request, histogram, options.count)
    };
    for_binned!(format, |T| {
        finish(Binner::<T>::new(request.context)?.histogram(
            input,
            bins(request, options, format)?,
            counts,
        ))
    })
}

/// Makes the bins for values of `format` from the options `bins` and `range`.
fn bins<'o>(
    request: &Request<'_>,
    options: &'o HistogramOptions,
    format: Format,
) -> Result<Bins<'o>> {
    Ok(match (&options.bins, options.range) {
        (&given::Bins::Number(number), Some(given::Range::Given([low, high]))) => {
            Bins::Even(number, low..high)
        }
        (&given::Bins::Number(number), Some(given::Range::FromData)) => Bins::FromData(number),
        (_, Some(_)) => {
            return Err(Refusal::of("range", "goes only with a number of `bins`: leave it out"));
        }
        (&given::Bins::Number(number), None) => Bins::ByValue(number),
        (given::Bins::Edges(edges), None) => Bins::Edges(edges),
        (given::Bins::GpuEdges(edges), None) => {
            let bits = format.bits.max(32);
            let edge = Element::fixed(bits.into(), |it| {
                it.format.bits == bits && it.format.kind == format.kind
            });
            Bins::GpuEdges(request.slice(edges, &edge)?)
        }
    })
}
