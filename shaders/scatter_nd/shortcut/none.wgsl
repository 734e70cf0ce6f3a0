// For a reduction that has no faster way through a batch. See f32_sum.wgsl.

fn ups_clear_notes() {}

fn ups_note_about(update: vec2u) -> u32 {
    return 0u;
}

fn ups_post_notes(slot: u32, notes: u32) {}

fn ups_shortcut(slot: u32, steps: u32, value: ptr<function, vec2u>) -> bool {
    return false;
}
