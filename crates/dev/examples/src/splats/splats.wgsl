// In the scene and in the view alike, x points right, y down and z ahead.

// Splats are kept a little past the picture's edge, because they reach into it.
const MARGIN = 1.2;
// A splat is drawn out to this many standard deviations.
const REACH = 3.0;
// Variance added in square pixels, so that no splat falls between pixels.
const BLUR = 0.3;

struct Camera { eye: vec3f, yaw: f32, focal: f32, near: f32, side: f32 }
struct Splat { position: array<f32, 3>, scale: array<f32, 3>, colour: u32, rotation: u32 }
struct Entry { depth: f32, splat: u32 }

@group(0) @binding(0) var<storage> camera: Camera;
@group(0) @binding(1) var<storage> splats: array<Splat>;
@group(0) @binding(2) var<storage, read_write> entries: array<Entry>;
@group(0) @binding(3) var<storage> visible: array<Entry>;

fn view_direction(v: vec3f) -> vec3f {
    let turn = vec2f(cos(camera.yaw), sin(camera.yaw));
    return vec3f(turn.x * v.x - turn.y * v.z, v.y, turn.y * v.x + turn.x * v.z);
}

fn view_position(splat: Splat) -> vec3f {
    return view_direction(vec3f(splat.position[0], splat.position[1], splat.position[2]) - camera.eye);
}

// A splat that is out of view gets a depth of zero.
@compute @workgroup_size(256)
fn cull(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&splats) {
        let at = view_position(splats[id.x]);
        let is_in_view = at.z > camera.near && all(abs(at.xy) * camera.focal < vec2f(MARGIN * at.z));
        entries[id.x] = Entry(select(0.0, at.z, is_in_view), id.x);
    }
}

// The covariance xx, xy and yy of a splat on the picture, which spans -1 to 1.
fn covariance(splat: Splat, at: vec3f) -> vec3f {
    let quaternion = normalize(unpack4x8unorm(splat.rotation) * 255.0 - 128.0);
    let blur = BLUR * 4.0 / (camera.side * camera.side);
    var sum = vec3f(blur, 0.0, blur);
    for (var i = 0; i < 3; i++) {
        var axis = vec3f();
        axis[i] = splat.scale[i];
        axis += 2.0 * cross(quaternion.yzw, cross(quaternion.yzw, axis) + quaternion.x * axis);
        axis = view_direction(axis);
        let projected = camera.focal * (axis.xy - at.xy * axis.z / at.z) / at.z;
        sum += projected.xxy * projected.xyy;
    }
    return sum;
}

struct Varying {
    @builtin(position) clip: vec4f,
    @location(0) deviations: vec2f,
    @location(1) colour: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) rank: u32) -> Varying {
    const CORNERS = array(vec2f(-1, -1), vec2f(1, -1), vec2f(-1, 1), vec2f(-1, 1), vec2f(1, -1), vec2f(1, 1));
    let splat = splats[visible[rank].splat];
    let at = view_position(splat);
    // The covariance's Cholesky factor turns a unit circle into the splat's ellipse.
    let spread = covariance(splat, at);
    let first = spread.xy / sqrt(spread.x);
    let second = vec2f(0.0, sqrt(max(spread.z - first.y * first.y, 0.0)));
    let deviations = REACH * CORNERS[corner];
    let position = camera.focal * at.xy / at.z + mat2x2f(first, second) * deviations;
    return Varying(vec4f(position.x, -position.y, 0.0, 1.0), deviations, unpack4x8unorm(splat.colour));
}

@fragment
fn fragment(in: Varying) -> @location(0) vec4f {
    let squared = dot(in.deviations, in.deviations);
    let alpha = select(0.0, in.colour.a * exp(-0.5 * squared), squared < REACH * REACH);
    return vec4f(in.colour.rgb * alpha, alpha);
}
