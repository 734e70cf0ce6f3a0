//! The options of `sequence`, and of the step that clears one of its arrays.

use js_sys::Array;
use wasm_bindgen::JsValue;

use super::*;
use crate::refusal::Refusal;

options! {
    /// The options of `Upsweep.sequence`.
    operation SequenceOptions {
        /// The steps in order. Each is the name of an operation and its options, such as `["sort", { keys }]`.
        steps: Steps,
        /// Receives two `u32` on every run: the number of the first step whose results did not fit its output, and
        /// how many elements that output needs. The second is zero if all the results fit.
        status: Option<Operand>,
    };

    /// The options of `Upsweep.fillWithZeros`.
    operation FillWithZerosOptions {
        /// The memory to clear, whose size is a multiple of 4 bytes. If it has a count, all its elements become live.
        array: Operand,
    };
}

/// The name and the options of each step.
pub(crate) struct Steps(pub(crate) Vec<(JsValue, JsValue)>);

impl Value for Steps {
    fn read(options: &Options, name: &'static str) -> Result<Self> {
        let list = options.value(name);
        if !Array::is_array(&list) {
            return Err(
                options.refusal(name, "make it an array of steps, such as [\"sort\", { keys }]")
            );
        }
        let step = |(index, step): (usize, JsValue)| match Array::is_array(&step)
            .then(|| Array::from(&step))
        {
            Some(pair) if pair.length() == 2 && pair.get(0) != "sequence" => {
                Ok((pair.get(0), pair.get(1)))
            }
            _ => Err(Refusal::of(
                name,
                &format!(
                    "has a wrong step {index}: make it [operation, options], for any operation but a sequence"
                ),
            )),
        };
        Array::from(&list).iter().enumerate().map(step).collect::<Result<_>>().map(Self)
    }

    fn declare(_: &mut TypeScript) -> String {
        "readonly Step<M>[]".into()
    }
}
