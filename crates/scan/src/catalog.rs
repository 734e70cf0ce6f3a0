//! The variants that validation sees.

use upsweep_kernels::F16;
use upsweep_kernels::internal::{
    Bounds, Class, Counted, Format, Profile, Range, Reader, UserFunction, UserOperator, Variant,
    Wanted, covering,
};

use crate::array::Layout;
use crate::element::{Boxes, Call, Candidates};
use crate::items::{Item, Items, MAX_WORDS};
use crate::keep::{Keep, Keeping, RunEnds};
use crate::kernel::Entry::{self, *};
use crate::kernel::{ScanJob, Tile};
use crate::load::{Blocks, Elements, Flags, Keys, Rows};
use crate::operator::{Op, Operator};
use crate::outcome::{KeyedOutcomes, Outcome, Outcomes};
use crate::stage::Stage;
use crate::store::Prefixes;
use crate::{dispatcher, expand, lines, segments};

/// The widest operator allowed, standing in for callers' own.
const WIDE: &str = "struct Pair { a: mat4x4f, b: array<vec4i, 4> }
fn identity() -> Pair { return Pair(); }
fn combine(x: Pair, y: Pair) -> Pair { return Pair(x.a + y.a, y.b); }";

/// A narrow one, with an ending that FXC refuses as it stands, and an array like the kernels' own.
const BRANCHING: &str = "fn identity() -> array<u32, 1> { return array<u32, 1>(); }
fn combine(a: array<u32, 1>, b: array<u32, 1>) -> array<u32, 1> {
    switch b[0] { case 0u: { return a; } default: { return array(b[0]); } }
}";

/// A map or a predicate, with such an ending and one of the operators' names.
const FUNCTION: &str = "struct Pair { limit: u32, others: array<i32, 2> }
fn NAME(x: u32, index: u32, pair: Pair) -> RESULT {
    var result: RESULT;
    switch min(x + index, pair.limit) { case 0u: { return result; } default: { return OTHER; } }
}";

const TILES: &[Entry] = &[ReduceTiles, ScanTiles, SinglePass];
const COLUMNS: &[Entry] = &[ReduceColumns, ScanColumns];
const NARROW: &[Entry] = &[ReduceNarrowColumns, ScanNarrowColumns];

/// Of all the combinations of stages that a plan can ask for, enough to have each kernel with each of its
/// files. One class on each path also has each pair of files, since the others differ only in shape.
pub fn variants(profile: &Profile) -> Vec<Variant> {
    let mut list = List { profile, variants: Vec::new() };
    // The benchmark and the compilers' statistics look at these.
    let sum = job(Operator::number::<u32>(Op::Sum));
    let store = Prefixes::exclusive(sum.input);
    list.add(&ScanJob { store: Some(&store), ..sum.clone() }, TILES);
    // Of the scans of `u32`, this takes FXC the longest.
    let mut product = job(Operator::number::<u32>(Op::Product));
    product.items.kind = Item::Segmented;
    let (load, store) =
        (&Flags { flags: Range::NONE, bits: 32 }, Prefixes { restarts: true, ..store });
    list.add(&ScanJob { load, store: Some(&store), ..product }, &[SinglePass]);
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
        sample(BRANCHING, 1),
        sample(WIDE, MAX_WORDS),
    ];
    for operator in operators {
        let plain = ScanJob { input: operator.layout().at(Range::NONE), ..job(operator) };
        let words = plain.items.words();
        let map = function("map", &format!("array<u32, {words}>"), "result", Wanted::Words(words));
        let element = &Call { function: &map, parameters: Range::NONE };
        for job in [ScanJob { input: sum.input, element, ..plain.clone() }, plain] {
            list.scans(&job);
            list.reductions(&job, job.items.operator.layout(), Outcome::Value);
        }
    }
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
    main.extend([true, false].map(segments::marking_variant));
    main.extend([dispatcher::variant(), expand::variant(profile)]);
    main
}

fn job(operator: Operator) -> ScanJob<'static> {
    ScanJob::new(
        Counted::fixed(u32::MAX),
        Range::NONE,
        Items::new(operator, None).keeping_negative_zero(),
    )
}

/// Keys that are floats beside some operators, and not beside the others.
fn sample_keys(job: &ScanJob<'_>) -> Keys {
    Keys { keys: Range::NONE, words: 2, are_floats: job.items.operator.is_float_sum() }
}

fn function(name: &'static str, result: &str, other: &str, wanted: Wanted<'_>) -> UserFunction {
    let wgsl = FUNCTION.replace("NAME", name).replace("RESULT", result).replace("OTHER", other);
    UserFunction::new(Reader::NAGA, name, &wgsl, Wanted::Words(1), wanted)
        .expect("the sample compiles")
}

