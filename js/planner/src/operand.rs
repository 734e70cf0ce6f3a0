//! The options that name a caller's memory. `request.rs` turns them into slices, once their element type is known.

use std::cell::OnceCell;
use std::ops::Deref;

use js_sys::ArrayBuffer;
use upsweep_kernels::Array;
use upsweep_kernels::internal::ElementType;
use wasm_bindgen::JsValue;

use crate::class::Class;
use crate::js::{property, whole};
use crate::options::Options;
use crate::refusal::{Refusal, Result};
use crate::table::ArrayType;
use crate::types::OptionalType;
use crate::typescript::TypeScript;
use crate::value::Value;

/// A buffer or a typed array, or a part of one, as the caller gave it. The fields are boxed, which keeps small the
/// code that moves and drops the structs of options.
pub(crate) struct Operand(Box<Given>);

pub(crate) struct Given {
    /// The name of the option.
    pub(crate) name: &'static str,
    pub(crate) value: JsValue,
    /// The `type` of an operand that is an array on the GPU.
    pub(crate) ty: Option<ElementType>,
    /// The Rust array that the slice of such an operand borrows its type and its count from.
    pub(crate) array: OnceCell<Array<u8>>,
}

impl Operand {
    /// Wraps `value`, which errors call `name`.
    pub(crate) fn new(name: &'static str, value: JsValue) -> Result<Self> {
        let is_part = !ArrayBuffer::is_view(&value) && property(&value, "buffer").is_object();
        let ty = match is_part {
            true => {
                Options::new(name, value.clone())?.get::<OptionalType<ArrayType>>("type")?.given
            }
            false => None,
        };
        Ok(Self(Box::new(Given { name, value, ty, array: OnceCell::new() })))
    }

    /// Returns the operand's typed array, if it has one, whether it is given directly or as `{ buffer }`.
    pub(crate) fn view(&self) -> Option<JsValue> {
        [self.value.clone(), property(&self.value, "buffer")].into_iter().find(ArrayBuffer::is_view)
    }

    /// Returns the class of the operand, if it is a typed array or an array of numbers on the GPU.
    pub(crate) fn class(&self) -> Option<Class> {
        self.ty.map_or_else(|| Class::of(&self.view()?), |ty| ty.format.map(Class::on_gpu))
    }
}

impl Deref for Operand {
    type Target = Given;

    fn deref(&self) -> &Given {
        &self.0
    }
}

impl Value for Operand {
    fn read(options: &Options, name: &'static str) -> Result<Self> {
        Self::new(name, options.value(name))
    }

    fn declare(_: &mut TypeScript) -> String {
        "Slice<M>".into()
    }
}

/// An operand with a `shape`.
pub(crate) struct Tensor(Operand);

impl Value for Tensor {
    fn read(options: &Options, name: &'static str) -> Result<Self> {
        options.get(name).map(Self)
    }

    fn declare(_: &mut TypeScript) -> String {
        "Tensor<M>".into()
    }
}

impl Deref for Tensor {
    type Target = Operand;

    fn deref(&self) -> &Operand {
        &self.0
    }
}

/// The option `count`, or another like it.
pub(crate) enum Count {
    Fixed(u64),
    /// A `u32` on the GPU.
    Word(Operand),
    /// `{ of }`: the number of an array's live elements.
    Of(Operand),
    /// `{ rows }`.
    Rows(Box<Count>),
}

impl Count {
    /// Reads `value`, which errors call `name`.
    pub(crate) fn new(name: &'static str, value: JsValue) -> Result<Self> {
        if !value.is_object() {
            let remedy = "make it a whole number that is not negative, or { buffer, offset }";
            return whole(&value)
                .map(Self::Fixed)
                .ok_or_else(|| Refusal::wrong(name, &value, remedy));
        }
        let fields = Options::new(name, value.clone())?;
        let count = if fields.has("rows") && !property(&fields.peek("rows"), "rows").is_truthy() {
            Self::Rows(Box::new(Self::new(name, fields.value("rows"))?))
        } else if fields.has("of") {
            Self::Of(Operand::new(name, fields.value("of"))?)
        } else {
            return Operand::new(name, value).map(Self::Word);
        };
        fields.refuse_unknown().map(|()| count)
    }
}

impl Value for Count {
    fn read(options: &Options, name: &'static str) -> Result<Self> {
        Self::new(name, options.value(name))
    }

    fn declare(_: &mut TypeScript) -> String {
        "Count<M>".into()
    }
}
