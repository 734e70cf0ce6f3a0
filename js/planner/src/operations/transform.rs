//! Passes the options of `transform` to the builder of `upsweep-transform`.

use upsweep_transform::internal::transformer;
use wasm_bindgen::JsValue;

use crate::refusal::Result;
use crate::request::Request;
use crate::table::transform::TransformOptions;

pub(super) fn transform(request: &Request<'_>, options: &TransformOptions) -> Result<JsValue> {
    let (input, input_types) = request.columns(&options.input, &options.inputType)?;
    let outputs = options.output.0.iter().map(|it| request.typed(it, &options.outputType));
    let (output, output_types): (Vec<_>, Vec<_>) = outputs.collect::<Result<_>>()?;
    let wgsl = &options.transform;
    let transformer =
        transformer::<u32, u32>(request.context.clone(), input_types, output_types, &wgsl.text)?;
    let parameters = request.parameters(&options.parameters, Some(wgsl), input.len())?;
    finish!(
        request,
        with!(transformer.transform(input, output), parameters = parameters),
        options.count
    )
}
