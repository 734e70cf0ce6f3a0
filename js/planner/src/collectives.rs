//! Reads the options of `Upsweep.shader` into the builder of `upsweep-workgroup`. `js/src/collectives.ts` declares
//! them.

use upsweep_kernels::Context;
use upsweep_workgroup::{Collectives, Operator};
use wasm_bindgen::JsValue;

use crate::kernels::Source;
use crate::options::Options;
use crate::refusal::Result;

const KINDS: [&str; 7] = ["load", "store", "reduce", "scan", "rank", "sort", "histogram"];

/// Composes the caller's kernel with the collectives that `options` lists.
pub(crate) fn shader(context: &Context, options: &Options) -> Result<Source> {
    let mut collectives = Collectives::new(context, options.get("threads")?);
    if options.maybe("totalOrder")?.unwrap_or(false) {
        collectives = collectives.total_order();
    }
    for wanted in options.get::<Vec<JsValue>>("collectives")? {
        let wanted = Options::new("collectives", wanted)?;
        collectives = add(collectives, &wanted)?;
        wanted.refuse_unknown()?;
    }
    let kernel: String = options.get("kernel")?;
    options.refuse_unknown()?;
    Ok(Source(collectives.internal_composed(&kernel)?))
}

/// Adds to `all` the collective that the object `wanted` describes.
fn add(all: Collectives, wanted: &Options) -> Result<Collectives> {
    let kind = KINDS[wanted.position("kind", &KINDS)?];
    let text = |name| wanted.get::<String>(name);
    let (prefix, items) = (&text("prefix")?, wanted.get("items")?);
    let operator = || -> Result<_> {
        Ok(match wanted.has("identity") || wanted.has("combine") {
            true => Operator::new(&text("type")?, &text("identity")?, &text("combine")?),
            false => Operator::sum(&text("type")?),
        })
    };
    Ok(match kind {
        "load" => all.load(prefix, &text("type")?, items, &text("element")?),
        "store" => all.store(prefix, &text("type")?, items, &text("statement")?),
        "reduce" => all.reduce(prefix, operator()?, items),
        "scan" => all.scan(prefix, operator()?, items),
        "rank" => all.rank(prefix, wanted.get("bits")?, items),
        "sort" if wanted.has("valueType") => {
            all.sort_pairs(prefix, &text("type")?, &text("valueType")?, items)
        }
        "sort" => all.sort(prefix, &text("type")?, items),
        _ => all.histogram(prefix, wanted.get("bins")?, items),
    })
}
