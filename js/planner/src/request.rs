//! One call from JavaScript. A [`Request`] turns the operands among the options into slices for a builder, and
//! finally turns the builder's layout into the answer.

use std::cell::RefCell;

use js_sys::ArrayBuffer;
use upsweep_kernels::internal::{DescribedBuffer, Planner, profile_of};
use upsweep_kernels::{Context, Error, Slice};
use wasm_bindgen::JsValue;

use crate::blueprint::{CallerBuffer, STORAGE, to_js};
use crate::class::{Class, one_of};
use crate::element::Element;
use crate::js::{describe, is_gpu_buffer, number, object, property, whole};
use crate::kernels::Kernels;
use crate::operand::{Count, Operand, Tensor};
use crate::options::Options;
use crate::refusal::{Refusal, Result};
use crate::table::Common;
use crate::types::name_of;

/// What the caller wants back.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    /// A blueprint.
    Plan,
    /// A blueprint that allocates its own scratch if the caller's is too short, because the caller could not know the
    /// right size.
    PlanWithAnyScratch,
    /// Only the number of bytes of scratch.
    ScratchSize,
}

/// The state of one call.
pub(crate) struct Request<'a> {
    pub(crate) context: Context,
    pub(crate) common: Common,
    pub(crate) kernels: &'a Kernels,
    pub(crate) goal: Goal,
    /// Whether a typed array may stand for a buffer.
    pub(crate) takes_arrays: bool,
    /// The caller's distinct buffers and typed arrays so far. The id of a described buffer is its index here.
    pub(crate) given: RefCell<Vec<CallerBuffer>>,
    /// The typed arrays so far whose type an option names, each as `(that option, the operand's name, its class)`.
    pub(crate) typed: RefCell<Vec<(&'static str, &'static str, Class)>>,
}

