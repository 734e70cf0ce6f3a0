// Adds a 32-bit integer to its cell.

#import core/target/atomic

fn ups_apply(cell: u32, update: u32) {
    atomicAdd(&ups_target[ups_params.target_at + cell], update);
}
