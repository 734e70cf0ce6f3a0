//! Builds a new primitive out of other crates' jobs, as a contributor would, to test that jobs compose.

use upsweep_kernels::internal::{Counted, Job, Planner, Range, Recipe, VariantList};
use upsweep_kernels::{Context, Error};
use upsweep_radix_sort::internal::{InOut, KeyRangesJob, Order, SortJob};
use upsweep_scan::Op;
use upsweep_scan::internal::{Items, Layout, Operator, Prefixes, ScanJob};
use upsweep_testkit::{assert_same, both_paths, portable, prefixes, random_words};

const LEN: u32 = 40_000;

/// A job that finds where each key's run would lie if the keys were sorted. It sorts a copy of them in scratch.
struct Table {
    keys: Range,
    ranges: Range,
}

impl Job for Table {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let (order, count, sorted) =
            (Order::of::<u32>(), Counted::fixed(LEN), planner.scratch(LEN.into()));
        planner.run(SortJob::new(
            order.clone(),
            count,
            InOut { source: self.keys, target: sorted },
        ))?;
        planner.run(KeyRangesJob { order, count, keys: sorted, ranges: self.ranges })
    }
}

#[test]
fn jobs_run_others_and_those_that_do_not_live_at_once_share_scratch() -> Result<(), Error> {
    let words: Vec<_> = random_words(1, LEN as usize).iter().map(|word| word % 100).collect();
    let sums = prefixes(&words, 0, u32::wrapping_add);
    let below = |key| words.iter().filter(|&&word| word < key).count() as u32;
    for gpu in both_paths() {
        let (keys, table) = (gpu.guarded(&words), gpu.guarded(&[[9u32; 2]; 100]));
        let lay_out = |context, tables| {
            let mut planner = Planner::new(context, "composed");
            let keys = planner.output("keys", keys.slice(), 4, LEN.into())?;
            let ranges = planner.output("ranges", table.slice(), 8, 100)?;
            (0..tables).try_for_each(|_| planner.run(Table { keys, ranges }))?;
            let scan = ScanJob::new(
                Counted::fixed(LEN),
                keys,
                Items::new(Operator::number::<u32>(Op::Sum), None),
            );
            planner.run(ScanJob {
                store: Some(&Prefixes::exclusive(Layout::words(1).at(keys))),
                in_place: true,
                ..scan
            })?;
            Ok::<_, Error>(planner)
        };
        // Scratch that is sized for one table must do for three, because they run one after another.
        let scratch = gpu.garbage(lay_out(&gpu.context, 1)?.scratch_size()?);
        gpu.run(&lay_out(&gpu.context, 3)?.finish(Some(scratch.slice()))?);
        assert_same(
            &table.read(),
            &Vec::from_iter((0..100).map(|key| [below(key), below(key + 1)])),
            gpu,
        );
        assert_same(&keys.read(), &sums[..LEN as usize], gpu);
        scratch.read();
    }
    Ok(())
}

#[test]
#[should_panic(expected = "to the crate's `variants`")]
fn a_kind_of_variant_that_validation_never_sees_fails_the_test_that_plans_it() {
    fn unlisted(context: &Context) -> Result<Planner<'_>, Error> {
        let mut planner = Planner::new(context, "unlisted");
        let (keys, ranges) = (planner.scratch(LEN.into()), planner.scratch(2));
        planner.run(Table { keys, ranges }).map(|()| planner)
    }
    static VARIANTS: VariantList = VariantList::new(upsweep_scan::variants);
    _ = Recipe { variants: Some(&VARIANTS), ..Recipe::new(&portable().context, unlisted) }.plan();
}
