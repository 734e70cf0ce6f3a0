//! Makes a module of declarations. It holds just what `upsweep-kernels` and `upsweep-workgroup` look at.

use upsweep_kernels::internal::naga::{
    AddressSpace, Binding, BuiltIn, Constant, EntryPoint, Expression, Function, FunctionArgument,
    FunctionResult, GlobalVariable, Literal, Module, Override, ResourceBinding, ShaderStage, Span,
    Statement, StorageAccess,
};

use crate::declarations::{Attributes, Declaration, enclosed, listed, outermost};
use crate::types::Types;
use crate::{Fault, Token, span_of};

const BUILT_INS: [(&str, BuiltIn); 4] = [
    ("local_invocation_index", BuiltIn::LocalInvocationIndex),
    ("subgroup_id", BuiltIn::SubgroupId),
    ("subgroup_invocation_id", BuiltIn::SubgroupInvocationId),
    ("subgroup_size", BuiltIn::SubgroupSize),
];

pub(crate) fn module<'a>(declarations: &'a [Declaration<'a>]) -> Result<Module, Fault> {
    let (mut module, mut types) = (Module::default(), Types::of(declarations));
    let ty = types.opaque().handle;
    for declaration in declarations {
        let (name, span) = (Some(declaration.name.to_owned()), span_of(declaration.tokens));
        match declaration.keyword {
            "fn" if declaration.is_entry_point() => {
                module.entry_points.push(entry_point(declaration, &mut types)?)
            }
            "fn" => _ = module.functions.append(function(declaration, &mut types)?, span),
            "var" => _ = module.global_variables.append(variable(declaration, &mut types), span),
            "override" => {
                _ = module.overrides.append(Override { name, id: None, ty, init: None }, span)
            }
            "const" => {
                let value =
                    types.numbers.constant(declaration.name).and_then(|it| it.try_into().ok());
                let value = value
                    .map_or(Expression::ZeroValue(ty), |it| Expression::Literal(Literal::U32(it)));
                let init = module.global_expressions.append(value, span);
                module.constants.append(Constant { name, ty, init }, span);
            }
            _ => _ = types.declaration(declaration)?,
        }
    }
    Ok(Module { types: types.arena, ..module })
}

fn variable<'a>(declaration: &Declaration<'a>, types: &mut Types<'a>) -> GlobalVariable {
    let Declaration { attributes, template, name, rest, .. } = declaration;
    let space = match template {
        [(_, "storage"), _, (_, "read_write"), ..] => {
            AddressSpace::Storage { access: StorageAccess::LOAD | StorageAccess::STORE }
        }
        [(_, "storage"), ..] => AddressSpace::Storage { access: StorageAccess::LOAD },
        [(_, "uniform"), ..] => AddressSpace::Uniform,
        [(_, "workgroup"), ..] => AddressSpace::WorkGroup,
        _ => AddressSpace::Private,
    };
    let binding = attributes.get("binding").and_then(|it| types.numbers.value(it));
    // Only the size of workgroup memory counts, and one that an `override` sets is the device's to check.
    let ty = types.written(rest.get(1..).unwrap_or_default()).unwrap_or_else(|_| types.opaque());
    GlobalVariable {
        name: Some((*name).into()),
        space,
        binding: binding.map(|binding| ResourceBinding { group: 0, binding }),
        ty: ty.handle,
        init: None,
        memory_decorations: Default::default(),
    }
}

fn function<'a>(declaration: &Declaration<'a>, types: &mut Types<'a>) -> Result<Function, Fault> {
    let fault = |tokens, message: &str| (span_of(tokens), message.to_owned());
    let (arguments, rest) = enclosed(declaration.rest, "(", ")")
        .ok_or_else(|| fault(declaration.tokens, "expected `(`"))?;
    let mut function = Function { name: Some(declaration.name.into()), ..Default::default() };
    for (argument, index) in listed(arguments).into_iter().zip(0..) {
        let (attributes, named @ [(_, name), (_, ":"), ty @ ..]) = Attributes::of(argument) else {
            return Err(fault(argument, "expected an argument's name and type"));
        };
        let built_in = attributes.get("builtin").and_then(|it| it.first());
        let built_in = BUILT_INS.iter().find(|it| Some(it.0) == built_in.map(|token| token.1));
        let (name, binding) = (Some((*name).into()), built_in.map(|it| Binding::BuiltIn(it.1)));
        function.arguments.push(FunctionArgument { name, ty: types.written(ty)?.handle, binding });
        function.expressions.append(Expression::FunctionArgument(index), span_of(named));
    }
    let (header, body) = rest.split_at(outermost(rest, "{").unwrap_or(rest.len()));
    if let [(_, "-"), (_, ">"), result @ ..] = header {
        function.result = Some(FunctionResult {
            ty: types.written(Attributes::of(result).1)?.handle,
            binding: None,
        });
    }
    if ends_in_return(body) {
        function.body.push(Statement::Return { value: None }, Span::UNDEFINED);
    }
    Ok(function)
}

fn ends_in_return(body: &[Token<'_>]) -> bool {
    let [earlier @ .., (_, ";"), _] = body else { return false };
    let last = earlier.rsplit(|it| matches!(it.1, ";" | "{" | "}")).next();
    matches!(last, Some([(_, "return"), ..]))
}

fn entry_point<'a>(
    declaration: &Declaration<'a>,
    types: &mut Types<'a>,
) -> Result<EntryPoint, Fault> {
    let sides = listed(declaration.attributes.get("workgroup_size").unwrap_or_default());
    let side = |axis| sides.get(axis).and_then(|it: &&_| types.numbers.value(it)).unwrap_or(1);
    Ok(EntryPoint {
        name: declaration.name.into(),
        stage: ShaderStage::Compute,
        early_depth_test: None,
        workgroup_size: std::array::from_fn(side),
        workgroup_size_overrides: None,
        function: function(declaration, types)?,
        mesh_info: None,
        task_payload: None,
        incoming_ray_payload: None,
    })
}
