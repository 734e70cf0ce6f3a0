//! The contracts of `docs/architecture.md`, on every operation of the registry.

use std::collections::HashSet;

use anyhow::{Context as _, Result, bail, ensure};
use pollster::block_on;
use upsweep_integration::{Placed, Placement, wgpu};
use upsweep_kernels::internal::{Class, kernel_count};
use upsweep_kernels::{Count, Error, Slice};
use upsweep_registry::{Case, Job, Setup, Size};
use upsweep_testkit::{Gpu, portable, random_words, tuned};

fn on_every_case(check: impl Fn(&Case) -> Result<()>) -> Result<()> {
    let mut cases = upsweep_registry::cases().filter(|case| case.depth.is_some());
    cases.try_for_each(|case| check(&case).context(case.name.clone()))
}

/// A job with all its elements live, and room for it, for a count and for its scratch.
fn place<'a>(gpu: &'a Gpu, case: &Case, placement: Placement) -> Result<(Job, Placed<'a>)> {
    let job = (case.job)(Size::dirty(case.test_len, case.test_len));
    let bare = Placed::new(gpu, &job, &[4], Placement::Bare);
    let count = bare.slices().pop().map(Count::from);
    let scratch = (job.plan)(&Setup { count, ..bare.setup() })?.scratch_bytes;
    let placed = Placed::new(gpu, &job, &[4, scratch], placement);
    Ok((job, placed))
}

/// With the count and the scratch that [`place`] made room for.
fn setup<'a>(placed: &'a Placed<'_>) -> Setup<'a> {
    let mut setup = placed.setup();
    let [count, scratch] = [2, 1].map(|from_end| setup.words[setup.words.len() - from_end]);
    setup.scratch = Some(Slice::at(scratch.buffer(), scratch.offset(), 4 * scratch.len()));
    Setup { count: Some(count.into()), ..setup }
}

/// One plan, recorded again as its count changes, on dirty outputs and on garbage scratch.
fn follows_its_count(gpu: &Gpu, case: &Case, placement: Placement) -> Result<()> {
    let (whole, placed) = place(gpu, case, placement)?;
    let (plan, len, count_at) =
        ((whole.plan)(&setup(&placed))?.plan, case.test_len, whole.operands.len());
    for live in [len, 0, len / 3, 1] {
        let size = Size::dirty(len, live);
        let job = (case.job)(size);
        placed.reset(&job, size.blank);
        placed.write(count_at, &[if live == len { u32::MAX } else { job.count(size) }]);
        placed.write(
            count_at + 1,
            &random_words(live as u64, placed.slices()[count_at + 1].len() as usize),
        );
        gpu.run(&plan);
        block_on(placed.check(&job)).with_context(|| format!("with {live} live"))?;
    }
    Ok(())
}

/// Plans with different fixed counts, in one pass and on one scratch.
fn shares_a_pass(gpu: &Gpu, case: &Case) -> Result<()> {
    let (_, owner) = place(gpu, case, Placement::Guarded)?;
    let sizes =
        [case.test_len - 1, case.test_len / 2, 0].map(|live| Size::dirty(case.test_len, live));
    let jobs = sizes.map(&case.job);
    let placed = jobs.each_ref().map(|job| Placed::new(gpu, job, &[], Placement::Guarded));
    let mut plans = Vec::new();
    for ((job, placed), size) in jobs.iter().zip(&placed).zip(sizes) {
        placed.reset(job, size.blank);
        let (count, scratch) = (Some(job.count(size).into()), setup(&owner).scratch);
        plans.push((job.plan)(&Setup { count, scratch, ..placed.setup() })?.plan);
    }
    gpu.run_all(&plans.iter().collect::<Vec<_>>());
    jobs.iter().zip(&placed).try_for_each(|(job, placed)| block_on(placed.check(job)))
}

#[test]
fn counts_guards_and_garbage_scratch_on_the_portable_path() -> Result<()> {
    on_every_case(|case| {
        follows_its_count(portable(), case, Placement::Guarded)?;
        shares_a_pass(portable(), case)
    })
}

#[test]
fn counts_guards_and_garbage_scratch_on_the_tuned_path() -> Result<()> {
    on_every_case(|case| {
        follows_its_count(tuned(), case, Placement::Guarded)?;
        shares_a_pass(tuned(), case)
    })
}

/// These are kernels of their own, so they take the tiles that compile fastest. Nothing else may
/// compile on their device meanwhile.
#[test]
fn everything_can_lie_in_one_buffer_and_is_compiled_once() -> Result<()> {
    let gpu = &portable().with_limits(|_| {}).with_class(Class::PortableSmall, None);
    on_every_case(|case| {
        follows_its_count(gpu, case, Placement::Arena)?;
        let compiled = kernel_count(&gpu.context);
        let (job, placed) = place(gpu, case, Placement::Arena)?;
        let _again = (job.plan)(&setup(&placed))?;
        ensure!(compiled > 0 && kernel_count(&gpu.context) == compiled, "it compiled again");
        Ok(())
    })
}

#[test]
fn every_wrong_operand_is_an_error_that_names_it() -> Result<()> {
    let gpu = portable();
    on_every_case(|case| {
        let (job, placed) = place(gpu, case, Placement::Guarded)?;
        let refusal = |change: &dyn Fn(Setup<'_>) -> Result<_, Error>| change(setup(&placed)).err();
        let (right, mut names) = (placed.slices(), HashSet::new());
        let with = |index: usize, slice: Slice<'_>| {
            let mut setup = setup(&placed);
            setup.words[index] = slice;
            (job.plan)(&setup).err()
        };
        for (index, operand) in job.operands.iter().enumerate() {
            let (buffer, len) = (right[index].buffer(), right[index].len());
            let vertices = gpu.blank(buffer.size(), wgpu::BufferUsages::VERTEX);
            let wrong = [
                Slice::at(buffer, 2, len),
                Slice::at(buffer, buffer.size(), len),
                Slice::new(&vertices, len),
            ];
            match wrong.map(|slice| with(index, slice)) {
                [
                    Some(Error::Misaligned { argument: first, offset: 2 }),
                    Some(Error::OutOfBounds { argument: second, .. }),
                    Some(Error::MissingUsage { argument }),
                ] if first == argument && second == argument && names.insert(argument) => {}
                errors => bail!("operand {index}: {errors:?}"),
            }
            let count = Some(Count::gpu(buffer, right[index].offset()));
            let error = refusal(&|setup| (job.plan)(&Setup { count, ..setup }));
            ensure!(
                matches!(error, Some(Error::Overlap { .. })) == operand.is_written(),
                "{error:?}"
            );
        }
        let scratch = setup(&placed).scratch.filter(|scratch| !scratch.is_empty());
        if let Some(scratch) = scratch.map(|it| Slice::at(it.buffer(), it.offset(), it.len() - 4)) {
            let error = refusal(&|setup| (job.plan)(&Setup { scratch: Some(scratch), ..setup }));
            ensure!(
                matches!(error, Some(Error::TooShort { argument: "scratch", .. })),
                "{error:?}"
            );
        }
        Ok(())
    })
}
