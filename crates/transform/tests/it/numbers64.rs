//! The functions on 64-bit numbers that a caller's WGSL may call, against Rust's own arithmetic.

use upsweep_kernels::internal::shape;
use upsweep_testkit::{Rng, assert_same, portable};
use upsweep_transform::Transformer;
use upsweep_transform::internal::TransformTuning;

use crate::random;

/// A WGSL expression of the `vec2u` `a` and `b`, and the bits that it must give for theirs.
type Check = (&'static str, fn(u64, u64) -> u64);

fn double(bits: u64) -> f64 {
    f64::from_bits(bits)
}

/// Returns the `f32` in the low word.
fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

/// Returns the bits of `number`, which for a NaN are those that the WGSL's `canonical` gives.
fn canonical(number: f64) -> u64 {
    if number.is_nan() { 1 } else { number.to_bits() }
}

fn canonical_single(number: f32) -> u64 {
    if number.is_nan() { 1 } else { number.to_bits().into() }
}

const HELPERS: &str = "
fn canonical(a: vec2u) -> vec2u { return select(a, vec2u(1u, 0u), f64_is_nan(a)); }
fn single(a: f32) -> vec2u {
    return vec2u(select(bitcast<u32>(a), 1u, (bitcast<u32>(a) & 0x7fffffffu) > 0x7f800000u), 0u);
}
fn flags(a: bool, b: bool, c: bool) -> vec2u { return vec2u(u32(a) + 2u * u32(b) + 4u * u32(c), 0u); }";

fn flags<T: PartialOrd>(a: T, b: T) -> u64 {
    u64::from(a < b) + 2 * u64::from(a <= b) + 4 * u64::from(a == b)
}

const CHECKS: [Check; 30] = [
    ("u64_add(a, b)", u64::wrapping_add),
    ("u64_sub(a, b)", u64::wrapping_sub),
    ("u64_mul(a, b)", u64::wrapping_mul),
    ("flags(u64_less(a, b), u64_less_equal(a, b), u64_equal(a, b))", flags),
    ("u64_from_u32(u64_to_u32(a))", |a, _| a as u32 as u64),
    ("u64_from_f32(bitcast<f32>(a.x))", |a, _| single(a) as u64),
    ("single(u64_to_f32(a))", |a, _| canonical_single(a as f32)),
    ("i64_add(a, b)", |a, b| (a as i64).wrapping_add(b as i64) as u64),
    ("i64_sub(a, b)", |a, b| (a as i64).wrapping_sub(b as i64) as u64),
    ("i64_mul(a, b)", |a, b| (a as i64).wrapping_mul(b as i64) as u64),
    ("flags(i64_less(a, b), i64_less_equal(a, b), i64_equal(a, b))", |a, b| {
        flags(a as i64, b as i64)
    }),
    ("i64_from_i32(i64_to_i32(a))", |a, _| a as i32 as i64 as u64),
    ("i64_from_f32(bitcast<f32>(a.x))", |a, _| single(a) as i64 as u64),
    ("single(i64_to_f32(a))", |a, _| canonical_single(a as i64 as f32)),
    ("canonical(f64_add(a, b))", |a, b| canonical(double(a) + double(b))),
    ("canonical(f64_sub(a, b))", |a, b| canonical(double(a) - double(b))),
    ("canonical(f64_mul(a, b))", |a, b| canonical(double(a) * double(b))),
    ("flags(f64_less(a, b), f64_less_equal(a, b), f64_equal(a, b))", |a, b| {
        flags(double(a), double(b))
    }),
    ("vec2u(u32(f64_is_nan(a)), 0u)", |a, _| double(a).is_nan().into()),
    ("f64_from_u64(a)", |a, _| (a as f64).to_bits()),
    ("f64_from_i64(a)", |a, _| (a as i64 as f64).to_bits()),
    ("f64_from_u32(a.x)", |a, _| f64::from(a as u32).to_bits()),
    ("f64_from_i32(bitcast<i32>(a.x))", |a, _| f64::from(a as i32).to_bits()),
    ("canonical(f64_from_f32(bitcast<f32>(a.x)))", |a, _| canonical(single(a).into())),
    ("single(f64_to_f32(a))", |a, _| canonical_single(double(a) as f32)),
    ("f64_to_u64(a)", |a, _| double(a) as u64),
    ("f64_to_i64(a)", |a, _| double(a) as i64 as u64),
    ("vec2u(f64_to_u32(a), 0u)", |a, _| (double(a) as u32).into()),
    ("vec2u(bitcast<u32>(f64_to_i32(a)), 0u)", |a, _| (double(a) as i32 as u32).into()),
    ("canonical(f64_add(f64_mul(a, b), a))", |a, b| canonical(double(a) * double(b) + double(a))),
];

/// Returns the edges of each type's range and rounding with their neighbours, in both signs.
fn edges() -> Vec<u64> {
    let powers =
        [-1022, -150, -149, -126, -1, 0, 24, 31, 32, 53, 63, 64, 128].map(|it| 2f64.powi(it));
    let ties = [1.0 + 2f64.powi(-24), 1.0 + 3.0 * 2f64.powi(-24), 2f64.powi(128) - 2f64.powi(103)];
    let doubles =
        powers.into_iter().chain(ties).chain([0.0, f64::INFINITY, f64::NAN]).map(f64::to_bits);
    let singles = [2f32.powi(63), 2f32.powi(64), f32::INFINITY].map(|it| it.to_bits().into());
    let integers = [1 << 31, 1 << 32, (1 << 24) + 1, (1 << 53) + 1, (1 << 62) + (1 << 38)];
    let all =
        doubles.chain(singles).chain(integers).flat_map(|it| [it.wrapping_sub(1), it, it + 1]);
    all.flat_map(|it| [it, it ^ 1 << 63]).collect()
}

#[test]
fn every_function_gives_the_bits_that_rust_does() {
    let (edges, mut rng) = (edges(), Rng::with_seed(64));
    let mut pairs = Vec::from_iter(edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b))));
    for bits in random::<[u64; 2]>(1, 5000) {
        // Random bits are nearly all huge or tiny, so add doubles and integers of moderate sizes.
        let moderate = bits.map(|it| it & !(0x7ff << 52) | rng.u64(860..1160) << 52);
        let short = bits.map(|it| (it as i64 >> rng.u32(..64)) as u64);
        pairs.extend([bits, moderate, short].map(|[a, b]| (a, b)));
    }
    let (a, b): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();

    // One copy of so long a function is enough to compile.
    let gpu = &portable().with_tuning(|it: &mut TransformTuning| it.transform = shape(64, 1));
    let results = CHECKS.map(|it| it.0).join(",\n");
    let wgsl = format!(
        "{HELPERS} alias R = array<vec2u, 30>; fn transform(a: vec2u, b: vec2u) -> R {{ return R({results}); }}"
    );
    let all = Transformer::<(u64, f64), [u64; 30]>::new(&gpu.context, &wgsl).unwrap();
    let (a, b, output) =
        (gpu.guarded(&a), gpu.guarded(&b), gpu.guarded(&random::<[u64; 30]>(2, pairs.len())));
    gpu.run(&all.transform((a.slice(), b.slice()), output.slice()).plan().unwrap());
    for (&(a, b), results) in pairs.iter().zip(output.read()) {
        for ((expression, expected), result) in CHECKS.into_iter().zip(results) {
            assert_eq!(result, expected(a, b), "{expression} of {a:#x} and {b:#x}");
        }
    }
}

/// The library's `i64_less_equal` calls `i64_less`, and must still get its own.
#[test]
fn a_callers_own_function_of_the_same_name_wins() {
    let gpu = portable();
    let wgsl = "fn i64_less(a: u32) -> u32 { return a + 10u; }
        fn transform(a: vec2u) -> u32 { return i64_less(u32(i64_less_equal(a, i64_from_i32(-2)))); }";
    let compare = Transformer::<i64, u32>::new(&gpu.context, wgsl).unwrap();
    let (input, output) = (gpu.guarded(&[-3i64, -2, -1, 5]), gpu.guarded(&[7u32; 4]));
    gpu.run(&compare.transform(input.slice(), output.slice()).plan().unwrap());
    assert_same(&output.read(), &[11, 11, 10, 10], "results");
}
