//! After `warm_up` at some capacity, planning at any smaller size or shape must compile nothing.

use anyhow::Result;
use upsweep_group::{Column, Grouper, Joiner, TableSorter};
use upsweep_histogram::{Binner, Bins};
use upsweep_kernels::internal::{
    Class, Profile, as_profile, compiler_waits, listing_warm_ups, variants_of,
};
use upsweep_radix_sort::Sorter;
use upsweep_scan::{Compactor, Context, Count, Extremes, F16, Op, Path, Scanner, Slice};
use upsweep_scatter_nd::{Reduction, Scatterer, Tensor};
use upsweep_search::{Merger, Searcher};
use upsweep_testkit::{Gpu, Maybe, Rng};
use upsweep_top_k::TopK;

const CAPACITY: u64 = 1 << 24;

/// A random size from 1 to `most`, in which every order of magnitude is about equally likely.
fn size(rng: &mut Rng, most: u64) -> u64 {
    let halvings = rng.u32(..=most.ilog2());
    rng.u64(1..=most >> halvings)
}

/// Checks that a warm-up of `$builder` at the full capacity lists every kernel that it needs at random smaller
/// shapes.
///
/// `$builder` may use the shape `[$outer, $length, $inner]`, and `$array()` for a slice of that size. The check runs
/// with the plan's own scratch and with a caller's, which can need other variants. It only compares lists, since
/// there are too many kernels to compile.
macro_rules! covers {
    ($listed:expr, |$outer:ident, $length:ident, $inner:ident, $array:ident| $builder:expr) => {
        for scratch in [None, Some(Slice::placeholder(1u64 << 33))] {
            let mut rng = Rng::with_seed(18);
            let ($outer, $length, $inner) = (2u64, CAPACITY / 4, 2u64);
            let $array = || Slice::placeholder($outer * $length * $inner);
            $builder.maybe(scratch, |it, scratch| it.scratch(scratch)).warm_up()?;
            let found = std::mem::take(&mut *$listed.lock().unwrap());
            let mut planned = 0;
            for _ in 0..400 {
                let $length = size(&mut rng, CAPACITY);
                let $inner = if rng.bool() { 1 } else { size(&mut rng, CAPACITY / $length) };
                let $outer = size(&mut rng, CAPACITY / $length / $inner);
                let $array = || Slice::placeholder($outer * $length * $inner);
                let builder = $builder;
                let variants = builder.internal_planner().and_then(|it| variants_of(it, scratch));
                let Ok(variants) = variants else { continue };
                planned += 1;
                let missed = variants.iter().find(|&it| !found.contains(it));
                assert_eq!(
                    missed.map(|it| it.describe()),
                    None,
                    "{} at {:?}",
                    stringify!($builder),
                    [$outer, $length, $inner]
                );
            }
            assert!(planned > 100, "{}", stringify!($builder));
        }
    };
}

