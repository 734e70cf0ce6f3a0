//! A sequence gives the results of its steps, shares its memory, and reports overflows and mistakes by their step.

use anyhow::Result;
use upsweep_histogram::{Binner, Bins};
use upsweep_kernels::internal::{compiler_waits, dispatch_count, listing_warm_ups};
use upsweep_kernels::{Array, Context, Error, Overflow, Path, Sequence, Slice};
use upsweep_radix_sort::Sorter;
use upsweep_scan::{Compactor, Expander, Op, Scanner};
use upsweep_testkit::{Gpu, Rng, both_paths, portable};

use crate::arrays::{ROOM, counted, counted_in, dirty, live, small_words, sorted};

/// Describes a job that finds the distinct values of `input`, and how often each occurs.
fn tally(
    job: &mut Sequence,
    context: &Context,
    [input, values, lengths]: [&Array<u32>; 3],
) -> Result<(), Error> {
    let in_order = job.array(input.len());
    job.add(Sorter::<u32>::new(context)?.keys(input).output(&in_order))?;
    job.add(Compactor::<u32>::new(context)?.run_lengths(&in_order, values, lengths, None))?;
    Ok(())
}

pub(crate) fn check_tally(gpu: &Gpu) -> Result<()> {
    let words = small_words(5, 50_000);
    let (input, values, lengths) = (counted_in(gpu, &words, 60_000), dirty(gpu), dirty(gpu));
    let mut job = Sequence::new(&gpu.context);
    tally(&mut job, &gpu.context, [&input, &values, &lengths])?;
    let scratch = gpu.garbage(job.scratch_size()?);
    gpu.run(&job.scratch(scratch.slice()).plan()?);
    scratch.read();
    let expected = (0..100).map(|value| words.iter().filter(|&&word| word == value).count() as u32);
    assert_eq!(
        [live(gpu, &values), live(gpu, &lengths)],
        [Vec::from_iter(0..100), expected.collect()],
        "{gpu}"
    );
    Ok(())
}

#[test]
fn a_sequence_compiles_its_kernels_in_one_wait() -> Result<()> {
    let gpu = Gpu::open(Path::Portable, |_| {});
    let [input, values, lengths] =
        [(); 3].map(|()| Array::with_capacity(&gpu.context, 100).unwrap());
    let (mut job, waits) = (Sequence::new(&gpu.context), compiler_waits(&gpu.context));
    tally(&mut job, &gpu.context, [&input, &values, &lengths])?;
    drop(job.plan()?);
    assert_eq!(compiler_waits(&gpu.context), waits + 1);
    Ok(())
}

#[test]
fn the_steps_share_a_callers_scratch() -> Result<()> {
    both_paths().into_iter().try_for_each(check_tally)
}

/// Runs random jobs on a few arrays, some of them the sequence's own and some the caller's, and compares each of the
/// caller's with the CPU. Arrays are reused, so counts are overwritten while others still share them.
#[test]
fn random_jobs_agree_with_the_cpu() -> Result<()> {
    let (gpu, context) = (portable(), &portable().context);
    let (sorter, compactor) = (Sorter::<u32>::new(context)?, Compactor::<u32>::new(context)?);
    let (scanner, mut rng) = (Scanner::<u32>::new(context, Op::Sum)?, Rng::with_seed(32));
    for round in 0..60 {
        let mut job = Sequence::new(context);
        let starts = [ROOM, 900, 30].map(|len| small_words(rng.u64(..), len));
        let mut arrays = Vec::from_iter(starts.iter().map(|words| counted(gpu, words)));
        arrays.extend([(); 3].map(|()| job.array(ROOM)));
        let mut expected = Vec::from_iter(starts.map(Some).into_iter().chain([None, None, None]));
        for _ in 0..12 {
            let (from, to) = (rng.usize(..6), rng.usize(..6));
            let Some(mut words) = expected[from].clone().filter(|_| from != to) else { continue };
            let (input, output) = (&arrays[from], &arrays[to]);
            match rng.u32(..4) {
                0 => {
                    job.add(sorter.keys(input).output(output))?;
                    words.sort();
                }
                1 => {
                    job.add(compactor.unique(input, output, None))?;
                    words.dedup();
                }
                2 => {
                    job.add(scanner.reduce(input, output).rows(3))?;
                    words = words.chunks(3).map(|row| row.iter().sum()).collect();
                }
                _ => {
                    let most = rng.usize(..1000);
                    job.add(sorter.keys(input).output(output).count(most))?;
                    words = sorted(&words[..most.min(words.len())]);
                }
            }
            expected[to] = Some(words);
        }
        gpu.run(&job.plan()?);
        for (array, expected) in arrays.iter().zip(expected).take(3) {
            assert!(Some(live(gpu, array)) == expected, "round {round}");
        }
    }
    Ok(())
}

