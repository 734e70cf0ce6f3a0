//! Checks a caller's associative operator, given as the WGSL functions `identity` and `combine`, and generates the
//! glue through which kernels call it.

use std::sync::Arc;

use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;
use naga::valid::Capabilities;
use naga::{Handle, Module, Span, Type, TypeInner};

use super::checks::{
    Refusal, check_declarations, check_size, is_reserved_name, refuse_extensions,
    with_final_returns,
};
use super::code::UserCode;
use super::numbers64::with_numbers64;
use super::packing::Packing;
use super::rename::with_prefix;
use crate::Error;
use crate::wgsl::{Composed, PRELUDE, Reader, Survey};

/// The file name that errors give for a caller's operator.
const OPERATOR: &str = "operator";

/// A caller's `identity` and `combine`, which are known to compile and not to clash with Upsweep's code.
#[derive(Clone, Debug)]
pub struct UserOperator {
    /// The operator, and the glue `ups_user_pack` and `ups_user_unpack`, which convert its values to and from the
    /// array of words `UpsValue`.
    pub code: Arc<UserCode>,
    /// Whether any of the caller's functions handles a float.
    pub has_floats: bool,
    /// The WGSL type of each word of a value, or an empty string for a word of padding.
    pub scalar_types: Vec<&'static str>,
}

impl UserOperator {
    /// Checks `source` on its own, so that it can neither depend on Upsweep's text nor swallow it. `size` is the
    /// size in bytes of the Rust type that the operator works on.
    pub fn new(reader: Reader, source: &str, size: usize) -> Result<Self, Error> {
        let source = source.strip_prefix('\u{feff}').unwrap_or(source);
        let composed = Composed::of_text(OPERATOR, &with_numbers64(source));
        refuse_extensions(&composed)?;
        let Survey { module, has_floats, .. } =
            (reader.survey)(&composed, Capabilities::default())?;
        let packing = check_declarations(&module).and_then(|()| value_packing(&module, size));
        let packing = packing.map_err(|(span, message)| composed.error_in(span, message))?;
        let mut code = UserCode::default();
        // naga drops constants that have no explicit type from the module, so `check_declarations` has not seen
        // their names. Rename any of them that would clash.
        let is_taken = |name: &str| is_reserved_name(name) || BUILTIN_IDENTIFIERS.contains(&name);
        let source = with_final_returns(composed.source, &module);
        code.text(OPERATOR, with_prefix(&source, "ups_constant_", is_taken));
        code.text(PRELUDE, packing.functions("ups_user", "UpsValue"));
        Ok(Self { code: Arc::new(code), has_floats, scalar_types: packing.scalar_types() })
    }
}

/// Checks the signatures of `identity` and `combine`, and returns the packing of the type that they work on, which
/// must have `size` bytes.
fn value_packing(module: &Module, size: usize) -> Result<Packing, Refusal> {
    let (identity, value) = signature(module, "identity", 0)?;
    let (combine, combined) = signature(module, "combine", 2)?;
    let same = |a: Handle<Type>, b| a == b || module.compare_types(&resolved(a), &resolved(b));
    let arguments = &module.functions[combine].arguments;
    if !same(combined, value) || arguments.iter().any(|argument| !same(argument.ty, value)) {
        let message =
            "`combine` must take two values of the type that `identity` returns, and return one";
        return Err((module.functions.get_span(combine), message.into()));
    }
    let is_struct = matches!(module.types[value].inner, TypeInner::Struct { .. });
    let span =
        if is_struct { module.types.get_span(value) } else { module.functions.get_span(identity) };
    check_size(module, value, size).map_err(|message| (span, message))?;
    let packing = Packing::of(module, value).map_err(|message| (span, message.into()))?;
    Ok(packing.padded_to(size as u32 / 4))
}

fn resolved(ty: Handle<Type>) -> naga::proc::TypeResolution {
    naga::proc::TypeResolution::Handle(ty)
}

/// Finds the function called `name`, which must have this many `arguments`. Returns it with the type of its result.
fn signature(
    module: &Module,
    name: &str,
    arguments: usize,
) -> Result<(Handle<naga::Function>, Handle<Type>), Refusal> {
    let wanted = "define `fn identity() -> T` and `fn combine(a: T, b: T) -> T`";
    let found =
        module.functions.iter().find(|(_, function)| function.name.as_deref() == Some(name));
    let (handle, function) = found.ok_or((Span::UNDEFINED, format!("no `{name}`: {wanted}")))?;
    match &function.result {
        Some(result) if function.arguments.len() == arguments => Ok((handle, result.ty)),
        _ => Err((module.functions.get_span(handle), wanted.into())),
    }
}
