//! Lower and upper bounds.

use std::marker::PhantomData;

use upsweep_kernels::internal::shaders::search as wgsl;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{
    Arguments, Common, Job, Planner, Profile, Range, Variant, profile_of,
};
use upsweep_kernels::{Context, Count, Error, Slice, params, plan_methods};
use upsweep_radix_sort::Key;
use upsweep_radix_sort::internal::Order;

use crate::counts::Counts;
use crate::tuning::SearchTuning;

const THREADS: u32 = 256;
/// Planting a tree reads all the keys, which fewer probes do not repay.
const MOST_KEYS_PER_PROBE: u32 = 32;
/// With this many probes, the dispatch that builds a tree hardly counts.
const MANY_PROBES: u32 = 1 << 20;

/// Finds the places of probes among sorted keys of type `K`.
#[derive(Clone, Debug)]
pub struct Searcher<K> {
    context: Context,
    key: PhantomData<fn(K)>,
}

impl<K: Key> Searcher<K> {
    /// A searcher on a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let context = context.into();
        profile_of(&context).check()?;
        Ok(Self { context, key: PhantomData })
    }

    /// Writes to `places`, as a `u32` for each probe, how many of the `keys` order before it. The crate's
    /// front page has an example.
    #[doc(alias = "searchsorted")]
    pub fn lower_bounds<'a>(
        &'a self,
        keys: Slice<'a>,
        probes: Slice<'a>,
        places: Slice<'a>,
    ) -> Search<'a> {
        Search {
            context: &self.context,
            order: Order::of::<K>(),
            finds_upper: false,
            keys,
            probes,
            places,
            key_count: None,
            common: Common::default(),
        }
    }

    /// The same, but the keys that equal a probe count too.
    ///
    /// ```
    /// assert_eq!(upsweep_search::blocking::upper_bounds(&[10, 20, 20, 30], &[20, 5])?, [3, 0]);
    /// # Ok::<(), upsweep_search::Error>(())
    /// ```
    pub fn upper_bounds<'a>(
        &'a self,
        keys: Slice<'a>,
        probes: Slice<'a>,
        places: Slice<'a>,
    ) -> Search<'a> {
        Search { finds_upper: true, ..self.lower_bounds(keys, probes, places) }
    }
}

/// A search being described; see [`Searcher`].
///
/// The keys are as a sort with the same options leaves them. If they are not, each place is some number
/// up to their count. The probes come in any order, and [`count`](Self::count) counts them. Scratch is at
/// most a third of the keys, taken as whole words. Each array must fit one binding.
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

impl<'a> Search<'a> {
    /// For keys that have the highest first.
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

    /// Searches only the first `count` keys.
    pub fn key_count(self, count: impl Into<Count<'a>>) -> Self {
        Self { key_count: Some(count.into()), ..self }
    }

    plan_methods!('a, context);

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep search");
        let probes = planner.count(self.common.count, "probes", self.probes.len())?;
        let keys = planner.count_called("key_count", self.key_count, "keys", self.keys.len())?;
        let size = self.order.format.bytes();
        let ranges = SearchParams {
            keys: planner.input("keys", self.keys, size, keys.limit.into())?,
            probes: planner.input("probes", self.probes, size, probes.limit.into())?,
            places: planner.output("places", self.places, 4, probes.limit.into())?,
            ..Default::default()
        };
        let (order, finds_upper) = (&self.order, self.finds_upper);
        planner.run(SearchJob { order, finds_upper, counts: Counts::new(probes, keys), ranges })?;
        Ok(planner)
    }
}

params! {
    struct SearchParams {
        keys: Range,
        probes: Range,
        places: Range,
        /// It is read by the first name, and written by the second.
        tree: Range,
        new_tree: Range,
        levels: u32,
        first_nodes: [u32; 16],
    }
}

/// The one that plants the tree, and the one that searches.
pub(crate) fn kernels(order: &Order, finds_upper: bool, profile: &Profile) -> [Variant; 2] {
    let [plant, find] = ["ups_plant_tree", "ups_find_bounds"].map(|entry| {
        let variant =
            order.variant(wgsl::BOUNDS, entry).params::<Counts>().params::<SearchParams>();
        let fan_bits = profile.tuning::<SearchTuning>().search_fan_bits;
        variant.constant("UPS_THREADS", THREADS).constant("UPS_BRANCH_BITS", fan_bits)
    });
    [plant, find.specialize("UPS_FINDS_UPPER", finds_upper)]
}

struct SearchJob<'a> {
    order: &'a Order,
    finds_upper: bool,
    counts: Counts,
    ranges: SearchParams,
}

impl Job for SearchJob<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { order, finds_upper, counts, ranges: mut params } = self;
        let SearchTuning { search_fan_bits, search_tree_from, .. } = planner.profile().tuning();
        let (probes, keys) = (counts.count.limit, counts.second_limit);
        let [plant, find] = kernels(order, finds_upper, planner.profile());
        // Fewer keys may have enough probes for a tree.
        planner.prepare(vec![plant.clone()]);
        let arguments =
            |params| Arguments::from(&order.ordinal_params()).with(&counts).with(&params);
        // A tree holds comparands, so it also spares each step the work of comparing 64-bit floats as numbers.
        let is_costly = order.is_numeric() && order.format.bits == 64 && probes >= MANY_PROBES;
        let tree_from = if is_costly { 1 << search_fan_bits } else { search_tree_from.max(1) };
        if keys >= tree_from && probes >= keys / MOST_KEYS_PER_PROBE {
            params.levels = keys.ilog2() / search_fan_bits;
            let mut nodes = 0;
            for level in 1..=params.levels {
                params.first_nodes[level as usize] = nodes;
                nodes += ((keys >> (level * search_fan_bits)) + 1)
                    .next_multiple_of(1 << search_fan_bits);
            }
            params.tree = planner.scratch(u64::from(nodes) * u64::from(order.format.words()));
            params.new_tree = params.tree;
            let planters = workgroups((keys >> search_fan_bits).into(), THREADS)?;
            planner.dispatch(plant, planters, arguments(params))?;
        }
        planner.dispatch(find, workgroups(probes.into(), THREADS)?, arguments(params))
    }
}
