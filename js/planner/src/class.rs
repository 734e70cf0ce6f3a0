//! The classes of typed arrays, such as `Float32Array`, and the type of number that each holds.

use std::fmt;

use js_sys::{ArrayBuffer, Reflect, Symbol};
use upsweep_kernels::internal::{Format, Kind};
use upsweep_kernels::{Bf16, F16};
use wasm_bindgen::JsValue;

use crate::types::name_of;

/// A built-in class of typed arrays, or the type of an array on the GPU.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Class {
    /// The name of the class of typed arrays, or `None` for an array on the GPU.
    name: Option<&'static str>,
    pub(crate) format: Format,
}

/// A set of classes, with one bit for each of [`CLASSES`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Classes(u16);

impl Classes {
    pub(crate) fn iter(self) -> impl Iterator<Item = &'static Class> {
        CLASSES.iter().enumerate().filter(move |it| self.0 >> it.0 & 1 == 1).map(|it| it.1)
    }
}

const fn class(name: &'static str, format: Format) -> Class {
    Class { name: Some(name), format }
}

/// The classes that messages may suggest, the commonest first.
static CLASSES: [Class; 13] = [
    class("Uint32Array", Format::of::<u32>()),
    class("Int32Array", Format::of::<i32>()),
    class("Float32Array", Format::of::<f32>()),
    class("BigUint64Array", Format::of::<u64>()),
    class("BigInt64Array", Format::of::<i64>()),
    class("Float64Array", Format::of::<f64>()),
    class("Uint16Array", Format::of::<u16>()),
    class("Int16Array", Format::of::<i16>()),
    class("Float16Array", Format::of::<F16>()),
    class("Uint8Array", Format::of::<u8>()),
    class("Int8Array", Format::of::<i8>()),
    Class::on_gpu(Format::of::<Bf16>()),
    Class::on_gpu(Format::of::<bool>()),
];

impl Class {
    pub(crate) const fn on_gpu(format: Format) -> Self {
        Self { name: None, format }
    }

    /// Returns the class of a typed array. It goes by the built-in tag, which is also right for a subclass and for an
    /// array from another realm. A `GPUBuffer` and a `DataView` have no class, because their bytes have no type.
    pub(crate) fn of(memory: &JsValue) -> Option<Self> {
        if !ArrayBuffer::is_view(memory) {
            return None;
        }
        match Reflect::get(memory, &Symbol::to_string_tag()).ok()?.as_string()?.as_str() {
            "Uint8ClampedArray" => Some(class("Uint8ClampedArray", Format::of::<u8>())),
            name => CLASSES.iter().copied().find(|class| class.name == Some(name)),
        }
    }

    /// Returns the classes that meet `condition`.
    pub(crate) fn all(condition: &dyn Fn(Self) -> bool) -> Classes {
        Classes(CLASSES.iter().rfold(0, |bits, &class| bits << 1 | u16::from(condition(class))))
    }

    /// Whether an array of this class can hold numbers of `format`. JavaScript has no array of booleans or of `bf16`,
    /// and not always one of `f16`, so an unsigned array of the same width may hold their bits.
    pub(crate) fn holds(self, format: Format) -> bool {
        let lacks_class = format.kind == Kind::Bool || (format.is_float() && format.bits == 16);
        self.format == format || (lacks_class && self.format == Format::unsigned(format.bits))
    }

    /// Whether this class holds integers, signed or unsigned, of `bits` bits.
    pub(crate) fn is_integer(self, bits: u32) -> bool {
        self.format.bits == bits && !self.format.is_float()
    }

    /// Lists the classes to use in place of this one, as in "a Uint32Array or an Int32Array". In place of an array on
    /// the GPU, it lists such arrays.
    pub(crate) fn alternatives(self, classes: Classes) -> String {
        let like_this = |class: &Self| match self.name {
            Some(_) => class.name.map(|_| class.to_string()),
            None => Some(Self::on_gpu(class.format).to_string()),
        };
        let names: Vec<_> = classes.iter().filter_map(like_this).collect();
        match &names[..] {
            [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
            _ => names.concat(),
        }
    }
}

/// Shows the name with its article, as in "an Int32Array".
impl fmt::Display for Class {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name {
            Some(name) => {
                write!(formatter, "{} {name}", if name.starts_with('I') { "an" } else { "a" })
            }
            None => write!(formatter, "an array of \"{}\"", name_of(self.format)),
        }
    }
}
