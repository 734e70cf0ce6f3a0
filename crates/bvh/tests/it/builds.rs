//! Builds and refits: sound trees of any input, their quality, and the ways to name primitives.

use upsweep_bvh::host::Triangle;
use upsweep_bvh::{Aabb, Array, Node, Primitives, Slice};
use upsweep_bvh_reference::scenes::{Mesh, plain_tree};
use upsweep_bvh_reference::spatial::{box_around, check_tree};
use upsweep_bvh_stats::{Format, Inspector, NodeLayout};
use upsweep_testkit::{Gpu, Rng, both_paths, portable, run_on_garbage, tuned};

use crate::scenes::{self, boxes_of};
use crate::{build, bvh};

/// Builds a tree over `triangles`, checks it, and returns its nodes and its inner area.
fn checked_build(gpu: &Gpu, triangles: &[Triangle], what: &str) -> (Vec<Node>, f64) {
    let (vertices, boxes) = (gpu.guarded(triangles.as_flattened()), boxes_of(triangles));
    let (nodes, left_out) = build(gpu, Primitives::triangles(vertices.slice()));
    let (mut nodes, leaves) = (nodes.read(), boxes.iter().flatten().count());
    let area = check_tree(&nodes, &boxes).unwrap_or_else(|error| panic!("{what}, {gpu}: {error}"));
    assert_eq!(left_out as usize, boxes.len() - leaves, "{what}");
    nodes.truncate(2 * leaves);
    (nodes, area)
}

#[test]
fn every_scene_gives_a_sound_tree_that_is_the_same_in_every_run_and_on_both_paths() {
    // A level ends at 256 clusters, which 2,048 primitives leave.
    for len in [0, 1, 2, 3, 255, 256, 257, 288, 289, 2048, 2049, 5000] {
        for (name, triangles) in scenes::triangles(len) {
            let [first, second] =
                both_paths().map(|gpu| checked_build(gpu, &triangles, &format!("{len} {name}")).0);
            assert!(first == second, "{len} {name}");
        }
    }
}

#[test]
fn the_statistics_read_a_tree_by_its_count() {
    let gpu = tuned();
    let inspector = Inspector::new(&gpu.context).unwrap();
    for len in [0, 1, 3000] {
        let triangles = &Mesh::ball(len).triangles()[..len];
        let vertices = Array::upload(&gpu.context, triangles.as_flattened()).unwrap();
        let nodes = Array::<Node>::with_capacity(&gpu.context, 7000).unwrap();
        gpu.run(&bvh(gpu).build(Primitives::triangles(&vertices), &nodes).plan().unwrap());
        let nodes = nodes.read_blocking(&gpu.context, &gpu.queue).unwrap();
        let format = Format::binary_as(NodeLayout::UPSWEEP).primitives(len as u32);
        let report = upsweep_kernels::internal::block_on(
            inspector.inspect_slice(&gpu.queue, format, &nodes),
        )
        .unwrap();
        assert_eq!((nodes.len(), report.leaves, report.faults), (2 * len, len as u64, vec![]));
    }
}

#[test]
fn extreme_coordinates_give_a_sound_tree() {
    let rng = &mut Rng::with_seed(1);
    let any_bits = Vec::from_iter(
        (0..3000).map(|_| [(); 3].map(|()| [(); 3].map(|()| f32::from_bits(rng.u32(..))))),
    );
    let ball = Mesh::ball(1000).triangles();
    let scaled = |scale: f32| {
        Vec::from_iter(ball.iter().map(|it| it.map(|vertex| vertex.map(|it| it * scale))))
    };
    // Each of these is a little over twice the size of the last, so an unbounded build would make a chain of them.
    let chain = Vec::from_iter(
        (-100..100).map(|it| [[0.0; 3], [2.3f32.powi(it), 0.0, 0.0], [0.0, 1.0, 1.0]]),
    );
    let scenes = [any_bits, scaled(2e38), scaled(1e-38), scaled(f32::NAN), chain.repeat(3), chain];
    for (index, triangles) in scenes.iter().enumerate() {
        checked_build(tuned(), triangles, &format!("scene {index}"));
    }
}

