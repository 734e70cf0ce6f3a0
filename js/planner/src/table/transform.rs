//! The options of `transform`, and the columns that it, a map or a predicate can read.

use js_sys::Array;
use wasm_bindgen::JsValue;

use super::*;
use crate::js::property;

options! {
    /// The options of `Upsweep.transform`.
    operation TransformOptions {
        /// WGSL that defines `fn transform(x0: I0, x1: I1, …, index: u32, parameters: P) -> R`, with one argument for
        /// each input. It may leave out its last argument, or its last two. For several outputs, `R` is a struct with
        /// one member for each.
        transform: Wgsl,
        /// The column to read, or a list of any number of them. The first gives the number of elements.
        input: Columns,
        /// The array to write, or a list of them. An output may also be an input.
        output: Outputs,
        /// The type of the inputs that have none of their own.
        inputType: OptionalType<ArrayType>,
        /// The type of the outputs that have none of their own.
        outputType: OptionalType<ArrayType>,
        /// The last argument of the function, laid out as in WGSL. It is read on each run, so it may change.
        parameters: Option<Operand>,
        /// Transforms only the first `count` elements. Nothing past them is written, in any output.
        count: Option<Count>,
    };

    /// A column that is not stored as a plain array. Your function reads it where it lies.
    object View {
        /// The elements, the records or the bitmap.
        of: Operand,
        /// Reads one field of each record.
        field: Option<Nested<Field>>,
        /// Reads each bit as a `bool`, starting with the lowest bit of each byte as Arrow does.
        bits: Option<Nested<Bits>>,
        /// `u32` indices: element `i` of the view is element `through[i]`, or zeros if that is out of range.
        through: Option<Operand>,
    } at_most_one(field, bits);

    group Field {
        /// The type of the field.
        r#type: Type<ArrayType>,
        /// The byte of the record at which the field starts.
        offset: u64,
        /// The size of a record in bytes. The default is the size of the elements of `of`.
        stride: Option<u32>,
    };

    group Bits {
        /// The number of bits before the first element. The default is 0.
        offset: Option<u64>,
        /// The number of elements.
        length: u64,
    };
}

impl View {
    /// Reads `value`, which errors call `name`. A plain operand is held as a view that changes nothing.
    pub(crate) fn new(name: &'static str, value: JsValue) -> Result<Self> {
        match property(&value, "of").is_undefined() {
            true => {
                Ok(Self { of: Operand::new(name, value)?, field: None, bits: None, through: None })
            }
            false => Options::new(name, value)?.read_rest(),
        }
    }
}

/// One column or a list of them.
pub(crate) struct Columns(pub(crate) Vec<View>);

impl Columns {
    /// Returns the operand, if the columns are just one plain array.
    pub(crate) fn only_array(&self) -> Option<&Operand> {
        match &self.0[..] {
            [View { of, field: None, bits: None, through: None }] => Some(of),
            _ => None,
        }
    }
}

impl Value for Columns {
    fn read(options: &Options, name: &'static str) -> Result<Self> {
        let column = |value| View::new(name, value);
        one_or_more(options.value(name)).into_iter().map(column).collect::<Result<_>>().map(Self)
    }

    fn declare(file: &mut TypeScript) -> String {
        let column = format!("Slice<M> | {}", View::declare(file));
        format!("{column} | readonly ({column})[]")
    }
}

/// One output or a list of them.
pub(crate) struct Outputs(pub(crate) Vec<Operand>);

impl Value for Outputs {
    fn read(options: &Options, name: &'static str) -> Result<Self> {
        one_or_more(options.value(name))
            .into_iter()
            .map(|it| Operand::new(name, it))
            .collect::<Result<_>>()
            .map(Self)
    }

    fn declare(_: &mut TypeScript) -> String {
        "Slice<M> | readonly Slice<M>[]".into()
    }
}

pub(super) fn one_or_more(value: JsValue) -> Vec<JsValue> {
    if Array::is_array(&value) { Array::from(&value).to_vec() } else { vec![value] }
}
