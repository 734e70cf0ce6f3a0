//! Checks a caller's WGSL function of an element, and writes the glue that the kernels call it through.

use std::sync::Arc;

use naga::valid::Capabilities;
use naga::{Handle, Module, Scalar, Span, Type, TypeInner};

use super::operator::{
    Fault, check_declarations, check_size, refuse_extensions, with_final_returns,
};
use super::rename::with_prefix;
use super::source::{PRELUDE, lines_of};
use super::{Composed, Packing, Reader, Survey, UserCode};
use crate::Error;
use crate::format::{Format, Kind};

/// The most bytes in a block of parameters.
const MAX_PARAMETERS: u32 = 256;

/// What a function must take or return.
#[derive(Clone, Copy, Debug)]
pub enum Wanted<'a> {
    /// A `bool`.
    Verdict,
    /// A number. One of 16 bits is an `f32` there, and one of 64 is two `u32`.
    Number(Format),
    /// Any type of this many words.
    Words(u32),
    /// A type with these [`scalar_types`](super::UserOperator::scalar_types).
    Scalars(&'a [&'static str]),
}

/// A caller's `fn NAME(element, index, parameters)`, of which the last arguments may be left out.
#[derive(Clone, Debug)]
pub struct UserFunction {
    /// With `ups_user_NAME(index, number)`, which reads through `ups_input_word(index, word)` and
    /// `ups_parameter_word(word)`, and returns a `bool` or an `UpsValue`.
    pub code: Arc<UserCode>,
    /// Whether any of its functions handles a float.
    pub has_floats: bool,
    /// The size of its parameters, or zero.
    pub parameter_words: u32,
}

impl UserFunction {
    /// What the caller's own names get, so that they cannot meet those of an operator.
    pub const PREFIX: &str = "ups_own_";
    /// In the longest element.
    pub const MAX_WORDS: u32 = 256;

    /// Checks `source` alone. Errors give `name` as their file.
    pub fn new(
        reader: Reader,
        name: &'static str,
        source: &str,
        element: Wanted<'_>,
        result: Wanted<'_>,
    ) -> Result<Self, Error> {
        let source = source.strip_prefix('\u{feff}').unwrap_or(source);
        // First as it is written, so that errors have the caller's names.
        let written = Composed::of_text(name, if source.is_empty() { "\n" } else { source });
        refuse_extensions(&written)?;
        let Survey { module, has_floats, .. } = (reader.survey)(&written, Capabilities::default())?;
        check_declarations(&module)
            .and_then(|()| glue(&module, name, "", element, result))
            .map_err(|(span, message)| written.error_in(span, message))?;

        let source =
            with_prefix(&with_final_returns(written.source, &module), Self::PREFIX, |_| true);
        // After a declaration, as in the shader, where a directive is out of place.
        let renamed = lines_of(PRELUDE, "const_assert true;").chain(lines_of(name, &source));
        let renamed = Composed::of(renamed);
        let (glue, parameter_words) =
            glue(&(reader.parse)(&renamed)?, name, Self::PREFIX, element, result)
                .map_err(|(span, message)| renamed.error_in(span, message))?;
        let mut code = UserCode::default();
        code.text(name, source);
        code.text(PRELUDE, glue);
        Ok(Self { code: Arc::new(code), has_floats, parameter_words })
    }
}

/// The glue, and the words of the parameters.
fn glue(
    module: &Module,
    name: &str,
    prefix: &str,
    element: Wanted<'_>,
    result: Wanted<'_>,
) -> Result<(String, u32), Fault> {
    let returned = if matches!(result, Wanted::Verdict) { "bool" } else { "R" };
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
    let mut parameter_words = 0;
    if let Some(&ty) = types.get(2) {
        let size = module.types[ty].inner.size(module.to_ctx());
        if size > MAX_PARAMETERS {
            return Err(fault(format!(
                "its parameters have {size} bytes: keep to {MAX_PARAMETERS}"
            )));
        }
        let parameters =
            Packing::of(module, ty).map_err(|it| fault(format!("its parameters: {it}")))?;
        glue += &parameters.reader("ups_user_parameters()", "ups_parameter_word(");
        parameter_words = parameters.words;
    }
    let arguments = ["ups_user_element(index)", "number", "ups_user_parameters()"];
    let call = format!("{called}({})", arguments[..types.len()].join(", "));
    let header = format!("fn ups_user_{name}(index: u32, number: u32)");
    glue += &match result {
        Wanted::Verdict if is(returned.ty, Scalar::BOOL) => {
            format!("{header} -> bool {{ return {call}; }}")
        }
        Wanted::Verdict => return Err(fault(wanted)),
        _ => {
            let value = packing(module, returned.ty, result, "its result").map_err(fault)?;
            let functions = value.functions("ups_mapped", "UpsValue");
            format!("{functions}\n{header} -> UpsValue {{ return ups_mapped_pack({call}); }}")
        }
    };
    Ok((glue, parameter_words))
}

/// That of `ty`, if it is what is `wanted` of the function's `part`.
fn packing(
    module: &Module,
    ty: Handle<Type>,
    wanted: Wanted<'_>,
    part: &str,
) -> Result<Packing, String> {
    // Before it is taken apart, which is slow for a huge array.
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
        Wanted::Verdict => &[],
    };
    let spelled: Vec<_> =
        scalars.iter().map(|&it| if it.is_empty() { "padding" } else { it }).collect();
    match packing.scalar_types() == scalars {
        true => Ok(packing),
        false => Err(format!("{part} must be made of `{}`", spelled.join(", "))),
    }
}
