//! Errors that every primitive must report in the same way: options that exclude each other, and internal memory that
//! exceeds a limit.

use std::fmt::Debug;

use upsweep_kernels::{Error, F16, Slice};
use upsweep_radix_sort::{Sort, Sorter};
use upsweep_scan::{Compaction, Compactor, Extremes, Extremum, Op, Reduce, Scan, Scanner};
use upsweep_scatter_nd::{Reduction, Scatterer, Tensor};
use upsweep_testkit::portable;
use upsweep_top_k::{Ranks, Selection, TopK};

fn array(len: usize) -> Slice<'static> {
    Slice::placeholder(len)
}

/// Applies every ordered pair of the options to `$builder`. The same option twice must be accepted, and two different
/// ones must give an error that names both.
macro_rules! check_pairs {
    ($builder:expr, $ty:ty, $($option:ident $(::<$key:ty>)? ($($argument:expr),*)),+) => {{
        let options: &[(&str, &dyn Fn($ty) -> $ty)] =
            &[$((stringify!($option), &|it| it.$option$(::<$key>)?($($argument),*))),+];
        for (first, earlier) in options {
            for (second, later) in options {
                let builder = later(earlier($builder));
                if first == second {
                    builder.scratch_size().unwrap();
                    continue;
                }
                for error in [builder.plan().err(), builder.scratch_size().err(), builder.warm_up().err()] {
                    let expected = format!("`{first}`: it cannot be combined with `{second}`: choose one");
                    assert_eq!(error.map(|it| it.to_string()), Some(expected), stringify!($ty));
                }
            }
        }
    }};
}

#[test]
fn two_options_that_exclude_each_other_are_both_named() {
    let (context, any) = (&portable().context, || array(12));
    let sorter = Sorter::<u32>::new(context).unwrap();
    check_pairs!(
        sorter.keys(any()),
        Sort<'_>,
        rows(3),
        axis(2, 3, 2),
        segments(any()),
        ranges(any()),
        starts_and_ends(any(), any())
    );
    let scanner = Scanner::<u32>::new(context, Op::Sum).unwrap();
    check_pairs!(
        scanner.inclusive(any()),
        Scan<'_, u32>,
        rows(3),
        axis(2, 3, 2),
        segments(any()),
        heads(any()),
        by_key::<u32>(any())
    );
    check_pairs!(
        scanner.reduce(any(), any()),
        Reduce<'_, u32>,
        rows(3),
        axis(2, 3, 2),
        segments(any()),
        ranges(any()),
        starts_and_ends(any(), any()),
        by_key::<u32>(any(), any(), any())
    );
    let extremes = Extremes::<u32>::new(context).unwrap();
    check_pairs!(
        extremes.argmax(any(), any()),
        Extremum<'_>,
        rows(3),
        axis(2, 3, 2),
        segments(any()),
        ranges(any()),
        starts_and_ends(any(), any()),
        by_key::<u32>(any(), any(), any())
    );
    let compactor = Compactor::<u32>::new(context).unwrap();
    check_pairs!(compactor.indices(any(), any(), any()), Compaction<'_>, bit_flags(), byte_flags());
    let top_k = TopK::<u32>::new(context).unwrap();
    check_pairs!(top_k.largest(any(), 1, any(), any()), Selection<'_>, rows(3), axis(2, 3, 2));
    check_pairs!(top_k.median(any(), any()), Ranks<'_>, rows(3), axis(2, 3, 2));
}

/// Asserts that `result` is an error that says that `operand` exceeds the limit called `passed`.
#[track_caller]
fn assert_blames<T: Debug>(result: Result<T, Error>, operand: &str, passed: &str) {
    let error = result.unwrap_err();
    let is_named = matches!(error, Error::Limit { argument, limit, .. } if (argument, limit) == (operand, passed));
    assert!(is_named, "{error}");
}

/// Every operand here fits the default limits. Only the memory that the plan needs for itself does not.
#[test]
fn own_memory_past_a_limit_is_blamed_on_the_operand_that_needs_it() {
    const BINDING: &str = "max_storage_buffer_binding_size";
    let context = &portable().context;
    let [keys, medians] = [(1 << 25) + 1; 2].map(array);
    assert_blames(Sorter::<F16>::new(context).unwrap().keys(keys).scratch_size(), "keys", BINDING);
    let top_k = TopK::<F16>::new(context).unwrap();
    assert_blames(top_k.median(keys, medians).rows(1).scratch_size(), "input", BINDING);

    // A mean needs a word for each row of the data, in which it counts that row's updates.
    let rows = (1 << 26) + 4;
    let mean = Scatterer::<u8>::new(context).unwrap();
    let mean = mean.scatter(
        Tensor::new(array(rows), &[rows]),
        Tensor::<u32>::new(array(1), &[1, 1]),
        Tensor::new(array(1), &[1]),
    );
    assert_blames(mean.reduction(Reduction::Mean).warm_up(), "data", "max_buffer_size");
}
