// Sums a column of a batch in hardware, with no check between one addition and the next. Its fetchers
// note whether every term is tame. Tame terms are all multiples of one normal number and far from the
// largest, so no sum of them is subnormal or overflows.

#import core/arithmetic/float
#import scatter_nd/batch

const UPS_WILD = 1u;
const UPS_NOT_MINUS_ZERO = 2u;

// Those two bits for each column.
var<workgroup> ups_notes: atomic<u32>;

fn ups_clear_notes() {
    atomicStore(&ups_notes, 0u);
}

fn ups_note_about(term: vec2u) -> u32 {
    let is_tame = ((term.x << 1u) == ups_params.zero) | ((ups_field(term) >= UPS_HIDES_SUBNORMALS) & (ups_field(term) < 230u));
    return select(UPS_WILD, 0u, is_tame) | select(UPS_NOT_MINUS_ZERO, 0u, term.x == UPS_ZERO.x);
}

fn ups_post_notes(slot: u32, notes: u32) {
    atomicOr(&ups_notes, notes << (2u * slot));
}

// Adds the first `steps` updates to `value`, or else returns false.
fn ups_shortcut(slot: u32, steps: u32, value: ptr<function, vec2u>) -> bool {
    let notes = (atomicAnd(&ups_notes, ~(3u << (2u * slot))) >> (2u * slot)) | ups_note_about(*value);
    if (notes & UPS_WILD) != 0u {
        return false;
    }
    var sum = *value;
    for (var step = 0u; step < steps; step += UPS_STRETCH) {
        for (var i = 0u; i < UPS_STRETCH; i++) { // unroll
            sum = ups_pin(bitcast<f32>(sum.x) + bitcast<f32>(ups_update(step + i, slot).x));
        }
    }
    // Devices need not keep the sign of a zero.
    let zero = select(UPS_ZERO, vec2u(), (notes & UPS_NOT_MINUS_ZERO) != 0u);
    *value = select(sum, zero, (sum.x << 1u) == 0u);
    return true;
}
