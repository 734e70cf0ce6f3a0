//! Lists the kernel variants that shader validation compiles.
//!
//! The engine's choices combine in over a thousand ways, which is too many to compile. So this module builds a job for
//! every combination that a plan can ask for, and then keeps a small sample that covers them. A test fails if it plans
//! a kind of variant that the sample lacks, so a new kernel part must be added here.

use upsweep_kernels::internal::{
    BoundColumns, Bounds, Class, Counted, ElementType, Format, Profile, Range, Reader,
    UserFunction, UserOperator, Variant, Wanted, covering,
};
use upsweep_kernels::{F16, Input, Slice};

use crate::engine::items::{Item, Items, MAX_WORDS};
use crate::engine::job::{ScanJob, Tile};
use crate::engine::kernel::Entry::{self, *};
use crate::engine::layout::Layout;
use crate::engine::load::{Blocks, Call, Flags, Keys, NoFlags, Role, Rows};
use crate::engine::operator::{Op, Operator};
use crate::engine::part::KernelPart;
use crate::engine::source::{ColumnCall, ColumnMap};
use crate::engine::store::Prefixes;
use crate::reduce::extremes::{Boxes, Candidates};
use crate::reduce::result::{LineResult, LineResults, RunResults};
use crate::reduce::{lines, segments};
use crate::scan::offsets;
use crate::select::parts::{CompactionStore, RunEnds, Writes};
use crate::{dispatcher, expand};

/// A sample of a caller's operator, on the widest value that is allowed.
const WIDE: &str = "struct Pair { a: mat4x4f, b: array<vec4i, 4> }
fn identity() -> Pair { return Pair(); }
fn combine(x: Pair, y: Pair) -> Pair { return Pair(x.a + y.a, y.b); }";

/// A sample of a caller's operator on one word. It sets two traps for Windows: it ends in a `switch`, which FXC refuses
/// unless it is rewritten, and it makes a zeroed array of a type that the kernels also use.
const BRANCHING: &str = "fn identity() -> array<u32, 1> { return array<u32, 1>(); }
fn combine(a: array<u32, 1>, b: array<u32, 1>) -> array<u32, 1> {
    switch b[0] { case 0u: { return a; } default: { return array(b[0]); } }
}";

/// A sample of a map or a predicate. It also ends in a `switch`, and it reuses the name `Pair` from the sample
/// operator.
const FUNCTION: &str = "struct Pair { limit: u32, others: array<i32, 2> }
fn NAME(x: u32, index: u32, pair: Pair) -> RESULT {
    var result: RESULT;
    switch min(x + index, pair.limit) { case 0u: { return result; } default: { return OTHER; } }
}";

const TILES: &[Entry] = &[ReduceTiles, ScanTiles, SinglePass];
const COLUMNS: &[Entry] = &[ReduceColumns, ScanColumns];
const NARROW: &[Entry] = &[ReduceNarrowColumns, ScanNarrowColumns];

/// Returns enough variants to have each kernel with each alternative of each of its choices. One device class on each
/// path also gets each pair of alternatives. The other classes need not, because they differ from it only in shape.
pub fn variants(profile: &Profile) -> Vec<Variant> {
    let mut list = List { profile, variants: Vec::new() };
    // The plain `u32` sum is always listed, because the benchmark and the compilers' statistics look at it.
    let sum = job(Operator::number::<u32>(Op::Sum));
    let store = Prefixes::exclusive(sum.input);
    list.add(&ScanJob { store: Some(&store), ..sum.clone() }, TILES);
    // A segmented product is always listed too, because FXC takes longer over it than over any other scan of `u32`.
    let mut product = job(Operator::number::<u32>(Op::Product));
    product.items.kind = Item::Segmented;
    let (flags, store) =
        (&Flags { flags: Range::NONE, bits: 32 }, Prefixes { restarts: true, ..store });
    list.add(&ScanJob { flags, store: Some(&store), ..product }, &[SinglePass]);
    let mut main = std::mem::take(&mut list.variants);

    let sample = |wgsl, words: usize| {
        Operator::User(
            UserOperator::new(Reader::NAGA, wgsl, 4 * words).expect("the sample compiles"),
        )
    };
    let operators = [
        Operator::number::<f32>(Op::Sum),
        Operator::number::<u32>(Op::Product),
        Operator::number::<i32>(Op::Min),
        Operator::number::<F16>(Op::Max),
        Operator::number::<u64>(Op::Product),
        Operator::number::<i64>(Op::Max),
        Operator::number::<f64>(Op::Sum),
        Operator::number::<f32>(Op::LogSumExp),
        Operator::number::<F16>(Op::LogSumExp),
        Operator::number::<f64>(Op::LogSumExp),
        sample(BRANCHING, 1),
        sample(WIDE, MAX_WORDS),
    ];
    for operator in operators {
        let plain = ScanJob { input: operator.layout().at(Range::NONE), ..job(operator) };
        let words = plain.items.words();
        let map = function("map", &format!("array<u32, {words}>"), "result", Wanted::Words(words));
        let element = &Call { role: Role::Map, function: &map, parameters: Range::NONE };
        for job in [ScanJob { input: sum.input, element, ..plain.clone() }, plain] {
            list.scans(&job);
            list.reductions(&job, job.items.operator.layout(), LineResult::Value);
        }
    }
    main.extend(over_columns(&sum, profile));
    list.extremes();
    list.compactions();
    list.expansion();

    let with_pairs =
        matches!(profile.class, Class::Portable | Class::Nvidia) && profile.stall_every.is_none();
    main.extend(covering(
        list.variants,
        &["UPS_ITEM_WORDS", "UPS_OPERATOR", "UPS_FLAG_BITS"],
        with_pairs,
    ));
    main.extend(upsweep_transform::variants(profile));
    main.extend([true, false].map(offsets::variant));
    main.extend([dispatcher::variant(), expand::job::variant(profile)]);
    main
}

