//! Passes the steps of `sequence` to the Rust `Sequence`. Each step is read like a call of its own, by its own family's
//! piece, and hands its builder back through [`Steps`].

use std::cell::RefCell;

use upsweep_kernels::internal::{Planner, Recipe, element_of};
use upsweep_kernels::{Array, Context, Error, Operation, Overflow, Sequence, Slice};
use wasm_bindgen::JsValue;

use crate::blueprint::to_js;
use crate::element::Element;
use crate::goal::{Goal, Steps};
use crate::js::{array, number};
use crate::refusal::{Refusal, Result};
use crate::request::Request;
use crate::table::sequence::{FillWithZerosOptions, SequenceOptions};

/// A sequence, while its steps are added.
struct Building<'a> {
    request: &'a Request<'a>,
    /// The scratch that the steps share.
    scratch: Option<Slice<'a>>,
    sequence: RefCell<Sequence>,
    /// The object that stands for each of the sequence's arrays, and that array.
    temporaries: RefCell<Vec<(JsValue, Array<u8>)>>,
    /// The name of the operation of the step that is being read.
    operation: RefCell<String>,
    /// In a warm-up, the kernels of the steps so far.
    kernels: RefCell<Vec<JsValue>>,
}

/// A builder with the options that every operation has.
struct Step<'a> {
    operation: &'a dyn Operation,
    label: &'a str,
    scratch: Option<Slice<'a>>,
}

impl Operation for Step<'_> {
    fn recipe(&self) -> Recipe<'_> {
        let mut recipe = self.operation.recipe().labelled(Some(self.label));
        recipe.common.scratch = self.scratch;
        recipe
    }
}

impl Steps for Building<'_> {
    fn temporary(&self, memory: &JsValue, size: u64) -> Array<u8> {
        let mut all = self.temporaries.borrow_mut();
        let index = all.iter().position(|it| it.0 == *memory).unwrap_or_else(|| {
            all.push((memory.clone(), self.sequence.borrow_mut().array(size)));
            all.len() - 1
        });
        all[index].1.clone()
    }

    fn add(
        &self,
        operation: &dyn Operation,
        label: Option<&str>,
        scratch: Option<Slice<'_>>,
    ) -> Result<()> {
        let name = self.operation.borrow();
        let step = Step { operation, label: label.unwrap_or(&name), scratch };
        if let Goal::WarmUp(search) = self.request.goal {
            let step = Step { scratch: scratch.or(self.scratch), ..step };
            self.kernels.borrow_mut().extend(search(self.request.call, &step.recipe())?);
        }
        // `sequence` adds the step's number to this error, as to those in reading the step's options.
        self.sequence.borrow_mut().add(step).map(drop).map_err(|error| match error {
            Error::Step { error, .. } => Refusal::from(*error),
            other => other.into(),
        })
    }
}

pub(super) fn sequence(request: &Request<'_>, options: &SequenceOptions) -> Result<JsValue> {
    let (temporaries, operation, kernels) = Default::default();
    let (scratch, sequence) = (request.scratch()?, RefCell::new(Sequence::new(request.context)));
    let building = Building { request, scratch, sequence, temporaries, operation, kernels };
    for (number, (name, step)) in (0..).zip(&options.steps.0) {
        building.operation.replace(name.as_string().unwrap_or_default());
        let added = super::answer(request.call, name.clone(), step.clone(), Goal::Step(&building));
        added.map_err(|refusal| refusal.in_step(number, &building.operation.borrow()))?;
    }

    let mut sequence = building.sequence.into_inner();
    let needed = sequence.scratch_size()?;
    let may_replace_scratch = match request.goal {
        Goal::ScratchSize => return Ok(number(needed)),
        goal => matches!(goal, Goal::Plan { may_replace_scratch: true }),
    };
    if let Some(scratch) = scratch.filter(|it| !may_replace_scratch || it.len() >= needed) {
        sequence.scratch(scratch);
    }
    if let Some(label) = &request.common.label {
        sequence.label(label);
    }
    if let Some(status) = request.maybe_words(&options.status)? {
        let bits = 8 * size_of::<Overflow>() as u64;
        sequence.status(upsweep_kernels::internal::with_len(status, 32 * status.len() / bits));
    }
    let blueprint = sequence.internal_blueprint(|variant| request.call.kernels.get(variant))?;
    Ok(match request.goal {
        // The blueprint also has the kernels that keep the books between the steps.
        Goal::WarmUp(_) => array(
            blueprint
                .launches
                .iter()
                .map(|it| it.kernel.pipeline.clone())
                .chain(building.kernels.take()),
        ),
        _ => to_js(&blueprint, &request.call.given.borrow()),
    })
}

/// The builder of `fillWithZeros`.
struct Fill<'a>(&'a Context, Slice<'a>);

impl Operation for Fill<'_> {
    fn recipe(&self) -> Recipe<'_> {
        let Self(context, slice) = *self;
        Recipe::new(context, move |context| {
            Planner::of_zeros(context, slice, element_of(slice).map_or(1, |it| it.size))
        })
    }
}

pub(super) fn fill_with_zeros(
    request: &Request<'_>,
    options: &FillWithZerosOptions,
) -> Result<JsValue> {
    request.finish(&Fill(request.context, request.slice(&options.array, &Element::bytes(1))?))
}
