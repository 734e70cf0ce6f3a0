// A workgroup takes a row of readings, and finds their mean and their median.

@group(0) @binding(0) var<storage> readings: array<f32>;
@group(0) @binding(1) var<storage, read_write> summaries: array<vec2f>;

@compute @workgroup_size(256)
fn summarise(builtins: UpsBuiltins, @builtin(workgroup_id) row: vec3u) {
    ups_enter(builtins);
    let length = arrayLength(&readings) / arrayLength(&summaries);
    let own = row_blocked(row.x * length, length, 0.0);
    let mean = sum_total(own) / f32(length);
    let sorted = order_ascending(own, length);

    // The thread that holds the middle of the sorted row reports.
    let middle = length / 2;
    if ups_thread == middle / 4 {
        summaries[row.x] = vec2(mean, sorted[middle % 4]);
    }
}
