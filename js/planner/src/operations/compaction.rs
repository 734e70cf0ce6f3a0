//! Reads the options of the compactions, of `expand` and of `dispatchArguments` into the builders of `upsweep-scan`.

use upsweep_kernels::Slice;
use upsweep_kernels::internal::ElementType;
use upsweep_scan::internal as untyped;
use upsweep_scan::{Compaction, Compactor, Dispatcher, Expander};
use wasm_bindgen::JsValue;

use crate::element::Element;
use crate::refusal::Result;
use crate::request::Request;

/// The operands that most compactions share, with a compactor for the values' type.
struct Operands {
    ty: ElementType,
    compactor: Compactor,
    values: Slice<'static>,
    output: Slice<'static>,
    kept: Slice<'static>,
}

/// Reads the shared operands. If `writes_words`, the output holds `u32` indices or run numbers instead of values.
fn operands(request: &Request<'_>, writes_words: bool) -> Result<Operands> {
    let ty = request
        .element_type("type", if writes_words { &["values"] } else { &["values", "output"] })?;
    // A predicate reads the values as numbers, whereas the other compactions only move or compare them.
    let is_read = request.peek("predicate").is_string();
    let element = if is_read { Element::computed("type", ty) } else { Element::moved("type", ty) };
    Ok(Operands {
        ty,
        compactor: untyped::compactor(request.context.clone(), ty)?,
        values: request.slice("values", &element)?,
        output: if writes_words {
            request.words("output")?
        } else {
            request.slice("output", &element)?
        },
        kept: request.words("kept")?,
    })
}

/// Whether each flag is a byte. The option `byteFlags` decides, or without it the class of `flags`.
fn has_byte_flags(request: &Request<'_>) -> Result<bool> {
    let has_byte_class = request.class("flags").is_some_and(|class| class.is_integer(8));
    Ok(request.maybe("byteFlags")?.unwrap_or(has_byte_class && !request.flag("bitFlags")?))
}

/// Reads the operand `flags`, whose elements are bits, bytes or words.
fn flags(request: &Request<'_>) -> Result<Slice<'static>> {
    let element = if request.flag("bitFlags")? {
        Element::fixed(1, |class| !class.format.is_float())
    } else if has_byte_flags(request)? {
        Element::fixed(8, |class| class.is_integer(8))
    } else {
        Element::flag()
    };
    request.slice("flags", &element)
}

/// Reads the WGSL of the option `predicate`, which excludes `flags`.
fn predicate(request: &Request<'_>) -> Result<Option<String>> {
    request.at_most_one(&["predicate", "flags"])?;
    request.maybe("predicate")
}

/// Lays out `select`, or `partition` if `keeps_rest`.
pub(super) fn select(request: &Request<'_>, keeps_rest: bool) -> Result<JsValue> {
    let Operands { ty, compactor, values, output, kept } = operands(request, false)?;
    let filter =
        predicate(request)?.map(|wgsl| untyped::filter(request.context.clone(), ty, &wgsl));
    let filter = filter.transpose()?;
    let compaction = match (&filter, keeps_rest) {
        (Some(filter), false) => filter.select(values, output, kept),
        (Some(filter), true) => filter.partition(values, output, kept),
        (None, false) => compactor.select(values, flags(request)?, output, kept),
        (None, true) => compactor.partition(values, flags(request)?, output, kept),
    };
    finish(request, compaction)
}

/// Lays out `selectIndices`, which needs values only if it has a predicate.
pub(super) fn indices(request: &Request<'_>) -> Result<JsValue> {
    if let Some(wgsl) = predicate(request)? {
        let Operands { ty, values, output, kept, .. } = operands(request, true)?;
        let filter = untyped::filter(request.context.clone(), ty, &wgsl)?;
        return finish(request, filter.indices(values, output, kept));
    }
    let (output, kept) = (request.words("output")?, request.words("kept")?);
    finish(request, Compactor::<u32>::new(&request.context)?.indices(flags(request)?, output, kept))
}

pub(super) fn unique(request: &Request<'_>) -> Result<JsValue> {
    let Operands { compactor, values, output, kept, .. } = operands(request, false)?;
    finish(request, compactor.unique(values, output, kept))
}

pub(super) fn run_lengths(request: &Request<'_>) -> Result<JsValue> {
    let Operands { compactor, values, output, kept, .. } = operands(request, false)?;
    finish(request, compactor.run_lengths(values, output, request.words("lengths")?, kept))
}

pub(super) fn run_numbers(request: &Request<'_>) -> Result<JsValue> {
    let Operands { compactor, values, output, kept, .. } = operands(request, true)?;
    finish(request, compactor.run_numbers(values, output, kept))
}

/// Passes on the options that all compactions share, and answers the request.
fn finish(request: &Request<'_>, compaction: Compaction<'_>) -> Result<JsValue> {
    request.at_most_one(&["bitFlags", "byteFlags"])?;
    let compaction = with!(
        compaction,
        with_indices = request.maybe_words("indices")?,
        bit_flags if request.flag("bitFlags")?,
        byte_flags if has_byte_flags(request)?,
        clamped if request.flag("clamped")?,
        parameters = request.parameters("predicate")?,
    );
    finish!(request, compaction)
}

pub(super) fn expand(request: &Request<'_>) -> Result<JsValue> {
    let expander = Expander::new(&request.context)?;
    let [counts, owners, total] =
        request.slices(["counts", "owners", "total"], &Element::word())?;
    let expansion = with!(
        expander.expand(counts, owners, total),
        ranks = request.maybe_words("ranks")?,
        clamped if request.flag("clamped")?,
    );
    finish!(request, expansion)
}

pub(super) fn dispatch_arguments(request: &Request<'_>) -> Result<JsValue> {
    let dispatcher = Dispatcher::new(&request.context)?;
    let count = request.count("count")?;
    let count =
        count.ok_or_else(|| request.refusal("count", "make it a number or { buffer, offset }"))?;
    let arguments = with!(
        dispatcher.arguments(
            count,
            request.get("elementsPerWorkgroup")?,
            request.words("arguments")?
        ),
        limit = request.maybe::<u64>("limit")?,
    );
    request.finish(arguments.internal_planner())
}
