//! Wrong arguments that only a tree's operations can have. The contract tests cover those that all operations share.

use upsweep_bvh::{Error, Primitives, Slice};
use upsweep_testkit::portable;

use crate::bvh;

#[test]
fn a_wrong_argument_is_an_error_that_names_it() {
    let (bvh, any) = (bvh(portable()), Slice::placeholder);
    let build = |primitives, nodes| bvh.build(primitives, any(nodes)).scratch_size();
    let nearest = |points, k| bvh.nearest(any(2), points, k, any(9000));
    let (mesh, points) = (Primitives::triangles(any(9)), any(3).field::<[f32; 3]>(12, 0));
    for (result, message) in [
        (build(mesh, 5), "`nodes`"),
        (build(Primitives::triangles(any(0)), 0), "`nodes`"),
        (build(Primitives::triangles(any(10)), 6), "10 vertices: give three for each triangle"),
        (build(mesh.indexed(any(4)), 6), "4 indices: give three for each triangle"),
        (build(mesh.indexed(any(3)).indexed_u16(any(3)), 6), "two arrays of indices"),
        (build(Primitives::points(any(3).field(16, 8)), 6), "lie at byte 8 of a record of 16"),
        (build(Primitives::points(any(3).field(14, 0)), 6), "multiples of 4"),
        (bvh.refit(mesh, any(1)).scratch_size(), "`nodes`"),
        (
            bvh.closest_hits(any(6), Primitives::points(points), any(1), any(1)).scratch_size(),
            "give triangles",
        ),
        (bvh.closest_hits(any(6), mesh, any(2), any(1)).scratch_size(), "`hits`"),
        (nearest(points, 0).scratch_size(), "`k`"),
        (nearest(points, 257).scratch_size(), "`k`"),
        (nearest(points, 1).max_distance(f32::NAN).scratch_size(), "`max_distance`"),
        (nearest(points.through(any(2)), 1).scratch_size(), "gather the points first"),
        (
            bvh.within_radius(any(2), points, -1.0, any(4), any(9), any(1)).scratch_size(),
            "`radius`",
        ),
        (bvh.overlapping_pairs(any(6), mesh, any(3), any(9), any(1)).scratch_size(), "`offsets`"),
    ] {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let too_many = build(Primitives::points(any((1 << 21) + 1)), 1 << 23);
    assert!(matches!(too_many, Err(Error::Limit { argument: "nodes", .. })), "{too_many:?}");
}
