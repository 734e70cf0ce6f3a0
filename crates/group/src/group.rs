//! [`Grouper`], and the builder that groups rows by their keys.

use upsweep_kernels::internal::shaders::group;
use upsweep_kernels::internal::{
    Arguments, Common, Counted, ElementType, Format, Planner, ProducedCount, Range, Variant,
    check_element, profile_of,
};
use upsweep_kernels::{
    Context, Count, CountOutput, Error, IntoSlice, Operand, Slice, params, plan_methods,
};

use crate::column::{Bound, CheckedKeys, Column, KeyColumns, KeyNames, key_names};
use crate::members::{list_members, write_offsets};
use crate::pack::{Field, PackedKeys};
use crate::stream::{self, Scoped};
use crate::table::{HashTable, NumberJob};
use crate::tally::{Grouping, TallyJob};
use crate::totals::Totals;

const KEYS: KeyNames = key_names!("keys");
const KEY_OUTPUTS: KeyNames = key_names!("unique");

/// Plans the grouping of rows by their keys, and totals by group. The keys need not be sorted.
#[derive(Clone, Debug)]
pub struct Grouper {
    context: Context,
}

impl Grouper {
    /// Makes a grouper. `context` is a `&Gpu`, a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// Fails with [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let context = context.into();
        profile_of(&context).check()?;
        Ok(Self { context })
    }

    /// Puts the rows that have equal `keys` in one group, and writes each row's group to `ids`. The groups are numbered
    /// from 0, in the order of their first rows. A null equals another null, and no value.
    ///
    /// The number of groups goes to the counts of the arrays that have an element for each group, and to `groups`,
    /// which may be `None`.
    ///
    /// ```
    /// use upsweep_group::{Error, Gpu, Grouper};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (shops, days) = (gpu.upload(&[7u32, 3, 7, 7])?, gpu.upload(&[1u8, 1, 2, 1])?);
    /// let (ids, sizes) = (gpu.zeros::<u32>(4)?, gpu.with_capacity::<u32>(4)?);
    /// gpu.run(&Grouper::new(&gpu)?.group((&shops, &days), &ids, None).sizes(&sizes).plan()?);
    /// assert_eq!(gpu.read_blocking(&ids)?, [0, 1, 2, 0]);
    /// assert_eq!(gpu.read_blocking(&sizes)?, [2, 1, 1]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn group<'a>(
        &'a self,
        keys: impl KeyColumns<'a>,
        ids: impl Operand<'a, u32>,
        groups: impl CountOutput<'a>,
    ) -> Group<'a> {
        Group {
            context: &self.context,
            keys: keys.into_key_columns(),
            ids: ids.into_slice(),
            groups: groups.into_count_output(),
            first_rows: None,
            sizes: None,
            key_outputs: Vec::new(),
            members: None,
            common: Common::default(),
        }
    }

    /// Starts totals for each of `groups` groups, where `ids` holds each row's group. The ids may come from
    /// [`group`](Self::group) or from anywhere else, and a row whose id is not below `groups` is left out.
    ///
    /// `groups` is a number, the [count](crate::Array::count) of an array, or a `u32` on the GPU. The outputs need room
    /// for that number or for that array's capacity, and a `u32` is clamped to the shortest of them.
    ///
    /// ```
    /// use upsweep_group::{Column, Error, Gpu, Grouper};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (ids, marks) = (gpu.upload(&[0u32, 1, 0, 0])?, gpu.upload(&[2i8, 5, 9, 3])?);
    /// let sat = gpu.upload(&[true, true, false, true])?;
    /// let (means, best) = (gpu.zeros::<f64>(2)?, gpu.zeros::<i8>(2)?);
    ///
    /// let (grouper, marks) = (Grouper::new(&gpu)?, Column::new(&marks).valid(&sat));
    /// gpu.run(&grouper.totals(&ids, 2).mean(marks, &means).max(marks, &best).plan()?);
    /// assert_eq!(gpu.read_blocking(&means)?, [2.5, 5.0]);
    /// assert_eq!(gpu.read_blocking(&best)?, [3, 5]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn totals<'a>(
        &'a self,
        ids: impl Operand<'a, u32>,
        groups: impl Into<Count<'a>>,
    ) -> Totals<'a> {
        Totals::new(&self.context, ids.into_slice(), groups.into())
    }
}

