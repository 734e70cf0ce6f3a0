//! The planner's errors. Errors of the Rust crates are reworded here, so that they use the names of JavaScript's
//! options.

use upsweep_kernels::Error;
use wasm_bindgen::JsValue;

use crate::js::{describe, object};

pub(crate) type Result<T> = std::result::Result<T, Refusal>;

/// Why a call has failed. The reason is boxed, since every `?` would otherwise need code to copy it.
pub struct Refusal(Box<Reason>);

enum Reason {
    /// The caller's mistake. JavaScript gets `{ argument, refusal }`, which `js/src/errors.ts` turns into an
    /// `UpsweepError`.
    Mistake { argument: Option<String>, message: String },
    /// JavaScript has to load this piece of the WebAssembly, and then repeat the call.
    Missing(&'static str),
}

/// The reason of an [`Error::InvalidArgument`] whose argument is the name of a piece that has to be loaded.
pub(crate) const MISSING_PIECE: &str = "missingPiece";

/// The names in Rust's messages whose JavaScript name is not simply the same in camel case.
const RENAMED: &[(&str, &str)] = &[
    ("T", "type"),
    ("ty", "type"),
    ("op", "operator"),
    ("I", "input"),
    ("O", "output"),
    ("Bins::FromData", "range: \"auto\""),
    ("V", "valueType"),
    ("E", "inputType"),
    ("None", "undefined"),
    ("slice()", "buffer"),
    ("by_key", "keys"),
    ("with_indices", "indices"),
    ("binding", "bindings"),
    ("BufferUsages::STORAGE", "GPUBufferUsage.STORAGE"),
];

impl Refusal {
    /// Builds the error for a wrong `argument`. The message is the argument's name followed by `complaint`, which
    /// should end with the remedy.
    pub(crate) fn of(argument: &str, complaint: &str) -> Self {
        Self::new(Some(argument), &format!("`{argument}` {complaint}"))
    }

    /// Builds the error for an `argument` that has the wrong `value`.
    pub(crate) fn wrong(argument: &str, value: &JsValue, remedy: &str) -> Self {
        Self::of(argument, &format!("is {}: {remedy}", describe(value)))
    }

    /// Adds that the mistake lies in the step of a sequence with this number and `label`.
    pub(crate) fn in_step(mut self, step: u32, label: &str) -> Self {
        if let Reason::Mistake { message, .. } = &mut *self.0 {
            *message = format!("step {step} ({label}): {message}");
        }
        self
    }

    /// Has JavaScript load a piece of the WebAssembly.
    pub(crate) fn missing(piece: &'static str) -> Self {
        Self(Box::new(Reason::Missing(piece)))
    }

    fn new(argument: Option<&str>, message: &str) -> Self {
        Self(Box::new(Reason::Mistake {
            argument: argument.map(Into::into),
            message: message.into(),
        }))
    }
}

impl From<Error> for Refusal {
    #[inline(never)]
    fn from(error: Error) -> Self {
        if let Error::Step { step, label, error } = error {
            return Self::from(*error).in_step(step, &label);
        }
        if let Error::InvalidArgument { argument, reason } = &error
            && reason == MISSING_PIECE
        {
            return Self::missing(argument);
        }
        let message = error.to_string();
        // A shader error quotes the caller's WGSL, whose names must not be translated.
        if let Error::Shader { file, .. } = error {
            let is_callers =
                ["operator", "map", "predicate", "kernel", "transform"].contains(&file);
            return Self::new(
                is_callers.then_some(file),
                &message.replace(" in Rust:", " in its option:"),
            );
        }
        // Translate each name in backticks, which is every second part. The first such name is the argument at fault.
        // Errors about some arguments go on to quote the caller's WGSL, so there only the first name is translated.
        let mut parts: Vec<String> = message.split('`').map(Into::into).collect();
        let quotes_caller = matches!(
            error,
            Error::InvalidArgument { argument: "kernel" | "binding" | "prefix" | "ty", .. }
        );
        let names =
            parts.iter_mut().skip(1).step_by(2).take(if quotes_caller { 1 } else { usize::MAX });
        names.for_each(|name| *name = in_javascript(name));
        Self::new(parts.get(1).map(String::as_str), &parts.join("`"))
    }
}

/// Returns JavaScript's name for the Rust argument `name`.
fn in_javascript(name: &str) -> String {
    if let Some((_, renamed)) = RENAMED.iter().find(|it| it.0 == name) {
        return (*renamed).into();
    }
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |camel, word| {
        let (initial, rest) = word.split_at_checked(1).unwrap_or(("", word));
        camel + &initial.to_ascii_uppercase() + rest
    })
}

impl From<Refusal> for JsValue {
    fn from(refusal: Refusal) -> Self {
        match *refusal.0 {
            Reason::Mistake { argument, message } => {
                object([("argument", argument.into()), ("refusal", message.into())])
            }
            Reason::Missing(piece) => object([("missingPiece", piece.into())]),
        }
    }
}
