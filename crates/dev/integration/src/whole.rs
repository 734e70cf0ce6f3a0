//! The smoke tests that are small programs of their own, rather than cases of the registry.

use anyhow::{Result, ensure};
use upsweep_radix_sort::Sorter;
use upsweep_scan::{Compactor, Count, Error, Op, Scanner, Slice};
use upsweep_testkit::{Gpu, prefixes, random_words};
use upsweep_workgroup::{Collectives, Operator};

/// Sorts and scans with the count, the keys, their sums and the total all in one buffer. This has to run in browsers,
/// because only they refuse bindings that overlap.
pub(crate) async fn operands_in_one_buffer(gpu: &Gpu) -> Result<()> {
    let (live, keys_at, sums_at) = (900, 1, 1024);
    let mut words = random_words(1, 2048);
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
    gpu.run_all(&[&sort, &scan]);

    words[keys_at..][..live].sort();
    let sums = prefixes(&words[keys_at..][..live], 0, u32::wrapping_add);
    words[sums_at..][..live].copy_from_slice(&sums[..live]);
    words[sums_at + 1000] = sums[live];
    ensure!(gpu.download::<u32>(&arena, arena.size()).await? == words, "the buffer is wrong");
    Ok(())
}

/// Runs an application's own kernel, which calls the sort, scan and rank collectives.
pub(crate) async fn collectives(gpu: &Gpu) -> Result<()> {
    let kernel = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(128)
        fn main(builtins: UpsBuiltins) {
            ups_enter(builtins);
            let sorted = order_ascending(array(data[ups_thread]), 128);
            data[ups_thread] = sums_inclusive(sorted, 0).items[0] + digits_ranks(sorted)[0];
        }";
    let collectives =
        Collectives::new(&gpu.context, 128).sort("order", "u32", 1).rank("digits", 4, 1);
    let shader = collectives.scan("sums", Operator::sum("u32"), 1).shader(kernel)?;
    let mut words: Vec<_> = random_words(2, 128).iter().map(|word| word % 16).collect();
    let data = gpu.buffer(&words);
    let kernel = gpu.kernel(&shader, "main", &[(0, &data)]);
    gpu.submit(|encoder| kernel.record_in(&mut encoder.begin_compute_pass(&Default::default()), 1));
    words.sort();
    let sums = prefixes(&words, 0, u32::wrapping_add);
    let expected = (0..).zip(&sums[1..]).map(|(rank, sum)| sum + rank);
    ensure!(expected.eq(gpu.download::<u32>(&data, data.size()).await?), "wrong sums or ranks");
    Ok(())
}

/// Runs kernels that branch on each element. SwiftShader never finishes compiling them if their loops are unrolled.
pub(crate) async fn branches(gpu: &Gpu) -> Result<()> {
    let predicate = "fn predicate(x: u32) -> bool {
        return x % 7 != 1 && x % 11 != 2 && x % 13 != 3 && x % 17 != 4;
    }";
    let passes = |x: &u32| x % 7 != 1 && x % 11 != 2 && x % 13 != 3 && x % 17 != 4;
    let sum_modulo_1000 = "fn identity() -> u32 { return 0; }
    fn combine(a: u32, b: u32) -> u32 {
        if a + b >= 1000 { return a + b - 1000; }
        return a + b;
    }";
    let words: Vec<_> = random_words(3, 20_000).iter().map(|word| word % 20).collect();
    let (input, kept) = (gpu.buffer(&words), gpu.buffer(&[0u32]));
    let outputs = [(); 3].map(|()| gpu.buffer(&vec![u32::MAX; words.len()]));
    let [filtered, distinct, sums] = outputs.each_ref().map(|it| Slice::new(it, words.len()));
    let (values, kept) = (Slice::new(&input, words.len()), Slice::new(&kept, 1));
    let filter = Compactor::<u32>::with_predicate(&gpu.context, predicate)?;
    let scanner = Scanner::<u32>::with_operator(&gpu.context, sum_modulo_1000)?;
    gpu.run_all(&[
        &filter.select(values, filtered, kept).plan()?,
        &Compactor::<u32>::new(&gpu.context)?.unique(values, distinct, kept).plan()?,
        &scanner.inclusive(values).output(sums).plan()?,
    ]);

    let expected: [(_, Vec<_>); 3] = [
        ("select", words.iter().copied().filter(passes).collect()),
        ("unique", words.chunk_by(u32::eq).map(|run| run[0]).collect()),
        ("scan", prefixes(&words, 0, |a, b| (a + b) % 1000)[1..].to_vec()),
    ];
    for (output, (name, mut expected)) in outputs.iter().zip(expected) {
        expected.resize(words.len(), u32::MAX);
        ensure!(
            gpu.download::<u32>(output, output.size()).await? == expected,
            "the {name} is wrong"
        );
    }
    Ok(())
}

/// Runs the self-check that users can call, which also covers the BVH walk.
pub(crate) async fn self_check(gpu: &Gpu) -> Result<()> {
    let report = upsweep_self_check::run(&gpu.context, &gpu.queue).await;
    ensure!(report.passed(), "{report}");
    Ok(())
}

/// Checks that a call on a lost device returns an error. In a browser, it could instead leave a future pending for
/// ever.
pub(crate) async fn lost_device(gpu: &Gpu) -> Result<()> {
    let gpu = Gpu::request(gpu.context.path(), |_| {}).await?;
    let scanner = Scanner::<u32>::new(&gpu.context, Op::Sum)?;
    gpu.device.destroy();
    let mut data = [3, 1, 2];
    let result = scanner.exclusive_slice(&gpu.queue, &mut data).await;
    ensure!(matches!(result, Err(Error::Device { .. })) && data == [3, 1, 2], "{result:?}");
    Ok(())
}