impl Request<'_> {
    /// Makes the slice of `operand`, whose elements are described by `element`.
    pub(crate) fn slice<'o>(&self, operand: &'o Operand, element: &Element) -> Result<Slice<'o>> {
        let fields = self.long_form(operand)?;
        let slice = self.slice_of(operand, &fields, element, None)?;
        fields.refuse_unknown().map(|()| slice)
    }

    /// Makes the slice of an operand that may be left out.
    pub(crate) fn maybe<'o>(&self, operand: &'o Option<Operand>, element: &Element) -> Result<Option<Slice<'o>>> {
        operand.as_ref().map(|it| self.slice(it, element)).transpose()
    }

    /// Makes a slice of 32-bit indices, offsets or counts.
    pub(crate) fn words<'o>(&self, operand: &'o Operand) -> Result<Slice<'o>> {
        self.slice(operand, &Element::word())
    }

    /// Makes a slice of 32-bit indices, offsets or counts that may be left out.
    pub(crate) fn maybe_words<'o>(&self, operand: &'o Option<Operand>) -> Result<Option<Slice<'o>>> {
        self.maybe(operand, &Element::word())
    }

    /// Makes an output of indices, and also returns whether they have 64 bits. The option `i64Indices` decides that,
    /// or without it the operand's own type.
    pub(crate) fn indices<'o>(&self, operand: &'o Operand, is_wide: Option<bool>) -> Result<(Slice<'o>, bool)> {
        let is_wide = is_wide.unwrap_or(operand.class().is_some_and(|class| class.is_integer(64)));
        Ok((self.slice(operand, &Element::index(if is_wide { 64 } else { 32 }))?, is_wide))
    }

    /// Makes the slice of a tensor, and reads its `shape`.
    pub(crate) fn tensor<'o>(&self, tensor: &'o Tensor, element: &Element) -> Result<(Slice<'o>, Vec<usize>)> {
        let fields = self.long_form(tensor)?;
        let tensor = (self.slice_of(tensor, &fields, element, None)?, fields.get("shape")?);
        fields.refuse_unknown().map(|()| tensor)
    }

    /// Makes a builder's count of a number, or of an operand that holds a `u32`.
    pub(crate) fn count<'o>(&self, count: &'o Count) -> Result<upsweep_kernels::Count<'o>> {
        if !count.value.is_object() {
            let remedy = "make it a whole number that is not negative, or { buffer, offset }";
            let number = whole::<u64>(&count.value).ok_or_else(|| wrong(count, remedy))?;
            return Ok(number.into());
        }
        let fields = self.long_form(count)?;
        let word = self.slice_of(count, &fields, &Element::word(), Some(1))?;
        fields.refuse_unknown().map(|()| word.into())
    }

    /// Makes a count that may be left out.
    pub(crate) fn maybe_count<'o>(&self, count: &'o Option<Count>) -> Result<Option<upsweep_kernels::Count<'o>>> {
        count.as_ref().map(|it| self.count(it)).transpose()
    }

    /// Fails if `operand` is a typed array whose class does not suit `element`, or differs from the class of an earlier
    /// operand of the same type. The operation would misread such an input, and the caller such an output.
    fn check_class(&self, operand: &Operand, element: &Element) -> Result<()> {
        let Some(class) = operand.class() else { return Ok(()) };
        let refuse = |rest: String| Err(Refusal::of(operand.name, &format!("is {class}{rest}")));
        if let Some((option, format)) = element.named {
            let meaning = |class: Class| if class.holds(format) { format } else { class.format };
            let mut typed = self.typed.borrow_mut();
            let differs = |it: &&(_, _, Class)| it.0 == option.name && meaning(it.2) != meaning(class);
            if let Some((_, other, its_class)) = typed.iter().find(differs) {
                return refuse(format!(", but `{other}` is {its_class}: give them one class"));
            }
            typed.push((option.name, operand.name, class));
        }
        if element.takes(class) {
            return Ok(());
        }
        let wanted = one_of(element.classes.as_deref().unwrap_or_default());
        match element.named.filter(|(option, _)| option.given.is_some()) {
            Some((option, format)) => {
                let (option, ty) = (option.name, name_of(format));
                refuse(format!(", but `{option}` is \"{ty}\": make it {wanted}, or leave `{option}` out"))
            }
            None => refuse(format!(": make it {wanted}")),
        }
    }

    /// Returns `operand` in its long form, `{ buffer, offset, … }`. A bare buffer is wrapped in such an object.
    fn long_form(&self, operand: &Operand) -> Result<Options> {
        let (name, value) = (operand.name, operand.value.clone());
        let is_memory =
            |it: &JsValue| is_gpu_buffer(it) || (self.takes_arrays && ArrayBuffer::is_view(it));
        match value {
            _ if is_memory(&value) => Options::new(name, object([("buffer", value)])),
            _ if is_memory(&property(&value, "buffer")) => Options::new(name, value),
            _ if self.takes_arrays => Err(wrong(operand, "make it a typed array")),
            _ => Err(wrong(
                operand,
                "make it a GPUBuffer or { buffer, offset, length }, or give typed arrays to `run`",
            )),
        }
    }

    /// Makes a slice from an operand's long form. Without `length` or `size`, its length is `default_len`, or else
    /// all that fits the rest of the buffer.
    fn slice_of<'o>(
        &self,
        operand: &'o Operand,
        fields: &Options,
        element: &Element,
        default_len: Option<u64>,
    ) -> Result<Slice<'o>> {
        self.check_class(operand, element)?;
        let (buffer, end) = self.described(operand.name, fields.value("buffer"))?;
        let offset = fields.get::<Option<u64>>("offset")?.unwrap_or(0);
        fields.at_most_one(&["length", "size"])?;
        let len_of = |size: u64| size.saturating_mul(8) / element.bits;
        let len = fields.get::<Option<u64>>("length")?.or(fields.get::<Option<u64>>("size")?.map(len_of));
        Ok(buffer.slice(offset, len.or(default_len).unwrap_or(len_of(end.saturating_sub(offset)))))
    }

    /// Describes the buffer that `memory` is or, for a typed array, will be uploaded to. Also returns how many of its
    /// bytes hold data, since an array's buffer is padded to whole words.
    ///
    /// Operands in the same memory get the same id, which lets the builder see overlaps between them.
    fn described(&self, argument: &'static str, memory: JsValue) -> Result<(DescribedBuffer, u64)> {
        let number = |name| whole::<u64>(&property(&memory, name)).unwrap_or(0);
        let (end, size, is_storage) = if is_gpu_buffer(&memory) {
            (number("size"), number("size"), number("usage") & u64::from(STORAGE) != 0)
        } else {
            let needed = number("byteLength").next_multiple_of(4);
            let available = profile_of(&self.context).limits.max_buffer_size;
            if needed > available {
                return Err(
                    Error::Limit { argument, limit: "max_buffer_size", needed, available }.into()
                );
            }
            (number("byteLength"), needed, true)
        };
        let mut given = self.given.borrow_mut();
        let id = given.iter().position(|it| it.memory == memory).unwrap_or_else(|| {
            given.push(CallerBuffer { argument, memory });
            given.len() - 1
        });
        Ok((DescribedBuffer { id, size, is_storage }, end))
    }

    /// Answers the call from the builder's layout, with a blueprint or a size of scratch.
    pub(crate) fn finish(&self, planner: std::result::Result<Planner<'_>, Error>) -> Result<JsValue> {
        let scratch = self.maybe(&self.common.scratch, &Element::bytes(1))?;
        let mut planner = planner?.labelled(self.common.label.as_deref());
        let needed = planner.scratch_size()?;
        if self.goal == Goal::ScratchSize {
            return Ok(number(needed));
        }
        planner.end_layout(scratch.filter(|it| self.goal == Goal::Plan || it.len() >= needed))?;
        let blueprint = planner.blueprint(|variant| self.kernels.get(variant))?;
        Ok(to_js(&blueprint, &self.given.borrow()))
    }
}

/// Builds the error for an operand of the wrong form.
fn wrong(operand: &Operand, remedy: &str) -> Refusal {
    Refusal::of(operand.name, &format!("is {}: {remedy}", describe(&operand.value)))
}
