//! The part of a shader that comes from a caller, ready to be added to a variant.

use upsweep_shaders::File;

use crate::shader::import::{FileByPath, TemplateArguments};

/// A caller's WGSL, together with the generated text and the copies of templates that serve it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct UserCode {
    /// Pieces of text, each with the file name that errors in it give.
    pub(in crate::shader) texts: Vec<(&'static str, String)>,
    /// Templates to copy, each with its prefix and its arguments.
    pub(in crate::shader) instances: Vec<(FileByPath, String, TemplateArguments)>,
}

impl UserCode {
    /// Adds text that has no directives. Errors in it name `file`.
    pub fn text(&mut self, file: &'static str, text: String) {
        self.texts.push((file, text));
    }

    /// Adds a copy of a template, as `#import FILE as PREFIX: NAME = VALUE, …` does in a shader file.
    pub fn instantiate(&mut self, file: File, prefix: String, given: Vec<(String, String)>) {
        self.instances.push((FileByPath(file), prefix, given));
    }
}
