// Reads the caller's triangles, boxes or points where they lie: in records of any stride, and perhaps through indices.
// A triangle takes three records, and a box or a point one. `SourceParams` in crates/bvh/src/primitives.rs describes
// the parameters. All three kinds share one kernel, since the branches on those are uniform and cost next to nothing.

#import core/words
#import bvh/coordinates

@group(0) @binding(2) var<storage, read> ups_records: array<u32>;
@group(0) @binding(3) var<storage, read> ups_record_indices: array<u32>;

// The bits of three corners: a triangle's vertices, or a box's lower, upper and lower corner, or a point three times.
struct UpsBvhCorners {
    a: vec3u,
    b: vec3u,
    c: vec3u,
}

struct UpsBvhBox {
    lower: vec3f,
    upper: vec3f,
    // Whether the primitive exists, is finite and, if it is a box, is not inverted.
    is_valid: bool,
}

fn ups_bvh_records_of(elements: vec3u) -> vec3u {
    if ups_params.record_indices_at == UPS_NONE {
        return elements;
    }
    let is_short = ups_params.has_u16_indices;
    let at = ups_params.record_indices_at + (elements >> vec3(is_short));
    let words = vec3(ups_record_indices[at.x], ups_record_indices[at.y], ups_record_indices[at.z]);
    return (words >> (16u * (elements & vec3(is_short)))) & vec3(~0u >> (16u * is_short));
}

fn ups_bvh_corner_at(at: u32) -> vec3u {
    return vec3(ups_records[at], ups_records[at + 1u], ups_records[at + 2u]);
}

// Returns a primitive's corners, which are NaN if it or one of its indices is out of range.
fn ups_bvh_corners(primitive: u32) -> UpsBvhCorners {
    var corners = UpsBvhCorners(vec3(~0u), vec3(~0u), vec3(~0u));
    if primitive < ups_params.primitive_capacity {
        let of_triangle = 3u * primitive + vec3(0u, 1u, 2u);
        let records = ups_bvh_records_of(select(vec3(primitive), of_triangle, ups_params.has_triangles != 0u));
        if all(records < vec3(ups_params.record_count)) {
            let at = ups_params.records_at + ups_params.first_word + records * ups_params.record_words;
            corners = UpsBvhCorners(
                ups_bvh_corner_at(at.x),
                ups_bvh_corner_at(at.y + ups_params.upper_word),
                ups_bvh_corner_at(at.z),
            );
        }
    }
    return corners;
}

fn ups_bvh_box_of(primitive: u32) -> UpsBvhBox {
    let corners = ups_bvh_corners(primitive);
    let a = ups_bvh_flushed(corners.a);
    let b = ups_bvh_flushed(corners.b);
    let c = ups_bvh_flushed(corners.c);
    let is_finite = ups_bvh_are_finite(corners.a) & ups_bvh_are_finite(corners.b) & ups_bvh_are_finite(corners.c);
    let is_inverted = (ups_params.has_triangles == 0u) & any(a > b);
    return UpsBvhBox(min(min(a, b), c), max(max(a, b), c), is_finite & !is_inverted);
}
