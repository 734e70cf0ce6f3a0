// Gives each primitive a 32-bit key that sorts it along the Morton curve through its box's centre. The build sorts its
// primitives by these keys, and a query sorts its points, so that neighbouring threads walk the same nodes.
//
// A plain 30-bit Morton code would put all of a small, detailed object in a huge scene into one cell. So the codes here
// have 90 bits, and are squeezed into 32 in a way that keeps their order and spends the bits where the primitives are:
//
// 1. `ups_bvh_find_extent` finds the box around the centres, and counts the valid primitives.
// 2. `ups_bvh_find_splitters`, in one workgroup, sorts the codes of 256 sampled primitives. These *splitters* cut the
//    curve into buckets that hold about equally many primitives.
// 3. `ups_bvh_write_keys` makes a key of the number of a code's bucket, and of its place between the two splitters.
//
// A primitive that is not valid gets the highest key, so that the sort leaves it at the end.

#needs UPS_THREADS  // 256, which is also the number of buckets.
#import core/count
#import bvh/primitives

// The ordered bits of the highest centre, the complement of those of the lowest, and the number of valid primitives.
// All seven words are zero between runs.
@group(0) @binding(5) var<storage, read_write> ups_extent: array<atomic<u32>>;
// The splitters, followed by the two vectors of `UpsBvhGrid`.
@group(0) @binding(6) var<storage, read_write> ups_curve: array<vec4u>;
@group(0) @binding(7) var<storage, read_write> ups_keys: array<u32>;
@group(0) @binding(8) var<storage, read_write> ups_valid: array<u32>;
@group(0) @binding(9) var<storage, read_write> ups_left_out: array<u32>;

// The last cell along an axis, and also the highest value of each of a code's three words.
const UPS_BVH_LAST_CELL = 0x3fffffffu;
const UPS_BVH_EXTENT_WORDS = 7u;

// The sample is cut into this many groups, to find how near to the anchor a good part of the primitives lies.
const UPS_BVH_GROUPS = 8u;
const UPS_BVH_GREATEST = 0x7f7fffffu;

// A grid of cubes, in which the point `anchor` lies in the cell `anchor_cell`. Further from the anchor than the float
// whose bits are `reach`, the cells grow with the distance, as the gaps between floats do.
struct UpsBvhGrid {
    anchor: vec3f,
    cells_per_unit: f32,
    anchor_cell: vec3i,
    reach: u32,
}

var<workgroup> ups_bvh_tile_extent: array<atomic<u32>, UPS_BVH_EXTENT_WORDS>;
var<workgroup> ups_bvh_nearest_of_groups: array<atomic<u32>, UPS_BVH_GROUPS>;
var<workgroup> ups_bvh_codes: array<vec3u, UPS_THREADS>;

fn ups_bvh_centre(box: UpsBvhBox) -> vec3f {
    return 0.5 * box.lower + 0.5 * box.upper;
}

// Returns unsigned integers that order as the floats do.
fn ups_bvh_ordered(point: vec3f) -> vec3u {
    let bits = bitcast<vec3u>(point);
    return select(~bits, bits | vec3(0x80000000u), bits < vec3(0x80000000u));
}

fn ups_bvh_unordered(words: vec3u) -> vec3f {
    return bitcast<vec3f>(select(words & vec3(0x7fffffffu), ~words, words < vec3(0x80000000u)));
}

// Returns the grid for an extent, if a good part of the primitives lies within `near` of the anchor. The cubes usually
// span the extent. But if that part is a mere speck in it, as when some particles are parked at the greatest float,
// they are made to fit the speck.
fn ups_bvh_grid_between(lowest: vec3f, highest: vec3f, anchor: vec3f, near: f32) -> UpsBvhGrid {
    let halves = 0.5 * highest - 0.5 * lowest;
    let half = max(max(halves.x, halves.y), max(halves.z, 1e-28));
    if near < 0x1p-16f * half {
        let reach = max(0x1p8f * near, 1e-28);
        return UpsBvhGrid(anchor, 0x1p28f / reach, vec3(0x20000000), bitcast<u32>(reach));
    }
    let cells_per_unit = 0.499 * f32(UPS_BVH_LAST_CELL) / half;
    return UpsBvhGrid(anchor, cells_per_unit, vec3i((anchor - lowest) * cells_per_unit), UPS_BVH_GREATEST);
}

