//! Finds and compiles the kernels of every size and shape, by laying the operation out at many of them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Axis, Planner};
use crate::operand::CountSource;
use crate::shader::{Variant, lock};
use crate::{Context, Count, Error, Slice};

/// An axis is the last, has few columns, or has many.
const INNER_SIZES: [u64; 3] = [1, 2, 64];

/// A size and a shape to lay out in place of the caller's.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Trial {
    len: u64,
    pub axis: Option<Axis>,
}

impl Trial {
    /// A count that makes this size, and is on the GPU if the caller's is.
    pub fn count(self, callers: Option<Count<'_>>) -> Count<'_> {
        match callers {
            Some(Count(CountSource::Gpu(word, _))) => Count(CountSource::Gpu(word, self.len)),
            _ => Count::fixed(self.len),
        }
    }
}

type LayOut<'a> = &'a dyn Fn(&Context, Option<Trial>) -> Result<Planner<'_>, Error>;

/// Some variants, by the numbers that they got when they were first met.
type Kernels = BTreeSet<usize>;

/// Without a trial, `lay_out` takes the caller's own size and `axis`.
pub fn warm_up(
    context: &Context,
    scratch: Option<Slice<'_>>,
    axis: Option<Axis>,
    lay_out: LayOut<'_>,
) -> Result<(), Error> {
    let layouts = distinct_layouts(context, scratch, axis, lay_out)?;
    if let Some(listed) = &context.warm_ups {
        lock(listed).extend(layouts.iter().flat_map(Planner::variants).cloned());
        return Ok(());
    }
    let (cache, variants) = (context.cache(), layouts.iter().flat_map(Planner::variants));
    cache.read_all(variants.clone());
    let mut kernels = variants.map(|it| cache.kernel(it)).collect::<Result<Vec<_>, _>>();
    if let Ok(kernels) = &mut kernels {
        // Binding takes others where a buffer is both read and written.
        for layout in &layouts {
            let launches = layout.blueprint(|variant| cache.kernel(variant))?.launches;
            kernels.extend(launches.into_iter().map(|launch| launch.kernel));
        }
    }
    match kernels.and_then(|it| cache.compile_all(it.iter(), context.profile.is_web())) {
        Err(_) if context.may_fall_back() => {
            warm_up(&Context::portable(context.device()), scratch, axis, lay_out)
        }
        built => built,
    }
}

/// One for each set of kernels that some size and shape takes.
fn distinct_layouts<'a>(
    context: &'a Context,
    scratch: Option<Slice<'_>>,
    axis: Option<Axis>,
    lay_out: LayOut<'_>,
) -> Result<Vec<Planner<'a>>, Error> {
    let settled = |trial| {
        let mut planner = lay_out(context, trial)?;
        planner.settle(scratch).map(|()| planner)
    };
    let (numbers, layouts) =
        (RefCell::new(HashMap::<Variant, _>::new()), RefCell::new(BTreeMap::new()));
    let note = |planner: Planner<'a>| {
        let numbers = &mut *numbers.borrow_mut();
        let number = |variant: &Variant| {
            let next = numbers.len();
            numbers
                .get(variant)
                .copied()
                .unwrap_or_else(|| *numbers.entry(variant.clone()).or_insert(next))
        };
        let kernels: Kernels = planner.variants().map(number).collect();
        layouts.borrow_mut().entry(kernels.clone()).or_insert(planner);
        kernels
    };
    let own = settled(None)?;
    let capacity = own.capacity.min(Planner::MAX_LEN);
    note(own);
    // A shape that the other slices or options do not allow is one that no plan will have.
    let attempt = |len, axis| settled(Some(Trial { len, axis })).map(note).unwrap_or_default();
    let inner_sizes = match axis {
        None => &[],
        Some(Axis::Rows(_)) => &INNER_SIZES[..1],
        Some(_) => &INNER_SIZES[..],
    };
    if axis.is_none() {
        attempt(0, None);
        sweep(capacity, &|len| attempt(len, None));
    }
    for &inner in inner_sizes {
        sweep(capacity / inner, &|length| {
            let of_outer =
                |outer| attempt(outer * length * inner, Some(Axis::Trial([outer, length, inner])));
            sweep(capacity / inner / length, &of_outer)
        });
    }
    Ok(layouts.into_inner().into_values().collect())
}

/// The kernels of every size from 1 to `most`. They change only at thresholds, so it tries the powers of two, and
/// looks between two sizes only if their kernels differ.
fn sweep(most: u64, kernels_at: &dyn Fn(u64) -> Kernels) -> Kernels {
    if most == 0 {
        return Kernels::new();
    }
    let powers = (0..u64::BITS).map(|power| 1 << power).take_while(|&size| size < most);
    let mut sizes: Vec<_> = powers.chain([most]).map(|it| (it, kernels_at(it))).collect();
    let mut at = 0;
    while let [(low, below), (high, above), ..] = &sizes[at..] {
        if below == above || high - low <= 1 {
            at += 1;
        } else {
            let middle = low.midpoint(*high);
            sizes.insert(at + 1, (middle, kernels_at(middle)));
        }
    }
    sizes.into_iter().flat_map(|it| it.1).collect()
}
