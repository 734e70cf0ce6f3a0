//! An array's type is checked, and its count travels from each operation to the next.

use anyhow::Result;
use bytemuck::Pod;
use upsweep_histogram::{Binner, Bins};
use upsweep_kernels::{Array, Count, Error, Slice};
use upsweep_radix_sort::{Gatherer, Sorter};
use upsweep_scan::{Compactor, Expander, Extremes, Op, Scanner};
use upsweep_scatter_nd::{Reduction, Scatterer, Tensor};
use upsweep_search::{Merger, Searcher};
use upsweep_testkit::{Gpu, both_paths, portable, random_words};
use upsweep_top_k::TopK;

/// The capacity of the arrays here.
pub(crate) const ROOM: usize = 6000;

/// Makes an array with a count that holds `data`, followed by garbage up to `room`.
pub(crate) fn counted_in<T: Pod>(gpu: &Gpu, data: &[T], room: usize) -> Array<T> {
    let array = Array::with_capacity(&gpu.context, room).unwrap();
    let garbage = random_words(9, (room * size_of::<T>()).div_ceil(4));
    array.write(&gpu.queue, &bytemuck::pod_collect_to_vec(&garbage)[..room]).unwrap();
    // The count of an output is garbage too, until an operation sets it.
    if !data.is_empty() {
        array.write(&gpu.queue, data).unwrap();
    }
    array
}

pub(crate) fn counted<T: Pod>(gpu: &Gpu, data: &[T]) -> Array<T> {
    counted_in(gpu, data, ROOM)
}

/// Makes an output whose elements and count are garbage.
pub(crate) fn dirty<T: Pod>(gpu: &Gpu) -> Array<T> {
    counted(gpu, &[])
}

pub(crate) fn live<T: Pod>(gpu: &Gpu, array: &Array<T>) -> Vec<T> {
    array.read_blocking(&gpu.context, &gpu.queue).unwrap()
}

pub(crate) fn small_words(seed: u64, len: usize) -> Vec<u32> {
    random_words(seed, len).iter().map(|word| word % 100).collect()
}

pub(crate) fn sorted(words: &[u32]) -> Vec<u32> {
    let mut words = words.to_vec();
    words.sort();
    words
}

