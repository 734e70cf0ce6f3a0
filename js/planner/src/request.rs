//! One call from JavaScript, or one step of a sequence. A [`Request`] turns the operands among the options into slices
//! for a builder. `goal.rs` then turns the builder into the answer.

use std::cell::RefCell;

use js_sys::ArrayBuffer;
use upsweep_kernels::internal::{DescribedBuffer, ElementType, profile_of};
use upsweep_kernels::{Array, Context, Error, IntoSlice, Slice};
use wasm_bindgen::JsValue;

use crate::blueprint::{CallerBuffer, STORAGE};
use crate::class::Class;
use crate::element::{Element, Named};
use crate::goal::Goal;
use crate::js::{is_gpu_buffer, object, property, whole};
use crate::kernels::Kernels;
use crate::operand::{Count, Operand, Tensor};
use crate::options::Options;
use crate::refusal::{Refusal, Result};
use crate::table::Common;
use crate::types::name_of;

/// What all the steps of one call share.
pub(crate) struct Call<'a> {
    pub(crate) context: Context,
    pub(crate) kernels: &'a Kernels,
    /// Whether a typed array may stand for a buffer.
    pub(crate) takes_arrays: bool,
    /// The caller's distinct buffers and typed arrays so far. The id of a described buffer is its index here.
    pub(crate) given: RefCell<Vec<CallerBuffer>>,
}

/// The state of one operation within a call.
pub(crate) struct Request<'a> {
    pub(crate) call: &'a Call<'a>,
    pub(crate) context: &'a Context,
    pub(crate) common: Common,
    pub(crate) goal: Goal<'a>,
    /// The typed arrays so far whose type an option names, each as `(that option, the operand's name, its class)`.
    typed: RefCell<Vec<(&'static str, &'static str, Class)>>,
}

impl<'a> Request<'a> {
    pub(crate) fn new(call: &'a Call<'a>, common: Common, goal: Goal<'a>) -> Self {
        Self { call, context: &call.context, common, goal, typed: RefCell::default() }
    }
}

