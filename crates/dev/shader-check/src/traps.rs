//! Refuses valid WGSL that is known to go wrong on Metal or DX12, where most contributors cannot run the tests. Each
//! error message names the platform and the remedy.

use naga::{AddressSpace, Binding, BuiltIn, Module, Statement, TypeInner, VectorSize};

use crate::lower::Fault;

/// Checks `module`, which must hold exactly one entry point and only what that uses.
pub(crate) fn check(module: &Module) -> Result<(), Fault> {
    for (handle, function) in module.functions.iter() {
        let returns = matches!(function.body.last(), Some(Statement::Return { .. }));
        if function.result.is_some() && !returns {
            let message = "FXC needs the last statement of this function to be a `return`";
            return Err((Some(module.functions.get_span(handle)), message.into()));
        }
    }
    for (handle, global) in module.global_variables.iter() {
        let ty = &module.types[global.ty].inner;
        if matches!(global.space, AddressSpace::Storage { .. })
            && matches!(ty, TypeInner::Vector { size: VectorSize::Tri, .. })
        {
            let message = "Metal needs 16 bytes in the binding of a `vec3`: bind an array instead";
            return Err((Some(module.global_variables.get_span(handle)), message.into()));
        }
    }
    let mut bindings = module.entry_points[0].function.arguments.iter().map(|it| &it.binding);
    if bindings.any(|binding| *binding == Some(Binding::BuiltIn(BuiltIn::NumWorkGroups))) {
        return Err((
            None,
            "on DX12 `num_workgroups` can read as zero: pass the number as a parameter".into(),
        ));
    }
    Ok(())
}
