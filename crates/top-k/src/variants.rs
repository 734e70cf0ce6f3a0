//! The list of this crate's kernels that shader validation compiles.

use upsweep_kernels::F16;
use upsweep_kernels::internal::{Format, Profile, Variant, covering};
use upsweep_radix_sort::internal::Order;

use crate::kernel::{Kernel, long_tile, team_tile};
use crate::{interpolation, log_probabilities, sample_job, seed};

/// Returns variants that between them have every entry point with each size of key, each switch on and off, and
/// both tiles of the radix select. The sort's variants are included, because a sorted top-k runs a sort.
pub fn variants(profile: &Profile) -> Vec<Variant> {
    // Each is an order, `has_listed_groups` and `finds_key`.
    let kinds = [
        (Order::of::<F16>(), true, true),
        (Order::of::<u32>(), false, false),
        (Order::of::<f32>(), false, true),
        (Order::of::<f64>().total_order(), true, false),
        (Order::of::<F16>(), false, false),
        (Order::of::<u64>(), false, true),
    ];
    let mut all = Vec::new();
    for &(ref order, has_listed_groups, finds_key) in &kinds {
        let has_inner = order.format.bits == 16;
        let kernel = Kernel { order, has_inner, has_listed_groups, finds_key };
        all.extend([kernel.group_maxima(profile), kernel.write()]);
        all.push(match finds_key {
            true => Kernel { has_listed_groups: false, ..kernel }.in_sorted_input(),
            false => kernel.short(profile),
        });
        let team = team_tile(order, if has_inner { 1 } else { 2000 }, profile);
        all.extend(team.map(|tile| kernel.sorted(tile, profile)));
        all.extend(
            kernel.long(
                long_tile(order, if has_listed_groups { 0 } else { 1 << 20 }, profile),
                profile,
            ),
        );
    }
    for format in [Format::of::<F16>(), Format::of::<f32>()] {
        all.extend(sample_job::variants(format, profile));
        all.push(log_probabilities::variant(format));
    }
    all.extend([seed::variant(), interpolation::variant()]);
    let sorts = upsweep_radix_sort::variants(profile);
    covering(all, &["UPS_BITS"], true).into_iter().chain(sorts).collect()
}
