//! The options of the operations that build, refit and query a BVH.

use super::*;

options! {
    group Strided {
        /// The size in bytes of each record, if the coordinates are one field among others. For `vec3f` or `vec4f` it
        /// is 16. The default is the size of an array's `{ bytes }`, or else that of the coordinates.
        stride: Option<u32>,
        /// The byte of each record at which its coordinates start. The default is 0.
        fieldOffset: Option<u32>,
    };

    /// Triangles, boxes or points of `f32` coordinates, as they lie in your buffers. Give one of `vertices`, `boxes`
    /// and `points`. A primitive is left out if a coordinate is not finite, an index is out of range, or a box is
    /// inverted.
    object Primitives(strided: Strided) {
        /// The vertices of triangles. A triangle is three consecutive vertices, or three consecutive `indices`.
        vertices: Option<Operand>,
        /// Boxes of 24 bytes: the lower corner, and then the upper one.
        boxes: Option<Operand>,
        /// Points of 12 bytes.
        points: Option<Operand>,
        /// Says that a box has 32 bytes, with its corners at bytes 0 and 16, as a WGSL struct of two `vec3f` has.
        padded: bool,
        /// An index buffer, through which the vertices, boxes or points are taken.
        indices: Option<Operand>,
        /// The type of the indices. The default is the type of the array, or else `"u32"`.
        indexType: OptionalType<VertexIndexType>,
    } at_most_one(vertices, boxes, points) only_with(padded, boxes) only_with(indexType, indices);

    /// The options of `Upsweep.buildBvh` and `Upsweep.refitBvh`.
    operation BuildBvhOptions {
        /// The triangles, boxes or points.
        primitives: Nested<Primitives>,
        /// The tree: two nodes of 32 bytes for each primitive, and at least two.
        nodes: Operand,
        /// Receives the `u32` number of live primitives that no query will find, because they are left out.
        leftOut: Option<Operand>,
        /// Takes only the first `count` primitives. A build writes no node past its tree's, and a refit hides the
        /// other primitives from queries.
        count: Option<Count>,
    };

    group InTree {
        /// A tree from `buildBvh`.
        nodes: Operand,
    };

    group OnMesh(tree: InTree) {
        /// The triangles of the tree's last build or refit.
        triangles: Nested<Primitives>,
    };

    group FromPoints(strided: Strided) {
        /// The points to search around, of three `f32` each.
        points: Operand,
    };

    /// The options of `Upsweep.closestHits` and `Upsweep.anyHits`.
    operation RayOptions(mesh: OnMesh) {
        /// Eight `f32` for each ray: its origin, the lowest `t`, its direction, and the highest `t`.
        rays: Operand,
        /// Receives four words for each ray: `t` as an `f32`, the triangle as a `u32`, and the `f32` barycentric
        /// weights of its second and third vertex. A miss has an infinite `t`, and the triangle 0xffffffff.
        hits: Operand,
        /// Casts only the first `count` rays. The hits past them are not written.
        count: Option<Count>,
    };

    /// The options of `Upsweep.closestPoints`.
    operation ClosestPointsOptions(mesh: OnMesh, from: FromPoints) {
        /// Receives eight words for each point: the closest point, its distance and its two barycentric weights as
        /// `f32`, the triangle as a `u32`, and a zero. Without one, the distance is infinite and the triangle is
        /// 0xffffffff.
        closest: Operand,
        /// Finds nothing that is further away than this, which is quicker for the points that are.
        maxDistance: Option<f64>,
        /// Takes only the first `count` points. The results past them are not written.
        count: Option<Count>,
    };

    /// The options of `Upsweep.nearest`.
    operation NearestOptions(tree: InTree, from: FromPoints) {
        /// The number of neighbours of each point, from 1 to 256.
        k: u32,
        /// Receives a row of `k` `u32` indices for each point, the nearest first. A row with too few is filled up with
        /// 0xffffffff.
        indices: Operand,
        /// Receives the `f32` distance to each neighbour, or infinity where there is none.
        distances: Option<Operand>,
        /// Finds nothing that is further away than this.
        maxDistance: Option<f64>,
        /// Takes only the first `count` points. The rows past them are not written.
        count: Option<Count>,
    };

    group Listing(tree: InTree) {
        /// Receives a `u32` for each query, and one more: the list of query `q` runs from `offsets[q]` up to
        /// `offsets[q + 1]`. The offsets are not limited to the length of `indices`.
        offsets: Operand,
        /// Receives the lists of `u32` primitives, one after another, as far as they fit.
        indices: Operand,
        /// Receives the length of all the lists as a `u32`. If `indices` is too short, it is still the full length,
        /// which tells how far to grow it. Leave it out only if `indices` is an array with a count.
        total: Option<Operand>,
        /// Receives, for each entry of `indices`, the `u32` query whose list it is in.
        owners: Option<Operand>,
        /// Limits the number that is written to `total` to the length of `indices`, as indirect draw arguments need.
        clamped: bool,
        /// Takes only the first `count` queries. The others get empty lists.
        count: Option<Count>,
    };

    /// The options of `Upsweep.withinRadius`.
    operation WithinRadiusOptions(listing: Listing, from: FromPoints) {
        /// The greatest distance that counts. The distance to a triangle is that to its box.
        radius: f64,
    };

    /// The options of `Upsweep.overlaps`.
    operation OverlapsOptions(listing: Listing) {
        /// The queries. They are usually boxes, but may be the triangles of another mesh, or points.
        regions: Nested<Primitives>,
    };

    /// The options of `Upsweep.overlappingPairs`.
    operation OverlappingPairsOptions(listing: Listing) {
        /// The tree's own primitives. Each one's list has the lower primitives that it overlaps.
        primitives: Nested<Primitives>,
    };

    /// The options of `Upsweep.bvhWalks`.
    object BvhWalksOptions {
        /// The walks that your shader calls.
        walks: Vec<Nested<Walk>>,
    };

    group WalkNames {
        /// The start of the names of the walk's functions, for which `P` stands in the documentation of `kind`.
        prefix: String,
        /// The name of your storage binding of the type `array<UpsBvhNode>`.
        nodes: String,
        /// The name of your function that tests a primitive.
        test: String,
    };
}

tagged! {
    /// A walk of a tree, as WGSL functions for a shader of your own.
    Walk by kind {
        /// `"ray"` defines `P_closest(ray: UpsBvhRay) -> UpsBvhFound` and `P_any`. Your
        /// `test(primitive: u32, ray: UpsBvhRay) -> f32` returns the `t` of a hit, or a negative number for a miss.
        "ray" => Ray(WalkNames),
        /// `"point"` defines `P_closest(point: vec3f, most_squared: f32) -> UpsBvhFound`. Your
        /// `test(primitive: u32, point: vec3f) -> f32` returns the squared distance, or a negative number to go on.
        "point" => Point(WalkNames),
        /// `"overlap"` defines `P_visit(lower: vec3f, upper: vec3f)`. Your `test(primitive: u32) -> bool` handles each
        /// primitive whose box overlaps that one, and returns whether the walk should go on.
        "overlap" => Overlap(WalkNames),
    }
}
