//! Composes the WGSL of each kernel variant once, and caches it.
//!
//! Each kernel gets one JavaScript object. `js/src/pipelines.ts` uses that object as the key of a `WeakMap`, so a
//! compiled pipeline lives as long as its entry here.

use std::cell::RefCell;
use std::sync::Arc;

use upsweep_kernels::Error;
use upsweep_kernels::internal::{Binding, Composed, Kernel, UserFunction, Variant};
use wasm_bindgen::prelude::*;

use crate::js::{array, object};
use crate::refusal::Refusal;
use crate::wgsl;

/// The most kernels with a caller's WGSL in them that the cache keeps. Past that it drops the oldest, because hot
/// reloading would otherwise pile them up without end.
const MAX_KERNELS_WITH_USER_CODE: usize = 64;

/// A composed shader, with the table that maps each of its lines back to where it was written.
#[wasm_bindgen]
pub struct Source(pub(crate) Composed);

#[wasm_bindgen]
impl Source {
    /// The shader's WGSL text.
    #[wasm_bindgen(getter)]
    pub fn code(&self) -> String {
        self.0.source.clone()
    }

    /// Turns a compiler's `message` about `line` of the composed text into an error that names the original file or
    /// option, and the line there.
    pub fn refusal(&self, line: u32, message: String) -> JsValue {
        Refusal::from(self.0.error_at(Some(line), message.replace(UserFunction::PREFIX, ""))).into()
    }
}

/// The cache of kernels, the oldest first. A kernel's "pipeline" here is the `Kernel` object of `js/src/planner.ts`.
#[derive(Default)]
pub(crate) struct Kernels(RefCell<Vec<(Variant, Arc<Kernel<JsValue>>)>>);

impl Kernels {
    /// Returns the kernel for `variant`, and composes it if it is not in the cache.
    pub(crate) fn get(&self, variant: &Variant) -> Result<Arc<Kernel<JsValue>>, Error> {
        if let Some((_, kernel)) = self.0.borrow().iter().find(|it| it.0 == *variant) {
            return Ok(kernel.clone());
        }
        let bindings = match variant.has_user_code() {
            true => (wgsl::loaded().bindings)(variant)?,
            false => variant.library_bindings()?,
        };
        let pipeline = object([
            ("entryPoint", variant.entry().into()),
            ("source", Source(variant.compose(true)?).into()),
            ("bindings", array(bindings.iter().map(layout_entry))),
        ]);
        #[allow(clippy::arc_with_non_send_sync, reason = "a blueprint holds kernels in an `Arc`")]
        let kernel = Arc::new(Kernel { pipeline, bindings });
        let mut known = self.0.borrow_mut();
        known.push((variant.clone(), kernel.clone()));
        let users: Vec<_> = (0..known.len()).filter(|&at| known[at].0.has_user_code()).collect();
        if users.len() > MAX_KERNELS_WITH_USER_CODE {
            drop(known.remove(users[0]));
        }
        Ok(kernel)
    }
}

/// Describes a binding for `createBindGroupLayout`.
fn layout_entry(binding: &Binding) -> JsValue {
    let ty = match binding {
        _ if binding.is_uniform() => "uniform",
        _ if binding.is_read_only() => "read-only-storage",
        _ => "storage",
    };
    object([("binding", binding.index.into()), ("type", ty.into())])
}
