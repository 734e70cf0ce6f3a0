//! The cases that build and refit a BVH. Their size is the number of primitives. The queries' are in `queries.rs`.

mod queries;

use std::sync::Arc;

use anyhow::{Result, ensure};
use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use upsweep_bvh::host::Triangle;
use upsweep_bvh::internal::BvhTuning;
use upsweep_bvh::{Aabb, Bvh, Node, Primitives};
use upsweep_bvh_reference::scenes::{Mesh, plain_tree, point_in, split_to};
use upsweep_bvh_reference::spatial::{box_around, check_tree, parent_of};
use upsweep_testkit::Rng;

use crate::Depth::{Contracts, Tiles};
use crate::Operand::{self, Checked, InPlace, Input, Output};
use crate::workload::{Planned, Setup, Size, Workload, planned};
use crate::{Case, Knobs, Primitive};

pub(crate) const PRIMITIVE: Primitive =
    Primitive { variants: upsweep_bvh::variants, knobs: Some(Knobs::of::<BvhTuning>()), cases };

/// The tests' number of primitives, which takes three levels.
const TEST_LEN: usize = 2500;
const UNIT_CUBE: Aabb = Aabb { lower: [0.0; 3], upper: [1.0; 3] };

fn cases() -> Vec<Case> {
    let of_triangles = |name, triangles: fn(usize) -> Vec<Triangle>| {
        case(name, move |size| build(size, &triangles(size.len))).timed(&[20], &[])
    };
    let mut cases = vec![
        case("bvh_build_indexed", build_indexed)
            .timed(&[10, 14, 16, 18, 20, 22], &[])
            .tested(Tiles),
        case("bvh_build_1000_live", build_few).timed(&[22], &[]),
        of_triangles("bvh_build_soup", soup),
        of_triangles("bvh_build_identical", |len| vec![soup(1)[0]; len]),
        of_triangles("bvh_build_nested", nested),
        of_triangles("bvh_build_speck", speck),
        case("bvh_refit_boxes", refit_boxes).tested(Contracts),
    ];
    cases.extend(queries::cases());
    cases
}

/// Returns the cases of a mesh from a file, whose triangles are split in four until there are as many as the size.
pub fn bvh_cases(triangles: Vec<Triangle>) -> Vec<Case> {
    let triangles = Arc::new(triangles);
    let of_mesh = |name, workload: fn(Size, Vec<Triangle>) -> Workload| {
        let triangles = triangles.clone();
        let largest_operand = {
            let len = triangles.len().max(1) as u64;
            Box::new(move |n| {
                64 * (0..32).map(|it| len << (2 * it)).find(|&it| it >= n).unwrap_or(n)
            })
        };
        let case =
            Case::new(name, move |size| workload(size, split_to(triangles.to_vec(), size.len)));
        Case { largest_operand, ..case }.timed(&[20], &[])
    };
    let whole_build =
        |size: Size, it: Vec<Triangle>| build(Size { len: it.len(), live: it.len(), ..size }, &it);
    vec![
        of_mesh("bvh_build", whole_build).timed(&[20, 24], &["cpu"]),
        of_mesh("bvh_refit", |_, it| refit_mesh(&it)),
        of_mesh("bvh_rays", |size, it| queries::rays(size, it, false)),
        of_mesh("bvh_any_hits", |size, it| queries::rays(size, it, true)),
        of_mesh("bvh_closest", queries::closest),
        of_mesh("bvh_nearest_8", |_, it| queries::nearest_centres(&it)),
    ]
}

fn case(name: &str, workload: impl Fn(Size) -> Workload + 'static) -> Case {
    Case { largest_operand: Box::new(|n| 64 * n), ..Case::new(name, workload).at(TEST_LEN) }
}

fn input<T: Pod>(elements: &[T]) -> Operand {
    Input(cast_slice(elements).to_vec())
}

/// Returns an output of `len` elements that `check` judges.
fn checked<T: Pod>(len: usize, check: impl Fn(&[T]) -> Result<()> + Sync + 'static) -> Operand {
    let size = (len * size_of::<T>()) as u64;
    Checked { size, check: Box::new(move |bytes| check(&pod_collect_to_vec(bytes))) }
}

/// Fails unless all the words of `elements` are still blank.
fn check_blank<T: Pod>(elements: &[T], size: Size) -> Result<()> {
    ensure!(
        cast_slice(elements).iter().all(|&word: &u32| word == size.blank),
        "a write past the results"
    );
    Ok(())
}

/// Returns the nodes of a build over the live `triangles`.
fn tree_of(size: Size, triangles: &[Triangle]) -> Operand {
    let boxes = Vec::from_iter(triangles[..size.live].iter().map(|it| box_around(it)));
    checked(2 * size.len, move |nodes: &[Node]| {
        check_tree(nodes, &boxes)?;
        check_blank(&nodes[2 * size.live.max(1)..], size)
    })
}

