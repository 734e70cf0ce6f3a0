//! Transforms of plain columns: of every width, several at once, in place, and larger than a binding.

use bytemuck::Pod;
use half::{bf16, f16};
use upsweep_testkit::{Gpu, assert_same, both_paths, portable};
use upsweep_transform::internal::TransformTuning;
use upsweep_transform::{Bf16, F16, Transformer};

use crate::{LENGTHS, overwritten, random};

/// Checks records of `WORDS` words, at each length and with a fixed count.
fn check_records<const WORDS: usize>(gpu: &Gpu)
where
    [u32; WORDS]: Pod,
{
    let results: String = (0..WORDS).rev().map(|word| format!("x[{word}] ^ index, ")).collect();
    let wgsl = format!(
        "alias R = array<u32, {WORDS}>; fn transform(x: R, index: u32) -> R {{ return R({results}); }}"
    );
    let reverse = Transformer::<[u32; WORDS], [u32; WORDS]>::new(&gpu.context, &wgsl).unwrap();
    for live in LENGTHS {
        let [input, dirt] = [1, 2].map(|seed| random::<[u32; WORDS]>(seed, live + 2));
        let (source, output) = (gpu.guarded(&input), gpu.guarded(&dirt));
        gpu.run(&reverse.transform(source.slice(), output.slice()).count(live).plan().unwrap());
        let result = |index: usize| {
            std::array::from_fn(|word| input[index][WORDS - 1 - word] ^ index as u32)
        };
        assert_same(
            &output.read(),
            &overwritten(&dirt, live, result),
            format!("{live} of {WORDS} words on {gpu}"),
        );
    }
}

#[test]
fn records_of_any_width() {
    for gpu in both_paths() {
        check_records::<1>(gpu);
        check_records::<8>(gpu);
    }
    check_records::<2>(portable());
    // The widest records that are staged, and some that are not.
    check_records::<96>(portable());
    check_records::<128>(portable());
}

type Mixed = Transformer<(i8, [u32; 3], u16), (i16, [u32; 4], u8, bool)>;

/// The function of a [`Mixed`]. Its result has a `vec3` whose fourth word is padding.
const MIXED: &str = "struct Settings { offset: i32, mask: u32 }
struct Results { sum: i32, point: vec3u, byte: u32, is_negative: bool }
fn transform(a: i32, point: vec3u, b: u32, index: u32, settings: Settings) -> Results {
    return Results(a + settings.offset, point.zyx + b, index ^ settings.mask, a < 0);
}";

/// Checks one plan of a [`Mixed`] on `len` elements, with each of `counts` on the GPU.
fn check_mixed(gpu: &Gpu, len: usize, counts: &[usize]) {
    let (a, points, b) = (random::<i8>(1, len), random::<[u32; 3]>(2, len), random::<u16>(3, len));
    let inputs = (gpu.guarded(&a), gpu.guarded(&points), gpu.guarded(&b));
    let dirt = (
        random::<i16>(4, len),
        random::<[u32; 4]>(5, len),
        random::<u8>(6, len),
        random::<u8>(7, len),
    );
    let outputs =
        (gpu.guarded(&dirt.0), gpu.guarded(&dirt.1), gpu.guarded(&dirt.2), gpu.guarded(&dirt.3));
    let (settings, count) = (gpu.guarded(&[-1000, 0x155]), gpu.guarded(&[0u32]));
    let mixed = Mixed::new(&gpu.context, MIXED).unwrap();
    let builder = mixed.transform(
        (inputs.0.slice(), inputs.1.slice(), inputs.2.slice()),
        (outputs.0.slice(), outputs.1.slice(), outputs.2.slice(), outputs.3.slice()),
    );
    let plan = builder.parameters(settings.slice_of(1)).count(count.count()).plan().unwrap();
    // The counts rise, so that what lies past each is still dirt.
    for &live in counts {
        count.write(&[live as u32]);
        gpu.run(&plan);
        let (live, what) = (live.min(len), format!("{live} of {len} on {gpu}"));
        let point = |at: usize| {
            let [x, y, z] = points[at].map(|it| it.wrapping_add(b[at].into()));
            [z, y, x, 0]
        };
        assert_same(
            &outputs.0.read(),
            &overwritten(&dirt.0, live, |at| i16::from(a[at]) - 1000),
            &what,
        );
        assert_same(&outputs.1.read(), &overwritten(&dirt.1, live, point), &what);
        assert_same(&outputs.2.read(), &overwritten(&dirt.2, live, |at| (at ^ 0x155) as u8), &what);
        assert_same(&outputs.3.read(), &overwritten(&dirt.3, live, |at| (a[at] < 0).into()), &what);
    }
}

