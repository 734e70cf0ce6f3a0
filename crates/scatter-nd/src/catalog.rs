//! Lists of kernels: those of one operation at any shape, and all of them.

use upsweep_kernels::internal::{Profile, Variant, fill_variant};

use crate::element::{FORMATS, Format};
use crate::method::Method;
use crate::options::Mode;
use crate::pass::{Load, WIDE};
use crate::{Reduction, kernels};

/// The kernels among which the shapes choose. A plan compiles them all, so that a new shape
/// compiles nothing.
pub(crate) fn for_any_shape(profile: &Profile, format: Format, method: Method) -> Vec<Variant> {
    let formats = match format.bits {
        _ if !method.only_copies() => vec![format],
        32 | 64 => vec![Format::WORD],
        bits => vec![Format::WORD, Format::unsigned(bits)],
    };
    let mut variants = Vec::new();
    for format in formats {
        let passes = [1, WIDE].into_iter().flat_map(|width| {
            method.passes(profile, Load { format, width, tuples: 0, is_binned: false })
        });
        variants.extend(passes.map(|pass| pass.variant));
        if method.can_bin(format) {
            variants.extend(kernels::bins().into_iter().chain([fill_variant()]));
        }
    }
    variants
}

/// Every kernel that a plan may use on `profile`.
pub fn variants(profile: &Profile) -> Vec<Variant> {
    use Reduction::{Add, Max, Mean, Min, Mul, None};
    let mut all = vec![kernels::copy_tail(), kernels::resolve(false), kernels::resolve(true)];
    all.extend(for_any_shape(profile, Format::WORD, Method::Count));
    for &format in FORMATS {
        let scatters = [None, Add, Mul, Min, Max, Mean].into_iter().flat_map(|reduction| {
            [Mode::Unordered, Mode::Repeatable, Mode::Ordered]
                .map(|mode| Method::of_scatter(format, reduction, mode).on_device(profile, format))
        });
        for method in scatters.chain([Method::Gather]) {
            all.extend(for_any_shape(profile, format, method));
        }
        all.push(kernels::mean(format));
    }
    for (reduction, index) in [Add, Mul, Min, Max].into_iter().zip(0..) {
        // The integers' sizes take turns.
        for format in [Format::unsigned(8 << index), Format::of::<f32>()] {
            all.extend(for_any_shape(profile, format, Method::Reset(reduction)));
        }
    }
    #[cfg(feature = "ordered")]
    all.extend(upsweep_radix_sort::variants(profile));
    all
}
