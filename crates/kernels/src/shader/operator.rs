//! Checks a caller's WGSL operator and writes the glue that the kernels call it through.

use naga::common::wgsl::TypeContext;
use naga::valid::{Capabilities, ModuleInfo};
use naga::{Handle, Module, ScalarKind, Span, Statement, Type, TypeInner};

use super::Composed;
use super::compose::OPERATOR;
use crate::Error;

/// A caller's `identity` and `combine`, known to compile and to stay out of the library's way.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct UserOperator {
    pub(super) source: String,
    /// `ups_value_identity` and `ups_value_combine`, on the array of words `UpsValue`.
    pub(super) glue: String,
    /// Whether any of its functions handles a float.
    pub has_floats: bool,
}

/// Where and why the source is refused.
type Fault = (Span, String);

impl UserOperator {
    /// Checks `source` alone, so that it can neither lean on nor swallow the library's text.
    /// `size` is that of the Rust type, in bytes.
    pub fn new(source: &str, size: usize) -> Result<Self, Error> {
        let source = source.strip_prefix('\u{feff}').unwrap_or(source);
        let composed = Composed::of(OPERATOR, source);
        let (module, info) = composed.parse(Capabilities::default())?;
        let glue = check_declarations(&module).and_then(|()| glue(&module, size));
        let glue = glue.map_err(|(span, message)| composed.error_in(span, message))?;
        let has_floats = has_floats(&module, &info);
        Ok(Self { source: with_final_returns(composed.source, &module), glue, has_floats })
    }
}

fn has_floats(module: &Module, info: &ModuleInfo) -> bool {
    module.functions.iter().any(|(handle, function)| {
        let types = function.expressions.iter().map(|(it, _)| &info[handle][it].ty);
        let mut kinds = types.filter_map(|ty| ty.inner_with(&module.types).scalar_kind());
        kinds.any(|kind| kind == ScalarKind::Float)
    })
}

/// FXC refuses a function that ends in a `switch` whose arms all return. So each function that does
/// not end in a `return` gets one that is never reached, on the line of its closing brace.
fn with_final_returns(mut source: String, module: &Module) -> String {
    let endings = module.functions.iter().filter_map(|(handle, function)| {
        let ty = module.to_ctx().type_to_string(function.result.as_ref()?.ty);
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

fn check_declarations(module: &Module) -> Result<(), Fault> {
    let variables =
        module.global_variables.iter().map(|(it, _)| module.global_variables.get_span(it));
    let overrides = module.overrides.iter().map(|(it, _)| module.overrides.get_span(it));
    let entries = module.entry_points.iter().map(|_| Span::UNDEFINED);
    if let Some(span) = variables.chain(overrides).chain(entries).next() {
        return Err((
            span,
            "an operator declares only types, constants and plain functions".into(),
        ));
    }
    let functions = module.functions.iter().map(|(it, f)| (&f.name, module.functions.get_span(it)));
    let constants = module.constants.iter().map(|(it, c)| (&c.name, module.constants.get_span(it)));
    let types = module.types.iter().map(|(it, ty)| (&ty.name, module.types.get_span(it)));
    for (name, span) in functions.chain(constants).chain(types) {
        if let Some(name) = name.as_deref().filter(|name| is_reserved(name)) {
            return Err((
                span,
                format!("`{name}` is a name of WGSL's or Upsweep's: choose another"),
            ));
        }
    }
    Ok(())
}

/// A built-in that the caller redefined would change the library's code too.
fn is_reserved(name: &str) -> bool {
    name.starts_with("ups_")
        || name.starts_with("UPS_")
        || name.strip_prefix("Ups").is_some_and(|rest| rest.starts_with(char::is_uppercase))
        || naga::keywords::wgsl::BUILTIN_IDENTIFIERS.contains(&name)
}

fn glue(module: &Module, size: usize) -> Result<String, Fault> {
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
    let wgsl_size = module.types[value].inner.size(module.to_ctx()) as usize;
    if wgsl_size != size {
        let hint = "WGSL aligns a vec3 to 16 bytes, so pad the Rust type or use scalars";
        return Err((
            span,
            format!("the type has {wgsl_size} bytes in WGSL but {size} in Rust; {hint}"),
        ));
    }

    let mut scalars = Vec::new();
    let name = flatten(module, value, "value".into(), 0, &mut scalars);
    let name = name.ok_or((span, "the type must be made of `u32`, `i32` and `f32`".to_owned()))?;
    let (mut pack, mut unpack) = (String::new(), String::new());
    for (path, scalar, word) in scalars {
        pack += &format!("words[{word}] = bitcast<u32>({path}); ");
        unpack += &format!("{path} = bitcast<{scalar}>(words[{word}]); ");
    }
    Ok(format!(
        "alias UpsUser = {name};
fn ups_pack(value: UpsUser) -> UpsValue {{ var words: UpsValue; {pack}return words; }}
fn ups_unpack(words: UpsValue) -> UpsUser {{ var value: UpsUser; {unpack}return value; }}
fn ups_value_identity() -> UpsValue {{ return ups_pack(identity()); }}
fn ups_value_combine(a: UpsValue, b: UpsValue) -> UpsValue {{
    return ups_pack(combine(ups_unpack(a), ups_unpack(b)));
}}"
    ))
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

/// Lists the expression, type and word of each scalar in a value, and returns the value's type.
fn flatten(
    module: &Module,
    ty: Handle<Type>,
    path: String,
    word: u32,
    scalars: &mut Vec<(String, &'static str, u32)>,
) -> Option<String> {
    let mut vector = |path: &str, size: naga::VectorSize, scalar, word| {
        let scalar = scalar_name(scalar)?;
        scalars.extend((0..size as u32).map(|i| (format!("{path}[{i}]"), scalar, word + i)));
        Some(scalar)
    };
    match module.types[ty].inner {
        TypeInner::Scalar(scalar) => {
            scalars.push((path, scalar_name(scalar)?, word));
            scalar_name(scalar).map(str::to_owned)
        }
        TypeInner::Vector { size, scalar } => {
            Some(format!("vec{}<{}>", size as u32, vector(&path, size, scalar, word)?))
        }
        TypeInner::Matrix { columns, rows, scalar } => {
            for column in 0..columns as u32 {
                let word = word + column * (rows as u32).next_power_of_two();
                vector(&format!("{path}[{column}]"), rows, scalar, word)?;
            }
            Some(format!("mat{}x{}<f32>", columns as u32, rows as u32))
        }
        TypeInner::Array { base, size: naga::ArraySize::Constant(len), stride } => {
            let element =
                |i| flatten(module, base, format!("{path}[{i}]"), word + i * stride / 4, scalars);
            let names: Vec<_> = (0..len.get()).map(element).collect::<Option<_>>()?;
            Some(format!("array<{}, {len}>", names[0]))
        }
        TypeInner::Struct { ref members, .. } => {
            for member in members {
                let path = format!("{path}.{}", member.name.as_deref()?);
                flatten(module, member.ty, path, word + member.offset / 4, scalars)?;
            }
            module.types[ty].name.clone()
        }
        _ => None,
    }
}

fn scalar_name(scalar: naga::Scalar) -> Option<&'static str> {
    match scalar {
        naga::Scalar::U32 => Some("u32"),
        naga::Scalar::I32 => Some("i32"),
        naga::Scalar::F32 => Some("f32"),
        _ => None,
    }
}
