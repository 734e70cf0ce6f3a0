// The local sort of the caller's segments, whose lengths only the GPU knows. `batch.wgsl` has the algorithm.
//
// 1. Each thread reads the bounds of one segment, and works out how many threads the segment's team needs.
// 2. A scan lines up the teams one after another.
// 3. The workgroup sorts as many whole teams at a time as it has threads for, until none is left.
//
// A first dispatch takes the segments in the caller's order, which keeps neighbours in memory together. It sorts only
// the *tiny* ones, of at most `tiny_length` elements, because a workgroup that met many longer ones would hold up the
// whole device. It lists the others of at most `short_length`, and a second dispatch deals those out to its workgroups.

#import core/bounds
#import radix_sort/local/batch
#import core/search as ups_owner: Probe = u32, is_before = ups_has_team_ended
#import workgroup/broadcast as ups_next_batch: WORDS = 1u
#import workgroup/sums as ups_teams: WORDS = 1u, THREADS = UPS_THREADS
#import workgroup/vote as ups_largest_team: word = ups_largest_team

// The number of listed segments, followed by their indices. Their order does not affect the result.
@group(0) @binding(11) var<storage, read_write> ups_listed: array<atomic<u32>>;

// Between batches the workgroup memory holds a table with three words for each thread's segment.
const UPS_STAGE_WORDS = max(UPS_TILE * UPS_KEY_WORDS, 3u * UPS_THREADS);

var<workgroup> ups_largest_team: atomic<u32>;

fn ups_stored_slot(i: u32) -> u32 {
    return ups_striped(i);
}

// Step 1 of the first dispatch. It returns an empty span if this thread has no segment to sort.
fn ups_tiny_segment(workgroup_index: u32) -> UpsSpan {
    let index = workgroup_index * ups_params.segments_each + ups_thread;
    if ups_thread >= ups_params.segments_each || index >= ups_params.segments {
        return UpsSpan();
    }
    let segment = ups_segment(index, ups_count());
    if segment.len > ups_params.tiny_length && segment.len <= ups_params.short_length {
        // The list has room for any disjoint segments. Overlapping ones may ask for more, and are then left unsorted.
        let at = atomicAdd(&ups_listed[0], 1u);
        if at < ups_params.list_capacity {
            atomicStore(&ups_listed[1u + at], index);
        }
    }
    // A segment of one element is in order already, so it matters only if it has to be copied to an output.
    let is_taken = segment.len >= 2u - ups_params.always_moves && segment.len <= ups_params.tiny_length;
    return UpsSpan(segment.first, select(0u, segment.len, is_taken));
}

// Step 1 of the second dispatch.
fn ups_listed_segment(workgroup_index: u32) -> UpsSpan {
    let at = ups_thread * ups_params.list_workgroups + workgroup_index;
    if at >= min(atomicLoad(&ups_listed[0]), ups_params.list_capacity) {
        return UpsSpan();
    }
    let index = min(atomicLoad(&ups_listed[1u + at]), ups_params.segments - 1u);
    return ups_part(ups_segment(index, ups_count()), 0u, UPS_TILE);
}

fn ups_has_team_ended(owner: u32, place: u32) -> bool {
    return ups_memory_get(owner) <= place;
}

// The part of a batch that one thread works on.
struct UpsAssignment {
    team: UpsRowTeam,
    segment: UpsSpan,
}

// Forms the batch of step 3 that starts at `first_place`. The team of this thread's `own` segment ends at the place
// `own_end`. The last thread puts the next batch's place in `ups_next_batch`, or UPS_NONE if there is none.
fn ups_form_batch(own: UpsSpan, own_end: u32, first_place: u32) -> UpsAssignment {
    workgroupBarrier();
    ups_memory_put(ups_thread, own_end);
    ups_memory_put(UPS_THREADS + ups_thread, own.first);
    ups_memory_put(2u * UPS_THREADS + ups_thread, own.len);
    workgroupBarrier();
    let place = first_place + ups_thread;
    let owner = ups_owner_search(0u, UPS_THREADS - 1u, place);
    let end = ups_memory_get(owner);
    let segment = UpsSpan(ups_memory_get(UPS_THREADS + owner), ups_memory_get(2u * UPS_THREADS + owner));
    let threads = ups_div_ceil(segment.len, UPS_ITEMS);
    let fits = end <= first_place + UPS_THREADS;
    // The last thread sees which team is the first not to fit, and its own segment's team is the last of all.
    if ups_thread == UPS_THREADS - 1u {
        let next = select(end - threads, end, fits);
        ups_next_batch_put(0u, select(next, UPS_NONE, next == own_end));
    }
    if fits && place < end {
        return UpsAssignment(UpsRowTeam(end - threads - first_place, threads), segment);
    }
    return UpsAssignment(UpsRowTeam(ups_thread, 1u), UpsSpan());
}

@compute @workgroup_size(UPS_THREADS)
fn ups_sort_segments(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let is_first_dispatch = ups_params.list_workgroups == 0u;
    var own: UpsSpan;
    if is_first_dispatch {
        own = ups_tiny_segment(ups_params.first_workgroup + group.x);
    } else {
        own = ups_listed_segment(ups_params.first_workgroup + group.x);
    }
    // Starting from 1 spares the commonest tiny segments their atomic.
    if ups_is_leader {
        atomicStore(&ups_largest_team, u32(is_first_dispatch));
    }
    workgroupBarrier();
    let own_threads = ups_div_ceil(own.len, UPS_ITEMS);
    if own_threads > u32(is_first_dispatch) {
        atomicMax(&ups_largest_team, own_threads);
    }
    let largest_team = ups_largest_team_outcome();
    if largest_team == 0u {
        return;
    }

    // Step 2. A *place* is a position in the line of all the teams' threads.
    var own_end = 0u;
    if largest_team > 1u {
        own_end = ups_teams_word_before(own_threads) + own_threads;
    }

    // Step 3. Every batch takes at least one team, so the loop ends.
    var next_place = 0u;
    while next_place != UPS_NONE {
        // If no segment needs more than one thread, each thread simply sorts its own.
        var assigned = UpsAssignment(UpsRowTeam(ups_thread, 1u), own);
        if largest_team > 1u {
            assigned = ups_form_batch(own, own_end, next_place);
            next_place = ups_next_batch_get()[0];
        } else {
            next_place = UPS_NONE;
        }
        ups_find_striped_indices(assigned.team, assigned.segment);
        ups_sort_batch(assigned.team, largest_team);
    }
}
