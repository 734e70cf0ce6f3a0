//! Lists the kernel variants that shader validation compiles. A transform's kernel depends on the caller's types, so
//! these are samples. Between them they have each way to read and to write a column.

use upsweep_kernels::internal::{
    BoundColumns, Column, ElementType, Profile, Reader, Returns, Storage, UserFunction, Variant,
};
use upsweep_kernels::{F16, Slice};

use crate::job::variant;
use crate::tile::Tile;

/// A sample with staged records, narrow outputs and parameters. It ends in a `switch`, which FXC refuses unless it is
/// rewritten.
const PACKED: &str = "struct Results { point: vec3f, half: f32, flag: bool }
fn transform(point: vec3f, byte: i32, index: u32, scales: vec2f) -> Results {
    switch byte { case 0: { return Results(); } default: { return Results(point * scales.x, scales.y, index > 1u); } }
}";

/// A sample that reads each kind of view, and calls the functions on 64-bit numbers.
const VIEWS: &str = "fn transform(price: vec2u, half: f32, is_valid: bool) -> vec2u {
    let product = f64_mul(f64_from_i64(price), f64_from_f32(half));
    let sum = f64_add(product, f64_from_f32(f64_to_f32(price)));
    return select(f64_to_i64(sum), i64_mul(price, price), is_valid || f64_less(sum, price));
}";

/// A sample without inputs, and with an output that is too wide to stage.
const INDICES: &str = "fn transform(index: u32) -> array<u32, 97> {
    var words: array<u32, 97>;
    words[1] = index;
    return words;
}";

/// Returns the variants that shader validation compiles.
pub fn variants(profile: &Profile) -> Vec<Variant> {
    let column = |storage| Column::new(Slice::placeholder(1), storage);
    let sample =
        |wgsl, inputs: &[(Column<'_>, ElementType)], outputs: &[ElementType], has_gpu_count| {
            let (inputs, types): (Vec<_>, Vec<_>) = inputs.iter().copied().unzip();
            let function = UserFunction::of_columns(
                Reader::NAGA,
                "transform",
                wgsl,
                &types,
                Returns::Columns(outputs),
            );
            let slices = Vec::from_iter(outputs.iter().map(|_| Slice::placeholder(1)));
            let columns = BoundColumns::new((&inputs, &types), (&slices, outputs))
                .expect("the sample's columns fit");
            variant(
                &Tile::new(&columns, profile),
                &function.expect("the sample compiles"),
                has_gpu_count,
                profile,
            )
        };
    let (point, half, flag) =
        (ElementType::of_size(12), ElementType::of::<F16>(), ElementType::of::<bool>());
    let packed = [point, ElementType::of::<i8>()].map(|it| (column(Storage::Packed), it));
    let views = [
        (
            Column { indices: Some(Slice::placeholder(1)), ..column(Storage::Packed) },
            ElementType::of::<i64>(),
        ),
        (column(Storage::Field { stride: 6, offset: 2 }), half),
        (column(Storage::Bits { offset: 3, available: u64::MAX }), flag),
    ];
    vec![
        sample(PACKED, &packed, &[point, half, flag], true),
        sample(VIEWS, &views, &[ElementType::of::<i64>()], false),
        sample(INDICES, &[], &[ElementType::of_size(388)], false),
    ]
}