/// Plans the build of operand 1 over the triangles in operand 0.
fn plan_build(on: &Setup<'_>) -> Result<Planned, upsweep_bvh::Error> {
    let bvh = Bvh::new(on.context)?;
    planned!(on, bvh.build(Primitives::triangles(on.elements(0, 3)), on.elements(1, 8)))
}

fn build(size: Size, triangles: &[Triangle]) -> Workload {
    Workload::new("bvh_build", vec![input(triangles), tree_of(size, triangles)], plan_build)
}

fn build_indexed(size: Size) -> Workload {
    let mut mesh = Mesh::ball(size.len);
    mesh.indices.truncate(size.len);
    let (nodes, left_out) = (tree_of(size, &mesh.triangles()), Output(vec![0]));
    Workload::new(
        "bvh_build",
        vec![input(&mesh.vertices), input(&mesh.indices), nodes, left_out],
        |on| {
            let (bvh, mesh) = (Bvh::new(on.context)?, Primitives::triangles(on.elements(0, 3)));
            planned!(
                on,
                bvh.build(mesh.indexed(on.words[1]), on.elements(2, 8)).left_out(on.words[3])
            )
        },
    )
}

/// Builds over only the first 1,000 triangles, by a count on the GPU.
fn build_few(size: Size) -> Workload {
    let live = size.len.min(1000);
    let mut operands = build(Size { live, ..size }, &soup(size.len)).operands;
    operands.push(Input(vec![live as u32]));
    Workload::new("bvh_build", operands, |on| {
        plan_build(&Setup { words: on.words.clone(), count: Some(on.words[2].into()), ..*on })
    })
}

/// Returns small triangles at random places, so that neighbours in space lie far apart in memory.
fn soup(len: usize) -> Vec<Triangle> {
    let (rng, side) = (&mut Rng::with_seed(1), (len as f32).cbrt());
    let triangle = |_| {
        let lower = point_in(rng, &UNIT_CUBE).map(|it| it * side);
        [(); 3].map(|()| point_in(rng, &Aabb { lower, upper: lower.map(|it| it + 1.0) }))
    };
    (0..len).map(triangle).collect()
}

/// Returns triangles whose boxes each contain the one before, so that only one pair is ever mutually nearest.
fn nested(len: usize) -> Vec<Triangle> {
    let triangle = |size: f32| [[size, 0.0, 0.0], [0.0, size, 0.0], [0.0, 0.0, size]];
    (0..len).map(|index| triangle((30.0 * index as f32 / len as f32).exp())).collect()
}

/// Returns a detailed object and one triangle that lies ten million times its size away.
fn speck(len: usize) -> Vec<Triangle> {
    let mut triangles = Mesh::ball(len).triangles();
    triangles.truncate(len);
    triangles[0] = triangles[0].map(|vertex| vertex.map(|it| it + 1e7));
    triangles
}

/// Refits a tree that the CPU has built to other boxes.
fn refit_boxes(size: Size) -> Workload {
    let [old, new] = [soup(size.len), nested(size.len)]
        .map(|it| Vec::from_iter(it.iter().flat_map(|it| box_around(it))));
    let before = plain_tree(&old);
    let mut after = before.clone();
    for index in (0..after.len()).rev().filter(|&it| it != 1) {
        let node @ Node { children, primitive, .. } = after[index];
        after[index] = match new[..size.live].get(primitive as usize) {
            _ if children != Node::LEAF => parent_of(&after, children as usize),
            Some(&Aabb { lower, upper }) => Node { lower, upper, ..node },
            None => Node { primitive: primitive | Node::ABSENT, ..node },
        };
    }
    let nodes =
        InPlace { before: cast_slice(&before).to_vec(), after: cast_slice(&after).to_vec() };
    Workload::new("bvh_refit", vec![input(&new), nodes, Output(vec![0])], |on| {
        let (bvh, boxes) = (Bvh::new(on.context)?, Primitives::boxes(on.elements(0, 6)));
        planned!(on, bvh.refit(boxes, on.elements(1, 8)).left_out(on.words[2]))
    })
}

/// Refits the GPU's own tree after the mesh has been sheared.
fn refit_mesh(triangles: &[Triangle]) -> Workload {
    let moved = Vec::from_iter(triangles.iter().map(|it| it.map(|[x, y, z]| [x + 0.1 * y, y, z])));
    let size = Size { len: moved.len(), live: moved.len(), blank: 0 };
    let workload = Workload::new(
        "bvh_refit",
        vec![input(triangles), tree_of(size, &moved), input(&moved)],
        |on| {
            let bvh = Bvh::new(on.context)?;
            planned!(on, bvh.refit(Primitives::triangles(on.elements(2, 3)), on.elements(1, 8)))
        },
    );
    Workload { untimed: Some(plan_build), ..workload }
}
