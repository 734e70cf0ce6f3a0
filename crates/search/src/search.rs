//! Lower and upper bounds: [`Searcher`], its builder [`Search`], and the job that decides whether to build a search
//! tree first. `shaders/search/bounds.wgsl` explains the algorithm.

use std::marker::PhantomData;

use upsweep_kernels::internal::shaders::search as wgsl;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{
    Arguments, Common, Job, Planner, Profile, Range, Variant, profile_of,
};
use upsweep_kernels::{Context, Count, Error, Operand, Slice, params, plan_methods};
use upsweep_radix_sort::Key;
use upsweep_radix_sort::internal::Order;

use crate::counts::Counts;
use crate::tuning::SearchTuning;

const THREADS: u32 = 256;
/// Building a tree reads across all the keys, which pays only if there is a probe for every so many keys.
const MOST_KEYS_PER_PROBE: u32 = 32;
/// With this many probes, the extra dispatch that builds a tree hardly adds to the time.
const MANY_PROBES: u32 = 1 << 20;

/// Finds where each of many values, the *probes*, belongs among sorted keys of type `K`.
#[derive(Clone, Debug)]
pub struct Searcher<K> {
    context: Context,
    key: PhantomData<fn(K)>,
}

impl<K: Key> Searcher<K> {
    /// Makes a searcher for a `&wgpu::Device`, a [`&Gpu`](crate::Gpu) or a [`Context`].
    ///
    /// # Errors
    /// Fails with [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let context = context.into();
        profile_of(&context).check()?;
        Ok(Self { context, key: PhantomData })
    }

    /// Writes to `places` a `u32` for each probe: the number of `keys` that order before the probe. The [crate's
    /// front page](crate) has an example.
    #[doc(alias = "searchsorted")]
    pub fn lower_bounds<'a>(
        &'a self,
        keys: impl Operand<'a, K>,
        probes: impl Operand<'a, K>,
        places: impl Operand<'a, u32>,
    ) -> Search<'a> {
        Search {
            context: &self.context,
            order: Order::of::<K>(),
            finds_upper: false,
            keys: keys.into_slice(),
            probes: probes.into_slice(),
            places: places.into_slice(),
            key_count: None,
            common: Common::default(),
        }
    }

    /// Writes to `places` a `u32` for each probe: the number of `keys` that order before the probe or equal it.
    ///
    /// ```
    /// use upsweep_search::{Error, Gpu, Searcher};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (keys, probes) = (gpu.upload(&[10u32, 20, 20, 30])?, gpu.upload(&[20u32, 5])?);
    /// let places = gpu.zeros::<u32>(2)?;
    /// gpu.run(&Searcher::<u32>::new(&gpu)?.upper_bounds(&keys, &probes, &places).plan()?);
    /// assert_eq!(gpu.read_blocking(&places)?, [3, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn upper_bounds<'a>(
        &'a self,
        keys: impl Operand<'a, K>,
        probes: impl Operand<'a, K>,
        places: impl Operand<'a, u32>,
    ) -> Search<'a> {
        Search { finds_upper: true, ..self.lower_bounds(keys, probes, places) }
    }
}

/// The builder of a search, from [`Searcher::lower_bounds`] or [`Searcher::upper_bounds`].
///
/// The keys must be in the order in which a sort with the same options leaves them. If they are not, each place is
/// some number from 0 to the count of keys. The probes may come in any order.
///
/// Scratch is at most a third of the size of the keys, where a 16-bit key counts as 4 bytes. Each array must fit
/// one binding.
#[derive(Clone, Debug)]
#[must_use]
pub struct Search<'a> {
    context: &'a Context,
    order: Order,
    finds_upper: bool,
    keys: Slice<'a>,
    probes: Slice<'a>,
    places: Slice<'a>,
    key_count: Option<Count<'a>>,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] Search<'a>);

impl<'a> Search<'a> {
    /// Takes the keys as sorted with the highest first.
    pub fn descending(self) -> Self {
        Self { order: self.order.descending(), ..self }
    }

    /// Takes floats in numeric order, which is the default: -0 equals +0, and every NaN is the highest key,
    /// whatever its sign.
    pub fn numeric(self) -> Self {
        Self { order: self.order.numeric(), ..self }
    }

    /// Takes floats in the order of [`f32::total_cmp`]: -0 comes before +0, and a NaN is the lowest or the
    /// highest key by its sign.
    pub fn total_order(self) -> Self {
        Self { order: self.order.total_order(), ..self }
    }

    /// Searches only the first `count` keys. The count is a number or a `u32` on the GPU, and is clamped to the
    /// length of `keys`.
    pub fn key_count(self, count: impl Into<Count<'a>>) -> Self {
        Self { key_count: Some(count.into()), ..self }
    }

