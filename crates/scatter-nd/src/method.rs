//! Chooses the algorithm of a scatter or a gather, its [`Method`], and the kernels that carry it out.
//!
//! A scatter's method is chosen in three steps:
//!
//! 1. [`Method::of_scatter`] takes the cheapest method that gives the required result.
//! 2. [`Method::on_device`] replaces one that the device cannot run.
//! 3. [`Method::for_shapes`] replaces one that is slow for these shapes.

use upsweep_kernels::internal::shaders::Choice;
use upsweep_kernels::internal::shaders::core::target;
use upsweep_kernels::internal::shaders::scatter_nd::{self as wgsl, scatter_apply};
use upsweep_kernels::internal::{Profile, Variant};

use crate::element::{Format, Kind};
use crate::kernels::{COMBINING_SLOTS, THREADS, exact_sum_words, reading_indices, with_exact_sums};
use crate::options::Mode;
use crate::pass::{
    Locality, Pass, Tile, WIDE, Workload, reduction_choice, tiled, without_needless_sign,
};
use crate::shapes::Shapes;
use crate::tuning::ScatterTuning;
use crate::{Reduction, walk, wgpu};

/// The tiles of `combine.wgsl` get longer only when there is enough work for this many workgroups.
const FEWEST_WORKGROUPS: u32 = 64;
/// The most updates that a thread of `combine.wgsl` takes. lavapipe silently leaves all loops once a thread has run
/// 65,535 iterations.
const MOST_STEPS: u32 = 1024;

/// A way to move slices between the data and the updates or the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// Copies the row that each tuple picks to the output.
    Gather,
    /// Counts the tuples of each row, for a mean.
    Count,
    /// Adds the updates of a mean to exact sums in scratch, in any order.
    AddExactly,
    /// Sets the picked rows to the reduction's identity.
    Reset(Reduction),
    /// Applies the updates in any order, with atomics.
    Atomic(Reduction),
    /// Sorts the tuples by row, and stores only the last slice of each row.
    LastWins,
    /// Sorts the tuples by row, and applies each row's slices one after another. See `runs.wgsl`.
    Walk(Reduction),
    /// A `Walk` that may regroup the updates, and so reduces the pieces of a long run in parallel.
    FoldedWalk(Reduction),
}

impl Method {
    /// Returns the method for a scatter of `format` with these options. For a mean, it is the method of the sum.
    pub(crate) fn of_scatter(format: Format, reduction: Reduction, mode: Mode) -> Self {
        use Reduction::{Add, Mul};
        if reduction == Reduction::Mean && exact_sum_words(format).is_some() {
            return Self::AddExactly;
        }
        let reduction = kernel_reduction(format, reduction);
        // No atomic spans two words, so a 64-bit cell must be updated by a single thread, which takes a sort.
        let needs_owner = format.bits == 64;
        let is_float = format.kind == Kind::Float;
        match reduction {
            Reduction::None if mode != Mode::Unordered || needs_owner => Self::LastWins,
            Add | Mul if is_float && mode == Mode::Ordered => Self::Walk(reduction),
            Add | Mul if is_float && mode == Mode::Repeatable => Self::FoldedWalk(reduction),
            _ if needs_owner => Self::FoldedWalk(reduction),
            _ => Self::Atomic(reduction),
        }
    }

    /// Adapts the method to a device that cannot compile compare-exchange. Such a device sorts the tuples, so that
    /// a single thread updates each cell. Only plain stores of whole words can still go unsorted.
    pub(crate) fn on_device(self, profile: &Profile, format: Format) -> Self {
        match self {
            _ if profile.has_compare_exchange => self,
            Self::Atomic(Reduction::None) if format.bits == 32 => self,
            Self::Atomic(Reduction::None) => Self::LastWins,
            Self::Atomic(reduction) => Self::FoldedWalk(reduction),
            _ => self,
        }
    }

