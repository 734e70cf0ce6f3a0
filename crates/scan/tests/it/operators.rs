//! Tests every built-in type and operator, and operators written in WGSL.

use std::fmt::Debug;

use bytemuck::Pod;
use upsweep_scan::{Error, Number, Op, Scanner};
use upsweep_testkit::{Gpu, Rng, both_paths, portable};

use crate::reference::{Options, Subject, with_small_tiles};

fn inputs<T>(len: usize, mut make: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    let mut rng = Rng::with_seed(3);
    (0..len).map(|_| make(&mut rng)).collect()
}

fn check_number<T: Number + Debug + Default>(
    op: Op,
    identity: T,
    combine: fn(T, T) -> T,
    input: &[T],
) {
    for gpu in &both_paths().map(with_small_tiles) {
        let subject =
            Subject { gpu, scanner: Scanner::new(&gpu.context, op).unwrap(), identity, combine };
        subject.check(input, &Options::default());
        subject.check_reduce(input, Some(input[1]), u32::MAX);
    }
}

macro_rules! integers {
    ($($ty:ident),*) => {$(
        #[test]
        fn $ty() {
            let input = inputs(700, |rng| rng.$ty(..) >> rng.u32(..40).min($ty::BITS - 1));
            let odd: Vec<_> = input.iter().map(|value| value | 1).collect();
            check_number(Op::Sum, 0, $ty::wrapping_add, &input);
            check_number(Op::Product, 1, $ty::wrapping_mul, &odd);
            check_number(Op::Min, $ty::MAX, $ty::min, &input);
            check_number(Op::Max, $ty::MIN, $ty::max, &input);
        }
    )*};
}

integers!(u32, i32, u64, i64);

#[test]
fn f32() {
    // The floats are quarters and powers of two, whose sums and products are exact in any order.
    check_number(Op::Sum, 0.0, |a, b| a + b, &inputs(700, |rng| rng.i32(-8..8) as f32 / 4.0));
    check_number(
        Op::Product,
        1.0,
        |a, b| a * b,
        &inputs(700, |rng| [2.0, -0.5, 1.0, -1.0f32][rng.usize(..4)]),
    );
    let mut input = inputs(700, |rng| rng.f32() - 0.5);
    input[..4].copy_from_slice(&[0.0, -0.0, 1e-42, -1e-42]);
    input[500] = f32::NAN;
    fn unless_nan(a: f32, b: f32, otherwise: f32) -> f32 {
        [a, b].into_iter().find(|value| value.is_nan()).unwrap_or(otherwise)
    }
    check_number(
        Op::Min,
        f32::INFINITY,
        |a, b| unless_nan(a, b, std::cmp::min_by(a, b, f32::total_cmp)),
        &input,
    );
    check_number(
        Op::Max,
        -f32::INFINITY,
        |a, b| unless_nan(a, b, std::cmp::max_by(a, b, f32::total_cmp)),
        &input,
    );
}

fn user<'a, T: Pod>(
    gpu: &'a Gpu,
    wgsl: &str,
    identity: T,
    combine: fn(T, T) -> T,
) -> Subject<'a, T> {
    Subject { gpu, scanner: Scanner::with_operator(&gpu.context, wgsl).unwrap(), identity, combine }
}

#[test]
fn matrix_products_keep_their_order() {
    const WGSL: &str = "
        struct Matrix { top: vec2u, bottom: vec2u }
        fn identity() -> Matrix { return Matrix(vec2(1u, 0u), vec2(0u, 1u)); }
        fn times(row: vec2u, m: Matrix) -> vec2u { return row.x * m.top + row.y * m.bottom; }
        fn combine(a: Matrix, b: Matrix) -> Matrix { return Matrix(times(a.top, b), times(a.bottom, b)); }";
    fn product(a: [u32; 4], b: [u32; 4]) -> [u32; 4] {
        std::array::from_fn(|i| {
            a[i & 2].wrapping_mul(b[i & 1]).wrapping_add(a[i | 1].wrapping_mul(b[i | 2]))
        })
    }
    // A determinant of one keeps the product from collapsing to zero.
    let input = inputs(60_000, |rng| product([1, rng.u32(..), 0, 1], [1, 0, rng.u32(..), 1]));
    for gpu in both_paths() {
        let (gpu, _) = gpu.with_stalls(3);
        let subject = user(&gpu, WGSL, [1, 0, 0, 1], product);
        let initial = Some(input[9]);
        subject.check(&input, &Options { initial, ..Options::default() });
        subject.check(
            &input,
            &Options { initial, reverse: true, in_place: true, ..Options::default() },
        );
        subject
            .check(&input, &Options { initial, axis: Some([2, 10_000, 3]), ..Options::default() });
        subject
            .check(&input, &Options { initial, axis: Some([2, 1000, 30]), ..Options::default() });
        subject
            .check(&input, &Options { initial, axis: Some([20, 3000, 1]), ..Options::default() });
        subject
            .check(&input, &Options { initial, axis: Some([2, 30_000, 1]), ..Options::default() });
        subject.check_reduce(&input, initial, 50_001);
    }
}

