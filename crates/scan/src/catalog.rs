//! The variants that validation sees.

use upsweep_kernels::internal::{Counted, Profile, Range, UserOperator, Variant};

use crate::items::{Items, MAX_WORDS};
use crate::kernel::Entry::{self, *};
use crate::kernel::ScanJob;
use crate::load::{Blocks, Elements, Flags, Heads, Rows, RunEnds};
use crate::operator::{Op, Operator};
use crate::stage::Stage;
use crate::store::{Kept, Prefixes, Runs};

/// The widest operator allowed, standing in for callers' own.
const WIDE: &str = "struct Pair { a: mat4x4f, b: array<vec4i, 4> }
fn identity() -> Pair { return Pair(); }
fn combine(x: Pair, y: Pair) -> Pair { return Pair(x.a + y.a, y.b); }";

/// A narrow one, with an ending that FXC refuses as it stands, and an array like the kernels' own.
const BRANCHING: &str = "fn identity() -> array<u32, 1> { return array<u32, 1>(); }
fn combine(a: array<u32, 1>, b: array<u32, 1>) -> array<u32, 1> {
    switch b[0] { case 0u: { return a; } default: { return array(b[0]); } }
}";

fn sample(wgsl: &str, words: usize) -> Operator {
    let source = UserOperator::new(wgsl, 4 * words).expect("the sample compiles");
    Operator::User { source, words: words as u32 }
}

/// Each kernel with each load, store and kind of operator that it takes. The operators and the
/// switches, which are only `override`s, take turns instead of multiplying the list by 64.
pub fn variants(profile: &Profile) -> Vec<Variant> {
    const TILES: &[Entry] = &[ReduceTiles, ScanTiles, SinglePass];
    const NARROW: &[Entry] = &[ReduceNarrowColumns, ScanNarrowColumns];
    let mut variants = vec![crate::dispatcher::variant()];
    let mut add = |job: &ScanJob<'_>, entries: &[Entry]| {
        let is_taken = |entry: &&Entry| match entry {
            SinglePass => job.allows_single_pass(profile),
            entry => !NARROW.contains(entry) || job.items.words() <= 8,
        };
        variants.extend(entries.iter().filter(is_taken).map(|&entry| job.variant(entry, profile)));
    };
    let job = |operator| ScanJob::new(Counted::default(), Range::NONE, Items::new(operator, None));
    let seeds = |words| Prefixes::exclusive(Range::NONE, words);

    let (counting, flags) = (job(Operator::number::<u32>(Op::Sum)), &Flags::default());
    for words in [0, 3] {
        let kept = &Kept::default();
        add(&ScanJob { load: flags, words, store: Some(kept), ..counting.clone() }, TILES);
    }
    add(&ScanJob { load: &RunEnds, words: 2, store: Some(&seeds(1)), ..counting }, TILES);
    let lengths = &Runs::default();
    let runs = ScanJob { load: &RunEnds, words: 1, store: Some(lengths), ..job(Operator::Runs) };
    add(&runs.over_partials(&seeds(2), 0), TILES);
    add(&runs, TILES);

    let (wide, branching) = (sample(WIDE, MAX_WORDS), sample(BRANCHING, 1));
    let loads: [(&dyn Stage, _, &[Entry]); 4] = [
        (&Elements, Op::Sum, &[TILES, NARROW, &[ReduceColumns, ScanColumns]].concat()),
        (&Heads::default(), Op::Product, TILES),
        (&Rows::default(), Op::Min, TILES),
        (&Blocks::default(), Op::Max, NARROW),
    ];
    for (load, op, entries) in loads {
        let users = [wide.clone(), branching.clone(), branching.clone()];
        for (turn, operator) in crate::operator::numbers(op).into_iter().chain(users).enumerate() {
            let (inclusive, restarts) = (turn % 2 == 1, op != Op::Sum);
            let store = Prefixes { inclusive, restarts, ..seeds(operator.words()) };
            let (in_place, reverse) = ([1, 4, 6].contains(&turn), turn % 4 >= 2);
            let mut job = ScanJob { load, store: Some(&store), in_place, reverse, ..job(operator) };
            (job.items.is_segmented, job.items.params.has_initial) =
                (restarts, (!inclusive).into());
            if in_place && [Op::Min, Op::Max].contains(&op) {
                add(&job.over_partials(&seeds(job.items.words()), 0), entries);
            }
            add(&job, entries);
        }
    }
    variants
}