fn covers_every_operation(context: &Context) -> Result<()> {
    let (context, listed) = &listing_warm_ups(context);
    let (room, live) = (|| Slice::placeholder(CAPACITY), Count::from(Slice::placeholder(1)));
    let (sorter, halves) = (Sorter::<f32>::new(context)?, Sorter::<F16>::new(context)?);
    covers!(listed, |o, l, i, array| sorter.argsort(array(), array()).count(live));
    covers!(listed, |o, l, i, array| sorter.keys(array()));
    // Integer keys have a sort route that floats lack, with kernels of its own.
    let integers = Sorter::<u32>::new(context)?;
    covers!(listed, |o, l, i, array| integers.keys(array()));
    covers!(listed, |o, l, i, array| sorter.pairs(array(), array()).rows(l * i));
    covers!(listed, |o, l, i, array| sorter.keys(array()).segments(Slice::placeholder(l)));
    covers!(listed, |o, l, i, array| halves.argsort(array(), array()).axis(o, l, i));
    let (scanner, extremes) =
        (Scanner::<f32>::new(context, Op::Sum)?, Extremes::<f32>::new(context)?);
    covers!(listed, |o, l, i, array| scanner.exclusive(array()).count(live));
    covers!(listed, |o, l, i, array| scanner.inclusive(array()).output(array()).axis(o, l, i));
    covers!(listed, |o, l, i, array| scanner.reduce(array(), room()).axis(o, l, i));
    covers!(listed, |o, l, i, array| scanner
        .reduce(array(), room())
        .segments(Slice::placeholder(l)));
    covers!(listed, |o, l, i, array| scanner.reduce(array(), room()).by_key::<u32>(
        array(),
        room(),
        room()
    ));
    covers!(listed, |o, l, i, array| extremes.argmax(array(), room()).rows(l * i));
    let compactor = Compactor::<u32>::new(context)?;
    covers!(listed, |o, l, i, array| compactor.select(array(), array(), array(), room()));
    let (top_k, binner) = (TopK::<f32>::new(context)?, Binner::<u32>::new(context)?);
    covers!(listed, |o, l, i, array| top_k.largest(array(), 50, room(), room()).rows(l * i));
    covers!(listed, |o, l, i, array| top_k.median(array(), room()).axis(o, l, i));
    covers!(listed, |o, l, i, array| binner
        .histogram(array(), Bins::ByValue(64), room())
        .rows(l * i));
    let (searcher, merger) = (Searcher::<u32>::new(context)?, Merger::<u32>::new(context)?);
    covers!(listed, |o, l, i, array| searcher.lower_bounds(array(), Slice::placeholder(l), room()));
    covers!(listed, |o, l, i, _array| merger.keys(
        Slice::placeholder(l),
        Slice::placeholder(i),
        Slice::placeholder(l + i)
    ));
    let (grouper, joiner) = (Grouper::new(context)?, Joiner::new(context)?);
    let (tables, key) = (TableSorter::new(context)?, |keys| Column::new::<u32>(keys));
    covers!(listed, |o, l, i, array| grouper
        .group(key(array()), array(), room())
        .members(array(), room()));
    covers!(listed, |o, l, i, array| grouper.totals(array(), l).sum(key(array()), room()));
    covers!(listed, |o, l, i, array| joiner.inner(
        key(array()),
        key(Slice::placeholder(i * l)),
        array(),
        array(),
        room()
    ));
    covers!(listed, |o, l, i, array| tables.argsort([key(array()); 3], array()));
    let scatterer = Scatterer::<f32>::new(context)?;
    let tensor = |shape: [u64; 2]| Tensor::new(room(), &shape.map(|it| it as usize));
    let indices = |tuples: u64| Tensor::<u32>::new(room(), &[tuples as usize, 1]);
    covers!(listed, |o, l, i, _array| {
        scatterer
            .scatter(tensor([l, i]), indices(o * l), tensor([o * l, i]))
            .reduction(Reduction::Add)
            .ordered()
    });
    // Without float atomics, a sum of many wide rows sorts its tuples, which takes other kernels.
    covers!(listed, |o, l, i, _array| {
        let (tuples, width) = (o * l / 32 + 1, 16 * i.min(2));
        scatterer
            .scatter(tensor([9, width]), indices(tuples), tensor([tuples, width]))
            .reduction(Reduction::Add)
    });
    Ok(())
}

#[test]
fn a_warm_up_finds_the_kernels_of_every_size_and_shape() -> Result<()> {
    let gpu = pollster::block_on(Gpu::request(Path::Portable, |_| {}))?;
    let profiles = [Class::Portable, Class::Nvidia]
        .map(|class| Profile::all().into_iter().find(|it| it.class == class));
    profiles
        .into_iter()
        .flatten()
        .try_for_each(|it| covers_every_operation(&as_profile(&gpu.context, it)))
}

#[test]
fn after_a_warm_up_on_another_thread_planning_compiles_nothing() -> Result<()> {
    let (gpu, capacity) = (pollster::block_on(Gpu::request(Path::Tuned, |_| {}))?, 60_000);
    let scanner = Scanner::<u32>::new(&gpu.context, Op::Sum)?;
    let (other, scratch) = (scanner.clone(), gpu.blank(1 << 16, Gpu::USAGE));
    let warm_up = move || {
        let [input, total, scratch] = [capacity, 1, 1 << 16].map(Slice::placeholder);
        other.reduce(input, total).scratch(scratch).warm_up()
    };
    std::thread::spawn(warm_up).join().unwrap()?;
    let (compiled, input, total) =
        (compiler_waits(&gpu.context), gpu.buffer(&vec![2u32; capacity]), gpu.buffer(&[9u32]));
    for len in [0, 5, 9000, capacity] {
        gpu.run(
            &scanner
                .reduce(Slice::new(&input, len), Slice::new(&total, 1))
                .scratch(Slice::new(&scratch, 1 << 16))
                .plan()?,
        );
        assert_eq!(
            (gpu.read::<u32>(&total), compiler_waits(&gpu.context)),
            (vec![2 * len as u32], compiled)
        );
    }
    Ok(())
}
