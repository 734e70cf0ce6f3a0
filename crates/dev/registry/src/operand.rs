//! An array that an operation takes, and its right contents afterwards.

use anyhow::{Result, bail};
use rayon::prelude::*;

pub(crate) type Inspection = dyn Fn(&[u8]) -> Result<()> + Sync;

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
