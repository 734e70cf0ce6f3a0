//! Extreme shapes and placements of operands, at the edge of what can be planned.

use anyhow::Result;
use upsweep_histogram::{Binner, Bins};
use upsweep_radix_sort::Sorter;
use upsweep_scan::{Compactor, Count, Error, Expander, Extremes, Op, Scanner, Slice};
use upsweep_scatter_nd::{Reduction, Scatterer, Status, Tensor};
use upsweep_search::{Merger, Searcher};
use upsweep_testkit::{portable, run_on_garbage};
use upsweep_top_k::Sampler;

#[test]
fn billions_of_empty_tuples_are_nothing_to_do() -> Result<()> {
    let gpu = portable();
    let (empty, status) = (gpu.buffer(&[0u32]), gpu.guarded(&[9u32; 2]));
    let tensor = |shape: &[usize]| Tensor::<i64>::new(Slice::new(&empty, 0), shape);
    let (scatterer, many) = (Scatterer::<i64>::new(&gpu.context)?, tensor(&[4_000_000_000, 0]));
    for reduction in [Reduction::None, Reduction::Mean] {
        let scatter =
            scatterer.scatter(tensor(&[0]), many.clone(), many.clone()).reduction(reduction);
        assert_eq!(scatter.scratch_size()?, 0);
        run_on_garbage!(gpu, scatter.status(status.slice()))?;
        assert_eq!(status.read(), bytemuck::cast::<_, [u32; 2]>(Status::CLEAN));
    }
    assert_eq!(scatterer.gather(tensor(&[0]), many, Slice::new(&empty, 0)).scratch_size()?, 0);
    Ok(())
}

#[test]
fn a_count_never_keeps_an_axis_from_planning() -> Result<()> {
    let context = &portable().context;
    let (scanner, extremes) =
        (Scanner::<u32>::new(context, Op::Sum)?, Extremes::<u32>::new(context)?);
    let mut planned = 0;
    for [outer, length, inner] in [
        [1u64, 5, 13_000_000],
        [1, 5000, 1_000_000 / 2],
        [40, 2049, 40_000],
        [3, 90, 7_000_000],
        [9_000_000, 40, 3],
        [1, 1 << 30, 2],
    ] {
        let [input, output] = [outer * length * inner, outer * inner].map(Slice::placeholder);
        let sizes = |count: Count<'_>| {
            [
                scanner.inclusive(input).axis(outer, length, inner).count(count).scratch_size(),
                scanner
                    .reduce(input, output)
                    .axis(outer, length, inner)
                    .count(count)
                    .scratch_size(),
                extremes
                    .argmax(input, output)
                    .axis(outer, length, inner)
                    .count(count)
                    .scratch_size(),
            ]
        };
        for count in [0, 100, 1 << 24, 1 << 26] {
            for (whole, part) in sizes(Count::fixed(u64::MAX)).into_iter().zip(sizes(count.into()))
            {
                planned += usize::from(whole.is_ok());
                assert!(
                    whole.is_err() || part.is_ok(),
                    "{:?} with {count}: {part:?}",
                    [outer, length, inner]
                );
            }
        }
    }
    assert!(planned > 50);
    Ok(())
}

#[test]
fn a_count_scans_the_start_of_a_tensor_past_a_binding() -> Result<()> {
    let (gpu, inner) = (portable(), 13_000_000);
    let tensor = gpu.blank(4 * 5 * inner, upsweep_testkit::Gpu::USAGE);
    gpu.queue.write_buffer(&tensor, 0, bytemuck::cast_slice(&[7u32; 102]));
    let scanner = Scanner::<u32>::new(&gpu.context, Op::Sum)?;
    gpu.run(
        &scanner
            .exclusive(Slice::new(&tensor, 5 * inner))
            .axis(1, 5, inner)
            .initial(3)
            .count(100)
            .plan()?,
    );
    assert_eq!(
        Slice::at(&tensor, 4 * 98, 4).read_blocking::<u32>(&gpu.context, &gpu.queue)?,
        [3, 3, 7, 7]
    );
    Ok(())
}

#[test]
fn a_result_may_lie_far_from_inputs_that_are_close_to_each_other() -> Result<()> {
    let gpu = portable();
    let mut words = [9u32; 513];
    words[..3].copy_from_slice(&[4, 5, 6]);
    words[10..13].copy_from_slice(&[1, 0, 1]);
    let (buffer, output) = (gpu.buffer(&words), gpu.guarded(&[9u32; 2]));
    let [values, flags, kept] =
        [(0, 3), (40, 3), (2048, 1)].map(|(at, len)| Slice::at(&buffer, at, len));
    let compactor = Compactor::<u32>::new(&gpu.context)?;
    run_on_garbage!(gpu, compactor.select(values, flags, output.slice(), kept))?;
    words[512] = 2;
    assert_eq!((output.read(), gpu.read::<u32>(&buffer)), (vec![4, 6], words.into()));
    Ok(())
}

#[test]
fn an_error_names_what_the_caller_wrote() -> Result<()> {
    let context = &portable().context;
    let buffer = portable().buffer(&[0u32; 16]);
    let (negative, [a, b, c]) = (Slice::new(&buffer, -1), [(); 3].map(|()| Slice::placeholder(16)));
    let (sorter, scanner) = (Sorter::<u32>::new(context)?, Scanner::<u32>::new(context, Op::Sum)?);
    let (compactor, searcher) = (Compactor::<u32>::new(context)?, Searcher::<u32>::new(context)?);
    let cases: [(Result<u64, Error>, _); 14] = [
        (sorter.keys(negative).scratch_size(), "keys"),
        (sorter.keys(negative).rows(2).scratch_size(), "keys"),
        (sorter.records(negative).scratch_size(), "records"),
        (sorter.gather(a, negative, b).scratch_size(), "indices"),
        (compactor.unique(negative, a, b).scratch_size(), "values"),
        (compactor.indices(negative, a, b).scratch_size(), "flags"),
        (Expander::new(context)?.expand(negative, a, b).scratch_size(), "counts"),
        (searcher.lower_bounds(negative, a, b).scratch_size(), "keys"),
        (Merger::<u32>::new(context)?.keys(a, negative, b).scratch_size(), "b"),
        (Sampler::<f32>::new(context)?.sample(negative, a, b, c).scratch_size(), "logits"),
        (scanner.inclusive(a).rows(3).scratch_size(), "rows"),
        (scanner.reduce(a, b).rows(3).scratch_size(), "rows"),
        (sorter.keys(a).rows(3).scratch_size(), "rows"),
        (
            Binner::<u32>::new(context)?.histogram(a, Bins::ByValue(1), b).rows(3).scratch_size(),
            "rows",
        ),
    ];
    for (result, name) in cases {
        let message = result.unwrap_err().to_string();
        assert!(message.starts_with(&format!("`{name}`")), "{message}");
    }
    Ok(())
}
