//! Checks a caller's WGSL operator and writes the glue that the kernels call it through.

use std::sync::Arc;

use naga::common::wgsl::TypeContext;
use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;
use naga::valid::Capabilities;
use naga::{Handle, Module, Span, Statement, Type, TypeInner};

use super::rename::{declared_names, with_prefix};
use super::source::PRELUDE;
use super::{Composed, Packing, Reader, Survey, UserCode, tokens};
use crate::Error;

/// The file name in errors about a caller's operator.
pub(super) const OPERATOR: &str = "operator";

/// A caller's `identity` and `combine`, known to compile and to stay out of the library's way.
#[derive(Clone, Debug)]
pub struct UserOperator {
    /// With `ups_user_pack` and `ups_user_unpack`, to and from the array of words `UpsValue`.
    pub code: Arc<UserCode>,
    /// Whether any of its functions handles a float.
    pub has_floats: bool,
    /// The type of each word of a value, or nothing for padding.
    pub scalar_types: Vec<&'static str>,
}

/// Where and why the source is refused.
pub(super) type Fault = (Span, String);

impl UserOperator {
    /// Checks `source` alone, so that it can neither lean on nor swallow the library's text.
    /// `size` is that of the Rust type, in bytes.
    pub fn new(reader: Reader, source: &str, size: usize) -> Result<Self, Error> {
        let source = source.strip_prefix('\u{feff}').unwrap_or(source);
        let composed = Composed::of_text(OPERATOR, source);
        refuse_extensions(&composed)?;
        let Survey { module, has_floats, .. } =
            (reader.survey)(&composed, Capabilities::default())?;
        let packing = check_declarations(&module).and_then(|()| value_packing(&module, size));
        let packing = packing.map_err(|(span, message)| composed.error_in(span, message))?;
        let mut code = UserCode::default();
        // naga keeps no constant without a type, so `refuse_names` has not seen those.
        let is_taken = |name: &str| is_upsweeps(name) || BUILTIN_IDENTIFIERS.contains(&name);
        let source = with_final_returns(composed.source, &module);
        code.text(OPERATOR, with_prefix(&source, "ups_constant_", is_taken));
        code.text(PRELUDE, packing.functions("ups_user", "UpsValue"));
        Ok(Self { code: Arc::new(code), has_floats, scalar_types: packing.scalar_types() })
    }
}

/// A caller's function shares a shader with the library's, which needs no feature of the device.
pub(super) fn refuse_extensions(composed: &Composed) -> Result<(), Error> {
    let found = tokens(&composed.source).into_iter().find(|it| it.1 == "enable");
    found.map_or(Ok(()), |(at, _)| {
        let message =
            "leave out `enable`: no extension is on here, and `unpack2x16float` reads halves";
        Err(composed.error_at_byte(at, message))
    })
}

/// FXC refuses a function that ends in a `switch` whose arms all return. So each function that does
/// not end in a `return` gets one that is never reached, on the line of its closing brace.
pub(super) fn with_final_returns(mut source: String, module: &Module) -> String {
    let endings = module.functions.iter().filter_map(|(handle, function)| {
        // By its alias, if it has one: FXC gets naga's `T()` twice where an array has two names.
        let ty = function.result.as_ref()?.ty;
        let ty =
            module.types[ty].name.clone().unwrap_or_else(|| module.to_ctx().type_to_string(ty));
        let brace = module.functions.get_span(handle).to_range()?.end - 1;
        let returns = matches!(function.body.last(), Some(Statement::Return { .. }));
        (!returns).then(|| (brace, format!("return {ty}(); ")))
    });
    let mut endings: Vec<_> = endings.collect();
    endings.sort();
    for (brace, ending) in endings.iter().rev() {
        source.insert_str(*brace, ending);
    }
    source
}

pub(super) fn check_declarations(module: &Module) -> Result<(), Fault> {
    let variables =
        module.global_variables.iter().map(|(it, _)| module.global_variables.get_span(it));
    let overrides = module.overrides.iter().map(|(it, _)| module.overrides.get_span(it));
    let entries = module.entry_points.iter().map(|_| Span::UNDEFINED);
    if let Some(span) = variables.chain(overrides).chain(entries).next() {
        return Err((span, "declare only types, constants and plain functions".into()));
    }
    refuse_names(module, is_upsweeps)
}

/// Whether `name` is of the kind that the library keeps for itself.
pub fn is_upsweeps(name: &str) -> bool {
    name.starts_with("ups_")
        || name.starts_with("UPS_")
        || name.strip_prefix("Ups").is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

/// Refuses a declaration that `is_reserved`, or that redefines a built-in, which would change the
/// library's code too.
pub fn refuse_names(module: &Module, is_reserved: fn(&str) -> bool) -> Result<(), Fault> {
    let Module { functions, constants, types, global_variables: variables, overrides, .. } = module;
    let mut names = (functions.iter().map(|(it, f)| (&f.name, functions.get_span(it))))
        .chain(constants.iter().map(|(it, c)| (&c.name, constants.get_span(it))))
        .chain(types.iter().map(|(it, ty)| (&ty.name, types.get_span(it))))
        .chain(variables.iter().map(|(it, v)| (&v.name, variables.get_span(it))))
        .chain(overrides.iter().map(|(it, o)| (&o.name, overrides.get_span(it))));
    names.try_for_each(|(name, span)| match name.as_deref() {
        Some(name) if is_reserved(name) || BUILTIN_IDENTIFIERS.contains(&name) => {
            Err((span, taken(name)))
        }
        _ => Ok(()),
    })
}

/// The same for built-ins alone, in text that does not parse without the library's.
pub fn refuse_built_in_names(composed: &Composed) -> Result<(), Error> {
    let names = declared_names(&tokens(&composed.source));
    let found = names.into_iter().find(|it| BUILTIN_IDENTIFIERS.contains(&it.1));
    found.map_or(Ok(()), |(at, name)| Err(composed.error_at_byte(at, taken(name))))
}

fn taken(name: &str) -> String {
    format!("`{name}` is a name of WGSL's or Upsweep's: choose another")
}

fn value_packing(module: &Module, size: usize) -> Result<Packing, Fault> {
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

pub(super) fn check_size(module: &Module, ty: Handle<Type>, size: usize) -> Result<(), String> {
    let wgsl_size = module.types[ty].inner.size(module.to_ctx()) as usize;
    // That is how the elements of an `array<vec3f>` lie.
    let is_padded = size == 16
        && matches!(module.types[ty].inner, TypeInner::Vector { size: naga::VectorSize::Tri, .. });
    if wgsl_size == size || is_padded {
        return Ok(());
    }
    let hint = "make them agree, and mind that WGSL aligns a vec3 to 16 bytes";
    Err(format!("the type has {wgsl_size} bytes in WGSL but {size} in Rust: {hint}"))
}

fn resolved(ty: Handle<Type>) -> naga::proc::TypeResolution {
    naga::proc::TypeResolution::Handle(ty)
}

/// The function called `name`, and the type that it returns.
fn signature(
    module: &Module,
    name: &str,
    arguments: usize,
) -> Result<(Handle<naga::Function>, Handle<Type>), Fault> {
    let wanted = "define `fn identity() -> T` and `fn combine(a: T, b: T) -> T`";
    let found =
        module.functions.iter().find(|(_, function)| function.name.as_deref() == Some(name));
    let (handle, function) = found.ok_or((Span::UNDEFINED, format!("no `{name}`: {wanted}")))?;
    match &function.result {
        Some(result) if function.arguments.len() == arguments => Ok((handle, result.ty)),
        _ => Err((module.functions.get_span(handle), wanted.into())),
    }
}
