// Draws the mesh with flat shading. The camera is fixed and orthographic, z points up, and the light is beside the
// camera. The volume's diagonal spans the picture.

// The columns are the camera's right, up and forward directions.
const VIEW = mat3x3f(0.94, -0.342, 0.0, 0.088, 0.243, 0.966, 0.33, 0.908, -0.259);
// The direction towards the light, in view space.
const LIGHT = vec3f(-0.37, 0.46, -0.81);
const IVORY = vec3f(0.93, 0.78, 0.6);

// The number of voxels along each axis.
@group(0) @binding(0) var<storage> size: vec3u;
@group(0) @binding(1) var<storage> vertices: array<array<f32, 3>>;

struct Varying { @builtin(position) clip: vec4f, @location(0) view: vec3f }

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varying {
    // The draw's vertex count exceeds the buffer's length when the mesh did not fit.
    let position = vertices[min(index, arrayLength(&vertices) - 1u)];
    let centre = vec3f(size - 1u) / 2.0;
    let view = (vec3f(position[0], position[1], position[2]) - centre) * VIEW / length(centre);
    return Varying(vec4f(view.xy, 0.5 + view.z / 2.0, 1.0), view);
}

@fragment
fn fragment(in: Varying) -> @location(0) vec4f {
    // The screen-space derivatives of the position lie in the triangle's plane, so they give its normal.
    let normal = normalize(cross(dpdx(in.view), dpdy(in.view)));
    let nearness = 0.9 - 0.4 * in.view.z;
    return vec4f(IVORY * nearness * (0.25 + 0.75 * abs(dot(normal, LIGHT))), 1.0);
}
