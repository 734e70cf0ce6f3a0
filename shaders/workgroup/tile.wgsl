// The size of a tile, for a kernel whose tiles all have one shape. `Variant::shape` in Rust gives both factors.
// workgroup/thread.wgsl explains tiles and their arrangements.

#needs UPS_ITEMS  // The number of items in each thread.
#import workgroup/thread

const UPS_TILE = UPS_THREADS * UPS_ITEMS;
