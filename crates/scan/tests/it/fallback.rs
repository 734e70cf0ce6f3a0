//! Tests the single pass's fallback for late tiles, and that float results are the same with and without it.

use upsweep_scan::{Op, Scanner, wgpu};
use upsweep_testkit::{Gpu, Rng, assert_same, both_paths, portable, random_words, tuned};

use crate::reference::{Options, sum, tile, with_small_tiles};

fn floats(len: usize, low: f32) -> Vec<f32> {
    let mut rng = Rng::with_seed(7);
    (0..len).map(|_| low + rng.f32()).collect()
}

fn float_scans(gpu: &Gpu, input: &[f32], runs: usize) -> Vec<Vec<u32>> {
    let (source, target) = (gpu.guarded(input), gpu.guarded(&vec![0u32; input.len()]));
    let scanner = Scanner::<f32>::new(&gpu.context, Op::Sum).unwrap();
    let plan = scanner.inclusive(source.slice()).output(target.slice()).plan().unwrap();
    let run = |_| {
        target.write(&vec![0; input.len()]);
        gpu.run(&plan);
        target.read()
    };
    (0..runs).map(run).collect()
}

#[test]
fn late_tiles_and_nodes_hold_up_no_successor() {
    for gpu in both_paths() {
        for (gpu, every, tiles) in [(gpu.clone(), 3, 40), (with_small_tiles(gpu), 1, 1100)] {
            for in_place in [false, true] {
                let (gpu, fallbacks) = gpu.with_stalls(every);
                let options = Options { in_place, ..Default::default() };
                sum(&gpu).check(&random_words(2, tiles * tile(&gpu) - 5), &options);
                let fallbacks = gpu.read::<u32>(&fallbacks)[0] as usize;
                assert!(fallbacks >= (tiles - 1) / every as usize, "{gpu}");
            }
        }
    }
}

#[test]
fn a_hundred_float_scans_give_the_same_bits_also_through_the_fallback() {
    for gpu in both_paths() {
        let input = floats(35 * tile(gpu), -0.5);
        let (stalled, fallbacks) = gpu.with_stalls(3);
        let runs = [float_scans(gpu, &input, 100), float_scans(&stalled, &input, 5)].concat();
        runs.iter().for_each(|run| assert_same(run, &runs[0], gpu));
        assert!(gpu.read::<u32>(&fallbacks)[0] > 0);
    }
}

#[test]
fn a_float_scan_in_place_gives_the_same_bits_whichever_tiles_it_defers() {
    for gpu in both_paths() {
        let input = floats(35 * tile(gpu), -0.5);
        let expected = &float_scans(gpu, &input, 1)[0];
        for gpu in [gpu, &gpu.with_stalls(3).0] {
            let data = gpu.guarded(expected);
            let scanner = Scanner::<f32>::new(&gpu.context, Op::Sum).unwrap();
            let plan = scanner.inclusive(data.slice()).plan().unwrap();
            for _ in 0..10 {
                data.write(bytemuck::cast_slice(&input));
                gpu.run(&plan);
                assert_same(&data.read(), expected, gpu);
            }
        }
    }
}

/// Fast math could round a total differently in the workgroup that owns it and in one that recomputes it.
#[test]
fn with_fast_math_a_callers_float_operator_takes_two_passes() {
    use wgpu::Backend::{BrowserWebGpu, Dx12, Metal, Vulkan};
    let scratch = |backend, ty: &str| {
        let gpu = portable().with_backend(backend);
        let wgsl = format!(
            "fn identity() -> u32 {{ return 0u; }}
            fn combine(a: u32, b: u32) -> u32 {{ return u32({ty}(a) + {ty}(b)); }}"
        );
        let scanner = Scanner::<u32>::with_operator(&gpu.context, &wgsl).unwrap();
        let [source, target] = [(); 2].map(|()| gpu.guarded(&[0u32; 20_000]));
        scanner.inclusive(source.slice()).output(target.slice()).scratch_size().unwrap()
    };
    for backend in [Vulkan, Metal, Dx12, BrowserWebGpu] {
        // Only two passes need scratch, for the totals of the tiles.
        assert_eq!(scratch(backend, "u32"), 0, "{backend}");
        assert_eq!(scratch(backend, "f32") > 0, backend != Vulkan, "{backend}");
    }
}

#[test]
fn a_float_sum_of_two_to_the_24_stays_within_its_stated_error() {
    let input = floats(1 << 24, 0.0);
    for gpu in both_paths() {
        let mut exact = 0.0;
        for (&bits, &term) in float_scans(gpu, &input, 1)[0].iter().zip(&input) {
            exact += f64::from(term);
            assert!(
                (f64::from(f32::from_bits(bits)) - exact).abs() <= exact / f64::from(1 << 17),
                "{gpu}"
            );
        }
    }
}

/// The tag that marks a node as written in this run repeats after 4,096 runs. The node of a tile that lay past the
/// count for that long must not be mistaken for a fresh one.
#[test]
fn tiles_unused_for_a_whole_cycle_of_tags_leave_no_stale_totals() {
    let (gpu, fallbacks) = with_small_tiles(tuned()).with_stalls(2);
    let (source, target, count) =
        (gpu.guarded(&[1u32; 500]), gpu.guarded(&[0u32; 500]), gpu.guarded(&[500u32]));
    let plan = sum(&gpu)
        .scanner
        .inclusive(source.slice())
        .output(target.slice())
        .count(count.count())
        .plan()
        .unwrap();
    gpu.run(&plan);
    count.write(&[0]);
    gpu.submit(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        (1..4096).for_each(|_| plan.record_in(&mut pass));
    });
    count.write(&[500]);
    source.write(&[2; 500]);
    gpu.run(&plan);
    assert_same(&target.read(), &(1..=500).map(|n| 2 * n).collect::<Vec<_>>(), &gpu);
    assert!(gpu.read::<u32>(&fallbacks)[0] >= 2);
}
