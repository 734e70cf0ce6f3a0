// Adds an f32 to its cell by float atomics.

#import core/arithmetic/float

@group(0) @binding(5) var<storage, read_write> ups_target: array<atomic<f32>>;

fn ups_swap(at: u32, value: vec2u) -> vec2u {
    return vec2u(bitcast<u32>(atomicExchange(&ups_target[at], bitcast<f32>(value.x))), 0u);
}

// Atomic adds flush subnormals, and float atomics have no compare-exchange. So for a tiny update a
// thread takes the cell's value out, adds in software and swaps the sum back in. Whatever others
// have left there meanwhile is its next update: no term is ever lost.
fn ups_apply(cell: u32, update: u32) {
    let at = ups_params.target_at + cell;
    var term = vec2u(update, 0u);
    if ups_field(term) < UPS_HIDES_SUBNORMALS {
        // Zeros are common, and change no cell but -0. With a plain 0, LLVM 23 would compare floats, and so
        // skip subnormals too.
        if (update << 1u) == ups_params.zero && bitcast<u32>(atomicLoad(&ups_target[at])) != UPS_ZERO.x {
            return;
        }
        while term.x != UPS_ZERO.x && ups_field(term) < UPS_HIDES_SUBNORMALS {
            term = ups_swap(at, ups_add(ups_swap(at, UPS_ZERO), term));
        }
        if term.x == UPS_ZERO.x {
            return;
        }
    }
    atomicAdd(&ups_target[at], bitcast<f32>(term.x));
}
