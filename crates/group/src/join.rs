//! [`Joiner`], and the builder of joins. A join is a hash join:
//!
//! 1. The right rows are grouped, which leaves their keys in a hash table.
//! 2. Each left row looks its key up, and learns its number of pairs (`group/match.wgsl`).
//! 3. A sort lists the right rows by group.
//! 4. An expansion gives each pair its left row, and `group/pair.wgsl` gives it its right row.

use upsweep_kernels::internal::shaders::group;
use upsweep_kernels::internal::{
    Common, Counted, ElementType, Job, Planner, ProducedCount, Profile, Range, Variant, profile_of,
};
use upsweep_kernels::{Context, Count, CountOutput, Error, Operand, Slice, params, plan_methods};
use upsweep_scan::internal::{ExpandJob, ExpandParams};

use crate::column::{CheckedKeys, Column, KeyColumns, KeyNames, key_names};
use crate::members::{list_members, write_offsets};
use crate::pack::{Field, PackedKeys};
use crate::stream;
use crate::table::{HashTable, NumberJob};
use crate::tally::{Grouping, TallyJob};

const LEFT: KeyNames = key_names!("left");
const RIGHT: KeyNames = key_names!("right");

/// The right row of a pair in a [left join](Joiner::left) whose left row has no match.
pub const NONE: u32 = u32::MAX;

/// Plans joins, which pair each row of a *left* table with the rows of a *right* table that have its key. Neither table
/// need be sorted. The right one goes into a hash table, so a join is fastest if that is the smaller.
#[derive(Clone, Debug)]
pub struct Joiner {
    context: Context,
}

impl Joiner {
    /// Makes a joiner. `context` is a `&Gpu`, a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// Fails with [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let context = context.into();
        profile_of(&context).check()?;
        Ok(Self { context })
    }

    /// Writes every pair of rows whose keys are equal to `left_rows` and `right_rows`, ordered by left row and then by
    /// right row. The two keys must have the same types of columns. A row with a null in its key matches no row.
    ///
    /// The number of pairs goes to the counts of the output arrays and to `total`, which may be `None`. If `left_rows`
    /// is too short, the first pairs fill it and the total tells how far to grow it. A total that would pass `u32::MAX`
    /// stops there. `right_rows` must be as long as `left_rows`.
    ///
    /// ```
    /// use upsweep_group::{Error, Gpu, Joiner};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (left, right) = (gpu.upload(&[5i64, 9, 2])?, gpu.upload(&[2i64, 5, 2])?);
    /// let (left_rows, right_rows) = (gpu.with_capacity::<u32>(10)?, gpu.with_capacity::<u32>(10)?);
    /// gpu.run(&Joiner::new(&gpu)?.inner(&left, &right, &left_rows, &right_rows, None).plan()?);
    /// assert_eq!(gpu.read_blocking(&left_rows)?, [0, 2, 2]);
    /// assert_eq!(gpu.read_blocking(&right_rows)?, [1, 0, 2]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn inner<'a>(
        &'a self,
        left: impl KeyColumns<'a>,
        right: impl KeyColumns<'a>,
        left_rows: impl Operand<'a, u32>,
        right_rows: impl Operand<'a, u32>,
        total: impl CountOutput<'a>,
    ) -> Join<'a> {
        Join {
            context: &self.context,
            left: left.into_key_columns(),
            right: right.into_key_columns(),
            left_rows: left_rows.into_slice(),
            right_rows: right_rows.into_slice(),
            total: total.into_count_output(),
            keeps_unmatched: false,
            right_count: None,
            common: Common::default(),
        }
    }

    /// Like [`inner`](Self::inner), but a left row without a match also gets a pair, whose right row is
    /// [`NONE`]. A view [`through`](crate::Array::through) that row reads as zero, so the
    /// value is null only if its validity is read through it too.
    ///
    /// ```
    /// use upsweep_group::{Error, Gpu, Joiner, NONE};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (left, right) = (gpu.upload(&[5u16, 9])?, gpu.upload(&[2u16, 5])?);
    /// let (left_rows, right_rows) = (gpu.with_capacity::<u32>(10)?, gpu.with_capacity::<u32>(10)?);
    /// gpu.run(&Joiner::new(&gpu)?.left(&left, &right, &left_rows, &right_rows, None).plan()?);
    /// assert_eq!(gpu.read_blocking(&right_rows)?, [1, NONE]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn left<'a>(
        &'a self,
        left: impl KeyColumns<'a>,
        right: impl KeyColumns<'a>,
        left_rows: impl Operand<'a, u32>,
        right_rows: impl Operand<'a, u32>,
        total: impl CountOutput<'a>,
    ) -> Join<'a> {
        Join { keeps_unmatched: true, ..self.inner(left, right, left_rows, right_rows, total) }
    }
}

/// The builder of a join, which [`Joiner::inner`] and [`Joiner::left`] return.
///
/// The time follows the number of rows and of pairs, however unevenly the pairs are shared among the keys. Scratch is
/// under 24 bytes for each row of the two tables. The keys are hashed and packed as in a [`Group`](crate::Group), with
/// the same limits.
#[derive(Clone, Debug)]
#[must_use]
pub struct Join<'a> {
    context: &'a Context,
    left: Vec<Column<'a>>,
    right: Vec<Column<'a>>,
    left_rows: Slice<'a>,
    right_rows: Slice<'a>,
    total: Option<Slice<'a>>,
    keeps_unmatched: bool,
    right_count: Option<Count<'a>>,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] Join<'a>);

