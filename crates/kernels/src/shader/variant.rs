//! The recipe for one pipeline.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use upsweep_shaders::core::arithmetic;
use upsweep_shaders::{Choice, File, device, workgroup};

use super::import::Listed;
use super::{Field, Params, UserCode};
use crate::dialect::Dialect;
use crate::format::Format;
use crate::hardware::Vendor;
use crate::profile::{Path, Profile, StandIn};
use crate::tuning::CommonTuning;

/// Everything that goes into one pipeline, and so the key of the pipeline cache.
#[derive(Clone, PartialEq, Eq)]
#[must_use]
pub struct Variant {
    pub(super) file: Listed,
    pub(super) entry: &'static str,
    pub(crate) fields: Vec<&'static [Field]>,
    pub(super) choices: Vec<Choice>,
    pub(super) constants: Vec<(&'static str, u32)>,
    pub(super) overrides: Vec<(&'static str, u32)>,
    pub(super) user_code: Vec<Arc<UserCode>>,
    /// Read-only bindings declared writable, because their buffer is also written.
    pub(super) widened: Vec<String>,
    pub(super) has_subgroups: bool,
    pub(super) dialect: Dialect,
    unchecked: bool,
    must_stay_rolled: bool,
}

/// Of the numbers alone, since hashing every name would be a third of a replan's time.
impl Hash for Variant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let paths = self.choices.iter().map(|it| it.path.len() as u32);
        let values = self.constants.iter().chain(&self.overrides).map(|it| it.1);
        let mixed = paths.chain(values).fold(0u32, |sum, it| sum.wrapping_mul(31).wrapping_add(it));
        (self.entry, mixed).hash(state);
    }
}

impl Variant {
    /// The kernel that starts at `entry` in `file`. Its collectives are the portable ones.
    pub fn new(file: File, entry: &'static str) -> Self {
        let portable = [
            workgroup::seat::PORTABLE.into(),
            workgroup::thread_scan::PORTABLE.into(),
            workgroup::groups::MASKS.into(),
            workgroup::ties::EXACT.into(),
        ];
        Self {
            file: Listed(file),
            entry,
            fields: Vec::new(),
            choices: portable.into(),
            constants: Vec::new(),
            overrides: Vec::new(),
            user_code: Vec::new(),
            widened: Vec::new(),
            has_subgroups: false,
            dialect: Dialect::Naga,
            unchecked: false,
            must_stay_rolled: false,
        }
    }

    /// Gives it the broadcast and the vote of the device's dialect. The planner does this for every dispatch.
    pub fn in_dialect_of(self, profile: &Profile) -> Self {
        Self { dialect: profile.dialect, ..self }
    }

    /// Adds the fields of `P` to `ups_params`.
    pub fn params<P: Params>(mut self) -> Self {
        self.fields.push(P::FIELDS);
        self
    }

    /// Picks one alternative of a `#choice`, or the file that `#import FOLDER/*` takes from its folder.
    pub fn choose(mut self, choice: impl Into<Choice>) -> Self {
        let choice = choice.into();
        self.choices.retain(|other| other.group() != choice.group());
        self.choices.push(choice);
        self
    }

    /// Gives a `u32` constant that a file `#needs`. Unlike an `override`, it can size a per-thread array and
    /// bound an unrolled loop.
    pub fn constant(mut self, name: &'static str, value: u32) -> Self {
        self.constants.push((name, value));
        self
    }

    /// Gives `UPS_THREADS` and `UPS_ITEMS`.
    pub fn shape(self, shape: crate::tuning::Shape) -> Self {
        self.constant("UPS_THREADS", shape.threads).constant("UPS_ITEMS", shape.items)
    }

    /// Gives `core/arithmetic` its file and its constants.
    pub fn arithmetic(self, format: Format) -> Self {
        let variant = self.constant("UPS_BITS", format.bits);
        match format.is_float() {
            true => variant.choose(arithmetic::FLOAT).constant("UPS_FRACTION", format.fraction),
            false => {
                variant.choose(arithmetic::INTEGER).constant("UPS_SIGNED", format.has_sign().into())
            }
        }
    }

