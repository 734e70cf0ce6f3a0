//! WGSL that knows where each of its lines came from.

use std::borrow::Cow;

use crate::Error;

/// The file name in errors about text that the library writes.
pub(super) const PRELUDE: &str = "prelude";

#[derive(Clone, Debug)]
pub(super) struct Line<'a> {
    pub(super) file: &'static str,
    pub(super) number: u32,
    pub(super) text: Cow<'a, str>,
}

impl Line<'_> {
    /// Only these are ever rewritten: a caller's text stays as it is.
    pub(super) fn is_library(&self) -> bool {
        self.file.ends_with(".wgsl")
    }

    pub(super) fn with_text(&self, text: String) -> Self {
        Self { text: text.into(), ..*self }
    }

    pub(super) fn error(&self, message: impl Into<String>) -> Error {
        Error::Shader { file: self.file, line: self.number, message: message.into() }
    }
}

pub(super) fn lines_of<'a>(file: &'static str, text: &'a str) -> impl Iterator<Item = Line<'a>> {
    (1..).zip(text.lines()).map(move |(number, text)| Line { file, number, text: text.into() })
}

/// A whole shader.
#[derive(Clone, Debug, Default)]
pub struct Composed {
    /// The WGSL.
    pub source: String,
    origins: Vec<(&'static str, u32)>,
}

impl Composed {
    /// `text` alone. Errors in it name `file`.
    pub fn of_text(file: &'static str, text: &str) -> Self {
        Self::of(lines_of(file, text))
    }

    pub(super) fn of<'a>(lines: impl IntoIterator<Item = Line<'a>>) -> Self {
        let mut composed = Self::default();
        for line in lines {
            composed.source.extend([&*line.text, "\n"]);
            composed.origins.push((line.file, line.number));
        }
        composed
    }

    /// The file and the line number from which each line of the source came.
    pub fn origins(&self) -> &[(&'static str, u32)] {
        &self.origins
    }

    /// An error that names the file and line behind `line` of the source, which counts from 1.
    pub fn error_at(&self, line: Option<u32>, message: impl Into<String>) -> Error {
        let index = line.unwrap_or(1).saturating_sub(1) as usize;
        let origin = self.origins.get(index).or(self.origins.last());
        let (file, line) = origin.copied().unwrap_or((super::operator::OPERATOR, 1));
        Error::Shader { file, line, message: message.into() }
    }

    pub(super) fn is_library_at(&self, span: naga::Span) -> bool {
        matches!(self.error_in(span, ""), Error::Shader { file, .. } if file.ends_with(".wgsl"))
    }

    pub(super) fn error_at_byte(&self, at: usize, message: impl Into<String>) -> Error {
        self.error_in(naga::Span::new(at as u32, at as u32 + 1), message)
    }

    /// An error at the start of `span`.
    pub fn error_in(&self, span: naga::Span, message: impl Into<String>) -> Error {
        self.error_at(span.is_defined().then(|| span.location(&self.source).line_number), message)
    }
}
