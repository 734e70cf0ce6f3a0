//! What the builders' options share.

use upsweep_kernels::internal::{ElementType, Planner, check_moved_words};
use upsweep_kernels::{Error, Slice};

use crate::load::Keys;

/// Refuses more than one of the options that are given, each with its name.
pub(crate) fn at_most_one<const N: usize>(options: [(&'static str, bool); N]) -> Result<(), Error> {
    let mut given = options.into_iter().filter(|it| it.1).map(|it| it.0);
    given.next().zip(given.next()).map_or(Ok(()), |(argument, other)| {
        let reason = format!("it cannot be combined with `{other}`: choose one");
        Err(Error::InvalidArgument { argument, reason })
    })
}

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
