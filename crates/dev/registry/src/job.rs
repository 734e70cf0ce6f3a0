//! One case at one size: its data, the right answer, and how Upsweep is asked for it.

use anyhow::{Result, bail};
use rayon::prelude::*;
use upsweep_kernels::{Context, Count, Error, Plan, Slice};

type Planning = dyn Fn(&Setup<'_>) -> Result<Planned, Error> + Sync;
type Inspection = dyn Fn(&[u8]) -> Result<()> + Sync;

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

/// An array of words, before and after the operation. Floats are held as their bits, and cases
/// choose them so that every order of summation gives the same result.
#[allow(missing_docs)]
pub enum Operand {
    Input(Vec<u32>),
    /// Starts blank.
    Output(Vec<u32>),
    InPlace {
        before: Vec<u32>,
        after: Vec<u32>,
    },
    /// A small output that starts blank and whose right bytes are not known beforehand.
    Judged {
        size: u64,
        judge: Box<Inspection>,
    },
}

impl Operand {
    /// In bytes.
    pub fn size(&self) -> u64 {
        match self {
            Self::Input(words) | Self::Output(words) | Self::InPlace { after: words, .. } => {
                4 * words.len() as u64
            }
            Self::Judged { size, .. } => *size,
        }
    }

    /// Whether the operation writes it.
    pub fn is_written(&self) -> bool {
        !matches!(self, Self::Input(_))
    }

    /// What it starts as, unless it starts blank.
    pub fn initial_bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Input(before) | Self::InPlace { before, .. } => {
                Some(bytemuck::cast_slice(before))
            }
            Self::Output(_) | Self::Judged { .. } => None,
        }
    }

    /// Whether `bytes` are right for the `index`-th operand after a run.
    pub fn judge(&self, index: usize, bytes: &[u8]) -> Result<()> {
        match self {
            Self::Input(after) | Self::Output(after) | Self::InPlace { after, .. } => {
                checker(index, bytemuck::cast_slice(after))(bytes)
            }
            Self::Judged { judge, .. } => judge(bytes),
        }
    }

    /// Where the result is known, a function to be given it piece by piece.
    pub fn checker(&self, index: usize) -> Option<impl FnMut(&[u8]) -> Result<()>> {
        match self {
            Self::Input(_) | Self::Judged { .. } => None,
            Self::Output(after) | Self::InPlace { after, .. } => {
                Some(checker(index, bytemuck::cast_slice(after)))
            }
        }
    }
}

/// Compares successive pieces of operand `index` with `expected`.
pub fn checker(index: usize, expected: &[u8]) -> impl FnMut(&[u8]) -> Result<()> {
    const BLOCK: usize = 1 << 18;
    let mut done = 0;
    move |piece| {
        let expected = &expected[done..][..piece.len()];
        if piece.par_chunks(BLOCK).zip(expected.par_chunks(BLOCK)).any(|(a, b)| a != b) {
            let pairs = piece.as_chunks().0.iter().zip(expected.as_chunks().0);
            let mut words = (done / 4..).zip(pairs);
            if let Some((at, (&actual, &right))) = words.find(|(_, (a, b))| a != b) {
                let [actual, right] = [actual, right].map(u32::from_ne_bytes);
                bail!("wrong result: word {at} of operand {index} is {actual:#x}, not {right:#x}");
            }
        }
        done += piece.len();
        Ok(())
    }
}

#[test]
fn a_wrong_word_in_a_later_piece_is_named() {
    let mut check = checker(5, bytemuck::cast_slice(&[1u32, 2, 3, 4]));
    check(bytemuck::cast_slice(&[1u32, 2])).unwrap();
    let error = check(bytemuck::cast_slice(&[3u32, 9])).unwrap_err();
    assert_eq!(error.to_string(), "wrong result: word 3 of operand 5 is 0x9, not 0x4");
}
