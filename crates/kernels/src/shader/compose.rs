//! Joins a variant's pieces into one source.

use super::import::Composer;
use super::source::PRELUDE;
use super::{Composed, Reader, Variant, params, tokens};
use crate::Error;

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
        let choices = self.choices.iter().copied().chain(self.dialect.choices()).collect();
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

        let mut edits = Edits { variant: self, unset: self.overrides.clone(), is_in_entry: false };
        for line in composer.lines.iter_mut().filter(|line| line.is_library()) {
            if let Some(text) = edits.apply(&line.text) {
                line.text = text.into();
            }
        }
        match edits.unset.first() {
            Some((name, _)) => {
                let message = format!("no `override {name}: TYPE`");
                Err(Error::Shader { file: self.file.0.path, line: 1, message })
            }
            None => Ok(composer),
        }
    }
}

/// Rewrites the declarations that a variant changes: its `override`s, its entry point's built-ins, and the
/// read-only bindings that it declares writable.
struct Edits<'a> {
    variant: &'a Variant,
    /// The `override`s whose declarations have not come yet.
    unset: Vec<(&'static str, u32)>,
    /// Whether the lines so far have ended inside the entry point's signature.
    is_in_entry: bool,
}

impl Edits<'_> {
    /// Returns the new text of `line`, if it changes.
    fn apply(&mut self, line: &str) -> Option<String> {
        let Self { variant, unset, is_in_entry } = self;
        // Most lines have none of these words, and need not be split into tokens.
        if !*is_in_entry
            && !["override", "storage", variant.entry].iter().any(|it| line.contains(it))
        {
            return None;
        }
        let (starts, words): (Vec<_>, Vec<_>) = tokens(line).into_iter().unzip();
        let insert = |at: usize, text: &str| [&line[..at], text, &line[at..]].concat();
        if let ["override", name, ":", ty, ..] = words[..] {
            let (_, value) = unset.remove(unset.iter().position(|(set, _)| *set == name)?);
            return Some(format!("override {name}: {ty} = {ty}({value}u);"));
        }
        if *is_in_entry || words.windows(2).any(|it| it == ["fn", variant.entry]) {
            *is_in_entry = !words.contains(&"{");
            let builtins = words.windows(3).position(|it| it[1..] == [":", "UpsBuiltins"])?;
            return Some(insert(starts[builtins], variant.extra_argument()));
        }
        let access = words.windows(3).position(|it| it[..2] == ["read", ">"])?;
        let is_widened = variant.widened.iter().any(|name| name == words[access + 2]);
        is_widened.then(|| insert(starts[access] + "read".len(), "_write"))
    }
}

#[test]
fn declarations_are_rewritten_whatever_their_spacing() {
    let mut file = upsweep_shaders::core::WORDS;
    file.source = "  override  N :u32=1;\nvar< storage,read >a: u32;\nvar<storage, read> b: u32;\nfn main (\n  it :UpsBuiltins,\n) {}";
    let mut variant = Variant::new(file, "main").specialize("N", 7u32).widen(vec!["a".into()]);
    variant.has_subgroups = true;
    let source = variant.draft().unwrap().source;
    let expected = "override N: u32 = u32(7u);\nvar< storage,read_write >a: u32;\nvar<storage, read> b: u32;\nfn main (\n  @builtin(subgroup_size) ups_unused: u32, it :UpsBuiltins,\n) {}\n";
    assert!(source.ends_with(expected), "{source}");
}
