// The reduction `add`.

#import core/arithmetic/*

const UPS_IDENTITY = UPS_ZERO;

fn ups_reduce(cell: vec2u, update: vec2u) -> vec2u {
    return ups_add(cell, update);
}
