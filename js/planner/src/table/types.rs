//! The sets of element types.

use upsweep_kernels::internal::Format;
use upsweep_kernels::{Bf16, F16};

use super::*;

type_sets! { $
    /// The type of the elements of an array on the GPU: a number type, or `{ bytes }` with a multiple of 4.
    ArrayType = [u32, i32, f32, u64, i64, f64, u16, i16, F16, Bf16, u8, i8, bool] + bytes;

    /// The number types that have built-in operators. None of them needs an optional feature of the device. The
    /// 16-bit types are packed two to a 32-bit word.
    NumberType = [u32, i32, f32, u64, i64, f64, F16, Bf16];

    /// The type of an element: a number type, or `{ bytes }` for any other element, whose size is a multiple of 4.
    ElementType = [u32, i32, f32, u64, i64, f64, F16, Bf16] + bytes;

    /// The type of an element of whole 32-bit words: a number type, or `{ bytes }` with a multiple of 4.
    WordType = [u32, i32, f32, u64, i64, f64] + bytes;

    /// The types that can be sort keys. Floats are ordered as numbers, unless `totalOrder` is set.
    SortKeyType by for_key = [u32, i32, f32, u64, i64, f64, u16, i16, F16, Bf16, u8, i8];

    /// The types of the keys that `keyRanges` takes.
    RangeKeyType by for_range_key = [u32, u64];

    /// The types of the logits that `sample` takes.
    LogitType by for_logit = [f32, F16, Bf16];

    /// The types that a histogram can count.
    BinnedType by for_binned = [u8, i8, u16, i16, u32, i32, F16, Bf16, f32, u64, i64, f64];

    /// The types of a histogram's weights.
    WeightType by for_weight = [u32, i32, f32];

    /// The types of the data of a scatter or a gather.
    CellType = [bool, u8, i8, u16, i16, u32, i32, u64, i64, F16, Bf16, f32, f64];

    /// The types of the indices of a scatter or a gather.
    IndexType = [u32, i32, i64];

    /// The types of an index buffer.
    VertexIndexType = [u32, u16];
}