impl Request<'_> {
    /// Makes the slice of `operand`, whose elements are described by `element`.
    pub(crate) fn slice<'o>(&self, operand: &'o Operand, element: &Element) -> Result<Slice<'o>> {
        let fields = self.long_form(operand)?;
        let slice = self.slice_of(operand, &fields, element, None)?;
        fields.refuse_unknown().map(|()| slice)
    }

    /// Makes the slice of an operand that may be left out.
    pub(crate) fn maybe<'o>(
        &self,
        operand: &'o Option<Operand>,
        element: &Element,
    ) -> Result<Option<Slice<'o>>> {
        operand.as_ref().map(|it| self.slice(it, element)).transpose()
    }

    /// Makes a slice of 32-bit indices, offsets or counts.
    pub(crate) fn words<'o>(&self, operand: &'o Operand) -> Result<Slice<'o>> {
        self.slice(operand, &Element::word())
    }

    /// Makes a slice of 32-bit indices, offsets or counts that may be left out.
    pub(crate) fn maybe_words<'o>(
        &self,
        operand: &'o Option<Operand>,
    ) -> Result<Option<Slice<'o>>> {
        self.maybe(operand, &Element::word())
    }

    /// Makes an output of indices, and also returns whether they have 64 bits. The option `i64Indices` decides that,
    /// or without it the operand's own type.
    pub(crate) fn indices<'o>(
        &self,
        operand: &'o Operand,
        is_wide: Option<bool>,
    ) -> Result<(Slice<'o>, bool)> {
        let is_wide = is_wide.unwrap_or(operand.class().is_some_and(|class| class.is_integer(64)));
        Ok((self.slice(operand, &Element::index(if is_wide { 64 } else { 32 }))?, is_wide))
    }

    /// Makes the slice of a tensor, and reads its `shape`.
    pub(crate) fn tensor<'o>(
        &self,
        tensor: &'o Tensor,
        element: &Element,
    ) -> Result<(Slice<'o>, Vec<usize>)> {
        let fields = self.long_form(tensor)?;
        let tensor = (self.slice_of(tensor, &fields, element, None)?, fields.get("shape")?);
        fields.refuse_unknown().map(|()| tensor)
    }

    /// Makes a builder's count.
    pub(crate) fn count<'o>(&self, count: &'o Count) -> Result<upsweep_kernels::Count<'o>> {
        Ok(match count {
            Count::Fixed(number) => (*number).into(),
            Count::Word(operand) => self.word(operand)?.into(),
            Count::Rows(rows) => upsweep_kernels::Count::rows(self.count(rows)?),
            Count::Of(operand) => {
                self.slice(operand, &Element::bytes(1))?;
                let refusal = || {
                    Refusal::of(operand.name, "is `of` an operand without a `type`: name an array")
                };
                operand.array.get().ok_or_else(refusal)?.count()
            }
        })
    }

    /// Makes a slice that holds one `u32`, unless the operand gives another length.
    fn word<'o>(&self, operand: &'o Operand) -> Result<Slice<'o>> {
        let fields = self.long_form(operand)?;
        let word = self.slice_of(operand, &fields, &Element::word(), Some(1))?;
        fields.refuse_unknown().map(|()| word)
    }

    /// Makes a count that may be left out.
    pub(crate) fn maybe_count<'o>(
        &self,
        count: &'o Option<Count>,
    ) -> Result<Option<upsweep_kernels::Count<'o>>> {
        count.as_ref().map(|it| self.count(it)).transpose()
    }

    /// Fails if `operand` is a typed array whose class does not suit `element`, or differs from the class of an earlier
    /// operand of the same type. The operation would misread such an input, and the caller such an output.
    fn check_class(&self, operand: &Operand, element: &Element) -> Result<()> {
        let Some(class) = operand.class() else { return Ok(()) };
        let refuse = |rest: String| Err(Refusal::of(operand.name, &format!("is {class}{rest}")));
        if let Some(Named { option, format, .. }) = element.named {
            let meaning = |class: Class| if class.holds(format) { format } else { class.format };
            let mut typed = self.typed.borrow_mut();
            let differs = |it: &&(_, _, Class)| it.0 == option && meaning(it.2) != meaning(class);
            if let Some((_, other, its_class)) = typed.iter().find(differs) {
                return refuse(format!(", but `{other}` is {its_class}: give them one class"));
            }
            typed.push((option, operand.name, class));
        }
        if element.takes(class) {
            return Ok(());
        }
        let wanted = class.alternatives(element.classes.unwrap_or_default());
        match element.named.filter(|it| it.is_given) {
            Some(Named { option, format, .. }) => {
                let ty = name_of(format);
                refuse(format!(
                    ", but `{option}` is \"{ty}\": make it {wanted}, or leave `{option}` out"
                ))
            }
            None => refuse(format!(": make it {wanted}")),
        }
    }

    /// Returns `operand` in its long form, `{ buffer, offset, … }`. A bare buffer is wrapped in such an object.
    fn long_form(&self, operand: &Operand) -> Result<Options> {
        let (name, value) = (operand.name, operand.value.clone());
        let is_memory = |it: &JsValue| {
            is_gpu_buffer(it)
                || is_temporary(it)
                || (self.call.takes_arrays && ArrayBuffer::is_view(it))
        };
        match value {
            _ if is_memory(&value) => Options::new(name, object([("buffer", value)])),
            _ if is_memory(&property(&value, "buffer")) => Options::new(name, value),
            _ if self.call.takes_arrays => {
                Err(Refusal::wrong(name, &value, "make it a typed array"))
            }
            _ => Err(Refusal::wrong(
                name,
                &value,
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
        let (name, memory) = (operand.name, fields.value("buffer"));
        let offset = fields.get::<Option<u64>>("offset")?.unwrap_or(0);
        fields.at_most_one(&["length", "size"])?;
        let bits = operand.ty.map_or(element.bits, |ty| 8 * ty.size as u64);
        let len_of = |size: u64| size.saturating_mul(8) / bits;
        let len =
            fields.get::<Option<u64>>("length")?.or(fields.get::<Option<u64>>("size")?.map(len_of));
        let len_to = |end: u64| len.or(default_len).unwrap_or(len_of(end.saturating_sub(offset)));
        fields.only_with(&["count", "type"])?;
        let (_, count) = (fields.value("type"), fields.value("count"));

        let (mut bytes, ty) = if is_temporary(&memory) {
            let size = whole(&property(&memory, "size")).unwrap_or(0);
            let ty = operand.ty.filter(|_| offset == 0 && len_to(size) == len_of(size));
            let refusal = || {
                Refusal::of(
                    name,
                    "is only a part of a temporary array: give all of it, with its `type`",
                )
            };
            (self.goal.temporary(name, &memory, size)?, ty.ok_or_else(refusal)?)
        } else {
            let (buffer, end) = self.described(name, memory)?;
            let Some(ty) = operand.ty else { return Ok(buffer.slice(offset, len_to(end))) };
            (Array::wrap(buffer.slice(offset, len_to(end).saturating_mul(ty.size as u64))), ty)
        };
        if !property(&count, "count").is_undefined() {
            return Err(Refusal::of(
                name,
                "has a `count` with a count of its own: give its `buffer`",
            ));
        } else if !count.is_undefined() {
            bytes = bytes.with_count(self.word(&Operand::new(name, count.clone())?)?)?;
        }
        // JavaScript has no type for pairs, points or structs, so an array of numbers without a count can hold those.
        let size = (element.bits / 8) as usize;
        let ty = match element.classes.is_some() && count.is_undefined() && size > ty.size {
            true => ElementType {
                size,
                format: element.named.map(|it| it.format).filter(|it| it.bytes() == size as u64),
            },
            false => ty,
        };
        let array = bytes.internal_retyped(ty, ty.format.map_or("{ bytes }", name_of));
        Ok(operand.array.get_or_init(|| array).into_slice())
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
            let available = profile_of(self.context).limits.max_buffer_size;
            if needed > available {
                return Err(
                    Error::Limit { argument, limit: "max_buffer_size", needed, available }.into()
                );
            }
            (number("byteLength"), needed, true)
        };
        let mut given = self.call.given.borrow_mut();
        let id = given.iter().position(|it| it.memory == memory).unwrap_or_else(|| {
            given.push(CallerBuffer { argument, memory });
            given.len() - 1
        });
        Ok((DescribedBuffer { id, size, is_storage }, end))
    }
}

/// Whether `memory` is the stand-in for a buffer that `Upsweep.temporary` makes.
fn is_temporary(memory: &JsValue) -> bool {
    property(memory, "isTemporary").is_truthy()
}
