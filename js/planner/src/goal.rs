//! What a call wants back, and how a builder is turned into that.

use std::cell::RefCell;
use std::sync::Arc;

use upsweep_kernels::internal::{Planner, Recipe, in_units_of, search_layouts};
use upsweep_kernels::{Array, Operation, Slice};
use wasm_bindgen::prelude::*;

use crate::blueprint::to_js;
use crate::element::Element;
use crate::js::{array, number};
use crate::piece::Piece;
use crate::refusal::{Refusal, Result};
use crate::request::{Call, Request};

/// Lists the kernels of a builder at every size.
pub(crate) type Search = fn(&Call<'_>, &Recipe<'_>) -> Result<Vec<JsValue>>;

/// What the caller wants back.
#[derive(Clone, Copy)]
pub(crate) enum Goal<'a> {
    /// A blueprint. If it `may_replace_scratch`, the caller could not know the right size of its scratch, and the plan
    /// allocates its own in place of one that is too short.
    Plan { may_replace_scratch: bool },
    /// The number of bytes of scratch.
    ScratchSize,
    /// A list of kernels.
    WarmUp(Search),
    /// Nothing, since the builder becomes a step of a sequence.
    Step(&'a dyn Steps),
}

/// A sequence that is being built. This is a trait so that the code of sequences stays in its own piece.
pub(crate) trait Steps {
    /// Returns the sequence's array of `size` bytes for which the object `memory` stands.
    fn temporary(&self, memory: &JsValue, size: u64) -> Array<u8>;

    /// Adds `operation` as the next step.
    fn add(
        &self,
        operation: &dyn Operation,
        label: Option<&str>,
        scratch: Option<Slice<'_>>,
    ) -> Result<()>;
}

impl Goal<'_> {
    pub(crate) const PLAN: Self = Self::Plan { may_replace_scratch: false };

    /// Returns the bytes of the temporary array that the operand `name` is. Outside a sequence it is a placeholder.
    pub(crate) fn temporary(self, name: &str, memory: &JsValue, size: u64) -> Result<Array<u8>> {
        match self {
            Self::Step(steps) => Ok(steps.temporary(memory, size)),
            Self::ScratchSize | Self::WarmUp(_) => Ok(Array::wrap(Slice::placeholder(size))),
            Self::Plan { .. } => Err(Refusal::of(
                name,
                "is a temporary array, which only the steps of a sequence can use: make it with `withCapacity`",
            )),
        }
    }
}

impl Request<'_> {
    /// Makes the slice of the option `scratch`, whose length is in bytes.
    pub(crate) fn scratch(&self) -> Result<Option<Slice<'_>>> {
        Ok(self.maybe(&self.common.scratch, &Element::bytes(1))?.map(|it| in_units_of(8, it)))
    }

    /// Answers the request with a builder.
    pub(crate) fn finish(&self, operation: &dyn Operation) -> Result<JsValue> {
        let Goal::Step(steps) = self.goal else { return self.finish_recipe(operation.recipe()) };
        steps
            .add(operation, self.common.label.as_deref(), self.scratch()?)
            .map(|()| JsValue::UNDEFINED)
    }

    /// Answers a request that is no step of a sequence.
    pub(crate) fn finish_recipe<'r>(&'r self, recipe: Recipe<'r>) -> Result<JsValue> {
        let mut recipe = recipe.labelled(self.common.label.as_deref());
        recipe.common.scratch = self.scratch()?;
        if let Goal::WarmUp(search) = self.goal {
            return search(self.call, &recipe).map(array);
        }
        let mut planner = recipe.planner()?;
        let needed = planner.scratch_size()?;
        let Goal::Plan { may_replace_scratch } = self.goal else { return Ok(number(needed)) };
        planner.end_layout(
            recipe.common.scratch.filter(|it| !may_replace_scratch || it.len() >= needed),
        )?;
        let blueprint = planner.blueprint(|variant| self.call.kernels.get(variant))?;
        Ok(to_js(&blueprint, &self.call.given.borrow()))
    }
}

pub(crate) static WARM_UP: Piece<Search> = Piece::new("load_warm_up");

/// Stands for the piece `warm_up`.
#[wasm_bindgen]
pub fn load_warm_up() {
    WARM_UP.fill(|call, recipe| {
        let found = RefCell::new(Vec::new());
        let collect = |mut planner: Planner<'_>| {
            planner.end_layout(recipe.common.scratch)?;
            let kernels = planner
                .blueprint(|variant| call.kernels.get(variant))?
                .launches
                .into_iter()
                .map(|it| it.kernel);
            let keep = |kernel| {
                let mut found = found.borrow_mut();
                found.iter().position(|it| Arc::ptr_eq(it, &kernel)).unwrap_or_else(|| {
                    found.push(kernel);
                    found.len() - 1
                })
            };
            Ok(kernels.map(keep).collect())
        };
        search_layouts(&call.context, recipe, &collect)?;
        Ok(found.take().iter().map(|kernel| kernel.pipeline.clone()).collect())
    });
}
