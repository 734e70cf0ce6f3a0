//! The piece for the sorts that few programs need: of 8- and 16-bit keys, of wide values, in segments, along an inner
//! axis, with indices of another kind, or of so many keys that they may take the sampled routes. The family of the
//! sorts has only the code of the plain ones.

use upsweep_kernels::Error;
use upsweep_kernels::internal::Planner;
use upsweep_radix_sort::internal::{LineSort, RunSort};
use wasm_bindgen::prelude::*;

use crate::operations;
use crate::piece::Piece;
use crate::refusal::Result;

static ANY_SORT: Piece<RunSort> = Piece::new("load_special_sort");

/// Stands for the piece `special_sort`.
#[wasm_bindgen]
pub fn load_special_sort() {
    // With the whole family in it, this piece is the larger of the two, and so the one that needs the other.
    operations::load_sort();
    ANY_SORT.fill(|planner, sort| planner.run(sort));
}

/// Lays out `sort`, or fails in a way that has JavaScript load this piece.
pub(crate) fn run(planner: &mut Planner<'_>, sort: LineSort) -> std::result::Result<(), Error> {
    match sort.as_plain(planner.profile()) {
        Some(plain) => planner.run(plain),
        None => ANY_SORT.get_in_layout()?(planner, sort),
    }
}

/// Fails if some options of `operation` need this piece, and it is not loaded.
pub(crate) fn check_loaded(operation: &str) -> Result<()> {
    match operation {
        "sort" | "argsort" | "sortRecords" => ANY_SORT.get().map(drop),
        _ => Ok(()),
    }
}
