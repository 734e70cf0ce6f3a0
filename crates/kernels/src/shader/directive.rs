//! Parses the directives, which are the lines of a shader file that start with `#`. `import.rs` carries them out,
//! and `docs/architecture.md` describes them for those who write shaders.

/// One directive. Spaces and a trailing comment do not matter to it.
#[derive(Debug, PartialEq)]
pub(super) enum Directive<'a> {
    /// `#import PATH` adds a file once. `#import PATH as PREFIX: NAME = VALUE, …` adds a copy of a template.
    Import { path: &'a str, prefix: Option<&'a str>, values: Vec<(&'a str, &'a str)> },
    /// `#needs NAME, …` lists names that Rust or an importer must declare. A name that starts with `$` is a
    /// parameter, and makes the file a template.
    Needs(Vec<&'a str>),
    /// `#choice NAME: VALUE, …` declares alternatives for `#if` to test. Only the build script reads its contents.
    Choice,
    /// `#if CONDITION`
    If(Vec<Comparison<'a>>),
    /// `#elif CONDITION`
    Elif(Vec<Comparison<'a>>),
    /// `#else`
    Else,
    /// `#endif`
    Endif,
}

/// `CHOICE == VALUE` or `CHOICE != VALUE`. A condition is one of these, or several joined by `||`.
#[derive(Debug, PartialEq)]
pub(super) struct Comparison<'a> {
    pub(super) choice: &'a str,
    pub(super) value: &'a str,
    pub(super) wants_equal: bool,
}

/// Returns `line` without its comment and the spaces around it.
pub(super) fn code_of(line: &str) -> &str {
    line.split_once("//").map_or(line, |(code, _)| code).trim()
}

impl<'a> Directive<'a> {
    /// Parses `code`, which starts with `#`. Returns nothing if it is malformed.
    pub(super) fn parse(code: &'a str) -> Option<Self> {
        let (keyword, rest) = code.split_once(char::is_whitespace).unwrap_or((code, ""));
        match (keyword, rest.trim()) {
            ("#import", rest) => Self::import(rest),
            ("#needs", names) => Some(Self::Needs(list(names))),
            ("#choice", _) => Some(Self::Choice),
            ("#if", rest) => condition(rest).map(Self::If),
            ("#elif", rest) => condition(rest).map(Self::Elif),
            ("#else", "") => Some(Self::Else),
            ("#endif", "") => Some(Self::Endif),
            _ => None,
        }
    }

    /// Parses what follows `#import`.
    fn import(text: &'a str) -> Option<Self> {
        let (head, values) = text.split_once(':').unwrap_or((text, ""));
        let (path, prefix) = match head.split_whitespace().collect::<Vec<_>>()[..] {
            [path] => (path, None),
            [path, "as", prefix] => (path, Some(prefix)),
            _ => return None,
        };
        let values = list(values).into_iter().map(|pair| halves(pair, "="));
        Some(Self::Import { path, prefix, values: values.collect::<Option<_>>()? })
    }
}

/// Parses what follows `#if` or `#elif`.
fn condition(text: &str) -> Option<Vec<Comparison<'_>>> {
    let comparison = |text| {
        let equal = halves(text, "==");
        let (choice, value) = equal.or_else(|| halves(text, "!="))?;
        Some(Comparison { choice, value, wants_equal: equal.is_some() })
    };
    text.split("||").map(comparison).collect()
}

/// Splits `text` at the first `separator`, and trims both sides.
fn halves<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    text.split_once(separator).map(|(left, right)| (left.trim(), right.trim()))
}

/// Splits `text` at its commas, except those inside a type or a call such as `array<u32, 4>`.
fn list(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |c: char| {
        depth += i32::from("<(".contains(c)) - i32::from(">)".contains(c));
        c == ',' && depth == 0
    };
    text.split(is_separator).map(str::trim).filter(|item| !item.is_empty()).collect()
}

#[test]
fn spacing_does_not_matter() {
    let values = vec![("Item", "array<u32, 4>"), ("N", "2")];
    let expected = Some(Directive::Import { path: "a/b", prefix: Some("x"), values });
    for line in [
        "#import a/b as x: Item = array<u32, 4>, N = 2",
        "  #import\ta/b  as  x :Item=array<u32, 4>,N=2 // A comment, with a comma.",
    ] {
        assert_eq!(Directive::parse(code_of(line)), expected);
    }
    assert_eq!(Directive::parse("#if a==b||c != d"), Directive::parse("#if a == b || c!=d"));
    assert_eq!(Directive::parse("#import a/b x"), None);
    assert_eq!(Directive::parse("#if a"), None);
}
