//! Validates the arguments of the builder's methods, and records the collectives that they ask for.
//!
//! Those methods return the builder and not a `Result`, so the first wrong argument is stored, and
//! `Collectives::shader` reports it.

use std::ops::RangeInclusive;

use upsweep_kernels::Error;

use crate::request::Request;
use crate::{Collectives, Operator};

impl Collectives {
    /// Adds a reduction or a scan, whose type and functions come from `operator`.
    pub(crate) fn add_with_operator(
        self,
        request: Request,
        operator: Operator,
        items: u32,
    ) -> Self {
        let Operator { ty, identity, combine } = operator;
        let wrappers = vec![
            ("identity() -> T", format!("return {identity}")),
            ("combine(a: T, b: T) -> T", format!("return {combine}")),
        ];
        self.add(Request { types: vec![ty], wrappers, ..request }, items)
    }

    /// Adds a sort, and tells its template how keys of the request's first type are ordered.
    pub(crate) fn add_sort(self, request: Request, items: u32) -> Self {
        let key = request.types[0].clone();
        let sign = u32::from(key != "u32") << 31;
        let (is_float, is_numeric) = (key == "f32", key == "f32" && !self.has_total_order);
        let arguments = vec![
            ("SIGN", format!("{sign}u")),
            ("FLOAT", is_float.to_string()),
            ("NUMERIC", is_numeric.to_string()),
        ];
        let reason = || format!("`{key}` is not a key type: sort by `u32`, `i32` or `f32`");
        self.require(["u32", "i32", "f32"].contains(&&*key), "key", reason)
            .add(Request { arguments, ..request }, items)
    }

    /// Adds any collective, with `items` in each thread, and validates the arguments that all collectives have.
    pub(crate) fn add(mut self, mut request: Request, items: u32) -> Self {
        let prefix = request.prefix.clone();
        let is_identifier = prefix.starts_with(|c: char| c.is_ascii_alphabetic())
            && prefix.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let is_free = !format!("{prefix}_").to_lowercase().starts_with("ups_")
            && self.requests.iter().all(|other| other.prefix != prefix);
        // A type is pasted into the templates, so it must not contain a `$`, a comment or a line break.
        request.types.iter_mut().for_each(|ty| ty.retain(|c| !c.is_whitespace()));
        let is_foreign = |c: char| !c.is_alphanumeric() && !"_<>,".contains(c);
        let bad_type =
            request.types.iter().find(|ty| ty.is_empty() || ty.contains(is_foreign)).cloned();
        request.arguments.push(("ITEMS", format!("{items}u")));
        self.requests.push(request);
        self.require(is_identifier, "prefix", || {
            format!("{prefix:?} is not a name: use a letter, and then letters, digits and `_`")
        })
        .require(is_free, "prefix", || {
            format!("`{prefix}` is taken by Upsweep or by another collective: choose another")
        })
        .require(bad_type.is_none(), "ty", || {
            let ty = bad_type.unwrap_or_default();
            format!("{ty:?} is not a type's name: give a WGSL type, or an alias of one")
        })
        .require_in("items", items, 1..=64)
    }

    /// Records an error about `argument` if its `value` lies outside `range`.
    pub(crate) fn require_in(
        self,
        argument: &'static str,
        value: u32,
        range: RangeInclusive<u32>,
    ) -> Self {
        self.require(range.contains(&value), argument, || {
            format!("{value} is out of range: keep it in {range:?}")
        })
    }

    /// Records an error about `argument` if `condition` is false, unless there is an earlier error.
    pub(crate) fn require(
        self,
        condition: bool,
        argument: &'static str,
        reason: impl FnOnce() -> String,
    ) -> Self {
        let error = || (!condition).then(|| invalid(argument, reason()));
        Self { first_error: self.first_error.or_else(error), ..self }
    }
}

pub(crate) fn invalid(argument: &'static str, reason: String) -> Error {
    Error::InvalidArgument { argument, reason }
}
