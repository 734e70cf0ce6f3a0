//! What planning refuses, and the scratch that it asks for. Nothing here compiles a kernel.

use upsweep_group::{Array, Column, Error, Grouper, Joiner, Key, Slice, TableSorter};
use upsweep_kernels::internal::{Profile, as_profile};
use upsweep_testkit::portable;

fn room(len: u64) -> Slice<'static> {
    Slice::placeholder(len)
}

fn column<T: Key>(rows: u64) -> Column<'static> {
    Column::new::<T>(room(rows))
}

#[test]
fn a_mistake_is_an_error_that_names_its_argument() -> Result<(), Error> {
    let context = &portable().context;
    let (grouper, joiner, sorter) =
        (Grouper::new(context)?, Joiner::new(context)?, TableSorter::new(context)?);
    let (words, bytes, floats) = (column::<u32>(9), column::<u8>(9), Array::<f32>::wrap(room(9)));
    let group = |keys: Vec<Column<'static>>| grouper.group(keys, room(1 << 30), room(1));
    let totals = || grouper.totals(room(9), 4);
    let mistakes = [
        (group(vec![]).scratch_size(), "`keys`: it has 0 columns"),
        (group(vec![bytes; 17]).scratch_size(), "`keys`: it has 17 columns"),
        (group(vec![words, column::<u8>(8)]).scratch_size(), "`keys.1` has a length of 8"),
        (
            group(vec![words.valid(room(8).bits(0))]).scratch_size(),
            "`keys.valid` has a length of 8",
        ),
        (group(vec![column::<u8>(1 << 30)]).scratch_size(), "`keys` has a length of 1073741824"),
        (
            group(vec![column::<u32>(1 << 25)]).scratch_size(),
            "`keys` needs a `max_storage_buffer_binding_size`",
        ),
        (group(vec![words]).unique(1, room(9)).scratch_size(), "`unique`: there is no column 1"),
        (group(vec![words]).unique(0, &floats).scratch_size(), "`unique`: it is an array of `f32`"),
        (
            group(vec![words]).unique_valid(0, room(9)).scratch_size(),
            "`unique_valid`: column 0 has no nulls",
        ),
        (
            group(vec![words]).members(room(9), room(0)).scratch_size(),
            "`offsets` has a length of 0",
        ),
        (
            grouper.group(words, room(9), None).sizes(room(9)).scratch_size(),
            "`groups`: it is `None`",
        ),
        (totals().scratch_size(), "`totals`: none is asked for"),
        (
            totals().sum(words, &floats).scratch_size(),
            "`sums`: it is an array of `f32`: give an array of `u64`",
        ),
        (totals().max(words, room(3)).scratch_size(), "`maxima` has a length of 3"),
        (
            totals().mean(column::<f32>(8), room(4)).scratch_size(),
            "`values of mean` has a length of 8",
        ),
        (
            joiner.inner(words, bytes, room(9), room(9), room(1)).scratch_size(),
            "`right`: it has columns of `u8`",
        ),
        (
            joiner.left(words, words, room(9), room(8), room(1)).scratch_size(),
            "`right_rows` has a length of 8",
        ),
        (
            sorter.argsort([words; 2], room(9)).descending([true]).scratch_size(),
            "`descending`: it has a length of 1",
        ),
    ];
    for (result, start) in mistakes {
        let message = result.expect_err(start).to_string();
        assert!(message.starts_with(start), "{message}");
    }
    Ok(())
}

#[test]
fn scratch_is_at_most_24_bytes_a_row_beyond_the_keys() -> Result<(), Error> {
    for (profile, rows) in
        Profile::all().iter().flat_map(|it| [1 << 15, 1_000_000, 1 << 24].map(|rows| (it, rows)))
    {
        let context = &as_profile(&portable().context, profile.clone());
        let (grouper, joiner, sorter) =
            (Grouper::new(context)?, Joiner::new(context)?, TableSorter::new(context)?);
        let (keys, doubles) = (column::<u32>(rows), column::<f64>(rows));
        let join = |left, right| {
            let join = joiner.inner(
                column::<u32>(left),
                column::<u32>(right),
                room(rows),
                room(rows),
                room(1),
            );
            (join.scratch_size(), left + right)
        };
        let group = grouper.group(keys, room(rows), room(1)).unique(0, room(rows));
        let sizes = [
            (group.members(room(rows), room(rows + 1)).scratch_size(), rows),
            (
                grouper.totals(room(rows), rows / 2).mean(doubles, room(rows)).scratch_size(),
                rows / 2 + 64,
            ),
            (sorter.argsort([doubles, keys, doubles], room(rows)).scratch_size(), rows),
            join(1, rows),
            join(rows, 1),
            join(rows, rows),
            join(rows / 4, rows),
        ];
        for (index, (bytes, rows)) in sizes.into_iter().enumerate() {
            let bytes = bytes?;
            assert!(
                bytes <= 24 * rows,
                "{:?}: operation {index} takes {bytes} for {rows} rows",
                profile.class
            );
        }
    }
    Ok(())
}
