//! The scans.

use anyhow::Result;
use upsweep_scan::{Compactor, Count, Op, Scanner, Slice};

use super::{LEN, RUNS, same, stalled};
use crate::{Gpu, random_words};

/// The exclusive scan of `input`, with the total after it.
pub(super) fn prefixes<T: Copy>(input: &[T], identity: T, combine: impl Fn(T, T) -> T) -> Vec<T> {
    let mut prefixes = vec![identity];
    for (index, &element) in input.iter().enumerate() {
        prefixes.push(combine(prefixes[index], element));
    }
    prefixes
}

/// A sum out of place, with its count on the GPU.
pub async fn tiles_scan(gpu: &Gpu) -> Result<()> {
    let (words, live) = (random_words(LEN, !0), LEN - 77);
    let mut expected = prefixes(&words[..live], 0, u32::wrapping_add);
    let expected_total = expected.split_off(live);
    expected.resize(LEN, 7);
    let (input, count) = (gpu.buffer(&words), gpu.buffer(&[live as u32]));
    let (output, total) = (gpu.buffer(&vec![7u32; LEN]), gpu.buffer(&[0u32]));
    let plan = Scanner::<u32>::new(&gpu.context, Op::Sum)?
        .exclusive(Slice::new(&input, LEN))
        .output(Slice::new(&output, LEN))
        .total(Slice::new(&total, 1))
        .count(Count::gpu(&count, 0))
        .plan()?;
    for _ in 0..RUNS {
        gpu.run(&[&plan]);
        same("sums", &gpu.read(&output).await?, &expected)?;
        same("total", &gpu.read(&total).await?, &expected_total)?;
    }
    Ok(())
}

/// [`tiles_scan`] through the fallback.
pub async fn stalls_scan(gpu: &Gpu) -> Result<()> {
    stalled(gpu, tiles_scan).await
}

/// A sum of a host slice.
pub async fn scan_in_place(gpu: &Gpu) -> Result<()> {
    let mut data = random_words(LEN, !0);
    let expected = prefixes(&data, 0, u32::wrapping_add);
    let scanner = Scanner::<u32>::new(&gpu.context, Op::Sum)?;
    let total = scanner.exclusive_slice(&gpu.queue, &mut data).await?;
    data.push(total);
    same("sums", &data, &expected)
}

/// Small whole numbers, whose sums are exact in any order.
pub async fn scan_of_floats(gpu: &Gpu) -> Result<()> {
    let mut data: Vec<_> = random_words(LEN, 7).iter().map(|&word| word as f32).collect();
    let expected = prefixes(&data, 0.0, |a, b| a + b);
    Scanner::<f32>::new(&gpu.context, Op::Sum)?.inclusive_slice(&gpu.queue, &mut data).await?;
    same("sums", &data, &expected[1..])
}

/// Composes maps `x * a + b`, which do not commute. FXC refuses this `identity` as it is written.
pub async fn scan_with_an_operator(gpu: &Gpu) -> Result<()> {
    let wgsl = "fn identity() -> vec2u {
            switch 1u { case 0u: { return vec2u(); } default: { return vec2u(1, 0); } }
        }
        fn combine(f: vec2u, g: vec2u) -> vec2u { return vec2u(f.x * g.x, f.y * g.x + g.y); }";
    let maps: Vec<_> = random_words(LEN, !0).iter().map(|&word| [word | 1, word >> 3]).collect();
    let expected = prefixes(&maps, [1u32, 0], |f, g| {
        [f[0].wrapping_mul(g[0]), f[1].wrapping_mul(g[0]).wrapping_add(g[1])]
    });
    let (input, output) = (gpu.buffer(&maps), gpu.buffer(&maps));
    let scanner = Scanner::<[u32; 2]>::with_operator(&gpu.context, wgsl)?;
    gpu.run(&[&scanner
        .inclusive(Slice::new(&input, LEN))
        .output(Slice::new(&output, LEN))
        .plan()?]);
    same("maps", &gpu.read(&output).await?, &expected[1..])
}

/// Sums that start again at each head.
pub async fn segmented_scan(gpu: &Gpu) -> Result<()> {
    let words = random_words(LEN, 0x1fff);
    let heads: Vec<_> = words.iter().map(|&word| u32::from(word == 0)).collect();
    let expected = prefixes(&words, 0, |sum, word| if word == 0 { 0 } else { sum + word });
    let (input, heads, output) = (gpu.buffer(&words), gpu.buffer(&heads), gpu.buffer(&words));
    let plan = Scanner::<u32>::new(&gpu.context, Op::Sum)?
        .inclusive(Slice::new(&input, LEN))
        .heads(Slice::new(&heads, LEN))
        .output(Slice::new(&output, LEN))
        .plan()?;
    gpu.run(&[&plan]);
    same("sums", &gpu.read(&output).await?, &expected[1..])
}

/// Keeps the odd words.
pub async fn compaction(gpu: &Gpu) -> Result<()> {
    let words = random_words(LEN, !0);
    let flags: Vec<_> = words.iter().map(|word| word & 1).collect();
    let expected: Vec<_> = words.iter().copied().filter(|word| word & 1 == 1).collect();
    let buffers = [&words, &flags, &flags].map(|data| gpu.buffer(data));
    let [values, flags, output] = buffers.each_ref().map(|buffer| Slice::new(buffer, LEN));
    let kept = gpu.buffer(&[0u32]);
    let compactor = Compactor::<u32>::new(&gpu.context)?;
    gpu.run(&[&compactor.select(values, flags, output, Slice::new(&kept, 1)).plan()?]);
    same("kept", &gpu.read(&kept).await?, &[expected.len() as u32])?;
    same("values", &gpu.read(output.buffer()).await?[..expected.len()], &expected)
}