    /// Switches a large `f32` sum of wide rows to sorting if the device has no float atomics, because the sort
    /// costs less than a compare-exchange for every element.
    pub(crate) fn for_shapes(self, profile: &Profile, format: Format, shapes: &Shapes) -> Self {
        let sorts = cfg!(feature = "ordered")
            && (self, format) == (Self::Atomic(Reduction::Add), Format::of::<f32>())
            && !has_float_atomics(profile)
            && shapes.width >= WIDE
            && shapes.slices_len() >= profile.tuning::<ScatterTuning>().sorts_from;
        if sorts { Self::FoldedWalk(Reduction::Add) } else { self }
    }

    /// Whether the method only copies bits, so that the element type does not matter.
    pub(crate) fn only_copies(self) -> bool {
        matches!(self, Self::Gather | Self::LastWins | Self::Atomic(Reduction::None))
    }

    pub(crate) fn needs_sorting(self) -> bool {
        matches!(self, Self::LastWins | Self::Walk(_) | Self::FoldedWalk(_))
    }

    /// Whether the method needs scratch for the folded pieces of long runs.
    pub(crate) fn folds(self) -> bool {
        matches!(self, Self::FoldedWalk(_))
    }

    /// Whether the method's kernels can read the indices of elements themselves, so that `resolve.wgsl` need not run.
    pub(crate) fn can_read_indices(self) -> bool {
        matches!(self, Self::Gather | Self::Atomic(_))
    }

    /// Whether `bin.wgsl` may run first. Binning changes the order of the updates, and moves only whole words.
    pub(crate) fn can_bin(self, format: Format) -> bool {
        matches!(self, Self::Atomic(_)) && format.bits == 32
    }

    /// Returns the kernels that move `workload` by this method, in the order in which they run.
    pub(crate) fn passes(self, profile: &Profile, workload: Workload) -> Vec<Pass> {
        let Workload { format, tuples, .. } = workload;
        let pass = |(variant, tile)| {
            let variant = if workload.reads_indices { reading_indices(variant) } else { variant };
            Pass::new((variant, tile), tuples)
        };
        let with =
            |name, (variant, tile): (Variant, _)| pass((variant.specialize(name, true), tile));
        let store = || direct(workload, format, scatter_apply::STORE, format.owned_target());
        match self {
            Self::Gather => vec![with("UPS_GATHERS", store())],
            Self::LastWins => vec![with("UPS_LAST_WINS", store())],
            Self::Count => {
                vec![with(
                    "UPS_COUNTS",
                    atomic(profile, Reduction::Add, Workload { width: 1, ..workload }),
                )]
            }
            Self::AddExactly => {
                let tile = Tile { max_strip: WIDE, columns: 1, steps: 8 };
                let variant = tiled(wgsl::ADD_EXACTLY, "ups_add_exactly", format, tile);
                vec![pass((
                    with_exact_sums(variant, format).constant("UPS_ITEMS", tile.steps),
                    tile,
                ))]
            }
            Self::Reset(reduction) => {
                let tile = Tile { max_strip: THREADS, columns: 1, steps: 8 };
                let format = without_needless_sign(format, reduction);
                let variant = tiled(wgsl::RESET, "ups_reset", format, tile).choose(target::ATOMIC);
                vec![pass((variant.choose(reduction_choice(reduction)), tile))]
            }
            Self::Atomic(reduction) => vec![pass(atomic(profile, reduction, workload))],
            Self::Walk(reduction) => walk::passes(reduction, workload, false),
            Self::FoldedWalk(reduction) => walk::passes(reduction, workload, true),
        }
    }
}

/// Returns the reduction that the kernels perform for `reduction`. *Or* and *and* of `bool` are the maximum and the
/// minimum of bytes, and a mean starts as a sum.
pub(crate) fn kernel_reduction(format: Format, reduction: Reduction) -> Reduction {
    match (format.kind, reduction) {
        (Kind::Bool, Reduction::Add) => Reduction::Max,
        (Kind::Bool, Reduction::Mul) => Reduction::Min,
        (_, Reduction::Mean) => Reduction::Add,
        (_, other) => other,
    }
}

