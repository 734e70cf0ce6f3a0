//! A [`Shape`] is one way of calling an operation. It is a function that asks an [`On`] for its operands, and gives
//! them to a builder. The sweep calls that function twice: with placeholders to size it, and with buffers to plan it.

use std::cell::RefCell;
use std::fmt;

use upsweep_kernels::{Context, Error, Plan, Slice, wgpu};

use super::data::Data;
use crate::gpu::Rig;

/// How the input is cut into lines, or how much of it is used.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cut {
    Whole,
    /// Rows of this length.
    Rows(u64),
    /// The middle axis of a tensor `[outer, length, inner]`, given by its length and its inner size.
    Axis(u64, u64),
    /// The columns of a matrix that has this many.
    Columns(u64),
    /// Segments, given by offsets, with this mean length.
    Segments(u64),
    /// A count on the GPU that leaves this many elements live.
    Live(u64),
    /// Operands of only this many elements, which is what `Live` is compared with.
    Only(u64),
}

impl fmt::Display for Cut {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole => Ok(()),
            Self::Rows(length) => write!(formatter, ", rows of {length}"),
            Self::Axis(length, inner) => write!(formatter, ", axis [_, {length}, {inner}]"),
            Self::Columns(columns) => write!(formatter, ", {columns} columns"),
            Self::Segments(mean) => write!(formatter, ", segments of about {mean}"),
            Self::Live(live) => write!(formatter, ", {live} live (against only that many)"),
            Self::Only(len) => write!(formatter, ", only {len}"),
        }
    }
}

/// Returns the name of `T` without its module path.
pub(super) fn name_of<T>() -> &'static str {
    let path = std::any::type_name::<T>();
    path.rsplit("::").next().unwrap_or(path)
}

/// A function that ends in [`finish!`], and so returns a plan unless it was given placeholders.
type Build = dyn Fn(&On<'_>) -> Result<Option<Plan>, Error> + Sync;

pub(super) struct Shape {
    pub(super) name: String,
    pub(super) cut: Cut,
    element_size: u64,
    /// The fewest elements that a line must have for the shape to exist, such as the k of a top-k.
    shortest: u64,
    /// The number of elements of input.
    len: u64,
    build: Box<Build>,
}

impl Shape {
    /// Makes a shape whose input has elements of type `T`. Its name is the type's, then `detail`, and then the cut's.
    pub(super) fn new<T>(
        detail: impl fmt::Display,
        cut: Cut,
        build: impl Fn(&On<'_>) -> Result<Option<Plan>, Error> + Sync + 'static,
    ) -> Self {
        let name = format!("{}{detail}{cut}", name_of::<T>());
        Self {
            name,
            cut,
            element_size: size_of::<T>() as u64,
            shortest: 1,
            len: 0,
            build: Box::new(build),
        }
    }

    /// Sets the bytes that one element counts for, where that is not the size of its type.
    pub(super) fn element_size(self, element_size: usize) -> Self {
        Self { element_size: element_size as u64, ..self }
    }

    pub(super) fn shortest(self, shortest: u64) -> Self {
        Self { shortest, ..self }
    }

    /// Gives the shape as many whole lines as fit in `bytes`. Returns `None` if not even one does.
    pub(super) fn with_bytes(self, bytes: u64) -> Option<Self> {
        let capacity = bytes / self.element_size;
        let (step, line) = match self.cut {
            Cut::Whole => (1, capacity),
            Cut::Rows(length) | Cut::Segments(length) => (length, length),
            Cut::Axis(length, inner) => (length * inner, length),
            Cut::Columns(columns) => (columns, capacity / columns),
            Cut::Live(len) | Cut::Only(len) => (1, if len < capacity { len } else { 0 }),
        };
        let len = if let Cut::Only(len) = self.cut { len } else { capacity / step * step };
        (len > 0 && line >= self.shortest).then_some(Self { len, ..self })
    }

    /// Checks the shape's arguments, and returns the memory that it needs. This compiles nothing.
    pub(super) fn needs(&self, context: &Context) -> Result<Needs, Error> {
        let on = self.on(context, None);
        (self.build)(&on)?;
        Ok(on.needs.into_inner())
    }

    pub(super) fn plan(&self, context: &Context, buffers: &Buffers) -> Result<Plan, Error> {
        Ok((self.build)(&self.on(context, Some(buffers)))?.expect("buffers give a plan"))
    }

    fn on<'a>(&self, context: &'a Context, buffers: Option<&'a Buffers>) -> On<'a> {
        On { context, len: self.len, cut: self.cut, buffers, needs: RefCell::default() }
    }
}

/// The memory that one shape needs.
#[derive(Default)]
pub(super) struct Needs {
    pub(super) operands: Vec<Operand>,
    pub(super) scratch_bytes: u64,
}

pub(super) struct Operand {
    /// The contents before a run, or `None` for an output.
    pub(super) data: Option<Data>,
    pub(super) bytes: u64,
}

impl Needs {
    /// Returns the bytes in all the operands, which a run has to read or write once.
    pub(super) fn bytes_moved(&self) -> f64 {
        self.operands.iter().map(|operand| operand.bytes as f64).sum()
    }
}

/// The buffers that all shapes share. A shape's first operand lies in the first buffer, and so on.
pub(super) struct Buffers {
    pub(super) operands: Vec<wgpu::Buffer>,
    scratch: wgpu::Buffer,
}

impl Buffers {
    pub(super) fn new<'a>(rig: &Rig, needs: impl Iterator<Item = &'a Needs> + Clone) -> Self {
        let buffer = |bytes: u64| rig.buffer(bytes.max(1).next_multiple_of(4));
        let largest =
            |at: usize| needs.clone().filter_map(|it| Some(it.operands.get(at)?.bytes)).max();
        let scratch = buffer(needs.clone().map(|it| it.scratch_bytes).max().unwrap_or(0));
        Self { operands: (0..).map_while(largest).map(buffer).collect(), scratch }
    }
}

/// What a shape's function builds on. It hands out the operands, and notes what each must hold.
pub(super) struct On<'a> {
    pub(super) context: &'a Context,
    /// The number of elements of input.
    pub(super) len: u64,
    pub(super) cut: Cut,
    /// The buffers, or `None` while the shape is being sized.
    buffers: Option<&'a Buffers>,
    needs: RefCell<Needs>,
}

