//! Checks the contracts in `docs/architecture.md` on every tested case of the registry. A new operation gets these
//! tests just by having a case.

use std::collections::HashSet;

use anyhow::{Context as _, Result, bail, ensure};
use pollster::block_on;
use upsweep_integration::{Placed, Placement, wgpu};
use upsweep_kernels::internal::{Class, compiler_waits};
use upsweep_kernels::{Count, Error, Slice};
use upsweep_registry::{Case, Setup, Size, Workload};
use upsweep_testkit::{Gpu, portable, tuned};

fn on_every_case(check: impl Fn(&Case) -> Result<()>) -> Result<()> {
    let mut cases = upsweep_registry::cases().filter(|case| case.depth.is_some());
    cases.try_for_each(|case| check(&case).context(case.name.clone()))
}

/// Builds the case with all its elements live, and allocates its operands and two extra ones: a count and scratch.
fn place<'a>(gpu: &'a Gpu, case: &Case, placement: Placement) -> Result<(Workload, Placed<'a>)> {
    let workload = (case.workload)(Size::dirty(case.test_len, case.test_len));
    let bare = Placed::new(gpu, &workload, &[4], Placement::Bare);
    let count = bare.slices().pop().map(Count::from);
    let scratch = (workload.plan)(&Setup { count, ..bare.setup() })?.scratch_bytes;
    let placed = Placed::new(gpu, &workload, &[4, scratch], placement);
    Ok((workload, placed))
}

/// Uses the two extra operands that [`place`] allocated as the setup's count and scratch.
fn with_count_and_scratch(mut setup: Setup<'_>) -> Setup<'_> {
    let [count, scratch] = [2, 1].map(|from_end| setup.words[setup.words.len() - from_end]);
    setup.scratch = Some(Slice::at(scratch.buffer(), scratch.offset(), 4 * scratch.len()));
    Setup { count: Some(count.into()), ..setup }
}

/// Checks that one plan follows its count on the GPU. The plan first runs on garbage, and then with several counts,
/// each time on dirty outputs and garbage scratch.
fn follows_its_count(
    gpu: &Gpu,
    case: &Case,
    (whole, placed): &(Workload, Placed<'_>),
) -> Result<()> {
    let plan = (whole.plan)(&with_count_and_scratch(placed.setup()))?.plan;
    let (len, count_at) = (case.test_len, whole.operands.len());
    placed.scramble(0);
    gpu.run(&plan);
    for live in [len, 0, len / 3, 1] {
        let size = Size::dirty(len, live);
        let workload = (case.workload)(size);
        placed.scramble(live as u64);
        placed.reset(&workload, size.blank);
        // A count past the end must be clamped to the whole length.
        placed.write(count_at, &[if live == len { u32::MAX } else { workload.count(size) }]);
        gpu.run(&plan);
        block_on(placed.check(&workload)).with_context(|| format!("with {live} live"))?;
    }
    Ok(())
}

/// Checks that plans can share a compute pass: one plan with neither a count nor `scratch`, and several with fixed
/// counts that all use `scratch`.
fn shares_a_pass(gpu: &Gpu, case: &Case, scratch: Option<Slice<'_>>) -> Result<()> {
    let len = case.test_len;
    let sizes = [len, len - 1, len / 2, 0].map(|live| Size::dirty(len, live));
    let workloads = sizes.map(&case.workload);
    let placed =
        workloads.each_ref().map(|workload| Placed::new(gpu, workload, &[], Placement::Guarded));
    let mut plans = Vec::new();
    for ((workload, placed), size) in workloads.iter().zip(&placed).zip(sizes) {
        placed.reset(workload, size.blank);
        let shared = Setup { count: Some(workload.count(size).into()), scratch, ..placed.setup() };
        plans.push((workload.plan)(&if size.live == len { placed.setup() } else { shared })?.plan);
    }
    gpu.run_all(&plans.iter().collect::<Vec<_>>());
    workloads
        .iter()
        .zip(&placed)
        .try_for_each(|(workload, placed)| block_on(placed.check(workload)))
}

fn counts_guards_and_garbage(gpu: &Gpu) -> Result<()> {
    on_every_case(|case| {
        let guarded = place(gpu, case, Placement::Guarded)?;
        follows_its_count(gpu, case, &guarded)?;
        shares_a_pass(gpu, case, with_count_and_scratch(guarded.1.setup()).scratch)
    })
}

#[test]
fn counts_guards_and_garbage_on_the_portable_path() -> Result<()> {
    counts_guards_and_garbage(portable())
}

#[test]
fn counts_guards_and_garbage_on_the_tuned_path() -> Result<()> {
    counts_guards_and_garbage(tuned())
}

/// Operands that share a buffer need kernel variants of their own, so this test uses the class with the small tiles
/// that compile fastest. It opens its own device, because it counts that device's compilations.
#[test]
fn everything_can_lie_in_one_buffer_and_is_compiled_once_side_by_side() -> Result<()> {
    let gpu = &portable().reopened().with_class(Class::PortableSmall, None);
    on_every_case(|case| {
        let arena @ (workload, placed) = &place(gpu, case, Placement::Arena)?;
        let before = compiler_waits(&gpu.context);
        drop((workload.plan)(&with_count_and_scratch(placed.setup()))?);
        let after = compiler_waits(&gpu.context);
        ensure!(
            after > 0 && after <= before + 1,
            "the plan compiled its kernels in {} batches",
            after - before
        );
        follows_its_count(gpu, case, arena)?;
        ensure!(compiler_waits(&gpu.context) == after, "planning again compiled a kernel");
        Ok(())
    })
}

#[test]
fn every_wrong_operand_is_an_error_that_names_it() -> Result<()> {
    let gpu = portable();
    on_every_case(|case| {
        let (workload, placed) = place(gpu, case, Placement::Guarded)?;
        let (right, mut names) = (placed.slices(), HashSet::new());
        // Plans with one operand replaced by `slice`, and returns the error.
        let with = |index: usize, slice: Slice<'_>| {
            let mut setup = placed.setup();
            setup.words[index] = slice;
            (workload.plan)(&with_count_and_scratch(setup)).err()
        };
        for (index, slice) in right.iter().enumerate().filter(|it| !it.1.is_empty()) {
            let (buffer, len) = (slice.buffer(), slice.len());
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
            let destroyed = gpu.blank(buffer.size(), Gpu::USAGE);
            destroyed.destroy();
            match with(index, Slice::new(&destroyed, len)) {
                Some(Error::Device { reason }) if reason.contains("destroyed") => {}
                error => bail!("operand {index}, destroyed: {error:?}"),
            }
        }
        // The count may lie inside an input, but not inside an operand that is written.
        let (count_at, scratch) = (workload.operands.len(), right[workload.operands.len() + 1]);
        for (operand, slice) in workload.operands.iter().zip(&right) {
            match with(count_at, Slice::at(slice.buffer(), slice.offset(), 1)) {
                Some(Error::Overlap { .. }) if operand.is_written() => {}
                None if !operand.is_written() => {}
                error => bail!("a count within an operand: {error:?}"),
            }
        }
        if let Some(len) = scratch.len().checked_sub(1) {
            let error = with(count_at + 1, Slice::at(scratch.buffer(), scratch.offset(), len));
            ensure!(
                matches!(error, Some(Error::TooShort { argument: "scratch", .. })),
                "{error:?}"
            );
        }
        Ok(())
    })
}
