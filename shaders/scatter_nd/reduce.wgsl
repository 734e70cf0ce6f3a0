// The reduction of a scatter: how an update changes the value in a cell.
//
// Values of every type are passed as a vec2u of their bits. The arithmetic for the element type comes from
// core/arithmetic. A mean uses `add`, and is divided afterwards by mean.wgsl.

#choice scatter_reduce: none, add, mul, min, max

#if scatter_reduce != none
    #import core/arithmetic/*
#endif

// Reducing the identity with an update gives that update. The reduction `none` keeps only the update, so any value
// will do for it.
#if scatter_reduce == none
const UPS_IDENTITY = vec2u();
#elif scatter_reduce == add
const UPS_IDENTITY = UPS_ZERO;
#elif scatter_reduce == mul
const UPS_IDENTITY = UPS_ONE;
#elif scatter_reduce == min
const UPS_IDENTITY = UPS_GREATEST;
#elif scatter_reduce == max
const UPS_IDENTITY = UPS_LEAST;
#endif

// Returns the new value of a cell that holds `cell` and receives `update`.
fn ups_reduce(cell: vec2u, update: vec2u) -> vec2u {
    #if scatter_reduce == none
        return update;
    #elif scatter_reduce == add
        return ups_add(cell, update);
    #elif scatter_reduce == mul
        return ups_mul(cell, update);
    #elif scatter_reduce == min
        return ups_extreme(cell, update, false);
    #elif scatter_reduce == max
        return ups_extreme(cell, update, true);
    #endif
}
