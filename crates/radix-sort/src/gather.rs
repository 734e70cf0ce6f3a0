//! Gathers values by their indices, which applies the result of an argsort.

use std::marker::PhantomData;

use bytemuck::Pod;
use upsweep_kernels::internal::shaders::radix_sort;
use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{
    Arguments, Common, Counted, ElementType, Job, Planner, Range, Shape, Variant, profile_of,
};
use upsweep_kernels::{Context, Error, Operand, Slice, params, plan_methods};

const SHAPE: Shape = Shape { threads: 256, items: 4 };
/// The most workgroups for a count on the GPU, which take the tiles in turns. More would only cost a small count time.
const COUNTED_WORKGROUPS: u32 = 4096;

params! {
    /// A gather on checked ranges. The struct also serves as its kernel's first parameters.
    pub struct GatherJob {
        /// The number of live indices.
        count: Counted,
        /// The values to pick from.
        values: Range,
        /// The number of those values. A higher index gives zeros.
        values_len: u32,
        /// The size of one value.
        value_words: u32,
        /// One `u32` for each element of the output, or [`Range::NONE`] to copy the live values as they lie.
        indices: Range,
        /// The picked values.
        output: Range,
        /// Whether an index past the values leaves its element of the output as it is, instead of giving zeros.
        skips_missing: u32,
    }
}

params! {
    struct GridParams {
        workgroups: u32,
    }
}

pub(crate) fn variant(value_words: u32) -> Variant {
    Variant::new(radix_sort::GATHER, "ups_gather")
        .params::<GatherJob>()
        .params::<GridParams>()
        .shape(SHAPE)
        .constant("UPS_VALUE_WORDS", value_words)
}

impl GridParams {
    /// Returns the grid that writes `count` elements of `size` bytes, in tiles of words that have this `shape`.
    fn new(count: Counted, size: u32, shape: Shape) -> Result<Self, Error> {
        let tiles = workgroups(u64::from(count.limit) * u64::from(size), 4 * shape.tile())?;
        Ok(Self {
            workgroups: if count.is_on_gpu() { tiles.min(COUNTED_WORKGROUPS) } else { tiles },
        })
    }
}

impl Job for GatherJob {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let grid = GridParams::new(self.count, 4 * self.value_words, SHAPE)?;
        planner.dispatch(
            variant(self.value_words),
            grid.workgroups,
            Arguments::from(&self).with(&grid),
        )
    }
}

params! {
    /// A gather of values that are not a whole number of words. The fields that [`GatherJob`] also has mean the same.
    pub(crate) struct PackedGather {
        count: Counted,
        values: Range,
        values_len: u32,
        /// The size of one value.
        value_bytes: u32,
        indices: Range,
        /// Without `indices`, element `i` takes the index `first_index + i * index_step`. With them, these two fields
        /// must be 0 and 1.
        first_index: u32,
        index_step: u32,
        output: Range,
        skips_missing: u32,
    }
}

/// Returns the bits in a cell of `gather_packed.wgsl`, and a tile in which each thread has eight cells.
fn packed_shape(value_bytes: u32) -> (u32, Shape) {
    let bits = if value_bytes.is_multiple_of(2) { 16 } else { 8 };
    (bits, Shape { items: bits / 4, ..SHAPE })
}

pub(crate) fn packed_variant(value_bytes: u32) -> Variant {
    let (bits, shape) = packed_shape(value_bytes);
    Variant::new(radix_sort::GATHER_PACKED, "ups_gather_packed")
        .params::<PackedGather>()
        .params::<GridParams>()
        .shape(shape)
        .constant("UPS_BITS", bits)
        .constant("UPS_VALUE_CELLS", value_bytes / (bits / 8))
}

impl Job for PackedGather {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let grid = GridParams::new(self.count, self.value_bytes, packed_shape(self.value_bytes).1)?;
        let arguments = Arguments::from(&self).with(&grid);
        planner.dispatch(packed_variant(self.value_bytes), grid.workgroups, arguments)
    }
}

