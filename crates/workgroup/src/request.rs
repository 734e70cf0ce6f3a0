//! One collective that the user has asked for, and the WGSL that connects its template to the user's code.

use upsweep_kernels::internal::shaders::File;
use upsweep_kernels::internal::{Packing, UserCode};

/// The file name that errors give for one of the user's types or expressions.
const EXPRESSION: &str = "expression";

/// The names of the template arguments that stand for a request's first and second type.
const TYPE_ARGUMENTS: [&str; 2] = ["item", "value"];

/// One collective: a template from `shaders/collectives`, with its arguments.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(crate) template: File,
    /// The prefix that the user has chosen for the public functions.
    pub(crate) prefix: String,
    /// The template's public functions. Its other names get a hidden prefix.
    pub(crate) functions: &'static [&'static str],
    /// The user's WGSL types: that of an item or a key, and then that of a value, if there is one.
    pub(crate) types: Vec<String>,
    /// The template's remaining arguments, by their names without the `$`.
    pub(crate) arguments: Vec<(&'static str, String)>,
    /// Functions that wrap the user's expressions, for the template to call. Each is a signature, in which `T`
    /// stands for the first type, and a body.
    pub(crate) wrappers: Vec<(&'static str, String)>,
}

impl Request {
    /// Returns a request that has no further arguments and no wrappers yet.
    pub(crate) fn new(
        template: File,
        prefix: &str,
        functions: &'static [&'static str],
        types: &[&str],
    ) -> Self {
        let (prefix, types) = (prefix.into(), types.iter().map(|&ty| ty.into()).collect());
        Self { template, prefix, functions, types, arguments: Vec::new(), wrappers: Vec::new() }
    }

    /// Adds this collective to `code`, with `hidden` as the prefix of its private names. `packings` says how each
    /// type converts to words. Without it the conversions are placeholders, which is enough for the shader to parse.
    pub(crate) fn add_to(&self, code: &mut UserCode, hidden: &str, packings: Option<&[Packing]>) {
        let public = self.functions.iter().map(|&name| (name, format!("{}_{name}", self.prefix)));
        let arguments = public.chain(self.arguments.iter().cloned());
        let mut arguments: Vec<_> =
            arguments.map(|(name, value)| (name.to_owned(), value)).collect();
        for (index, (ty, argument)) in self.types.iter().zip(TYPE_ARGUMENTS).enumerate() {
            let prefix = format!("{hidden}_{argument}");
            let placeholder = Packing::placeholder(ty.clone());
            let packing = packings.map_or(&placeholder, |packings| &packings[index]);
            let Packing { name, words, .. } = packing;
            code.text(EXPRESSION, packing.functions(&prefix, &format!("array<u32, {words}>")));
            arguments.extend([
                (argument.into(), name.clone()),
                (format!("{argument}_WORDS"), format!("{words}u")),
            ]);
            for (signature, body) in self.wrappers.iter().filter(|_| index == 0) {
                // The semicolon goes on a new line, in case the user's text ends in a comment.
                code.text(
                    EXPRESSION,
                    format!("fn {hidden}_{} {{ {body}\n; }}", signature.replace('T', name)),
                );
            }
        }
        code.instantiate(self.template, hidden.into(), arguments);
    }

    /// Returns each of the user's types with the name of the function that packs it, which
    /// [`add_to`](Self::add_to) declares. In the parsed shader, that function's argument has the resolved type.
    pub(crate) fn pack_functions(&self, hidden: &str) -> impl Iterator<Item = (&String, String)> {
        self.types.iter().zip(TYPE_ARGUMENTS.map(|argument| format!("{hidden}_{argument}_pack")))
    }
}
