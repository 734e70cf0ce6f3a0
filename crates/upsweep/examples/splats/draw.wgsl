// Draws each visible splat as a quad that is shaded with a 2-D Gaussian. `frame.rs` puts `camera.wgsl` in front of this
// file.

// A splat is drawn out to this many standard deviations.
const REACH = 3.0;
// This variance, in square pixels, is added to every splat, so that a tiny splat cannot fall between pixels.
const BLUR = 0.3;

// This struct mirrors the Rust struct with the same name, which describes its fields.
struct Splat { position: array<f32, 3>, scale: array<f32, 3>, colour: u32, rotation: u32 }

@group(0) @binding(0) var<storage> camera: Camera;
@group(0) @binding(1) var<storage> splats: array<Splat>;
// The entries that are in view, the farthest first.
@group(0) @binding(2) var<storage> visible: array<Entry>;

// Returns the xx, xy and yy of a splat's 2-D covariance on the picture, which spans -1 to 1. `at` is the splat's
// centre in view space. Each of the splat's three axes is scaled, rotated and projected, with the perspective
// linearised at the centre. The covariance is the sum of the projected axes' outer products.
fn covariance(splat: Splat, at: vec3f) -> vec3f {
    let quaternion = normalize(unpack4x8unorm(splat.rotation) * 255.0 - 128.0);
    let blur = BLUR * 4.0 / (camera.side * camera.side);
    var sum = vec3f(blur, 0.0, blur);
    for (var i = 0; i < 3; i++) {
        var axis = vec3f();
        axis[i] = splat.scale[i];
        axis += 2.0 * cross(quaternion.yzw, cross(quaternion.yzw, axis) + quaternion.x * axis);
        axis = view_direction(camera, axis);
        let projected = camera.focal * (axis.xy - at.xy * axis.z / at.z) / at.z;
        sum += projected.xxy * projected.xyy;
    }
    return sum;
}

struct Varying {
    @builtin(position) clip: vec4f,
    // The offset from the splat's centre, in standard deviations.
    @location(0) deviations: vec2f,
    @location(1) colour: vec4f,
}

// Each instance is one splat, drawn as a quad of two triangles. `rank` is its place in the drawing order.
@vertex
fn vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) rank: u32) -> Varying {
    const CORNERS = array(vec2f(-1, -1), vec2f(1, -1), vec2f(-1, 1), vec2f(-1, 1), vec2f(1, -1), vec2f(1, 1));
    let splat = splats[visible[rank].splat];
    let at = view_direction(camera, vec3f(splat.position[0], splat.position[1], splat.position[2]) - camera.eye);
    // The covariance's Cholesky factor turns a unit circle into the splat's ellipse.
    let spread = covariance(splat, at);
    let first = spread.xy / sqrt(spread.x);
    let second = vec2f(0.0, sqrt(max(spread.z - first.y * first.y, 0.0)));
    let deviations = REACH * CORNERS[corner];
    let position = camera.focal * at.xy / at.z + mat2x2f(first, second) * deviations;
    return Varying(vec4f(position.x, -position.y, 0.0, 1.0), deviations, unpack4x8unorm(splat.colour));
}

// Returns the colour with premultiplied alpha.
@fragment
fn fragment(in: Varying) -> @location(0) vec4f {
    let squared = dot(in.deviations, in.deviations);
    let alpha = select(0.0, in.colour.a * exp(-0.5 * squared), squared < REACH * REACH);
    return vec4f(in.colour.rgb * alpha, alpha);
}
