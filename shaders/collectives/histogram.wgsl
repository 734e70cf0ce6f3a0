// The WGSL of `Collectives::histogram` in the crate upsweep-workgroup, whose documentation describes the public
// functions. They add barriers and range checks to workgroup/histogram.wgsl.

#needs $BINS                 // The number of bins.
#needs $ITEMS                // The number of values in each thread.
#needs $clear, $add, $count  // The public names of the functions.
#import workgroup/histogram as $bins

fn $clear() {
    workgroupBarrier();
    $bins_clear();
    workgroupBarrier();
}

fn $add(values: array<u32, $ITEMS>) {
    workgroupBarrier();
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        if values[i] < $BINS {
            $bins_add(values[i]);
        }
    }
    workgroupBarrier();
}

fn $count(bin: u32) -> u32 {
    return select(0u, $bins_count(bin % $BINS), bin < $BINS);
}