/// The builder of a grouping, which [`Grouper::group`] returns.
///
/// The options add outputs with an element for each group. If one of them is too short, the first groups fill them all,
/// and the number of groups tells how far to grow them. The ids are right either way.
///
/// Equal keys are found with a hash table whose hash function each plan draws at random, so no keys can be chosen in
/// advance to be slow. The results do not depend on that choice. Scratch is under 24 bytes for each row. Unless the key
/// is one array of 32- or 64-bit integers, a packed copy of the keys comes on top. That copy, each array, and a table
/// of at least 5 bytes for each row must each fit one storage binding.
#[derive(Clone, Debug)]
#[must_use]
pub struct Group<'a> {
    context: &'a Context,
    keys: Vec<Column<'a>>,
    ids: Slice<'a>,
    groups: Option<Slice<'a>>,
    first_rows: Option<Slice<'a>>,
    sizes: Option<Slice<'a>>,
    key_outputs: Vec<KeyOutput<'a>>,
    /// The list of rows, and its offsets.
    members: Option<(Slice<'a>, Slice<'a>)>,
    common: Common<'a>,
}

/// An output for one column of the groups' keys.
#[derive(Clone, Copy, Debug)]
struct KeyOutput<'a> {
    column: usize,
    /// Whether the output takes the column's validity, and not its values.
    is_validity: bool,
    slice: Slice<'a>,
}

