//! [`Primitives`], by which the caller says where triangles, boxes or points lie, and how the planner checks them.

use upsweep_kernels::internal::{Column, Counted, Planner, Range, Storage};
use upsweep_kernels::{Count, Error, Input, Operand, Slice, params};

use crate::Aabb;

/// The triangles, boxes or points of a tree, as they lie in your buffers. Their coordinates are `f32`.
///
/// Each constructor takes an `&Array`, a `Slice`, or a [`View`](crate::View) of one field of some records, which is how
/// to give a stride. A primitive is known by its position, and the number of primitives follows an array's count.
///
/// ```
/// use upsweep_bvh::{Error, Gpu, Primitives};
///
/// // A renderer's vertices, each a normal and then a position, and its 16-bit indices.
/// let gpu = Gpu::open_blocking()?;
/// let (vertices, indices) = (gpu.zeros::<[f32; 6]>(4)?, gpu.upload(&[0u16, 1, 2, 0, 2, 3])?);
/// let mesh = Primitives::triangles(vertices.field(12)).indexed_u16(&indices);
/// assert_eq!((mesh.len(), mesh.node_capacity()), (2, 4));
/// # Ok::<(), Error>(())
/// ```
///
/// A primitive is *left out* if one of its coordinates is not finite, if one of its indices is past the records, or if
/// it is a box whose lower corner lies above its upper one. No query finds it. A subnormal coordinate counts as zero.
///
/// A build takes any finite coordinates. Queries square lengths in `f32`, so the distances and the triangles that they
/// measure must lie between about 1e-18 and 1e18.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Primitives<'a> {
    kind: Kind,
    records: Column<'a>,
    has_u16_indices: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Triangles,
    Boxes,
    PaddedBoxes,
    Points,
}

impl Kind {
    /// Returns the number of records that make one primitive.
    fn records(self) -> u64 {
        if self == Self::Triangles { 3 } else { 1 }
    }

    /// Returns the words in a record's field, and the word at which a box's upper corner starts.
    fn words(self) -> (u64, u32) {
        match self {
            Self::Triangles | Self::Points => (3, 0),
            Self::Boxes => (6, 3),
            Self::PaddedBoxes => (8, 4),
        }
    }
}

params! {
    /// Checked primitives, as `shaders/bvh/primitives.wgsl` reads them.
    pub(crate) struct SourceParams {
        records: Range,
        /// An index for each vertex, box or point, or [`Range::NONE`] to take the records in order.
        record_indices: Range,
        has_u16_indices: u32,
        has_triangles: u32,
        /// The number of primitives, and of records, that the bindings hold.
        primitive_capacity: u32,
        record_count: u32,
        /// The size of a record.
        record_words: u32,
        /// The word of a record at which its coordinates start.
        first_word: u32,
        /// The distance from there to a box's upper corner, or zero for another kind.
        upper_word: u32,
    }
}

impl<'a> Primitives<'a> {
    /// Names triangles, each of which is three consecutive vertices or, if they are [`indexed`](Self::indexed), three
    /// consecutive indices.
    pub fn triangles(vertices: impl Input<'a, [f32; 3]>) -> Self {
        Self::new(Kind::Triangles, vertices)
    }

    /// Names boxes of 24 bytes.
    pub fn boxes(boxes: impl Input<'a, Aabb>) -> Self {
        Self::new(Kind::Boxes, boxes)
    }

    /// Names boxes of 32 bytes whose corners start at bytes 0 and 16, as those of a WGSL struct of two `vec3f` do.
    pub fn padded_boxes(boxes: impl Input<'a, [f32; 8]>) -> Self {
        Self::new(Kind::PaddedBoxes, boxes)
    }

    /// Names points. For an array of `vec3f` or `vec4f`, whose elements have 16 bytes, give its `field(0)`.
    pub fn points(points: impl Input<'a, [f32; 3]>) -> Self {
        Self::new(Kind::Points, points)
    }

    fn new<T>(kind: Kind, records: impl Input<'a, T>) -> Self {
        Self { kind, records: records.into_columns()[0], has_u16_indices: false }
    }

