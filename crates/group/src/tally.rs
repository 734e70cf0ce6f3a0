//! Adds an amount for each row to a counter for each group; see `group/tally.wgsl`.

use upsweep_kernels::internal::shaders::group::{self, group_amount};
use upsweep_kernels::internal::{
    Arguments, Counted, Format, Job, Planner, Profile, Range, Variant, random_word,
};
use upsweep_kernels::{Error, params};
use upsweep_radix_sort::internal::Order;

use crate::column::Bound;
use crate::stream::{self, Work};
use crate::tuning::GroupTuning;

params! {
    /// The parameters of `group/counters.wgsl`.
    struct CounterParams {
        counters: Range,
        words: u32,
        total: Range,
        /// The length of the offsets.
        len: u32,
    }
}

params! {
    struct TallyParams {
        ids: Range,
        counters: Range,
        guides: Range,
        capacity: u32,
        salt: u32,
        /// Always zero. The float arithmetic needs it.
        zero: u32,
    }
}

pub(crate) fn counter_variants() -> [Variant; 2] {
    [("ups_clear_counters", stream::WIDE), ("ups_end_offsets", stream::NARROW)].map(
        |(entry, tile)| {
            stream::variant(Variant::new(group::COUNTERS, entry).params::<CounterParams>(), tile)
        },
    )
}

/// Writes `total` to up to `ends` of the `offsets`, after those of the `groups`.
pub(crate) fn end_offsets(
    planner: &mut Planner<'_>,
    groups: Counted,
    offsets: Range,
    total: Range,
    ends: u32,
) -> Result<(), Error> {
    let ([_, variant], len) = (counter_variants(), (offsets.size() / 4) as u32);
    let params = CounterParams { counters: offsets, words: ends, total, len };
    stream::dispatch_over(planner, variant, (groups, Work::UpTo(ends)), &params)
}

/// What a row adds to its group's counter. `group/amount.wgsl` describes each kind.
#[derive(Clone, Debug)]
pub(crate) enum Amount {
    One,
    HighWord(Order),
    LowWord(Order),
    /// The value, as an integer of this format, in a counter of so many words.
    Integer(Format, u32),
    Exponent(Format),
    FixedPoint(Format),
}

impl Amount {
    /// The number of words in a counter.
    pub(crate) fn words(&self) -> u32 {
        match *self {
            Self::Integer(_, words) => words,
            Self::FixedPoint(format) => 2 + format.words(),
            _ => 1,
        }
    }

    pub(crate) fn variant(&self, column: Option<&Bound<'_>>, profile: &Profile) -> Variant {
        let (file, entry) = (group::TALLY, "ups_tally_groups");
        let plain = Variant::new(file, entry);
        let variant = match self {
            Self::One => plain.choose(group_amount::ONE),
            Self::HighWord(order) => order.variant(file, entry).choose(group_amount::HIGH_WORD),
            Self::LowWord(order) => order.variant(file, entry).choose(group_amount::LOW_WORD),
            Self::Integer(format, _) => plain.arithmetic(*format).choose(group_amount::INTEGER),
            Self::Exponent(format) => plain.arithmetic(*format).choose(group_amount::EXPONENT),
            Self::FixedPoint(format) => plain.arithmetic(*format).choose(group_amount::FIXED_POINT),
        };
        let tuning: GroupTuning = profile.tuning();
        // A cell is a counter and its owner.
        let cells = 1 << (tuning.group_tally_words / (1 + self.words())).ilog2();
        let variant = Bound::describe(column, !matches!(self, Self::One), variant)
            .params::<TallyParams>()
            .constant("UPS_COUNTER_WORDS", self.words())
            .constant("UPS_CELLS", cells);
        // The loops run up to the count or have constant bounds, and every divisor is a constant. A row is clamped to
        // the count, a view checks its indices, and an id is compared with the capacity, which is not zero. A cell's
        // owner is an index only after a row with that id has added to the cell.
        stream::variant(variant, tuning.group_tally).unchecked(profile).branching(profile)
    }
}

/// The rows' groups.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grouping {
    pub(crate) rows: Counted,
    /// Each row's group.
    pub(crate) ids: Range,
    /// The number of groups, whose limit is the number of counters.
    pub(crate) groups: Counted,
}

/// Sets the counter of each live group to the sum, or the greatest, of its rows' amounts.
pub(crate) struct TallyJob<'a> {
    pub(crate) grouping: Grouping,
    pub(crate) amount: Amount,
    /// The column that gives the amounts, and says which rows to leave out.
    pub(crate) column: Option<&'a Bound<'a>>,
    pub(crate) counters: Range,
    /// The counters of an earlier pass, if the amount depends on one.
    pub(crate) guides: Range,
}

impl TallyJob<'_> {
    /// Returns the job that writes each group's number of rows to `sizes`.
    pub(crate) fn sizes(grouping: Grouping, sizes: Range) -> Self {
        Self { grouping, amount: Amount::One, column: None, counters: sizes, guides: Range::NONE }
    }
}

impl Job for TallyJob<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { grouping: Grouping { rows, ids, groups }, amount, column, counters, guides } =
            self;
        if groups.limit == 0 {
            return Ok(());
        }
        let ([clear, _], words) = (counter_variants(), amount.words());
        let work = Work::following(groups, groups.limit.saturating_mul(words));
        let params = CounterParams { counters, words, ..Default::default() };
        stream::dispatch_over(planner, clear, (groups, work), &params)?;

        let arguments = match &amount {
            Amount::HighWord(order) | Amount::LowWord(order) => {
                Arguments::from(&order.ordinal_params())
            }
            _ => Arguments::default(),
        };
        let params = TallyParams {
            ids,
            counters,
            guides,
            capacity: groups.limit,
            salt: random_word(),
            zero: 0,
        };
        let arguments = Bound::arguments(column, rows.limit, arguments).with(&params);
        // Each workgroup first clears its cells, so it should take several tiles even if the count is known.
        let work = Work::UpTo(rows.limit);
        stream::dispatch_over(
            planner,
            amount.variant(column, planner.profile()),
            (rows, work),
            arguments,
        )
    }
}
