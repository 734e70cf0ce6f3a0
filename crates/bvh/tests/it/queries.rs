//! Every query against brute force, on seeded scenes.

use upsweep_bvh::host::{Lists, Triangle};
use upsweep_bvh::internal::BvhTuning;
use upsweep_bvh::{Aabb, Bvh, ClosestPoint, Hit, NONE, Node, Primitives, Ray, blocking};
use upsweep_bvh_reference::scenes::{Mesh, point_in, ray_in};
use upsweep_bvh_reference::spatial::{self, all_where, box_around, distance_to_box, overlap};
use upsweep_testkit::{Gpu, Guarded, Rng, assert_same, portable, run_on_garbage, tuned};

use crate::scenes::{self, SPACE};
use crate::{build, bvh};

/// Returns a device for each of the `sizes` of a scene. Every other one sorts its queries, and gives each thread
/// several.
fn devices<const N: usize>(sizes: [usize; N]) -> impl Iterator<Item = (Gpu, usize)> {
    let sorting = tuned()
        .with_tuning(|it: &mut BvhTuning| (it.sorts_queries_from, it.query_workgroups) = (0, 2));
    [sorting, portable().clone()].into_iter().cycle().zip(sizes)
}

/// Returns the closest hit of each ray, and any hit.
fn cast(gpu: &Gpu, triangles: &[Triangle], rays: &[Ray]) -> [Vec<Hit>; 2] {
    let (bvh, vertices, rays_on_gpu) =
        (bvh(gpu), gpu.guarded(triangles.as_flattened()), gpu.guarded(rays));
    let mesh = Primitives::triangles(vertices.slice());
    let (nodes, _) = build(gpu, mesh);
    [false, true].map(|takes_any| {
        let (start, hits) =
            (if takes_any { Bvh::any_hits } else { Bvh::closest_hits }, gpu.dirty(rays.len()));
        run_on_garbage!(gpu, start(&bvh, nodes.slice(), mesh, rays_on_gpu.slice(), hits.slice()))
            .unwrap();
        hits.read()
    })
}

#[test]
fn rays_hit_what_brute_force_finds() {
    let rng = &mut Rng::with_seed(1);
    let mut ray = |index: usize| {
        let ray = ray_in(rng, &SPACE);
        match index % 4 {
            0 => Ray {
                direction: [0, 1, 2].map(|axis| [0.0, -0.0, 3.0, 0.0, -0.0][index % 3 + axis]),
                ..ray
            },
            1 => Ray { t_min: 0.5, t_max: 1.5, ..ray },
            _ => ray,
        }
    };
    let rays = Vec::from_iter((0..300).map(&mut ray));
    for (gpu, len) in devices([0, 1, 2, 900]) {
        for (name, triangles) in scenes::triangles(len) {
            let [closest, any] = cast(&gpu, &triangles, &rays);
            for ((ray, closest), any) in rays.iter().zip(&closest).zip(&any) {
                let checks =
                    [closest, any].map(|hit| spatial::check_hit_is_real(&triangles, ray, hit));
                for check in checks
                    .into_iter()
                    .chain([spatial::check_no_hit_before(&triangles, ray, closest.t)])
                {
                    check.unwrap_or_else(|error| panic!("{len} {name}: {error}"));
                }
                assert_eq!(
                    any.primitive == NONE,
                    closest.primitive == NONE,
                    "{len} {name}: {ray:?}"
                );
                assert!(
                    name != "identical" || [0, NONE].contains(&closest.primitive),
                    "{closest:?}"
                );
            }
        }
    }
}

#[test]
fn no_ray_escapes_through_a_vertex_or_an_edge() {
    let rng = &mut Rng::with_seed(2);
    for (scale, shift) in [(1.0, 0.0), (1e-6, 0.0), (1e9, 0.0), (3.0, 1000.0)] {
        let placed = |point: [f32; 3]| point.map(|it| it * scale + shift);
        let triangles =
            Vec::from_iter(Mesh::ball(1500).triangles().iter().map(|it| it.map(placed)));
        let mut towards = |[a, b, _]: Triangle, share: f32| {
            let origin = placed(point_in(rng, &Aabb { lower: [-0.3; 3], upper: [0.3; 3] }));
            Ray::new(
                origin,
                [0, 1, 2].map(|axis| a[axis] + share * (b[axis] - a[axis]) - origin[axis]),
            )
        };
        let mut rays = Vec::from_iter(
            triangles.iter().flat_map(|&it| [0.0, 0.3, 0.5].map(|share| towards(it, share))),
        );
        // These run along an axis exactly through a vertex, and so in the faces of the boxes around it.
        let is_central =
            |vertex: &&[f32; 3]| (vertex[0] - shift).hypot(vertex[1] - shift) < 0.7 * scale;
        let central = triangles.as_flattened().iter().filter(is_central);
        rays.extend(central.map(|&[x, y, z]| Ray::new([x, y, shift], [0.0, -0.0, z - shift])));
        for hits in cast(tuned(), &triangles, &rays) {
            let escaped = hits.iter().position(|it| it.primitive == NONE).map(|it| rays[it]);
            assert_eq!(escaped, None, "at a scale of {scale}");
        }
    }
}

