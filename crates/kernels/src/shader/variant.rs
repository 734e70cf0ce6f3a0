//! The recipe for one pipeline.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use upsweep_shaders::{File, common};

use super::{Field, Params, UserOperator};
use crate::profile::{Path, Profile, StandIn};

/// A shader file that compares by path, which is cheaper than by text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Listed(pub(super) File);

impl PartialEq for Listed {
    fn eq(&self, other: &Self) -> bool {
        self.0.path == other.0.path
    }
}

impl Eq for Listed {}

impl Hash for Listed {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.path.hash(state);
    }
}

/// Everything that goes into one pipeline, and so the key of the pipeline cache.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Variant {
    pub(super) entry: &'static str,
    pub(super) fields: &'static [Field],
    pub(super) files: Vec<Listed>,
    pub(super) constants: Vec<(&'static str, u32)>,
    pub(super) overrides: Vec<(&'static str, u32)>,
    pub(super) operator: Option<Arc<UserOperator>>,
    /// Read-only bindings declared writable, because their buffer is also written.
    pub(super) widened: Vec<String>,
    pub(super) subgroups: bool,
    /// Whether marked loops are left as they are.
    pub(super) is_rolled: bool,
    unchecked: bool,
}

impl Variant {
    /// A kernel that starts at `entry` and takes parameters `P`.
    pub fn new<P: Params>(entry: &'static str) -> Self {
        Self {
            entry,
            fields: P::FIELDS,
            files: Vec::new(),
            constants: Vec::new(),
            overrides: Vec::new(),
            operator: None,
            widened: Vec::new(),
            subgroups: false,
            is_rolled: false,
            unchecked: false,
        }
    }

    /// Adds library files.
    pub fn files(mut self, files: &[File]) -> Self {
        self.files.extend(files.iter().copied().map(Listed));
        self
    }

    /// Adds `const name = value;`, a `u32`, to the prelude: for what an `override` cannot do, such
    /// as sizing a per-thread array or bounding an unrolled loop.
    pub fn constant(mut self, name: &'static str, value: u32) -> Self {
        self.constants.push((name, value));
        self
    }

    /// Sets an `override` that one of the files declares, with its type.
    pub fn specialize(mut self, name: &'static str, value: impl Into<u32>) -> Self {
        self.overrides.push((name, value.into()));
        self
    }

    /// Puts the caller's WGSL in front.
    pub fn operator(self, operator: &Arc<UserOperator>) -> Self {
        Self { operator: Some(operator.clone()), ..self }
    }

    /// Adds `UpsBuiltins`, which the entry point takes as `builtins`, and the calls on subgroups.
    pub(crate) fn subgroup_calls(self, profile: &Profile) -> Self {
        let Some(StandIn { lanes, is_broken }) = profile.stand_in else {
            return Self { subgroups: true, ..self }.files(&[common::SUBGROUP_CALLS]);
        };
        // Unrolled, its hundreds of barriers would take a software driver minutes to compile.
        Self { is_rolled: true, ..self }
            .files(&[common::SUBGROUP_STAND_IN])
            .constant("UPS_STAND_IN_LANES", lanes)
            .constant("UPS_STAND_IN_IS_BROKEN", is_broken.into())
    }

    /// Adds `ups_enter`, `ups_thread`, `ups_is_leader` and, on the tuned path, the lane variables.
    pub fn threads(self, profile: &Profile) -> Self {
        match profile.path {
            Path::Portable => self.files(&[common::THREAD_PORTABLE]),
            Path::Tuned => self
                .subgroup_calls(profile)
                .files(&[common::THREAD_SUBGROUP])
                .constant("UPS_MIN_LANES", profile.min_lanes)
                .constant("UPS_MAX_LANES", profile.max_lanes)
                .constant("UPS_MAX_LANE_BITS", profile.max_lanes.next_power_of_two().ilog2()),
        }
    }

    /// Adds [`threads`](Self::threads) and `ups_workgroup_scan` over the first `threads` threads.
    pub fn workgroup_scan(self, profile: &Profile, threads: u32) -> Self {
        self.threads(profile).constant("UPS_SCANNING_THREADS", threads).files(&[
            match profile.path {
                Path::Portable => common::WORKGROUP_SCAN_PORTABLE,
                Path::Tuned => common::WORKGROUP_SCAN_SUBGROUP,
            },
        ])
    }

    /// Adds `UPS_POLLS`, `ups_is_stalled` and `ups_note_fallback`.
    pub fn bounded_wait(self, profile: &Profile) -> Self {
        let variant = self.constant("UPS_POLLS", profile.tuning.polls);
        match profile.stall_every {
            None => variant.files(&[common::STALL_NONE]),
            Some(every) => {
                variant.files(&[common::STALL_FORCED]).specialize("UPS_STALL_EVERY", every)
            }
        }
    }

    /// Turns off wgpu's bounds, loop and division checks. Only for a kernel where that is measured
    /// to pay, and that keeps the rules in `Cache::module`. Ignored with a caller's operator.
    pub fn unchecked(self, profile: &Profile) -> Self {
        Self { unchecked: !profile.tuning.shader_checks, ..self }
    }

    /// The variant for a dispatch that also writes the buffers of these read-only bindings.
    pub fn widen(self, bindings: Vec<String>) -> Self {
        Self { widened: bindings, ..self }
    }

    /// The entry point.
    pub fn entry(&self) -> &'static str {
        self.entry
    }

    /// The paths of its files.
    pub fn paths(&self) -> impl Iterator<Item = &'static str> {
        self.files.iter().map(|file| file.0.path)
    }

    /// The value that it gives a constant or an `override`.
    pub fn value(&self, name: &str) -> Option<u32> {
        self.constants.iter().chain(&self.overrides).find(|it| it.0 == name).map(|it| it.1)
    }

    /// Whether a caller's WGSL is part of it.
    pub fn has_operator(&self) -> bool {
        self.operator.is_some()
    }

    /// Whether it goes without wgpu's checks.
    pub fn is_unchecked(&self) -> bool {
        self.unchecked && !self.has_operator()
    }

    /// A line that tells this variant from the others.
    pub fn describe(&self) -> String {
        let files = self.paths().map(str::to_owned);
        let values = self.constants.iter().chain(&self.overrides);
        let values = values.map(|(name, value)| format!("{name}={value}"));
        format!("{} [{}]", self.entry, files.chain(values).collect::<Vec<_>>().join(" "))
    }

    pub(crate) fn takes<P: Params>(&self) -> bool {
        self.fields == P::FIELDS
    }
}
