//! The part of a shader that comes from a caller.

use upsweep_shaders::File;

use super::import::{Given, Listed};

/// A caller's WGSL, with the text and the templates that serve it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct UserCode {
    pub(super) texts: Vec<(&'static str, String)>,
    pub(super) instances: Vec<(Listed, String, Given)>,
}

impl UserCode {
    /// Adds text that has no directives. Errors in it name `file`.
    pub fn text(&mut self, file: &'static str, text: String) {
        self.texts.push((file, text));
    }

    /// As `#import FILE as PREFIX: NAME = VALUE, …`.
    pub fn instantiate(&mut self, file: File, prefix: String, given: Vec<(String, String)>) {
        self.instances.push((Listed(file), prefix, given));
    }
}
