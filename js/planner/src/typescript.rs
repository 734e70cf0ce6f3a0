//! Writes the table of options as TypeScript. This runs when the package is built, and is not shipped.
//!
//! Every declared object has the parameter `M`, which is the memory that holds an operand: a `GPUBuffer`, or in
//! `Upsweep.run` also a typed array.

use wasm_bindgen::prelude::*;

use crate::operations;
use crate::table::collectives::ShaderOptions;
use crate::table::spatial::BvhWalksOptions;
use crate::table::{ArrayType, Common};
use crate::types::TypeSet;
use crate::value::{Group, Value};

/// The lines of a doc comment.
type Doc<'a> = &'a [&'a str];

/// The file `operations.ts`, as far as it has been written.
pub(crate) struct TypeScript {
    text: String,
    /// The names that have been declared, each with whether it is a union, which no interface can extend.
    names: Vec<(&'static str, bool)>,
}

/// Returns the source of `js/src/operations.ts`.
#[wasm_bindgen]
pub fn build_typescript() -> String {
    let text = "// Generated from the table of options in `js/planner/src/table`.\n\n\
                import type { Count, Slice, Tensor } from \"./operands.js\";\n\
                import type { Step } from \"./checked.js\";\n";
    let mut file = TypeScript { text: text.into(), names: Vec::new() };
    let members =
        operations::declare(&mut file).into_iter().map(|(name, ty)| format!("  {name}: {ty};\n"));
    let doc = [" The options of each operation, by the name of its method."];
    file.interface(&doc, "object", "Operations", Vec::new(), &members.collect::<Vec<_>>());
    ShaderOptions::declare(&mut file);
    BvhWalksOptions::declare(&mut file);
    ArrayType::declare(&mut file);
    // Without this line, a declaration file exports even the groups.
    file.text + "\nexport {};\n"
}

impl TypeScript {
    /// Returns the member of an interface that declares the option `name`.
    pub(crate) fn member<T: Value>(&mut self, doc: Doc<'_>, name: &str) -> String {
        let mark = if T::IS_OPTIONAL { "?" } else { "" };
        format!("{}  {name}{mark}: {};\n", comment("  ", doc), T::declare(self))
    }

    /// Declares an object of the `kind` that the macro `options!` was given, and returns its type.
    pub(crate) fn interface(
        &mut self,
        doc: Doc<'_>,
        kind: &str,
        name: &'static str,
        mut bases: Vec<String>,
        members: &[String],
    ) -> String {
        bases.extend((kind == "operation").then(|| Common::declare(self)));
        let export = if kind == "group" { "" } else { "export " };
        let body = format!("{{\n{}}}", members.concat());
        let is_union = bases.iter().any(|it| self.is_union(it));
        let declaration = match &bases[..] {
            [] => format!("interface {name}<M = GPUBuffer> {body}"),
            _ if is_union => {
                format!("type {name}<M = GPUBuffer> = {} & {body};", bases.join(" & "))
            }
            _ => format!("interface {name}<M = GPUBuffer> extends {} {body}", bases.join(", ")),
        };
        self.add(doc, name, is_union, &format!("{export}{declaration}"));
        format!("{name}<M>")
    }

    /// Declares a union, and returns its type. Each case is a comment, a value of the option `tag`, and a type.
    pub(crate) fn union(
        &mut self,
        doc: Doc<'_>,
        name: &'static str,
        tag: &str,
        cases: &[(Doc<'_>, &str, String)],
    ) -> String {
        let case = |(doc, word, ty): &(Doc<'_>, &str, String)| {
            format!("\n  | ({ty} & {{\n{}    {tag}: \"{word}\";\n  }})", comment("    ", doc))
        };
        let cases: String = cases.iter().map(case).collect();
        self.add(doc, name, true, &format!("export type {name}<M = GPUBuffer> ={cases};"));
        format!("{name}<M>")
    }

    /// Declares `name` for the type `ty`, and returns it.
    pub(crate) fn alias(&mut self, doc: Doc<'_>, name: &'static str, ty: &str) -> String {
        self.add(doc, name, true, &format!("export type {name} = {ty};"));
        name.into()
    }

    fn is_union(&self, ty: &str) -> bool {
        ty.contains('|') || self.names.contains(&(ty.trim_end_matches("<M>"), true))
    }

    /// Adds `declaration`, unless `name` already has one.
    fn add(&mut self, doc: Doc<'_>, name: &'static str, is_union: bool, declaration: &str) {
        if !self.names.contains(&(name, is_union)) {
            self.names.push((name, is_union));
            self.text += &format!("\n{}{declaration}\n", comment("", doc));
        }
    }
}

/// Returns the union of these string literals.
pub(crate) fn quoted(words: &[&str]) -> String {
    format!("\"{}\"", words.join("\" | \""))
}

fn comment(indent: &str, doc: Doc<'_>) -> String {
    match doc {
        [] => String::new(),
        [line] => format!("{indent}/**{line} */\n"),
        _ => {
            format!("{indent}/**\n{indent} *{}\n{indent} */\n", doc.join(&format!("\n{indent} *")))
        }
    }
}
