//! Finds and compiles the kernels of every size and shape, by laying the operation out at many of them.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Axis, Planner};
use crate::operand::CountSource;
use crate::shader::{Cached, lock};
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

/// Some kernels, by their addresses.
type Kernels = BTreeSet<usize>;

/// Without a trial, `lay_out` takes the caller's own size and `axis`.
pub fn warm_up(
    context: &Context,
    scratch: Option<Slice<'_>>,
    axis: Option<Axis>,
    lay_out: LayOut<'_>,
) -> Result<(), Error> {
    let built = match of_every_layout(context, scratch, axis, lay_out) {
        Ok(kernels) => match &context.warm_ups {
            Some(listed) => {
                lock(listed).extend(kernels.iter().map(|it| it.pipeline.variant.clone()));
                return Ok(());
            }
            None => context.cache().compile_all(&kernels, context.profile.is_web()),
        },
        Err(unread @ Error::Shader { .. }) => Err(unread),
        Err(wrong_argument) => return Err(wrong_argument),
    };
    match built {
        Err(_) if context.may_fall_back() => {
            warm_up(&Context::portable(context.device()), scratch, axis, lay_out)
        }
        built => built,
    }
}

fn of_every_layout(
    context: &Context,
    scratch: Option<Slice<'_>>,
    axis: Option<Axis>,
    lay_out: LayOut<'_>,
) -> Result<Vec<Cached>, Error> {
    let (found, unread) = (RefCell::new(BTreeMap::new()), OnceCell::new());
    // Down to its bindings, since those decide which form of a variant it takes.
    let note = |mut planner: Planner<'_>| -> Result<Kernels, Error> {
        planner.settle(scratch)?;
        let keep = |kernel: Cached| {
            let address = Arc::as_ptr(&kernel).addr();
            found.borrow_mut().insert(address, kernel);
            address
        };
        Ok(planner.kernels()?.1.into_iter().map(keep).collect())
    };
    let own = lay_out(context, None)?;
    let capacity = own.capacity.min(Planner::MAX_LEN);
    note(own)?;
    // A shape that the other slices or options do not allow is one that no plan will have.
    let attempt = |len, axis| match lay_out(context, Some(Trial { len, axis })).and_then(note) {
        Ok(kernels) => kernels,
        Err(error) => {
            if matches!(error, Error::Shader { .. }) {
                unread.get_or_init(|| error);
            }
            Kernels::new()
        }
    };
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
    unread.into_inner().map_or(Ok(found.into_inner().into_values().collect()), Err)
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
