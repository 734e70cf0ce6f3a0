//! Joins a variant's pieces into one source.

use super::import::Composer;
use super::source::PRELUDE;
use super::{Composed, Reader, Variant, params};
use crate::Error;

/// How an entry point takes the built-ins of `workgroup/thread.wgsl`.
const BUILTINS: &str = "builtins: UpsBuiltins";

impl Variant {
    /// What goes before an entry point's `UpsBuiltins`. naga translates subgroup built-ins to HLSL
    /// only if one of them is an argument of its own.
    pub fn extra_argument(&self) -> &'static str {
        if self.has_subgroups { "@builtin(subgroup_size) ups_unused: u32, " } else { "" }
    }

    /// The whole shader.
    pub fn compose(&self, web: bool) -> Result<Composed, Error> {
        self.compose_by(Reader::NAGA, web)
    }

    /// The same, where `reader` works out the bounds of the loops.
    pub fn compose_by(&self, reader: Reader, web: bool) -> Result<Composed, Error> {
        self.composer()?.finish(reader, web)
    }

    /// The same with its loops rolled, which naga reads quickly. The caller's text comes first.
    pub fn draft(&self) -> Result<Composed, Error> {
        Ok(self.composer()?.draft())
    }

    pub(super) fn composer(&self) -> Result<Composer, Error> {
        let choices = self.choices.iter().map(|it| it.0).chain(self.dialect.files()).collect();
        let (has_subgroups, is_rolled) = (self.has_subgroups, self.is_rolled());
        let mut composer = Composer { choices, has_subgroups, is_rolled, ..Default::default() };
        for code in &self.user_code {
            code.texts.iter().for_each(|(file, text)| composer.text(file, text));
            for (file, prefix, given) in &code.instances {
                composer.instantiate(file.0, prefix, given.clone())?;
            }
        }
        for (name, value) in &self.constants {
            composer.text(PRELUDE, &format!("const {name} = {value}u;"));
        }
        composer.text(PRELUDE, &params::declaration(&self.fields));
        composer.import(self.file.0)?;

        let builtins = self.extra_argument().to_owned() + BUILTINS;
        let mut unset = self.overrides.clone();
        for line in composer.lines.iter_mut().filter(|line| line.is_library()) {
            if let Some(text) = self.adapt(&line.text, &builtins, &mut unset) {
                line.text = text.into();
            }
        }
        match unset.first() {
            Some((name, _)) => {
                let message = format!("no `override {name}: TYPE`");
                Err(Error::Shader { file: self.file.0.path, line: 1, message })
            }
            None => Ok(composer),
        }
    }

    /// A declaration as this variant needs it, if that is not as its file has it.
    fn adapt(&self, line: &str, builtins: &str, unset: &mut Vec<(&str, u32)>) -> Option<String> {
        if let Some(declaration) = line.strip_prefix("override ") {
            let (name, rest) = declaration.split_once(": ")?;
            let ty = rest.split([' ', ';']).next()?;
            let (_, value) = unset.remove(unset.iter().position(|(set, _)| *set == name)?);
            return Some(format!("override {name}: {ty} = {ty}({value}u);"));
        }
        if let Some(signature) = line.strip_prefix("fn ") {
            let is_entry = signature.strip_prefix(self.entry)?.starts_with('(');
            return is_entry.then(|| line.replace(BUILTINS, builtins));
        }
        let (name, _) = line.split_once("read> ")?.1.split_once(':')?;
        self.widened.iter().any(|it| it == name).then(|| line.replace("read>", "read_write>"))
    }
}
