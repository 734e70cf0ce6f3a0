//! Joins the caller's kernel and the collectives, and checks the whole.

use std::sync::Arc;

use upsweep_kernels::Error;
use upsweep_kernels::internal::naga::valid::{Capabilities, GlobalUse};
use upsweep_kernels::internal::naga::{Binding, BuiltIn, Expression, Handle, Module, Type};
use upsweep_kernels::internal::shaders::workgroup;
use upsweep_kernels::internal::{
    Composed, Packing, Survey, UserCode, Variant, refuse_built_in_names, refuse_names,
    workgroup_memory,
};

use crate::Collectives;
use crate::request::invalid;

/// The file name in errors about the caller's kernel.
const KERNEL: &str = "kernel";
const MAX_TYPE_SIZE: u32 = 128;

fn hidden_prefix(index: usize) -> String {
    format!("ups_collective{index}")
}

impl Collectives {
    /// The kernel's types are known only once it parses, and it parses only beside the collectives. So
    /// they are first joined with placeholders.
    pub(crate) fn variant(&self, kernel: &str, entry: &'static str) -> Result<Variant, Error> {
        let lines = kernel.trim_start_matches('\u{feff}').lines();
        let lines = lines.flat_map(|line| [line.trim_end_matches('\r'), "\n"]);
        // A brace that is left open is then found here, and not in the text that follows.
        let mut kernel: String = lines.chain(["fn ups_end_of_kernel() {}"]).collect();
        refuse_built_in_names(&Composed::of_text(KERNEL, &kernel))?;
        let first = self.join(&kernel, entry, None);
        let draft = first.draft()?;
        let module = (self.profile.reader.parse)(&draft)?;
        refuse_names(&module, |_| false)
            .map_err(|(span, message)| draft.error_in(span, message))?;
        for at in builtins_arguments(&module)?.into_iter().rev() {
            kernel.insert_str(at.min(kernel.len()), first.extra_argument());
        }
        let packings = self.requests.iter().enumerate().map(|(index, request)| {
            request
                .type_holders(&hidden_prefix(index))
                .map(|(ty, holder)| packing(&module, ty, &holder))
                .collect()
        });
        Ok(self.join(&kernel, entry, Some(&packings.collect::<Result<Vec<_>, _>>()?)))
    }

    fn join(
        &self,
        kernel: &str,
        entry: &'static str,
        packings: Option<&[Vec<Packing>]>,
    ) -> Variant {
        let mut code = UserCode::default();
        code.text(KERNEL, kernel.into());
        for (index, request) in self.requests.iter().enumerate() {
            request.add_to(&mut code, &hidden_prefix(index), packings.map(|all| &all[index][..]));
        }
        let variant = Variant::new(workgroup::THREAD, entry).constant("UPS_THREADS", self.threads);
        match variant.user_code(Arc::new(code)).branching(&self.profile) {
            variant if self.threads.is_multiple_of(self.profile.max_lanes) => {
                variant.subgroups(&self.profile)
            }
            variant => variant,
        }
    }

    /// Refuses what would compile and then go wrong, or fail only when the pipeline is made.
    pub(crate) fn check(&self, variant: &Variant) -> Result<(), Error> {
        let draft = variant.draft()?;
        let Survey { module, uses, .. } =
            (self.profile.reader.survey)(&draft, Capabilities::all())?;
        let mut globals = module.global_variables.iter();
        let thread =
            globals.find(|(_, it)| it.name.as_deref() == Some("ups_thread")).map(|it| it.0);
        for (entry, uses) in module.entry_points.iter().zip(uses) {
            let usage = thread.map_or(GlobalUse::empty(), |it| uses[it.index()]);
            let (name, threads) = (&entry.name, self.threads);
            if usage == GlobalUse::READ {
                return Err(invalid(
                    KERNEL,
                    format!("`{name}` must first call `ups_enter(builtins)`"),
                ));
            }
            if !usage.is_empty() && entry.workgroup_size != [threads, 1, 1] {
                return Err(invalid(
                    KERNEL,
                    format!("give `{name}` a `@workgroup_size({threads})`"),
                ));
            }
            let needed = workgroup_memory(&module, &uses).into();
            let available = self.profile.limits.max_compute_workgroup_storage_size.into();
            if needed > available {
                let limit = "max_compute_workgroup_storage_size";
                return Err(Error::Limit { argument: KERNEL, limit, needed, available });
            }
        }
        Ok(())
    }
}

/// Where in the source each entry point's `UpsBuiltins` argument starts, in order.
fn builtins_arguments(module: &Module) -> Result<Vec<usize>, Error> {
    use BuiltIn::{LocalInvocationIndex, SubgroupId, SubgroupInvocationId, SubgroupSize};
    let taken = [LocalInvocationIndex, SubgroupId, SubgroupInvocationId, SubgroupSize];
    let taken = taken.map(|it| Some(Binding::BuiltIn(it)));
    let mut starts = Vec::new();
    for entry in &module.entry_points {
        let (arguments, expressions) = (&entry.function.arguments, &entry.function.expressions);
        let is_ours = |ty: Handle<Type>| module.types[ty].name.as_deref() == Some("UpsBuiltins");
        let Some(position) = arguments.iter().position(|it| is_ours(it.ty)) else { continue };
        // On both paths, although most clash only on the tuned one.
        if let Some(clash) = arguments.iter().find(|it| taken.contains(&it.binding)) {
            let name = clash.name.as_deref().unwrap_or_default();
            return Err(invalid(KERNEL, format!("leave out `{name}`, and use `ups_thread`")));
        }
        let wanted = Expression::FunctionArgument(position as u32);
        let argument = expressions.iter().find(|(_, it)| **it == wanted);
        starts.extend(argument.and_then(|it| Some(expressions.get_span(it.0).to_range()?.start)));
    }
    starts.sort_unstable();
    Ok(starts)
}

fn packing(module: &Module, text: &str, holder: &str) -> Result<Packing, Error> {
    let refusal = |reason| invalid("ty", format!("`{text}`: {reason}"));
    let holder = module.functions.iter().find(|(_, it)| it.name.as_deref() == Some(holder));
    let ty =
        holder.and_then(|(_, it)| it.arguments.first()).ok_or_else(|| refusal("it is no type"))?.ty;
    if module.types[ty].inner.try_size(module.to_ctx()).is_none_or(|size| size > MAX_TYPE_SIZE) {
        return Err(refusal("keep a type within 128 bytes"));
    }
    Packing::of(module, ty).map_err(refusal)
}
