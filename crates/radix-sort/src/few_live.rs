//! Lets the local sort take a whole input whose capacity is large, in the runs where only a few of its keys are live.

use upsweep_kernels::internal::shaders::radix_sort;
use upsweep_kernels::internal::{Counted, Lines, Planner, Range, Variant};
use upsweep_kernels::{Error, params};

use crate::elements::{Layout, Sorting};
use crate::local::{self, ShortLines};
use crate::tuning::SortTuning;

/// The most words of keys that the local sort takes here. A larger tile would be slower for every count that it takes.
const MOST_WORDS: u32 = 4096;

params! {
    struct SplitParams {
        count: Counted,
        counts: Range,
        most_short: u32,
    }
}

pub(crate) fn variant() -> Variant {
    Variant::new(radix_sort::SPLIT_COUNT, "ups_split_count").params::<SplitParams>()
}

/// Adds the local sort for small counts, if that is worth two dispatches. Returns the count that is left for the sort
/// of long inputs, which is zero in the runs that the local sort takes.
pub(crate) fn sort_if_few(
    planner: &mut Planner<'_>,
    mut sorting: Sorting,
) -> Result<Counted, Error> {
    let (count, key_words) = (sorting.params.count, sorting.elements.key_words);
    let tuning: SortTuning = planner.profile().tuning();
    if !count.is_on_gpu()
        || sorting.elements.layout != Layout::Whole
        || count.limit < tuning.few_live_from
    {
        return Ok(count);
    }
    let most_short = MOST_WORDS.min(tuning.sort_local.tile()) / key_words;
    let lines = Lines { outer: 1, line_length: most_short, inner: 1 };
    let Some(shape) = local::line_shape(key_words, lines, planner.profile()) else {
        return Ok(count);
    };

    let counts = planner.private(2);
    planner.dispatch(variant(), 1, &SplitParams { count, counts, most_short })?;
    sorting.params.count = Counted { word: counts.part(0, 4), limit: most_short };
    sorting.params.row_length = most_short;
    planner.run(ShortLines { sorting, lines, shape })?;
    Ok(Counted { word: counts.part(4, 4), ..count })
}
