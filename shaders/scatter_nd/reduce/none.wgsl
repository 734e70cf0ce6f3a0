// The reduction `none`. Any value is its identity from the left, which is the side that matters.

const UPS_IDENTITY = vec2u();

fn ups_reduce(cell: vec2u, update: vec2u) -> vec2u {
    return update;
}
