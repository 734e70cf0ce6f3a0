//! One collective, and the WGSL that ties its template to the caller's.

use upsweep_kernels::Error;
use upsweep_kernels::internal::shaders::File;
use upsweep_kernels::internal::{Packing, UserCode};

/// The file name in errors about a type or an expression.
const EXPRESSION: &str = "expression";

/// What the template calls the caller's types.
const ROLES: [&str; 2] = ["item", "value"];

#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(crate) template: File,
    pub(crate) prefix: String,
    /// The functions that get the prefix.
    pub(crate) functions: &'static [&'static str],
    pub(crate) types: Vec<String>,
    /// The template's other needs.
    pub(crate) given: Vec<(&'static str, String)>,
    /// Functions around the caller's expressions: a signature in which `T` is the first type, and a body.
    pub(crate) glue: Vec<(&'static str, String)>,
}

impl Request {
    /// Adds it under the hidden prefix `own`. Without `packings`, its types are packed by placeholders.
    pub(crate) fn add_to(&self, code: &mut UserCode, own: &str, packings: Option<&[Packing]>) {
        let public = self.functions.iter().map(|&name| (name, format!("{}_{name}", self.prefix)));
        let given = public.chain(self.given.iter().cloned());
        let mut given: Vec<_> = given.map(|(name, value)| (name.to_owned(), value)).collect();
        for (index, (ty, role)) in self.types.iter().zip(ROLES).enumerate() {
            let (prefix, placeholder) = (format!("{own}_{role}"), Packing::placeholder(ty.clone()));
            let packing = packings.map_or(&placeholder, |packings| &packings[index]);
            let Packing { name, words, .. } = packing;
            code.text(EXPRESSION, packing.functions(&prefix, &format!("array<u32, {words}>")));
            given.extend([
                (role.into(), name.clone()),
                (format!("{role}_WORDS"), format!("{words}u")),
            ]);
            for (signature, body) in self.glue.iter().filter(|_| index == 0) {
                // The line ends before the semicolon, in case the caller's text ends in a comment.
                code.text(
                    EXPRESSION,
                    format!("fn {own}_{} {{ {body}\n; }}", signature.replace('T', name)),
                );
            }
        }
        code.instantiate(self.template, own.into(), given);
    }

    /// Each type, and a function of [`add_to`](Self::add_to) that takes it.
    pub(crate) fn type_holders(&self, own: &str) -> impl Iterator<Item = (&String, String)> {
        self.types.iter().zip(ROLES.map(|role| format!("{own}_{role}_pack")))
    }
}

pub(crate) fn invalid(argument: &'static str, reason: String) -> Error {
    Error::InvalidArgument { argument, reason }
}
