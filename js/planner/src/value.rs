//! The types that an option can have in the table. Each knows how to read itself and how TypeScript spells it.

use js_sys::Array;
use wasm_bindgen::JsValue;

use crate::js::{is_list, whole};
use crate::options::Options;
use crate::refusal::Result;
use crate::typescript::TypeScript;

/// The type of one option.
pub(crate) trait Value: Sized {
    /// Whether a caller may leave the option out.
    const IS_OPTIONAL: bool = false;

    /// Reads the option `name`.
    fn read(options: &Options, name: &'static str) -> Result<Self>;

    /// Returns the type in TypeScript, after adding to `file` any declarations that it refers to.
    fn declare(file: &mut TypeScript) -> String;
}

/// Several options that lie side by side in one object. The table's macros implement this.
pub(crate) trait Group: Sized {
    /// Reads the group's options, and ignores any others.
    fn read(options: &Options) -> Result<Self>;

    /// Returns the type in TypeScript, after adding its declaration to `file`.
    fn declare(file: &mut TypeScript) -> String;
}

/// Returns the name of the option that the Rust field `name` holds. `type` has to be written `r#type` in Rust.
pub(crate) const fn unraw(name: &'static str) -> &'static str {
    match name.as_bytes() {
        [b'r', b'#', ..] => name.split_at(2).1,
        _ => name,
    }
}

impl<T: Value> Value for Option<T> {
    const IS_OPTIONAL: bool = true;

    fn read(options: &Options, name: &'static str) -> Result<Self> {
        if options.value(name).is_undefined() { Ok(None) } else { T::read(options, name).map(Some) }
    }

    fn declare(file: &mut TypeScript) -> String {
        T::declare(file)
    }
}

/// A switch, which is off unless it is given.
impl Value for bool {
    const IS_OPTIONAL: bool = true;

    fn read(options: &Options, name: &'static str) -> Result<Self> {
        let value = options.value(name);
        let given = if value.is_undefined() { Some(false) } else { value.as_bool() };
        given.ok_or_else(|| options.refusal(name, "make it true or false"))
    }

    fn declare(_: &mut TypeScript) -> String {
        "boolean".into()
    }
}

/// A number, a string or a list of them, which is either right or wrong as a whole.
trait Plain: Sized {
    /// Describes the valid values, in words that can follow "make it" in an error message.
    fn wanted() -> String;
    fn typescript() -> String;
    /// Reads `value`, if it is valid.
    fn from_js(value: &JsValue) -> Option<Self>;
}

impl<T: Plain> Value for T {
    fn read(options: &Options, name: &'static str) -> Result<Self> {
        T::from_js(&options.value(name))
            .ok_or_else(|| options.refusal(name, &format!("make it {}", T::wanted())))
    }

    fn declare(_: &mut TypeScript) -> String {
        T::typescript()
    }
}

/// Implements [`Plain`] for each `type: TypeScript, description, function;`.
macro_rules! plain {
    ($($ty:ty: $typescript:literal, $wanted:literal, $read:expr;)*) => {$(
        impl Plain for $ty {
            fn wanted() -> String {
                $wanted.into()
            }

            fn typescript() -> String {
                $typescript.into()
            }

            fn from_js(value: &JsValue) -> Option<Self> {
                $read(value)
            }
        }
    )*};
}

plain! {
    String: "string", "a string", JsValue::as_string;
    f64: "number", "a number", JsValue::as_f64;
    i32: "number", "a whole number of 32 bits", whole;
    u32: "number", "a whole number from 0 to 2^32 - 1", whole;
    u64: "number", "a whole number that is not negative", whole;
    usize: "number", "a whole number from 0 to 2^32 - 1", whole;
}

impl<T: Plain> Plain for Vec<T> {
    fn wanted() -> String {
        format!("an array in which each element is {}", T::wanted())
    }

    fn typescript() -> String {
        format!("readonly {}[]", T::typescript())
    }

    fn from_js(value: &JsValue) -> Option<Self> {
        is_list(value).then(|| Array::from(value).iter().map(|it| T::from_js(&it)).collect())?
    }
}

impl<T: Plain, const N: usize> Plain for [T; N] {
    fn wanted() -> String {
        format!("an array of {N} elements, each of which is {}", T::wanted())
    }

    fn typescript() -> String {
        format!("readonly [{}]", vec![T::typescript(); N].join(", "))
    }

    fn from_js(value: &JsValue) -> Option<Self> {
        Vec::from_js(value)?.try_into().ok()
    }
}

/// An option whose value is an object of further options.
pub(crate) struct Nested<G>(pub(crate) G);

impl<G: Group> Value for Nested<G> {
    fn read(options: &Options, name: &'static str) -> Result<Self> {
        Options::new(name, options.value(name))?.read_rest().map(Self)
    }

    fn declare(file: &mut TypeScript) -> String {
        G::declare(file)
    }
}

impl<G: Group> Value for Vec<Nested<G>> {
    fn read(options: &Options, name: &'static str) -> Result<Self> {
        let list = options.value(name);
        if !Array::is_array(&list) {
            return Err(options.refusal(name, "make it an array of objects"));
        }
        Array::from(&list)
            .iter()
            .map(|it| Options::new(name, it)?.read_rest().map(Nested))
            .collect()
    }

    fn declare(file: &mut TypeScript) -> String {
        format!("readonly {}[]", G::declare(file))
    }
}