    /// Sets an `override` that one of the files declares, with its type.
    pub fn specialize(mut self, name: &'static str, value: impl Into<u32>) -> Self {
        self.overrides.push((name, value.into()));
        self
    }

    /// Puts a caller's WGSL in front of the library's.
    pub fn user_code(mut self, code: Arc<UserCode>) -> Self {
        self.user_code.push(code);
        self
    }

    /// On the tuned path, has the collectives use subgroups.
    pub fn subgroups(self, profile: &Profile) -> Self {
        if profile.path == Path::Portable {
            return self;
        }
        // Eight ballots are too dear for four keys, and such subgroups' counters crowd the memory.
        let has_ballots = profile.min_lanes >= 8;
        let variant = self
            .choose(workgroup::seat::SUBGROUP)
            .choose(workgroup::thread_scan::SUBGROUP)
            .choose(if has_ballots { workgroup::groups::BALLOTS } else { workgroup::groups::MASKS })
            .constant("UPS_MIN_LANES", profile.min_lanes)
            .constant("UPS_MAX_LANES", profile.max_lanes);
        let Some(StandIn { lanes, is_broken }) = profile.stand_in else {
            return Self { has_subgroups: true, ..variant }.choose(workgroup::lanes::HARDWARE);
        };
        variant
            .choose(workgroup::lanes::STAND_IN)
            .constant("UPS_STAND_IN_LANES", lanes)
            .constant("UPS_STAND_IN_IS_BROKEN", is_broken.into())
    }

    /// Gives `device/late.wgsl` what it needs.
    pub fn bounded_wait(self, profile: &Profile) -> Self {
        let variant = self.constant("UPS_POLLS", profile.tuning::<CommonTuning>().polls);
        match profile.stall_every {
            None => variant.choose(device::stall::NONE),
            Some(every) => {
                variant.choose(device::stall::FORCED).specialize("UPS_STALL_EVERY", every)
            }
        }
    }

    /// Turns off wgpu's bounds, loop and division checks. Only for a kernel where that is measured
    /// to pay, and that keeps the rules in `pipeline.rs`. Ignored with a caller's WGSL, and on Metal,
    /// where no test has yet shown that the compiler keeps the indices in the ranges that the source does.
    pub fn unchecked(self, profile: &Profile) -> Self {
        let is_metal = profile.backend == wgpu::Backend::Metal;
        Self { unchecked: !is_metal && !profile.tuning::<CommonTuning>().shader_checks, ..self }
    }

    /// Says that it may branch for each item. SwiftShader's compiler takes twice the time and memory for
    /// every branch in the body of a loop, so there the items' loops stay rolled.
    pub fn branching(self, profile: &Profile) -> Self {
        Self { must_stay_rolled: profile.vendor == Some(Vendor::SwiftShader), ..self }
    }

    /// The variant for a dispatch that writes these read-only bindings, or others in their buffers.
    pub fn widen(mut self, bindings: Vec<String>) -> Self {
        self.widened.extend(bindings);
        self
    }

    /// With a copy of the caller's WGSL, so that it does not keep theirs alive.
    pub(super) fn detached(&self) -> Self {
        let user_code = self.user_code.iter().map(|code| Arc::new(UserCode::clone(code))).collect();
        Self { user_code, ..self.clone() }
    }

