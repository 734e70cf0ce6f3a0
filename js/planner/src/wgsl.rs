//! All that handles a caller's own WGSL. It needs naga, which is larger than the rest of the planner, so it is a piece
//! of its own that only a call with WGSL loads.

use upsweep_kernels::internal::{Binding, Composed, ElementType, Packing, Reader, Variant};
use upsweep_kernels::{Context, Error};
use upsweep_scan::internal::{self as untyped, Value as Any};
use upsweep_scan::{Filter, Mapped, Scanner};
use wasm_bindgen::prelude::*;

use crate::options::Options;
use crate::piece::Piece;
use crate::refusal::Result;
use crate::typescript::TypeScript;
use crate::value::Value;

type Compiled<T> = std::result::Result<T, Error>;
type AnyMapped = Mapped<u32, Any>;

/// The functions that check a caller's WGSL.
pub(crate) struct Compiler {
    reader: Reader,
    pub(crate) bindings: fn(&Variant) -> Compiled<Vec<Binding>>,
    pub(crate) operator: fn(Context, ElementType, &str) -> Compiled<Scanner<Any>>,
    pub(crate) map: fn(&Scanner<Any>, Vec<ElementType>, &str) -> Compiled<AnyMapped>,
    pub(crate) filter: fn(Context, Vec<ElementType>, &str) -> Compiled<Filter<u32>>,
    /// Returns the WGSL type of each word of one of the function's arguments, if it has that one.
    pub(crate) parameters: fn(&Wgsl, usize) -> Option<Vec<&'static str>>,
}

static COMPILER: Piece<Compiler> = Piece::new("load_wgsl");

/// Stands for the piece `wgsl`.
#[wasm_bindgen]
pub fn load_wgsl() {
    COMPILER.fill(Compiler {
        reader: Reader::NAGA,
        bindings: Variant::bindings,
        operator: untyped::with_operator,
        map: untyped::map_columns,
        filter: untyped::column_filter,
        parameters: argument_fields,
    });
}

/// naga, by way of the piece that holds it.
pub(crate) const READER: Reader = Reader {
    parse: |composed| (loaded().reader.parse)(composed),
    survey: |composed, capabilities| (loaded().reader.survey)(composed, capabilities),
};

/// Returns the compiler, for code that only a caller's WGSL leads to.
pub(crate) fn loaded() -> &'static Compiler {
    COMPILER.get().ok().expect("only a `Wgsl` leads here")
}

/// An option that holds WGSL. Reading one succeeds only once the compiler is loaded.
pub(crate) struct Wgsl {
    /// The name of the option, which is also that of the function that it defines.
    pub(crate) name: &'static str,
    pub(crate) text: String,
    pub(crate) compiler: &'static Compiler,
}

impl Value for Wgsl {
    fn read(options: &Options, name: &'static str) -> Result<Self> {
        Ok(Self { name, text: options.get(name)?, compiler: COMPILER.get()? })
    }

    fn declare(file: &mut TypeScript) -> String {
        String::declare(file)
    }
}

/// Returns the fields of the function's argument `index`, if it has one. The builder has already refused invalid WGSL.
fn argument_fields(&Wgsl { name, ref text, .. }: &Wgsl, index: usize) -> Option<Vec<&'static str>> {
    let module = Composed::of_text(name, text.trim_start_matches('\u{feff}')).parse().ok()?;
    let (_, found) = module.functions.iter().find(|it| it.1.name.as_deref() == Some(name))?;
    Some(Packing::of(&module, found.arguments.get(index)?.ty).ok()?.scalar_types())
}
