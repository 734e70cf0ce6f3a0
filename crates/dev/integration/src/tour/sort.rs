//! The sorts.

use anyhow::Result;
use upsweep_radix_sort::{Count, Slice, Sorter};

use super::{LEN, RUNS, same, stalled};
use crate::{Gpu, random_words};

/// Pairs with repeated keys of every kind of float, descending, with their count on the GPU.
pub async fn tiles_sort(gpu: &Gpu) -> Result<()> {
    let (bits, live) = (random_words(LEN, 0xff81_8083), LEN - 77);
    let mut order: Vec<u32> = (0..LEN as u32).collect();
    let (keys, values, count) = (gpu.buffer(&bits), gpu.buffer(&order), gpu.buffer(&[live as u32]));
    let (sorted_keys, sorted_values) = (gpu.buffer(&bits), gpu.buffer(&order));
    let key = |index: u32| f32::from_bits(bits[index as usize]);
    order[..live].sort_by(|&a, &b| key(b).total_cmp(&key(a)));
    let expected_keys: Vec<_> = order.iter().map(|&index| bits[index as usize]).collect();
    let plan = Sorter::<f32, u32>::new(&gpu.context)?
        .pairs(Slice::new(&keys, LEN), Slice::new(&values, LEN))
        .descending()
        .output(Slice::new(&sorted_keys, LEN))
        .output_values(Slice::new(&sorted_values, LEN))
        .count(Count::gpu(&count, 0))
        .plan()?;
    for _ in 0..RUNS {
        gpu.run(&[&plan]);
        same("keys", &gpu.read(&sorted_keys).await?, &expected_keys)?;
        same("values", &gpu.read(&sorted_values).await?, &order)?;
    }
    Ok(())
}

/// [`tiles_sort`] through the fallback.
pub async fn stalls_sort(gpu: &Gpu) -> Result<()> {
    stalled(gpu, tiles_sort).await
}

/// As many as one workgroup sorts alone.
pub async fn sort_of_few_keys(gpu: &Gpu) -> Result<()> {
    let mut keys = random_words(1001, !0);
    let mut expected = keys.clone();
    expected.sort();
    Sorter::<u32>::new(&gpu.context)?.sort_slice(&gpu.queue, &mut keys).await?;
    same("keys", &keys, &expected)
}

/// Keys of 64 bits, which browsers have no type for.
pub async fn sort_of_wide_keys(gpu: &Gpu) -> Result<()> {
    let mut keys: Vec<i64> = bytemuck::pod_collect_to_vec(&random_words(LEN / 4 * 2, !0));
    let mut expected = keys.clone();
    expected.sort();
    Sorter::<i64>::new(&gpu.context)?.sort_slice(&gpu.queue, &mut keys).await?;
    same("keys", &keys, &expected)
}

/// Each row by itself.
pub async fn sort_of_rows(gpu: &Gpu) -> Result<()> {
    let mut expected = random_words(40 * 300, !0);
    let keys = gpu.buffer(&expected);
    expected.chunks_mut(300).for_each(<[u32]>::sort);
    let sorter = Sorter::<u32>::new(&gpu.context)?;
    gpu.run(&[&sorter.keys(Slice::new(&keys, expected.len())).rows(300).plan()?]);
    same("keys", &gpu.read(&keys).await?, &expected)
}
