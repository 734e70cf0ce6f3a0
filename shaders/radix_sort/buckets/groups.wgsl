// The bucket routes, and their table of bucket groups.
//
// Plain Onesweep moves the whole input through memory once for each digit. If the keys are spread evenly enough, one
// or two passes can instead sort them into *buckets*, which are ranges of neighbouring keys. Consecutive buckets
// are then joined into *bucket groups* that each fit a tile, and `sort_group.wgsl` finishes each group in workgroup
// memory. A plan holds the dispatches for both ways, the GPU chooses in every run, and the result is the same.
//
//   Route       Buckets                                         Chosen by
//   top digit   the 256 values of the highest varying digit     the histogram's totals, in `top_digit.wgsl`
//   top bits    the 65,536 values of the two highest digits     a sample of the keys, in `sampler.wgsl`
//   CDF         65,536 quantiles of the keys, in `cdf.wgsl`     the same sample
//
// A *cut* is the index at which a bucket group starts. The bucket routes leave Onesweep's later passes idle, so one
// of those dispatches finds the cuts. A pass has no binding to spare, so the table follows the look-back statuses:
//
//   | statuses, UPS_RADIX for each tile | the number of long groups | the cuts |
//
// A *long group* is one that `sort_group.wgsl` leaves to `sort_long_group.wgsl`. By then the passes are over, so the
// list of the long groups overwrites the statuses.

#needs UPS_DIGIT_BITS
#import core/count
#import device/status
#if sort_buckets == sampled
#import radix_sort/buckets/choice
#endif

fn ups_long_groups_at() -> u32 {
    return ups_params.tiles << UPS_DIGIT_BITS;
}

fn ups_cut_at(bucket_group: u32) -> u32 {
    return atomicLoad(&ups_status[ups_long_groups_at() + 1u + bucket_group]);
}

// Setting the first cut also empties the list of long groups.
fn ups_set_cut(bucket_group: u32, cut: u32) {
    atomicStore(&ups_status[ups_long_groups_at() + 1u + bucket_group], cut);
    if bucket_group == 0u {
        atomicStore(&ups_status[ups_long_groups_at()], 0u);
    }
}

// `ups_bucket_groups` returns the number of groups as a uniform value, and `ups_bucket_group` the elements of one.
// A group may be empty.
#if sort_buckets == sampled
fn ups_bucket_groups() -> u32 {
    return ups_choice.bucket_groups;
}

fn ups_bucket_group(index: u32) -> UpsSpan {
    let next = ups_cut_at(min(index + 1u, ups_bucket_groups() - 1u));
    return ups_between(ups_cut_at(index), select(next, UPS_NONE, index + 1u == ups_bucket_groups()), ups_choice.count);
}
#else
fn ups_bucket_groups() -> u32 {
    return 1u << UPS_DIGIT_BITS;
}

fn ups_bucket_group(index: u32) -> UpsSpan {
    return ups_between(ups_cut_at(index), ups_cut_at(index + 1u), ups_count());
}
#endif

fn ups_list_long_group(bucket_group: u32) {
    let nth = atomicAdd(&ups_status[ups_long_groups_at()], 1u);
    atomicStore(&ups_status[min(nth, ups_long_groups_at() - 1u)], bucket_group);
}

fn ups_long_groups() -> u32 {
    return atomicLoad(&ups_status[ups_long_groups_at()]);
}

// Returns the index among all bucket groups of the `nth` long one.
fn ups_long_group(nth: u32) -> u32 {
    return atomicLoad(&ups_status[nth]);
}
