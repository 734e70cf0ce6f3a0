//! Lists the kernel variants that shader validation compiles.

use upsweep_kernels::internal::{Format, Profile, Variant, covering};
use upsweep_kernels::{F16, Slice};

use crate::column::{Bound, Column};
use crate::pack::Field;
use crate::totals::{Passes, Total};
use crate::{Key, group, join, table, tally};

/// Returns a plain column of `T`, and one that is read through indices and has a bitmap of nulls.
fn samples<T: Key>() -> [Column<'static>; 2] {
    let [values, indices, bitmap] = [1; 3].map(Slice::placeholder);
    let view = Column::new::<T>(values.through(indices)).valid(bitmap.bits(3).through(indices));
    [Column::new::<T>(values), view]
}

/// Returns enough variants to have each kernel with each pair of its choices and each width of number, and those of the
/// scans and sorts that the operations run.
pub fn variants(profile: &Profile) -> Vec<Variant> {
    let mut all = Vec::from_iter(tally::counter_variants());
    all.push(join::pair_variant());
    for key_words in [1, 5] {
        all.extend(table::variants(key_words, profile));
        all.push(join::match_variant(key_words, profile));
    }
    let columns =
        [samples::<i8>(), samples::<F16>(), samples::<u32>(), samples::<i64>(), samples::<f64>()];
    for column in columns.iter().flatten() {
        let format: Format = column.format;
        let bound = Bound::new(column, ["", ""]).expect("the sample is well formed");
        all.extend([Field::unordered(&bound).variant(profile), group::take_variant(&bound)]);
        for total in [Total::Sum, Total::Mean, Total::Min, Total::Count] {
            let bound = total.bind(column).expect("the sample is well formed");
            let Passes { guide, main, .. } = total.passes(format);
            all.extend(guide.iter().chain([&main]).map(|it| it.variant(Some(&bound), profile)));
            all.push(total.variant(format));
        }
    }
    let mut all = covering(all, &["UPS_BITS", "UPS_KEY_WORDS", "UPS_COUNTER_WORDS"], true);
    all.extend(upsweep_scan::variants(profile));
    all.extend(upsweep_radix_sort::variants(profile));
    all
}
