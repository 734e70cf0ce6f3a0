//! Joins a variant's pieces into one source.

use super::Variant;
use super::unroll::unroll;
use crate::Error;

/// The file name in errors about a caller's WGSL.
pub(super) const OPERATOR: &str = "operator";
const PRELUDE: &str = "prelude";

/// Lane variables live in private memory, which hides from WGSL's analysis that the branches on
/// them are the same across a subgroup.
const WEB_SUBGROUPS: &str = "enable subgroups;\ndiagnostic(off, subgroup_uniformity);";

/// A whole shader, and where each of its lines came from.
#[derive(Clone, Debug, Default)]
pub struct Composed {
    /// The WGSL.
    pub source: String,
    origins: Vec<(&'static str, u32)>,
}

impl Composed {
    pub(super) fn of(file: &'static str, text: &str) -> Self {
        let mut composed = Self::default();
        composed.append(file, text);
        composed
    }

    fn append(&mut self, file: &'static str, text: &str) {
        for (number, line) in (1..).zip(text.lines()) {
            self.push(file, number, line);
        }
    }

    fn push(&mut self, file: &'static str, number: u32, line: &str) {
        self.source.push_str(line);
        self.source.push('\n');
        self.origins.push((file, number));
    }

    /// An error that names the file and line behind `line` of the source, which counts from 1.
    pub fn error_at(&self, line: Option<u32>, message: impl Into<String>) -> Error {
        let index = line.unwrap_or(1).saturating_sub(1) as usize;
        let origin = self.origins.get(index).or(self.origins.last());
        let (file, line) = origin.copied().unwrap_or((OPERATOR, 1));
        Error::Shader { file, line, message: message.into() }
    }
}

impl Variant {
    /// Joins the directives, the caller's operator, the prelude and the library files.
    pub fn compose(&self, web: bool) -> Result<Composed, Error> {
        let mut composed = Composed::default();
        if web && self.subgroups {
            composed.append(PRELUDE, WEB_SUBGROUPS);
        }
        if let Some(operator) = &self.operator {
            composed.append(OPERATOR, &operator.source);
            composed.append(PRELUDE, &operator.glue);
        }
        let aliases = self.aliases.iter().map(|(name, ty)| format!("alias {name} = {ty};\n"));
        let constants =
            self.constants.iter().map(|(name, value)| format!("const {name} = {value}u;\n"));
        composed.append(PRELUDE, &aliases.chain(constants).collect::<String>());

        let widened: Vec<_> = self.widened.iter().map(|name| format!("read> {name}:")).collect();
        for file in self.files.iter().map(|listed| listed.0) {
            let lines = unroll(file.source, &self.constants).map_err(|line| Error::Shader {
                file: file.path,
                line,
                message: "this loop cannot be unrolled".into(),
            })?;
            for (number, mut line) in lines {
                if widened.iter().any(|declaration| line.contains(declaration)) {
                    line = line.replace("read>", "read_write>").into();
                }
                composed.push(file.path, number, &line);
            }
        }
        Ok(composed)
    }
}
