//! What every kernel of a sort is told about its elements, and about the arrays that hold them.

use upsweep_kernels::internal::shaders::{File, core};
use upsweep_kernels::internal::{Arguments, Bounds, Counted, Profile, Range, Shape, Variant};
use upsweep_kernels::params;

use crate::key::KeyParams;

/// How the input is cut into the segments that are each sorted alone. The values are those of `UPS_LAYOUT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Whole,
    Rows,
    /// The caller has marked the segments on the GPU.
    Marked,
}

/// The properties of a sort that its kernels are compiled for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Elements {
    pub(crate) key_words: u32,
    pub(crate) is_float: bool,
    /// Whether the keys are floats that compare as numbers.
    pub(crate) is_numeric: bool,
    /// The distance in words from one key to the next.
    pub(crate) key_stride: u32,
    /// The size of a value in the separate array of values, or zero.
    pub(crate) value_words: u32,
    /// Whether the keys have no values and are sorted by all their bits. Equal keys then cannot be told apart,
    /// except for the zeros and the NaNs in numeric order, so some steps need not be stable.
    pub(crate) is_keys_only: bool,
    pub(crate) layout: Layout,
}

/// Returns a variant of a kernel that imports `elements.wgsl`.
pub(crate) fn variant_with_keys(file: File, entry: &'static str, key_words: u32) -> Variant {
    Variant::new(file, entry)
        .choose(if key_words == 1 { core::key::NARROW } else { core::key::WIDE })
        .constant("UPS_KEY_WORDS", key_words)
}

/// Halves the items of a tuned `shape` for keys of two words, so that a tile keeps its size in bytes.
pub(crate) fn scaled(shape: Shape, key_words: u32) -> Shape {
    Shape { items: (shape.items / key_words).max(1), ..shape }
}

impl Elements {
    /// Whether anything moves with the keys, in an array of its own or in interleaved records.
    pub(crate) fn has_values(self) -> bool {
        self.value_words > 0 || self.key_stride > self.key_words
    }

    /// Returns a tuned `shape` as it is [`scaled`] for these keys.
    pub(crate) fn scaled(self, shape: Shape) -> Shape {
        scaled(shape, self.key_words)
    }

    /// Returns a variant that takes [`Sorting::arguments`], for a kernel that never looks at a key.
    pub(crate) fn plain_variant(self, file: File, entry: &'static str, shape: Shape) -> Variant {
        Sorting::with_params(variant_with_keys(file, entry, self.key_words)).shape(shape)
    }

    /// Returns a variant that takes [`Sorting::arguments`], for a kernel that reads keys.
    pub(crate) fn variant(
        self,
        file: File,
        entry: &'static str,
        shape: Shape,
        profile: &Profile,
    ) -> Variant {
        self.plain_variant(file, entry, shape)
            .specialize("UPS_HAS_FLOAT_KEYS", self.is_float)
            .specialize("UPS_HAS_NUMERIC_KEYS", self.is_numeric)
            .specialize("UPS_KEY_STRIDE", self.key_stride)
            // These kernels are safe without wgpu's checks, whatever the operands hold and whatever the subgroups
            // answer. Every loop runs over a span within the count, over a fixed number of digits, splits or rounds,
            // or over a look-back whose polls are bounded and whose fallback always advances by a tile. Every
            // divisor is a constant or a parameter that planning has made non-zero, and the sampler divides by the
            // count only if that is at least `fewest_for_buckets`. The caller's segments and the cuts are clamped to
            // the count, a digit is masked to its counters, and an interval of the CDF is a shifted word. Ranks,
            // slots and bins that come from subgroup operations are clamped to the tile, and every position in an
            // array is clamped to its segment or compared with the segment's length before the store.
            .unchecked(profile)
    }
}

/// The range from which a sort reads one array, and the range to which it writes it.
///
/// The two are equal for a sort in place. Keys without a target are only read, and values without a source are
/// the elements' indices.
#[derive(Clone, Copy, Debug)]
pub struct InOut {
    /// The range that is read.
    pub source: Range,
    /// The range that is written.
    pub target: Range,
}

impl InOut {
    pub(crate) const NONE: Self = Self { source: Range::NONE, target: Range::NONE };

    pub(crate) fn is_in_place(self) -> bool {
        self.source == self.target && self.source != Range::NONE
    }

    /// Whether the target has to be written even if the input is in order already.
    pub(crate) fn is_out_of_place(self) -> bool {
        self.target != Range::NONE && self.source != self.target
    }
}

params! {
    /// The parameters that the local sort and Onesweep share.
    pub(crate) struct SortParams {
        count: Counted,
        /// [`Sorting::arguments`] fills in this field and the next two.
        source_values: Range,
        target_values: Range,
        /// Whether the values are the elements' indices, rather than words of a source.
        values_are_indices: u32,
        /// Whether the caller wants the sorted keys, which an argsort may not.
        writes_keys: u32,
        /// Whether some array has to be written even if the input is in order already.
        always_moves: u32,
        /// The length of a row or of the whole input, or zero with the caller's segments.
        row_length: u32,
        /// If the plan has both the local sort and Onesweep, the longest segment or live input that the local sort
        /// takes. Otherwise it is zero.
        short_length: u32,
        /// The arguments of an indirect dispatch, if there is one; see `device/grid.wgsl`.
        grid: Range,
        max_workgroups: u32,
    }
}

/// One sort as its kernels see it: what the elements are, where they lie, and how they compare.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sorting {
    pub(crate) elements: Elements,
    pub(crate) keys: InOut,
    pub(crate) values: InOut,
    pub(crate) key_params: KeyParams,
    pub(crate) params: SortParams,
    pub(crate) bounds: Bounds,
}

impl Sorting {
    /// The most elements that can be live.
    pub(crate) fn capacity(&self) -> u32 {
        self.params.count.limit
    }

    /// Declares in `variant` the parameters that [`arguments`](Self::arguments) gives.
    pub(crate) fn with_params(variant: Variant) -> Variant {
        variant.params::<KeyParams>().params::<SortParams>().params::<Bounds>()
    }

    /// Returns the first arguments of every dispatch. A range cannot be bound twice, so an array that is sorted in
    /// place is bound only as the target.
    pub(crate) fn arguments(&self) -> Arguments {
        let Self { keys, values, key_params, params, bounds, .. } = *self;
        let [source_keys, source_values] = [keys, values]
            .map(|array| if array.is_in_place() { Range::NONE } else { array.source });
        let values_are_indices = (values.source == Range::NONE).into();
        let params = SortParams {
            source_values,
            target_values: values.target,
            values_are_indices,
            ..params
        };
        Arguments::from(&KeyParams { source_keys, target_keys: keys.target, ..key_params })
            .with(&params)
            .with(&bounds)
    }
}