/// Returns the kernels of a scan whose map reads a field through indices, and a bitmap. `sum` is a sum of `u32`.
fn over_columns(sum: &ScanJob<'_>, profile: &Profile) -> [Variant; 2] {
    let wgsl = "fn map(x: i32, is_valid: bool) -> u32 { return select(0u, u32(x), is_valid); }";
    let types = [ElementType::of::<i16>(), ElementType::of::<bool>()];
    let map = ColumnMap::new(Reader::NAGA, wgsl, types.into(), &sum.items.operator)
        .expect("the sample compiles");
    let [records, indices, bitmap] = [1; 3].map(Slice::placeholder);
    let input =
        Input::<(i16, bool)>::into_columns((records.field(6, 2).through(indices), bitmap.bits(3)));
    let columns =
        BoundColumns::new((&input, &types), (&[], &[])).expect("the sample's columns fit");
    let call = Call { role: Role::Map, function: &map.fused, parameters: Range::NONE };
    let (element, store) = (&ColumnCall { call, columns }, Prefixes::exclusive(sum.input));
    let job = ScanJob { element, store: Some(&store), ..sum.clone() };
    [ReduceTiles, ScanTiles].map(|entry| job.variant(entry, profile))
}

/// Returns a whole reduction with `operator`, of the longest input.
fn job(operator: Operator) -> ScanJob<'static> {
    ScanJob::new(
        Counted::fixed(u32::MAX),
        Range::NONE,
        Items::new(operator, None).keeping_negative_zero(),
    )
}

/// Returns keys that are floats for some operators and not for others, so that both kinds are covered.
fn sample_keys(job: &ScanJob<'_>) -> Keys {
    Keys { keys: Range::NONE, words: 2, are_floats: job.items.operator.is_float_sum() }
}

/// Fills in [`FUNCTION`] to make a function called `name` that returns the type `result`.
fn function(name: &'static str, result: &str, other: &str, wanted: Wanted<'_>) -> UserFunction {
    let wgsl = FUNCTION.replace("NAME", name).replace("RESULT", result).replace("OTHER", other);
    UserFunction::new(Reader::NAGA, name, &wgsl, Wanted::Words(1), wanted)
        .expect("the sample compiles")
}

/// Collects the variants of every combination, before they are sampled.
struct List<'a> {
    profile: &'a Profile,
    variants: Vec<Variant>,
}

