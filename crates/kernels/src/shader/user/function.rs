//! Checks a caller's WGSL function of one element, such as a map or a predicate, and generates the glue through
//! which kernels call it.

use std::sync::Arc;

use naga::valid::Capabilities;
use naga::{Handle, Module, Scalar, Span, Type, TypeInner};

use super::checks::{
    Refusal, check_declarations, check_size, refuse_extensions, with_final_returns,
};
use super::code::UserCode;
use super::numbers64::with_numbers64;
use super::packing::Packing;
use super::rename::with_prefix;
use crate::Error;
use crate::format::{Format, Kind};
use crate::wgsl::{Composed, PRELUDE, Reader, Survey, lines_of};

/// The most bytes that the function's `parameters` argument may have.
const MAX_PARAMETERS: u32 = 256;

/// The type that a caller's function is required to take or to return.
#[derive(Clone, Copy, Debug)]
pub enum Wanted<'a> {
    /// A `bool`.
    Bool,
    /// A number of this format. In WGSL a narrow number is widened to `u32`, `i32` or `f32`, and a 64-bit number is
    /// two `u32`.
    Number(Format),
    /// Any type of this many words.
    Words(u32),
    /// A type with these [`scalar_types`](super::UserOperator::scalar_types).
    Scalars(&'a [&'static str]),
}

/// A caller's `fn NAME(element, index, parameters)` that has been checked. The function may leave out its last
/// argument, or its last two.
#[derive(Clone, Debug)]
pub struct UserFunction {
    /// The function, and the glue `ups_user_NAME(index, number)` that kernels call. The glue loads the element at
    /// `index`, passes `number` as the function's `index`, and returns a `bool` or an `UpsValue`. It reads through
    /// `ups_input_word(index, word)` and `ups_parameter_word(word)`, which the kernel must declare.
    pub code: Arc<UserCode>,
    /// Whether any of the caller's functions handles a float.
    pub has_floats: bool,
    /// The size of the `parameters` argument in words, or zero if the function has none.
    pub parameter_words: u32,
    /// The format of the function's last argument, if that is a number or a vector.
    pub(crate) parameter_number: Option<Format>,
}

impl UserFunction {
    /// The prefix that the caller's own names get, so that they cannot clash with those of an operator in the same
    /// shader.
    pub const PREFIX: &str = "ups_own_";
    /// The most words that the function's element or result may have.
    pub const MAX_WORDS: u32 = 256;

    /// Checks that `source` declares a function called `name` that takes the `element` and returns the `result`.
    /// Errors give `name` as their file.
    pub fn new(
        reader: Reader,
        name: &'static str,
        source: &str,
        element: Wanted<'_>,
        result: Wanted<'_>,
    ) -> Result<Self, Error> {
        Self::with_glue(reader, name, source, |module, prefix| {
            glue(module, name, prefix, element, result)
        })
    }

    /// Checks `source`, gives its names the [prefix](Self::PREFIX), and adds the glue. `glue` gets the module and the
    /// prefix of its names. It checks the function's signature, and returns the WGSL of the glue and the size of the
    /// parameters in words.
    pub(super) fn with_glue(
        reader: Reader,
        name: &'static str,
        source: &str,
        glue: impl Fn(&Module, &str) -> Result<(String, u32), Refusal>,
    ) -> Result<Self, Error> {
        let source = source.strip_prefix('\u{feff}').unwrap_or(source);
        // Check the source as it is written first, so that errors show the caller's names without the prefix.
        let written = Composed::of_text(name, &with_numbers64(source));
        refuse_extensions(&written)?;
        let Survey { module, has_floats, .. } = (reader.survey)(&written, Capabilities::default())?;
        check_declarations(&module)
            .and_then(|()| glue(&module, ""))
            .map_err(|(span, message)| written.error_in(span, message))?;

        let function = module.functions.iter().find(|it| it.1.name.as_deref() == Some(name));
        let last = function.and_then(|it| it.1.arguments.last());
        let parameter_number = last.and_then(|it| Format::of_wgsl(&module.types[it.ty].inner));

        let source =
            with_prefix(&with_final_returns(written.source, &module), Self::PREFIX, |_| true);
        // Parse the renamed source after a declaration, as it will stand in the shader. A WGSL directive such as
        // `diagnostic` is out of place there, and so is refused here.
        let renamed = lines_of(PRELUDE, "const_assert true;").chain(lines_of(name, &source));
        let renamed = Composed::of(renamed);
        let (glue, parameter_words) = glue(&(reader.parse)(&renamed)?, Self::PREFIX)
            .map_err(|(span, message)| renamed.error_in(span, message))?;
        let mut code = UserCode::default();
        code.text(name, source);
        code.text(PRELUDE, glue);
        Ok(Self { code: Arc::new(code), has_floats, parameter_words, parameter_number })
    }
}

