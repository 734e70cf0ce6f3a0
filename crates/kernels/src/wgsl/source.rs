//! WGSL that remembers the file and the line from which each of its lines came.

use std::borrow::Cow;

use crate::Error;

/// The file name that errors give for text that Rust generates, such as constants and the parameter struct.
pub(crate) const PRELUDE: &str = "prelude";

/// One line of WGSL, and its origin.
#[derive(Clone, Debug)]
pub(crate) struct Line<'a> {
    /// The path of one of Upsweep's shader files, or a name such as `operator` for other text.
    pub(crate) file: &'static str,
    /// The line's number in that file, counted from 1.
    pub(crate) number: u32,
    pub(crate) text: Cow<'a, str>,
}

impl Line<'_> {
    /// Whether the line comes from one of Upsweep's shader files. Only such lines are ever rewritten or unrolled: a
    /// caller's text stays as it is.
    pub(crate) fn is_library(&self) -> bool {
        self.file.ends_with(".wgsl")
    }

    /// Returns a line of other text with the same origin.
    pub(crate) fn with_text(&self, text: String) -> Self {
        Self { text: text.into(), ..*self }
    }

    /// Makes an error that points at this line.
    pub(crate) fn error(&self, message: impl Into<String>) -> Error {
        Error::Shader { file: self.file, line: self.number, message: message.into() }
    }
}

/// Splits `text` into lines whose origin is `file`.
pub(crate) fn lines_of<'a>(file: &'static str, text: &'a str) -> impl Iterator<Item = Line<'a>> {
    (1..).zip(text.lines()).map(move |(number, text)| Line { file, number, text: text.into() })
}

/// The text of a whole shader, with the origin of each line.
#[derive(Clone, Debug, Default)]
pub struct Composed {
    /// The WGSL text.
    pub source: String,
    origins: Vec<(&'static str, u32)>,
}

impl Composed {
    /// Makes a shader of `text` alone. Errors in it name `file`.
    pub fn of_text(file: &'static str, text: &str) -> Self {
        // Even an empty text gets a line, so that an error about it still names `file`.
        Self::of(lines_of(file, if text.is_empty() { "\n" } else { text }))
    }

    /// Joins `lines` into a shader.
    pub(crate) fn of<'a>(lines: impl IntoIterator<Item = Line<'a>>) -> Self {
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

    /// Makes an error that names the origin of `line`, a line of the whole source that is counted from 1. Without a
    /// line, the error points at the first.
    pub fn error_at(&self, line: Option<u32>, message: impl Into<String>) -> Error {
        let index = line.unwrap_or(1).saturating_sub(1) as usize;
        let origin = self.origins.get(index).or(self.origins.last());
        let (file, line) = origin.copied().unwrap_or((PRELUDE, 1));
        Error::Shader { file, line, message: message.into() }
    }

    /// Whether `span` starts in one of Upsweep's shader files.
    pub(crate) fn is_library_at(&self, span: naga::Span) -> bool {
        matches!(self.error_in(span, ""), Error::Shader { file, .. } if file.ends_with(".wgsl"))
    }

    /// Makes an error that names the origin of the byte `at` of the source.
    pub(crate) fn error_at_byte(&self, at: usize, message: impl Into<String>) -> Error {
        self.error_in(naga::Span::new(at as u32, at as u32 + 1), message)
    }

    /// Makes an error that names the origin of the start of `span`.
    pub fn error_in(&self, span: naga::Span, message: impl Into<String>) -> Error {
        self.error_at(span.is_defined().then(|| span.location(&self.source).line_number), message)
    }
}
