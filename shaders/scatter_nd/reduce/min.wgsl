// The reduction `min`.

#import core/arithmetic/*

const UPS_IDENTITY = UPS_GREATEST;

fn ups_reduce(cell: vec2u, update: vec2u) -> vec2u {
    return ups_extreme(cell, update, false);
}
