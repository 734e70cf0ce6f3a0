//! Reads and writes JavaScript's objects.

use std::cell::RefCell;

use js_sys::{Array, ArrayBuffer, Object, Reflect};
use wasm_bindgen::{JsCast, JsValue};

use crate::refusal::{Refusal, Result};

/// An object with these properties.
pub(crate) fn object<const N: usize>(properties: [(&str, JsValue); N]) -> JsValue {
    let object = Object::new();
    for (name, value) in properties {
        let _ = Reflect::set(&object, &name.into(), &value);
    }
    object.into()
}

pub(crate) fn array(elements: impl IntoIterator<Item = JsValue>) -> JsValue {
    Array::from_iter(elements).into()
}

/// It is `undefined` for anything but an object.
pub(crate) fn property(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

/// A value as a message shows it.
pub(crate) fn shown(value: &JsValue) -> String {
    match value.as_string() {
        Some(text) if text.len() < 20 => format!("\"{text}\""),
        _ if value.is_undefined() => "missing".into(),
        _ if value.is_null() => "null".into(),
        _ if value.as_f64().is_some() => value.unchecked_ref::<Object>().to_string().into(),
        _ => {
            let class = property(&property(value, "constructor"), "name").as_string();
            format!("of the type {}", class.or(value.js_typeof().as_string()).unwrap_or_default())
        }
    }
}

/// What an option may be.
pub(crate) trait FromJs: Sized {
    /// For messages: what to make it.
    fn wanted() -> String;
    fn from_js(value: &JsValue) -> Option<Self>;
}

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

pub(crate) fn whole<T: TryFrom<i64>>(value: &JsValue) -> Option<T> {
    let number = value.as_f64().filter(|&it| it == (it as i64) as f64)?;
    (number as i64).try_into().ok()
}

pub(crate) fn is_list(value: &JsValue) -> bool {
    Array::is_array(value) || ArrayBuffer::is_view(value)
}

impl<T: FromJs> FromJs for Vec<T> {
    fn wanted() -> String {
        format!("an array in which each is {}", T::wanted())
    }

    fn from_js(value: &JsValue) -> Option<Self> {
        is_list(value).then(|| Array::from(value).iter().map(|it| T::from_js(&it)).collect())?
    }
}

impl<T: FromJs, const N: usize> FromJs for [T; N] {
    fn wanted() -> String {
        format!("an array of {N} in which each is {}", T::wanted())
    }

    fn from_js(value: &JsValue) -> Option<Self> {
        Vec::from_js(value)?.try_into().ok()
    }
}

/// An object of options, which remembers the ones that it was asked for.
pub(crate) struct Options {
    object: JsValue,
    /// That of the option whose value it is, unless it is the whole argument.
    parent: Option<&'static str>,
    asked: RefCell<Vec<&'static str>>,
}

impl Options {
    pub(crate) fn new(argument: &'static str, object: JsValue) -> Result<Self> {
        if !object.is_object() {
            return Err(Refusal::of(
                argument,
                &format!("is {}: make it an object", shown(&object)),
            ));
        }
        let parent = (argument != "options").then_some(argument);
        Ok(Self { object, parent, asked: RefCell::default() })
    }

    /// The option's value, whatever it is.
    pub(crate) fn value(&self, name: &'static str) -> JsValue {
        let mut asked = self.asked.borrow_mut();
        if !asked.contains(&name) {
            asked.push(name);
        }
        self.peek(name)
    }

    /// The option's value, without making it one of the options that the operation takes.
    pub(crate) fn peek(&self, name: &str) -> JsValue {
        property(&self.object, name)
    }

    pub(crate) fn has(&self, name: &'static str) -> bool {
        !self.value(name).is_undefined()
    }

    /// About the present value of an option.
    pub(crate) fn refusal(&self, name: &'static str, remedy: &str) -> Refusal {
        self.complaint(name, &format!("is {}: {remedy}", shown(&self.value(name))))
    }

    fn complaint(&self, name: &str, complaint: &str) -> Refusal {
        match self.parent {
            Some(parent) => Refusal::of(parent, &format!("has a `{name}` that {complaint}")),
            None => Refusal::of(name, complaint),
        }
    }

    pub(crate) fn get<T: FromJs>(&self, name: &'static str) -> Result<T> {
        let value = Some(self.value(name)).filter(|it| !it.is_undefined());
        let value = value.and_then(|it| T::from_js(&it));
        value.ok_or_else(|| self.refusal(name, &format!("make it {}", T::wanted())))
    }

    pub(crate) fn maybe<T: FromJs>(&self, name: &'static str) -> Result<Option<T>> {
        self.has(name).then(|| self.get(name)).transpose()
    }

    pub(crate) fn flag(&self, name: &'static str) -> Result<bool> {
        Ok(self.maybe(name)?.unwrap_or(false))
    }

    /// The index of the option's value among `words`.
    pub(crate) fn position(&self, name: &'static str, words: &[&str]) -> Result<usize> {
        let value = self.value(name).as_string();
        let found = words.iter().position(|&word| Some(word) == value.as_deref());
        found.ok_or_else(|| {
            self.refusal(name, &format!("make it one of \"{}\"", words.join("\", \"")))
        })
    }

    /// What `choices` has for the option's value.
    pub(crate) fn choice<T: Copy, const N: usize>(
        &self,
        name: &'static str,
        choices: [(&str, T); N],
    ) -> Result<T> {
        Ok(choices[self.position(name, &choices.map(|it| it.0))?].1)
    }

    /// Refuses two of `names` together.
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

    /// Refuses what nobody has asked for, since a misspelt option would else be a wrong result.
    pub(crate) fn refuse_the_rest(&self) -> Result<()> {
        let asked = self.asked.borrow();
        let names = Object::keys(self.object.unchecked_ref::<Object>());
        let is_unknown = |name: &String| {
            !asked.contains(&name.as_str()) && !property(&self.object, name).is_undefined()
        };
        names.iter().filter_map(|it| it.as_string()).find(is_unknown).map_or(Ok(()), |name| {
            Err(self
                .complaint(&name, &format!("is no option here: choose among {}", asked.join(", "))))
        })
    }
}
