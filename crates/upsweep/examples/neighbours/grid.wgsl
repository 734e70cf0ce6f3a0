// The grid of cells, which the transform and the kernel share. `simulation.rs` declares AXIS_BITS in front of this
// file.

// The number of cells along each axis.
const SIDE = 1 << AXIS_BITS;

// Returns a cell's index. Cells that are adjacent along x have consecutive indices.
fn cell_index(cell: vec3i) -> u32 {
    return u32((cell.z * SIDE + cell.y) * SIDE + cell.x);
}
