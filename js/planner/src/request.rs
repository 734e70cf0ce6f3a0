//! One call: its options, and the operands among them.

use std::cell::RefCell;
use std::ops::Deref;

use js_sys::ArrayBuffer;
use upsweep_kernels::internal::{DescribedBuffer, Planner, profile_of};
use upsweep_kernels::{Context, Count, Error, Slice};
use wasm_bindgen::JsValue;

use crate::blueprint::{Given, STORAGE, number, to_js};
use crate::class::{Class, one_of};
use crate::element::Element;
use crate::kernels::Kernels;
use crate::options::{Options, property, shown, whole};
use crate::refusal::{Refusal, Result};

/// What a call is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    Plan,
    /// A plan on the portable path, after one on the tuned path did not compile.
    Fallback,
    ScratchSize,
}

pub(crate) struct Request<'a> {
    options: Options,
    pub(crate) context: Context,
    kernels: &'a Kernels,
    goal: Goal,
    /// Whether a typed array may stand for a buffer.
    takes_arrays: bool,
    given: RefCell<Vec<Given>>,
    /// The typed arrays read so far, each as the option that names its type, its own name and its class.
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

    /// The operand `name`, whose elements are `element`.
    pub(crate) fn slice(&self, name: &'static str, element: &Element) -> Result<Slice<'static>> {
        let place = self.place(name)?;
        let slice = self.placed(name, &place, element, None)?;
        place.refuse_the_rest().map(|()| slice)
    }

    pub(crate) fn slices<const N: usize>(
        &self,
        names: [&'static str; N],
        element: &Element,
    ) -> Result<[Slice<'static>; N]> {
        let slices =
            names.iter().map(|name| self.slice(name, element)).collect::<Result<Vec<_>>>()?;
        Ok(std::array::from_fn(|index| slices[index]))
    }

    pub(crate) fn maybe_slice(
        &self,
        name: &'static str,
        element: &Element,
    ) -> Result<Option<Slice<'static>>> {
        self.has(name).then(|| self.slice(name, element)).transpose()
    }

    /// An operand of 32-bit indices, offsets or counts.
    pub(crate) fn words(&self, name: &'static str) -> Result<Slice<'static>> {
        self.slice(name, &Element::word())
    }

    pub(crate) fn maybe_words(&self, name: &'static str) -> Result<Option<Slice<'static>>> {
        self.maybe_slice(name, &Element::word())
    }

    /// An output of indices, and whether they have 64 bits, as `i64Indices` or else the array's class says.
    pub(crate) fn indices(&self, name: &'static str) -> Result<(Slice<'static>, bool)> {
        let has_wide_class = self.class(name).is_some_and(|class| class.is_integer(64));
        let is_wide = self.maybe("i64Indices")?.unwrap_or(has_wide_class);
        Ok((self.slice(name, &Element::index(if is_wide { 64 } else { 32 }))?, is_wide))
    }

    /// An operand with its `shape`.
    pub(crate) fn tensor(
        &self,
        name: &'static str,
        element: &Element,
    ) -> Result<(Slice<'static>, Vec<usize>)> {
        let place = self.place(name)?;
        let tensor = (self.placed(name, &place, element, None)?, place.get("shape")?);
        place.refuse_the_rest().map(|()| tensor)
    }

    /// A number, or where a `u32` lies.
    pub(crate) fn count(&self, name: &'static str) -> Result<Option<Count<'static>>> {
        if !self.value(name).is_object() {
            return Ok(self.maybe::<u64>(name)?.map(Count::fixed));
        }
        let place = self.place(name)?;
        let word = self.placed(name, &place, &Element::word(), Some(1))?;
        place.refuse_the_rest().map(|()| Some(word.into()))
    }

    /// The typed array of the operand `name`, if it has one, in either of an operand's forms.
    pub(crate) fn array(&self, name: &'static str) -> Option<JsValue> {
        let value = self.peek(name);
        let inner = property(&value, "buffer");
        [value, inner].into_iter().find(|it| self.takes_arrays && ArrayBuffer::is_view(it))
    }

    /// The class of the operand `name`, if that is a typed array.
    pub(crate) fn class(&self, name: &'static str) -> Option<Class> {
        Class::of(&self.array(name)?)
    }

    /// Refuses a typed array whose numbers the operation would misread, or the caller would.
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
                let ty = shown(&self.value(option));
                refuse(format!(
                    ", but `{option}` is {ty}: make it {wanted}, or leave `{option}` out"
                ))
            }
            None => refuse(format!(": make it {wanted}")),
        }
    }

    /// An operand in its long form, `{ buffer, … }`.
    fn place(&self, name: &'static str) -> Result<Options> {
        let value = self.value(name);
        let is_memory =
            |it: &JsValue| is_gpu_buffer(it) || (self.takes_arrays && ArrayBuffer::is_view(it));
        match value {
            _ if is_memory(&value) => {
                Options::new(name, crate::options::object([("buffer", value)]))
            }
            _ if is_memory(&property(&value, "buffer")) => Options::new(name, value),
            _ if self.takes_arrays => Err(self.refusal(name, "make it a typed array")),
            _ => Err(self.refusal(
                name,
                "make it a GPUBuffer or { buffer, offset, length }, or give typed arrays to `run`",
            )),
        }
    }

    fn placed(
        &self,
        name: &'static str,
        place: &Options,
        element: &Element,
        default_len: Option<u64>,
    ) -> Result<Slice<'static>> {
        self.check_class(name, element)?;
        let (buffer, end) = self.described(name, place.value("buffer"))?;
        let offset = place.maybe("offset")?.unwrap_or(0);
        place.at_most_one(&["length", "size"])?;
        let len_of = |size: u64| size.saturating_mul(8) / element.bits;
        let len = place.maybe("length")?.or(place.maybe("size")?.map(len_of)).or(default_len);
        Ok(buffer.slice(offset, len.unwrap_or(len_of(end.saturating_sub(offset)))))
    }

    /// The buffer that `memory` is or will be put in, and the bytes of it that count.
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
            given.push(Given { argument, memory });
            given.len() - 1
        });
        Ok((DescribedBuffer { id, size, is_storage }, end))
    }

    /// Answers the call, once every other option has been read.
    pub(crate) fn finish(
        &self,
        planner: std::result::Result<Planner<'_>, Error>,
    ) -> Result<JsValue> {
        let scratch = self.maybe_slice("scratch", &Element::bytes(1))?;
        let label: Option<String> = self.maybe("label")?;
        self.refuse_the_rest()?;
        let mut planner = planner?.labelled(label.as_deref());
        let needed = planner.scratch_size()?;
        if self.goal == Goal::ScratchSize {
            return Ok(number(needed));
        }
        // The caller measured the scratch for the tuned path.
        planner.settle(scratch.filter(|it| self.goal != Goal::Fallback || it.len() >= needed))?;
        let blueprint = planner.blueprint(|variant| self.kernels.get(variant))?;
        Ok(to_js(&blueprint, &self.given.borrow()))
    }
}

/// By its looks, since Node has no global `GPUBuffer`.
fn is_gpu_buffer(value: &JsValue) -> bool {
    property(value, "mapAsync").is_function()
}
