//! One case at one size: its data, the right answer, and how Upsweep is asked for it.

use upsweep_kernels::{Context, Count, Error, Plan, Slice};

use crate::operand::{Inspection, Operand};

type Planning = dyn Fn(&Setup<'_>) -> Result<Planned, Error> + Sync;

/// What a job is made for.
#[derive(Clone, Copy)]
pub struct Size {
    /// Its elements.
    pub len: usize,
    /// Those of them that its count takes.
    pub live: usize,
    /// Every word of an output before the run.
    pub blank: u32,
}

impl Size {
    /// All of 2^`log2_n` elements, with outputs that start as zeros.
    pub fn whole(log2_n: u32) -> Self {
        Self { len: 1 << log2_n, live: 1 << log2_n, blank: 0 }
    }

    /// With outputs that start as a whole float, to which a scatter can add exactly.
    pub fn dirty(len: usize, live: usize) -> Self {
        Self { len, live, blank: 777f32.to_bits() }
    }

    /// An output with `words` for each element, that starts with `written`.
    pub(crate) fn output(self, mut written: Vec<u32>, words: usize) -> Operand {
        written.resize(self.len * words, self.blank);
        Operand::Output(written)
    }
}

/// A case at one size.
#[allow(missing_docs)]
pub struct Job {
    /// The operation's name for the peers, which know the order of its operands.
    pub operation: &'static str,
    /// Elements in a row, where the operation has rows.
    pub width: usize,
    pub operands: Vec<Operand>,
    pub plan: Box<Planning>,
    /// The same work on one core, given the first operand's bytes.
    pub on_cpu: Option<Box<Inspection>>,
    /// The count, if that is not of the elements of its `Size`.
    pub(crate) count: Option<u32>,
}

impl Job {
    pub(crate) fn new(
        operation: &'static str,
        operands: Vec<Operand>,
        plan: impl Fn(&Setup<'_>) -> Result<Planned, Error> + Sync + 'static,
    ) -> Self {
        Self { operation, width: 1, operands, plan: Box::new(plan), on_cpu: None, count: None }
    }

    /// The count with which it gives its right answer.
    pub fn count(&self, size: Size) -> u32 {
        self.count.unwrap_or(size.live as u32)
    }
}

/// What a job plans with.
#[allow(missing_docs)]
pub struct Setup<'a> {
    pub context: &'a Context,
    /// The operands, as 32-bit elements.
    pub words: Vec<Slice<'a>>,
    pub count: Option<Count<'a>>,
    /// Shared scratch. Without it the plan allocates its own.
    pub scratch: Option<Slice<'a>>,
}

impl<'a> Setup<'a> {
    /// An operand as elements of `words` each.
    pub(crate) fn elements(&self, operand: usize, words: u64) -> Slice<'a> {
        let slice = self.words[operand];
        Slice::at(slice.buffer(), slice.offset(), slice.len() / words)
    }

    /// An operand as elements of which `per_word` share a word.
    pub(crate) fn packed(&self, operand: usize, per_word: u64) -> Slice<'a> {
        let slice = self.words[operand];
        Slice::at(slice.buffer(), slice.offset(), slice.len() * per_word)
    }
}

/// A plan, and the scratch that it needs.
#[allow(missing_docs)]
pub struct Planned {
    pub plan: Plan,
    pub scratch_bytes: u64,
}

/// Finishes any primitive's builder into a [`Planned`].
macro_rules! planned {
    ($setup:expr, $builder:expr) => {
        match ($setup.count.into_iter().fold($builder, |it, count| it.count(count)), $setup.scratch)
        {
            (builder, Some(scratch)) => Ok($crate::job::Planned {
                plan: builder.scratch(scratch).plan()?,
                scratch_bytes: scratch.len(),
            }),
            (builder, None) => Ok($crate::job::Planned {
                plan: builder.plan()?,
                scratch_bytes: builder.scratch_size()?,
            }),
        }
    };
}
pub(crate) use planned;
