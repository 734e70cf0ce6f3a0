//! Compiles kernels ahead of time: a builder's `warm_up`, and the pipeline cache that keeps them between runs of a
//! program.
//!
//! Which kernels a plan needs depends on its size and shape, in ways that only the primitive knows. Laying a plan
//! out is cheap, so a warm-up finds the kernels by search:
//!
//! 1. It lays the operation out at every power of two up to the length of the caller's slices. With an axis, it
//!    does so for each combination of a line length and a number of lines.
//! 2. Wherever two neighbouring sizes need different kernels, it bisects between them.
//! 3. It compiles all the kernels that it has met, in parallel.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::builder::Recipe;
use super::fill;
use super::lines::Axis;
use super::planner::Planner;
use crate::count::CountSource;
use crate::shader::Cached;
use crate::threads::lock;
use crate::{Context, Count, Error, Slice};

/// The values of `inner` to try for an axis. They stand for rows, for a few columns and for many columns.
const INNER_SIZES: [u64; 3] = [1, 2, 64];

/// A size and a shape that a warm-up lays out in place of the caller's.
#[derive(Clone, Copy, Debug)]
pub struct WarmUpCase {
    /// The number of elements.
    len: u64,
    /// The shape, if the caller's builder has an axis.
    pub axis: Option<Axis>,
}

impl WarmUpCase {
    /// Returns a count that limits the input to this size. The count is on the GPU if the caller's is, because that
    /// may change the kernels.
    pub fn count(self, callers: Option<Count<'_>>) -> Count<'_> {
        let on_gpu = callers.filter(|count| !matches!(count.source, CountSource::Fixed(_)));
        Count { most: self.len, ..on_gpu.unwrap_or(Count::fixed(self.len)) }
    }
}

/// A set of kernels, each identified by its address in the cache.
type Kernels = BTreeSet<usize>;

impl Recipe<'_> {
    /// Compiles every kernel that the operation needs at any size and shape within the caller's slices.
    pub fn warm_up(&self) -> Result<(), Error> {
        compile_ahead(self.context, |context| {
            kernels_of_every_layout(context, self.common.scratch, self)
        })
    }
}

/// Compiles the kernels that `find` returns for `context`. If a tuned kernel does not build, the portable path is
/// warmed up instead, as plans will take that.
pub(crate) fn compile_ahead(
    context: &Context,
    find: impl Fn(&Context) -> Result<Vec<Cached>, Error>,
) -> Result<(), Error> {
    let built = match find(context) {
        Ok(kernels) => match &context.warm_ups {
            Some(listed) => {
                lock(listed).extend(kernels.iter().map(|it| it.pipeline.variant.clone()));
                return Ok(());
            }
            None => context.cache().compile_all(&kernels, context.profile.is_web()),
        },
        Err(error) if error.is_in_shader() => Err(error),
        Err(wrong_argument) => return Err(wrong_argument),
    };
    match built {
        Err(_) if context.may_fall_back() => {
            compile_ahead(&Context::portable(context.device()), find)
        }
        built => built,
    }
}

/// Searches the sizes and shapes, and returns every kernel that one of them needs. None is compiled here.
pub(crate) fn kernels_of_every_layout(
    context: &Context,
    scratch: Option<Slice<'_>>,
    recipe: &Recipe<'_>,
) -> Result<Vec<Cached>, Error> {
    let found = RefCell::new(BTreeMap::new());
    // Each layout is taken as far as its blueprint, because its bindings decide whether a variant is widened.
    let collect = |mut planner: Planner<'_>| -> Result<Kernels, Error> {
        planner.end_layout(scratch)?;
        let keep = |kernel: Cached| {
            let address = Arc::as_ptr(&kernel).addr();
            found.borrow_mut().insert(address, kernel);
            address
        };
        Ok(planner.kernels()?.1.into_iter().map(keep).collect())
    };
    search_layouts(context, recipe, &collect)?;
    Ok(found.into_inner().into_values().collect())
}

/// Lays `recipe` out at each size and shape that may need other kernels, and has `collect` identify each layout's.
pub fn search_layouts(
    context: &Context,
    recipe: &Recipe<'_>,
    collect: &dyn Fn(Planner<'_>) -> Result<Kernels, Error>,
) -> Result<(), Error> {
    let (axis, shader_error) = (recipe.axis, OnceCell::new());
    let own = recipe.lay_out(context, None)?;
    let capacity = own.layout.counts.capacity.min(Planner::MAX_LEN);
    collect(own)?;
    // A shape that the other slices or options do not allow is one that no plan will have, so its error is ignored.
    // Only an error in a shader counts.
    let attempt =
        |len, axis| match recipe.lay_out(context, Some(WarmUpCase { len, axis })).and_then(collect)
        {
            Ok(kernels) => kernels,
            Err(error) => {
                if error.is_in_shader() {
                    shader_error.get_or_init(|| error);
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
        kernels_up_to(capacity, &|len| attempt(len, None));
    }
    for &inner in inner_sizes {
        kernels_up_to(capacity / inner, &|length| {
            let of_outer =
                |outer| attempt(outer * length * inner, Some(Axis::WarmUp([outer, length, inner])));
            kernels_up_to(capacity / inner / length, &of_outer)
        });
    }
    shader_error.into_inner().map_or(Ok(()), Err)
}

/// Returns the kernels of every size from 1 to `most`. Kernels change only at thresholds, so this tries the powers
/// of two, and bisects between two sizes only if their kernels differ.
fn kernels_up_to(most: u64, kernels_at: &dyn Fn(u64) -> Kernels) -> Kernels {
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

impl Context {
    /// Compiles every later kernel of this device through `cache`, whichever context asks for the kernel. Saving
    /// and loading the cache's data is up to you.
    ///
    /// # Errors
    /// Fails with [`Error::Device`] if the cache is invalid or belongs to another device.
    pub fn use_pipeline_cache(&self, cache: &wgpu::PipelineCache) -> Result<(), Error> {
        self.cache().use_pipeline_cache(cache, fill::variant(), self.profile.is_web())
    }
}
