//! An [`Operand`] is an array that an operation takes, together with the contents that it must have afterwards.

use anyhow::{Result, bail};
use rayon::prelude::*;

/// A function that fails if the bytes of an operand are wrong.
pub(crate) type Check = dyn Fn(&[u8]) -> Result<()> + Sync;

/// An array of words, before and after the operation. Floats are held as their bits, and cases
/// choose them so that every order of summation gives the same result.
pub enum Operand {
    /// An input, which the operation must leave unchanged.
    Input(Vec<u32>),
    /// An output, which starts blank and must end up with these words.
    Output(Vec<u32>),
    /// An operand that the operation both reads and writes.
    InPlace {
        /// The words before the run.
        before: Vec<u32>,
        /// The right words after the run.
        after: Vec<u32>,
    },
    /// An output that starts blank, and has more than one right answer, so that a function checks it.
    Checked {
        /// The size in bytes.
        size: u64,
        /// Checks all of the output's bytes.
        check: Box<Check>,
    },
}

impl Operand {
    /// Returns the operand's size in bytes.
    pub fn size(&self) -> u64 {
        match self {
            Self::Input(words) | Self::Output(words) | Self::InPlace { after: words, .. } => {
                4 * words.len() as u64
            }
            Self::Checked { size, .. } => *size,
        }
    }

    /// Returns whether the operation writes the operand.
    pub fn is_written(&self) -> bool {
        !matches!(self, Self::Input(_))
    }

    /// Returns the bytes to upload before a run, or `None` if the operand starts blank.
    pub fn initial_bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Input(before) | Self::InPlace { before, .. } => {
                Some(bytemuck::cast_slice(before))
            }
            Self::Output(_) | Self::Checked { .. } => None,
        }
    }

    /// Fails unless `bytes` are the operand's right contents after a run. `index` is its number, for the message.
    pub fn check(&self, index: usize, bytes: &[u8]) -> Result<()> {
        match self {
            Self::Input(after) | Self::Output(after) | Self::InPlace { after, .. } => {
                checker(index, bytemuck::cast_slice(after))(bytes)
            }
            Self::Checked { check, .. } => check(bytes),
        }
    }

    /// Returns a function that checks the operand one piece at a time, so that a large one need not be read back
    /// whole. Returns `None` for an input, and for an output whose exact words are not known.
    pub fn checker(&self, index: usize) -> Option<impl FnMut(&[u8]) -> Result<()>> {
        match self {
            Self::Input(_) | Self::Checked { .. } => None,
            Self::Output(after) | Self::InPlace { after, .. } => {
                Some(checker(index, bytemuck::cast_slice(after)))
            }
        }
    }
}

/// Returns a function that compares successive pieces of operand number `index` with `expected`, and names the first
/// wrong word.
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
