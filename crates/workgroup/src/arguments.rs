//! Checks the builder's arguments, and keeps its requests.

use std::ops::RangeInclusive;

use upsweep_kernels::internal::shaders::File;

use crate::request::{Request, invalid};
use crate::{Collectives, Operator};

impl Collectives {
    pub(crate) fn combining(
        self,
        request: Request,
        Operator { ty, identity, combine }: Operator,
        items: u32,
    ) -> Self {
        let glue = vec![
            ("identity() -> T", format!("return {identity}")),
            ("combine(a: T, b: T) -> T", format!("return {combine}")),
        ];
        self.add(Request { types: vec![ty], glue, ..request }, items)
    }

    pub(crate) fn sorting(self, request: Request, items: u32) -> Self {
        let key = request.types[0].clone();
        let sign = u32::from(key != "u32") << 31;
        let (is_float, is_numeric) = (key == "f32", key == "f32" && !self.has_total_order);
        let given = vec![
            ("SIGN", format!("{sign}u")),
            ("FLOAT", is_float.to_string()),
            ("NUMERIC", is_numeric.to_string()),
        ];
        let reason = || format!("it is `{key}`: sort by `u32`, `i32` or `f32`");
        self.unless(["u32", "i32", "f32"].contains(&&*key), "key", reason)
            .add(Request { given, ..request }, items)
    }

    pub(crate) fn add(mut self, mut request: Request, items: u32) -> Self {
        let prefix = request.prefix.clone();
        let is_name = prefix.starts_with(|c: char| c.is_ascii_alphabetic())
            && prefix.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let is_free = !format!("{prefix}_").to_lowercase().starts_with("ups_")
            && self.requests.iter().all(|other| other.prefix != prefix);
        // A type goes into the templates, so it may hold nothing that they would take for their own.
        request.types.iter_mut().for_each(|ty| ty.retain(|c| !c.is_whitespace()));
        let is_odd = |c: char| !c.is_alphanumeric() && !"_<>,".contains(c);
        let odd = request.types.iter().find(|ty| ty.is_empty() || ty.contains(is_odd)).cloned();
        request.given.push(("ITEMS", format!("{items}u")));
        self.requests.push(request);
        self.unless(is_name, "prefix", || {
            format!("it is {prefix:?}: use a letter, and then letters, digits and `_`")
        })
        .unless(is_free, "prefix", || format!("`{prefix}` is taken: choose another"))
        .unless(odd.is_none(), "ty", || {
            format!("it is {:?}: name a type, or an alias of it", odd.unwrap_or_default())
        })
        .within("items", items, 1..=64)
    }

    pub(crate) fn within(
        self,
        argument: &'static str,
        value: u32,
        range: RangeInclusive<u32>,
    ) -> Self {
        self.unless(range.contains(&value), argument, || {
            format!("it is {value}: keep it in {range:?}")
        })
    }

    pub(crate) fn unless(
        self,
        is_right: bool,
        argument: &'static str,
        reason: impl FnOnce() -> String,
    ) -> Self {
        Self {
            fault: self.fault.or_else(|| (!is_right).then(|| invalid(argument, reason()))),
            ..self
        }
    }
}

pub(crate) fn request(
    template: File,
    prefix: &str,
    functions: &'static [&'static str],
    types: &[&str],
) -> Request {
    let (prefix, types) = (prefix.into(), types.iter().map(|&ty| ty.into()).collect());
    Request { template, prefix, functions, types, given: Vec::new(), glue: Vec::new() }
}