struct List<'a> {
    profile: &'a Profile,
    variants: Vec<Variant>,
}

impl List<'_> {
    /// Those of `entries` that `job` may take, and those of the job over its partial totals.
    fn add(&mut self, job: &ScanJob<'_>, entries: &[Entry]) {
        let seeds = Prefixes::exclusive(Layout::words(job.items.words()).at(Range::NONE));
        for job in [job, &job.over_partials(&seeds, 0)] {
            let is_taken = |entry: &&Entry| match entry {
                // The counter of fallbacks would be a ninth binding beside a function's parameters.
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

    /// The switches take turns.
    fn scans(&mut self, job: &ScanJob<'_>) {
        let flags = |bits| Flags { flags: Range::NONE, bits };
        let keys = sample_keys(job);
        let loads: [(&dyn Stage, _, _, &[Entry]); 6] = [
            (&Elements, None, [false, true], &[TILES, COLUMNS, NARROW].concat()),
            (&flags(32), None, [false; 2], TILES),
            (&flags(1), Some(Bounds::default()), [false; 2], TILES),
            (&keys, None, [false; 2], TILES),
            (&Rows::default(), None, [true; 2], TILES),
            (&Blocks::default(), None, [false; 2], NARROW),
        ];
        for (turn, (load, within, has_rows, entries)) in loads.into_iter().enumerate() {
            for (in_place, has_rows) in [false, true].into_iter().zip(has_rows) {
                let (restarts, inclusive) = (turn > 0, in_place == (turn % 2 == 0));
                let output = job.items.operator.layout().at(Range::NONE);
                let store = Prefixes { output, inclusive, restarts, within };
                let mut job = ScanJob {
                    load,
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

    fn reductions(&mut self, job: &ScanJob<'_>, results: Layout, outcome: Outcome) {
        let outcomes = Outcomes { output: results.at(Range::NONE), outcome };
        let partials = ScanJob::new(job.count, Range::NONE, job.items.clone());
        for store in [outcomes, Outcomes::values(partials.input)] {
            for job in [job, &partials] {
                let job = ScanJob { store: Some(&store), ..job.clone() };
                self.variants.push(lines::variant(&job, self.profile));
            }
        }
        let job = ScanJob { store: Some(&outcomes), ..job.clone() };
        self.variants.push(segments::variant(&job, self.profile));

        let (load, store) = (&sample_keys(&job), KeyedOutcomes(outcomes, Default::default()));
        let items = Items { kind: Item::Keyed, ..job.items.clone() };
        self.add(&ScanJob { load, tile: Tile::Runs, items, store: Some(&store), ..job }, TILES);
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
                Outcome::Index(Default::default()),
            );

            let input = Layout::numbers(format, components).at(Range::NONE);
            let boxes = ScanJob {
                input,
                element: &Boxes(components),
                ..job(Operator::boxes(format, components))
            };
            self.reductions(&boxes, Layout::numbers(format, 2 * components), Outcome::Box);
        }
    }

    fn compactions(&mut self) {
        let predicate = function("predicate", "bool", "true", Wanted::Verdict);
        let flags = |bits| Flags { flags: Range::NONE, bits };
        let call = &Call { function: &predicate, parameters: Range::NONE };
        let kinds: [(&dyn Stage, _, _); 8] = [
            (&flags(32), Keep::Kept, 3),
            (&flags(8), Keep::Kept, 0),
            (&flags(1), Keep::Sides, 1),
            (call, Keep::Kept, 1),
            (call, Keep::Sides, 1),
            (&RunEnds { of_floats: true }, Keep::Kept, 1),
            (&RunEnds { of_floats: false }, Keep::Lengths, 2),
            (&RunEnds { of_floats: false }, Keep::Numbers, 1),
        ];
        for (load, keep, words) in kinds {
            let (input, has_values) =
                (Layout::words(words.max(1)).at(Range::NONE), words > 0 && keep != Keep::Numbers);
            let store = Keeping {
                keep,
                output: input,
                has_values,
                has_indices: words != 1,
                params: Default::default(),
            };
            let job = ScanJob {
                input,
                load,
                tile: Tile::Flags,
                store: Some(&store),
                ..job(keep.operator())
            };
            self.add(&job, TILES);
        }
    }

    fn expansion(&mut self) {
        let job = expand::summing(Counted::default(), Range::NONE);
        let (sums, firsts) = (Outcomes::values(job.input), Prefixes::exclusive(job.input));
        self.variants
            .push(lines::variant(&ScanJob { store: Some(&sums), ..job.clone() }, self.profile));
        self.add(&ScanJob { store: Some(&firsts), in_place: true, is_short: true, ..job }, TILES);
    }
}
