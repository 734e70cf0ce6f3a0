//! The options that name a caller's memory. `request.rs` turns them into slices, once their element type is known.

use std::ops::Deref;

use js_sys::ArrayBuffer;
use wasm_bindgen::JsValue;

use crate::class::Class;
use crate::js::property;
use crate::options::Options;
use crate::refusal::Result;
use crate::typescript::TypeScript;
use crate::value::Value;

/// A buffer or a typed array, or a part of one, as the caller gave it.
pub(crate) struct Operand {
    /// The name of the option.
    pub(crate) name: &'static str,
    pub(crate) value: JsValue,
}

impl Operand {
    /// Returns the operand's typed array, if it has one, whether it is given directly or as `{ buffer }`.
    pub(crate) fn view(&self) -> Option<JsValue> {
        [self.value.clone(), property(&self.value, "buffer")].into_iter().find(ArrayBuffer::is_view)
    }

    /// Returns the class of the operand, if it is a typed array.
    pub(crate) fn class(&self) -> Option<Class> {
        Class::of(&self.view()?)
    }
}

impl Value for Operand {
    fn read(options: &Options, name: &'static str) -> Result<Self> {
        Ok(Self { name, value: options.value(name) })
    }

    fn declare(_: &mut TypeScript) -> String {
        "Slice<M>".into()
    }
}

/// Declares kinds of operands that TypeScript knows by the same names.
macro_rules! operands {
    ($($(#[$doc:meta])+ $name:ident;)*) => {$(
        $(#[$doc])+
        pub(crate) struct $name(Operand);

        impl Value for $name {
            fn read(options: &Options, name: &'static str) -> Result<Self> {
                options.get(name).map(Self)
            }

            fn declare(_: &mut TypeScript) -> String {
                concat!(stringify!($name), "<M>").into()
            }
        }

        impl Deref for $name {
            type Target = Operand;

            fn deref(&self) -> &Operand {
                &self.0
            }
        }
    )*};
}

operands! {
    /// An operand with a `shape`.
    Tensor;
    /// A number, or an operand that holds a `u32`.
    Count;
}
