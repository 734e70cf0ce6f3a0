//! Follows the directives of the WGSL files, which `docs/architecture.md` describes.

use upsweep_shaders::File;

use super::Reader;
use super::source::{Composed, Line, PRELUDE, lines_of};
use super::unroll::unroll;
use crate::Error;

/// Lane variables live in private memory, which hides from WGSL's analysis that the branches on
/// them are the same across a subgroup.
const WEB_SUBGROUPS: &str =
    "enable subgroups;\nrequires subgroup_id;\ndiagnostic(off, subgroup_uniformity);";

/// A shader file that compares by path, which is cheaper than by text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Listed(pub(super) File);

impl PartialEq for Listed {
    fn eq(&self, other: &Self) -> bool {
        self.0.path == other.0.path
    }
}

impl Eq for Listed {}

/// What stands for each of a template's needs, by their names without the `$`.
pub(super) type Given = Vec<(String, String)>;

/// Gathers the lines of a shader.
#[derive(Default)]
pub(super) struct Composer {
    pub(super) choices: Vec<File>,
    pub(super) lines: Vec<Line<'static>>,
    pub(super) imported: Vec<&'static str>,
    pub(super) has_subgroups: bool,
    /// Whether marked loops are left as they are.
    pub(super) is_rolled: bool,
}

impl Composer {
    /// Adds text that has no directives. Errors in it name `file`.
    pub(super) fn text(&mut self, file: &'static str, text: &str) {
        let owned = |line: Line<'_>| Line { text: line.text.into_owned().into(), ..line };
        self.lines.extend(lines_of(file, text).map(owned));
    }

    /// Adds `file` and what it imports, unless the shader has it.
    pub(super) fn import(&mut self, file: File) -> Result<(), Error> {
        if self.imported.contains(&file.path) {
            return Ok(());
        }
        self.instantiate(file, "", Given::new())
    }

    /// Adds a copy of the template `file`, in which `$name` is what is `given` for it, or else
    /// `prefix_name`.
    pub(super) fn instantiate(
        &mut self,
        file: File,
        prefix: &str,
        given: Given,
    ) -> Result<(), Error> {
        self.imported.push(file.path);
        let mut needs = Given::new();
        let mut lines = lines_of(file.path, file.source);
        while let Some(mut line) = lines.next() {
            while line.text.starts_with('#') && line.text.ends_with(',') {
                let Some(next) = lines.next() else { break };
                line.text.to_mut().extend([" ", next.text.trim_start()]);
            }
            if let Some(names) = line.text.strip_prefix("#needs ") {
                for name in names.split(", ").filter_map(|name| name.strip_prefix('$')) {
                    let found = given.iter().rfind(|(it, _)| it == name).cloned();
                    needs.push(found.ok_or_else(|| line.error(format!("no `{name}` is given")))?);
                }
                continue;
            }
            if line.text.contains('$') {
                line = line.with_text(substitute(&line.text, prefix, &needs));
            }
            match line.text.strip_prefix("#import ") {
                Some(import) => self.follow(file, &line, import, &given)?,
                None => self.lines.push(line),
            }
        }
        Ok(())
    }

    /// `import` is `PATH`, or `PATH as PREFIX`, perhaps with `: NAME = VALUE, …`. A template is also
    /// given all that its importer was.
    fn follow(
        &mut self,
        importer: File,
        line: &Line<'_>,
        import: &str,
        inherited: &Given,
    ) -> Result<(), Error> {
        let (import, values) = import.split_once(": ").unwrap_or((import, ""));
        let (path, prefix) = import.split_once(" as ").unwrap_or((import, ""));
        let file = match path.strip_suffix("/*") {
            Some(folder) => self.choices.iter().find(|it| folder_of(it) == folder),
            None => importer.imports.iter().find(|it| it.path.strip_suffix(".wgsl") == Some(path)),
        };
        let file = *file.ok_or_else(|| line.error(format!("no file is chosen for `{path}`")))?;
        if prefix.is_empty() {
            return self.import(file);
        }
        let values = values.split(", ").filter_map(|it| it.split_once(" = "));
        let values = values.map(|(name, value)| (name.to_owned(), value.to_owned()));
        self.instantiate(file, prefix, inherited.iter().cloned().chain(values).collect())
    }

    pub(super) fn draft(&self) -> Composed {
        Composed::of(self.lines.iter().map(|line| Line { text: (*line.text).into(), ..*line }))
    }

    /// Unrolls the marked loops, whose bounds `reader` works out, and adds a browser's directives.
    pub(super) fn finish(self, reader: Reader, web: bool) -> Result<Composed, Error> {
        let directives = if web && self.has_subgroups { WEB_SUBGROUPS } else { "" };
        let lines = match self.is_rolled {
            true => self.lines,
            false => unroll(&self.lines, &self.draft().constants(reader)?)?,
        };
        Ok(Composed::of(lines_of(PRELUDE, directives).chain(lines)))
    }
}

pub(super) fn folder_of(file: &File) -> &'static str {
    file.path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn substitute(text: &str, prefix: &str, needs: &Given) -> String {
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
        let choices = vec![file("a/way/one.wgsl", "one", &[])];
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
    fn what_is_missing_is_named_at_its_line() {
        assert_eq!(compose("#import a/outer as x").unwrap_err(), "a/inner.wgsl:1: no `N` is given");
        let error = compose("\n#import b/*").unwrap_err();
        assert_eq!(error, "a/main.wgsl:2: no file is chosen for `b/*`");
    }
}
