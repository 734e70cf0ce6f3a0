//! Refuses three ways of sharing a word between threads that are valid WGSL, but go wrong on Apple's or AMD's GPUs.
//! No software driver shows these faults, so they are found by reading the code.

use std::collections::HashSet;

use naga::{
    AddressSpace, Barrier, Block, Expression, Function, GlobalVariable, Handle, Module, Span,
    Statement, TypeInner,
};
use upsweep_kernels::Error;
use upsweep_kernels::internal::{Variant, tokens};

use crate::lower::Fault;

/// The only places that may call `workgroupUniformLoad`. They choose a form that the device's compiler gets right.
const SAFE_FORMS: [&str; 2] = ["workgroup/broadcast.wgsl", "workgroup/vote.wgsl"];
const REMEDY: &str = "import `workgroup/broadcast` or `workgroup/vote`";

/// Refuses a `workgroupUniformLoad` outside [`SAFE_FORMS`]. Safari does not accept that call on an atomic, and Metal
/// may miscompile it on a plain variable.
pub(crate) fn check_uniform_loads(variant: &Variant) -> Result<(), Error> {
    let draft = variant.draft()?;
    let calls = tokens(&draft.source).into_iter().filter(|it| it.1 == "workgroupUniformLoad");
    let message =
        format!("no single form of `workgroupUniformLoad` works with every compiler: {REMEDY}");
    let mut errors =
        calls.map(|(at, _)| draft.error_in(Span::new(at as u32, at as u32 + 1), &message));
    let is_safe = |error: &Error| matches!(error, Error::Shader { file, .. } if SAFE_FORMS.iter().any(|it| file.starts_with(it)));
    errors.find(|error| !is_safe(error)).map_or(Ok(()), Err)
}

/// Follows the one entry point of `module` through its calls, and refuses two things:
///
/// - A plain workgroup variable that is accessed at a constant address. That is a word which one thread
///   writes and others read, and Metal may move the read above the barrier between them.
/// - A plain load from a buffer after a plain store to it and a `storageBarrier()`. On AMD's GPUs the
///   load may return a stale word.
pub(crate) fn check_accesses(module: &Module) -> Result<(), Fault> {
    let entry = &module.entry_points[0].function;
    Walk { module, stored: HashSet::new(), published: HashSet::new() }.block(entry, &entry.body)
}

/// A walk through a kernel's statements, which remembers what may have happened on any path to the current one. It
/// visits the branches of an `if` one after the other. That can report too much, but never too little.
struct Walk<'a> {
    module: &'a Module,
    /// The buffers that have had a plain store.
    stored: HashSet<Handle<GlobalVariable>>,
    /// The buffers that have had a plain store and then a storage barrier.
    published: HashSet<Handle<GlobalVariable>>,
}

impl Walk<'_> {
    fn block(&mut self, function: &Function, block: &Block) -> Result<(), Fault> {
        block
            .span_iter()
            .try_for_each(|(statement, &span)| self.statement(function, statement, span))
    }

    fn statement(
        &mut self,
        function: &Function,
        statement: &Statement,
        span: Span,
    ) -> Result<(), Fault> {
        match statement {
            Statement::Emit(expressions) => {
                for handle in expressions.clone() {
                    if let Expression::Load { pointer } = function.expressions[handle] {
                        self.access(
                            function,
                            pointer,
                            false,
                            function.expressions.get_span(handle),
                        )?;
                    }
                }
            }
            Statement::Store { pointer, .. } => self.access(function, *pointer, true, span)?,
            Statement::ControlBarrier(barrier) | Statement::MemoryBarrier(barrier)
                if barrier.contains(Barrier::STORAGE) =>
            {
                self.published.extend(&self.stored);
            }
            Statement::Block(block) => self.block(function, block)?,
            Statement::If { accept, reject, .. } => {
                self.block(function, accept)?;
                self.block(function, reject)?;
            }
            Statement::Switch { cases, .. } => {
                cases.iter().try_for_each(|case| self.block(function, &case.body))?;
            }
            // One iteration may publish what the next one loads, so the body is walked until nothing new is found.
            Statement::Loop { body, continuing, .. } => loop {
                let before = (self.stored.len(), self.published.len());
                self.block(function, body)?;
                self.block(function, continuing)?;
                if before == (self.stored.len(), self.published.len()) {
                    break;
                }
            },
            Statement::Call { function, .. } => {
                let callee = &self.module.functions[*function];
                self.block(callee, &callee.body)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Records one load or store through `pointer`, and fails if it breaks a rule.
    fn access(
        &mut self,
        function: &Function,
        pointer: Handle<Expression>,
        is_store: bool,
        span: Span,
    ) -> Result<(), Fault> {
        let Some(handle) = function.originating_global(pointer) else { return Ok(()) };
        let global = &self.module.global_variables[handle];
        if is_atomic(self.module, &self.module.types[global.ty].inner) {
            return Ok(());
        }
        let name = global.name.as_deref().unwrap_or_default();
        let message = match global.space {
            AddressSpace::WorkGroup if is_constant(function, pointer) => {
                format!("Metal may move a read of this word of `{name}` above a barrier: {REMEDY}")
            }
            AddressSpace::Storage { .. } if is_store => {
                self.stored.insert(handle);
                return Ok(());
            }
            AddressSpace::Storage { .. } if self.published.contains(&handle) => format!(
                "on AMD's GPUs this load from `{name}` may be stale after `storageBarrier()`: declare it atomic"
            ),
            _ => return Ok(()),
        };
        Err((Some(span), message))
    }
}

/// Whether the type is an atomic, or an array of them.
fn is_atomic(module: &Module, ty: &TypeInner) -> bool {
    match *ty {
        TypeInner::Array { base, .. } => is_atomic(module, &module.types[base].inner),
        _ => matches!(ty, TypeInner::Atomic(_)),
    }
}

/// Whether `pointer` has only constant indices.
fn is_constant(function: &Function, pointer: Handle<Expression>) -> bool {
    match function.expressions[pointer] {
        Expression::AccessIndex { base, .. } => is_constant(function, base),
        Expression::Access { base, index } => {
            matches!(function.expressions[index], Expression::Literal(_) | Expression::Constant(_))
                && is_constant(function, base)
        }
        _ => true,
    }
}