// Returns a distance from the anchor within which each group of the sample has a centre. A few centres that lie very
// near or very far do not sway it, and those at the anchor itself do not count. All threads must call this.
fn ups_bvh_near_distance(thread: u32, box: UpsBvhBox, anchor: vec3f) -> f32 {
    let offset = abs(ups_bvh_centre(box) - anchor);
    let distance = bitcast<u32>(max(max(offset.x, offset.y), offset.z));
    if box.is_valid & (distance != 0u) {
        atomicMin(&ups_bvh_nearest_of_groups[thread % UPS_BVH_GROUPS], distance);
    }
    workgroupBarrier();
    var near = 0u;
    for (var group = 0u; group < UPS_BVH_GROUPS; group++) { // unroll
        near = max(near, atomicLoad(&ups_bvh_nearest_of_groups[group]));
    }
    return bitcast<f32>(near);
}

// Interleaves the low ten bits of three numbers.
fn ups_bvh_interleave(cell: vec3u) -> u32 {
    var bits = cell & vec3(0x3ffu);
    bits = (bits * 0x10001u) & vec3(0xff0000ffu);
    bits = (bits * 0x101u) & vec3(0x0f00f00fu);
    bits = (bits * 0x11u) & vec3(0xc30c30c3u);
    bits = (bits * 0x5u) & vec3(0x49249249u);
    return 4u * bits.x + 2u * bits.y + bits.z;
}

// Returns the Morton code of a box's centre, as three words of 30 bits with the highest first.
fn ups_bvh_code(grid: UpsBvhGrid, box: UpsBvhBox) -> vec3u {
    let offset = ups_bvh_centre(box) - grid.anchor;
    let distance = bitcast<vec3u>(abs(offset));
    let within = min(distance, vec3(grid.reach));
    let cells = vec3i(bitcast<vec3f>(within) * grid.cells_per_unit) + vec3i((distance - within) >> vec3(3u));
    let signed = grid.anchor_cell + select(cells, -cells, offset < vec3(0.0));
    let cell = min(vec3u(max(signed, vec3(0))), vec3(UPS_BVH_LAST_CELL));
    return vec3(ups_bvh_interleave(cell >> vec3(20u)), ups_bvh_interleave(cell >> vec3(10u)), ups_bvh_interleave(cell));
}

fn ups_bvh_is_before(a: vec3u, b: vec3u) -> bool {
    return (a.x < b.x) | ((a.x == b.x) & ((a.y < b.y) | ((a.y == b.y) & (a.z < b.z))));
}

// Returns how far the code `later` lies past `earlier`.
fn ups_bvh_gap(earlier: vec3u, later: vec3u) -> f32 {
    let words = vec3f(vec3i(later) - vec3i(earlier));
    return max((words.x * 0x1p30f + words.y) * 0x1p30f + words.z, 0.0);
}

// Returns a logarithm of a gap, as a number below 2^22: a float's exponent and the top 15 bits of its fraction.
fn ups_bvh_log(gap: f32) -> u32 {
    return (bitcast<u32>(gap + 1.0) - 0x3f800000u) >> 8u;
}

