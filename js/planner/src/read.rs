//! The copy with which `Upsweep.read` gets at a buffer that lacks `COPY_SRC` usage.

use upsweep_kernels::internal::{Planner, Recipe};
use wasm_bindgen::prelude::*;

use crate::goal::Goal;
use crate::operand::Operand;
use crate::piece::Piece;
use crate::refusal::Result;
use crate::request::{Call, Request};
use crate::table::Common;

type Copy = fn(&Call<'_>, JsValue, JsValue) -> Result<JsValue>;

pub(crate) static COPY: Piece<Copy> = Piece::new("load_read");

/// Stands for the piece `read`.
#[wasm_bindgen]
pub fn load_read() {
    COPY.fill(|call, source, target| {
        let (source, target) = (Operand::new("source", source)?, Operand::new("target", target)?);
        let request = Request::new(call, Common::NONE, Goal::PLAN);
        let (source, target) = (request.words(&source)?, request.words(&target)?);
        request.finish_recipe(Recipe::new(&call.context, |context| {
            let mut planner = Planner::new(context, "upsweep read");
            let from = planner.input("source", source, 4, source.len())?;
            let to = planner.output("target", target, 4, source.len())?;
            planner.copy(from, to).map(|()| planner)
        }))
    });
}
