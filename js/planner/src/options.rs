//! A JavaScript object of options, and the errors that name any option that is wrong or unknown.

use std::cell::RefCell;

use js_sys::Object;
use wasm_bindgen::{JsCast, JsValue};

use crate::js::{describe, property};
use crate::refusal::{Refusal, Result};
use crate::value::{Group, Value};

/// An object of options. It remembers which names it has been asked for: whatever nobody has asked for by the end is
/// [unknown](Self::refuse_unknown).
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
    pub(crate) fn has(&self, name: &str) -> bool {
        !self.peek(name).is_undefined()
    }

    /// Builds the error for a wrong value of the option `name`. The message shows the value, and then `remedy`.
    pub(crate) fn refusal(&self, name: &'static str, remedy: &str) -> Refusal {
        self.complaint(name, &format!("is {}: {remedy}", describe(&self.peek(name))))
    }

    /// Builds an error about the option `name`, under the name of the parent option if this object is nested.
    fn complaint(&self, name: &str, complaint: &str) -> Refusal {
        match self.parent {
            Some(parent) => Refusal::of(parent, &format!("has a `{name}` that {complaint}")),
            None => Refusal::of(name, complaint),
        }
    }

    /// Reads one option.
    pub(crate) fn get<T: Value>(&self, name: &'static str) -> Result<T> {
        T::read(self, name)
    }

    /// Reads all the options that have not been read yet, and fails if any is left over.
    pub(crate) fn read_rest<G: Group>(&self) -> Result<G> {
        let group = G::read(self)?;
        self.refuse_unknown().map(|()| group)
    }

    /// Reads an option that must be one of `words`, and returns its index among them.
    pub(crate) fn position(&self, name: &'static str, words: &[&str]) -> Result<usize> {
        let value = self.value(name).as_string();
        let found = words.iter().position(|&word| Some(word) == value.as_deref());
        found.ok_or_else(|| {
            self.refusal(name, &format!("make it one of \"{}\"", words.join("\", \"")))
        })
    }

    /// Fails if some of the options `names` are given, but not all.
    pub(crate) fn together(&self, names: &[&'static str]) -> Result<()> {
        match (names.iter().find(|it| self.has(it)), names.iter().find(|it| !self.has(it))) {
            (Some(given), Some(missing)) => {
                Err(self.refusal(missing, &format!("give it together with `{given}`")))
            }
            _ => Ok(()),
        }
    }

    /// Fails if the first of two options is given without the second.
    pub(crate) fn only_with(&self, &[name, needed]: &[&'static str; 2]) -> Result<()> {
        if self.has(name) && !self.has(needed) {
            return Err(self.complaint(
                name,
                &format!("goes only with `{needed}`: give that too, or leave it out"),
            ));
        }
        Ok(())
    }

    /// Fails if two of the options `names` are both given. A value of `false` counts as not given.
    pub(crate) fn at_most_one(&self, names: &[&'static str]) -> Result<()> {
        let is_given = |name: &&&'static str| self.has(name) && self.peek(name) != JsValue::FALSE;
        let mut given = names.iter().filter(is_given);
        match (given.next(), given.next()) {
            (Some(first), Some(second)) => {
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