/// Checks the signature of the function called `name` after its `prefix`. Returns the WGSL of its glue, and the size of
/// its parameters in words.
fn glue(
    module: &Module,
    name: &str,
    prefix: &str,
    element: Wanted<'_>,
    result: Wanted<'_>,
) -> Result<(String, u32), Refusal> {
    let returned = if matches!(result, Wanted::Bool) { "bool" } else { "R" };
    let wanted = format!(
        "define `fn {name}(x: T, index: u32, parameters: P) -> {returned}`, or leave out the last one or two"
    );
    let called = format!("{prefix}{name}");
    let found = module.functions.iter().find(|it| it.1.name.as_ref() == Some(&called));
    let (handle, function) = found.ok_or((Span::UNDEFINED, format!("no `{name}`: {wanted}")))?;
    let fault = |message: String| (module.functions.get_span(handle), message);
    let types: Vec<_> = function.arguments.iter().map(|argument| argument.ty).collect();
    let is = |ty: Handle<Type>, scalar| module.types[ty].inner == TypeInner::Scalar(scalar);
    let has_index = types.get(1).is_none_or(|&ty| is(ty, Scalar::U32));
    let (Some(returned), 1..=3, true) = (&function.result, types.len(), has_index) else {
        return Err(fault(wanted));
    };

    let element = packing(module, types[0], element, "its element").map_err(fault)?;
    let mut glue = element.reader("ups_user_element(index: u32)", "ups_input_word(index, ");
    let (parameters, parameter_words) = parameters_glue(module, types.get(2)).map_err(fault)?;
    glue += &parameters;
    let arguments = ["ups_user_element(index)", "number", "ups_user_parameters()"];
    let call = format!("{called}({})", arguments[..types.len()].join(", "));
    let header = format!("fn ups_user_{name}(index: u32, number: u32)");
    glue += &match result {
        Wanted::Bool if is(returned.ty, Scalar::BOOL) => {
            format!("{header} -> bool {{ return {call}; }}")
        }
        Wanted::Bool => return Err(fault(wanted)),
        _ => value_glue(module, returned.ty, result, &header, &call).map_err(fault)?,
    };
    Ok((glue, parameter_words))
}

/// Returns the WGSL of `ups_user_parameters` and the size of the parameters in words, if the function has parameters
/// of the type `ty`.
pub(super) fn parameters_glue(
    module: &Module,
    ty: Option<&Handle<Type>>,
) -> Result<(String, u32), String> {
    let Some(&ty) = ty else { return Ok(Default::default()) };
    let size = module.types[ty].inner.size(module.to_ctx());
    if size > MAX_PARAMETERS {
        return Err(format!("its parameters have {size} bytes: keep to {MAX_PARAMETERS}"));
    }
    let parameters = Packing::of(module, ty).map_err(|it| format!("its parameters: {it}"))?;
    Ok((parameters.reader("ups_user_parameters()", "ups_parameter_word("), parameters.words))
}

/// Returns the WGSL of the function that starts with `header`, and returns the result of `call` as an `UpsValue`.
pub(super) fn value_glue(
    module: &Module,
    ty: Handle<Type>,
    wanted: Wanted<'_>,
    header: &str,
    call: &str,
) -> Result<String, String> {
    let functions = packing(module, ty, wanted, "its result")?.functions("ups_mapped", "UpsValue");
    Ok(format!("{functions}\n{header} -> UpsValue {{ return ups_mapped_pack({call}); }}"))
}

/// Returns the packing of `ty`, or a message if it is not the `wanted` type. `part` says in the message which part
/// of the function's signature is meant.
pub(super) fn packing(
    module: &Module,
    ty: Handle<Type>,
    wanted: Wanted<'_>,
    part: &str,
) -> Result<Packing, String> {
    // Check the size before the type is taken apart, which is slow for a huge array.
    if module.types[ty].inner.size(module.to_ctx()) > 4 * UserFunction::MAX_WORDS {
        return Err(format!("{part} has more than {} bytes", 4 * UserFunction::MAX_WORDS));
    }
    let packing = Packing::of(module, ty).map_err(|it| format!("{part}: {it}"))?;
    let packing = match wanted {
        Wanted::Scalars(scalars) if check_size(module, ty, 4 * scalars.len()).is_ok() => {
            packing.padded_to(scalars.len() as u32)
        }
        _ => packing,
    };
    let scalars = match wanted {
        Wanted::Number(format) => match format.kind {
            _ if format.words() == 2 => &["u32"; 2][..],
            Kind::Float => &["f32"],
            Kind::Signed => &["i32"],
            _ => &["u32"],
        },
        Wanted::Scalars(scalars) => scalars,
        Wanted::Words(words) => {
            check_size(module, ty, 4 * words as usize).map_err(|it| format!("{part}: {it}"))?;
            return Ok(packing);
        }
        Wanted::Bool => &[],
    };
    let spelled: Vec<_> =
        scalars.iter().map(|&it| if it.is_empty() { "padding" } else { it }).collect();
    match packing.scalar_types() == scalars {
        true => Ok(packing),
        false => Err(format!("{part} must be made of `{}`", spelled.join(", "))),
    }
}
