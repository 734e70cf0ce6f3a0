//! `Variant`: the recipe for one kernel.
//!
//! A job starts from `Variant::new` with an entry file, and adds what that file and its imports leave open:
//!
//! | In the shader | On the variant |
//! |---|---|
//! | `#choice`, or `#import FOLDER/*` | `choose` |
//! | `#needs UPS_NAME` | `constant` |
//! | `override UPS_NAME` | `specialize` |
//! | `ups_params.NAME`, and the bindings | `params` |
//!
//! `shape`, `arithmetic`, `subgroups` and `bounded_wait` each set several of these for one of the shared shader
//! layers.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use upsweep_shaders::core::arithmetic;
use upsweep_shaders::{Choice, File, device, workgroup};

use super::import::FileByPath;
use super::params::{Field, Params};
use super::unroll::Unrolling;
use super::user::UserCode;
use crate::context::IS_DESCRIBED_ONLY;
use crate::dialect::Dialect;
use crate::format::Format;
use crate::hardware::Vendor;
use crate::profile::{Path, Profile, StandIn};
use crate::tuning::CommonTuning;

/// Everything that goes into one pipeline. Equal variants give the same pipeline, so this is the key of the cache.
#[derive(Clone, PartialEq, Eq)]
#[must_use]
pub struct Variant {
    /// The file that holds the entry point.
    pub(super) file: FileByPath,
    /// The name of the entry point.
    pub(super) entry: &'static str,
    /// The fields of each parameter struct.
    pub(crate) fields: Vec<&'static [Field]>,
    /// The chosen alternative of each choice.
    pub(super) choices: Vec<Choice>,
    /// The `u32` constants that are declared before the files.
    pub(super) constants: Vec<(&'static str, u32)>,
    /// The values of `override`s that the files declare.
    pub(super) overrides: Vec<(&'static str, u32)>,
    /// The caller's WGSL, if any.
    pub(super) user_code: Vec<Arc<UserCode>>,
    /// The code that a plan has generated for its columns, if it has any.
    pub(super) column_code: Option<Arc<UserCode>>,
    /// The read-only bindings that are declared writable, because the dispatch also writes to their buffer.
    pub(super) widened: Vec<String>,
    /// Whether the shader calls the device's subgroup functions, and not emulated ones or none.
    pub(super) has_subgroups: bool,
    /// Whether the shader uses naga's `f64`.
    pub(super) has_f64: bool,
    pub(super) dialect: Dialect,
    /// Whether the kernel has asked to go without wgpu's runtime checks.
    unchecked: bool,
    /// Whether the device's compiler could not cope with the kernel's loops unrolled.
    must_stay_rolled: bool,
    /// Whether the driver is left to unroll most of the marked loops.
    driver_unrolls: bool,
}

/// Hashes little more than the entry point and the numbers. Hashing every name would take a third of the time of
/// planning with cached kernels.
impl Hash for Variant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let paths = self.choices.iter().map(|it| it.path.len() as u32);
        let values = self.constants.iter().chain(&self.overrides).map(|it| it.1);
        let mixed = paths.chain(values).fold(0u32, |sum, it| sum.wrapping_mul(31).wrapping_add(it));
        (self.entry, mixed).hash(state);
    }
}

impl Variant {
    /// Starts a variant of the entry point `entry` in `file`. Its workgroup collectives are the portable ones until
    /// [`subgroups`](Self::subgroups) is called.
    pub fn new(file: File, entry: &'static str) -> Self {
        let portable = [workgroup::subgroups::UNUSED, workgroup::rank_method::MASKS];
        Self {
            file: FileByPath(file),
            entry,
            fields: Vec::new(),
            choices: portable.into(),
            constants: Vec::new(),
            overrides: Vec::new(),
            user_code: Vec::new(),
            column_code: None,
            widened: Vec::new(),
            has_subgroups: false,
            has_f64: false,
            dialect: Dialect::Naga,
            unchecked: false,
            must_stay_rolled: false,
            driver_unrolls: false,
        }
    }

    /// The name that the entry point of a caller's own kernel is given.
    pub(crate) const CALLERS_ENTRY: &'static str = "ups_callers_kernel";

    /// Makes the variant of a caller's own kernel, which has nothing of Upsweep's in it.
    pub(crate) fn callers(code: Arc<UserCode>) -> Self {
        Self::new(File::EMPTY, Self::CALLERS_ENTRY).user_code(code).rolled()
    }

    /// Whether the variant is a caller's own kernel.
    pub fn is_callers(&self) -> bool {
        self.entry == Self::CALLERS_ENTRY
    }

    /// Chooses the forms of the broadcast and the vote that the device's compiler gets right. The planner does this
    /// for every step.
    pub fn in_dialect_of(self, profile: &Profile) -> Self {
        Self { dialect: profile.dialect, ..self }
    }

