//! Describes the scan kernels, for planning and for validation alike.

use std::sync::Arc;

use upsweep_kernels::internal::shaders::{common, scan};
use upsweep_kernels::internal::{Profile, Shape, Tuning, UserOperator, Variant};
use upsweep_kernels::{Path, params};

use crate::operator::{Op, Operator, numbers};

/// The widest value, which is as much as the parameters can hold for an initial value.
pub(crate) const MAX_WORDS: usize = 32;

pub(crate) const COLUMNS: Shape = Shape { threads: 256, items: 4 };

params! {
    /// Documented in `scan/params.wgsl`.
    pub(crate) struct ScanParams {
        count_at: u32,
        count_limit: u32,
        first: u32,
        input_at: u32,
        output_at: u32,
        extra_at: u32,
        partials_at: u32,
        total_at: u32,
        total_words: u32,
        has_initial: u32,
        output_len: u32,
        length: u32,
        inner: u32,
        chunk: u32,
        chunks: u32,
        initial: [u32; MAX_WORDS],
        divisor: [u32; 3],
        zero: u32,
    }
}

/// How items are made from the input, and what is done with the results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Io {
    Values,
    Heads,
    Rows,
    /// The totals of the tiles of a segmented scan.
    SegmentTotals,
    /// With no words, it keeps the indices.
    Select {
        words: u32,
    },
    Runs {
        words: u32,
    },
    RunNumbers {
        words: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entry {
    ReduceTiles,
    ScanTiles,
    SinglePass,
    ReduceColumns,
    ScanColumns,
}

/// What a scan computes, whichever kernels it takes.
#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    pub(crate) operator: Operator,
    pub(crate) io: Io,
    pub(crate) inclusive: bool,
    pub(crate) reverse: bool,
    pub(crate) in_place: bool,
    pub(crate) has_initial: bool,
}

impl Kernel {
    pub(crate) fn new(operator: Operator, io: Io) -> Self {
        Self { operator, io, inclusive: false, reverse: false, in_place: false, has_initial: false }
    }

    /// The scan that turns this one's partial totals into seeds.
    pub(crate) fn of_partials(&self) -> Self {
        let io = if self.is_segmented() { Io::SegmentTotals } else { Io::Values };
        Self { io, inclusive: false, in_place: true, ..self.clone() }
    }

    pub(crate) fn compacts(&self) -> bool {
        matches!(self.io, Io::Select { .. } | Io::Runs { .. } | Io::RunNumbers { .. })
    }

    fn is_segmented(&self) -> bool {
        matches!(self.io, Io::Heads | Io::Rows | Io::SegmentTotals)
    }

    pub(crate) fn item_words(&self) -> u32 {
        self.operator.words() + u32::from(self.is_segmented())
    }

    /// Words in an element of the input.
    pub(crate) fn stored_words(&self) -> u32 {
        match self.io {
            Io::Values | Io::SegmentTotals => self.item_words(),
            Io::Heads | Io::Rows => self.operator.words(),
            Io::Select { words } | Io::Runs { words } | Io::RunNumbers { words } => words,
        }
    }

    /// Nodes get 32-byte sectors of their own, so that polling one does not slow its neighbour.
    pub(crate) fn node_words(&self) -> u32 {
        (2 * self.item_words()).next_multiple_of(8)
    }

    pub(crate) fn shape(&self, profile: &Profile) -> Shape {
        let (round, rounds) = self.rounds(profile);
        Shape { items: round.items * rounds, ..round }
    }

    /// The tuned round and number of rounds, shrunk to take about as much memory with wider items.
    fn rounds(&self, profile: &Profile) -> (Shape, u32) {
        let (Tuning { scan, scan_rounds, .. }, words) = (profile.tuning, self.item_words());
        let mut round = Shape { items: (scan.items / words) | 1, ..scan };
        let bytes = |round: Shape| {
            let scan_items = match profile.path {
                Path::Tuned => round.threads / profile.min_lanes,
                _ => round.threads + round.threads / 16,
            };
            4 * words * (round.tile() + scan_items) + 64
        };
        while bytes(round) > profile.limits.max_compute_workgroup_storage_size {
            if round.items > 1 {
                round.items -= 2;
            } else {
                round.threads /= 2;
            }
        }
        // A compaction also holds a word of each value in registers.
        let registers = round.items * (words + u32::from(self.compacts()));
        let most =
            if words == 1 { scan_rounds } else { scan_rounds.min(profile.tuning.scan_wide_rounds) };
        (round, (scan.items * scan_rounds).div_ceil(registers).min(most))
    }

