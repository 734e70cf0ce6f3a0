//! The walks in a user's own kernel.

use upsweep_bvh::{Aabb, Array, Error, Kernel, Node, Primitives, Walks};
use upsweep_bvh_reference::spatial::{all_where, nearest, overlap};
use upsweep_testkit::tuned;

use crate::{bvh, scenes};

/// The tests are called `ray` and `leaf`, as variables inside the walks are.
const KERNEL: &str = "
@group(0) @binding(0) var<storage> index: array<UpsBvhNode>;
@group(0) @binding(1) var<storage> points: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> results: array<vec4u>;
var<private> own: u32;
var<private> overlaps: u32;

fn ray(primitive: u32, along: UpsBvhRay) -> f32 {
    return select(-1.0, points[primitive].x - along.origin.x, primitive != own);
}
fn leaf(primitive: u32, point: vec3f) -> f32 {
    let gap = points[primitive].xyz - point;
    return select(-1.0, dot(gap, gap), primitive != own);
}
fn count(primitive: u32) -> bool { overlaps++; return overlaps < 4; }

@compute @workgroup_size(50)
fn main(@builtin(global_invocation_id) id: vec3u) {
    own = id.x;
    let point = points[own].xyz;
    let to_the_right = UpsBvhRay(point, 0.5, vec3f(1, 0, 0), 99);
    near_visit(point - 1, point + 1);
    results[own] = vec4(
        right_closest(to_the_right).primitive,
        u32(right_any(to_the_right).primitive != UPS_BVH_NONE),
        other_closest(point, 1e9).primitive,
        overlaps,
    );
}";

#[test]
fn each_walk_gives_the_users_test_what_brute_force_finds() {
    let (gpu, boxes) = (tuned(), scenes::lattice(1, 400, 14, 0));
    let points =
        Vec::from_iter(scenes::valid(&boxes).iter().map(|it| it.unwrap_or_default().lower));
    let on_gpu = Array::upload(
        &gpu.context,
        &Vec::from_iter(points.iter().map(|&[x, y, z]| [x, y, z, 0.0])),
    )
    .unwrap();
    let nodes = Array::<Node>::zeros(&gpu.context, 800).unwrap();
    let results = Array::upload(&gpu.context, &[[7u32; 4]; 400]).unwrap();
    gpu.run(&bvh(gpu).build(Primitives::points(on_gpu.field(0)), &nodes).plan().unwrap());

    let walks = Walks::new()
        .ray("right", "index", "ray")
        .point("other", "index", "leaf")
        .overlap("near", "index", "count");
    assert!(walks.shader(KERNEL).is_ok());
    let kernel = Kernel::new(&gpu.context, &(walks.wgsl().unwrap() + KERNEL), "main").unwrap();
    let dispatch = kernel
        .threads(400)
        .bind("index", &nodes)
        .bind("points", &on_gpu)
        .output("results", &results);
    gpu.run(&dispatch.plan().unwrap());

    let boxes = Vec::from_iter(points.iter().map(|&it| Some(Aabb { lower: it, upper: it })));
    for (own, result) in
        results.read_blocking(&gpu.context, &gpu.queue).unwrap().into_iter().enumerate()
    {
        let (point, mut others) = (points[own], boxes.clone());
        others[own] = None;
        let in_line =
            all_where(&others, |it| it.lower[0] > point[0] && it.lower[1..] == point[1..]);
        let first = in_line.into_iter().min_by_key(|&it| points[it as usize][0] as u32);
        let around = Aabb { lower: point.map(|it| it - 1.0), upper: point.map(|it| it + 1.0) };
        let overlaps = all_where(&boxes, |it| overlap(it, &around)).len().min(4) as u32;
        let closest = nearest(&others, point, 1, f32::INFINITY)[0].1;
        assert_eq!(
            result,
            [first.unwrap_or(u32::MAX), first.is_some().into(), closest, overlaps],
            "point {own}"
        );
    }
}

#[test]
fn a_mistake_is_an_error_that_says_where() {
    let shader = |names: [&str; 3], kernel: &str| {
        Walks::new().overlap(names[0], names[1], names[2]).shader(kernel)
    };
    let kernel = "@group(0) @binding(0) var<storage> nodes: array<UpsBvhNode>;
fn test(it: u32) -> bool { return true; }";
    assert!(shader(["near", "nodes", "test"], kernel).is_ok());
    for (names, wrong) in [
        (["ups", "nodes", "test"], "prefix"),
        (["a", "nodes[0]", "test"], "nodes"),
        (["a", "b", ""], "test"),
    ] {
        assert!(
            matches!(shader(names, kernel), Err(Error::InvalidArgument { argument, .. }) if argument == wrong)
        );
    }
    assert!(matches!(
        shader(["near", "nodes", "tset"], kernel),
        Err(Error::Shader { file: "walk", .. })
    ));
    let misspelt = shader(["near", "nodes", "test"], &kernel.replace("true", "ture"));
    assert!(matches!(misspelt, Err(Error::Shader { file: "kernel", line: 2, .. })), "{misspelt:?}");
}