fn has_float_atomics(profile: &Profile) -> bool {
    profile.features.contains(wgpu::Features::SHADER_FLOAT32_ATOMIC)
}

/// Returns the kernel and the tile of [`Method::Atomic`]. Wide rows, and rows that few tuples can pick, go straight
/// to memory if the device has a native operation for the reduction. Everything else first combines duplicates in
/// `combine.wgsl`.
fn atomic(profile: &Profile, reduction: Reduction, workload: Workload) -> (Variant, Tile) {
    let format = without_needless_sign(workload.format, reduction);
    let adds_words = format == Format::WORD && reduction == Reduction::Add;
    let native = match reduction {
        _ if format.bits != 32 => None,
        Reduction::None => Some(scatter_apply::STORE),
        _ if adds_words => Some(scatter_apply::INTEGER_ADD),
        Reduction::Add if has_float_atomics(profile) => Some(scatter_apply::FLOAT_ADD),
        _ => None,
    };
    // `combine.wgsl` claims its slots by compare-exchange, so a device without that takes `direct.wgsl` too.
    let has_few_duplicates = workload.width >= WIDE || workload.locality == Locality::Spread;
    if let Some(apply) = native.filter(|_| has_few_duplicates || !profile.has_compare_exchange) {
        return direct(workload, format, apply, target::ATOMIC);
    }
    let tuning: ScatterTuning = profile.tuning();
    let steps_for = |workgroups| (workload.tuples * workload.width).div_ceil(THREADS * workgroups);
    let most_steps = match (workload.locality, native) {
        (Locality::Binned, _) if reduction == Reduction::None => tuning.binned_store_steps,
        (Locality::Binned, _) => tuning.binned_steps,
        (Locality::Spread, _) => tuning.spread_steps,
        (_, Some(_)) => tuning.atomic_steps,
        // Every workgroup changes every cell of a sum or a product, and all the changes to a word take turns.
        (Locality::Crowded, None) if matches!(reduction, Reduction::Add | Reduction::Mul) => {
            let workgroups = tuning.exchanges_per_word.div_ceil(32 / format.bits);
            steps_for(workgroups).clamp(tuning.exchange_steps, MOST_STEPS)
        }
        (_, None) => tuning.exchange_steps,
    };
    let steps = steps_for(FEWEST_WORKGROUPS);
    // A narrow tile holds more tuples than a wide one, and so more of the duplicates that it can combine.
    let tile = Tile { max_strip: WIDE, columns: 1, steps: steps.max(4).min(most_steps) };
    let variant = tiled(wgsl::COMBINE, "ups_combine_updates", format, tile)
        .choose(native.unwrap_or(scatter_apply::COMPARE_EXCHANGE))
        .choose(target::ATOMIC)
        .choose(reduction_choice(reduction))
        .constant("UPS_SLOT_BITS", COMBINING_SLOTS.ilog2())
        // An update that finds no slot is far more expensive if it must then contend by compare-exchange.
        .constant("UPS_PROBES", if native.is_some() { 1 } else { 4 })
        .specialize("UPS_ADDS_WORDS", adds_words);
    (variant, tile)
}

/// Returns the kernel and the tile of `direct.wgsl`. `target` is the file of `core/target` that binds the target.
fn direct(workload: Workload, format: Format, apply: Choice, target: Choice) -> (Variant, Tile) {
    // A kernel that also reads the indices is a tenth faster on an H100 with the shorter tile.
    let steps = if workload.reads_indices { 4 } else { 8 };
    let tile = Tile { max_strip: THREADS, columns: 1, steps };
    let variant =
        tiled(wgsl::DIRECT, "ups_move_directly", format, tile).choose(apply).choose(target);
    (variant.constant("UPS_ITEMS", tile.steps), tile)
}
