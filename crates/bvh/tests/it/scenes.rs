//! Seeded scenes of the kinds that trouble builders.

use upsweep_bvh::Aabb;
use upsweep_bvh::host::Triangle;
use upsweep_bvh_reference::scenes::{Mesh, lattice_box, point_in};
use upsweep_bvh_reference::spatial::box_around;
use upsweep_testkit::Rng;

pub(crate) const SPACE: Aabb = Aabb { lower: [-2.0; 3], upper: [2.0; 3] };

/// Returns `len` triangles of each kind of scene, with its name.
pub(crate) fn triangles(len: usize) -> Vec<(&'static str, Vec<Triangle>)> {
    let rng = &mut Rng::with_seed(len as u64);
    let mut small = |_| {
        let lower = point_in(rng, &SPACE);
        [(); 3].map(|()| point_in(rng, &Aabb { lower, upper: lower.map(|it| it + 0.5) }))
    };
    let soup = Vec::from_iter((0..len).map(&mut small));
    let moved = |change: &dyn Fn(usize, [f32; 3]) -> [f32; 3]| {
        Vec::from_iter(
            soup.iter().enumerate().map(|(index, it)| it.map(|vertex| change(index, vertex))),
        )
    };
    let corner = |size: f32| [[size, 0.0, 0.0], [0.0, size, 0.0], [0.0, 0.0, size]];
    let damaged = |index: usize, vertex: [f32; 3]| match index % 7 {
        0 if vertex[0] > 0.0 => {
            [vertex[0], [f32::NAN, f32::INFINITY, f32::NEG_INFINITY][index % 3], 0.0]
        }
        1 => [vertex[0], 1.0, 1.0],
        2 => [0.5; 3],
        _ => vertex,
    };
    vec![
        ("ball", Mesh::ball(len).triangles()[..len].to_vec()),
        ("identical", vec![corner(1.0); len]),
        ("flat", moved(&|_, [x, y, _]| [x, y, 0.25])),
        (
            "nested",
            (0..len).map(|it| corner(3.0 * (-20.0 * it as f32 / len as f32).exp())).collect(),
        ),
        ("speck", moved(&|index, it| it.map(|it| if index % 97 == 5 { it * 1e6 } else { it }))),
        ("damaged", moved(&damaged)),
        ("soup", soup),
    ]
}

pub(crate) fn boxes_of(triangles: &[Triangle]) -> Vec<Option<Aabb>> {
    triangles.iter().map(|it| box_around(it)).collect()
}

/// Returns `len` boxes at whole coordinates below `side`, of which a few are not finite or are inverted.
pub(crate) fn lattice(seed: u64, len: usize, side: u32, size: u32) -> Vec<Aabb> {
    let rng = &mut Rng::with_seed(seed);
    let damaged = |index: usize| match (index % 41, lattice_box(rng, side, size)) {
        (7, aabb) => Aabb { lower: [0.0, f32::NAN, 0.0], ..aabb },
        (19, aabb) => Aabb { upper: aabb.lower.map(|it| it - 1.0), ..aabb },
        (_, aabb) => aabb,
    };
    (0..len).map(damaged).collect()
}

/// Returns each box, or `None` in place of one that a tree leaves out.
pub(crate) fn valid(boxes: &[Aabb]) -> Vec<Option<Aabb>> {
    boxes.iter().map(|it| box_around(&[it.lower, it.upper]).filter(|around| around == it)).collect()
}
