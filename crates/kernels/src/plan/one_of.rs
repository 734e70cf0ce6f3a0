//! Detects that a builder was given two options that exclude each other, such as `rows` and `segments`.

use crate::Error;

/// Remembers which of a builder's mutually exclusive options were given, so that a later one does not silently
/// replace an earlier one. An option's method cannot fail, so the conflict is reported when planning.
#[derive(Clone, Copy, Debug, Default)]
pub struct OneOf {
    /// The first option that was given.
    first: Option<&'static str>,
    /// The first option that was given after it and differs from it.
    other: Option<&'static str>,
}

impl OneOf {
    /// Records that `option` was given. Giving the same option twice is no conflict.
    pub fn note(&mut self, option: &'static str) {
        if *self.first.get_or_insert(option) != option {
            self.other.get_or_insert(option);
        }
    }

    /// Fails if two different options were given. The error names both.
    pub fn check(self) -> Result<(), Error> {
        let (Some(argument), Some(other)) = (self.first, self.other) else { return Ok(()) };
        let reason = format!("it cannot be combined with `{other}`: choose one");
        Err(Error::InvalidArgument { argument, reason })
    }
}
