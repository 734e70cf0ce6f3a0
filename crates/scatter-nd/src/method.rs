//! The ways to move slices between the two tensors, and the kernel for each.

use upsweep_kernels::internal::shaders::File;
use upsweep_kernels::internal::shaders::core::target;
use upsweep_kernels::internal::shaders::scatter_nd::{self as wgsl, apply};
use upsweep_kernels::internal::{Profile, Variant};

use crate::element::{Format, Kind};
use crate::kernels::{THREADS, exact_sum_words, with_exact_sums};
use crate::options::Mode;
use crate::pass::{Load, Pass, Tile, WIDE, reduction_file, tiled, without_needless_sign};
use crate::shapes::Shapes;
use crate::tuning::ScatterTuning;
use crate::{Reduction, walk, wgpu};

/// Tiles grow only once there are this many.
const FEWEST_WORKGROUPS: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Gather,
    /// Adds 1 to its row's word for each tuple.
    Count,
    /// Adds the updates of a mean to exact sums that lie apart from the data, in any order.
    AddExactly,
    /// Sets the picked rows to the identity.
    Reset(Reduction),
    /// Applies updates in any order, by atomics.
    Atomic(Reduction),
    /// Stores the last slice of each sorted run.
    LastWins,
    /// Applies the slices of each sorted run one after another.
    Walk(Reduction),
    /// A walk in which the order is free, so that the pieces of a long run are folded side by side.
    FoldedWalk(Reduction),
}

impl Method {
    /// For a mean, the method of its sum.
    pub(crate) fn of_scatter(format: Format, reduction: Reduction, mode: Mode) -> Self {
        use Reduction::{Add, Mul};
        if reduction == Reduction::Mean && exact_sum_words(format).is_some() {
            return Self::AddExactly;
        }
        let reduction = elementary(format, reduction);
        // No atomic spans two words, so a 64-bit cell needs a single owner.
        let needs_owner = format.bits == 64;
        let rounds = format.kind == Kind::Float;
        match reduction {
            Reduction::None if mode != Mode::Unordered || needs_owner => Self::LastWins,
            Add | Mul if rounds && mode == Mode::Ordered => Self::Walk(reduction),
            Add | Mul if rounds && mode == Mode::Repeatable => Self::FoldedWalk(reduction),
            _ if needs_owner => Self::FoldedWalk(reduction),
            _ => Self::Atomic(reduction),
        }
    }

    /// A device that cannot build compare-exchange sorts the tuples, so that each cell has a single owner.
    /// Only whole words can still be stored as they come.
    pub(crate) fn on_device(self, profile: &Profile, format: Format) -> Self {
        match self {
            _ if profile.has_compare_exchange => self,
            Self::Atomic(Reduction::None) if format.bits == 32 => self,
            Self::Atomic(Reduction::None) => Self::LastWins,
            Self::Atomic(reduction) => Self::FoldedWalk(reduction),
            _ => self,
        }
    }

    /// Without float atomics, sorting many wide rows costs less than a compare-exchange for each cell.
    pub(crate) fn for_shapes(self, profile: &Profile, format: Format, shapes: &Shapes) -> Self {
        let sorts = cfg!(feature = "ordered")
            && (self, format) == (Self::Atomic(Reduction::Add), Format::of::<f32>())
            && !has_float_atomics(profile)
            && shapes.width >= WIDE
            && shapes.slices_len() >= profile.tuning::<ScatterTuning>().sorts_from;
        if sorts { Self::FoldedWalk(Reduction::Add) } else { self }
    }

    pub(crate) fn only_copies(self) -> bool {
        matches!(self, Self::Gather | Self::LastWins | Self::Atomic(Reduction::None))
    }

    pub(crate) fn needs_sorting(self) -> bool {
        matches!(self, Self::LastWins | Self::Walk(_) | Self::FoldedWalk(_))
    }

    pub(crate) fn folds(self) -> bool {
        matches!(self, Self::FoldedWalk(_))
    }

    pub(crate) fn can_bin(self, format: Format) -> bool {
        matches!(self, Self::Atomic(_)) && format.bits == 32
    }

    pub(crate) fn passes(self, profile: &Profile, load: Load) -> Vec<Pass> {
        let Load { format, tuples, .. } = load;
        let pass = |kernel| Pass::new(kernel, tuples);
        let with =
            |name, (variant, tile): (Variant, _)| pass((variant.specialize(name, true), tile));
        let store = || spread(format, apply::STORE, format.owned_target());
        match self {
            Self::Gather => vec![with("UPS_GATHERS", store())],
            Self::LastWins => vec![with("UPS_LAST_WINS", store())],
            Self::Count => {
                vec![with("UPS_COUNTS", atomic(profile, Reduction::Add, Load { width: 1, ..load }))]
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
                let variant = tiled(wgsl::RESET, "ups_reset", format, tile);
                vec![pass((variant.choose(reduction_file(reduction)), tile))]
            }
            Self::Atomic(reduction) => vec![pass(atomic(profile, reduction, load))],
            Self::Walk(reduction) => walk::passes(reduction, load, false),
            Self::FoldedWalk(reduction) => walk::passes(reduction, load, true),
        }
    }
}

/// What the kernels do for `reduction`.
pub(crate) fn elementary(format: Format, reduction: Reduction) -> Reduction {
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

fn atomic(profile: &Profile, reduction: Reduction, load: Load) -> (Variant, Tile) {
    let format = without_needless_sign(load.format, reduction);
    let adds_words = format == Format::WORD && reduction == Reduction::Add;
    let native = match reduction {
        _ if format.bits != 32 => None,
        Reduction::None => Some(apply::STORE),
        _ if adds_words => Some(apply::INTEGER_ADD),
        Reduction::Add if has_float_atomics(profile) => Some(apply::FLOAT_ADD),
        _ => None,
    };
    // The kernel that combines updates claims its slots by compare-exchange.
    if let Some(apply) = native.filter(|_| load.width >= WIDE || !profile.has_compare_exchange) {
        return spread(format, apply, target::ATOMIC);
    }
    let tuning: ScatterTuning = profile.tuning();
    let most_steps = match (load.is_binned, native) {
        (true, _) if reduction == Reduction::None => tuning.binned_store_steps,
        (true, _) => tuning.binned_steps,
        (false, Some(_)) => tuning.atomic_steps,
        (false, None) => tuning.exchange_steps,
    };
    let steps = (load.tuples * load.width).div_ceil(THREADS * FEWEST_WORKGROUPS);
    // A narrow tile has many tuples, and so many of the duplicates.
    let tile = Tile { max_strip: WIDE, columns: 1, steps: steps.max(4).min(most_steps) };
    let variant = tiled(wgsl::COMBINE, "ups_combine_updates", format, tile)
        .choose(native.unwrap_or(apply::EXCHANGE))
        .choose(target::ATOMIC)
        .choose(reduction_file(reduction))
        // A miss costs far more where it then contends by compare-exchange.
        .constant("UPS_PROBES", if native.is_some() { 1 } else { 4 })
        .specialize("UPS_ADDS_WORDS", adds_words);
    (variant, tile)
}

fn spread(format: Format, apply: File, target: File) -> (Variant, Tile) {
    let tile = Tile { max_strip: THREADS, columns: 1, steps: 8 };
    let variant = tiled(wgsl::SPREAD, "ups_spread", format, tile).choose(apply).choose(target);
    (variant.constant("UPS_ITEMS", tile.steps), tile)
}
