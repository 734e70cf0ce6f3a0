// Reduces along the middle axis of an `[outer, length, inner]` tensor. Rows of a matrix are the case `inner == 1`.
//
// The axis is cut into chunks of rows (see scan/chunk.wgsl), and this kernel writes one total for each column of each
// chunk. If the axis has several chunks, Rust runs the kernel again on those totals.
//
//   1. A team of `team` threads shares one column of one chunk. Each member combines its share of the rows serially.
//   2. The team combines its members' totals through workgroup memory, and member 0 stores the result.
//
// A band is `width` neighbouring columns. Their teams are interleaved, so that neighbouring threads load neighbouring
// elements. With bands of two columns and teams of two, threads 0 to 3 take one band, 4 to 7 the next, and so on:
//
//   row 0   0 1
//   row 1   2 3
//   row 2   0 1

#import scan/chunk
#import scan/load
#import reduce/result
#import reduce/fold as ups_rows: read = ups_load_element
#import workgroup/team_reduce as ups_team: Item = UpsItem, combine = ups_combine

// Whether the operator commutes. If so, the members take rows in turn, as in the picture. If not, each must take
// `steps` consecutive rows.
override UPS_COMMUTES: bool;

// Step 1: returns the total of the rows of `column` that `member` takes.
fn ups_member_total(column: UpsColumn, member: u32) -> UpsItem {
    let team = ups_params.team;
    var own = ups_part(UpsSpan(0u, column.rows), member * ups_params.steps, ups_params.steps);
    if UPS_COMMUTES {
        own = UpsSpan(member, (column.rows + team - 1u - member) / team);
    }
    let stride = select(1u, team, UPS_COMMUTES) * ups_params.inner;
    return ups_rows_fold(ups_identity(), column.top + own.first * ups_params.inner, stride, own.len);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_reduce_lines(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let width = ups_params.width;
    let member = (ups_thread / width) & (ups_params.team - 1u);
    // Which of this workgroup's bands the thread is in.
    let slot = ups_thread / width / ups_params.team;
    let band = (ups_params.first_workgroup + group.x) * ups_params.bands_per_workgroup + slot;
    let chunk = band / ups_params.bands_per_row;
    let across = band % ups_params.bands_per_row * width + ups_thread % width;
    let has_column = (slot < ups_params.bands_per_workgroup) & (chunk < ups_params.chunks)
        & (across < ups_params.inner);

    // A thread without a column loads nothing, but must still reach the barriers of step 2.
    var column = ups_column_of_chunk(chunk, across);
    column.rows *= u32(has_column);
    let total = ups_team_reduce(ups_member_total(column, member), member, ups_params.team, width);
    if has_column & (member == 0u) {
        let is_empty = column.starts_line & (column.rows == 0u);
        ups_store_line_result(
            chunk * ups_params.inner + across,
            ups_combine(ups_initial(), ups_positive_if_empty(total, is_empty)),
            0u,
        );
    }
}
