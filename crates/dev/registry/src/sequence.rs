//! A whole job as a sequence, beside the same job as plans that are recorded by hand in one pass.

use upsweep_kernels::internal::one_after_another;
use upsweep_kernels::{Array, Error, Sequence};
use upsweep_radix_sort::Sorter;
use upsweep_scan::{Compactor, Filter};
use upsweep_transform::Transformer;

use crate::Case;
use crate::Operand::{Input, Output};
use crate::inputs::random_words;
use crate::workload::{Planned, Setup, Size, Workload};

pub(crate) fn cases() -> Vec<Case> {
    vec![
        Case::new("transform_select_sort", |size| job(size, as_sequence)).timed(&[16, 20, 24], &[]),
        Case::new("transform_select_sort_by_hand", |size| job(size, by_hand))
            .timed(&[16, 20, 24], &[]),
    ]
}

/// Multiplies each word by three, keeps the odd products, and sorts them.
fn job(size: Size, plan: fn(&Setup<'_>) -> Result<Planned, Error>) -> Workload {
    let input = random_words(size.len);
    let products = input.iter().map(|word| word.wrapping_mul(3));
    let mut kept = Vec::from_iter(products.filter(|word| word % 2 == 1));
    kept.sort_unstable();
    let count = Output(vec![kept.len() as u32]);
    Workload::new("transform", vec![Input(input), size.output(kept, 1), count], plan)
}

type Primitives = (Transformer<u32, u32>, Filter<u32>, Sorter<u32>);

fn primitives(on: &Setup<'_>) -> Result<Primitives, Error> {
    Ok((
        Transformer::new(on.context, "fn transform(x: u32) -> u32 { return 3u * x; }")?,
        Compactor::with_predicate(
            on.context,
            "fn predicate(x: u32) -> bool { return x % 2u == 1u; }",
        )?,
        Sorter::new(on.context)?,
    ))
}

fn as_sequence(on: &Setup<'_>) -> Result<Planned, Error> {
    let (triple, odd, sorter) = primitives(on)?;
    let (input, output) =
        (Array::wrap(on.words[0]), Array::wrap(on.words[1]).with_count(on.words[2])?);
    let mut job = Sequence::new(on.context);
    let products = job.array(input.len());
    job.add(triple.transform(&input, &products))?;
    job.add(odd.select(&products, &output, None))?;
    job.add(sorter.keys(&output))?;
    Ok(Planned { plan: job.plan()?, scratch_bytes: job.memory_size()? })
}

fn by_hand(on: &Setup<'_>) -> Result<Planned, Error> {
    let (triple, odd, sorter) = primitives(on)?;
    let [input, output, count] = [0, 1, 2].map(|operand| on.words[operand]);
    let products = Array::<u32>::zeros(on.context, input.len())?;
    let (select, sort) =
        (odd.select(products.slice(), output, count), sorter.keys(output).count(count));
    let plans =
        vec![triple.transform(input, products.slice()).plan()?, select.plan()?, sort.plan()?];
    let scratch_bytes = 4 * input.len() + select.scratch_size()? + sort.scratch_size()?;
    Ok(Planned { plan: one_after_another(plans).expect("there are three"), scratch_bytes })
}