#[test]
fn a_ray_has_both_its_ends_and_a_damaged_one_misses() {
    let floor = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]];
    let down = Ray::new([1.0, 2.0, 2.0], [0.0, 0.0, -1.0]);
    let rays = [
        (Ray { t_min: 2.0, t_max: 2.0, ..down }, 0),
        (Ray { origin: [1.0, 2.0, 0.0], t_min: f32::NEG_INFINITY, ..down }, 0),
        (Ray { origin: [4.0, 0.0, 2.0], ..down }, 0),
        (Ray { origin: [1.0, 2.0, -1.0], t_min: -9.0, ..down }, NONE),
        (Ray { t_max: 1.999, ..down }, NONE),
        (Ray { t_max: -1.0, ..down }, NONE),
        (Ray { t_max: f32::NAN, ..down }, NONE),
        (Ray { t_min: f32::NAN, ..down }, NONE),
        (Ray { direction: [0.0; 3], ..down }, NONE),
        (Ray { direction: [0.0, 0.0, f32::NEG_INFINITY], ..down }, NONE),
        (Ray { origin: [f32::NAN; 3], ..down }, NONE),
    ];
    let [hits, _] = cast(portable(), &[floor], &rays.map(|it| it.0));
    assert_eq!(Vec::from_iter(hits.iter().map(|it| it.primitive)), rays.map(|it| it.1));
    assert_eq!(hits[0], Hit { t: 2.0, primitive: 0, u: 0.25, v: 0.5 });
}

#[test]
fn a_ray_that_passes_by_in_a_triangles_plane_misses() {
    let triangle = [[0.0, 0.0, 0.0], [4.0, 1.0, 5.0], [1.0, 4.0, 5.0]];
    // These rays lie in the plane z = x + y, and stay on the far side of the edge from the first vertex to the third.
    let ray = |at: u16| Ray::new([0.0, 2.0, 2.0], [1.0, f32::from(at), f32::from(at + 1)]);
    let [hits, _] = cast(portable(), &[triangle], &Vec::from_iter((5..200).map(ray)));
    assert!(hits.iter().all(|it| it.primitive == NONE), "{hits:?}");
}

#[test]
fn rays_from_just_above_a_huge_floor_hit_it_at_the_right_t() {
    let floor = [[-1e6, 0.0, -1e6], [1e6, 0.0, -1e6], [0.0, 0.0, 1e6]];
    let rng = &mut Rng::with_seed(9);
    let rays =
        [(); 200].map(|()| Ray::new([0.0, 0.01, 0.0], [rng.f32() - 0.5, -0.5, rng.f32() - 0.5]));
    let [hits, _] = cast(portable(), &[floor], &rays);
    assert!(hits.iter().all(|it| (it.t - 0.02).abs() < 1e-7), "{hits:?}");
}

#[test]
fn closest_points_are_those_of_brute_force() {
    let rng = &mut Rng::with_seed(3);
    let mut points = Vec::from_iter((0..150).map(|_| point_in(rng, &SPACE)));
    points.push([f32::INFINITY, 0.0, 0.0]);
    for ((gpu, len), most) in
        devices([0, 1, 600, 600]).zip([1.0, f32::INFINITY, f32::INFINITY, 0.2])
    {
        let (bvh, points_on_gpu) = (bvh(&gpu), gpu.guarded(&points));
        for (name, triangles) in scenes::triangles(len) {
            let vertices = gpu.guarded(triangles.as_flattened());
            let mesh = Primitives::triangles(vertices.slice());
            let ((nodes, _), found) = (build(&gpu, mesh), gpu.dirty::<ClosestPoint>(points.len()));
            let query =
                bvh.closest_points(nodes.slice(), mesh, points_on_gpu.slice(), found.slice());
            run_on_garbage!(gpu, query.max_distance(most)).unwrap();
            for (&point, closest) in points.iter().zip(found.read()) {
                let is_found = closest.primitive != NONE;
                assert!(
                    !is_found || closest.distance <= most && point[0].is_finite(),
                    "{closest:?}"
                );
                spatial::check_closest_is_real(&triangles, point, &closest)
                    .and(spatial::check_none_closer(&triangles, point, closest.distance.min(most)))
                    .unwrap_or_else(|error| panic!("{len} {name}: {error}"));
            }
        }
    }
}