impl List<'_> {
    /// Adds the variants of those `entries` that `job` may run, and the same for the job over its partial totals.
    fn add(&mut self, job: &ScanJob<'_>, entries: &[Entry]) {
        let seeds = Prefixes::exclusive(Layout::words(job.items.words()).at(Range::NONE));
        let partials = job.over_partials(&seeds, 0);
        for job in [job, &partials, &ScanJob { in_place: false, ..partials.clone() }] {
            let is_taken = |entry: &&Entry| match entry {
                // With forced stalls, the counter of fallbacks and a function's parameters would make nine bindings.
                SinglePass if self.profile.stall_every.is_some() && job.function().is_some() => {
                    false
                }
                SinglePass => job.allows_single_pass(self.profile),
                ReduceTiles => job.tile == Tile::Items,
                entry => !NARROW.contains(entry) || job.items.words() <= 8,
            };
            self.variants
                .extend(entries.iter().filter(is_taken).map(|&it| job.variant(it, self.profile)));
        }
    }

    /// Adds the scans of `job` with each kind of head flag. The switches, such as inclusive and reverse, alternate from
    /// one to the next, so that each is seen both on and off.
    fn scans(&mut self, job: &ScanJob<'_>) {
        let array = |bits| Flags { flags: Range::NONE, bits };
        let keys = sample_keys(job);
        let kinds: [(&dyn KernelPart, _, _, &[Entry]); 6] = [
            (&NoFlags, None, [false, true], &[TILES, COLUMNS, NARROW].concat()),
            (&array(32), None, [false; 2], TILES),
            (&array(1), Some(Bounds::default()), [false; 2], TILES),
            (&keys, None, [false; 2], TILES),
            (&Rows::default(), None, [true; 2], TILES),
            (&Blocks::default(), None, [false; 2], NARROW),
        ];
        for (turn, (flags, within, has_rows, entries)) in kinds.into_iter().enumerate() {
            for (in_place, has_rows) in [false, true].into_iter().zip(has_rows) {
                let (restarts, inclusive) = (turn > 0, in_place == (turn % 2 == 0));
                let output = job.items.operator.layout().at(Range::NONE);
                let store = Prefixes { output, inclusive, restarts, within };
                let mut job = ScanJob {
                    flags,
                    store: Some(&store),
                    in_place,
                    reverse: in_place,
                    row_length: has_rows.then_some(1),
                    ..job.clone()
                };
                if restarts {
                    job.items = job.items.segmented(inclusive);
                }
                job.items.params.has_initial = (!inclusive).into();
                self.add(&job, entries);
            }
        }
    }

    /// Adds the reductions of `job` along an axis, by segments and by key.
    fn reductions(&mut self, job: &ScanJob<'_>, results: Layout, kind: LineResult) {
        let line_results = LineResults { output: results.at(Range::NONE), kind };
        let partials = ScanJob::new(job.count, Range::NONE, job.items.clone());
        for store in [line_results, LineResults::values(partials.input)] {
            for job in [job, &partials] {
                let job = ScanJob { store: Some(&store), ..job.clone() };
                self.variants.push(lines::variant(&job, self.profile));
            }
        }
        let job = ScanJob { store: Some(&line_results), ..job.clone() };
        self.variants.push(segments::variant(&job, self.profile));

        let (flags, store) = (&sample_keys(&job), RunResults(line_results, Default::default()));
        let items = Items { kind: Item::Keyed, ..job.items.clone() };
        self.add(&ScanJob { flags, tile: Tile::Runs, items, store: Some(&store), ..job }, TILES);
    }

    fn extremes(&mut self) {
        let types = [(Format::WORD, 1), (Format::of::<F16>(), 3), (Format::of::<f64>(), 8)];
        for (format, components) in types {
            let input = Layout::numbers(format, 1).at(Range::NONE);
            let candidates = ScanJob {
                input,
                element: &Candidates::default(),
                ..job(Operator::candidates(format))
            };
            self.reductions(
                &candidates,
                Layout::words(format.words()),
                LineResult::Index(Default::default()),
            );

            let input = Layout::numbers(format, components).at(Range::NONE);
            let boxes = ScanJob {
                input,
                element: &Boxes(components),
                ..job(Operator::boxes(format, components))
            };
            self.reductions(&boxes, Layout::numbers(format, 2 * components), LineResult::Box);
        }
    }

    fn compactions(&mut self) {
        let predicate = function("predicate", "bool", "true", Wanted::Bool);
        let array = |bits| Flags { flags: Range::NONE, bits };
        let call = &Call { role: Role::Predicate, function: &predicate, parameters: Range::NONE };
        let kinds: [(&dyn KernelPart, _, _); 8] = [
            (&array(32), Writes::Kept, 3),
            (&array(8), Writes::Kept, 0),
            (&array(1), Writes::Partition, 1),
            (call, Writes::Kept, 1),
            (call, Writes::Partition, 1),
            (&RunEnds { of_floats: true }, Writes::Kept, 1),
            (&RunEnds { of_floats: false }, Writes::RunLengths, 2),
            (&RunEnds { of_floats: false }, Writes::RunNumbers, 1),
        ];
        for (flags, writes, words) in kinds {
            let (input, has_values) = (
                Layout::words(words.max(1)).at(Range::NONE),
                words > 0 && writes != Writes::RunNumbers,
            );
            let store = CompactionStore {
                writes,
                output: input,
                has_values,
                has_indices: words != 1,
                params: Default::default(),
            };
            let job = ScanJob {
                input,
                flags,
                tile: Tile::Flags,
                store: Some(&store),
                ..job(writes.operator())
            };
            self.add(&job, TILES);
            if words > 0 {
                let ty = if writes == Writes::Kept {
                    ElementType::of::<i8>()
                } else {
                    ElementType::of::<u16>()
                };
                let input = Layout::compacted("T", ty).expect("it is packed").at(Range::NONE);
                let store = CompactionStore {
                    output: if has_values { input } else { store.output },
                    ..store
                };
                self.add(&ScanJob { input, store: Some(&store), ..job }, TILES);
            }
        }
    }

    fn expansion(&mut self) {
        let job = expand::job::summing(Counted::default(), Range::NONE);
        let (sums, firsts) = (LineResults::values(job.input), Prefixes::exclusive(job.input));
        self.variants
            .push(lines::variant(&ScanJob { store: Some(&sums), ..job.clone() }, self.profile));
        self.add(&ScanJob { store: Some(&firsts), in_place: true, is_short: true, ..job }, TILES);
    }
}