#[test]
fn arrays_take_turns_in_memory_and_counts_are_not_copied_between_them() -> Result<()> {
    let (gpu, context) = (portable(), &portable().context);
    let (input, total) = (counted(gpu, &[1u32, 2, 3]), Array::<u32>::zeros(context, 1)?);
    let (scanner, mut job) = (Scanner::<u32>::new(context, Op::Sum)?, Sequence::new(context));
    let mut latest = input.clone();
    for _ in 0..10 {
        let next = job.array(ROOM);
        job.add(scanner.inclusive(&latest).output(&next))?;
        latest = next;
    }
    job.add(scanner.reduce(&latest, &total))?;
    assert!((2 * 4 * ROOM as u64..3 * 4 * ROOM as u64).contains(&job.memory_size()?));
    let plan = job.plan()?;
    gpu.run(&plan);
    // Ten scans turn 1, 2, 3 into 1, 12, 78.
    assert_eq!(live(gpu, &total), [91]);

    let (other, count) = (dirty::<u32>(gpu), Array::<u32>::zeros(context, 1)?);
    let scan = scanner.inclusive(input.slice()).output(other.slice()).count(&count).plan()?;
    let reduce = scanner.reduce(input.slice(), &total).count(&count).plan()?;
    assert_eq!(dispatch_count(&plan), 10 * dispatch_count(&scan) + dispatch_count(&reduce));
    Ok(())
}

#[test]
fn the_status_names_the_first_step_that_overflows() -> Result<()> {
    for gpu in both_paths() {
        let context = &gpu.context;
        let (counts, drawn) = (dirty::<u32>(gpu), counted_in::<u32>(gpu, &[], 3));
        let status = gpu.guarded(&[Overflow { step: 9, needed: 9 }]);
        let mut job = Sequence::new(context);
        let owners = job.array(10);
        job.add(Sorter::<u32>::new(context)?.keys(&counts))?;
        let expand = job.add(Expander::new(context)?.expand(&counts, &owners, None))?;
        let unique =
            job.add(Compactor::<u32>::new(context)?.unique(&owners, &drawn, None).clamped())?;
        let plan = job.status(status.slice()).plan()?;
        let cases = [
            (vec![5, 5], Overflow::default(), 2),
            (vec![1, 1, 1, 1, 1], Overflow { step: unique, needed: 5 }, 3),
            (vec![2, 2, 2, 2, 2, 2], Overflow { step: expand, needed: 12 }, 3),
            (vec![], Overflow::default(), 0),
        ];
        for (input, expected, clamped) in cases {
            counts.write(&gpu.queue, &input)?;
            gpu.run(&plan);
            assert_eq!(status.read(), [expected], "{gpu}");
            assert_eq!(drawn.read_count_blocking(context, &gpu.queue)?, clamped, "{gpu}");
        }
        status.write(&[Overflow { step: 9, needed: 9 }]);
        gpu.run(&Sequence::new(context).status(status.slice()).plan()?);
        assert!(!status.read()[0].has_happened());
    }
    Ok(())
}