/// Returns boxes on a lattice, on the host and on the GPU, and a tree over them that a refit has given those boxes.
fn lattice_tree(
    gpu: &Gpu,
    len: usize,
    size: u32,
) -> (Vec<Option<Aabb>>, Guarded<Aabb>, Guarded<Node>) {
    let (boxes, bvh) = (scenes::lattice(len as u64, len, 12, size), bvh(gpu));
    let on_gpu =
        gpu.guarded(&Vec::from_iter(scenes::valid(&boxes).iter().map(|it| it.unwrap_or_default())));
    let (nodes, _) = build(gpu, Primitives::boxes(on_gpu.slice()));
    on_gpu.write(&boxes);
    run_on_garbage!(gpu, bvh.refit(Primitives::boxes(on_gpu.slice()), nodes.slice())).unwrap();
    (scenes::valid(&boxes), on_gpu, nodes)
}

#[test]
fn the_nearest_are_those_of_brute_force_with_ties_to_the_lower_index() {
    let points = Vec::from_iter(scenes::lattice(1, 140, 16, 0).iter().map(|it| it.lower));
    for (gpu, len) in devices([0, 5, 1200]) {
        let (bvh, points_on_gpu) = (bvh(&gpu), gpu.guarded(&points));
        let (boxes, _, nodes) = lattice_tree(&gpu, len, 1);
        for (k, most) in
            [(1, f32::INFINITY), (5, 2.0), (8, f32::INFINITY), (65, 3.0), (256, f32::INFINITY)]
        {
            let (found, distances) =
                (gpu.dirty::<u32>(k * points.len()), gpu.dirty::<f32>(k * points.len()));
            let query = bvh.nearest(nodes.slice(), points_on_gpu.slice(), k as u32, found.slice());
            run_on_garbage!(gpu, query.distances(distances.slice()).max_distance(most)).unwrap();
            let (far, expected): (Vec<f64>, Vec<u32>) =
                points.iter().flat_map(|&it| spatial::nearest(&boxes, it, k, most)).unzip();
            assert_same(&found.read(), &expected, format!("{k} of {len}"));
            let is_close = |(own, right): (f32, f64)| {
                f64::from(own) == right || (f64::from(own) - right).abs() < 1e-5
            };
            assert!(distances.read().into_iter().zip(far).all(is_close), "{k} of {len}");
        }
    }
}

#[test]
fn lists_are_those_of_brute_force_and_their_first_entries_fill_a_short_output() {
    for (gpu, len) in devices([0, 1, 700, 300]) {
        let (bvh, regions) = (bvh(&gpu), scenes::lattice(2, len, 14, 4));
        let ((boxes, own, nodes), on_gpu) = (lattice_tree(&gpu, len, 2), gpu.guarded(&regions));
        let valid_regions = scenes::valid(&regions);
        let overlapping = |region: Option<Aabb>, boxes| {
            all_where(boxes, |it| region.is_some_and(|own| overlap(it, &own)))
        };
        let references: [&dyn Fn(usize) -> Vec<u32>; 3] = [
            &|query| all_where(&boxes, |it| distance_to_box(it, regions[query].lower) <= 3.0),
            &|query| overlapping(valid_regions[query], &boxes[..]),
            &|query| overlapping(boxes[query], &boxes[..query]),
        ];
        for (kind, reference) in references.into_iter().enumerate() {
            let run = |room: usize| {
                let [offsets, indices, owners, total] =
                    [len + 1, room, room, 1].map(|len| gpu.dirty::<u32>(len));
                let [at, listed, sum] = [&offsets, &indices, &total].map(|it| it.slice());
                let query = match kind {
                    0 => bvh.within_radius(
                        nodes.slice(),
                        on_gpu.slice().field(24, 0),
                        3.0,
                        at,
                        listed,
                        sum,
                    ),
                    1 => bvh.overlaps(
                        nodes.slice(),
                        Primitives::boxes(on_gpu.slice()),
                        at,
                        listed,
                        sum,
                    ),
                    _ => bvh.overlapping_pairs(
                        nodes.slice(),
                        Primitives::boxes(own.slice()),
                        at,
                        listed,
                        sum,
                    ),
                };
                run_on_garbage!(gpu, query.owners(owners.slice())).unwrap();
                (
                    Lists { offsets: offsets.read(), indices: indices.read() },
                    owners.read(),
                    total.read()[0],
                )
            };
            let expected = Vec::from_iter((0..len).map(reference));
            let owners = Vec::from_iter(
                (0..).zip(&expected).flat_map(|(owner, list)| vec![owner; list.len()]),
            );
            let (whole, short) = (run(owners.len()), run(owners.len() / 2));
            assert_same(&sorted(&whole.0), &expected, format!("kind {kind} of {len}"));
            assert!(whole.1 == owners && whole.2 as usize == owners.len() && short.2 == whole.2);
            assert!(
                short.0.offsets == whole.0.offsets && whole.0.indices.starts_with(&short.0.indices)
            );
        }
    }
}

