//! Tests reductions of lines, and maps that are applied on load.

use proptest::prelude::*;
use upsweep_scan::{Op, Reduce, Scanner};
use upsweep_testkit::{
    Gpu, Maybe, both_paths, portable, proptest_config, random_words, run_on_garbage, tuned,
};

use crate::lines::{Cut, Lines, any_lines, run_lines};
use crate::reference::with_small_tiles;

fn check_sums(gpu: &Gpu, lines: &Lines, initial: Option<u32>) {
    let input = random_words(lines.seed, lines.len);
    let scanner = Scanner::<u32>::new(&gpu.context, Op::Sum).unwrap();
    lines.check(
        gpu,
        &input,
        |on| {
            run_lines!(
                gpu,
                lines,
                on,
                scanner.reduce(on.input, on.output).maybe(initial, Reduce::initial)
            )
        },
        |line| line.iter().fold(initial.unwrap_or(0), |sum, &index| sum.wrapping_add(input[index])),
    );
}

/// The values are affine functions `x * scale + shift`, whose composition does not commute. The operator and the map
/// both declare `Affine` and `twice`, to check that their names do not clash.
const COMPOSE: &str = "struct Affine { scale: u32, shift: u32 }
    fn twice() {}
    fn identity() -> Affine { return Affine(1u, 0u); }
    fn combine(f: Affine, g: Affine) -> Affine { return Affine(f.scale * g.scale, f.shift * g.scale + g.shift); }";
const TO_AFFINE: &str = "struct Affine { scale: u32, shift: u32 }
    struct Stored { unused: f32, twice: u32, shift: u32 }
    struct Parameters { unused: vec3f, salt: u32 }
    fn twice(x: u32) -> u32 { return 2u * x; }
    fn map(x: Stored, index: u32, parameters: Parameters) -> Affine {
        return Affine(twice(x.twice) + 1u, x.shift + index * parameters.salt);
    }";

fn to_affine([_, half, shift]: [u32; 3], index: usize, salt: u32) -> [u32; 2] {
    [half.wrapping_mul(2) + 1, shift.wrapping_add(salt.wrapping_mul(index as u32))]
}

fn compose(f: [u32; 2], g: [u32; 2]) -> [u32; 2] {
    [f[0].wrapping_mul(g[0]), f[1].wrapping_mul(g[0]).wrapping_add(g[1])]
}

fn check_compositions(gpu: &Gpu, lines: &Lines, initial: Option<[u32; 2]>) {
    let words = random_words(lines.seed, 3 * lines.len);
    let (input, salt) = (words.as_chunks().0, lines.seed as u32);
    let scanner = Scanner::<[u32; 2]>::with_operator(&gpu.context, COMPOSE).unwrap();
    let (mapped, parameters) =
        (scanner.map::<[u32; 3]>(TO_AFFINE).unwrap(), gpu.guarded(&[[0, 0, 0, salt]]));
    lines.check(
        gpu,
        input,
        |on| {
            let reduce = mapped.reduce(on.input, on.output).parameters(parameters.slice());
            run_lines!(gpu, lines, on, reduce.maybe(initial, Reduce::initial))
        },
        |line| {
            line.iter()
                .map(|&at| to_affine(input[at], at, salt))
                .fold(initial.unwrap_or([1, 0]), compose)
        },
    );
}

proptest! {
    #![proptest_config(proptest_config!(40))]

    #[test]
    fn sums(lines in any_lines(), initial: Option<u32>) {
        for gpu in both_paths().map(with_small_tiles) {
            check_sums(&gpu, &lines, initial);
        }
    }

    #[test]
    fn mapped_elements_and_an_operator_that_does_not_commute(lines in any_lines(), initial: Option<[u32; 2]>) {
        for gpu in both_paths().map(with_small_tiles) {
            check_compositions(&gpu, &lines, initial);
        }
    }
}

#[test]
fn many_short_lines_and_a_few_long_ones() {
    const LEN: usize = 3 << 18;
    let shapes = [
        [LEN, 1, 1],
        [LEN / 4, 4, 1],
        [3, LEN / 3, 1],
        [1, LEN / 3, 3],
        [1, 6, LEN / 6],
        [9, 0, 5],
    ];
    let cuts = [(Cut::Offsets, 20), (Cut::Offsets, 3), (Cut::Keys, 20), (Cut::Keys, 0)];
    let cuts = cuts.map(|(cut, length_bits)| Lines { length_bits, ..Lines::new(cut, LEN) });
    for lines in shapes.map(Lines::axis).into_iter().chain(cuts) {
        check_sums(tuned(), &lines, Some(5));
    }
}

#[test]
fn runs_with_the_fallback_forced() {
    for gpu in both_paths() {
        let (gpu, fallbacks) = with_small_tiles(gpu).with_stalls(3);
        check_sums(&gpu, &Lines { length_bits: 13, ..Lines::new(Cut::Keys, 100_000) }, Some(5));
        assert!(gpu.read::<u32>(&fallbacks)[0] > 0);
    }
}

#[test]
fn a_tensor_may_be_larger_than_a_binding_and_a_dispatch() {
    let gpu = portable().with_limits(|limits| {
        limits.max_storage_buffer_binding_size = 8192;
        limits.max_compute_workgroups_per_dimension = 2;
    });
    for shape in [[700, 9, 1], [2, 5000, 1], [3, 300, 7], [3000, 1, 1], [1500, 0, 3]] {
        check_compositions(&gpu, &Lines::axis(shape), Some([3, 4]));
    }
}

#[test]
fn a_mapped_scan_follows_its_parameters_without_planning_again() {
    let input = random_words(3, 30_000);
    for gpu in both_paths().map(with_small_tiles) {
        let scanner = Scanner::<u32>::new(&gpu.context, Op::Sum).unwrap();
        // The map uses floats, so with fast math this scan takes two passes.
        let wgsl =
            "fn map(x: u32, i: u32, limit: f32) -> u32 { return u32(f32(x >> 24u) < limit); }";
        for gpu in [gpu.clone(), gpu.with_backend(upsweep_scan::wgpu::Backend::Metal)] {
            let below =
                Scanner::<u32>::new(&gpu.context, Op::Sum).unwrap().map::<u32>(wgsl).unwrap();
            let (data, limit) = (gpu.guarded(&input), gpu.guarded(&[0f32]));
            let plan = below.inclusive(data.slice()).parameters(limit.slice()).plan().unwrap();
            for most in [10u8, 200] {
                data.write(&input);
                limit.write(&[most.into()]);
                gpu.run(&plan);
                let flags: Vec<_> =
                    input.iter().map(|x| u32::from(x >> 24 < most.into())).collect();
                upsweep_testkit::assert_same(
                    &data.read(),
                    &upsweep_testkit::prefixes(&flags, 0, |a, b| a + b)[1..],
                    &gpu,
                );
            }
        }

        let wide =
            scanner.map::<[u32; 2]>("fn map(x: vec2u, i: u32) -> u32 { return x.y + i; }").unwrap();
        let (pairs, sums) = (gpu.guarded(&[[9u32, 1], [9, 2], [9, 3]]), gpu.guarded(&[9u32; 3]));
        run_on_garbage!(gpu, wide.exclusive(pairs.slice()).output(sums.slice())).unwrap();
        assert_eq!(sums.read(), [0, 1, 4]);
    }
}
