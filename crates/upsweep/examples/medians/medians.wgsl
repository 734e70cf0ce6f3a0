// Finds the mean and the median of each row of readings, with one workgroup for each row.
//
// `Collectives` in `main.rs` adds the declarations that this file lacks: `UpsBuiltins`, `ups_enter`, `ups_thread`,
// and the functions whose names start with `row_`, `sum_` and `order_`.

const ITEMS_PER_THREAD = 4u;

// The rows, one after another. All have the same length.
@group(0) @binding(0) var<storage> readings: array<f32>;
// The mean and the median of each row.
@group(0) @binding(1) var<storage, read_write> summaries: array<vec2f>;

@compute @workgroup_size(256)
fn summarise(builtins: UpsBuiltins, @builtin(workgroup_id) row: vec3u) {
    // This call must come before any collective. It sets `ups_thread`, the thread's number in the workgroup.
    ups_enter(builtins);
    let length = arrayLength(&readings) / arrayLength(&summaries);

    // In the blocked arrangement, each thread holds consecutive readings. Items past the end of the row are 0, so
    // they add nothing to the sum.
    let items = row_blocked(row.x * length, length, 0.0);
    let mean = sum_total(items) / f32(length);
    // The sort is given the length too, so those zeros are not sorted in among the readings.
    let sorted = order_ascending(items, length);

    // The thread that holds the middle of the sorted row writes the result.
    let middle = length / 2;
    if ups_thread == middle / ITEMS_PER_THREAD {
        summaries[row.x] = vec2(mean, sorted[middle % ITEMS_PER_THREAD]);
    }
}
