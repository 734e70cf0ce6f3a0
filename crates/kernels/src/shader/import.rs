//! Carries out the directives of the shader files, and so gathers the lines of a shader.
//!
//! The composer reads a file from top to bottom. It keeps the lines of the `#if` branches that the variant's
//! choices select, and replaces each `#import` by the lines of that file. A plain file is added only once. A
//! *template* is a file with parameters, which it lists in `#needs` with a `$`. It is copied for each import, and
//! in each copy:
//!
//! - a parameter `$name` becomes the value that the importer gave it;
//! - any other `$name` becomes `PREFIX_name`, so that the copies do not clash.

use upsweep_shaders::{Choice, File};

use super::directive::{Comparison, Directive, code_of};
use super::unroll::{Unrolling, unroll};
use crate::Error;
use crate::wgsl::{Composed, Declarations, Line, PRELUDE, lines_of};

/// The directives that a browser needs before a shader with subgroups. The diagnostic is off because the lane
/// variables live in private memory, which hides from WGSL's uniformity analysis that the branches on them are the
/// same across a subgroup.
const WEB_SUBGROUPS: &str =
    "enable subgroups;\nrequires subgroup_id;\ndiagnostic(off, subgroup_uniformity);";

/// A shader file that is compared by its path, which is cheaper than comparing its text.
#[derive(Clone, Copy, Debug)]
pub(super) struct FileByPath(pub(super) File);

impl PartialEq for FileByPath {
    fn eq(&self, other: &Self) -> bool {
        self.0.path == other.0.path
    }
}

impl Eq for FileByPath {}

/// The values of a template's parameters, as pairs of a name without its `$` and the text that replaces it.
pub(super) type TemplateArguments = Vec<(String, String)>;

/// Gathers the lines of a shader.
#[derive(Default)]
pub(super) struct Composer {
    /// The alternatives that Rust has chosen.
    pub(super) choices: Vec<Choice>,
    /// The shader so far.
    pub(super) lines: Vec<Line<'static>>,
    /// The paths of the files that have been added, and of the chosen alternatives that an `#if` has consulted.
    pub(super) imported: Vec<&'static str>,
    /// Whether the shader calls the device's subgroup functions.
    pub(super) has_subgroups: bool,
    pub(super) unrolling: Unrolling,
}

/// Where the composer stands in an `#if`.
#[derive(Clone, Copy, PartialEq)]
enum Branch {
    /// No condition has held yet.
    Searching,
    /// This branch's lines go into the shader.
    Taken,
    /// An earlier branch was taken, or the whole `#if` lies in a branch that was not.
    Skipped,
}

impl Composer {
    /// Adds text that has no directives. Errors in it name `file`.
    pub(super) fn text(&mut self, file: &'static str, text: &str) {
        let owned = |line: Line<'_>| Line { text: line.text.into_owned().into(), ..line };
        self.lines.extend(lines_of(file, text).map(owned));
    }

    /// Adds `file` and what it imports, unless the shader already has it.
    pub(super) fn import(&mut self, file: File) -> Result<(), Error> {
        if self.imported.contains(&file.path) {
            return Ok(());
        }
        self.instantiate(file, "", TemplateArguments::new())
    }

