//! The checks and repairs that every kind of caller's WGSL gets, so that it can safely share a shader with
//! Upsweep's code.

use naga::common::wgsl::TypeContext;
use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;
use naga::{Handle, Module, Span, Statement, Type, TypeInner};

use super::rename::declared_names;
use crate::Error;
use crate::wgsl::{Composed, tokens};

/// Where in the source something is wrong, and a message that says what.
pub(super) type Refusal = (Span, String);

/// Fails if the source has an `enable` directive. The caller's code shares a shader with Upsweep's, which must
/// compile on a device without optional features.
pub(super) fn refuse_extensions(composed: &Composed) -> Result<(), Error> {
    let found = tokens(&composed.source).into_iter().find(|it| it.1 == "enable");
    found.map_or(Ok(()), |(at, _)| {
        let message =
            "leave out `enable`: no extension is on here, and `unpack2x16float` reads halves";
        Err(composed.error_at_byte(at, message))
    })
}

/// Adds an unreachable `return` to each function that returns a value but does not end in a `return`. FXC refuses a
/// function that ends in a `switch` whose arms all return. The addition goes on the line of the closing brace, so
/// line numbers do not change.
pub(super) fn with_final_returns(mut source: String, module: &Module) -> String {
    let endings = module.functions.iter().filter_map(|(handle, function)| {
        // Name the type by its alias, if it has one. Where an array type has two names, naga writes the helper for
        // `T()` twice, which FXC refuses.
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

/// Fails if the module declares anything but types, constants and plain functions, or uses a reserved name.
pub(super) fn check_declarations(module: &Module) -> Result<(), Refusal> {
    let variables =
        module.global_variables.iter().map(|(it, _)| module.global_variables.get_span(it));
    let overrides = module.overrides.iter().map(|(it, _)| module.overrides.get_span(it));
    let entries = module.entry_points.iter().map(|_| Span::UNDEFINED);
    if let Some(span) = variables.chain(overrides).chain(entries).next() {
        return Err((span, "declare only types, constants and plain functions".into()));
    }
    refuse_names(module, is_reserved_name)
}

/// Whether `name` has one of the prefixes that Upsweep keeps for its own declarations.
pub fn is_reserved_name(name: &str) -> bool {
    name.starts_with("ups_")
        || name.starts_with("UPS_")
        || name.strip_prefix("Ups").is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

/// Fails if the module declares a name for which `is_reserved` holds, or redefines one of WGSL's built-ins. A
/// redefined built-in would also change what Upsweep's code in the same shader does.
pub fn refuse_names(module: &Module, is_reserved: fn(&str) -> bool) -> Result<(), Refusal> {
    let Module { functions, constants, types, global_variables: variables, overrides, .. } = module;
    let mut names = (functions.iter().map(|(it, f)| (&f.name, functions.get_span(it))))
        .chain(constants.iter().map(|(it, c)| (&c.name, constants.get_span(it))))
        .chain(types.iter().map(|(it, ty)| (&ty.name, types.get_span(it))))
        .chain(variables.iter().map(|(it, v)| (&v.name, variables.get_span(it))))
        .chain(overrides.iter().map(|(it, o)| (&o.name, overrides.get_span(it))));
    names.try_for_each(|(name, span)| match name.as_deref() {
        Some(name) if is_reserved(name) || BUILTIN_IDENTIFIERS.contains(&name) => {
            Err((span, reserved_message(name)))
        }
        _ => Ok(()),
    })
}

/// Fails if the source redefines one of WGSL's built-ins. Unlike [`refuse_names`], this works on tokens, so it
/// suits text that does not parse without Upsweep's.
pub fn refuse_built_in_names(composed: &Composed) -> Result<(), Error> {
    let names = declared_names(&tokens(&composed.source));
    let found = names.into_iter().find(|it| BUILTIN_IDENTIFIERS.contains(&it.1));
    found.map_or(Ok(()), |(at, name)| Err(composed.error_at_byte(at, reserved_message(name))))
}

fn reserved_message(name: &str) -> String {
    format!("`{name}` is a name that WGSL or Upsweep reserves: choose another")
}

/// Fails if the WGSL type `ty` does not match the `size` in bytes of the caller's Rust type.
pub(super) fn check_size(module: &Module, ty: Handle<Type>, size: usize) -> Result<(), String> {
    let wgsl_size = module.types[ty].inner.size(module.to_ctx()) as usize;
    // A `vec3` has 12 bytes, but the elements of an array of them lie 16 bytes apart.
    let is_padded = size == 16
        && matches!(module.types[ty].inner, TypeInner::Vector { size: naga::VectorSize::Tri, .. });
    if wgsl_size == size || is_padded {
        return Ok(());
    }
    let hint = "make them agree, and mind that WGSL aligns a vec3 to 16 bytes";
    Err(format!("the type has {wgsl_size} bytes in WGSL but {size} in Rust: {hint}"))
}
