//! Lists of kernel variants: those that a plan compiles ahead of need, and all those that validation compiles.

use upsweep_kernels::internal::{Profile, Variant, covering, fill_variant};

use crate::element::{FORMATS, Format};
use crate::method::Method;
use crate::options::Mode;
use crate::pass::{Locality, WIDE, Workload};
use crate::{Reduction, kernels};

/// Returns every kernel that `method` may use on elements of `format`, whatever the shapes are. A plan compiles all
/// of them, so that a later plan with another shape has nothing to compile.
pub(crate) fn for_any_shape(profile: &Profile, format: Format, method: Method) -> Vec<Variant> {
    let mut variants = Vec::new();
    for format in moved_formats(format, method) {
        variants.extend(of_format(profile, format, method, false));
        if method.can_bin(format) {
            variants.extend(kernels::bins().into_iter().chain([fill_variant()]));
        }
    }
    variants
}

/// Returns the further kernels that `method` may use if they read the indices of elements themselves.
pub(crate) fn for_unresolved(profile: &Profile, format: Format, method: Method) -> Vec<Variant> {
    let format = if method.only_copies() { Format::unsigned(format.bits.min(32)) } else { format };
    of_format(profile, format, method, true).collect()
}

/// Returns the kernels that may count the tuples for a mean of elements.
pub(crate) fn for_counting(profile: &Profile) -> Vec<Variant> {
    let workload = |locality| Workload {
        format: Format::WORD,
        width: 1,
        tuples: 0,
        locality,
        reads_indices: false,
    };
    let passes = |locality| Method::Count.passes(profile, workload(locality));
    [Locality::Unknown, Locality::Spread]
        .into_iter()
        .flat_map(passes)
        .map(|it| it.variant)
        .collect()
}

/// Returns the formats as which `method` may move elements of `format`. A plain copy moves whole words if the rows
/// allow it, and otherwise single elements. See `Matrix::as_bits`.
fn moved_formats(format: Format, method: Method) -> Vec<Format> {
    match format.bits {
        _ if !method.only_copies() => vec![format],
        32 | 64 => vec![Format::WORD],
        bits => vec![Format::WORD, Format::unsigned(bits)],
    }
}

/// Returns the kernels with which `method` moves narrow rows and wide rows of `format`. No locality needs another.
fn of_format(
    profile: &Profile,
    format: Format,
    method: Method,
    reads_indices: bool,
) -> impl Iterator<Item = Variant> {
    let workloads = [1, WIDE].map(|width| Workload {
        format,
        width,
        tuples: 0,
        locality: Locality::Unknown,
        reads_indices,
    });
    workloads.into_iter().flat_map(move |it| method.passes(profile, it)).map(|pass| pass.variant)
}

/// Returns every kernel that a plan may use on `profile`.
pub fn variants(profile: &Profile) -> Vec<Variant> {
    use Reduction::{Add, Max, Mean, Min, Mul, None};
    let mut all = vec![kernels::copy_tail(), kernels::resolve(false), kernels::resolve(true)];
    all.extend(for_counting(profile));
    let mut unresolved = Vec::new();
    for &format in FORMATS {
        let scatters = [None, Add, Mul, Min, Max, Mean].into_iter().flat_map(|reduction| {
            [Mode::Unordered, Mode::Repeatable, Mode::Ordered]
                .map(|mode| Method::of_scatter(format, reduction, mode).on_device(profile, format))
        });
        for method in scatters.chain([Method::Gather]) {
            all.extend(for_any_shape(profile, format, method));
            if method.can_read_indices() {
                unresolved.extend(for_unresolved(profile, format, method));
            }
        }
        all.push(kernels::mean(format));
    }
    all.extend(covering(unresolved, &[], true));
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
