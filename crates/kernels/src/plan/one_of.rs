//! Options of a builder that exclude each other.

use crate::Error;

/// Remembers which of such options were given, so that a later one does not silently replace an earlier one.
#[derive(Clone, Copy, Debug, Default)]
pub struct OneOf {
    first: Option<&'static str>,
    other: Option<&'static str>,
}

impl OneOf {
    /// Notes an option by its name. An option that is repeated only replaces itself.
    pub fn note(&mut self, option: &'static str) {
        if *self.first.get_or_insert(option) != option {
            self.other.get_or_insert(option);
        }
    }

    /// Refuses two different options, and names both.
    pub fn check(self) -> Result<(), Error> {
        let (Some(argument), Some(other)) = (self.first, self.other) else { return Ok(()) };
        let reason = format!("it cannot be combined with `{other}`: choose one");
        Err(Error::InvalidArgument { argument, reason })
    }
}
