//! The local sort, for lines and segments that fit one workgroup. Its kernels are in `shaders/radix_sort/local`, where
//! `batch.wgsl` introduces the algorithm.

use upsweep_kernels::internal::shaders::File;
use upsweep_kernels::internal::shaders::radix_sort::local::{self as wgsl, local_lines};
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Job, Lines, Planner, Profile, Range, Shape, Variant};
use upsweep_kernels::{Error, params};

use crate::elements::{Elements, Layout, Sorting, scaled};
use crate::grid::Grid;
use crate::tuning::SortTuning;

/// The items of a thread for the shortest lines and segments, which would leave most of the usual number empty.
const FEW_ITEMS: u32 = 4;
/// The words in a memory sector of 32 bytes, and so the number of columns that are worth loading side by side.
const SECTOR_WORDS: u32 = 8;
/// The most threads in the team of a tiny segment. A workgroup sorts about this many batches at worst.
const TINY_TEAM: u32 = 16;
/// The number of workgroups that fills a large GPU. Segments are spread over this many before a workgroup gets more.
const ENOUGH_WORKGROUPS: u32 = 1024;

params! {
    struct LineParams {
        /// The threads that sort one line.
        team_threads: u32,
        /// The lines that one workgroup sorts.
        batch_lines: u32,
        /// How many neighbouring columns are loaded together. It divides `batch_lines`.
        side_by_side: u32,
    }
}

params! {
    struct SegmentParams {
        /// The list that `segments.wgsl` describes, and the most segments that it holds.
        listed: Range,
        list_capacity: u32,
        /// The longest segment that the first dispatch sorts.
        tiny_length: u32,
        /// The segments that one workgroup of the first dispatch looks at.
        segments_each: u32,
        /// The workgroups of the second dispatch, or zero in the first.
        list_workgroups: u32,
    }
}

/// Returns `first`, and the tiles that have its threads doubled as often as `largest` allows.
fn doublings(first: Shape, largest: Shape) -> impl Iterator<Item = Shape> {
    let first = within(first, largest);
    let doubled = (0..).map(move |times| Shape { threads: first.threads << times, ..first });
    doubled.take_while(move |it| it.threads <= largest.threads)
}

/// Returns the tiles for lines, the smallest first. There are at least two.
fn line_shapes(key_words: u32, profile: &Profile) -> Vec<Shape> {
    let SortTuning { sort_local: largest, local_narrow, .. } = profile.tuning();
    doublings(local_narrow, largest).chain([largest]).map(|it| scaled(it, key_words)).collect()
}

/// Returns the tiles of `few_rows.wgsl`, the smallest first. With longer rows, merge path is faster even for one.
fn few_rows_shapes(key_words: u32, profile: &Profile) -> impl Iterator<Item = Shape> {
    let SortTuning { sort_local, few_rows, .. } = profile.tuning();
    doublings(few_rows, sort_local).take(2).map(move |it| scaled(it, key_words))
}

/// Returns the tiles for the caller's tiny segments, and for their other short ones.
pub(crate) fn segment_shapes(key_words: u32, profile: &Profile) -> [Shape; 2] {
    let SortTuning { sort_local, tiny_segments, short_segments, .. } = profile.tuning();
    [tiny_segments, short_segments].map(|it| scaled(within(it, sort_local), key_words))
}

fn within(shape: Shape, largest: Shape) -> Shape {
    Shape { threads: shape.threads.min(largest.threads), items: shape.items.min(largest.items) }
}

/// Returns the tile for `lines`, or nothing if they are too long for the local sort.
pub(crate) fn line_shape(key_words: u32, lines: Lines, profile: &Profile) -> Option<Shape> {
    let shapes = line_shapes(key_words, profile);
    if lines.line_length <= FEW_ITEMS {
        let items = lines.line_length.max(2).next_power_of_two().min(shapes[0].items);
        return Some(Shape { threads: shapes[1].threads, items });
    }
    let lines_in = |it: &Shape| it.threads / lines.line_length.div_ceil(it.items);
    let holding = || shapes.iter().copied().filter(|it| lines_in(it) > 0);
    // A smaller workgroup waits less at its barriers. A larger one is taken if it loads enough columns side by side.
    let wanted = lines.inner.min(SECTOR_WORDS);
    let most = holding().map(|it| lines_in(&it).min(wanted).ilog2()).max()?;
    holding().find(|it| lines_in(it).ilog2() >= most)
}

