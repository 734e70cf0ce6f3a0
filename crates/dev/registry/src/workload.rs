//! A [`Workload`] is one case at one size: its inputs, its right answer, and the function that plans it.

use upsweep_kernels::{Context, Count, Error, Plan, Slice};

use crate::operand::{Check, Operand};

/// A function that plans an operation on operands that the caller has uploaded.
type PlanFn = dyn Fn(&Setup<'_>) -> Result<Planned, Error> + Sync;
type UntimedFn = fn(&Setup<'_>) -> Result<Planned, Error>;

/// The size at which a case makes its workload.
#[derive(Clone, Copy)]
pub struct Size {
    /// The number of elements in the operands.
    pub len: usize,
    /// The number of elements that the count includes. The operation must ignore the rest.
    pub live: usize,
    /// The value that every word of an output holds before the run, and must still hold where nothing is written.
    pub blank: u32,
}

impl Size {
    /// Returns the benchmark's size: 2^`log2_n` elements that are all live, with outputs that start as zeros.
    pub fn whole(log2_n: u32) -> Self {
        Self { len: 1 << log2_n, live: 1 << log2_n, blank: 0 }
    }

    /// Returns a test's size, whose outputs start with a value other than zero, so that a missing write shows. The
    /// value is a float with a whole number in it, to which a scatter can add exactly.
    pub fn dirty(len: usize, live: usize) -> Self {
        Self { len, live, blank: 777f32.to_bits() }
    }

    /// Whether this is the benchmark's size, and not a test's.
    pub(crate) fn is_timed(self) -> bool {
        self.blank == 0
    }

    /// Returns an output with room for `words` words for each element. After the run it must start with `written`,
    /// and be blank after that.
    pub(crate) fn output(self, mut written: Vec<u32>, words: usize) -> Operand {
        written.resize(self.len * words, self.blank);
        Operand::Output(written)
    }

    /// Like [`output`](Self::output), for elements of one byte. Their number must be a multiple of 4.
    pub(crate) fn byte_output(self, written: &[u8]) -> Operand {
        let mut words = vec![self.blank; self.len / 4];
        bytemuck::cast_slice_mut(&mut words)[..written.len()].copy_from_slice(written);
        Operand::Output(words)
    }
}

/// One case at one size, ready to be uploaded, planned and checked.
pub struct Workload {
    /// The operation's name for the benchmark's peers, such as CUB, which know from it the order of the operands.
    pub operation: &'static str,
    /// The number of elements in a row, which the peers need if the operation has rows. For an argsort it is the
    /// number of low bits that the keys are sorted by.
    pub width: usize,
    /// The operands, with their contents before and after the run.
    pub operands: Vec<Operand>,
    /// Whether the benchmark gives the operation [`Setup::sources`], so that it writes into second buffers as CUB's
    /// sorts do. The tests run the same operation in place.
    pub has_second_buffers: bool,
    /// Plans the operation.
    pub plan: Box<PlanFn>,
    /// Plans what the benchmark must run before each run and outside its time, such as the build of a tree to query.
    pub untimed: Option<UntimedFn>,
    /// Does the operation's work on one CPU core, given the first operand's bytes. The benchmark times it as `cpu`.
    pub on_cpu: Option<Box<Check>>,
    /// The count to plan with, if it is not [`Size::live`]. A merge, for example, counts only its first input.
    pub(crate) count: Option<u32>,
}

impl Workload {
    pub(crate) fn new(
        operation: &'static str,
        operands: Vec<Operand>,
        plan: impl Fn(&Setup<'_>) -> Result<Planned, Error> + Sync + 'static,
    ) -> Self {
        Self {
            operation,
            width: 1,
            operands,
            has_second_buffers: false,
            plan: Box::new(plan),
            untimed: None,
            on_cpu: None,
            count: None,
        }
    }

    /// Sets [`Self::has_second_buffers`].
    pub(crate) fn second_buffers(self, has_second_buffers: bool) -> Self {
        Self { has_second_buffers, ..self }
    }

    /// Returns the count with which the operation gives the expected answer.
    pub fn count(&self, size: Size) -> u32 {
        self.count.unwrap_or(size.live as u32)
    }
}

/// The arguments of a workload's planning function. The cases call it `on`.
pub struct Setup<'a> {
    /// The context to make the primitive with.
    pub context: &'a Context,
    /// The uploaded operands in their order, each as a slice of 32-bit words.
    pub words: Vec<Slice<'a>>,
    /// The initial contents of the [`Operand::InPlace`] operands, as slices of words. Unless this is empty, those
    /// operands start blank, and the operation must read from here and write into them.
    pub sources: &'a [Slice<'a>],
    /// The count to give the builder. Without one, the operation takes every element.
    pub count: Option<Count<'a>>,
    /// The scratch to give the builder. Without any, the plan allocates its own.
    pub scratch: Option<Slice<'a>>,
}

impl<'a> Setup<'a> {
    /// Returns operand number `operand` as a slice of elements that have `words` words each.
    pub(crate) fn elements(&self, operand: usize, words: u64) -> Slice<'a> {
        let slice = self.words[operand];
        Slice::at(slice.buffer(), slice.offset(), slice.len() / words)
    }

    /// Returns operand number `operand` as a slice of small elements, of which `per_word` share a word.
    pub(crate) fn packed(&self, operand: usize, per_word: u64) -> Slice<'a> {
        let slice = self.words[operand];
        Slice::at(slice.buffer(), slice.offset(), slice.len() * per_word)
    }
}

/// A plan, and the scratch that it needs.
pub struct Planned {
    /// The plan.
    pub plan: Plan,
    /// The bytes of scratch that the plan was given, or that it allocated.
    pub scratch_bytes: u64,
}

/// Gives any primitive's builder the count and the scratch of a [`Setup`], and plans it. This is a macro because the
/// builders have these methods in common, but share no trait.
macro_rules! planned {
    ($setup:expr, $builder:expr) => {
        match ($setup.count.into_iter().fold($builder, |it, count| it.count(count)), $setup.scratch)
        {
            (builder, Some(scratch)) => Ok($crate::workload::Planned {
                plan: builder.scratch(scratch).plan()?,
                scratch_bytes: scratch.len(),
            }),
            (builder, None) => Ok($crate::workload::Planned {
                plan: builder.plan()?,
                scratch_bytes: builder.scratch_size()?,
            }),
        }
    };
}
pub(crate) use planned;
