//! Passes the options of the compactions, of `expand` and of `dispatchArguments` to the builders of `upsweep-scan`.

use upsweep_kernels::Slice;
use upsweep_kernels::internal::{Column, ElementType, Storage};
use upsweep_scan::internal as untyped;
use upsweep_scan::{Compaction, Compactor, Dispatcher, Expander, Filter};
use wasm_bindgen::JsValue;

use crate::element::Element;
use crate::operand::Operand;
use crate::refusal::Result;
use crate::request::Request;
use crate::table::compaction::*;
use crate::types::TypeOption;

/// The operands that most compactions share.
struct Operands<'o> {
    ty: ElementType,
    values: Slice<'o>,
    output: Slice<'o>,
    kept: Option<Slice<'o>>,
}

/// What the output of a compaction holds.
#[derive(Clone, Copy, PartialEq)]
enum Writes {
    Values,
    /// `u32` run numbers.
    Words,
}

/// Makes the shared operands. `element` is [`Element::computed`] if a predicate reads the values as numbers, and
/// [`Element::moved`] if they are only moved or compared.
fn operands<'o>(
    request: &Request<'_>,
    Compacting { output, kept, .. }: &'o Compacting,
    Values { r#type, values }: &'o Values,
    element: fn(&TypeOption, ElementType) -> Element,
    writes: Writes,
) -> Result<Operands<'o>> {
    let ty = r#type.element(&[Some(values), (writes == Writes::Values).then_some(output)])?;
    let element = element(r#type, ty);
    Ok(Operands {
        ty,
        values: request.slice(values, &element)?,
        output: if writes == Writes::Words {
            request.words(output)?
        } else {
            request.slice(output, &element)?
        },
        kept: request.maybe_words(kept)?,
    })
}

/// Builds a compaction with `build` from the slice of `flags`, whose elements are bits, bytes or words.
fn by_flags<'a>(
    request: &Request<'_>,
    options: &'a Flags,
    build: impl FnOnce(Slice<'a>) -> Compaction<'a>,
) -> Result<Compaction<'a>> {
    let has_byte_class = options.flags.class().is_some_and(|class| class.is_integer(8));
    let has_bytes = options.byteFlags.unwrap_or(has_byte_class && !options.bitFlags);
    let element = match (options.bitFlags, has_bytes) {
        (true, _) => Element::fixed(1, |class| !class.format.is_float()),
        (_, true) => Element::fixed(8, |class| class.is_integer(8)),
        _ => Element::flag(),
    };
    let compaction = build(request.slice(&options.flags, &element)?);
    Ok(with!(compaction, bit_flags if options.bitFlags, byte_flags if has_bytes))
}

/// Checks the predicate for columns of these `types`, and makes the slice of its parameters.
fn filter<'o>(
    request: &Request<'_>,
    Predicate { predicate, parameters }: &'o Predicate,
    types: Vec<ElementType>,
) -> Result<(Filter<u32>, Option<Slice<'o>>)> {
    let columns = types.len();
    let filter = (predicate.compiler.filter)(request.context.clone(), types, &predicate.text)?;
    Ok((filter, request.parameters(parameters, Some(predicate), columns)?))
}

