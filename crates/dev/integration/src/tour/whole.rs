//! What concerns every primitive.

use anyhow::{Result, ensure};
use upsweep_radix_sort::Sorter;
use upsweep_scan::{Count, Error, Op, Scanner, Slice};

use super::same;
use super::scan::prefixes;
use crate::{Gpu, random_words};

/// A count, keys, their sums and a total in one buffer. Browsers alone refuse bindings that overlap.
pub async fn operands_in_one_buffer(gpu: &Gpu) -> Result<()> {
    let (live, keys_at, sums_at) = (900, 1, 1024);
    let mut words = random_words(2048, 0xffff);
    words[0] = live as u32;
    let arena = gpu.buffer(&words);
    let at = |word: usize, len: usize| Slice::at(&arena, 4 * word as u64, len);
    let count = Count::gpu(&arena, 0);
    let sort = Sorter::<u32>::new(&gpu.context)?.keys(at(keys_at, 1000)).count(count).plan()?;
    let scan = Scanner::<u32>::new(&gpu.context, Op::Sum)?
        .exclusive(at(keys_at, 1000))
        .output(at(sums_at, 1000))
        .total(at(sums_at + 1000, 1))
        .count(count)
        .plan()?;
    gpu.run(&[&sort, &scan]);

    words[keys_at..][..live].sort();
    let sums = prefixes(&words[keys_at..][..live], 0, u32::wrapping_add);
    words[sums_at..][..live].copy_from_slice(&sums[..live]);
    words[sums_at + 1000] = sums[live];
    same("the buffer", &gpu.read(&arena).await?, &words)
}

/// The users' self-check, which also walks a BVH.
pub async fn self_check(gpu: &Gpu) -> Result<()> {
    let report = upsweep_self_check::run(&gpu.context, &gpu.queue).await;
    ensure!(report.passed(), "{report}");
    Ok(())
}

/// An error, where a browser might leave a future pending for ever.
pub async fn lost_device(gpu: &Gpu) -> Result<()> {
    let gpu = Gpu::open(gpu.context.path()).await?;
    let scanner = Scanner::<u32>::new(&gpu.context, Op::Sum)?;
    gpu.device.destroy();
    let mut data = [3, 1, 2];
    let result = scanner.exclusive_slice(&gpu.queue, &mut data).await;
    ensure!(matches!(result, Err(Error::Device { .. })), "{result:?}");
    same("the caller's data", &data, &[3, 1, 2])
}