/// The seven columns, the parameters and the count take nine bindings. A binding is so small that the longer inputs
/// take several dispatches, and the grid so small that its workgroups take several tiles.
#[test]
fn columns_of_mixed_widths_follow_a_count_on_the_gpu_across_windows() {
    let gpu = portable().with_limits(|limits| {
        limits.max_storage_buffers_per_shader_stage = 9;
        limits.max_storage_buffer_binding_size = 1 << 16;
        limits.max_compute_workgroups_per_dimension = 2;
    });
    let gpu = gpu.with_tuning(|it: &mut TransformTuning| it.transform_workgroups = 3);
    check_mixed(&gpu, 9003, &[0, 1, 2, 3, 5, 510, 4077, 4097, 9002, usize::MAX]);
    check_mixed(&gpu, 0, &[7]);
}

#[test]
fn an_output_may_be_one_of_the_inputs() {
    let wgsl = "struct Swapped { a: vec2u, b: u32 }
        fn transform(b: u32, a: vec2u) -> Swapped { return Swapped(a.yx + b, a.x); }";
    for gpu in both_paths() {
        let swap = Transformer::<(u8, [u32; 2]), ([u32; 2], u8)>::new(&gpu.context, wgsl).unwrap();
        for len in LENGTHS {
            let (a, b) = (random::<[u32; 2]>(1, len), random::<u8>(2, len));
            let (pairs, bytes) = (gpu.guarded(&a), gpu.guarded(&b));
            gpu.run(
                &swap
                    .transform((bytes.slice(), pairs.slice()), (pairs.slice(), bytes.slice()))
                    .plan()
                    .unwrap(),
            );
            let swapped = |at: usize| [a[at][1], a[at][0]].map(|it| it.wrapping_add(b[at].into()));
            assert_same(&pairs.read(), &overwritten(&a, len, swapped), gpu);
            assert_same(&bytes.read(), &overwritten(&b, len, |at| a[at][0] as u8), gpu);
        }
    }
}

#[test]
fn a_function_of_the_index_alone_fills_its_output() {
    let gpu = portable();
    let squares =
        Transformer::<(), u16>::new(&gpu.context, "fn transform(i: u32) -> u32 { return i * i; }")
            .unwrap();
    for len in LENGTHS {
        let dirt = random::<u16>(1, len);
        let output = gpu.guarded(&dirt);
        gpu.run(&squares.transform((), output.slice()).plan().unwrap());
        assert_same(&output.read(), &overwritten(&dirt, len, |at| (at * at) as u16), len);
    }
}

#[test]
fn sixteen_bit_floats_are_widened_exactly_and_rounded_to_nearest() {
    let gpu = portable();
    let wgsl = "struct Swapped { half: f32, brain: f32 }
        fn transform(half: f32, brain: f32) -> Swapped { return Swapped(brain, half); }";
    let swap = Transformer::<(F16, Bf16), (F16, Bf16)>::new(&gpu.context, wgsl).unwrap();
    let is_number = |&bits: &u16| !f16::from_bits(bits).is_nan() && !bf16::from_bits(bits).is_nan();
    let all = Vec::from_iter((0..=u16::MAX).filter(is_number));
    let (halves, brains) = (gpu.guarded(&all), gpu.guarded(&all));
    let both = (halves.slice(), brains.slice());
    gpu.run(&swap.transform(both, both).plan().unwrap());
    let half = |at: usize| f16::from_f32(bf16::from_bits(all[at]).to_f32()).to_bits();
    let brain = |at: usize| bf16::from_f32(f16::from_bits(all[at]).to_f32()).to_bits();
    assert_same(&halves.read(), &overwritten(&all, all.len(), half), "F16");
    assert_same(&brains.read(), &overwritten(&all, all.len(), brain), "Bf16");
}