    /// Adds the fields of `P` to `ups_params`. A dispatch must give its structs in the order of these calls.
    pub fn params<P: Params>(mut self) -> Self {
        self.fields.push(P::FIELDS);
        self
    }

    /// Picks one alternative of a `#choice`, or the file that `#import FOLDER/*` takes from its folder. This
    /// replaces any earlier pick for the same choice.
    pub fn choose(mut self, choice: impl Into<Choice>) -> Self {
        let choice = choice.into();
        self.choices.retain(|other| other.group() != choice.group());
        self.choices.push(choice);
        self
    }

    /// Declares a `u32` constant that a file `#needs`. Unlike an `override`, a constant can size a per-thread array
    /// and bound an unrolled loop.
    pub fn constant(mut self, name: &'static str, value: u32) -> Self {
        self.constants.push((name, value));
        self
    }

    /// Declares the constants `UPS_THREADS` and `UPS_ITEMS`, which give the shape of a tile.
    pub fn shape(self, shape: crate::tuning::Shape) -> Self {
        self.constant("UPS_THREADS", shape.threads).constant("UPS_ITEMS", shape.items)
    }

    /// Chooses the integer or the float arithmetic for numbers of `format`, and declares the constants that it
    /// needs.
    pub fn arithmetic(self, format: Format) -> Self {
        let variant = self.constant("UPS_BITS", format.bits);
        match format.is_float() {
            true => variant.choose(arithmetic::FLOAT).constant("UPS_FRACTION", format.fraction),
            false => {
                variant.choose(arithmetic::INTEGER).constant("UPS_SIGNED", format.has_sign().into())
            }
        }
    }

    /// Lets the shader use naga's `f64`. The device must have the feature `SHADER_F64`.
    pub fn with_f64(self) -> Self {
        Self { has_f64: true, ..self }
    }

    /// Sets the value of an `override`. One of the files must declare it with an explicit type.
    pub fn specialize(mut self, name: &'static str, value: impl Into<u32>) -> Self {
        self.overrides.push((name, value.into()));
        self
    }

    /// Puts a caller's WGSL in front of Upsweep's files.
    pub fn user_code(mut self, code: Arc<UserCode>) -> Self {
        self.user_code.push(code);
        self
    }

    /// Adds the code through which a caller's function reaches its columns. Each plan makes that code anew, so unlike
    /// [`user_code`](Self::user_code) it has no say in how long the cache keeps the kernel.
    pub fn column_code(self, code: Arc<UserCode>) -> Self {
        Self { column_code: Some(code), ..self }
    }

    /// Makes the workgroup collectives use subgroups if `profile` takes the tuned path, and otherwise does nothing.
    pub fn subgroups(self, profile: &Profile) -> Self {
        if profile.path == Path::Portable {
            return self;
        }
        // Ranking by ballots takes one ballot for each of a digit's eight bits, which is too expensive for only
        // four lanes. Such small subgroups are also so many that their counters would crowd workgroup memory.
        let has_ballots = profile.min_lanes >= 8;
        let variant = self
            .choose(workgroup::subgroups::USED)
            .choose(if has_ballots {
                workgroup::rank_method::BALLOTS
            } else {
                workgroup::rank_method::MASKS
            })
            .constant("UPS_MIN_LANES", profile.min_lanes)
            .constant("UPS_MAX_LANES", profile.max_lanes);
        let Some(StandIn { lanes, is_broken }) = profile.stand_in.filter(|_| !IS_DESCRIBED_ONLY)
        else {
            return Self { has_subgroups: true, ..variant }.choose(workgroup::lanes::HARDWARE);
        };
        variant
            .choose(workgroup::lanes::STAND_IN)
            .constant("UPS_STAND_IN_LANES", lanes)
            .constant("UPS_STAND_IN_IS_BROKEN", is_broken.into())
    }

    /// Configures how a workgroup waits for another's result: how often it polls before it takes the fallback and,
    /// in tests, which tiles are made to appear late.
    pub fn bounded_wait(self, profile: &Profile) -> Self {
        let variant = self.constant("UPS_POLLS", profile.tuning::<CommonTuning>().polls);
        match profile.stall_every {
            None => variant.choose(device::stall::NONE),
            Some(every) => {
                variant.choose(device::stall::FORCED).specialize("UPS_STALL_EVERY", every)
            }
        }
    }

    /// Turns off wgpu's bounds, loop and division checks. Use this only for a kernel where it is measured to pay.
    ///
    /// The kernel must keep the three rules of the SAFETY comment in `pipeline.rs`. State at each call why it does:
    /// why every loop is bounded, every divisor non-zero and every index in range, whatever the operands hold.
    ///
    /// The checks stay on if the variant has a caller's WGSL. They also stay on for Metal, where no test has yet
    /// shown that the compiler keeps the indices in the ranges that the source does.
    pub fn unchecked(self, profile: &Profile) -> Self {
        let is_metal = profile.backend == wgpu::Backend::Metal;
        Self { unchecked: !is_metal && !profile.tuning::<CommonTuning>().shader_checks, ..self }
    }

