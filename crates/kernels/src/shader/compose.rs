//! Joins a variant's pieces into one WGSL source, in this order:
//!
//! 1. the caller's code, with the text and the templates that serve it;
//! 2. the variant's constants;
//! 3. the struct `UpsParams` and its binding;
//! 4. the entry file with all that it imports.
//!
//! A few declarations in the imported files are then rewritten for the variant: see `Edits`.

use super::import::Composer;
use super::params;
use super::variant::Variant;
use crate::Error;
use crate::wgsl::{Composed, PRELUDE, tokens};

impl Variant {
    /// Returns the argument to insert before an entry point's `UpsBuiltins`, if it needs one. naga translates
    /// subgroup built-ins to HLSL only if one of them is a direct argument, and not a member of a struct.
    pub fn extra_argument(&self) -> &'static str {
        if self.has_subgroups { "@builtin(subgroup_size) ups_unused: u32, " } else { "" }
    }

    /// Returns the whole shader as the device gets it, with its marked loops unrolled. `web` says that it is for a
    /// browser.
    pub fn compose(&self, web: bool) -> Result<Composed, Error> {
        self.composer()?.finish(web)
    }

    /// Returns the whole shader with its loops still rolled, which is much quicker to parse. The caller's code
    /// comes first in it.
    pub fn draft(&self) -> Result<Composed, Error> {
        Ok(self.composer()?.draft())
    }

    /// Lists the paths of the shader's files, and of the alternatives that its `#if`s have consulted. The list is
    /// empty if the shader cannot be composed.
    pub fn paths(&self) -> Vec<&'static str> {
        self.composer().map(|composer| composer.imported).unwrap_or_default()
    }

    /// Gathers and rewrites the shader's lines. Fails if the variant sets an `override` that no file declares.
    fn composer(&self) -> Result<Composer, Error> {
        let choices = self.choices.iter().copied().chain(self.dialect.choices()).collect();
        let (has_subgroups, unrolling) = (self.has_subgroups, self.unrolling());
        let mut composer = Composer { choices, has_subgroups, unrolling, ..Default::default() };
        // naga 31 requires this directive, and naga 30 does not know it.
        if self.has_f64 && !cfg!(feature = "wgpu-30") {
            composer.text(PRELUDE, "enable wgpu_f64;");
        }
        for code in self.user_code.iter().chain(&self.column_code) {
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
    /// The variant's `override`s whose declarations have not been met yet.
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
        // `override NAME: TYPE` gets the variant's value.
        if let ["override", name, ":", ty, ..] = words[..] {
            let (_, value) = unset.remove(unset.iter().position(|(set, _)| *set == name)?);
            return Some(format!("override {name}: {ty} = {ty}({value}u);"));
        }
        // The entry point's signature may get an argument before its `UpsBuiltins`.
        if *is_in_entry || words.windows(2).any(|it| it == ["fn", variant.entry]) {
            *is_in_entry = !words.contains(&"{");
            let builtins = words.windows(3).position(|it| it[1..] == [":", "UpsBuiltins"])?;
            return Some(insert(starts[builtins], variant.extra_argument()));
        }
        // `var<storage, read> NAME` becomes `read_write` if the variant widens that binding.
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
