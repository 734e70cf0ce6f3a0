//! One call from JavaScript. A [`Request`] turns the operands among the options into slices for a builder, and
//! finally turns the builder's layout into the answer.

use std::cell::RefCell;
use std::ops::Deref;

use js_sys::ArrayBuffer;
use upsweep_kernels::internal::{DescribedBuffer, Planner, profile_of};
use upsweep_kernels::{Context, Count, Error, Slice};
use wasm_bindgen::JsValue;

use crate::blueprint::{CallerBuffer, STORAGE, to_js};
use crate::class::{Class, one_of};
use crate::element::Element;
use crate::kernels::Kernels;
use crate::options::Options;
use crate::refusal::{Refusal, Result};
use crate::values::{describe, is_gpu_buffer, number, object, property, whole};

/// What the caller wants back.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    /// A blueprint for the best path that the device can take.
    Plan,
    /// A blueprint for the portable path, after a kernel of the tuned path has failed to compile.
    Fallback,
    /// Only the number of bytes of scratch.
    ScratchSize,
}

/// The state of one call. It dereferences to its [`Options`], for the options that are not operands.
pub(crate) struct Request<'a> {
    options: Options,
    pub(crate) context: Context,
    kernels: &'a Kernels,
    goal: Goal,
    /// Whether a typed array may stand for a buffer.
    takes_arrays: bool,
    /// The caller's distinct buffers and typed arrays so far. The id of a described buffer is its index here.
    given: RefCell<Vec<CallerBuffer>>,
    /// The typed arrays so far whose type an option names, each as `(that option, the operand's name, its class)`.
    typed: RefCell<Vec<(&'static str, &'static str, Class)>>,
}

impl Deref for Request<'_> {
    type Target = Options;

    fn deref(&self) -> &Options {
        &self.options
    }
}

impl<'a> Request<'a> {
    pub(crate) fn new(
        options: Options,
        context: Context,
        kernels: &'a Kernels,
        goal: Goal,
        takes_arrays: bool,
    ) -> Self {
        let (given, typed) = Default::default();
        Self { options, context, kernels, goal, takes_arrays, given, typed }
    }

