//! The list of kernels that the shader checks compile.

use upsweep_kernels::F16;
use upsweep_kernels::internal::{Format, Profile, Variant};

use crate::buckets::{BucketKernels, BucketTuning, group_shapes};
use crate::elements::{Elements, Layout};
use crate::key::Order;
use crate::onesweep::{self, Kernels};
use crate::tuning::SortTuning;
use crate::{gather, key_ranges, local, ordinals};

/// Returns each kernel with each key width, layout, bucket route and tile. The kinds of key and of value are only
/// `override`s, so they take turns rather than multiply the list.
pub(crate) fn variants(profile: &Profile) -> Vec<Variant> {
    let mut variants = Vec::new();
    for key_words in [1, 2] {
        let keys = Elements {
            key_words,
            is_float: false,
            is_numeric: false,
            key_stride: key_words,
            value_words: 0,
            is_keys_only: true,
            layout: Layout::Whole,
        };
        let floats = Elements { is_float: true, is_numeric: true, ..keys };
        let pairs = Elements { value_words: 1, is_keys_only: false, ..floats };
        let records =
            Elements { is_float: true, key_stride: key_words + 2, is_keys_only: false, ..keys };
        let rows = Elements { value_words: 3, layout: Layout::Rows, is_keys_only: false, ..keys };
        for elements in [keys, pairs, rows, Elements { layout: Layout::Marked, ..records }] {
            let is_persistent = has_persistent_passes(profile) && elements.layout == Layout::Whole;
            for len in [1, 1 << 11, 1 << 20, 1 << 29] {
                let kernels =
                    Kernels { elements, tile: onesweep::tile(elements, len, profile), profile };
                variants.extend(kernels.preparations());
                variants
                    .extend([kernels.histogram(), kernels.pass(is_persistent && len == 1 << 29)]);
            }
        }
        variants.extend(local::variants([keys, pairs, rows, records], profile));
        let elements = if key_words == 1 { floats } else { keys };
        let tile = onesweep::tile(elements, 1 << 20, profile);
        variants.push(Kernels { elements, tile, profile }.unordered_pass());
        if profile.tuning::<BucketTuning>().has_buckets {
            let records = Elements { value_words: 3, ..records };
            variants.extend(top_digit_variants([records, keys, pairs], profile));
            variants.extend(sampled_variants(keys, pairs, profile));
        }
    }
    let orders = [
        Order::of::<i8>(),
        Order::of::<F16>().total_order(),
        Order::of::<u32>(),
        Order::of::<f64>(),
    ];
    for (order, keeps_keys) in orders.iter().zip([true, true, false, true]) {
        variants.push(ordinals::writing_variant(order, keeps_keys));
        variants.push(ordinals::putting_back_variant(order.format.bits));
    }
    let cells =
        [(Format::unsigned(16), false), (Format::WORD, false), (Format::unsigned(64), true)];
    variants.extend(
        cells.map(|(cell, writes_indices)| ordinals::arranging_variant(cell, writes_indices)),
    );
    variants.extend([
        gather::variant(3),
        gather::packed_variant(1),
        gather::packed_variant(6),
        key_ranges::variant(1, u64::MAX),
        key_ranges::variant(2, 1),
    ]);
    variants
}

fn has_persistent_passes(profile: &Profile) -> bool {
    profile.tuning::<SortTuning>().persistent_workgroups > 0
}

fn top_digit_variants([records, keys, pairs]: [Elements; 3], profile: &Profile) -> Vec<Variant> {
    let kernels = |elements| BucketKernels::top_digit(elements, 1 << 20, profile);
    let mut variants = vec![
        kernels(pairs).extend(kernels(pairs).onesweep.histogram()),
        kernels(pairs).extend(kernels(pairs).onesweep.pass(false)),
        kernels(keys).extend(kernels(keys).onesweep.unordered_pass()),
    ];
    let shapes =
        group_shapes(keys, profile).into_iter().zip([records, keys, pairs].into_iter().cycle());
    variants.extend(shapes.map(|(shape, elements)| kernels(elements).sort_group(shape, false)));
    variants
}

fn sampled_variants(keys: Elements, float_pairs: Elements, profile: &Profile) -> Vec<Variant> {
    let is_wide = keys.key_words == 2;
    let is_persistent = has_persistent_passes(profile);
    let pairs = Elements { is_float: is_wide, is_numeric: is_wide, ..float_pairs };
    let [keys, pairs] = [keys, pairs].map(|it| BucketKernels::sampled(it, 1 << 29, profile));
    let group = group_shapes(keys.onesweep.elements, profile)[1];
    let mut variants = vec![
        pairs.histogram_and_sampler(),
        keys.extend(keys.onesweep.unordered_pass()),
        pairs.extend(pairs.onesweep.pass(is_persistent)),
        pairs.sort_group(group, true),
        pairs.sort_long_groups(true),
        keys.sort_long_groups(false),
    ];
    variants.extend(match is_wide {
        true => [keys.count_quantiles(), pairs.count_quantiles()],
        false => [keys.extend(keys.onesweep.pass(false)), keys.sort_group(group, true)],
    });
    variants
}