/// Returns the name of the argument that `result` is refused for, and the reason.
fn refusal<T: std::fmt::Debug>(result: Result<T, Error>) -> (&'static str, String) {
    match result {
        Err(Error::InvalidArgument { argument, reason }) => (argument, reason),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_chain_of_plans_follows_the_count_whatever_order_they_are_made_in() -> Result<()> {
    for gpu in both_paths() {
        let (values, flags) = (dirty::<u32>(gpu), dirty::<u32>(gpu));
        let [kept, order, gathered, sums] = [(); 4].map(|()| dirty::<u32>(gpu));
        let total = Array::<u32>::zeros(&gpu.context, 1)?;
        let scanner = Scanner::<u32>::new(&gpu.context, Op::Sum)?;
        let plans = [
            scanner.inclusive(&gathered).output(&sums).total(&total).plan()?,
            Gatherer::<u32>::new(&gpu.context)?.gather(&kept, &order, &gathered).plan()?,
            Sorter::<u32>::new(&gpu.context)?.argsort(&kept, &order).plan()?,
            Compactor::<u32>::new(&gpu.context)?.select(&values, &flags, &kept, None).plan()?,
        ];
        for len in [ROOM, 0, 1, 777] {
            let input = small_words(len as u64, len);
            values.write(&gpu.queue, &input)?;
            flags.write(&gpu.queue, &Vec::from_iter(input.iter().map(|word| word % 3)))?;
            gpu.run_all(&Vec::from_iter(plans.iter().rev()));
            let expected = sorted(&Vec::from_iter(input.into_iter().filter(|word| word % 3 != 0)));
            assert_eq!(live(gpu, &gathered), expected, "{gpu}");
            let prefixes = (1..=expected.len()).map(|end| expected[..end].iter().sum());
            assert_eq!(live(gpu, &sums), Vec::<u32>::from_iter(prefixes), "{gpu}");
            assert_eq!(live(gpu, &total), [expected.iter().sum::<u32>()], "{gpu}");
        }
    }
    Ok(())
}

#[test]
fn every_kind_of_output_gets_its_count() -> Result<()> {
    let (gpu, context) = (portable(), &portable().context);
    let (a, b) = (counted(gpu, &[1u32, 1, 4, 9]), counted(gpu, &[2u32, 4, 4]));
    let (first, second) = (dirty::<u32>(gpu), dirty::<u32>(gpu));
    let both = || [live(gpu, &first), live(gpu, &second)];

    let merged = counted_in::<u32>(gpu, &[], 2 * ROOM);
    gpu.run(&Merger::<u32>::new(context)?.keys(&a, &b, &merged).plan()?);
    assert_eq!(live(gpu, &merged), [1, 1, 2, 4, 4, 4, 9]);
    gpu.run(&Searcher::<u32>::new(context)?.upper_bounds(&a, &b, &first).plan()?);
    assert_eq!(live(gpu, &first), [2, 3, 3]);

    let compactor = Compactor::<u32>::new(context)?;
    gpu.run(&compactor.run_lengths(&a, &first, &second, None).plan()?);
    assert_eq!(both(), [[1, 4, 9], [2, 1, 1]]);
    // A partition has a result for every element, and reports the number of flagged ones apart.
    let (flags, flagged) = (counted(gpu, &[0u8, 1, 0, 1]), Array::zeros(context, 1)?);
    gpu.run(&compactor.partition(&a, &flags, &first, &flagged).plan()?);
    assert_eq!([live(gpu, &first), live(gpu, &flagged)], [vec![1, 9, 1, 4], vec![2]]);
    gpu.run(&Expander::new(context)?.expand(&b, &first, None).ranks(&second).plan()?);
    assert_eq!(both(), [[0, 0, 1, 1, 1, 1, 2, 2, 2, 2], [0, 1, 0, 1, 2, 3, 0, 1, 2, 3]]);

    let scanner = Scanner::<u32>::new(context, Op::Sum)?;
    gpu.run(&scanner.reduce(&a, &first).by_key(&a, &second, None).plan()?);
    assert_eq!(both(), [[2, 4, 9], [1, 4, 9]]);
    gpu.run(&scanner.reduce(&a, &first).rows(3).plan()?);
    assert_eq!(live(gpu, &first), [6, 9]);
    gpu.run(&scanner.reduce(&a, &first).plan()?);
    assert_eq!(live(gpu, &first), [15]);

    let top_k = TopK::<u32>::new(context)?;
    for (k, expected) in [(2, vec![9, 4]), (10, vec![9, 4, 1, 1])] {
        gpu.run(&top_k.largest(&a, k, &first, &second).plan()?);
        assert_eq!(
            (live(gpu, &first), live(gpu, &second).len()),
            (expected.clone(), expected.len())
        );
    }
    gpu.run(&top_k.largest(&a, 1, &first, &second).rows(2).plan()?);
    assert_eq!(both(), [[1, 9], [0, 1]]);
    // A row or a line that is too short has fewer results, or none.
    gpu.run(&top_k.largest(&a, 2, &first, &second).rows(3).plan()?);
    assert_eq!(both(), [[4, 1, 9], [2, 0, 0]]);
    for (k, expected) in [(4, vec![9]), (5, vec![])] {
        gpu.run(&top_k.kth_smallest(&a, k, &first).plan()?);
        assert_eq!(live(gpu, &first), expected);
    }

    let (table, scatterer) =
        (Array::upload(context, &[0u32; 10])?, Scatterer::<u32>::new(context)?);
    let tuples = || Tensor::new(&a, &[ROOM, 1]);
    let scatter = scatterer.scatter(Tensor::new(&table, &[10]), tuples(), Tensor::new(&a, &[ROOM]));
    gpu.run(&scatter.reduction(Reduction::Add).plan()?);
    gpu.run(&scatterer.gather(Tensor::new(&table, &[10]), tuples(), &first).plan()?);
    assert_eq!(live(gpu, &first), [2, 2, 4, 9]);
    gpu.run(&Binner::<u32>::new(context)?.histogram(&b, Bins::ByValue(5), &first).plan()?);
    assert_eq!(live(gpu, &first), [0, 0, 1, 0, 2]);
    let (sums, edges) =
        (Array::<u32>::with_capacity(context, 9)?, Array::upload(context, &[0u32, 3, 9])?);
    gpu.run(
        &Binner::<u32>::new(context)?
            .histogram(&b, Bins::gpu_edges(&edges), &sums)
            .accumulate()
            .plan()?,
    );
    assert_eq!(live(gpu, &sums), [1, 2]);
    let status = Array::with_capacity(context, 1)?;
    gpu.run(
        &scatterer.gather(Tensor::new(&table, &[10]), tuples(), &first).status(&status).plan()?,
    );
    assert_eq!(live(gpu, &status), [upsweep_scatter_nd::Status::CLEAN]);
    Ok(())
}

#[test]
fn a_count_may_be_given_in_rows() -> Result<()> {
    let (gpu, context) = (portable(), &portable().context);
    let words = small_words(3, ROOM);
    let (input, sums) = (Array::upload(context, &words)?, dirty::<u32>(gpu));
    let scanner = Scanner::<u32>::new(context, Op::Sum)?;
    let expected =
        |rows| Vec::<u32>::from_iter(words.chunks(100).take(rows).map(|row| row.iter().sum()));

    gpu.run(&scanner.reduce(&input, &sums).count(Count::rows(3)).rows(100).plan()?);
    assert_eq!(live(gpu, &sums), expected(3));
    let batch = Array::<u32>::zeros(context, 1)?;
    let plan = scanner.reduce(&input, &sums).rows(100).count(Count::rows(&batch)).plan()?;
    // The last two would wrap around if they were multiplied before they are clamped.
    for rows in [7, 0, 60, 61, 42_949_673, u32::MAX] {
        batch.write(&gpu.queue, &[rows])?;
        gpu.run(&plan);
        assert_eq!(live(gpu, &sums), expected(rows as usize), "{rows} rows");
    }
    assert_eq!(refusal(scanner.reduce(&input, &sums).count(Count::rows(3)).plan()).0, "count");
    Ok(())
}

#[test]
fn a_count_that_is_too_large_is_kept_and_then_clamped() -> Result<()> {
    let (gpu, context) = (portable(), &portable().context);
    let (values, flags) = (counted(gpu, &[5u32, 4, 3, 2, 1]), counted(gpu, &[1u32; 5]));
    let (short, long) = (counted_in::<u32>(gpu, &[], 3), dirty::<u32>(gpu));
    let compactor = Compactor::<u32>::new(context)?;
    gpu.run(&compactor.select(&values, &flags, &short, None).with_indices(&long).plan()?);
    assert_eq!(short.read_count_blocking(context, &gpu.queue)?, 5);
    // The longer output got no more results than the shorter one.
    assert_eq!([live(gpu, &short), live(gpu, &long)], [[5, 4, 3], [0, 1, 2]]);
    gpu.run(&Sorter::<u32>::new(context)?.keys(&short).output(&long).plan()?);
    assert_eq!(live(gpu, &long), [3, 4, 5]);
    Ok(())
}

#[test]
fn arrays_may_share_a_count_in_a_buffer_of_the_callers() -> Result<()> {
    let (gpu, context) = (portable(), &portable().context);
    let draw_arguments = gpu.buffer(&[6u32, 4, 0, 0]);
    let instances = Slice::at(&draw_arguments, 4, 1);
    let values = gpu.guarded(&[8u32, 8, 3, 3, 7, 7]);
    let (values, unique) =
        (Array::<u32>::wrap(values.slice()).with_count(instances)?, dirty::<u32>(gpu));
    // The compaction reads the shared count, and then overwrites it.
    let unique = unique.with_count(instances)?;
    gpu.run(&Compactor::<u32>::new(context)?.unique(&values, &unique, None).plan()?);
    assert_eq!(live(gpu, &unique), [8, 3]);
    assert_eq!(gpu.read::<u32>(&draw_arguments), [6, 2, 0, 0]);
    Ok(())
}

#[test]
fn an_array_of_i64_gets_wide_indices() -> Result<()> {
    let (gpu, context) = (portable(), &portable().context);
    let (keys, indices) = (counted(gpu, &[30u32, 10, 20]), dirty::<i64>(gpu));
    gpu.run(&Sorter::<u32>::new(context)?.argsort(&keys, &indices).plan()?);
    assert_eq!(live(gpu, &indices), [1, 2, 0]);
    gpu.run(&Extremes::<u32>::new(context)?.argmin(&keys, &indices).plan()?);
    assert_eq!(live(gpu, &indices), [1]);
    gpu.run(&TopK::<u32>::new(context)?.smallest(&keys, 2, &dirty(gpu), &indices).plan()?);
    assert_eq!(live(gpu, &indices), [1, 2]);
    Ok(())
}

#[test]
fn a_count_that_would_be_lost_is_an_error() -> Result<()> {
    let (gpu, context) = (portable(), &portable().context);
    let (input, plain) = (dirty::<u32>(gpu), Array::<u32>::zeros(context, ROOM)?);
    let (sorter, compactor) = (Sorter::<u32>::new(context)?, Compactor::<u32>::new(context)?);
    let (argument, reason) = refusal(sorter.argsort(&input, &plain).plan());
    assert!(argument == "indices" && reason.contains("with_capacity"), "{reason}");
    let kept = Array::zeros(context, 1)?;
    assert_eq!(refusal(compactor.unique(input.slice(), &plain, &kept).plan()).0, "output");
    assert_eq!(refusal(compactor.unique(&input, plain.slice(), None).plan()).0, "kept");
    assert_eq!(refusal(sorter.keys(&plain).segments(&input).plan()).0, "segments");
    // A plain slice, or a count that is given by hand, leaves the matter to the caller.
    sorter.argsort(&input, plain.slice()).scratch_size()?;
    sorter.argsort(&input, &plain).count(&kept).scratch_size()?;
    Ok(())
}

#[test]
fn a_wrong_type_that_the_compiler_cannot_see_is_an_error() -> Result<()> {
    let (gpu, context) = (portable(), &portable().context);
    let (words, others, floats) = (dirty::<u32>(gpu), dirty::<u32>(gpu), dirty::<f32>(gpu));
    let sorter = Sorter::<u32>::new(context)?;
    let (argument, reason) = refusal(sorter.keys(words.slice()).output(&floats).plan());
    assert_eq!((argument, &*reason), ("output", "it is an array of `f32`: give an array of `u32`"));
    assert_eq!(refusal(sorter.argsort(&words, &others).i64_indices().plan()).0, "indices");
    let binner = Binner::<u32>::new(context)?;
    assert_eq!(refusal(binner.histogram(&words, Bins::ByValue(4), &floats).plan()).0, "counts");
    let edges = Array::upload(context, &[0f32, 1.0])?;
    assert_eq!(
        refusal(binner.histogram(&words, Bins::gpu_edges(&edges), &others).plan()).0,
        "bins"
    );
    let below = "fn predicate(x: f32, index: u32, limit: f32) -> bool { return x < limit; }";
    let (below, ten) =
        (Compactor::<f32>::with_predicate(context, below)?, Array::upload(context, &[10])?);
    assert_eq!(
        refusal(below.indices(&floats, &words, None).parameters(&ten).plan()).0,
        "parameters"
    );
    let (compactor, output) = (Compactor::<u32>::new(context)?, dirty(gpu));
    assert_eq!(
        refusal(compactor.select(&words, &others, &output, None).byte_flags().plan()).0,
        "flags"
    );
    Ok(())
}

#[test]
fn a_write_that_does_not_fit_changes_nothing() -> Result<()> {
    let (gpu, context) = (portable(), &portable().context);
    let (fixed, growing) =
        (Array::upload(context, &[1u8, 2, 3, 4, 5])?, counted_in(gpu, &[7u8], 5));
    assert_eq!(refusal(fixed.write(&gpu.queue, &[9; 4])).0, "data");
    assert_eq!(refusal(growing.write(&gpu.queue, &[9; 6])).0, "data");
    let storage = gpu.blank(4, upsweep_kernels::wgpu::BufferUsages::STORAGE);
    assert_eq!(
        refusal(fixed.with_count(Slice::new(&storage, 1))?.write(&gpu.queue, &[9; 5])).0,
        "count"
    );
    assert_eq!([live(gpu, &fixed), live(gpu, &growing)], [vec![1, 2, 3, 4, 5], vec![7]]);
    fixed.write(&gpu.queue, &[5, 4, 3, 2, 1])?;
    assert_eq!(live(gpu, &fixed), [5, 4, 3, 2, 1]);
    assert_eq!(live(gpu, &fixed.cast::<u16>()), [0x0405, 0x0203]);
    Ok(())
}