fn sorted(lists: &Lists) -> Vec<Vec<u32>> {
    let mut lists = Vec::from_iter(lists.iter().map(<[u32]>::to_vec));
    lists.iter_mut().for_each(|list| list.sort_unstable());
    lists
}

/// A chain of the greatest height, whose inner child is always the nearer one, puts a leaf on the stack at every level.
#[test]
fn the_tallest_tree_fits_the_stack() {
    let leaf = |at: u32| Node {
        lower: [at as f32; 3],
        children: Node::LEAF,
        upper: [at as f32; 3],
        primitive: at,
    };
    let mut nodes = vec![Node { children: 64, primitive: NONE, ..Node::default() }; 128];
    let mut subtree = leaf(0);
    for pair in (1..64).rev() {
        [nodes[2 * pair], nodes[2 * pair + 1]] = [subtree, leaf(64 - pair as u32)];
        subtree = spatial::parent_of(&nodes, 2 * pair);
    }
    nodes[0] = subtree;
    spatial::check_tree(&nodes, &Vec::from_iter((0..64).map(|it| box_around(&[[it as f32; 3]]))))
        .unwrap();
    let gpu = portable();
    let (bvh, nodes, origin, found) =
        (bvh(gpu), gpu.guarded(&nodes), gpu.guarded(&[[0f32; 3]]), gpu.dirty::<u32>(65));
    run_on_garbage!(gpu, bvh.nearest(nodes.slice(), origin.slice(), 65, found.slice())).unwrap();
    assert_eq!(found.read(), Vec::from_iter((0..64).chain([NONE])));
}

#[test]
fn an_array_that_holds_no_tree_ends_every_walk() {
    let gpu = portable();
    let (bvh, origin) = (bvh(gpu), gpu.guarded(&[[0f32; 3]]));
    // Both nodes of each pair lead to the next pair, so there are 2^499 paths.
    let shared =
        Vec::from_iter((0..1000).map(|it| Node { children: it / 2 * 2 + 2, ..Node::default() }));
    for nodes in [vec![Node::default(); 1000], shared] {
        let (nodes, found) = (gpu.guarded(&nodes), gpu.dirty::<u32>(1));
        run_on_garbage!(gpu, bvh.nearest(nodes.slice(), origin.slice(), 1, found.slice())).unwrap();
        assert_eq!(found.read(), [NONE]);
    }
}

#[test]
fn the_host_functions_answer_each_query() {
    let triangles = [0.0, 5.0].map(|z| [[0.0, 0.0, z], [4.0, 0.0, z], [0.0, 4.0, z]]);
    let up = [Ray::new([1.0, 1.0, 1.0], [0.0, 0.0, 1.0])];
    assert_eq!(
        blocking::any_hits(&triangles, &up).unwrap(),
        [Hit { t: 4.0, primitive: 1, u: 0.25, v: 0.25 }]
    );
    assert_eq!(
        blocking::closest_points(&triangles, &[[9.0, 0.0, 1.0]]).unwrap()[0].point,
        [4.0, 0.0, 0.0]
    );
    assert_eq!(blocking::closest_hits(&[], &up).unwrap()[0].primitive, NONE);
    assert_eq!(
        sorted(&blocking::overlaps(&triangles, &[[1.0, 1.0, 5.0], [1.0; 3]]).unwrap()),
        [vec![1], vec![]]
    );

    // These lists outgrow the first guess of their length.
    let mut points = [[1.0f32; 3]; 9];
    assert_eq!(
        sorted(&blocking::within_radius(&points, &[[0.0; 3]], 2.0).unwrap()),
        [Vec::from_iter(0..9)]
    );
    assert_eq!(blocking::overlapping_pairs(&points).unwrap().indices.len(), 36);

    let mut nodes = blocking::build(&points).unwrap();
    points[4] = [7.0; 3];
    blocking::refit(&points, &mut nodes).unwrap();
    spatial::check_tree(&nodes, &points.map(|it| box_around(&[it]))).unwrap();
}
