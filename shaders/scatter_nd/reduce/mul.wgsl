// The reduction `mul`.

#import core/arithmetic/*

const UPS_IDENTITY = UPS_ONE;

fn ups_reduce(cell: vec2u, update: vec2u) -> vec2u {
    return ups_mul(cell, update);
}