fn variant(
    elements: Elements,
    (file, entry): (File, &'static str),
    shape: Shape,
    profile: &Profile,
) -> Variant {
    // The local sort keeps the rules for unchecked kernels without any subgroup operation. A team lies within its
    // workgroup, the merge path within the team's slots, and a merge of sorted runs only permutes the origins.
    elements
        .variant(file, entry, shape, profile)
        .specialize("UPS_PAYLOAD_WORDS", elements.value_words)
        .specialize("UPS_MAY_BE_IN_PLACE", true)
}

/// Whether the sorted keys alone do not give the result, because there are values or because unlike keys may tie.
fn needs_origins(elements: Elements) -> bool {
    !elements.is_keys_only || elements.is_numeric
}

fn few_rows_variant(elements: Elements, shape: Shape, profile: &Profile) -> Variant {
    variant(elements, (wgsl::FEW_ROWS, "ups_sort_few_rows"), shape, profile)
}

/// Returns the kernel that counts the batches of lines for an indirect dispatch, and the kernel that sorts them.
fn line_variants(
    elements: Elements,
    shape: Shape,
    has_inner: bool,
    profile: &Profile,
) -> [Variant; 2] {
    ["ups_count_batches", "ups_sort_lines"].map(|entry| {
        variant(elements, (wgsl::LINES, entry), shape, profile)
            .params::<Lines>()
            .params::<LineParams>()
            .choose(if has_inner { local_lines::COLUMNS } else { local_lines::ROWS })
            .specialize("UPS_HAS_INNER", has_inner)
            .specialize("UPS_NEEDS_ORIGINS", needs_origins(elements))
    })
}

fn segment_variant(elements: Elements, shape: Shape, profile: &Profile) -> Variant {
    variant(elements, (wgsl::SEGMENTS, "ups_sort_segments"), shape, profile)
        .params::<SegmentParams>()
        .specialize("UPS_NEEDS_ORIGINS", needs_origins(elements))
}

/// Returns the tile that takes a few live keys of a large capacity, and its kernel.
fn few_live_kernel(elements: Elements, profile: &Profile) -> (Shape, Variant) {
    let SortTuning { sort_local, few_live, .. } = profile.tuning();
    let shape = elements.scaled(within(few_live, sort_local));
    let variant = variant(elements, (wgsl::FEW_LIVE, "ups_sort_few_live"), shape, profile);
    (shape, variant.specialize("UPS_NEEDS_ORIGINS", needs_origins(elements)))
}

/// Returns every kernel with every tile, for the shader checks. The `kinds` of element take turns.
pub(crate) fn variants(kinds: [Elements; 4], profile: &Profile) -> Vec<Variant> {
    let key_words = kinds[0].key_words;
    let (lines, segments) = (line_shapes(key_words, profile), segment_shapes(key_words, profile));
    let mut variants = Vec::from_iter(kinds[..2].iter().map(|&it| few_live_kernel(it, profile).1));
    for turn in 0..lines.len().max(kinds.len()) {
        let (elements, shape) = (kinds[turn % kinds.len()], lines[turn % lines.len()]);
        variants.extend(line_variants(elements, shape, turn % 2 == 0, profile));
        variants.push(segment_variant(elements, segments[turn % 2], profile));
        let few_rows = few_rows_shapes(key_words, profile).take(1 + turn % 2).last();
        variants.extend(few_rows.map(|shape| few_rows_variant(elements, shape, profile)));
    }
    variants
}

/// Adds the local sort for the runs in which only a few keys of a large capacity are live, since a pass takes as long
/// for a few keys as for a full tile. Returns the sort that is left for Onesweep.
pub(crate) fn take_few_live(
    planner: &mut Planner<'_>,
    mut sorting: Sorting,
) -> Result<Sorting, Error> {
    let (elements, count, profile) = (sorting.elements, sorting.params.count, planner.profile());
    let is_large = count.limit >= profile.tuning::<SortTuning>().few_live_from;
    if is_large && count.is_on_gpu() && elements.layout == Layout::Whole {
        let (shape, variant) = few_live_kernel(elements, profile);
        sorting.params.short_length = shape.tile();
        planner.dispatch(variant, 1, sorting.arguments())?;
    }
    Ok(sorting)
}

/// Sorts lines that fit a tile of `shape`.
pub(crate) struct ShortLines {
    pub(crate) sorting: Sorting,
    pub(crate) lines: Lines,
    pub(crate) shape: Shape,
}

impl Job for ShortLines {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { mut sorting, lines, shape } = self;
        let (elements, length, profile) = (sorting.elements, lines.line_length, planner.profile());
        if lines.inner == 1
            && sorting.capacity() <= profile.tuning::<SortTuning>().few_rows_up_to
            && let Some(shape) =
                few_rows_shapes(elements.key_words, profile).find(|it| length <= it.tile())
        {
            let batches = workgroups(lines.outer.into(), shape.tile() / length)?;
            return planner.dispatch(
                few_rows_variant(elements, shape, profile),
                batches,
                sorting.arguments(),
            );
        }
        let team_threads = length.div_ceil(shape.items);
        let room = shape.threads / team_threads;
        let side_by_side = 1 << room.min(lines.inner).min(SECTOR_WORDS).ilog2();
        let batch_lines = room / side_by_side * side_by_side;
        let params = LineParams { team_threads, batch_lines, side_by_side };

        let batches = workgroups(lines.number().into(), batch_lines)?;
        let grid = Grid::new(planner, batches, sorting.params.count.is_on_gpu());
        sorting.params.grid = grid.words;
        let arguments = sorting.arguments().with(&lines).with(&params);
        let [count_batches, sort] = line_variants(elements, shape, lines.inner > 1, profile);
        if grid.is_indirect() {
            planner.dispatch(count_batches, 1, arguments.clone())?;
        }
        grid.dispatch(planner, sort, arguments)
    }
}

