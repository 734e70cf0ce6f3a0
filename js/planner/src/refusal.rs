//! The planner's errors. Errors of the Rust crates are reworded here, so that they use the names of JavaScript's
//! options.

use upsweep_kernels::Error;
use wasm_bindgen::JsValue;

use crate::js::object;

pub(crate) type Result<T> = std::result::Result<T, Refusal>;

/// An error for JavaScript: an object `{ argument, refusal }`, where `refusal` is the whole message.
/// `js/src/errors.ts` turns it into an `UpsweepError`.
#[derive(Debug)]
pub struct Refusal(JsValue);

/// The names in Rust's messages whose JavaScript name is not simply the same in camel case.
const RENAMED: [(&str, &str); 7] = [
    ("T", "type"),
    ("ty", "type"),
    ("V", "valueType"),
    ("E", "inputType"),
    ("by_key", "keys"),
    ("with_indices", "indices"),
    ("BufferUsages::STORAGE", "GPUBufferUsage.STORAGE"),
];

impl Refusal {
    /// Builds the error for a wrong `argument`. The message is the argument's name followed by `complaint`, which
    /// should end with the remedy.
    pub(crate) fn of(argument: &str, complaint: &str) -> Self {
        Self::new(Some(argument), &format!("`{argument}` {complaint}"))
    }

    /// Asks JavaScript to load a piece of the WebAssembly, and then to repeat the call.
    pub(crate) fn missing(piece: &str) -> Self {
        Self(object([("missingPiece", piece.into())]))
    }

    fn new(argument: Option<&str>, message: &str) -> Self {
        Self(object([("argument", argument.into()), ("refusal", message.into())]))
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        // A shader error quotes the caller's WGSL, whose names must not be translated.
        if let Error::Shader { file, .. } = error {
            let is_callers = ["operator", "map", "predicate", "kernel"].contains(&file);
            return Self::new(
                is_callers.then_some(file),
                &message.replace(" in Rust:", " in its option:"),
            );
        }
        // Translate each name in backticks, which is every second part. The first such name is the argument at fault.
        // Errors about some arguments go on to quote the caller's WGSL, so there only the first name is translated.
        let mut parts: Vec<String> = message.split('`').map(Into::into).collect();
        let quotes_caller =
            matches!(error, Error::InvalidArgument { argument: "kernel" | "prefix" | "ty", .. });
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
        refusal.0
    }
}
