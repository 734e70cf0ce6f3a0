// What ships: tiles are late only when the device makes them so. See forced.wgsl.

const UPS_IS_STRESSED = false;

fn ups_is_stalled(tile: u32) -> bool {
    return false;
}

fn ups_note_fallback() {}
