//! Boxes that fly about in a room. A step has two plans:
//!
//! 1. A transform moves each body, and bounces it off the walls.
//! 2. A sequence builds a tree over the bodies' boxes, where they lie in their records, and lists the overlapping
//!    pairs.
//!
//! Nobody knows in advance how many pairs there are. The query gives their number even if they do not fit, so the world
//! then grows its arrays and repeats the second plan.

use std::mem::offset_of;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use fastrand::Rng;
use upsweep::bvh::{Aabb, Node};
use upsweep::{Array, Bvh, Gpu, Plan, Primitives, Sequence, Transformer};

/// The transform that moves a body by one step, in WGSL. The room is the unit cube.
const MOVE: &str = "
    struct Body { lower: array<f32, 3>, upper: array<f32, 3>, velocity: array<f32, 3> }

    fn transform(before: Body) -> Body {
        var body = before;
        for (var axis = 0; axis < 3; axis++) {
            let velocity = body.velocity[axis];
            let is_leaving = body.lower[axis] + velocity < 0 || body.upper[axis] + velocity > 1;
            body.velocity[axis] = select(velocity, -velocity, is_leaving);
            body.lower[axis] += body.velocity[axis];
            body.upper[axis] += body.velocity[axis];
        }
        return body;
    }";

/// A moving box, with the same layout as in [`MOVE`].
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Body {
    pub(crate) bounds: Aabb,
    /// The distance that the box moves in a step.
    pub(crate) velocity: [f32; 3],
}

/// The lower and the higher index of two bodies that overlap.
pub(crate) type Pair = (u32, u32);

/// Returns `n` bodies of mixed sizes, of which each overlaps about one other. Every run gets the same bodies.
pub(crate) fn random_bodies(n: usize) -> Vec<Body> {
    let (mut rng, spacing) = (Rng::with_seed(1), 1.0 / (n as f32 + 30.0).cbrt());
    let body = |_| {
        let side = spacing * (0.2 + rng.f32().powi(3));
        let lower = [(); 3].map(|()| rng.f32() * (1.0 - side));
        let velocity = [(); 3].map(|()| spacing * (rng.f32() - 0.5));
        Body { bounds: Aabb { lower, upper: lower.map(|it| it + side) }, velocity }
    };
    (0..n).map(body).collect()
}

pub(crate) struct World<'a> {
    gpu: &'a Gpu,
    bodies: Array<Body>,
    movement: Plan,
    search: Search,
}

/// The plan that finds the pairs, and the arrays that it writes: pair `i` is the bodies `lower[i]` and `higher[i]`.
struct Search {
    plan: Plan,
    lower: Array<u32>,
    higher: Array<u32>,
    total: Array<u32>,
}

impl Search {
    fn new(gpu: &Gpu, bodies: &Array<Body>, room: usize) -> Result<Self> {
        let (bvh, boxes) =
            (Bvh::new(gpu)?, Primitives::boxes(bodies.field(offset_of!(Body, bounds))));
        let (lower, higher, total) =
            (gpu.with_capacity(room)?, gpu.with_capacity(room)?, gpu.zeros(1)?);
        let mut search = Sequence::new(gpu);
        let (nodes, offsets) =
            (search.array::<Node>(boxes.node_capacity()), search.array(bodies.len() + 1));
        search.add(bvh.build(boxes, &nodes))?;
        search
            .add(bvh.overlapping_pairs(&nodes, boxes, &offsets, &lower, &total).owners(&higher))?;
        Ok(Self { plan: search.plan()?, lower, higher, total })
    }
}

impl<'a> World<'a> {
    pub(crate) fn new(gpu: &'a Gpu, bodies: &[Body]) -> Result<Self> {
        let bodies = gpu.upload(bodies)?;
        let movement =
            Transformer::<Body, Body>::new(gpu, MOVE)?.transform(&bodies, &bodies).plan()?;
        Ok(Self { gpu, search: Search::new(gpu, &bodies, bodies.len())?, bodies, movement })
    }

    /// Moves the bodies, finds their pairs, and returns the number of those.
    pub(crate) fn step(&mut self) -> Result<usize> {
        self.gpu.run(&self.movement);
        self.gpu.run(&self.search.plan);
        let total = self.gpu.read_blocking(&self.search.total)?[0] as usize;
        if total > self.search.lower.len() {
            self.search = Search::new(self.gpu, &self.bodies, total + total / 4)?;
            self.gpu.run(&self.search.plan);
        }
        Ok(total)
    }

    /// Returns the bodies, and the pairs of the last step.
    pub(crate) fn read(&self) -> Result<(Vec<Body>, Vec<Pair>)> {
        let (gpu, Search { lower, higher, .. }) = (self.gpu, &self.search);
        let pairs = gpu.read_blocking(lower)?.into_iter().zip(gpu.read_blocking(higher)?);
        Ok((gpu.read_blocking(&self.bodies)?, pairs.collect()))
    }
}
