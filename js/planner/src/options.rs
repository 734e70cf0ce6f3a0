//! Reads a JavaScript object of options into Rust values, with an error that names any option that is wrong or
//! unknown.

use std::cell::RefCell;

use js_sys::{Array, Object};
use wasm_bindgen::{JsCast, JsValue};

use crate::refusal::{Refusal, Result};
use crate::values::{describe, is_list, property, whole};

/// A Rust type that an option's value can be read as.
pub(crate) trait FromJs: Sized {
    /// Describes the valid values, in words that can follow "make it" in an error message.
    fn wanted() -> String;
    /// Reads `value`, if it is valid.
    fn from_js(value: &JsValue) -> Option<Self>;
}

/// Implements [`FromJs`] for each `type: description, function;`.
macro_rules! from_js {
    ($($ty:ty: $wanted:literal, $read:expr;)*) => {$(
        impl FromJs for $ty {
            fn wanted() -> String {
                $wanted.into()
            }

            fn from_js(value: &JsValue) -> Option<Self> {
                $read(value)
            }
        }
    )*};
}

from_js! {
    bool: "true or false", JsValue::as_bool;
    String: "a string", JsValue::as_string;
    f64: "a number", JsValue::as_f64;
    i32: "a whole number of 32 bits", whole;
    u32: "a whole number from 0 to 2^32 - 1", whole;
    u64: "a whole number that is not negative", whole;
    usize: "a whole number from 0 to 2^32 - 1", whole;
    JsValue: "an object", |value: &JsValue| Some(value.clone());
}

impl<T: FromJs> FromJs for Vec<T> {
    fn wanted() -> String {
        format!("an array in which each element is {}", T::wanted())
    }

    fn from_js(value: &JsValue) -> Option<Self> {
        is_list(value).then(|| Array::from(value).iter().map(|it| T::from_js(&it)).collect())?
    }
}

impl<T: FromJs, const N: usize> FromJs for [T; N] {
    fn wanted() -> String {
        format!("an array of {N} elements, each of which is {}", T::wanted())
    }

    fn from_js(value: &JsValue) -> Option<Self> {
        Vec::from_js(value)?.try_into().ok()
    }
}

/// An object of options. It remembers which names it has been asked for, so that no operation needs a list of its
/// options: whatever nobody has asked for by the end is [unknown](Self::refuse_unknown).
pub(crate) struct Options {
    object: JsValue,
    /// For a nested object, such as `{ buffer, offset }`, the name of the option that holds it. Errors name that
    /// option.
    parent: Option<&'static str>,
    /// The names that have been asked for, whether or not the object has them.
    asked: RefCell<Vec<&'static str>>,
}

impl Options {
    /// Wraps `object`, which is the value of the option `argument`, or the whole object if `argument` is "options".
    pub(crate) fn new(argument: &'static str, object: JsValue) -> Result<Self> {
        if !object.is_object() {
            return Err(Refusal::of(
                argument,
                &format!("is {}: make it an object", describe(&object)),
            ));
        }
        let parent = (argument != "options").then_some(argument);
        Ok(Self { object, parent, asked: RefCell::default() })
    }

    /// Returns the option's raw value, and marks the option as one that the operation takes.
    pub(crate) fn value(&self, name: &'static str) -> JsValue {
        let mut asked = self.asked.borrow_mut();
        if !asked.contains(&name) {
            asked.push(name);
        }
        self.peek(name)
    }

    /// Returns the option's raw value, without marking the option as one that the operation takes.
    pub(crate) fn peek(&self, name: &str) -> JsValue {
        property(&self.object, name)
    }

    /// Whether the option is given. A value of `undefined` counts as not given.
    pub(crate) fn has(&self, name: &'static str) -> bool {
        !self.value(name).is_undefined()
    }

    /// Builds the error for a wrong value of the option `name`. The message shows the value, and then `remedy`.
    pub(crate) fn refusal(&self, name: &'static str, remedy: &str) -> Refusal {
        self.complaint(name, &format!("is {}: {remedy}", describe(&self.value(name))))
    }

    /// Builds an error about the option `name`, under the name of the parent option if this object is nested.
    fn complaint(&self, name: &str, complaint: &str) -> Refusal {
        match self.parent {
            Some(parent) => Refusal::of(parent, &format!("has a `{name}` that {complaint}")),
            None => Refusal::of(name, complaint),
        }
    }

    /// Reads a required option.
    pub(crate) fn get<T: FromJs>(&self, name: &'static str) -> Result<T> {
        let value = Some(self.value(name)).filter(|it| !it.is_undefined());
        let value = value.and_then(|it| T::from_js(&it));
        value.ok_or_else(|| self.refusal(name, &format!("make it {}", T::wanted())))
    }

    /// Reads an option that may be left out.
    pub(crate) fn maybe<T: FromJs>(&self, name: &'static str) -> Result<Option<T>> {
        self.has(name).then(|| self.get(name)).transpose()
    }

    /// Reads a boolean option whose default is false.
    pub(crate) fn flag(&self, name: &'static str) -> Result<bool> {
        Ok(self.maybe(name)?.unwrap_or(false))
    }

    /// Reads an option that must be one of `words`, and returns its index among them.
    pub(crate) fn position(&self, name: &'static str, words: &[&str]) -> Result<usize> {
        let value = self.value(name).as_string();
        let found = words.iter().position(|&word| Some(word) == value.as_deref());
        found.ok_or_else(|| {
            self.refusal(name, &format!("make it one of \"{}\"", words.join("\", \"")))
        })
    }

    /// Reads an option that must be one of the words in `choices`, and returns the value that is paired with it.
    pub(crate) fn choice<T: Copy, const N: usize>(
        &self,
        name: &'static str,
        choices: [(&str, T); N],
    ) -> Result<T> {
        Ok(choices[self.position(name, &choices.map(|it| it.0))?].1)
    }

    /// Fails if two of the options `names` are both given. A value of `false` counts as not given.
    pub(crate) fn at_most_one(&self, names: &[&'static str]) -> Result<()> {
        let is_given = |name: &&&'static str| self.has(name) && self.value(name) != JsValue::FALSE;
        match names.iter().filter(is_given).collect::<Vec<_>>()[..] {
            [first, second, ..] => {
                Err(self
                    .complaint(first, &format!("cannot be combined with `{second}`: choose one")))
            }
            _ => Ok(()),
        }
    }

    /// Fails if the object has an option that nobody has asked for. Call it after reading every option. Without this
    /// check, a misspelt option would silently give a wrong result.
    pub(crate) fn refuse_unknown(&self) -> Result<()> {
        let asked = self.asked.borrow();
        let names = Object::keys(self.object.unchecked_ref::<Object>());
        let is_unknown = |name: &String| {
            !asked.contains(&name.as_str()) && !property(&self.object, name).is_undefined()
        };
        names.iter().filter_map(|it| it.as_string()).find(is_unknown).map_or(Ok(()), |name| {
            Err(self.complaint(
                &name,
                &format!("is not an option here: choose among {}", asked.join(", ")),
            ))
        })
    }
}