    pub(crate) fn variant(&self, entry: Entry, profile: &Profile) -> Variant {
        let is_columns = matches!(entry, Entry::ReduceColumns | Entry::ScanColumns);
        let reduces = matches!(entry, Entry::ReduceTiles | Entry::ReduceColumns);
        let shape = if is_columns { COLUMNS } else { self.shape(profile) };
        let tiled = |name| {
            let (round, rounds) = self.rounds(profile);
            Variant::new::<ScanParams>(name)
                .workgroup_scan(profile, shape.threads)
                .files(&[scan::TILE])
                .constant("UPS_RUN_LENGTH", round.items)
                .constant("UPS_ROUNDS", rounds)
                .unchecked(profile)
        };
        let variant = match entry {
            Entry::ReduceTiles => tiled("ups_reduce_tiles")
                .files(&[scan::PARTIALS, scan::TWO_PASS])
                .specialize("UPS_COMMUTES", self.operator.commutes() && !self.is_segmented()),
            Entry::ScanTiles => tiled("ups_scan_tiles").files(&[scan::PARTIALS, scan::TWO_PASS]),
            Entry::SinglePass => tiled("ups_scan_single_pass")
                .files(&[scan::TREE, scan::SINGLE_PASS])
                .bounded_wait(profile)
                .constant("UPS_NODE_WORDS", self.node_words()),
            Entry::ReduceColumns | Entry::ScanColumns => {
                Variant::new::<ScanParams>("ups_scan_columns")
                    .files(&[scan::PARTIALS, scan::COLUMNS])
                    .specialize("UPS_REDUCES", reduces)
            }
        };
        let item = if self.is_segmented() { scan::ITEM_SEGMENTED } else { scan::ITEM_PLAIN };
        self.add_io(self.operator.add_to(variant))
            .files(&[scan::PARAMS, common::COUNT, item])
            .constant("UPS_THREADS", shape.threads)
            .constant("UPS_ITEMS", shape.items)
            .constant("UPS_VALUE_WORDS", self.operator.words())
            .constant("UPS_ITEM_WORDS", self.item_words())
            .constant("UPS_HAS_FAST_MATH", profile.has_fast_math().into())
            .specialize("UPS_MAY_HAVE_INITIAL", self.has_initial || !self.is_segmented())
            .specialize("UPS_REVERSE", self.reverse)
            .specialize("UPS_INCLUSIVE", self.inclusive && !reduces)
            .specialize("UPS_IN_PLACE", self.in_place && !reduces)
    }

    fn add_io(&self, variant: Variant) -> Variant {
        let elements = |variant: Variant, io| {
            variant.files(&[scan::ELEMENTS, io]).constant("UPS_STORED_WORDS", self.stored_words())
        };
        let keep = |variant: Variant, files| {
            variant.files(files).specialize("UPS_KEPT_WORDS", self.stored_words())
        };
        match self.io {
            Io::Values | Io::SegmentTotals => elements(variant, scan::IO_ITEMS),
            Io::Heads | Io::Rows => {
                elements(variant, scan::IO_SEGMENTS).specialize("UPS_ROWS", self.io == Io::Rows)
            }
            Io::Select { .. } => keep(variant, &[scan::KEEP, scan::IO_SELECT][..]),
            Io::Runs { .. } => keep(variant, &[scan::KEEP, scan::RUN_ENDS, scan::IO_RUNS]),
            Io::RunNumbers { .. } => keep(variant, &[scan::RUN_ENDS, scan::IO_RUN_NUMBERS]),
        }
    }
}

/// The widest operator allowed, standing in for callers' own.
const SAMPLE_OPERATOR: &str = "struct Pair { a: mat4x4f, b: array<vec4i, 4> }
fn identity() -> Pair { return Pair(); }
fn combine(x: Pair, y: Pair) -> Pair { return Pair(x.a + y.a, y.b); }";

/// A narrow one, with an ending that FXC refuses as it stands, and an array like the kernels' own.
const BRANCHING_OPERATOR: &str = "fn identity() -> array<u32, 1> { return array<u32, 1>(); }
fn combine(a: array<u32, 1>, b: array<u32, 1>) -> array<u32, 1> {
    switch b[0] { case 0u: { return a; } default: { return array(b[0]); } }
}";

fn sample(wgsl: &str, words: usize) -> Operator {
    let source = UserOperator::new(wgsl, 4 * words).expect("the sample compiles");
    Operator::User { source: Arc::new(source), words: words as u32 }
}

/// Each kernel with each type that it takes. The operators and the switches, which are only
/// `override`s, take turns instead of multiplying the list by 64.
pub fn variants(profile: &Profile) -> Vec<Variant> {
    use Entry::{ReduceColumns, ReduceTiles, ScanColumns, ScanTiles, SinglePass};
    let user = sample(SAMPLE_OPERATOR, MAX_WORDS);
    let mut kernels = vec![
        Kernel::new(Operator::number::<u32>(Op::Sum), Io::Select { words: 0 }),
        Kernel::new(Operator::number::<u32>(Op::Sum), Io::Select { words: 3 }),
        Kernel::new(Operator::number::<u32>(Op::Sum), Io::RunNumbers { words: 2 }),
        Kernel::new(Operator::Runs, Io::Runs { words: 1 }),
        Kernel::new(Operator::Runs, Io::Values),
        Kernel::new(sample(BRANCHING_OPERATOR, 1), Io::Values),
    ];
    let ios = [Io::Values, Io::Heads, Io::Rows, Io::SegmentTotals];
    for (io, op) in ios.into_iter().zip([Op::Sum, Op::Product, Op::Min, Op::Max]) {
        for (turn, operator) in numbers(op).into_iter().chain([user.clone()]).enumerate() {
            let [inclusive, reverse, in_place] = [1, 2, 4].map(|bit| turn & bit != 0);
            kernels.push(Kernel {
                operator,
                io,
                inclusive,
                reverse,
                in_place,
                has_initial: !inclusive,
            });
        }
    }
    let mut variants = vec![crate::dispatcher::variant()];
    for kernel in kernels {
        let mut entries = vec![ReduceTiles, ScanTiles];
        entries.extend(kernel.allows_single_pass(profile).then_some(SinglePass));
        entries.extend([ReduceColumns, ScanColumns].iter().filter(|_| kernel.io == Io::Values));
        variants.extend(entries.into_iter().map(|entry| kernel.variant(entry, profile)));
    }
    variants
}
