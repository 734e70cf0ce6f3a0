//! Transforms of views: fields of records, elements through indices, and bitmaps.

use upsweep_testkit::{assert_same, both_paths, portable};
use upsweep_transform::Transformer;

use crate::{LENGTHS, overwritten, random};

#[test]
fn fields_of_any_size_are_read_where_they_lie_and_may_be_overwritten() {
    let wgsl = "fn transform(pair: vec2u, short: i32, byte: u32) -> vec3u {
        return vec3u(pair.yx, bitcast<u32>(short) + byte);
    }";
    for gpu in both_paths() {
        let unpack = Transformer::<([u32; 2], i16, u8), [u32; 3]>::new(&gpu.context, wgsl).unwrap();
        for len in LENGTHS {
            let before = random::<[u32; 3]>(1, len);
            let records = gpu.guarded(&before);
            let all = records.slice();
            gpu.run(
                &unpack
                    .transform((all.field(12, 4), all.field(12, 2), all.field(12, 1)), all)
                    .plan()
                    .unwrap(),
            );
            let result = |at: usize| {
                let [first, x, y] = before[at];
                [y, x, ((first as i32 >> 16) + i32::from((first >> 8) as u8)) as u32]
            };
            assert_same(
                &records.read(),
                &overwritten(&before, len, result),
                format!("{len} on {gpu}"),
            );
        }
    }
}

fn bit(bitmap: &[u8], index: usize) -> bool {
    bitmap[index / 8] >> (index % 8) & 1 == 1
}

/// The bindings are so small that the longer inputs take several dispatches.
#[test]
fn bitmaps_at_any_offset_and_records_of_three_bytes_cross_windows() {
    let gpu = &portable().with_limits(|limits| limits.max_storage_buffer_binding_size = 4100);
    let wgsl =
        "fn transform(green: u32, is_valid: bool) -> u32 { return select(1u, green, is_valid); }";
    let coalesce = Transformer::<(u8, bool), u8>::new(&gpu.context, wgsl).unwrap();
    for (len, offset) in LENGTHS.into_iter().zip([5, 31, 30, 0, 1003, 64, 13]) {
        let (pixels, bitmap) =
            (random::<[u8; 3]>(1, len), random::<u8>(2, (offset + len).div_ceil(8)));
        let dirt = random::<u8>(3, len);
        let (colours, validity, output) =
            (gpu.guarded(&pixels), gpu.guarded(&bitmap), gpu.guarded(&dirt));
        let input = (colours.slice().field(3, 1), validity.slice_of(len).bits(offset));
        gpu.run(&coalesce.transform(input, output.slice()).plan().unwrap());
        let result = |at: usize| if bit(&bitmap, offset + at) { pixels[at][1] } else { 1 };
        assert_same(&output.read(), &overwritten(&dirt, len, result), len);
    }
}

#[test]
fn an_index_out_of_range_gives_zeros_and_the_indices_may_be_overwritten() {
    let wgsl = "fn transform(pair: vec2u, short: i32, is_set: bool) -> u32 {
        return pair.x ^ (pair.y + bitcast<u32>(short)) ^ u32(is_set);
    }";
    for gpu in both_paths() {
        let gather = Transformer::<([u32; 2], i16, bool), u32>::new(&gpu.context, wgsl).unwrap();
        for values in [0, 1, 1001] {
            let (pairs, shorts) = (random::<[u32; 2]>(1, values), random::<i16>(2, values));
            let bitmap = random::<u8>(3, (values + 45).div_ceil(8));
            let mut indices =
                Vec::from_iter(random::<u32>(4, 5000).iter().map(|it| it % (values as u32 + 9)));
            indices[..3].copy_from_slice(&[u32::MAX, 1 << 31, values as u32]);
            let sources = (gpu.guarded(&pairs), gpu.guarded(&shorts), gpu.guarded(&bitmap));
            let output = gpu.guarded(&indices);
            let order = output.slice();
            let bits = sources.2.slice_of(values).bits(45);
            let input = (
                sources.0.slice().through(order),
                sources.1.slice().through(order),
                bits.through(order),
            );
            gpu.run(&gather.transform(input, order).plan().unwrap());
            let result = |at: usize| match indices[at] as usize {
                it if it >= values => 0,
                it => {
                    pairs[it][0]
                        ^ pairs[it][1].wrapping_add(shorts[it] as u32)
                        ^ u32::from(bit(&bitmap, 45 + it))
                }
            };
            assert_same(
                &output.read(),
                &overwritten(&indices, 5000, result),
                format!("{values} values on {gpu}"),
            );
        }
    }
}
