// The mean of an f32 or an f64, whose cell holds its sum.

#import core/arithmetic/float
#import core/target/*

fn ups_average(cell: u32, terms: u32) -> vec2u {
    return ups_divide(ups_load_cell(cell), terms);
}
