// The functions of `Collectives::histogram`.

#needs $BINS, $ITEMS, $clear, $add, $count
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