// Returns a number below 2^24 that rises as `code` goes from one splitter to the next. Half of its range is linear. The
// rest is logarithmic in the distance to each splitter, because a bucket that spans empty space has its primitives at
// its two ends.
fn ups_bvh_place_between(first: vec3u, code: vec3u, last: vec3u) -> u32 {
    let before = ups_bvh_gap(first, code);
    let after = ups_bvh_gap(code, last);
    let linear = u32(0x1p23f * before / (ups_bvh_gap(first, last) + 1.0));
    return min(linear + ups_bvh_log(before) + 0x400000u - ups_bvh_log(after), 0xfffffeu);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_bvh_find_extent(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread < UPS_BVH_EXTENT_WORDS {
        atomicStore(&ups_bvh_tile_extent[thread], 0u);
    }
    workgroupBarrier();

    var highest = vec3(0u);
    var lowest = vec3(~0u);
    var valid = 0u;
    let count = ups_count();
    for (var at = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread; at < count; at += ups_params.threads) {
        let box = ups_bvh_box_of(at);
        if box.is_valid {
            let centre = ups_bvh_ordered(ups_bvh_centre(box));
            highest = max(highest, centre);
            lowest = min(lowest, centre);
            valid++;
        }
    }
    for (var axis = 0u; axis < 3u; axis++) { // unroll
        atomicMax(&ups_bvh_tile_extent[axis], highest[axis]);
        atomicMax(&ups_bvh_tile_extent[3u + axis], ~lowest[axis]);
    }
    atomicAdd(&ups_bvh_tile_extent[6], valid);
    workgroupBarrier();

    if thread < 6u {
        atomicMax(&ups_extent[thread], atomicLoad(&ups_bvh_tile_extent[thread]));
    } else if thread == 6u {
        atomicAdd(&ups_extent[6], atomicLoad(&ups_bvh_tile_extent[6]));
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_bvh_find_splitters(@builtin(local_invocation_index) thread: u32) {
    // 1. Take the extent, which leaves zeros for the plan's next run. The sample's places are jittered, so that
    //    primitives whose kinds take turns are all seen.
    let count = ups_count();
    let stride = count / UPS_THREADS;
    let jitter = ((thread * 0x9e3779b9u) >> 8u) % max(stride, 1u);
    let box = ups_bvh_box_of(thread * stride + thread * (count % UPS_THREADS) / UPS_THREADS + jitter);
    if thread < UPS_BVH_GROUPS {
        atomicStore(&ups_bvh_nearest_of_groups[thread], UPS_BVH_GREATEST);
    }
    if thread < UPS_BVH_EXTENT_WORDS {
        atomicStore(&ups_bvh_tile_extent[thread], atomicExchange(&ups_extent[thread], 0u));
    }
    workgroupBarrier();
    var ends: array<vec3u, 2>;
    for (var axis = 0u; axis < 3u; axis++) { // unroll
        ends[0][axis] = ~atomicLoad(&ups_bvh_tile_extent[3u + axis]);
        ends[1][axis] = atomicLoad(&ups_bvh_tile_extent[axis]);
    }
    let lowest = ups_bvh_unordered(ends[0]);
    let highest = ups_bvh_unordered(ends[1]);
    // The anchor is the place in the extent that is nearest to the origin, so subtracting it loses no precision.
    let anchor = min(max(vec3(0.0), lowest), highest);
    let grid = ups_bvh_grid_between(lowest, highest, anchor, ups_bvh_near_distance(thread, box, anchor));

    // 2. Sort the sample, by having each code count those that come before it.
    let code = select(vec3(UPS_BVH_LAST_CELL), ups_bvh_code(grid, box), box.is_valid);
    ups_bvh_codes[thread] = code;
    workgroupBarrier();
    var rank = 0u;
    for (var other = 0u; other < UPS_THREADS; other++) {
        // Adding one to the last word breaks a tie in favour of the earlier thread.
        rank += u32(ups_bvh_is_before(ups_bvh_codes[other], code + vec3(0u, 0u, u32(other < thread))));
    }
    // The first bucket starts where the curve does.
    ups_curve[rank] = select(vec4(code, 0u), vec4(0u), rank == 0u);

    if thread == 0u {
        ups_curve[UPS_THREADS] = bitcast<vec4u>(vec4(grid.anchor, grid.cells_per_unit));
        ups_curve[UPS_THREADS + 1u] = vec4(vec3u(grid.anchor_cell), grid.reach);
        let valid = atomicLoad(&ups_bvh_tile_extent[6]);
        if ups_params.valid_at != UPS_NONE {
            ups_valid[ups_params.valid_at] = valid;
        }
        if ups_params.left_out_at != UPS_NONE {
            ups_left_out[ups_params.left_out_at] = count - valid;
        }
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_bvh_write_keys(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    ups_bvh_codes[thread] = ups_curve[thread].xyz;
    let placed = bitcast<vec4f>(ups_curve[UPS_THREADS]);
    let cells = ups_curve[UPS_THREADS + 1u];
    let grid = UpsBvhGrid(placed.xyz, placed.w, vec3i(cells.xyz), cells.w);
    workgroupBarrier();

    let count = ups_count();
    for (var at = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread; at < count; at += ups_params.threads) {
        let box = ups_bvh_box_of(at);
        let code = ups_bvh_code(grid, box);
        var bucket = 0u;
        for (var step = 0u; step < 8u; step++) { // unroll
            let next = bucket + (128u >> step);
            bucket = select(next, bucket, ups_bvh_is_before(code, ups_bvh_codes[next]));
        }
        let last = select(ups_bvh_codes[(bucket + 1u) % UPS_THREADS], vec3(UPS_BVH_LAST_CELL), bucket == 255u);
        let key = (bucket << 24u) | ups_bvh_place_between(ups_bvh_codes[bucket], code, last);
        ups_keys[ups_params.keys_at + at] = select(~0u, key, box.is_valid);
    }
}
