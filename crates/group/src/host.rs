//! Groups, totals, joins and sorts of tables in host memory, on a device that Upsweep opens on first use.
//!
//! Each call uploads its input, runs, and reads the result back. On native targets the futures wait for the GPU while
//! they are polled.
//!
//! # Errors
//!
//! A call fails with [`Error::InvalidArgument`] unless a key has 1 to 16 columns, and with [`Error::TooShort`] if a
//! column or a validity is shorter than the first column. It can also fail with [`Error::NoDevice`], [`Error::Limit`],
//! [`Error::OutOfMemory`] or [`Error::Device`].

use bytemuck::cast_slice;
use upsweep_kernels::internal::{self, Format, RoundTrip, Storage, shared_gpu};
use upsweep_kernels::{Bf16, Error, F16, Slice, wgpu};

use crate::{Grouper, Joiner, Key, TableSorter};

/// A column of a table in host memory, which is to these functions what a [`Column`](crate::Column) is to the builders.
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    format: Format,
    bytes: &'a [u8],
    valid: Option<&'a [bool]>,
}

impl<'a> Column<'a> {
    /// Makes a column without nulls.
    pub fn new<T: Key>(values: &'a [T]) -> Self {
        Self { format: Format::of::<T>(), bytes: cast_slice(values), valid: None }
    }

    /// Makes each row null where `valid` is false.
    #[must_use]
    pub fn valid(self, valid: &'a [bool]) -> Self {
        Self { valid: Some(valid), ..self }
    }

    fn len(&self) -> u64 {
        self.bytes.len() as u64 / self.format.bytes()
    }
}

/// Columns together with their copies on the GPU, which are a buffer of values and perhaps one of validity.
struct Uploaded<'a>(Vec<(Column<'a>, wgpu::Buffer, Option<wgpu::Buffer>)>);

impl<'a> Uploaded<'a> {
    fn new(
        trip: &RoundTrip<'_>,
        name: &'static str,
        columns: &[Column<'a>],
    ) -> Result<Self, Error> {
        let upload = |&column: &Column<'a>| {
            let valid =
                column.valid.map(|valid| trip.upload(name, cast_slice(valid))).transpose()?;
            Ok((column, trip.upload(name, column.bytes)?, valid))
        };
        columns.iter().map(upload).collect::<Result<_, _>>().map(Self)
    }

    fn columns(&self) -> Vec<crate::Column<'_>> {
        let array = |buffer, len| internal::Column::new(Slice::new(buffer, len), Storage::Packed);
        Vec::from_iter(self.0.iter().map(|(column, values, valid)| {
            let valid =
                valid.as_ref().zip(column.valid).map(|(it, valid)| array(it, valid.len() as u64));
            crate::column::column(column.format, array(values, column.len()), valid)
        }))
    }
}

fn rows_of(keys: &[Column<'_>]) -> u64 {
    keys.first().map_or(0, Column::len)
}

/// The result of [`group`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Groups {
    /// Each row's group. The groups are numbered in the order of their first rows.
    pub ids: Vec<u32>,
    /// Each group's first row, which has its key.
    pub first_rows: Vec<u32>,
    /// Each group's number of rows.
    pub sizes: Vec<u32>,
}

/// Puts the rows that have equal `keys` in one group, as [`Grouper::group`] does.
///
/// # Errors
/// Fails as the [module](self#errors) describes.
pub async fn group(keys: &[Column<'_>]) -> Result<Groups, Error> {
    let ((context, queue), rows) = (shared_gpu().await?, rows_of(keys));
    let prepare = |trip: &mut RoundTrip<'_>| {
        let keys = Uploaded::new(trip, "keys", keys)?;
        let [ids, first_rows, sizes] =
            ["ids", "first_rows", "sizes"].map(|it| trip.output::<u32>(it, rows));
        let groups = trip.output::<u32>("groups", 1)?;
        Grouper::new(&context)?
            .group(keys.columns(), Slice::new(&ids?, rows), Slice::new(&groups, 1))
            .first_rows(Slice::new(&first_rows?, rows))
            .sizes(Slice::new(&sizes?, rows))
            .plan()
    };
    let results = RoundTrip::run(&context, &queue, prepare).await?;
    let (mut first_rows, mut sizes) = (results.vector(1), results.vector(2));
    let groups = results.vector::<u32>(3)[0] as usize;
    first_rows.truncate(groups);
    sizes.truncate(groups);
    Ok(Groups { ids: results.vector(0), first_rows, sizes })
}

/// A type of values, with the types of their sum and their mean that [`Totals`](crate::Totals) lists.
pub trait Value: Key {
    /// The type of a sum.
    type Sum: Key;
    /// The type of a mean.
    type Mean: Key;
}

macro_rules! values {
    ($($($ty:ty),* => $sum:ty, $mean:ty;)*) => {$($(
        impl Value for $ty {
            type Sum = $sum;
            type Mean = $mean;
        }
    )*)*};
}

values! {
    u8, u16, u32, u64 => u64, f64;
    i8, i16, i32, i64 => i64, f64;
    F16, Bf16, f32 => f32, f32;
    f64 => f64, f64;
}