    /// The entry point.
    pub fn entry(&self) -> &'static str {
        self.entry
    }

    /// The paths of all its files.
    pub fn paths(&self) -> Vec<&'static str> {
        self.composer().map(|composer| composer.imported).unwrap_or_default()
    }

    /// The value that it gives a constant or an `override`.
    pub fn value(&self, name: &str) -> Option<u32> {
        self.constants.iter().chain(&self.overrides).find(|it| it.0 == name).map(|it| it.1)
    }

    /// Whether it goes without wgpu's checks.
    pub fn is_unchecked(&self) -> bool {
        self.unchecked && !self.has_user_code()
    }

    /// Whether it holds a caller's WGSL.
    pub fn has_user_code(&self) -> bool {
        !self.user_code.is_empty()
    }

    /// Whether its marked loops are left as they are. Unrolled, the stand-in's hundreds of barriers
    /// would take a software driver minutes to compile. But a caller's type may be a vec3, which
    /// NVIDIA's driver gets wrong in a rolled loop.
    pub(super) fn is_rolled(&self) -> bool {
        let has_stand_in = self.choices.contains(&workgroup::lanes::STAND_IN.into());
        self.must_stay_rolled || (has_stand_in && self.user_code.is_empty())
    }

    /// A line that tells this variant from the others.
    pub fn describe(&self) -> String {
        let files = [self.file.0.path].into_iter().chain(self.choices.iter().map(|it| it.path));
        let files = files.map(str::to_owned);
        let values = self.constants.iter().chain(&self.overrides);
        let values = values.map(|(name, value)| format!("{name}={value}"));
        let words = files.chain(values).chain(self.must_stay_rolled.then(|| "rolled".into()));
        format!("{} [{}]", self.entry, words.collect::<Vec<_>>().join(" "))
    }

    /// What validation must have seen with its entry point: each of its choices, `with_pairs` beside each
    /// other one, each of its switches on or off as here, and its loops if they are rolled. What only
    /// tests swap in does not count.
    pub(crate) fn kinds(&self, with_pairs: bool) -> Vec<VariantKind> {
        let counts = |choice: &&Choice| !["lanes", "stall"].contains(&choice.name());
        let mut paths: Vec<_> = self.choices.iter().filter(counts).map(|it| it.path).collect();
        paths.sort_unstable();
        let mut kinds = Vec::new();
        for (at, &path) in paths.iter().enumerate() {
            let others = &paths[..if with_pairs { at } else { 0 }];
            kinds.extend([""].iter().chain(others).map(|&other| (self.entry, path, other)));
        }
        let state = |value| if value == 0 { "off" } else { "on" };
        kinds.extend(self.overrides.iter().map(|&(name, value)| (self.entry, name, state(value))));
        kinds.extend(self.must_stay_rolled.then_some((self.entry, "loops", "rolled")));
        kinds
    }
}

/// An entry point with one file or two, or with a switch and its state.
pub(crate) type VariantKind = (&'static str, &'static str, &'static str);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_callers_code_is_unrolled_whenever_it_is_added() {
        let plain = Variant::new(workgroup::THREAD, "main");
        let stand_in = |variant: Variant| variant.choose(workgroup::lanes::STAND_IN);
        assert!(!plain.is_rolled());
        assert!(stand_in(plain.clone()).is_rolled());
        assert!(!stand_in(plain.clone()).user_code(Arc::default()).is_rolled());
        assert!(!stand_in(plain.user_code(Arc::default())).is_rolled());
    }

    #[test]
    fn branches_stay_rolled_on_swiftshader_alone() {
        let plain = Variant::new(workgroup::THREAD, "main").user_code(Arc::default());
        let (swiftshaders, others): (Vec<_>, _) =
            Profile::all().into_iter().partition(|it| it.vendor == Some(Vendor::SwiftShader));
        assert!(others.iter().all(|it| plain.clone().branching(it) == plain));
        for profile in others {
            let swiftshader = Profile { vendor: Some(Vendor::SwiftShader), ..profile };
            assert!(plain.clone().branching(&swiftshader).is_rolled());
        }
        let rolled =
            swiftshaders.iter().map(|it| (it.path, plain.clone().branching(it).is_rolled()));
        assert_eq!(Vec::from_iter(rolled), [(Path::Portable, true), (Path::Tuned, true)]);
    }
}