    plan_methods! {
        /// The input here is the probes, and [`key_count`](Self::key_count) limits the keys. The places of the
        /// probes past the count are left as they are.
        'a, context
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep search");
        let probes = planner.count(self.common.count, "probes", &[self.probes])?;
        let keys = planner.count_called("key_count", self.key_count, "keys", &[self.keys])?;
        let size = self.order.format.bytes();
        let ranges = SearchParams {
            keys: planner.input("keys", self.keys, size, keys.limit.into())?,
            probes: planner.input("probes", self.probes, size, probes.limit.into())?,
            places: planner.output("places", self.places, 4, probes.limit.into())?,
            ..Default::default()
        };
        planner.set_count(&[ranges.places], probes);
        let (order, finds_upper) = (&self.order, self.finds_upper);
        planner.run(SearchJob { order, finds_upper, counts: Counts::new(probes, keys), ranges })?;
        Ok(planner)
    }
}

params! {
    /// The parameters of `bounds.wgsl`.
    struct SearchParams {
        keys: Range,
        probes: Range,
        places: Range,
        /// The search tree, as the search reads it.
        tree: Range,
        /// The memory of `tree` again, as the kernel that builds it writes it.
        new_tree: Range,
        /// The tree's levels above the keys, or 0 if there is no tree.
        levels: u32,
        /// The number of threads in the dispatch.
        stride: u32,
        /// The index in the tree of each level's first node. Level 0 is the keys, so its entry is unused.
        first_nodes: [u32; 16],
    }
}

/// Returns the kernel that builds the tree, and the kernel that searches.
pub(crate) fn kernels(order: &Order, finds_upper: bool, profile: &Profile) -> [Variant; 2] {
    let [build, find] = ["ups_build_search_tree", "ups_find_bounds"].map(|entry| {
        let variant =
            order.variant(wgsl::BOUNDS, entry).params::<Counts>().params::<SearchParams>();
        let fan_bits = profile.tuning::<SearchTuning>().search_fan_bits;
        variant
            .constant("UPS_THREADS", THREADS)
            .constant("UPS_BRANCH_BITS", fan_bits)
            .constant("UPS_MOST_KEYS_PER_PROBE", MOST_KEYS_PER_PROBE)
    });
    [build, find.specialize("UPS_FINDS_UPPER", finds_upper)]
}

/// A search with its operands checked.
struct SearchJob<'a> {
    order: &'a Order,
    finds_upper: bool,
    counts: Counts,
    ranges: SearchParams,
}

impl Job for SearchJob<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { order, finds_upper, counts, ranges: mut params } = self;
        let SearchTuning { search_fan_bits, search_tree_from, search_workgroups, .. } =
            planner.profile().tuning();
        let (probes, keys) = (counts.count.limit, counts.second_limit);
        let [build, find] = kernels(order, finds_upper, planner.profile());
        // A warm-up must compile the tree's kernel even if this size does not use it, because a plan with fewer
        // keys may have enough probes for a tree.
        planner.prepare(vec![build.clone()]);
        let is_on_gpu = counts.count.is_on_gpu() || counts.second_word != Range::NONE;
        let most_workgroups = if is_on_gpu { search_workgroups } else { u32::MAX };
        let dispatch = |planner: &mut Planner<'_>, variant, items: u32, params| {
            let workgroups = workgroups(items.into(), THREADS)?.min(most_workgroups);
            let params = SearchParams { stride: workgroups * THREADS, ..params };
            let arguments = Arguments::from(&order.ordinal_params()).with(&counts).with(&params);
            planner.dispatch(variant, workgroups, arguments)
        };
        // Comparing 64-bit floats as numbers takes many instructions. A tree holds keys that are already converted
        // to plain integers, so with many probes it pays even for a few keys.
        let has_costly_keys =
            order.is_numeric() && order.format.bits == 64 && probes >= MANY_PROBES;
        let tree_from =
            if has_costly_keys { 1 << search_fan_bits } else { search_tree_from.max(1) };
        if keys >= tree_from && probes >= keys / MOST_KEYS_PER_PROBE {
            params.levels = keys.ilog2() / search_fan_bits;
            let mut nodes = 0;
            for level in 1..=params.levels {
                params.first_nodes[level as usize] = nodes;
                // The search loads all the children of a node at once, so each level is padded to allow that even
                // just past its last node.
                nodes += ((keys >> (level * search_fan_bits)) + 1)
                    .next_multiple_of(1 << search_fan_bits);
            }
            params.tree = planner.scratch(u64::from(nodes) * u64::from(order.format.words()));
            params.new_tree = params.tree;
            dispatch(planner, build, keys >> search_fan_bits, params)?;
        }
        dispatch(planner, find, probes, params)
    }
}