/// The totals of one group, which [`Totals`](crate::Totals) defines.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Total<T: Value> {
    /// The sum of the values.
    pub sum: T::Sum,
    /// The mean of the values.
    pub mean: T::Mean,
    /// The lowest value.
    pub min: T,
    /// The highest value.
    pub max: T,
    /// The number of values that are not null.
    pub valid_count: u32,
}

/// Returns the totals of `values` in each of `groups` groups, as [`Grouper::totals`] does. `ids` holds each row's
/// group, and a value is null where `valid` is false.
///
/// # Errors
/// Fails as the [module](self#errors) describes.
pub async fn totals<T: Value>(
    ids: &[u32],
    groups: usize,
    values: &[T],
    valid: Option<&[bool]>,
) -> Result<Vec<Total<T>>, Error> {
    let ((context, queue), len) = (shared_gpu().await?, groups as u64);
    let prepare = |trip: &mut RoundTrip<'_>| {
        let uploaded = Uploaded::new(trip, "values", &[Column { valid, ..Column::new(values) }])?;
        let (values, rows) = (uploaded.columns()[0], trip.upload("ids", cast_slice(ids))?);
        let outputs = [
            trip.output::<T::Sum>("sums", len)?,
            trip.output::<T::Mean>("means", len)?,
            trip.output::<T>("minima", len)?,
            trip.output::<T>("maxima", len)?,
            trip.output::<u32>("counts", len)?,
        ];
        let [sums, means, minima, maxima, counts] =
            outputs.each_ref().map(|it| Slice::new(it, len));
        Grouper::new(&context)?
            .totals(Slice::new(&rows, ids.len()), groups)
            .sum(values, sums)
            .mean(values, means)
            .min(values, minima)
            .max(values, maxima)
            .valid_counts(values, counts)
            .plan()
    };
    let results = RoundTrip::run(&context, &queue, prepare).await?;
    let (sums, means, counts) = (results.vector(0), results.vector(1), results.vector(4));
    let (minima, maxima) = (results.vector(2), results.vector(3));
    let total = |id| Total {
        sum: sums[id],
        mean: means[id],
        min: minima[id],
        max: maxima[id],
        valid_count: counts[id],
    };
    Ok((0..groups).map(total).collect())
}

/// Returns the left row and the right row of each pair with equal keys, as [`Joiner::inner`] does.
///
/// # Errors
/// Fails as the [module](self#errors) describes, and also if the keys' columns differ in their types.
pub async fn inner_join(
    left: &[Column<'_>],
    right: &[Column<'_>],
) -> Result<(Vec<u32>, Vec<u32>), Error> {
    join(left, right, false).await
}

/// Like [`inner_join`], but a left row without a match is paired with [`NONE`](crate::NONE).
///
/// # Errors
/// Fails wherever [`inner_join`] does.
pub async fn left_join(
    left: &[Column<'_>],
    right: &[Column<'_>],
) -> Result<(Vec<u32>, Vec<u32>), Error> {
    join(left, right, true).await
}

/// Joins with room for a pair for each left row, and once more if there turn out to be more pairs.
async fn join(
    left: &[Column<'_>],
    right: &[Column<'_>],
    is_left: bool,
) -> Result<(Vec<u32>, Vec<u32>), Error> {
    let ((context, queue), mut room) = (shared_gpu().await?, rows_of(left));
    let joiner = Joiner::new(&context)?;
    loop {
        let prepare = |trip: &mut RoundTrip<'_>| {
            let (left, right) =
                (Uploaded::new(trip, "left", left)?, Uploaded::new(trip, "right", right)?);
            let rows =
                [trip.output::<u32>("left_rows", room)?, trip.output::<u32>("right_rows", room)?];
            let [left_rows, right_rows] = rows.each_ref().map(|it| Slice::new(it, room));
            let total = trip.output::<u32>("total", 1)?;
            let start = if is_left { Joiner::left } else { Joiner::inner };
            start(
                &joiner,
                left.columns(),
                right.columns(),
                left_rows,
                right_rows,
                Slice::new(&total, 1),
            )
            .plan()
        };
        let results = RoundTrip::run(&context, &queue, prepare).await?;
        let total = results.vector::<u32>(2)[0];
        if u64::from(total) <= room {
            let [mut left_rows, mut right_rows] = [0, 1].map(|it| results.vector(it));
            left_rows.truncate(total as usize);
            right_rows.truncate(total as usize);
            return Ok((left_rows, right_rows));
        }
        room = total.into();
    }
}

/// Returns the rows in the order of their `keys`, as [`TableSorter::argsort`] does. `descending` says for each column
/// whether its highest value comes first.
///
/// # Errors
/// Fails as the [module](self#errors) describes, and also unless `descending` has an element for each column.
pub async fn argsort(keys: &[Column<'_>], descending: &[bool]) -> Result<Vec<u32>, Error> {
    let ((context, queue), rows) = (shared_gpu().await?, rows_of(keys));
    let prepare = |trip: &mut RoundTrip<'_>| {
        let (keys, indices) =
            (Uploaded::new(trip, "keys", keys)?, trip.output::<u32>("indices", rows)?);
        TableSorter::new(&context)?
            .argsort(keys.columns(), Slice::new(&indices, rows))
            .descending(descending.iter().copied())
            .plan()
    };
    Ok(RoundTrip::run(&context, &queue, prepare).await?.vector(0))
}