    /// Reads the required operand `name`, whose elements are described by `element`.
    pub(crate) fn slice(&self, name: &'static str, element: &Element) -> Result<Slice<'static>> {
        let fields = self.long_form(name)?;
        let slice = self.slice_of(name, &fields, element, None)?;
        fields.refuse_unknown().map(|()| slice)
    }

    /// Reads several required operands that have the same kind of element.
    pub(crate) fn slices<const N: usize>(
        &self,
        names: [&'static str; N],
        element: &Element,
    ) -> Result<[Slice<'static>; N]> {
        let slices =
            names.iter().map(|name| self.slice(name, element)).collect::<Result<Vec<_>>>()?;
        Ok(std::array::from_fn(|index| slices[index]))
    }

    /// Reads an operand that may be left out.
    pub(crate) fn maybe_slice(
        &self,
        name: &'static str,
        element: &Element,
    ) -> Result<Option<Slice<'static>>> {
        self.has(name).then(|| self.slice(name, element)).transpose()
    }

    /// Reads a required operand of 32-bit indices, offsets or counts.
    pub(crate) fn words(&self, name: &'static str) -> Result<Slice<'static>> {
        self.slice(name, &Element::word())
    }

    /// Reads an operand of 32-bit indices, offsets or counts that may be left out.
    pub(crate) fn maybe_words(&self, name: &'static str) -> Result<Option<Slice<'static>>> {
        self.maybe_slice(name, &Element::word())
    }

    /// Reads an output of indices, and also returns whether they have 64 bits. The option `i64Indices` decides that,
    /// or without it the class of the typed array.
    pub(crate) fn indices(&self, name: &'static str) -> Result<(Slice<'static>, bool)> {
        let has_wide_class = self.class(name).is_some_and(|class| class.is_integer(64));
        let is_wide = self.maybe("i64Indices")?.unwrap_or(has_wide_class);
        Ok((self.slice(name, &Element::index(if is_wide { 64 } else { 32 }))?, is_wide))
    }

    /// Reads a required operand together with its `shape`.
    pub(crate) fn tensor(
        &self,
        name: &'static str,
        element: &Element,
    ) -> Result<(Slice<'static>, Vec<usize>)> {
        let fields = self.long_form(name)?;
        let tensor = (self.slice_of(name, &fields, element, None)?, fields.get("shape")?);
        fields.refuse_unknown().map(|()| tensor)
    }

    /// Reads a count that may be left out. It is a number, or an operand that holds a `u32`.
    pub(crate) fn count(&self, name: &'static str) -> Result<Option<Count<'static>>> {
        if !self.value(name).is_object() {
            return Ok(self.maybe::<u64>(name)?.map(Count::fixed));
        }
        let fields = self.long_form(name)?;
        let word = self.slice_of(name, &fields, &Element::word(), Some(1))?;
        fields.refuse_unknown().map(|()| Some(word.into()))
    }

    /// Returns the typed array of the operand `name`, if it has one, whether it is given directly or as `{ buffer }`.
    pub(crate) fn array(&self, name: &'static str) -> Option<JsValue> {
        let value = self.peek(name);
        let inner = property(&value, "buffer");
        [value, inner].into_iter().find(|it| self.takes_arrays && ArrayBuffer::is_view(it))
    }

    /// Returns the class of the operand `name`, if it is a typed array.
    pub(crate) fn class(&self, name: &'static str) -> Option<Class> {
        Class::of(&self.array(name)?)
    }

    /// Fails if the operand `name` is a typed array whose class does not suit `element`, or differs from the class of
    /// an earlier operand of the same type. The operation would misread such an input, and the caller such an output.
    fn check_class(&self, name: &'static str, element: &Element) -> Result<()> {
        let Some(class) = self.class(name) else { return Ok(()) };
        let refuse = |rest: String| Err(Refusal::of(name, &format!("is {class}{rest}")));
        if let Some((option, format)) = element.named {
            let meaning = |class: Class| if class.holds(format) { format } else { class.format };
            let mut typed = self.typed.borrow_mut();
            let differs = |it: &&(_, _, Class)| it.0 == option && meaning(it.2) != meaning(class);
            if let Some((_, other, its_class)) = typed.iter().find(differs) {
                return refuse(format!(", but `{other}` is {its_class}: give them one class"));
            }
            typed.push((option, name, class));
        }
        if element.takes(class) {
            return Ok(());
        }
        let wanted = one_of(element.classes.as_deref().unwrap_or_default());
        match element.named.filter(|(option, _)| self.has(option)) {
            Some((option, _)) => {
                let ty = describe(&self.value(option));
                refuse(format!(
                    ", but `{option}` is {ty}: make it {wanted}, or leave `{option}` out"
                ))
            }
            None => refuse(format!(": make it {wanted}")),
        }
    }

    /// Returns the operand `name` in its long form, `{ buffer, offset, … }`. A bare buffer is wrapped in such an
    /// object.
    fn long_form(&self, name: &'static str) -> Result<Options> {
        let value = self.value(name);
        let is_memory =
            |it: &JsValue| is_gpu_buffer(it) || (self.takes_arrays && ArrayBuffer::is_view(it));
        match value {
            _ if is_memory(&value) => Options::new(name, object([("buffer", value)])),
            _ if is_memory(&property(&value, "buffer")) => Options::new(name, value),
            _ if self.takes_arrays => Err(self.refusal(name, "make it a typed array")),
            _ => Err(self.refusal(
                name,
                "make it a GPUBuffer or { buffer, offset, length }, or give typed arrays to `run`",
            )),
        }
    }

    /// Makes a slice from an operand's long form. Without `length` or `size`, its length is `default_len`, or else
    /// all that fits the rest of the buffer.
    fn slice_of(
        &self,
        name: &'static str,
        fields: &Options,
        element: &Element,
        default_len: Option<u64>,
    ) -> Result<Slice<'static>> {
        self.check_class(name, element)?;
        let (buffer, end) = self.described(name, fields.value("buffer"))?;
        let offset = fields.maybe("offset")?.unwrap_or(0);
        fields.at_most_one(&["length", "size"])?;
        let len_of = |size: u64| size.saturating_mul(8) / element.bits;
        let len = fields.maybe("length")?.or(fields.maybe("size")?.map(len_of)).or(default_len);
        Ok(buffer.slice(offset, len.unwrap_or(len_of(end.saturating_sub(offset)))))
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

    /// Answers the call from the builder's layout, with a blueprint or a size of scratch. Call it last, because it
    /// treats every option that has not been read by then as unknown.
    pub(crate) fn finish(
        &self,
        planner: std::result::Result<Planner<'_>, Error>,
    ) -> Result<JsValue> {
        let scratch = self.maybe_slice("scratch", &Element::bytes(1))?;
        let label: Option<String> = self.maybe("label")?;
        self.refuse_unknown()?;
        let mut planner = planner?.labelled(label.as_deref());
        let needed = planner.scratch_size()?;
        if self.goal == Goal::ScratchSize {
            return Ok(number(needed));
        }
        // The caller sized its scratch for the tuned path. If that is too short for a fallback, the plan allocates
        // its own.
        planner
            .end_layout(scratch.filter(|it| self.goal != Goal::Fallback || it.len() >= needed))?;
        let blueprint = planner.blueprint(|variant| self.kernels.get(variant))?;
        Ok(to_js(&blueprint, &self.given.borrow()))
    }
}
