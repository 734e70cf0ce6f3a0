//! Turns the columns that a caller's function reads into those of the builders, and finds the type of each.

use upsweep_kernels::Slice;
use upsweep_kernels::internal::{Column, ElementType, Format, Storage, in_units_of, with_len};

use crate::element::Element;
use crate::operand::Operand;
use crate::refusal::{Refusal, Result};
use crate::request::Request;
use crate::table::transform::{Columns, View};
use crate::types::TypeOption;

impl Request<'_> {
    /// Makes the columns, and lists their types. `option` gives the type of a column that has none of its own.
    pub(crate) fn columns<'o>(
        &self,
        columns: &'o Columns,
        option: &TypeOption,
    ) -> Result<(Vec<Column<'o>>, Vec<ElementType>)> {
        columns.0.iter().map(|view| self.column(view, option)).collect()
    }

    /// Makes the slice of a plain column, and returns its type: its own, or else the one that `option` gives. That
    /// option can also say that a typed array holds a type without a class, such as `"bf16"` or `{ bytes }`.
    pub(crate) fn typed<'o>(
        &self,
        operand: &'o Operand,
        option: &TypeOption,
    ) -> Result<(Slice<'o>, ElementType)> {
        let class = operand.class();
        let fits = |ty: &ElementType| {
            class.zip(ty.format).is_none_or(|(class, format)| class.holds(format))
        };
        let own = operand
            .ty
            .or(option.given.filter(fits))
            .or(class.map(|it| ElementType::number(it.format)));
        let refusal = || {
            Refusal::of(operand.name, &format!("has no type: give an array, or `{}`", option.name))
        };
        // An operand of the wrong form has no type either, but is better told so.
        let slice = self.slice(operand, &Element::bytes(own.map_or(1, |it| it.size)))?;
        Ok((slice, own.ok_or_else(refusal)?))
    }

    /// Makes one of the [`columns`](Self::columns).
    pub(crate) fn column<'o>(
        &self,
        view: &'o View,
        option: &TypeOption,
    ) -> Result<(Column<'o>, ElementType)> {
        let (slice, storage, ty) = if let Some(field) = view.field.as_ref().map(|it| &it.0) {
            let stride = field
                .stride
                .map(|it| it as usize)
                .or(view.of.ty.map(|it| it.size))
                .filter(|&it| it > 0);
            let stride = stride.ok_or_else(|| {
                Refusal::of("field", "needs a `stride`: give the size of a record")
            })?;
            let storage = Storage::Field { stride: stride as u64, offset: field.offset };
            (self.slice(&view.of, &Element::bytes(stride))?, storage, field.r#type.element(&[])?)
        } else if let Some(bits) = view.bits.as_ref().map(|it| &it.0) {
            let bitmap = in_units_of(
                1,
                self.slice(&view.of, &Element::fixed(1, |it| !it.format.is_float()))?,
            );
            let storage =
                Storage::Bits { offset: bits.offset.unwrap_or(0), available: bitmap.len() };
            (with_len(bitmap, bits.length), storage, ElementType::number(Format::of::<bool>()))
        } else {
            let (slice, ty) = self.typed(&view.of, option)?;
            (slice, Storage::Packed, ty)
        };
        Ok((
            Column { indices: self.maybe_words(&view.through)?, ..Column::new(slice, storage) },
            ty,
        ))
    }
}