upsweep_kernels::operation!(['a] Group<'a>);

impl<'a> Group<'a> {
    /// Also writes each group's first row. Any column [`through`](crate::Array::through) these rows has an element for
    /// each group.
    pub fn first_rows(self, first_rows: impl Operand<'a, u32>) -> Self {
        Self { first_rows: Some(first_rows.into_slice()), ..self }
    }

    /// Also writes each group's number of rows.
    pub fn sizes(self, sizes: impl Operand<'a, u32>) -> Self {
        Self { sizes: Some(sizes.into_slice()), ..self }
    }

    /// Also writes each group's key in the column with the number `column`, counted from 0. `unique` has that column's
    /// type, and gets the bits that the group's first row has. Call this once for each column that you want.
    pub fn unique(mut self, column: usize, unique: impl IntoSlice<'a>) -> Self {
        self.key_outputs.push(KeyOutput { column, is_validity: false, slice: unique.into_slice() });
        self
    }

    /// Like [`unique`](Self::unique), for a column with nulls: writes a byte for each group, which is 0 if its key is
    /// null there.
    pub fn unique_valid(mut self, column: usize, valid: impl Operand<'a, bool>) -> Self {
        self.key_outputs.push(KeyOutput { column, is_validity: true, slice: valid.into_slice() });
        self
    }

    /// Also lists the rows by group: `members[offsets[g]..offsets[g + 1]]` are the rows of group `g`, in their order.
    ///
    /// `members` needs room for every row, and `offsets` for one more than the groups. All of `offsets` is written,
    /// with empty groups after the last, so it can be the `segments` of a scan, a reduction or a sort.
    ///
    /// ```
    /// use upsweep_group::{Error, Gpu, Grouper};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (experts, ids) = (gpu.upload(&[5u8, 2, 5, 5, 2])?, gpu.zeros::<u32>(5)?);
    /// let (tokens, offsets) = (gpu.zeros::<u32>(5)?, gpu.zeros::<u32>(4)?);
    /// gpu.run(&Grouper::new(&gpu)?.group(&experts, &ids, None).members(&tokens, &offsets).plan()?);
    /// assert_eq!(gpu.read_blocking(&tokens)?, [0, 2, 3, 1, 4]);
    /// assert_eq!(gpu.read_blocking(&offsets)?, [0, 3, 5, 5]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn members(self, members: impl Operand<'a, u32>, offsets: impl Operand<'a, u32>) -> Self {
        Self { members: Some((members.into_slice(), offsets.into_slice())), ..self }
    }

    plan_methods! {
        /// The count is the number of rows. Nothing is written past it in `ids` or `members`, and nothing past the last
        /// group in the other outputs, except for `offsets`.
        'a, context
    }

    /// Returns the number of groups that all the outputs have room for, which is at most `rows`.
    fn capacity(&self, rows: u32) -> u32 {
        let slices = self
            .first_rows
            .iter()
            .chain(&self.sizes)
            .chain(self.key_outputs.iter().map(|it| &it.slice));
        let offsets = self.members.map(|it| it.1.len().saturating_sub(1));
        slices.map(Slice::len).chain(offsets).fold(rows.into(), u64::min) as u32
    }

    /// Checks an output for the keys, and returns it with the column to take its elements from.
    fn checked_key_output(
        &self,
        planner: &mut Planner<'_>,
        KeyOutput { column, is_validity, slice }: KeyOutput<'a>,
        rows: Counted,
    ) -> Result<(Bound<'a>, Range), Error> {
        let invalid = |argument, reason| Error::InvalidArgument { argument, reason };
        let argument = if is_validity { "unique_valid" } else { "unique" };
        let source = self.keys.get(column).ok_or_else(|| {
            invalid(
                argument,
                format!("there is no column {column}: keep it below {}", self.keys.len()),
            )
        })?;
        let source =
            if is_validity { source.validity() } else { Some(*source) }.ok_or_else(|| {
                invalid(argument, format!("column {column} has no nulls: leave it out"))
            })?;
        let name = KEY_OUTPUTS[column + usize::from(self.keys.len() > 1)][usize::from(is_validity)];
        check_element(name, slice, ElementType::number(source.format))?;
        let range =
            planner.output(name, slice, source.format.bytes(), self.capacity(rows.limit).into())?;
        let mut source = Bound::new(&source, KEYS[0])?;
        source.check(planner, rows).map(|()| (source, range))
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep group");
        let CheckedKeys { rows, columns } =
            CheckedKeys::new(&mut planner, (&KEYS, &self.keys), ("count", self.common.count))?;
        let (len, capacity) = (rows.limit.into(), self.capacity(rows.limit));
        let mut optional = |name, slice: Option<Slice<'_>>, len| {
            slice.map_or(Ok(Range::NONE), |slice| planner.output(name, slice, 4, len))
        };
        let ids = optional("ids", Some(self.ids), len)?;
        let first_rows = optional("first_rows", self.first_rows, capacity.into())?;
        let sizes = optional("sizes", self.sizes, capacity.into())?;
        let members = optional("members", self.members.map(|it| it.0), len)?;
        let offsets = self.members.map(|it| it.1);
        let offsets = optional("offsets", offsets, offsets.map_or(0, |it| it.len().max(1)))?;
        planner.set_count(&[ids, members], rows);
        let key_outputs =
            self.key_outputs.iter().map(|&it| self.checked_key_output(&mut planner, it, rows));
        let key_outputs = key_outputs.collect::<Result<Vec<_>, _>>()?;

        let outputs = Vec::from_iter(
            [first_rows, sizes].into_iter().chain(key_outputs.iter().map(|it| it.1)),
        );
        let Counted { word, .. } = planner.produced_count(ProducedCount {
            target: ("groups", self.groups),
            outputs: &outputs,
            capacity,
            most: rows.limit,
            is_clamped: false,
        })?;
        let groups = Counted { word, limit: capacity };

        // Each of the three stages releases its scratch for the next.
        planner.run(Scoped(|planner: &mut Planner<'_>| {
            let keys = PackedKeys::of(
                planner,
                &Vec::from_iter(columns.iter().map(Field::unordered)),
                rows,
            )?;
            let table = HashTable::new(planner, keys, rows, rows.limit / 2);
            let first_rows = match first_rows {
                Range::NONE if !key_outputs.is_empty() => planner.scratch(capacity.into()),
                given => given,
            };
            planner.run(NumberJob { table, ids, first_rows, groups: word })?;
            key_outputs.iter().try_for_each(|(column, target)| {
                let arguments = Bound::arguments(Some(column), rows.limit, Arguments::default());
                let arguments = arguments.with(&TakeParams { first_rows, target: *target });
                stream::dispatch(planner, take_variant(column), groups, arguments)
            })
        }))?;
        let grouping = Grouping { rows, ids, groups };
        if offsets == Range::NONE {
            if sizes != Range::NONE {
                planner.run(TallyJob::sizes(grouping, sizes))?;
            }
            return Ok(planner);
        }
        planner.run(Scoped(|planner: &mut Planner<'_>| {
            let sizes = if sizes == Range::NONE { planner.scratch(capacity.into()) } else { sizes };
            planner.run(TallyJob::sizes(grouping, sizes))?;
            write_offsets(planner, groups, sizes, offsets, (offsets.size() / 4) as u32)
        }))?;
        list_members(&mut planner, rows, (ids, false), members)?;
        Ok(planner)
    }
}

params! {
    struct TakeParams {
        first_rows: Range,
        target: Range,
    }
}

/// Returns the kernel that writes the groups' keys in `column`.
pub(crate) fn take_variant(column: &Bound<'_>) -> Variant {
    let format = Format::unsigned(column.format.bits);
    let variant = Variant::new(group::TAKE, "ups_take_keys")
        .constant("UPS_BITS", format.bits)
        .choose(format.owned_target());
    stream::variant(
        Bound::describe(Some(column), true, variant).params::<TakeParams>(),
        stream::NARROW,
    )
}
