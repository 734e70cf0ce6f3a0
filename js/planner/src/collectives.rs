//! Passes the options of `Upsweep.shader` to the builder of `upsweep-workgroup`.

use upsweep_kernels::Context;
use upsweep_workgroup::{Collectives, Operator};
use wasm_bindgen::prelude::*;

use crate::kernels::Source;
use crate::options::Options;
use crate::piece::Piece;
use crate::refusal::Result;
use crate::table::collectives::{Collective, ShaderOptions, TileOperator};

/// The function that composes a caller's kernel with the collectives that its options list.
pub(crate) static SHADER: Piece<fn(&Context, &Options) -> Result<Source>> =
    Piece::new("load_shader");

/// Stands for the piece `shader`.
#[wasm_bindgen]
pub fn load_shader() {
    SHADER.fill(shader);
}

fn shader(context: &Context, options: &Options) -> Result<Source> {
    let options: ShaderOptions = options.read_rest()?;
    let mut all = Collectives::new(context, options.threads);
    if options.totalOrder {
        all = all.total_order();
    }
    let all = options.collectives.iter().fold(all, |all, wanted| add(all, &wanted.0));
    Ok(Source(all.internal_composed(&options.kernel.text)?))
}

fn add(all: Collectives, wanted: &Collective) -> Collectives {
    let operator = |it: &TileOperator| match (&it.identity, &it.combine) {
        (Some(identity), Some(combine)) => Operator::new(&it.r#type, identity, combine),
        _ => Operator::sum(&it.r#type),
    };
    match wanted {
        Collective::Load(it) => all.load(&it.tile.prefix, &it.r#type, it.tile.items, &it.element),
        Collective::Store(it) => {
            all.store(&it.tile.prefix, &it.r#type, it.tile.items, &it.statement)
        }
        Collective::Reduce(it) => all.reduce(&it.tile.prefix, operator(it), it.tile.items),
        Collective::Scan(it) => all.scan(&it.tile.prefix, operator(it), it.tile.items),
        Collective::Rank(it) => all.rank(&it.tile.prefix, it.bits, it.tile.items),
        Collective::Sort(it) => match &it.valueType {
            Some(values) => all.sort_pairs(&it.tile.prefix, it.r#type.0, values, it.tile.items),
            None => all.sort(&it.tile.prefix, it.r#type.0, it.tile.items),
        },
        Collective::Histogram(it) => all.histogram(&it.tile.prefix, it.bins, it.tile.items),
    }
}