/// A value has three words, so every other value in an array is misaligned for a vector store.
#[test]
fn a_vec3_keeps_every_component() {
    const WGSL: &str = "fn identity() -> vec3u { return vec3u(); }
        fn combine(a: vec3u, b: vec3u) -> vec3u { return a + b; }";
    let input = inputs(30_000, |rng| [rng.u32(..), rng.u32(..), rng.u32(..)]);
    for gpu in both_paths() {
        let (gpu, _) = gpu.with_stalls(3);
        let subject =
            user(&gpu, WGSL, [0u32; 3], |a, b| std::array::from_fn(|i| a[i].wrapping_add(b[i])));
        subject.check(&input, &Options::default());
        subject.check(&input, &Options { axis: Some([2, 5000, 3]), ..Options::default() });
        subject.check_reduce(&input, None, u32::MAX);
    }
}

const BOXES: &str = "// A box.
struct Bounds { low: vec3f, high: vec3f }
fn identity() -> Bounds { return Bounds(vec3(1e30), vec3(-1e30)); }
fn combine(a: Bounds, b: Bounds) -> Bounds {
    return Bounds(min(a.low, b.low), max(a.high, b.high));
}";

#[test]
fn bounding_boxes() {
    let point = |rng: &mut Rng| [rng.f32(), rng.f32(), rng.f32(), 0.0];
    let input = inputs(3000, |rng| [point(rng); 2]);
    let empty = [1e30f32, -1e30].map(|far| [far, far, far, 0.0]);
    for gpu in both_paths() {
        let subject = user(gpu, BOXES, empty, |a, b| {
            [
                std::array::from_fn(|i| a[0][i].min(b[0][i])),
                std::array::from_fn(|i| a[1][i].max(b[1][i])),
            ]
        });
        subject.check(&input, &Options::default());
    }
}

#[test]
fn argmin_finds_the_first_lowest() {
    const WGSL: &str = "\u{feff}fn identity() -> vec2i { return vec2(0x7fffffff, -1); }\r
        fn combine(a: vec2i, b: vec2i) -> vec2i { return select(a, b, b.x < a.x); } // no newline";
    let input: Vec<_> =
        inputs(20_000, |rng| rng.i32(0..3000)).into_iter().zip(0..).map(Into::into).collect();
    for gpu in both_paths() {
        let subject = user(gpu, WGSL, [i32::MAX, -1], |a, b| if b[0] < a[0] { b } else { a });
        subject.check_reduce(&input, None, u32::MAX);
    }
}

#[test]
fn the_widest_type_fits_default_limits() {
    const WGSL: &str = "alias Wide = array<u32, 32>;
        fn identity() -> Wide { return Wide(); }
        fn combine(a: Wide, b: Wide) -> Wide { var c = a; c[0] += b[0]; c[31] ^= b[31]; return c; }";
    let wide = |first, last| std::array::from_fn(|i| [first, 0, last][usize::from(i > 0) + i / 31]);
    let input: Vec<[u32; 32]> = inputs(200, |rng| wide(rng.u32(..999), rng.u32(..)));
    let subject = user(portable(), WGSL, [0; 32], |mut a, b| {
        (a[0], a[31]) = (a[0] + b[0], a[31] ^ b[31]);
        a
    });
    subject.check(&input, &Options::default());
}

#[test]
fn mistakes_point_at_the_callers_line() {
    fn fault<T: Pod + Debug>(wgsl: &str) -> (u32, String) {
        match Scanner::<T>::with_operator(&portable().device, wgsl) {
            Err(Error::Shader { file: "operator", line, message }) => (line, message),
            other => panic!("{other:?}"),
        }
    }
    let (line, message) = fault::<[f32; 6]>(BOXES);
    assert!(line == 2 && message.contains("32 bytes in WGSL but 24 in Rust"), "{line}: {message}");
    for (wgsl, expected_line, expected) in [
        (BOXES.replace("a.high", "a.hihg"), 5, "hihg"),
        (BOXES.replace("max(a.high, b.high)", "1u"), 5, ""),
        (BOXES.replace("identity", "neutral"), 1, "no `identity`"),
        (BOXES.replace("b: Bounds", "b: Bounds, c: u32"), 4, "fn combine(a: T, b: T)"),
        (format!("{BOXES}\nfn select(a: u32) -> u32 {{ return a; }}"), 7, "`select`"),
        (format!("{BOXES}\nconst UPS_ITEMS = 1u;"), 7, "`UPS_ITEMS`"),
        (format!("{BOXES}\nvar<workgroup> state: u32;"), 7, "only types"),
        (format!("{BOXES}\nfn open() {{"), 7, ""),
    ] {
        let (line, message) = fault::<[f32; 8]>(&wgsl);
        assert!(line == expected_line && message.contains(expected), "{wgsl}\n{line}: {message}");
    }
    let device = &portable().device;
    assert!(matches!(
        Scanner::<u16>::with_operator(device, ""),
        Err(Error::InvalidArgument { .. })
    ));
    assert!(matches!(
        Scanner::<[u64; 32]>::with_operator(device, ""),
        Err(Error::InvalidArgument { .. })
    ));
}