    /// Adds a copy of `file`, and carries out its directives. Each `$name` that the file `#needs` becomes its value
    /// in `given`, and any other becomes `PREFIX_name`.
    pub(super) fn instantiate(
        &mut self,
        file: File,
        prefix: &str,
        given: TemplateArguments,
    ) -> Result<(), Error> {
        self.imported.push(file.path);
        let (mut needs, mut branches) = (TemplateArguments::new(), Vec::new());
        let mut lines = lines_of(file.path, file.source);
        while let Some(mut line) = lines.next() {
            let is_active = branches.last().is_none_or(|&branch| branch == Branch::Taken);
            if !line.text.trim_start().starts_with('#') {
                if is_active && line.text.contains('$') {
                    line = line.with_text(substitute(&line.text, prefix, &needs));
                }
                self.lines.extend(is_active.then_some(line));
                continue;
            }
            // A directive that ends in a comma continues on the next line.
            let mut code = code_of(&line.text).to_owned();
            while code.ends_with(',')
                && let Some(next) = lines.next()
            {
                code += code_of(&next.text);
            }
            let malformed = || line.error("this directive is malformed");
            let stray = || line.error("this line has no `#if` before it");
            match Directive::parse(&code).ok_or_else(malformed)? {
                Directive::If(condition) if is_active => {
                    branches.push(self.branch(&line, &condition)?);
                }
                Directive::If(_) => branches.push(Branch::Skipped),
                Directive::Elif(condition) => match branches.pop().ok_or_else(stray)? {
                    Branch::Searching => branches.push(self.branch(&line, &condition)?),
                    _ => branches.push(Branch::Skipped),
                },
                Directive::Else => match branches.pop().ok_or_else(stray)? {
                    Branch::Searching => branches.push(Branch::Taken),
                    _ => branches.push(Branch::Skipped),
                },
                Directive::Endif => drop(branches.pop().ok_or_else(stray)?),
                Directive::Needs(names) if is_active => {
                    for name in names.iter().filter_map(|name| name.strip_prefix('$')) {
                        let found = given.iter().rfind(|(it, _)| it == name).cloned();
                        let missing = || line.error(format!("no `{name}` is given"));
                        needs.push(found.ok_or_else(missing)?);
                    }
                }
                Directive::Import { path, prefix: None, .. } if is_active => {
                    self.import(self.find(file, &line, path)?)?;
                }
                // A template inherits all the arguments of its importer. Its own come later, and so take
                // precedence.
                Directive::Import { path, prefix: Some(inner), values } if is_active => {
                    let expand = |text| substitute(text, prefix, &needs);
                    let values = values.iter().map(|&(name, value)| (name.into(), expand(value)));
                    let given = given.iter().cloned().chain(values).collect();
                    self.instantiate(self.find(file, &line, path)?, &expand(inner), given)?;
                }
                Directive::Choice | Directive::Needs(_) | Directive::Import { .. } => {}
            }
        }
        if !branches.is_empty() {
            let (line, message) = (file.source.lines().count() as u32, "an `#endif` is missing");
            return Err(Error::Shader { file: file.path, line, message: message.into() });
        }
        Ok(())
    }

    /// Evaluates the condition of an `#if` or an `#elif`. A choice that Rust has not made is an error.
    fn branch(&mut self, line: &Line<'_>, condition: &[Comparison<'_>]) -> Result<Branch, Error> {
        for Comparison { choice, value, wants_equal } in condition {
            let chosen = self.choices.iter().find(|it| it.name() == *choice);
            let chosen = chosen.ok_or_else(|| line.error(format!("no `{choice}` is chosen")))?;
            if chosen.file.is_none() && !self.imported.contains(&chosen.path) {
                self.imported.push(chosen.path);
            }
            if (chosen.value() == *value) == *wants_equal {
                return Ok(Branch::Taken);
            }
        }
        Ok(Branch::Searching)
    }

    /// Finds the file that `importer` names by `path`, or that Rust has chosen if the path is `FOLDER/*`.
    fn find(&self, importer: File, line: &Line<'_>, path: &str) -> Result<File, Error> {
        let is_named = |file: &&File| file.path.strip_suffix(".wgsl") == Some(path);
        let file = match path.strip_suffix("/*") {
            Some(folder) => {
                self.choices.iter().find(|it| it.group() == folder).and_then(|it| it.file)
            }
            None => {
                let conditional = self.choices.iter().flat_map(|it| it.imports);
                importer.imports.iter().chain(conditional).find(is_named).copied()
            }
        };
        file.ok_or_else(|| line.error(format!("no file is chosen for `{path}`")))
    }

    /// Joins the lines as they are, with their loops rolled.
    pub(super) fn draft(&self) -> Composed {
        Composed::of(self.lines.iter().map(|line| Line { text: (*line.text).into(), ..*line }))
    }

    /// Joins the lines into the final shader. This unrolls the marked loops, and adds the directives that a
    /// browser needs if `web` is set.
    pub(super) fn finish(self, web: bool) -> Result<Composed, Error> {
        let directives = if web && self.has_subgroups { WEB_SUBGROUPS } else { "" };
        let lines = match self.unrolling {
            Unrolling::None => self.lines,
            unrolling => unroll(&self.lines, &Declarations::of(&self.draft().source), unrolling)?,
        };
        Ok(Composed::of(lines_of(PRELUDE, directives).chain(lines)))
    }
}

