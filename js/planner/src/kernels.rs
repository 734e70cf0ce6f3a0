//! Composes each variant once. JavaScript keeps its pipeline for as long as the object that it gets here.

use std::cell::RefCell;
use std::sync::Arc;

use upsweep_kernels::Error;
use upsweep_kernels::internal::{Binding, Composed, Kernel, UserFunction, Variant};
use upsweep_outline::READER;
use wasm_bindgen::prelude::*;

use crate::options::{array, object};
use crate::refusal::Refusal;

/// Past so many kernels with a caller's WGSL the oldest is forgotten, as hot reloading would pile them up.
const MOST_WITH_USER_CODE: usize = 64;

/// A whole shader.
#[wasm_bindgen]
pub struct Source(pub(crate) Composed);

#[wasm_bindgen]
impl Source {
    /// The WGSL.
    #[wasm_bindgen(getter)]
    pub fn code(&self) -> String {
        self.0.source.clone()
    }

    /// A compiler's `message` about `line`, with the place where that line was written.
    pub fn refusal(&self, line: u32, message: String) -> JsValue {
        Refusal::from(self.0.error_at(Some(line), message.replace(UserFunction::PREFIX, ""))).into()
    }
}

#[derive(Default)]
pub(crate) struct Kernels(RefCell<Vec<(Variant, Arc<Kernel<JsValue>>)>>);

impl Kernels {
    pub(crate) fn get(&self, variant: &Variant) -> Result<Arc<Kernel<JsValue>>, Error> {
        if let Some((_, kernel)) = self.0.borrow().iter().find(|it| it.0 == *variant) {
            return Ok(kernel.clone());
        }
        let bindings = variant.bindings_by(READER)?;
        let pipeline = object([
            ("entryPoint", variant.entry().into()),
            ("source", Source(variant.compose_by(READER, true)?).into()),
            ("bindings", array(bindings.iter().map(layout_entry))),
        ]);
        #[allow(clippy::arc_with_non_send_sync, reason = "a blueprint takes no other")]
        let kernel = Arc::new(Kernel { pipeline, bindings });
        let mut known = self.0.borrow_mut();
        known.push((variant.clone(), kernel.clone()));
        let users: Vec<_> = (0..known.len()).filter(|&at| known[at].0.has_user_code()).collect();
        if users.len() > MOST_WITH_USER_CODE {
            drop(known.remove(users[0]));
        }
        Ok(kernel)
    }
}

fn layout_entry(binding: &Binding) -> JsValue {
    let ty = match binding {
        _ if binding.is_uniform() => "uniform",
        _ if binding.is_read_only() => "read-only-storage",
        _ => "storage",
    };
    object([("binding", binding.index.into()), ("type", ty.into())])
}