/// Sorts those of the caller's segments that have at most `short_length` elements.
pub(crate) struct ShortSegments(pub(crate) Sorting);

impl Job for ShortSegments {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let (Self(sorting), profile) = (self, planner.profile());
        let (segments, len) = (sorting.bounds.segments, sorting.capacity());
        let [mut tiny, short] = segment_shapes(sorting.elements.key_words, profile);
        if len / segments < FEW_ITEMS - 1 {
            // A warm-up does not vary the number of segments, and has to cover a later plan with fewer of them.
            planner.prepare(vec![segment_variant(sorting.elements, tiny, profile)]);
            tiny.items = tiny.items.min(FEW_ITEMS);
        }
        let tiny_length = (TINY_TEAM * tiny.items).min(sorting.params.short_length);
        let list_capacity = segments.min(len / (tiny_length + 1));
        let listed = planner.scratch(u64::from(list_capacity) + 1);
        planner.fill(listed.part(0, 4), [0; 2])?;

        let segments_each =
            (segments / ENOUGH_WORKGROUPS).clamp(tiny.threads / TINY_TEAM, tiny.threads);
        let params =
            SegmentParams { listed, list_capacity, tiny_length, segments_each, list_workgroups: 0 };
        planner.dispatch(
            segment_variant(sorting.elements, tiny, profile),
            workgroups(segments.into(), segments_each)?,
            sorting.arguments().with(&params),
        )?;

        // A workgroup's last batch is seldom full, so long inputs give each workgroup several batches.
        let list_workgroups = (len / short.tile() / 4)
            .max(ENOUGH_WORKGROUPS / 4)
            .clamp(list_capacity.div_ceil(short.threads), list_capacity);
        planner.dispatch(
            segment_variant(sorting.elements, short, profile),
            list_workgroups,
            sorting.arguments().with(&SegmentParams { list_workgroups, ..params }),
        )
    }
}