/// Replaces each `$name` in `text` by its value in `needs`, or by `PREFIX_name` if it has none.
fn substitute(text: &str, prefix: &str, needs: &TemplateArguments) -> String {
    let mut parts = text.split('$');
    let mut result = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let end = part.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let (name, rest) = part.split_at(end.unwrap_or(part.len()));
        match needs.iter().find(|(need, _)| need == name) {
            Some((_, value)) => result.extend([value, rest]),
            None => result.extend([prefix, "_", part]),
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(path: &'static str, source: &'static str, imports: &[File]) -> File {
        let mut file = upsweep_shaders::core::WORDS;
        (file.path, file.source, file.imports) = (path, source, imports.to_vec().leak());
        file
    }

    fn compose(source: &'static str) -> Result<String, String> {
        let plain = file("a/plain.wgsl", "plain", &[]);
        let inner = file("a/inner.wgsl", "#needs $N, $M\n#import a/plain\n$own $N $M", &[plain]);
        let outer = file("a/outer.wgsl", "#import a/inner as $in: M = $own\n$N", &[inner]);
        let colour = Choice { path: "a/colour/red", file: None, imports: &[] };
        let choices = vec![file("a/way/one.wgsl", "one", &[]).into(), colour];
        let mut composer = Composer { choices, ..Default::default() };
        composer.import(file("a/main.wgsl", source, &[outer])).map_err(|it| it.to_string())?;
        Ok(composer.draft().source)
    }

    #[test]
    fn a_template_is_copied_under_each_prefix_and_a_plain_file_once() {
        let source =
            "#import a/outer as x: K = 0,\n  N = 1\n#import a/outer as y: N = 2\n#import a/way/*";
        let composed = "plain\nx_in_own 1 x_own\nx_N\ny_in_own 2 y_own\ny_N\none\n";
        assert_eq!(compose(source).unwrap(), composed);
    }

    #[test]
    fn only_the_first_branch_that_holds_is_kept() {
        let source = "#choice colour: red, green, blue
#if colour == green
#import missing/*
  #if unknown == a
a
  #else
b
  #endif
#elif colour == blue || colour == red
c
  #if way != one
d
  #else
e
  #endif
#elif colour == red
f
#else
g
#endif
h";
        assert_eq!(compose(source).unwrap(), "c\ne\nh\n");
    }

    #[test]
    fn a_wrong_directive_is_named_at_its_line() {
        for (source, message) in [
            ("\n#if size == big\n#endif", "no `size` is chosen"),
            ("\n#else", "this line has no `#if` before it"),
            ("#if colour == red\na", "an `#endif` is missing"),
            ("\n#include a/outer", "this directive is malformed"),
        ] {
            assert_eq!(compose(source).unwrap_err(), format!("a/main.wgsl:2: {message}"));
        }
    }

    #[test]
    fn what_is_missing_is_named_at_its_line() {
        assert_eq!(compose("#import a/outer as x").unwrap_err(), "a/inner.wgsl:1: no `N` is given");
        let error = compose("\n#import b/*").unwrap_err();
        assert_eq!(error, "a/main.wgsl:2: no file is chosen for `b/*`");
    }
}
