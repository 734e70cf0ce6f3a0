//! Reads operands whose elements are structs of 32-bit fields: the `parameters` of a map or a predicate, and the
//! sampler's `settings`.
//!
//! A struct may mix floats and integers, which no class of typed arrays does. So besides checking the class, this
//! module looks for fields that were evidently written with the wrong type.

use upsweep_kernels::Slice;
use upsweep_kernels::internal::Format;

use crate::element::Element;
use crate::js::bytes_of_view;
use crate::operand::Operand;
use crate::refusal::{Refusal, Result};
use crate::request::Request;
use crate::types::name_of;
use crate::wgsl::Wgsl;

/// The WGSL type of each 32-bit word of a struct. An empty string stands for padding.
pub(crate) type Fields<'a> = &'a [&'static str];

/// The largest whole number that counts as evidence of a field written with the wrong type. It covers every top-k
/// that the sampler takes, and yet rules out few of the bit patterns that a program could have meant.
const LARGEST_MISTYPED: f32 = (1 << 20) as f32;

impl Request<'_> {
    /// Makes the slice of the operand `parameters`, for a `function` that reads this many `columns`.
    pub(crate) fn parameters<'o>(
        &self,
        parameters: &'o Option<Operand>,
        function: Option<&Wgsl>,
        columns: usize,
    ) -> Result<Option<Slice<'o>>> {
        let fields = |function: &Wgsl| {
            Some((function.name, (function.compiler.parameters)(function, columns + 1)?))
        };
        let Some((operand, (name, fields))) =
            parameters.as_ref().and_then(|it| Some((it, fields(function?)?)))
        else {
            // Leave it to the builder to refuse parameters that are missing, or that no function takes.
            return self.maybe(parameters, &Element::bytes(4));
        };
        let slice = self.structs(operand, &fields, 1)?;
        if slice.is_empty() {
            let complaint =
                format!("is too short for the {name}: give it {} bytes", 4 * fields.len());
            return Err(Refusal::of(operand.name, &complaint));
        }
        Ok(Some(slice))
    }

    /// Makes a slice of structs with these `fields`. The operation reads at most the first `most` structs, so only
    /// those are checked for mistyped fields.
    pub(crate) fn structs<'o>(
        &self,
        operand: &'o Operand,
        fields: Fields<'_>,
        most: u64,
    ) -> Result<Slice<'o>> {
        let has_floats = fields.contains(&"f32");
        let has_integers = fields.contains(&"u32") || fields.contains(&"i32");
        let element =
            Element::fixed(32 * fields.len() as u64, |class| match name_of(class.format) {
                "u8" => true,
                "f32" => has_floats,
                "u32" | "i32" => has_integers,
                // WGSL has no 64-bit integers, so a program passes one as two words.
                "u64" | "i64" => !has_floats && fields.len().is_multiple_of(2),
                _ => false,
            });
        let slice = self.slice(operand, &element)?;
        if has_floats && has_integers {
            let words = fields.len() as u64 * slice.len().min(most);
            Self::refuse_mistyped(operand, fields, slice.offset(), words)?;
        }
        Ok(slice)
    }

    /// Fails if a field was evidently written with the wrong type, such as the float 40.0 where a `u32` belongs.
    ///
    /// No class holds both floats and integers, so a correct program writes the other kind through a second view of
    /// the array's buffer. A field is refused if it is of the other kind, and yet reads as a small whole number in
    /// the array's own class. The check covers `words` words from the byte `offset` on.
    fn refuse_mistyped(
        operand: &Operand,
        fields: Fields<'_>,
        offset: u64,
        words: u64,
    ) -> Result<()> {
        let Some(class) = operand.class().filter(|it| it.format.bits == 32) else {
            return Ok(());
        };
        let bytes = operand.view().and_then(|array| bytes_of_view(&array)).unwrap_or_default();
        let all = bytes.chunks_exact(4).map(bytemuck::pod_read_unaligned::<u32>).enumerate();
        let read = all.skip(offset as usize / 4).take(words as usize);
        for ((index, word), &field) in read.zip(fields.iter().cycle()) {
            let number = match (class.format == Format::of::<f32>(), field) {
                (true, "u32" | "i32") => f32::from_bits(word),
                (false, "f32") => word as i32 as f32,
                _ => continue,
            };
            let whole = number as i32;
            if number == whole as f32 && (1.0..=LARGEST_MISTYPED).contains(&number.abs()) {
                let complaint = format!(
                    "is {class} with {whole} at index {index}, where the type is `{field}`: write \
                     that field through a second view of its buffer, or give a DataView"
                );
                return Err(Refusal::of(operand.name, &complaint));
            }
        }
        Ok(())
    }
}
