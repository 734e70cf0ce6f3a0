// Writes each group's key in one column, which is the value in the group's first row. The count is that of the groups.

#import core/target
#import group/column
#import group/stream

@group(0) @binding(2) var<storage, read> ups_first_rows: array<u32>;

@compute @workgroup_size(UPS_THREADS)
fn ups_take_keys(ids: UpsStreamIds) {
    for (var id = ups_stream_start(ids); id < ups_count(); id += ups_stream_step()) {
        ups_store_cell(id, ups_column_value(ups_first_rows[ups_params.first_rows_at + id]));
    }
}
