//! Checks a caller's WGSL function of several columns, and generates the glue through which kernels call it.
//!
//! The glue knows the columns' types, but not how they are stored. It reads input `K` through
//! `ups_inputK_word(index, word)`, and hands output `K` over through `ups_outputK_put(index, word, bits)`. Each plan
//! declares those functions for its own arrays and views.

use naga::{Handle, Module, Scalar, Span, Type, TypeInner};

use super::checks::Refusal;
use super::function::{UserFunction, Wanted, packing, parameters_glue, value_glue};
use super::packing::Packing;
use crate::Error;
use crate::format::{ElementType, Format, Kind};
use crate::wgsl::Reader;

/// What becomes of the result of a function of columns.
#[derive(Clone, Copy, Debug)]
pub enum Returns<'a> {
    /// The glue `ups_user_NAME(index, number)` returns the result as an `UpsValue`, as that of a plain map does.
    Value(Wanted<'a>),
    /// The glue `ups_user_call(index, number)` hands the result to outputs of these types. For several outputs, the
    /// result is a struct with a member for each.
    Columns(&'a [ElementType]),
}

impl UserFunction {
    /// Checks that `source` declares a function called `name` that takes an element of each of the `inputs`, and then
    /// perhaps an index and parameters. Errors give `name` as their file.
    pub fn of_columns(
        reader: Reader,
        name: &'static str,
        source: &str,
        inputs: &[ElementType],
        returns: Returns<'_>,
    ) -> Result<Self, Error> {
        Self::with_glue(reader, name, source, |module, prefix| {
            glue(module, name, prefix, inputs, returns)
        })
    }
}

/// Checks the signature of the function called `name` after its `prefix`. Returns the WGSL of its glue, and the size of
/// its parameters in words.
fn glue(
    module: &Module,
    name: &str,
    prefix: &str,
    inputs: &[ElementType],
    returns: Returns<'_>,
) -> Result<(String, u32), Refusal> {
    let elements: String = (0..inputs.len()).map(|it| format!("x{it}: T{it}, ")).collect();
    let wanted = format!(
        "define `fn {name}({elements}index: u32, parameters: P) -> R`, or leave out the last one or two"
    );
    let called = format!("{prefix}{name}");
    let found = module.functions.iter().find(|it| it.1.name.as_ref() == Some(&called));
    let (handle, function) = found.ok_or((Span::UNDEFINED, format!("no `{name}`: {wanted}")))?;
    let fault = |message: String| (module.functions.get_span(handle), message);
    let types: Vec<_> = function.arguments.iter().map(|argument| argument.ty).collect();
    let is_index = |ty: &Handle<Type>| module.types[*ty].inner == TypeInner::Scalar(Scalar::U32);
    let rest =
        types.get(inputs.len()..).filter(|it| it.len() <= 2 && it.first().is_none_or(is_index));
    let (Some(result), Some(rest)) = (&function.result, rest) else { return Err(fault(wanted)) };

    let (mut glue, parameter_words) = parameters_glue(module, rest.get(1)).map_err(fault)?;
    let mut arguments = Vec::new();
    for (column, (&ty, &element)) in types.iter().zip(inputs).enumerate() {
        let part = format!("its argument {}", column + 1);
        let read = format!("ups_input{column}_word(index, ");
        arguments.push(match element_packing(module, ty, element, &part).map_err(fault)? {
            None => format!("{read}0u) != 0u"),
            Some(packing) => {
                glue += &packing.reader(&format!("ups_user_element{column}(index: u32)"), &read);
                format!("ups_user_element{column}(index)")
            }
        });
    }
    arguments
        .extend(["number", "ups_user_parameters()"].map(String::from).into_iter().take(rest.len()));
    let call = format!("{called}({})", arguments.join(", "));
    let ending = match returns {
        Returns::Value(wanted) => {
            let header = format!("fn ups_user_{name}(index: u32, number: u32)");
            value_glue(module, result.ty, wanted, &header, &call)
        }
        Returns::Columns(outputs) => outputs_glue(module, result.ty, outputs, &call),
    };
    Ok((glue + &ending.map_err(fault)?, parameter_words))
}

/// Returns the WGSL of `ups_user_call`, which hands the result of `call`, of the type `ty`, to the `outputs`.
fn outputs_glue(
    module: &Module,
    ty: Handle<Type>,
    outputs: &[ElementType],
    call: &str,
) -> Result<String, String> {
    // Each output's type, its expression, and what errors call it.
    let parts = match &module.types[ty].inner {
        _ if outputs.len() == 1 => vec![(ty, "result".to_owned(), "its result".to_owned())],
        TypeInner::Struct { members, .. } if members.len() == outputs.len() => {
            let names = members.iter().map(|it| (it.ty, it.name.as_deref().unwrap_or_default()));
            names
                .map(|(ty, it)| (ty, format!("result.{it}"), format!("its result's `{it}`")))
                .collect()
        }
        _ => {
            let count = outputs.len();
            return Err(format!(
                "its result must be a struct of {count} members, one for each output"
            ));
        }
    };
    let (mut glue, mut body) = (String::new(), String::new());
    for (column, ((ty, value, part), &element)) in parts.into_iter().zip(outputs).enumerate() {
        let (put, writer) = (format!("ups_output{column}_put"), format!("ups_user_put{column}"));
        body += &match element_packing(module, ty, element, &part)? {
            None => format!("{put}(index, 0u, u32({value})); "),
            Some(packing) => {
                glue += &packing.writer(&writer, &put, element.size.div_ceil(4) as u32);
                format!("{writer}(index, {value}); ")
            }
        };
    }
    Ok(format!("{glue}fn ups_user_call(index: u32, number: u32) {{ let result = {call}; {body}}}"))
}

/// Checks that the WGSL type `ty` stands for `element`. Returns its packing, or `None` for a `bool`, which has none.
fn element_packing(
    module: &Module,
    ty: Handle<Type>,
    element: ElementType,
    part: &str,
) -> Result<Option<Packing>, String> {
    match element.format {
        Some(format) if format.kind == Kind::Bool => match module.types[ty].inner {
            TypeInner::Scalar(Scalar::BOOL) => Ok(None),
            _ => Err(format!("{part} must be a `bool`")),
        },
        Some(format) => packing(module, ty, Wanted::Number(format), part).map(Some),
        None if element.size < 4 => {
            packing(module, ty, Wanted::Number(Format::WORD), part).map(Some)
        }
        None => packing(module, ty, Wanted::Words(element.size as u32 / 4), part).map(Some),
    }
}
