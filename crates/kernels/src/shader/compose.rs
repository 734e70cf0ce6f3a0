//! Joins a variant's pieces into one source.

use std::borrow::Cow;

use super::Variant;
use super::unroll::unroll;
use crate::Error;

/// The file name in errors about a caller's WGSL.
pub(super) const OPERATOR: &str = "operator";
const PRELUDE: &str = "prelude";

/// Lane variables live in private memory, which hides from WGSL's analysis that the branches on
/// them are the same across a subgroup.
const WEB_SUBGROUPS: &str =
    "enable subgroups;\nrequires subgroup_id;\ndiagnostic(off, subgroup_uniformity);";

/// How an entry point takes the built-ins of `thread_*.wgsl`.
const BUILTINS: &str = "(builtins: UpsBuiltins";
/// naga translates subgroup built-ins to HLSL only if one of them is an argument of its own.
const SUBGROUP_BUILTINS: &str = "(@builtin(subgroup_size) ups_unused: u32, builtins: UpsBuiltins";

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
        let constants =
            self.constants.iter().map(|(name, value)| format!("const {name} = {value}u;\n"));
        composed.append(PRELUDE, &constants.collect::<String>());

        for file in self.files.iter().map(|listed| listed.0) {
            let lines = match self.is_rolled {
                true => Ok((1..).zip(file.source.lines().map(Cow::from)).collect()),
                false => unroll(file.source, &self.constants),
            };
            let lines = lines.map_err(|line| Error::Shader {
                file: file.path,
                line,
                message: "this loop cannot be unrolled".into(),
            })?;
            for (number, line) in lines {
                composed.push(file.path, number, self.adapt(&line).as_deref().unwrap_or(&line));
            }
        }
        let is_set = |name| composed.source.contains(&format!("\noverride {name}: "));
        match self.overrides.iter().find(|(name, _)| !is_set(name)) {
            Some((name, _)) => Err(composed.error_at(None, format!("no `override {name}: TYPE`"))),
            None => Ok(composed),
        }
    }

    /// A declaration as this variant needs it, if that is not as its file has it.
    fn adapt(&self, line: &str) -> Option<String> {
        if let Some(declaration) = line.strip_prefix("override ") {
            let (name, rest) = declaration.split_once(": ")?;
            let ty = rest.split([' ', ';']).next()?;
            let (_, value) = self.overrides.iter().find(|(set, _)| *set == name)?;
            return Some(format!("override {name}: {ty} = {ty}({value}u);"));
        }
        if let Some(signature) = line.strip_prefix("fn ") {
            let is_entry = signature.strip_prefix(self.entry)?.starts_with(BUILTINS);
            return (is_entry && self.subgroups).then(|| line.replace(BUILTINS, SUBGROUP_BUILTINS));
        }
        let (name, _) = line.split_once("read> ")?.1.split_once(':')?;
        self.widened.iter().any(|it| it == name).then(|| line.replace("read>", "read_write>"))
    }
}
