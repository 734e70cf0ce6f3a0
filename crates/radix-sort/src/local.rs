//! The local sort, for rows and segments that fit one workgroup. Its kernels are in `shaders/radix_sort/local`.

use upsweep_kernels::internal::shaders::radix_sort::local::{
    self as wgsl, batch_finder, local_batches,
};
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{self, Job, Planner, Profile, Range, Shape, Variant};
use upsweep_kernels::{Error, params};

use crate::elements::{Elements, Layout, Sorting};
use crate::grid::Grid;
use crate::tuning::SortTuning;

/// The smallest tile, for the shortest rows.
const NARROW: Shape = internal::shape(256, 4);
/// The number of size classes, which is enough for the largest possible tile of 1,024 threads with 32 items.
const CLASSES: u32 = 16;
/// The segments that one workgroup lists.
const LISTING: Shape = internal::shape(256, 8);

params! {
    /// The list of short segments, which `class_table.wgsl` describes.
    struct LocalParams {
        /// The class table, as the kernels that write it bind it.
        class_counters: Range,
        /// The same table, as the sort binds it to read it.
        class_table: Range,
        listed: Range,
        /// The dispatch sorts the size classes from this one up to `end_class`.
        first_class: u32,
        end_class: u32,
    }
}

/// Returns the smallest tile that holds `len` elements, or else the largest tile that there is.
pub(crate) fn shape(elements: Elements, len: u32, profile: &Profile) -> Shape {
    let widest = elements.scaled(profile.tuning::<SortTuning>().sort_local);
    let half = match widest.threads > NARROW.threads {
        true => Shape { threads: widest.threads / 2, ..widest },
        false => Shape { items: widest.items / 2, ..widest },
    };
    let holds = |it: &Shape| (len..widest.tile()).contains(&it.tile());
    [elements.scaled(NARROW), half].into_iter().find(holds).unwrap_or(widest)
}

/// Returns the kernel that counts the batches for an indirect dispatch, and the kernel that sorts them.
pub(crate) fn sorting_variants(
    elements: Elements,
    shape: Shape,
    profile: &Profile,
) -> [Variant; 2] {
    ["ups_count_batches", "ups_sort_local"].map(|entry| {
        let variant = elements
            .variant(wgsl::SORT, entry, shape, profile)
            .params::<LocalParams>()
            .specialize("UPS_PAYLOAD_WORDS", elements.value_words)
            .specialize("UPS_MAY_BE_IN_PLACE", true);
        if elements.layout != Layout::Marked {
            return variant.choose(local_batches::ROWS);
        }
        let tile_bytes = 4 * shape.tile() * elements.key_words;
        let has_room = tile_bytes < profile.limits.max_compute_workgroup_storage_size;
        variant
            .choose(local_batches::LISTED)
            .choose(if has_room { batch_finder::LEADER } else { batch_finder::EACH_THREAD })
            .constant("UPS_CLASSES", CLASSES)
    })
}

/// Returns the three kernels that list the short segments, in the order in which they run.
pub(crate) fn listing_variants() -> [Variant; 3] {
    ["ups_clear_classes", "ups_count_classes", "ups_list_classes"].map(|entry| {
        Sorting::with_params(Variant::new(wgsl::LIST_SEGMENTS, entry))
            .params::<LocalParams>()
            .shape(LISTING)
            .constant("UPS_CLASSES", CLASSES)
    })
}

/// Sorts rows that fit a tile of `shape`.
pub(crate) struct ShortRows {
    pub(crate) sorting: Sorting,
    pub(crate) shape: Shape,
}

impl Job for ShortRows {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { sorting, shape } = self;
        let row_length = sorting.params.row_length;
        let batches =
            workgroups(sorting.capacity().into(), shape.tile() / row_length * row_length)?;
        sort_batches(planner, sorting, LocalParams::default(), shape, batches)
    }
}

/// Sorts those of the caller's segments that have at most `short_length` elements. It lists them by size class, and
/// then takes one dispatch for each size of tile.
pub(crate) struct ShortSegments(pub(crate) Sorting);

impl Job for ShortSegments {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let (Self(sorting), profile) = (self, planner.profile());
        let segments = sorting.bounds.segments;
        let listed = planner.scratch(segments.into());
        let table = planner.private((2 * CLASSES + 1).into());
        let mut params =
            LocalParams { class_counters: table, class_table: table, listed, ..Default::default() };
        let listers = workgroups(segments.into(), LISTING.tile())?;
        for (variant, workgroups) in listing_variants().into_iter().zip([1, listers, listers]) {
            planner.dispatch(variant, workgroups, sorting.arguments().with(&params))?;
        }

        let classes = 0..=sorting.params.short_length.next_power_of_two().ilog2();
        let shapes: Vec<_> =
            classes.map(|class| shape(sorting.elements, 1 << class, profile)).collect();
        for alike in shapes.chunk_by(|a, b| a.tile() == b.tile()) {
            let (shape, classes) = (alike[0], alike.len() as u32);
            params.first_class = params.end_class;
            params.end_class += classes;
            // A segment fills more than half of its slots, and each class may end in a partial batch.
            let least_in_full_batch = (1u32 << shape.tile().ilog2()).div_ceil(2);
            let batches = sorting.capacity() / least_in_full_batch + classes;
            sort_batches(planner, sorting, params, shape, batches.min(segments))?;
        }
        Ok(())
    }
}

/// Dispatches the sort for at most `most` batches.
fn sort_batches(
    planner: &mut Planner<'_>,
    mut sorting: Sorting,
    params: LocalParams,
    shape: Shape,
    most: u32,
) -> Result<(), Error> {
    let may_be_fewer =
        sorting.params.count.is_on_gpu() || sorting.elements.layout == Layout::Marked;
    let grid = Grid::new(planner, most, may_be_fewer);
    sorting.params.grid = grid.words;
    let [count_batches, sort] = sorting_variants(sorting.elements, shape, planner.profile());
    if grid.is_indirect() {
        planner.dispatch(count_batches, 1, sorting.arguments().with(&params))?;
    }
    grid.dispatch(planner, sort, sorting.arguments().with(&params))
}