    /// Declares that the kernel may branch for each item. On SwiftShader its marked loops then stay rolled, because
    /// that compiler takes twice the time and memory for every further branch in the body of a loop.
    pub fn branching(self, profile: &Profile) -> Self {
        Self { must_stay_rolled: profile.vendor == Some(Vendor::SwiftShader), ..self }
    }

    /// Leaves the marked loops for NVIDIA's driver to unroll if a browser compiles the kernel, except for those marked
    /// `// unroll always`. The kernel then compiles in about half the time, because Tint and the driver inline its
    /// functions once and not for each copy. Under wgpu the driver cannot do this, since naga adds a bound to every
    /// loop.
    ///
    /// The driver leaves long loops rolled, which can halve a kernel's speed. So use this only where it is measured.
    /// It has no effect on the portable path, whose sort would take three times as long.
    pub fn unrolled_by_driver(self, profile: &Profile) -> Self {
        let driver_unrolls = profile.path == Path::Tuned
            && profile.dialect == Dialect::Browser
            && profile.vendor == Some(Vendor::Nvidia);
        Self { driver_unrolls, ..self }
    }

    /// Leaves the marked loops rolled on every device, for a kernel whose loops hold so much code that unrolling
    /// them would only slow the compiler down.
    pub fn rolled(self) -> Self {
        Self { must_stay_rolled: true, ..self }
    }

    /// Declares these read-only `bindings` writable. A dispatch needs that if it writes to their buffers, whether
    /// through these bindings or through others.
    pub fn widen(mut self, bindings: Vec<String>) -> Self {
        self.widened.extend(bindings);
        self
    }

    /// Returns an equal variant with its own copy of the caller's WGSL. The cache stores such copies, so that it
    /// can tell when the caller has dropped the original.
    pub(super) fn detached(&self) -> Self {
        let user_code = self.user_code.iter().map(|code| Arc::new(UserCode::clone(code))).collect();
        Self { user_code, ..self.clone() }
    }

    /// The name of the entry point.
    pub fn entry(&self) -> &'static str {
        self.entry
    }

    /// Returns the value that the variant gives the constant or the `override` called `name`.
    pub fn value(&self, name: &str) -> Option<u32> {
        self.constants.iter().chain(&self.overrides).find(|it| it.0 == name).map(|it| it.1)
    }

    /// Whether the kernel is compiled without wgpu's runtime checks.
    pub fn is_unchecked(&self) -> bool {
        self.unchecked && !self.has_user_code()
    }

    /// Whether the variant contains a caller's WGSL.
    pub fn has_user_code(&self) -> bool {
        !self.user_code.is_empty()
    }

    /// Whether the loops that are marked `// unroll` are left as they are.
    ///
    /// Besides the case of [`branching`](Self::branching), they stay rolled with emulated subgroups, whose hundreds
    /// of barriers would take a software driver minutes to compile if unrolled. The exception is a kernel with a
    /// caller's WGSL, whose type may be a `vec3`, which NVIDIA's driver gets wrong in a rolled loop.
    fn is_rolled(&self) -> bool {
        let has_stand_in =
            !IS_DESCRIBED_ONLY && self.choices.contains(&workgroup::lanes::STAND_IN.into());
        self.must_stay_rolled || (has_stand_in && self.user_code.is_empty())
    }

    pub(super) fn unrolling(&self) -> Unrolling {
        match (self.is_rolled(), self.driver_unrolls) {
            (true, _) => Unrolling::None,
            (false, true) => Unrolling::Fewest,
            (false, false) => Unrolling::All,
        }
    }

    /// Describes the variant in one line, by its entry point, choices and values.
    pub fn describe(&self) -> String {
        let files = [self.file.0.path].into_iter().chain(self.choices.iter().map(|it| it.path));
        let files = files.map(str::to_owned);
        let values = self.constants.iter().chain(&self.overrides);
        let values = values.map(|(name, value)| format!("{name}={value}"));
        let words = files.chain(values).chain(self.must_stay_rolled.then(|| "rolled".into()));
        let words = words.chain(self.driver_unrolls.then(|| "unrolled by the driver".into()));
        format!("{} [{}]", self.entry, words.collect::<Vec<_>>().join(" "))
    }

    /// Lists what shader validation must have seen together with this entry point, for the variant to count as
    /// covered:
    ///
    /// - each of its choices and, if `with_pairs` is set, each pair of them;
    /// - each of its `override`s, as either zero ("off") or not ("on");
    /// - rolled loops, if it has them.
    ///
    /// The choices that only tests change (emulated subgroups and forced stalls) are left out.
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

/// One item of [`Variant::kinds`]: an entry point with one choice and an empty string, with two choices, or with an
/// `override` and its state.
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
