// Reduces each column of each chunk. A team of threads shares a column's rows, and the teams of a band
// of `width` columns lie interleaved, so that neighbouring threads load neighbouring elements. With
// two columns and teams of two, the threads 0 1 2 3 take one band, 4 5 6 7 the next, and so on:
//
//   row 0   0 1
//   row 1   2 3
//   row 2   0 1

#import scan/chunk
#import scan/element/*
#import scan/outcome/*
#import scan/fold as ups_rows: read = ups_load_element
#import workgroup/team_reduce as ups_team: Item = UpsItem, combine = ups_combine

// If not, each thread takes consecutive rows.
override UPS_COMMUTES: bool;

fn ups_members_share(column: UpsColumn, member: u32) -> UpsItem {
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
    let slot = ups_thread / width / ups_params.team;
    let band = (ups_params.first_workgroup + group.x) * ups_params.bands_per_workgroup + slot;
    let chunk = band / ups_params.bands_per_row;
    let across = band % ups_params.bands_per_row * width + ups_thread % width;
    let has_column = (slot < ups_params.bands_per_workgroup) & (chunk < ups_params.chunks) & (across < ups_params.inner);

    var column = ups_column_of_chunk(chunk, across);
    column.rows *= u32(has_column);
    let total = ups_team_reduce(ups_members_share(column, member), member, ups_params.team, width);
    if has_column & (member == 0u) {
        let is_empty = column.starts_line & (column.rows == 0u);
        ups_put_outcome(chunk * ups_params.inner + across, ups_combine(ups_initial(), ups_unless_empty(total, is_empty)), 0u);
    }
}
