//! Valid WGSL that goes wrong on a platform that no test here can run.

use naga::{AddressSpace, Binding, BuiltIn, Module, Statement, TypeInner, VectorSize};

use crate::lower::Fault;

/// `module` has only one entry point left, and only what that uses.
pub(crate) fn check(module: &Module) -> Result<(), Fault> {
    for (handle, function) in module.functions.iter() {
        let returns = matches!(function.body.last(), Some(Statement::Return { .. }));
        if function.result.is_some() && !returns {
            let message = "FXC wants a function to end in a `return` of its own";
            return Err((Some(module.functions.get_span(handle)), message.into()));
        }
    }
    for (handle, global) in module.global_variables.iter() {
        let ty = &module.types[global.ty].inner;
        if matches!(global.space, AddressSpace::Storage { .. })
            && matches!(ty, TypeInner::Vector { size: VectorSize::Tri, .. })
        {
            let message = "Metal wants 16 bytes behind a `vec3`: bind an array";
            return Err((Some(module.global_variables.get_span(handle)), message.into()));
        }
    }
    let mut bindings = module.entry_points[0].function.arguments.iter().map(|it| &it.binding);
    if bindings.any(|binding| *binding == Some(Binding::BuiltIn(BuiltIn::NumWorkGroups))) {
        return Err((None, "DX12 can give `num_workgroups` as zero: pass a parameter".into()));
    }
    Ok(())
}