/// Returns the summed area of the inner nodes that are no wider than a ball of `Mesh::ball`.
fn area_within_balls(nodes: &[Node]) -> f64 {
    let sides = |it: &Node| [0, 1, 2].map(|axis| f64::from(it.upper[axis] - it.lower[axis]));
    let inner = nodes.iter().filter(|it| it.children != Node::LEAF).map(sides);
    inner.filter(|it| it.iter().all(|&side| side < 9.0)).map(|[x, y, z]| x * (y + z) + y * z).sum()
}

#[test]
fn a_tree_is_as_good_in_any_order_and_beside_far_triangles() {
    let mut triangles = Mesh::ball(20_000).triangles();
    let (nodes, in_order) = checked_build(tuned(), &triangles, "in order");
    let boxes = boxes_of(&triangles);
    let halved =
        check_tree(&plain_tree(&Vec::from_iter(boxes.iter().flatten().copied())), &boxes).unwrap();
    assert!(in_order < halved, "{in_order} against {halved} for median splits");

    let rng = &mut Rng::with_seed(1);
    for (far, number) in [(1e4, 1), (1e6, 1), (-1e12, 1), (f32::MAX, 20_000)] {
        let mut scene = [triangles.clone(), vec![[[far; 3]; 3]; number]].concat();
        rng.shuffle(&mut scene);
        let area = area_within_balls(&checked_build(tuned(), &scene, "with far triangles").0);
        assert!(area < 1.1 * area_within_balls(&nodes), "{area} with {number} at {far}");
    }

    // Four balls whose triangles take turns, so that an evenly spaced sample would see only one.
    rng.shuffle(&mut triangles);
    triangles.truncate(4096);
    let alone = area_within_balls(&checked_build(tuned(), &triangles, "alone").0);
    let places = [[0.0; 3], [3e3, 7e3, 2e3], [6e3, 3e3, 8e3], [1e4; 3]];
    let moved = |triangle: &Triangle, by: [f32; 3]| {
        triangle.map(|it| [0, 1, 2].map(|axis| it[axis] + by[axis]))
    };
    let scene = Vec::from_iter(triangles.iter().flat_map(|it| places.map(|by| moved(it, by))));
    let area = area_within_balls(&checked_build(tuned(), &scene, "in turns").0);
    assert!(area < 4.4 * alone, "{area} against four times {alone}");
}

#[test]
fn every_way_to_name_the_same_triangles_gives_the_same_tree() {
    let (gpu, mut mesh) = (portable(), Mesh::ball(700));
    let mut triangles = mesh.triangles();
    // An index past the vertices, such as the one that restarts a strip, leaves its triangle out.
    (mesh.indices[5][1], triangles[5][1]) = (0xffff, [f32::NAN; 3]);
    let expected = checked_build(gpu, &triangles, "plain").0;

    let records = gpu.guarded(&Vec::from_iter(
        mesh.vertices.iter().map(|&[x, y, z]| [f32::NAN, x, y, z, f32::NAN]),
    ));
    let (vertices, indices) =
        (gpu.guarded(&mesh.vertices), gpu.guarded(mesh.indices.as_flattened()));
    let short =
        gpu.guarded(&Vec::from_iter(mesh.indices.as_flattened().iter().map(|&it| it as u16)));
    for primitives in [
        Primitives::triangles(vertices.slice()).indexed(indices.slice()),
        Primitives::triangles(vertices.slice().through(indices.slice())),
        Primitives::triangles(records.slice().field(20, 4)).indexed_u16(short.slice()),
    ] {
        let (nodes, left_out) = build(gpu, primitives);
        assert!(nodes.read()[..expected.len()] == expected && left_out == 1, "{primitives:?}");
    }
}

