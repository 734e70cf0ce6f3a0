//! The kernels that validation has to see.

use upsweep_kernels::F16;
use upsweep_kernels::internal::{Format, Profile, Shape, Variant};

use crate::indirect::{arrange, ordinals};
use crate::kernel::{Kernel, Layout, Shortcut};
use crate::key::Order;
use crate::tuning::SortTuning;

/// Each kernel with each key width, layout, shortcut and tile shape. The kinds of key and value, which
/// are only `override`s, take turns.
pub(crate) fn variants(profile: &Profile) -> Vec<Variant> {
    let mut variants = Vec::new();
    for key_words in [1, 2] {
        let keys = Kernel {
            key_words,
            float: false,
            numeric: false,
            key_stride: key_words,
            value_words: 0,
            is_bare: true,
            layout: Layout::Whole,
            shortcut: Shortcut::None,
        };
        let pairs = Kernel { float: true, numeric: true, value_words: 1, is_bare: false, ..keys };
        let records = Kernel { float: true, key_stride: key_words + 2, is_bare: false, ..keys };
        for kernel in [
            keys,
            Kernel { shortcut: Shortcut::TopDigit, ..pairs },
            Kernel { value_words: 3, layout: Layout::Rows, is_bare: false, ..keys },
            Kernel { layout: Layout::Bounded, ..records },
        ] {
            for len in [1, 1 << 11, 1 << 20, 1 << 29] {
                let tile = kernel.tile_shape(len, profile);
                variants.extend(kernel.local(kernel.local_shape(len, profile), profile));
                variants.extend(kernel.preparations(tile));
                variants.extend([kernel.histogram(tile, profile), kernel.onesweep(tile, profile)]);
            }
        }
        let bare = Kernel { float: key_words == 2, shortcut: Shortcut::TopDigit, ..keys };
        variants.push(bare.partition(keys.tile_shape(1, profile), profile));
        let numeric = Kernel { float: true, numeric: true, ..bare };
        let tile = keys.tile_shape(1 << 20, profile);
        variants.extend([numeric.histogram(tile, profile), numeric.partition(tile, profile)]);
        if profile.tuning::<SortTuning>().has_buckets {
            let records = Kernel { value_words: 3, ..records };
            variants.extend(with_buckets(keys, pairs, records, profile));
        }
    }
    variants.extend(Kernel::classifications());
    let orders = [Order::of::<F16>().total_order(), Order::of::<u32>(), Order::of::<f64>()];
    variants.extend(orders.iter().map(ordinals));
    let cells = [(Format::unsigned(16), false), (Format::WORD, false), (Format::WORD, true)];
    variants.extend(cells.map(|(cell, writes_indices)| arrange(cell, writes_indices)));
    variants
}

fn with_buckets(keys: Kernel, pairs: Kernel, records: Kernel, profile: &Profile) -> Vec<Variant> {
    let top_digit = |kernel| Kernel { shortcut: Shortcut::TopDigit, ..kernel };
    let sampled = |kernel| Kernel { shortcut: Shortcut::Sampled, ..kernel };
    let (tile, windows) = (keys.tile_shape(1 << 20, profile), keys.window_shapes(profile));
    let mut variants = vec![
        sampled(keys).partition(sampled(keys).tile_shape(1 << 29, profile), profile),
        sampled(pairs).onesweep(sampled(pairs).tile_shape(1 << 29, profile), profile),
        sampled(pairs).histogram(tile, profile),
        sampled(pairs).finish(tile, windows[1], true, profile),
        sampled(pairs).long_windows(tile, true, profile),
        sampled(keys).long_windows(tile, false, profile),
    ];
    // Float keys take turns with the widths here.
    let either = sampled(if keys.key_words == 1 { keys } else { pairs });
    variants.extend([either.choose(tile, profile), either.cut(tile, profile)]);
    if keys.key_words == 1 {
        variants.push(either.onesweep(either.tile_shape(1 << 29, profile), profile));
        variants.push(either.finish(tile, windows[1], true, profile));
        variants.push(
            Kernel { float: true, numeric: true, ..either }
                .finish(tile, windows[1], false, profile),
        );
        let late = Kernel { shortcut: Shortcut::TopBits, ..keys };
        variants.push(late.onesweep(tile, profile));
        // Where only tests take it, they have small tiles. The usual ones would not fit 16 KiB.
        let is_taken = profile.tuning::<SortTuning>().top_bits_from < u32::MAX;
        let tile = if is_taken { tile } else { Shape { items: 2, ..tile } };
        variants.push(late.histogram(tile, profile));
    }
    for (window, kernel) in windows.into_iter().zip([records, keys, pairs].into_iter().cycle()) {
        variants.push(top_digit(kernel).finish(tile, window, false, profile));
    }
    variants
}
