//! Joins the user's kernel and the collectives into one shader, and validates it.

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
use crate::arguments::invalid;

/// The file name that errors give for the user's kernel.
const KERNEL: &str = "kernel";
/// The size in bytes of the largest type that a collective takes.
const MAX_TYPE_SIZE: u32 = 128;

/// Returns the prefix of the private names of the collective that was added as number `index`.
fn hidden_prefix(index: usize) -> String {
    format!("ups_collective{index}")
}

impl Collectives {
    /// Returns the recipe for the whole shader, with `entry` as its entry point.
    ///
    /// The collectives need functions that pack the user's types into words. Those types are known only once the
    /// kernel is parsed, but it parses only together with the collectives that it calls. So this joins them twice:
    /// first with placeholders for the packing functions, and then with the real ones.
    pub(crate) fn variant(&self, kernel: &str, entry: &'static str) -> Result<Variant, Error> {
        let lines = kernel.trim_start_matches('\u{feff}').lines();
        let lines = lines.flat_map(|line| [line.trim_end_matches('\r'), "\n"]);
        // If the kernel leaves a brace open, this function makes the parser fail here, and not in Upsweep's own text.
        let mut kernel: String = lines.chain(["fn ups_end_of_kernel() {}"]).collect();
        refuse_built_in_names(&Composed::of_text(KERNEL, &kernel))?;
        let first = self.join(&kernel, entry, None);
        let draft = first.draft()?;
        let module = (self.profile.reader.parse)(&draft)?;
        refuse_names(&module, |_| false)
            .map_err(|(span, message)| draft.error_in(span, message))?;
        // With subgroups, an entry point needs one more argument for HLSL. Inserting the last one first keeps the
        // earlier offsets valid.
        for at in builtins_arguments(&module)?.into_iter().rev() {
            kernel.insert_str(at.min(kernel.len()), first.extra_argument());
        }
        let packings = self.requests.iter().enumerate().map(|(index, request)| {
            request
                .pack_functions(&hidden_prefix(index))
                .map(|(ty, function)| packing(&module, ty, &function))
                .collect()
        });
        Ok(self.join(&kernel, entry, Some(&packings.collect::<Result<Vec<_>, _>>()?)))
    }

    /// Joins the kernel and the collectives. They use subgroups only if the workgroup is sure to consist of full ones.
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

    /// Refuses a kernel that would compile but give wrong results, or would fail only when its pipeline is created.
    pub(crate) fn validate(&self, variant: &Variant) -> Result<(), Error> {
        let draft = variant.draft()?;
        let Survey { module, uses, .. } =
            (self.profile.reader.survey)(&draft, Capabilities::all())?;
        let mut globals = module.global_variables.iter();
        let thread =
            globals.find(|(_, it)| it.name.as_deref() == Some("ups_thread")).map(|it| it.0);
        for (entry, uses) in module.entry_points.iter().zip(uses) {
            let usage = thread.map_or(GlobalUse::empty(), |it| uses[it.index()]);
            let (name, threads) = (&entry.name, self.threads);
            // Only `ups_enter` writes `ups_thread`, so an entry point that merely reads it has not called that.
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

/// Returns the offset in the source of each entry point's `UpsBuiltins` argument, in ascending order. Fails if such an
/// entry point also takes a built-in that `UpsBuiltins` may contain.
fn builtins_arguments(module: &Module) -> Result<Vec<usize>, Error> {
    use BuiltIn::{LocalInvocationIndex, SubgroupId, SubgroupInvocationId, SubgroupSize};
    let taken = [LocalInvocationIndex, SubgroupId, SubgroupInvocationId, SubgroupSize];
    let taken = taken.map(|it| Some(Binding::BuiltIn(it)));
    let mut starts = Vec::new();
    for entry in &module.entry_points {
        let (arguments, expressions) = (&entry.function.arguments, &entry.function.expressions);
        let is_ours = |ty: Handle<Type>| module.types[ty].name.as_deref() == Some("UpsBuiltins");
        let Some(position) = arguments.iter().position(|it| is_ours(it.ty)) else { continue };
        // Most of these clash only on the tuned path. Both paths refuse them, so that a kernel works on every device.
        if let Some(clash) = arguments.iter().find(|it| taken.contains(&it.binding)) {
            let name = clash.name.as_deref().unwrap_or_default();
            return Err(invalid(
                KERNEL,
                format!(
                    "leave out `{name}`, which clashes with `UpsBuiltins`, and use `ups_thread`"
                ),
            ));
        }
        let wanted = Expression::FunctionArgument(position as u32);
        let argument = expressions.iter().find(|(_, it)| **it == wanted);
        starts.extend(argument.and_then(|it| Some(expressions.get_span(it.0).to_range()?.start)));
    }
    starts.sort_unstable();
    Ok(starts)
}

/// Works out how to pack the type that the user wrote as `text`, which is that of the argument of `function`.
fn packing(module: &Module, text: &str, function: &str) -> Result<Packing, Error> {
    let refusal = |reason| invalid("ty", format!("`{text}`: {reason}"));
    let function = module.functions.iter().find(|(_, it)| it.name.as_deref() == Some(function));
    let ty = function
        .and_then(|(_, it)| it.arguments.first())
        .ok_or_else(|| refusal("this is not a type"))?
        .ty;
    if module.types[ty].inner.try_size(module.to_ctx()).is_none_or(|size| size > MAX_TYPE_SIZE) {
        return Err(refusal("the type is too large: keep it within 128 bytes"));
    }
    Packing::of(module, ty).map_err(refusal)
}
