// The camera, which both the culling and the drawing use. In both world space and view space, x points right, y points
// down and z points ahead.

// These structs mirror the Rust structs with the same names, which describe their fields.
struct Camera { eye: vec3f, yaw: f32, focal: f32, near: f32, side: f32 }
struct Entry { depth: f32, splat: u32 }

// Rotates a direction from world space into the view space of a camera.
fn view_direction(it: Camera, v: vec3f) -> vec3f {
    let turn = vec2f(cos(it.yaw), sin(it.yaw));
    return vec3f(turn.x * v.x - turn.y * v.z, v.y, turn.y * v.x + turn.x * v.z);
}
