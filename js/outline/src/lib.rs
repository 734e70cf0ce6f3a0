//! Reads the declarations of WGSL into naga's types, and leaves the functions' bodies to the browser's own
//! compiler. naga's front end and validator would add over 200 KB to the npm package, gzipped.
//!
//! The tests hold it to naga on every kernel.

mod declarations;
mod items;
mod numbers;
mod types;
mod uses;

use upsweep_kernels::Error;
use upsweep_kernels::internal::naga::Span;
use upsweep_kernels::internal::{Composed, Reader, Survey, tokens};

/// The reader of the npm package.
pub const READER: Reader = Reader {
    parse: |composed| survey(composed).map(|survey| survey.module),
    survey: |composed, _| survey(composed),
};

/// Where it starts in the source, and its text.
type Token<'a> = (usize, &'a str);

/// Where and why the source is refused.
type Fault = (Span, String);

fn survey(composed: &Composed) -> Result<Survey, Error> {
    let tokens = tokens(&composed.source);
    let read = || {
        let declarations = declarations::split(&tokens)?;
        uses::refuse_leaning(&tokens)?;
        let (module, uses) = (items::module(&declarations)?, uses::of_entry_points(&declarations));
        Ok(Survey { module, uses, has_floats: uses::has_floats(&tokens) })
    };
    read().map_err(|(span, message): Fault| composed.error_in(span, message))
}

fn span_of(tokens: &[Token<'_>]) -> Span {
    let ends = tokens.first().zip(tokens.last());
    ends.map_or(Span::UNDEFINED, |(first, last)| {
        Span::new(first.0 as u32, (last.0 + last.1.len()) as u32)
    })
}
