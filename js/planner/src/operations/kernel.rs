//! Passes the options of `kernel` to the Rust `Kernel`.

use upsweep_kernels::Kernel;
use wasm_bindgen::JsValue;

use crate::element::Element;
use crate::refusal::{Refusal, Result};
use crate::request::Request;
use crate::table::kernel::{Appended, KernelOptions};

pub(super) fn kernel(request: &Request<'_>, options: &KernelOptions) -> Result<JsValue> {
    let entry = options.entryPoint.as_deref().unwrap_or("main");
    let kernel = Kernel::new(request.context, &options.kernel.text, entry)?;
    let mut dispatch = match (&options.threads, options.workgroups) {
        (Some(threads), _) => kernel.threads(request.count(threads)?),
        (_, Some(grid)) => kernel.workgroups(grid),
        _ => return Err(Refusal::of("threads", "is missing: give it, or `workgroups`")),
    };
    // The builder refuses a name that the kernel does not use.
    let element = |name| Element::bytes(kernel.internal_element_size(name).unwrap_or(4) as usize);
    for (name, operand) in &options.bindings.0 {
        dispatch = dispatch.bind(name, request.slice(operand, &element(name))?);
    }
    for (name, operand) in &options.outputs.0 {
        dispatch = dispatch.output(name, request.slice(operand, &element(name))?);
    }
    for (name, count) in &options.counts.0 {
        dispatch = dispatch.bind_count(name, request.count(count)?);
    }
    if let Some(Appended { name, array, counter }) = options.append.as_ref().map(|it| &it.0) {
        request.slice(array, &element(name))?;
        let refusal = || {
            Refusal::of("append", "has an `array` without a `type`: make it with `withCapacity`")
        };
        dispatch = dispatch.append(name, array.array.get().ok_or_else(refusal)?, counter);
    }
    request.finish(&dispatch)
}