/// Lays out `select`, or `partition` if `keeps_rest`.
pub(super) fn select(
    request: &Request<'_>,
    options: &SelectOptions,
    keeps_rest: bool,
) -> Result<JsValue> {
    let UniqueOptions { compacting, values, indices } = &options.unique;
    match &options.by {
        Criterion::Flags(flags) => {
            let Operands { ty, values, output, kept } =
                operands(request, compacting, values, Element::moved, Writes::Values)?;
            let compactor = untyped::compactor(request.context.clone(), ty)?;
            let compaction = by_flags(request, flags, |flags| match keeps_rest {
                true => compactor.partition(values, flags, output, kept),
                false => compactor.select(values, flags, output, kept),
            })?;
            finish(request, compaction, compacting, indices)
        }
        Criterion::Predicate(PredicateOfColumns { predicate, columns: Some(columns) }) => {
            let (columns, types) = request.columns(columns, &values.r#type)?;
            let Operands { ty, values, output, kept } =
                operands(request, compacting, values, Element::moved, Writes::Values)?;
            let (filter, parameters) = filter(request, predicate, types)?;
            let (compactor, flags) =
                (untyped::compactor(request.context.clone(), ty)?, filter.flags(columns));
            let compaction = match keeps_rest {
                true => compactor.partition(values, flags, output, kept),
                false => compactor.select(values, flags, output, kept),
            };
            finish(request, with!(compaction, parameters = parameters), compacting, indices)
        }
        Criterion::Predicate(PredicateOfColumns { predicate, columns: None }) => {
            let Operands { ty, values, output, kept } =
                operands(request, compacting, values, Element::computed, Writes::Values)?;
            let (filter, parameters) = filter(request, predicate, vec![ty])?;
            let compaction = match keeps_rest {
                true => filter.partition(values, output, kept),
                false => filter.select(values, output, kept),
            };
            finish(request, with!(compaction, parameters = parameters), compacting, indices)
        }
    }
}

/// Lays out `selectIndices`, which needs values only if it has a predicate.
pub(super) fn indices(request: &Request<'_>, options: &SelectIndicesOptions) -> Result<JsValue> {
    let compacting = &options.compacting;
    let (output, kept) =
        (request.words(&compacting.output)?, request.maybe_words(&compacting.kept)?);
    match &options.by {
        Criterion::Flags(flags) => {
            let compactor = Compactor::<u32>::new(request.context)?;
            finish(
                request,
                by_flags(request, flags, |it| compactor.indices(it, output, kept))?,
                compacting,
                &None,
            )
        }
        Criterion::Predicate(PredicateOfValues { predicate, r#type, values }) => {
            let (values, types) = match values.only_array() {
                Some(values) => {
                    let ty = r#type.element(&[Some(values)])?;
                    let slice = request.slice(values, &Element::computed(r#type, ty))?;
                    (vec![Column::new(slice, Storage::Packed)], vec![ty])
                }
                None => request.columns(values, r#type)?,
            };
            let (filter, parameters) = filter(request, predicate, types)?;
            finish(
                request,
                with!(filter.indices(values, output, kept), parameters = parameters),
                compacting,
                &None,
            )
        }
    }
}

pub(super) fn unique(request: &Request<'_>, options: &UniqueOptions) -> Result<JsValue> {
    let UniqueOptions { compacting, values, indices } = options;
    let Operands { ty, values, output, kept } =
        operands(request, compacting, values, Element::moved, Writes::Values)?;
    let compactor = untyped::compactor(request.context.clone(), ty)?;
    finish(request, compactor.unique(values, output, kept), compacting, indices)
}

pub(super) fn run_lengths(request: &Request<'_>, options: &RunLengthsOptions) -> Result<JsValue> {
    let UniqueOptions { compacting, values, indices } = &options.unique;
    let Operands { ty, values, output, kept } =
        operands(request, compacting, values, Element::moved, Writes::Values)?;
    let (compactor, lengths) =
        (untyped::compactor(request.context.clone(), ty)?, request.words(&options.lengths)?);
    finish(request, compactor.run_lengths(values, output, lengths, kept), compacting, indices)
}

pub(super) fn run_numbers(request: &Request<'_>, options: &RunNumbersOptions) -> Result<JsValue> {
    let RunNumbersOptions { compacting, values } = options;
    let Operands { ty, values, output, kept } =
        operands(request, compacting, values, Element::moved, Writes::Words)?;
    let compactor = untyped::compactor(request.context.clone(), ty)?;
    finish(request, compactor.run_numbers(values, output, kept), compacting, &None)
}

/// Passes on the options that all compactions share, and answers the request.
fn finish(
    request: &Request<'_>,
    compaction: Compaction<'_>,
    options: &Compacting,
    indices: &Option<Operand>,
) -> Result<JsValue> {
    let compaction =
        with!(compaction, with_indices = request.maybe_words(indices)?, clamped if options.clamped);
    finish!(request, compaction, options.count)
}

pub(super) fn expand(request: &Request<'_>, options: &ExpandOptions) -> Result<JsValue> {
    let ExpandOptions { counts, owners, total, ranks, clamped, count } = options;
    let expander = Expander::new(request.context)?;
    let expansion = expander.expand(
        request.words(counts)?,
        request.words(owners)?,
        request.maybe_words(total)?,
    );
    finish!(
        request,
        with!(expansion, ranks = request.maybe_words(ranks)?, clamped if *clamped),
        count
    )
}

pub(super) fn dispatch_arguments(
    request: &Request<'_>,
    options: &DispatchArgumentsOptions,
) -> Result<JsValue> {
    let dispatcher = Dispatcher::new(request.context)?;
    let (count, arguments) = (request.count(&options.count)?, request.words(&options.arguments)?);
    let arguments = with!(
        dispatcher.arguments(count, options.elementsPerWorkgroup, arguments),
        limit = options.limit
    );
    request.finish(&arguments)
}
