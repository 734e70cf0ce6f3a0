//! The keys of the option `by_key`, which scans and reductions share.

use upsweep_kernels::internal::{ElementType, Planner, check_moved_words};
use upsweep_kernels::{Error, Slice};

use crate::load::Keys;

/// The caller's keys, and their type.
#[derive(Clone, Debug)]
pub(crate) struct KeySlice<'a>(Slice<'a>, ElementType);

impl<'a> KeySlice<'a> {
    pub(crate) fn of(keys: Slice<'a>, ty: ElementType) -> Self {
        Self(keys, ty)
    }

    pub(crate) fn checked(&self, planner: &mut Planner<'_>, len: u64) -> Result<Keys, Error> {
        let words = self.1.words("keys")?;
        check_moved_words("keys", words)?;
        let keys = planner.input("keys", self.0, 4 * u64::from(words), len)?;
        Ok(Keys { keys, words, are_floats: self.1.is_float() })
    }
}
