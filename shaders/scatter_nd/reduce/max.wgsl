// The reduction `max`.

#import core/arithmetic/*

const UPS_IDENTITY = UPS_LEAST;

fn ups_reduce(cell: vec2u, update: vec2u) -> vec2u {
    return ups_extreme(cell, update, true);
}
