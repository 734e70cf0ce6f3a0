//! Passes the options of the operations on tables to the builders of `upsweep-group`.

use upsweep_group::internal::{Total, column, with_total};
use upsweep_group::{Column, Grouper, Joiner, TableSorter};
use upsweep_kernels::Slice;
use upsweep_kernels::internal::{self, ElementType, Format};
use wasm_bindgen::JsValue;

use crate::element::Element;
use crate::operand::Operand;
use crate::refusal::{Refusal, Result};
use crate::request::Request;
use crate::table::SortKeyType;
use crate::table::group::*;
use crate::types::{TypeOption, TypeSet};

const BOOL: Format = Format::of::<bool>();

/// Makes the columns of a table, and lists their types.
fn columns<'o>(
    request: &Request<'_>,
    columns: &'o TableColumns,
    options: &OfColumns,
) -> Result<(Vec<Column<'o>>, Vec<Format>)> {
    let each = |TableColumn { view, valid }: &'o TableColumn| {
        let (values, ty) = request.column(view, &options.r#type)?;
        let format = ty.format.filter(|it| SortKeyType::TYPES.formats.contains(it));
        let format = format.ok_or_else(|| {
            Refusal::of(view.of.name, "is not a column of numbers: give it a number type")
        })?;
        // A column's own type overrides the option, but a typed array that contradicts the option is more likely a
        // mistake.
        if let Some(given) = options.r#type.given.and_then(|it| it.format)
            && view.of.ty.is_none()
            && view.field.is_none()
        {
            request.slice(&view.of, &Element::number(&options.r#type, given))?;
        }
        let valid = valid.as_ref().map(|it| validity(request, it, *options.r#type)).transpose()?;
        Ok((column(format, values, valid), format))
    };
    columns.0.iter().map(each).collect()
}

/// Makes a column's validity. A buffer without a type holds `bool`, whatever `option` says about the values.
fn validity<'o>(
    request: &Request<'_>,
    Validity(view): &'o Validity,
    mut option: TypeOption,
) -> Result<internal::Column<'o>> {
    option.given = Some(ElementType::number(BOOL));
    match request.column(view, &option)? {
        (valid, ElementType { size: 1, .. }) => Ok(valid),
        _ => Err(Refusal::of(
            "valid",
            "must have a byte for each row: for a bitmap, give `{ of, bits }`",
        )),
    }
}

/// Makes the slice of the output for column number `at`, whose type `result` derives from that column's.
fn output<'o>(
    request: &Request<'_>,
    (at, operand): &'o (usize, Operand),
    formats: &[Format],
    result: impl Fn(Format) -> Format,
) -> Result<Slice<'o>> {
    let refusal =
        || Refusal::of(operand.name, "has more outputs than there are columns: give one for each");
    let element = match result(*formats.get(*at).ok_or_else(refusal)?) {
        format if format == Format::WORD && operand.name == "validCounts" => Element::word(),
        format => Element::fixed(format.bits.into(), |class| class.holds(format)),
    };
    request.slice(operand, &element)
}

pub(super) fn group(request: &Request<'_>, options: &GroupOptions) -> Result<JsValue> {
    let (keys, formats) = columns(request, &options.keys, &options.columns)?;
    let grouper = Grouper::new(request.context)?;
    let members =
        request.maybe_words(&options.members)?.zip(request.maybe_words(&options.offsets)?);
    let mut group = with!(
        grouper.group(keys, request.words(&options.ids)?, request.maybe_words(&options.groups)?),
        first_rows = request.maybe_words(&options.firstRows)?,
        sizes = request.maybe_words(&options.sizes)?,
        members(members, offsets) for (members, offsets) in members,
    );
    for it in &options.unique.0 {
        group = group.unique(it.0, output(request, it, &formats, |format| format)?);
    }
    for it in &options.uniqueValid.0 {
        group = group.unique_valid(it.0, output(request, it, &formats, |_| BOOL)?);
    }
    finish!(request, group, options.count)
}

pub(super) fn totals(request: &Request<'_>, options: &GroupTotalsOptions) -> Result<JsValue> {
    let (values, formats) = columns(request, &options.values, &options.columns)?;
    let grouper = Grouper::new(request.context)?;
    let mut totals = grouper.totals(request.words(&options.ids)?, request.count(&options.groups)?);
    let kinds = [
        (Total::Sum, &options.sums),
        (Total::Mean, &options.means),
        (Total::Min, &options.minima),
        (Total::Max, &options.maxima),
        (Total::Count, &options.validCounts),
    ];
    for (total, outputs) in kinds {
        for it in &outputs.0 {
            let output = output(request, it, &formats, |format| total.result(format))?;
            totals = with_total(totals, total, values[it.0], output);
        }
    }
    finish!(request, totals, options.count)
}

/// Lays out `leftJoin` if `is_left`, and otherwise `innerJoin`.
pub(super) fn join(request: &Request<'_>, options: &JoinOptions, is_left: bool) -> Result<JsValue> {
    let (left, _) = columns(request, &options.left, &options.columns)?;
    let (right, _) = columns(request, &options.right, &options.columns)?;
    let (left_rows, right_rows) =
        (request.words(&options.leftRows)?, request.words(&options.rightRows)?);
    let (joiner, total) = (Joiner::new(request.context)?, request.maybe_words(&options.total)?);
    let start = if is_left { Joiner::left } else { Joiner::inner };
    let join = start(&joiner, left, right, left_rows, right_rows, total);
    finish!(
        request,
        with!(join, right_count = request.maybe_count(&options.rightCount)?),
        options.count
    )
}

pub(super) fn argsort(request: &Request<'_>, options: &ArgsortTableOptions) -> Result<JsValue> {
    let (keys, _) = columns(request, &options.keys, &options.columns)?;
    let descending = match &options.descending {
        Directions::All(all) => vec![*all; keys.len()],
        Directions::Each(each) => each.clone(),
    };
    let sorter = TableSorter::new(request.context)?;
    let sort = sorter.argsort(keys, request.words(&options.indices)?).descending(descending);
    finish!(request, sort, options.count)
}