    /// Takes the vertices, boxes or points through an index buffer.
    pub fn indexed(self, indices: impl Operand<'a, u32>) -> Self {
        self.through(indices.into_slice(), false)
    }

    /// Takes the vertices, boxes or points through a buffer of 16-bit indices.
    pub fn indexed_u16(self, indices: impl Operand<'a, u16>) -> Self {
        self.through(indices.into_slice(), true)
    }

    fn through(mut self, indices: Slice<'a>, has_u16_indices: bool) -> Self {
        self.records.has_more_indices |= self.records.indices.replace(indices).is_some();
        Self { has_u16_indices, ..self }
    }

    /// The number of primitives that the buffers have room for, whether or not they are live.
    pub fn len(&self) -> usize {
        usize::try_from(self.listing().len() / self.kind.records()).unwrap_or(usize::MAX)
    }

    /// Whether the buffers have room for no primitive.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of [`Node`](crate::Node)s that a build needs room for: two for each primitive, and at least two.
    pub fn node_capacity(&self) -> usize {
        self.len().max(1).saturating_mul(2)
    }

    /// Returns the slice whose length and count say how many primitives there are.
    fn listing(&self) -> Slice<'a> {
        self.records.indices.unwrap_or(self.records.slice)
    }

    /// Checks the builder's option `count` as a number of these primitives, which errors call `name`.
    pub(crate) fn counted(
        &self,
        planner: &mut Planner<'_>,
        name: &'static str,
        count: Option<Count<'_>>,
    ) -> Result<Counted, Error> {
        let listing = [(self.listing(), self.kind.records())];
        planner.count_of_groups(count, name, self.len() as u64, &listing)
    }

    /// Checks and binds the first `len` primitives, which errors call `name`.
    pub(crate) fn checked(
        &self,
        planner: &mut Planner<'_>,
        name: &'static str,
        len: u64,
    ) -> Result<SourceParams, Error> {
        let Self { kind, records: Column { slice, storage, indices, has_more_indices }, .. } =
            *self;
        let invalid = |reason: String| Err(Error::InvalidArgument { argument: name, reason });
        let (words, upper_word) = kind.words();
        let (stride, offset) = match storage {
            Storage::Field { stride, offset } => (stride, offset),
            _ => (4 * words, 0),
        };
        if has_more_indices {
            return invalid(
                "it has two arrays of indices: gather the one by the other first".into(),
            );
        }
        if offset.saturating_add(4 * words) > stride || !(stride | offset).is_multiple_of(4) {
            return invalid(format!(
                "{} bytes of coordinates lie at byte {offset} of a record of {stride}: \
                 make them fit, and make both numbers multiples of 4",
                4 * words
            ));
        }
        let listed = len * kind.records();
        let record_count = if indices.is_some() { slice.len() } else { listed };
        let records = planner.input(name, slice, stride, record_count)?;
        let index_size = if self.has_u16_indices { 2 } else { 4 };
        let record_indices = match indices {
            Some(indices) => planner.input("vertex indices", indices, index_size, listed)?,
            None => Range::NONE,
        };
        if !self.listing().len().is_multiple_of(kind.records()) {
            let (len, what) = (self.listing().len(), indices.map_or("vertices", |_| "indices"));
            return invalid(format!("it has {len} {what}: give three for each triangle"));
        }
        Ok(SourceParams {
            records,
            record_indices,
            has_u16_indices: self.has_u16_indices.into(),
            has_triangles: (kind == Kind::Triangles).into(),
            primitive_capacity: len as u32,
            record_count: record_count as u32,
            record_words: (stride / 4) as u32,
            first_word: (offset / 4) as u32,
            upper_word,
        })
    }

    /// Checks and binds all the primitives as the triangles that a query tests.
    pub(crate) fn checked_triangles(
        &self,
        planner: &mut Planner<'_>,
    ) -> Result<SourceParams, Error> {
        if self.kind != Kind::Triangles {
            let reason = "they are boxes or points: give triangles, or test yours with `Walks`";
            return Err(Error::InvalidArgument { argument: "triangles", reason: reason.into() });
        }
        self.checked(planner, "triangles", self.len() as u64)
    }
}