impl<'a> Join<'a> {
    /// Like [`count`](Self::count), for the rows of the right table.
    pub fn right_count(self, count: impl Into<Count<'a>>) -> Self {
        Self { right_count: Some(count.into()), ..self }
    }

    plan_methods! {
        /// The count is the number of left rows. The total is always written, and nothing is written past the last
        /// pair.
        'a, context
    }

    /// Fails unless the two keys have the same types of columns.
    fn check_types(&self) -> Result<(), Error> {
        let [left, right] = [&self.left, &self.right].map(|columns| {
            Vec::from_iter(columns.iter().map(|it| ElementType::number(it.format).to_string()))
                .join(", ")
        });
        if left == right {
            return Ok(());
        }
        let reason = format!("it has columns of {right}: give the left key's types, {left}");
        Err(Error::InvalidArgument { argument: "right", reason })
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep join");
        let right_count = ("right_count", Some(self.common.limiting(self.right_count)));
        let left =
            CheckedKeys::new(&mut planner, (&LEFT, &self.left), ("count", self.common.count))?;
        let right = CheckedKeys::new(&mut planner, (&RIGHT, &self.right), right_count)?;
        self.check_types()?;
        let room = self.left_rows.len();
        let left_rows = planner.output("left_rows", self.left_rows, 4, room)?;
        let right_rows = planner.output("right_rows", self.right_rows, 4, room)?;
        let capacity = room as u32;
        let Counted { word: total, limit: total_limit } =
            planner.produced_count(ProducedCount {
                target: ("total", self.total),
                outputs: &[left_rows, right_rows],
                capacity,
                most: left.rows.limit.saturating_mul(right.rows.limit.max(1)),
                is_clamped: false,
            })?;

        let [matches, pairs, ids] =
            [left.rows, left.rows, right.rows].map(|rows| planner.scratch(rows.limit.into()));
        let fewest_pairs = self.keeps_unmatched.into();
        let params = MatchParams { ids, matches, pairs, fewest_pairs, ..Default::default() };
        planner.run(MatchJob { left: &left, right: &right, params })?;
        let members = planner.scratch(right.rows.limit.into());
        list_members(&mut planner, right.rows, (ids, true), members)?;

        let outputs = ExpandParams { owners: left_rows, ranks: right_rows, capacity };
        planner.run(ExpandJob { count: left.rows, counts: pairs, outputs, total, total_limit })?;
        let params = PairParams { matches, members, left_rows, right_rows };
        stream::dispatch(
            &mut planner,
            pair_variant(),
            Counted { word: total, limit: capacity },
            &params,
        )?;
        Ok(planner)
    }
}

params! {
    /// The parameters of `group/match.wgsl`, which describes them.
    struct MatchParams {
        left: Range,
        left_strides: [u32; 2],
        ids: Range,
        offsets: Range,
        last_group: u32,
        matches: Range,
        pairs: Range,
        fewest_pairs: u32,
    }
}

params! {
    struct PairParams {
        matches: Range,
        members: Range,
        left_rows: Range,
        right_rows: Range,
    }
}

pub(crate) fn match_variant(key_words: u32, profile: &Profile) -> Variant {
    let variant = HashTable::variant(group::MATCH, "ups_match_rows", key_words, profile);
    stream::variant(variant.params::<MatchParams>(), stream::NARROW)
}

pub(crate) fn pair_variant() -> Variant {
    stream::variant(Variant::new(group::PAIR, "ups_pair_rows").params::<PairParams>(), stream::WIDE)
}

/// Steps 1 and 2 of a join.
struct MatchJob<'a> {
    left: &'a CheckedKeys<'a>,
    right: &'a CheckedKeys<'a>,
    /// The outputs, and the kind of join. The job fills in the rest.
    params: MatchParams,
}

impl Job for MatchJob<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { left, right, params } = self;
        let mut packed = |own: &CheckedKeys<'_>, other: &CheckedKeys<'_>, null_ordinal| {
            let fields = own.columns.iter().zip(&other.columns).map(|(own, other)| Field {
                has_null_bit: own.has_nulls() || other.has_nulls(),
                null_ordinal,
                ..Field::unordered(own)
            });
            PackedKeys::of(planner, &Vec::from_iter(fields), own.rows)
        };
        let (left_keys, right_keys) = (packed(left, right, 0)?, packed(right, left, 1)?);

        let (rows, ids, len) = (right.rows, params.ids, u64::from(right.rows.limit));
        // A left row needs little other scratch, so a long left table pays for an emptier hash table.
        let table = HashTable::new(planner, right_keys, rows, left.rows.limit);
        let groups = Counted { word: planner.private(1), ..rows };
        planner.run(NumberJob { table, ids, first_rows: Range::NONE, groups: groups.word })?;
        let (sizes, offsets) = (planner.scratch(len), planner.scratch(len + 1));
        planner.run(TallyJob::sizes(Grouping { rows, ids, groups }, sizes))?;
        write_offsets(planner, groups, sizes, offsets, 1)?;

        let params = MatchParams {
            left: left_keys.range,
            left_strides: left_keys.strides,
            offsets,
            last_group: rows.limit.saturating_sub(1),
            ..params
        };
        let variant = match_variant(left_keys.words, planner.profile());
        stream::dispatch(planner, variant, left.rows, table.arguments().with(&params))
    }
}