impl<'a> On<'a> {
    fn operand<T>(&self, data: Option<Data>, len: u64) -> Slice<'a> {
        let operands = &mut self.needs.borrow_mut().operands;
        let buffer = self.buffers.map(|buffers| &buffers.operands[operands.len()]);
        operands.push(Operand { data, bytes: len * size_of::<T>() as u64 });
        buffer.map_or(Slice::placeholder(len), |buffer| Slice::new(buffer, len))
    }

    pub(super) fn input<T>(&self, data: Data, len: u64) -> Slice<'a> {
        self.operand::<T>(Some(data), len)
    }

    /// Returns the usual input: one random number for each element.
    pub(super) fn numbers<T>(&self) -> Slice<'a> {
        self.input::<T>(Data::numbers::<T>(), self.len)
    }

    pub(super) fn output<T>(&self, len: u64) -> Slice<'a> {
        self.operand::<T>(None, len)
    }

    /// Returns the `[outer, length, inner]` of the cut. Segments count as rows of their mean length.
    pub(super) fn tensor(&self) -> [u64; 3] {
        match self.cut {
            Cut::Rows(length) | Cut::Segments(length) => [self.len / length, length, 1],
            Cut::Axis(length, inner) => [self.len / length / inner, length, inner],
            Cut::Columns(columns) => [1, self.len / columns, columns],
            Cut::Whole | Cut::Live(_) | Cut::Only(_) => [1, self.len, 1],
        }
    }

    pub(super) fn lines(&self) -> u64 {
        self.len / self.tensor()[1]
    }

    /// Notes that the shape needs `bytes` of scratch, and returns the scratch unless the shape is being sized.
    pub(super) fn scratch(&self, bytes: u64) -> Option<Slice<'a>> {
        self.needs.borrow_mut().scratch_bytes = bytes;
        self.buffers.map(|buffers| Slice::new(&buffers.scratch, buffers.scratch.size()))
    }
}

/// Gives a builder the cut and the scratch of an [`On`], and plans it. The words after the builder name the options
/// that it has for cutting its input. This is a macro because the builders share no trait.
macro_rules! finish {
    ($on:ident, $builder:expr $(, $option:ident)*) => {{
        let builder = match ($builder, $on.cut) {
            (builder, Cut::Live(live)) => builder.count($on.input::<u32>(Data::Repeated([live as u32; 4]), 1)),
            (builder, _) => builder,
        };
        $(let builder = finish!(@$option $on, builder);)*
        $on.scratch(builder.scratch_size()?).map(|scratch| builder.scratch(scratch).plan()).transpose()
    }};
    (@rows $on:ident, $builder:ident) => {
        if let Cut::Rows(length) = $on.cut { $builder.rows(length) } else { $builder }
    };
    (@axis $on:ident, $builder:ident) => {
        match ($on.cut, $on.tensor()) {
            (Cut::Axis(..) | Cut::Columns(_), [outer, length, inner]) => $builder.axis(outer, length, inner),
            _ => $builder,
        }
    };
    (@segments $on:ident, $builder:ident) => {
        match $on.cut {
            Cut::Segments(mean) => {
                $builder.segments($on.input::<u32>(Data::Offsets { mean, len: $on.len }, $on.lines() + 1))
            }
            _ => $builder,
        }
    };
}
pub(super) use finish;