/// Plans gathers of values of type `V`, which is any `Pod` type. Values such as `u8`, `F16` or `[u8; 3]` are packed
/// without padding.
///
/// ```
/// use upsweep_radix_sort::{Error, Gatherer, Gpu};
///
/// let gpu = Gpu::open_blocking()?;
/// let (points, order) = (gpu.upload(&[[0.0f32; 3], [1.0; 3]])?, gpu.upload(&[1u32, 0])?);
/// let reordered = gpu.zeros::<[f32; 3]>(2)?;
/// let gatherer = Gatherer::<[f32; 3]>::new(&gpu)?;
/// gpu.run(&gatherer.gather(&points, &order, &reordered).plan()?);
/// assert_eq!(gpu.read_blocking(&reordered)?, [[1.0; 3], [0.0; 3]]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Gatherer<V> {
    context: Context,
    value_bytes: u32,
    value: PhantomData<fn(V)>,
}

/// Makes a gatherer whose type of value is known only at run time, as it is in JavaScript.
pub fn gatherer<V>(context: Context, values: ElementType) -> Result<Gatherer<V>, Error> {
    profile_of(&context).check()?;
    let Ok(value_bytes @ 1..) = u32::try_from(values.size) else {
        let reason = format!("an element has {} bytes: use a type of 1 byte to 4 GiB", values.size);
        return Err(Error::InvalidArgument { argument: "V", reason });
    };
    Ok(Gatherer { context, value_bytes, value: PhantomData })
}

impl<V: Pod> Gatherer<V> {
    /// Makes a gatherer for a `&wgpu::Device`, a [`Context`] or a [`Gpu`](crate::Gpu).
    ///
    /// # Errors
    /// Fails with [`Error::InvalidArgument`] if `V` has no bytes, or with [`Error::Limit`] if the device is below
    /// wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        gatherer(context.into(), ElementType::of::<V>())
    }

    /// Sets `output[i]` to `values[indices[i]]`. The indices are `u32`.
    pub fn gather<'a>(
        &'a self,
        values: impl Operand<'a, V>,
        indices: impl Operand<'a, u32>,
        output: impl Operand<'a, V>,
    ) -> Gather<'a> {
        Gather::new(
            &self.context,
            self.value_bytes,
            [values.into_slice(), indices.into_slice(), output.into_slice()],
        )
    }
}

/// The builder of a gather, which [`Gatherer::gather`] and [`Sorter::gather`](crate::Sorter::gather) make.
///
/// An index past the length of the values gives an element of zeros. A count of the values is ignored, because the
/// indices say which are wanted. A gather is deterministic and needs no scratch. Each array must fit one storage
/// binding.
#[derive(Clone, Debug)]
#[must_use]
pub struct Gather<'a> {
    context: &'a Context,
    value_bytes: u32,
    values: Slice<'a>,
    indices: Slice<'a>,
    output: Slice<'a>,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] Gather<'a>);

impl<'a> Gather<'a> {
    pub(crate) fn new(
        context: &'a Context,
        value_bytes: u32,
        [values, indices, output]: [Slice<'a>; 3],
    ) -> Self {
        Self { context, value_bytes, values, indices, output, common: Common::default() }
    }

    plan_methods!(
        /// The count applies to the indices, and nothing is written past it in the output.
        'a,
        context
    );

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep gather");
        let count = planner.count(self.common.count, "indices", &[self.indices])?;
        let (size, len) = (u64::from(self.value_bytes), count.limit.into());
        let values = planner.input("values", self.values, size, self.values.len())?;
        let indices = planner.input("indices", self.indices, 4, len)?;
        let output = planner.output("output", self.output, size, len)?;
        planner.set_count(&[output], count);
        let (values_len, value_bytes, skips_missing) =
            (self.values.len() as u32, self.value_bytes, 0);
        if value_bytes.is_multiple_of(4) {
            let value_words = value_bytes / 4;
            planner.run(GatherJob {
                count,
                values,
                values_len,
                value_words,
                indices,
                output,
                skips_missing,
            })?;
        } else {
            planner.run(PackedGather {
                count,
                values,
                values_len,
                value_bytes,
                indices,
                first_index: 0,
                index_step: 1,
                output,
                skips_missing,
            })?;
        }
        Ok(planner)
    }
}
