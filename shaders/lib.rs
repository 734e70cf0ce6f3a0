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
    /// The files that it imports by name.
    #[doc(hidden)]
    pub imports: &'static [File],
}

include!(concat!(env!("OUT_DIR"), "/files.rs"));
