//! The options of `kernel`, which runs a compute shader of the caller's own.

use js_sys::Object;
use wasm_bindgen::{JsCast, JsValue};

use super::*;
use crate::js::property;
use crate::refusal::Refusal;

options! {
    /// The options of `Upsweep.kernel`. Give either `threads` or `workgroups`.
    operation KernelOptions {
        /// A compute shader, whose resources are storage or uniform buffers in `@group(0)`.
        kernel: Wgsl,
        /// The name of the shader's entry point. The default is `"main"`.
        entryPoint: Option<String>,
        /// Runs at least this many threads along x, so the kernel must ignore those past the count.
        threads: Option<Count>,
        /// Runs this many workgroups along x, y and z.
        workgroups: Option<[u32; 3]>,
        /// The memory for each of the shader's variables, by their names. Each must start at an aligned offset.
        bindings: ByName<Operand>,
        /// Like `bindings`, for arrays to which each thread writes one element. They get `threads` as their count.
        outputs: ByName<Operand>,
        /// The count for each variable that the shader declares as `var<uniform> NAME: u32`.
        counts: ByName<Count>,
        /// An array to which the threads append, and which gets the number of its elements as its count.
        append: Option<Nested<Appended>>,
    } at_most_one(threads, workgroups);

    /// The array to which a kernel appends. A thread takes its place by `atomicAdd` on the counter.
    object Appended {
        /// The name of the shader's variable for the array.
        name: String,
        /// The array, which must have a count.
        array: Operand,
        /// The name of the shader's `atomic<u32>`, which is zero when the kernel starts.
        counter: String,
    };
}

/// An object whose properties are named after a shader's variables. It may be left out.
pub(crate) struct ByName<T>(pub(crate) Vec<(String, T)>);

/// What such a property can hold.
pub(crate) trait Bound: Value {
    fn new(name: &'static str, value: JsValue) -> Result<Self>;
}

impl Bound for Operand {
    fn new(name: &'static str, value: JsValue) -> Result<Self> {
        Operand::new(name, value)
    }
}

impl Bound for Count {
    fn new(name: &'static str, value: JsValue) -> Result<Self> {
        Count::new(name, value)
    }
}

impl<T: Bound> Value for ByName<T> {
    const IS_OPTIONAL: bool = true;

    fn read(options: &Options, name: &'static str) -> Result<Self> {
        let object = options.value(name);
        let variables = match () {
            () if object.is_undefined() => Vec::new(),
            () if object.is_object() => Object::keys(object.unchecked_ref::<Object>()).to_vec(),
            () => {
                return Err(Refusal::wrong(
                    name,
                    &object,
                    "make it an object with a property for each variable",
                ));
            }
        };
        let read =
            |variable: String| T::new(name, property(&object, &variable)).map(|it| (variable, it));
        variables.iter().filter_map(JsValue::as_string).map(read).collect::<Result<_>>().map(Self)
    }

    fn declare(file: &mut TypeScript) -> String {
        format!("Record<string, {}>", T::declare(file))
    }
}