#[test]
fn boxes_and_points_give_sound_trees() {
    let (gpu, boxes) = (portable(), scenes::lattice(1, 900, 20, 3));
    let padded = |&Aabb { lower: [x, y, z], upper: [u, v, w] }: &Aabb| {
        [x, y, z, f32::NAN, u, v, w, f32::NAN]
    };
    let (plain, padded) =
        (gpu.guarded(&boxes), gpu.guarded(&Vec::from_iter(boxes.iter().map(padded))));
    let corners = Vec::from_iter(boxes.iter().map(|it| box_around(&[it.lower])));
    for (primitives, expected) in [
        (Primitives::boxes(plain.slice()), scenes::valid(&boxes)),
        (Primitives::padded_boxes(padded.slice()), scenes::valid(&boxes)),
        (Primitives::points(plain.slice().field(24, 0)), corners),
    ] {
        check_tree(&build(gpu, primitives).0.read(), &expected).unwrap();
    }
}

#[test]
fn a_build_follows_the_count_of_its_indices() {
    let (gpu, mesh) = (tuned(), Mesh::ball(3000));
    let vertices = Array::upload(&gpu.context, &mesh.vertices).unwrap();
    let indices = Array::<u32>::with_capacity(&gpu.context, 3 * mesh.indices.len()).unwrap();
    let primitives = Primitives::triangles(&vertices).indexed(&indices);
    let nodes = Array::<Node>::with_capacity(&gpu.context, primitives.node_capacity()).unwrap();
    let plan = bvh(gpu).build(primitives, &nodes).plan().unwrap();
    for live in [3000, 300, 7] {
        indices.write(&gpu.queue, mesh.indices[..live].as_flattened()).unwrap();
        gpu.run(&plan);
        let nodes = nodes.read_blocking(&gpu.context, &gpu.queue).unwrap();
        assert_eq!(nodes.len(), 2 * live);
        check_tree(&nodes, &boxes_of(&mesh.triangles()[..live])).unwrap();
    }
}

#[test]
fn a_refit_keeps_the_shape_and_hides_what_is_not_finite_until_it_is_again() {
    for (gpu, len) in both_paths().into_iter().cycle().zip([0, 1, 2, 256, 257, 2049, 5000]) {
        let scenes = scenes::triangles(len);
        let vertices = gpu.guarded(scenes[3].1.as_flattened());
        let primitives = Primitives::triangles(vertices.slice());
        let ((nodes, _), left_out) = (build(gpu, primitives), gpu.dirty::<u32>(1));
        let shape = |nodes: &[Node]| Vec::from_iter(nodes.iter().map(|it| it.children));
        let built = nodes.read();
        let refit =
            bvh(gpu).refit(primitives, nodes.slice()).left_out(left_out.slice()).plan().unwrap();
        for (name, triangles) in scenes.iter().chain([&scenes[3]]) {
            vertices.write(triangles.as_flattened());
            gpu.run(&refit);
            let (nodes, boxes) = (nodes.read(), boxes_of(triangles));
            check_tree(&nodes, &boxes).unwrap_or_else(|error| panic!("{len} {name}: {error}"));
            assert!(shape(&nodes) == shape(&built), "{len} {name}");
            assert_eq!(left_out.read(), [boxes.iter().filter(|it| it.is_none()).count() as u32]);
        }
        assert!(nodes.read() == built, "{len}");
    }
}

#[test]
fn a_refit_counts_what_the_build_left_out() {
    let gpu = portable();
    let points = gpu.guarded(&[[0.0; 3], [f32::NAN; 3], [2.0; 3], [3.0; 3]]);
    let cloud = Primitives::points(points.slice());
    let ((nodes, _), left_out, bvh) = (build(gpu, cloud), gpu.dirty::<u32>(1), bvh(gpu));
    points.write(&[[0.0; 3], [1.0; 3], [2.0; 3], [f32::NAN; 3]]);
    run_on_garbage!(gpu, bvh.refit(cloud, nodes.slice()).left_out(left_out.slice())).unwrap();
    assert_eq!(left_out.read(), [2]);
}

#[test]
fn a_build_takes_under_twenty_bytes_of_scratch_for_each_primitive() {
    let (bvh, len) = (bvh(portable()), 1 << 20);
    let build = bvh.build(Primitives::points(Slice::placeholder(len)), Slice::placeholder(2 * len));
    assert!(build.scratch_size().unwrap() < 20 * len);
}
