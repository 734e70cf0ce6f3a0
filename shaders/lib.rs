//! The WGSL sources of Upsweep. The files are pieces that `upsweep-kernels` joins into shaders;
//! their names and contents may change in any release.

#![no_std]

/// A WGSL source file.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct File {
    /// The path inside this crate.
    pub path: &'static str,
    /// The text.
    pub source: &'static str,
    /// The files that it imports by name, except for those that a `Choice` holds.
    #[doc(hidden)]
    pub imports: &'static [File],
}

impl File {
    /// A file without text, for a kernel that consists of a caller's WGSL alone.
    #[doc(hidden)]
    pub const EMPTY: Self = Self { path: "prelude", source: "", imports: &[] };
}

/// One alternative of a choice that Rust makes for a kernel: either a value that `#if` tests, or the file that
/// `#import FOLDER/*` takes.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    /// The path of the choice, a slash, and the name of the alternative.
    pub path: &'static str,
    /// The file, if the alternative is one.
    pub file: Option<File>,
    /// The files that are imported by name only under `#if CHOICE == ALTERNATIVE`.
    pub imports: &'static [File],
}

impl Choice {
    /// The path of the choice that this alternative answers, such as `workgroup/lanes`.
    pub fn group(&self) -> &'static str {
        self.path.rsplit_once('/').map_or("", |(group, _)| group)
    }

    /// The name by which `#if` knows the choice, such as `lanes`.
    pub fn name(&self) -> &'static str {
        self.group().rsplit('/').next().unwrap_or_default()
    }

    /// The name by which `#if` knows the alternative, such as `hardware`.
    pub fn value(&self) -> &'static str {
        let name = self.path.rsplit('/').next().unwrap_or_default();
        name.strip_suffix(".wgsl").unwrap_or(name)
    }
}

#[doc(hidden)]
impl From<File> for Choice {
    fn from(file: File) -> Self {
        Self { path: file.path, file: Some(file), imports: &[] }
    }
}

impl PartialEq for Choice {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

impl Eq for Choice {}

include!(concat!(env!("OUT_DIR"), "/files.rs"));
