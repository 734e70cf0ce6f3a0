//! One case at one size: its data, the right answer, and how Upsweep is asked for it.

use anyhow::{Result, bail};
use rayon::prelude::*;
use upsweep_kernels::{Context, Error, Plan, Slice, wgpu};

type Planning = dyn Fn(&Setup<'_>) -> Result<Planned, Error> + Sync;
type Inspection = dyn Fn(&[u8]) -> Result<()> + Sync;

pub(crate) struct Job {
    /// The operation's name for the peers, which know the order of its operands.
    pub(crate) operation: &'static str,
    /// Elements in a row, where the operation has rows.
    pub(crate) width: usize,
    pub(crate) operands: Vec<Operand>,
    pub(crate) plan: Box<Planning>,
    /// The same work on one core, given the first operand's bytes.
    pub(crate) on_cpu: Option<Box<Inspection>>,
}

impl Job {
    pub(crate) fn new(
        operation: &'static str,
        operands: Vec<Operand>,
        plan: impl Fn(&Setup<'_>) -> Result<Planned, Error> + Sync + 'static,
    ) -> Self {
        Self { operation, width: 1, operands, plan: Box::new(plan), on_cpu: None }
    }
}

/// What a job plans with.
pub(crate) struct Setup<'a> {
    pub(crate) context: &'a Context,
    /// One for each operand.
    pub(crate) buffers: &'a [wgpu::Buffer],
    /// Shared scratch. Without it the plan allocates its own.
    pub(crate) scratch: Option<Slice<'a>>,
}

impl<'a> Setup<'a> {
    /// The whole of an operand, as 32-bit elements.
    pub(crate) fn words(&self, operand: usize) -> Slice<'a> {
        let buffer = &self.buffers[operand];
        Slice::new(buffer, buffer.size() / 4)
    }
}

pub(crate) struct Planned {
    pub(crate) plan: Plan,
    pub(crate) scratch_bytes: u64,
}

/// Finishes any primitive's builder into a [`Planned`].
macro_rules! planned {
    ($setup:expr, $builder:expr) => {
        match ($builder, $setup.scratch) {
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
pub(crate) enum Operand {
    Input(Vec<u32>),
    /// Starts as zeros.
    Output(Vec<u32>),
    InPlace {
        before: Vec<u32>,
        after: Vec<u32>,
    },
    /// A small output that starts as zeros and whose right bytes are not known beforehand.
    Judged {
        size: u64,
        judge: Box<Inspection>,
    },
}

impl Operand {
    /// In bytes.
    pub(crate) fn size(&self) -> u64 {
        match self {
            Self::Input(words) | Self::Output(words) | Self::InPlace { after: words, .. } => {
                4 * words.len() as u64
            }
            Self::Judged { size, .. } => *size,
        }
    }

    pub(crate) fn is_written(&self) -> bool {
        !matches!(self, Self::Input(_))
    }

    pub(crate) fn initial_bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Input(before) | Self::InPlace { before, .. } => {
                Some(bytemuck::cast_slice(before))
            }
            Self::Output(_) | Self::Judged { .. } => None,
        }
    }

    /// Where the result is known, a function to be given it piece by piece.
    pub(crate) fn checker(&self, index: usize) -> Option<impl FnMut(&[u8]) -> Result<()>> {
        match self {
            Self::Input(_) | Self::Judged { .. } => None,
            Self::Output(after) | Self::InPlace { after, .. } => {
                Some(checker(index, bytemuck::cast_slice(after)))
            }
        }
    }
}

/// Compares successive pieces of operand `index` with `expected`.
pub(crate) fn checker(index: usize, expected: &[u8]) -> impl FnMut(&[u8]) -> Result<()> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_word_in_a_later_piece_is_named() {
        let operand = Operand::Output(vec![1, 2, 3, 4]);
        let mut check = operand.checker(5).unwrap();
        check(bytemuck::cast_slice(&[1u32, 2])).unwrap();
        let error = check(bytemuck::cast_slice(&[3u32, 9])).unwrap_err();
        assert_eq!(error.to_string(), "wrong result: word 3 of operand 5 is 0x9, not 0x4");
    }
}
