//! Keeps apart the code that is downloaded only when it is first needed.
//!
//! The build cuts the WebAssembly into pieces, one for each export `load_NAME`, and gives each piece the code that
//! only such exports reach (`xtask/src/bin/bindgen/pieces.rs`). So the rest of the planner must not name that code. It
//! goes through a [`Piece`] instead, which the export fills with function pointers when the piece is instantiated.

use std::sync::OnceLock;

use upsweep_kernels::Error;

use crate::refusal::{MISSING_PIECE, Refusal, Result};

/// The way into a piece of the WebAssembly that may not have been loaded yet.
pub(crate) struct Piece<T> {
    /// The name of the piece's export, such as `load_sort`.
    export: &'static str,
    functions: OnceLock<T>,
}

impl<T> Piece<T> {
    pub(crate) const fn new(export: &'static str) -> Self {
        Self { export, functions: OnceLock::new() }
    }

    /// Makes the piece usable. Only its export may call this.
    pub(crate) fn fill(&self, functions: T) {
        // Otherwise the optimizer sees that only one value is ever stored, and calls those functions directly.
        self.functions.get_or_init(|| std::hint::black_box(functions));
    }

    /// Returns the piece's functions, or else the refusal that has JavaScript load it and repeat the call.
    pub(crate) fn get(&self) -> Result<&T> {
        self.functions.get().ok_or_else(|| Refusal::missing(self.name()))
    }

    /// Like [`get`](Self::get), for code that a builder calls. The error becomes the same refusal.
    pub(crate) fn get_in_layout(&self) -> std::result::Result<&T, Error> {
        let missing =
            || Error::InvalidArgument { argument: self.name(), reason: MISSING_PIECE.into() };
        self.functions.get().ok_or_else(missing)
    }

    fn name(&self) -> &'static str {
        &self.export["load_".len()..]
    }
}
