//! Lists of kernel variants: those that a plan compiles ahead of need, and all those that validation compiles.

use upsweep_kernels::internal::{Profile, Variant, fill_variant};

use crate::element::{FORMATS, Format};
use crate::method::Method;
use crate::options::Mode;
use crate::pass::{WIDE, Workload};
use crate::{Reduction, kernels};

/// Returns every kernel that `method` may use on elements of `format`, whatever the shapes are. A plan compiles all
/// of them, so that a later plan with another shape has nothing to compile.
pub(crate) fn for_any_shape(profile: &Profile, format: Format, method: Method) -> Vec<Variant> {
    // A plain copy moves whole words if the rows allow it, and otherwise single elements. See `Matrix::as_bits`.
    let formats = match format.bits {
        _ if !method.only_copies() => vec![format],
        32 | 64 => vec![Format::WORD],
        bits => vec![Format::WORD, Format::unsigned(bits)],
    };
    let mut variants = Vec::new();
    for format in formats {
        let passes = [1, WIDE].into_iter().flat_map(|width| {
            method.passes(profile, Workload { format, width, tuples: 0, is_binned: false })
        });
        variants.extend(passes.map(|pass| pass.variant));
        if method.can_bin(format) {
            variants.extend(kernels::bins().into_iter().chain([fill_variant()]));
        }
    }
    variants
}

/// Returns every kernel that a plan may use on `profile`.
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
        // To keep the list short, each reduction's reset is listed with a different size of integer.
        for format in [Format::unsigned(8 << index), Format::of::<f32>()] {
            all.extend(for_any_shape(profile, format, Method::Reset(reduction)));
        }
    }
    #[cfg(feature = "ordered")]
    all.extend(upsweep_radix_sort::variants(profile));
    all
}