#[test]
fn an_array_that_is_added_to_starts_from_zero_on_every_run() -> Result<()> {
    let (gpu, context) = (portable(), &portable().context);
    let (input, starts) = (counted(gpu, &[2u32, 0, 2]), dirty::<u32>(gpu));
    let (binner, mut job) = (Binner::<u32>::new(context)?, Sequence::new(context));
    let bins = job.array::<u32>(4);
    let add = binner.histogram(&input, Bins::ByValue(4), &bins).accumulate();
    assert!(job.add(&add).unwrap_err().to_string().contains("fill_with_zeros"));
    job.fill_with_zeros(&bins)?;
    job.add(&add)?;
    job.add(&add)?;
    job.add(Scanner::<u32>::new(context, Op::Sum)?.inclusive(&bins).output(&starts))?;
    let plan = job.plan()?;
    gpu.run_all(&[&plan, &plan]);
    assert_eq!(live(gpu, &starts), [2, 2, 6, 6]);
    Ok(())
}

#[test]
fn an_error_names_its_step_and_loses_nothing() -> Result<()> {
    let (gpu, context) = (portable(), &portable().context);
    let (sorter, input, output) =
        (Sorter::<u32>::new(context)?, counted(gpu, &[2u32, 1]), dirty(gpu));
    let (mut job, mut other) = (Sequence::new(context), Sequence::new(context));
    let (own, short, foreign) = (job.array(ROOM), job.array(5), other.array(ROOM));
    job.add(sorter.keys(&input).output(&own))?;

    let message = |result: Result<u32, Error>| result.unwrap_err().to_string();
    assert_eq!(
        message(job.add(sorter.keys(&own).output(&short).label("by depth"))),
        "step 1 (by depth): `output` has a length of 5: make it at least 6000"
    );
    assert!(
        message(job.add(sorter.keys(&short)))
            .starts_with("step 1 (Sort): `keys`: no earlier step writes")
    );
    assert!(
        message(job.add(sorter.keys(&own).output(&foreign)))
            .contains("`output`: it belongs to a sequence")
    );
    assert!(
        sorter
            .keys(&own)
            .plan()
            .unwrap_err()
            .to_string()
            .starts_with("`keys`: it belongs to a sequence")
    );
    assert!(own.read_count_blocking(context, &gpu.queue).is_err());
    let elsewhere = Sorter::<u32>::new(&upsweep_testkit::tuned().context)?;
    assert!(message(job.add(elsewhere.keys(&own))).contains("another device"));

    assert_eq!(job.add(sorter.keys(&own).output(&output).descending())?, 1);
    gpu.run(&job.plan()?);
    assert_eq!(live(gpu, &output), [2, 1]);

    let too_small = gpu.garbage(4);
    let Err(Error::Step { step: 0, error, .. }) = job.scratch(too_small.slice()).plan() else {
        panic!()
    };
    assert!(matches!(*error, Error::TooShort { argument: "scratch", .. }));
    other.add(sorter.keys(Slice::placeholder(10)))?;
    assert!(matches!(other.plan(), Err(Error::Step { step: 0, .. })));
    Ok(())
}

#[test]
fn a_warm_up_covers_every_smaller_size() -> Result<()> {
    let (context, listed) = listing_warm_ups(&portable().context);
    let describe = |job: &mut Sequence, len: usize| {
        let placeholder = || Array::wrap(Slice::placeholder(len)).with_count(Slice::placeholder(1));
        tally(job, &context, [&placeholder()?, &placeholder()?, &placeholder()?])?;
        job.scratch(Slice::placeholder(1 << 30));
        Ok(())
    };
    Sequence::warm_up(&context, |job| describe(job, 1 << 22))?;
    let listed = listed.lock().unwrap();
    for len in [1, 100, 5000, 77_777, 1 << 22] {
        let mut job = Sequence::new(&context);
        describe(&mut job, len)?;
        let blueprint = job.internal_blueprint(|variant| {
            Ok(upsweep_kernels::internal::Kernel {
                pipeline: variant.clone(),
                bindings: variant.bindings()?,
            }
            .into())
        })?;
        assert!(!blueprint.launches.is_empty());
        for launch in blueprint.launches {
            assert!(
                listed.contains(&launch.kernel.pipeline),
                "{len}: {}",
                launch.kernel.pipeline.describe()
            );
        }
    }
    Ok(())
}
