// Ambient occlusion. Each run traces one path for each pixel: from the camera to a surface, and from there in a random
// direction. The path carries light if that second ray hits nothing. `Walks` adds `scene_closest` and `scene_any`.

struct Camera {
    eye: vec3f,
    // The distance from the eye to the picture, in half the picture's height.
    focal: f32,
    right: vec4f,
    up: vec4f,
    size: vec2u,
}

struct Sum {
    light: f32,
    paths: f32,
}

@group(0) @binding(0) var<storage> camera: Camera;
@group(0) @binding(1) var<storage> nodes: array<UpsBvhNode>;
@group(0) @binding(2) var<storage> vertices: array<array<f32, 3>>;
@group(0) @binding(3) var<storage> indices: array<u32>;
@group(0) @binding(4) var<storage, read_write> sums: array<Sum>;

// The scene is scaled to a size of about 1, so these distances can be constants. The second ray starts this far above
// the surface, so that rounding does not make it hit its own triangle, and ignores what lies beyond its reach.
const LIFT = 2e-5;
const REACH = 1.0;

var<private> random_state: u32;

// Returns a number from 0 to 1, from the PCG generator.
fn random() -> f32 {
    random_state = random_state * 747796405u + 2891336453u;
    let word = ((random_state >> ((random_state >> 28u) + 4u)) ^ random_state) * 277803737u;
    return f32(((word >> 22u) ^ word) >> 8u) / 0x1p24f;
}

fn corner(triangle: u32, which: u32) -> vec3f {
    let vertex = vertices[indices[3u * triangle + which]];
    return vec3(vertex[0], vertex[1], vertex[2]);
}

fn hit_triangle(triangle: u32, ray: UpsBvhRay) -> f32 {
    return ups_bvh_ray_triangle(ray, corner(triangle, 0u), corner(triangle, 1u), corner(triangle, 2u)).distance;
}

// Returns a direction on the side of `normal`, whose probability follows the cosine of the angle between them.
fn scattered(normal: vec3f) -> vec3f {
    let z = 2.0 * random() - 1.0;
    let angle = 6.2831853 * random();
    return normalize(1.001 * normal + vec3(sqrt(1.0 - z * z) * vec2(cos(angle), sin(angle)), z));
}

fn light_along(ray: UpsBvhRay) -> f32 {
    let hit = scene_closest(ray);
    if hit.primitive == UPS_BVH_NONE {
        return 1.0;
    }
    let a = corner(hit.primitive, 0u);
    let either_normal = normalize(cross(corner(hit.primitive, 1u) - a, corner(hit.primitive, 2u) - a));
    let normal = faceForward(either_normal, ray.direction, either_normal);
    let surface = ray.origin + hit.distance * ray.direction + LIFT * normal;
    return f32(scene_any(UpsBvhRay(surface, 0.0, scattered(normal), REACH)).primitive == UPS_BVH_NONE);
}

@compute @workgroup_size(64)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.x;
    if pixel >= camera.size.x * camera.size.y {
        return;
    }
    let sum = sums[pixel];
    random_state = pixel * 0x9e3779b9u + u32(sum.paths) * 0x85ebca6bu;
    let place = vec2f(vec2(pixel % camera.size.x, pixel / camera.size.x)) + vec2(random(), random());
    let offset = (2.0 * place - vec2f(camera.size)) / f32(camera.size.y);
    let forward = cross(camera.up.xyz, camera.right.xyz);
    let direction = camera.focal * forward + offset.x * camera.right.xyz - offset.y * camera.up.xyz;
    sums[pixel] = Sum(sum.light + light_along(UpsBvhRay(camera.eye, 0.0, direction, 100.0)), sum.paths + 1.0);
}
