//! [`Tree`], a QBVH6 tree as a Rust value, and a generator of random ones.

use std::array::from_fn;

use fastrand::Rng;

use crate::Bounds;

/// One triangle or, if `is_pair`, two that share an edge.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Quad {
    pub vertices: [[f32; 3]; 4],
    pub is_pair: bool,
}

/// An inner node or a leaf, together with the box that its parent stores for it.
#[derive(Clone, Debug)]
pub enum Tree {
    /// An inner node with up to six slots, which may be empty. Only the last child may be longer than three blocks,
    /// because a slot has two bits for the distance to the next.
    Inner(Bounds, Vec<Option<Tree>>),
    /// A list of quads.
    Quads(Bounds, Vec<Quad>),
    /// A list of the given number of procedural entries.
    Procedural(Bounds, usize),
    /// An instance.
    Instance(Bounds),
}

/// The kinds of leaf that a random tree has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaves {
    /// Only quads. One leaf in twenty has two of them, as in the trees of Intel's builder.
    Quads,
    /// Leaves of every kind, with some empty slots between them.
    Mixed,
}

impl Tree {
    /// Makes an inner node whose box just encloses its children.
    pub fn inner(slots: Vec<Option<Self>>) -> Self {
        let bounds = slots.iter().flatten().map(Self::bounds).fold(Bounds::EMPTY, Bounds::union);
        Self::Inner(bounds, slots)
    }

    /// Makes a leaf whose box just encloses its quads.
    pub fn quads(quads: Vec<Quad>) -> Self {
        let points = quads.iter().flat_map(|quad| quad.vertices).map(|it| Bounds::new(it, it));
        Self::Quads(points.fold(Bounds::EMPTY, Bounds::union), quads)
    }

    /// Makes a sound tree of exactly `count` leaves, by splitting `space` at random.
    pub fn random(seed: u64, space: Bounds, count: usize, leaves: Leaves) -> Self {
        random_node(&mut Rng::with_seed(seed), space, count, leaves)
    }

    pub(crate) fn bounds(&self) -> Bounds {
        let (Self::Inner(bounds, _)
        | Self::Quads(bounds, _)
        | Self::Procedural(bounds, _)
        | Self::Instance(bounds)) = self;
        *bounds
    }
}

fn random_node(rng: &mut Rng, space: Bounds, count: usize, leaves: Leaves) -> Tree {
    let children = if count <= 6 { count } else { count.div_ceil(5).clamp(2, 6) };
    let sides = space.sides();
    let axis = (0..3).max_by(|&a, &b| sides[a].total_cmp(&sides[b])).unwrap_or(0);
    let usual_kind = rng.u32(0..3);
    let (mut slots, mut left) = (Vec::new(), count);
    for index in 0..children {
        let even_share = left / (children - index);
        let share =
            if index + 1 == children { left } else { even_share - rng.usize(..=even_share / 3) };
        left -= share;
        let mut part = space;
        part.lower[axis] = space.lower[axis] + sides[axis] * index as f64 / children as f64;
        part.upper[axis] = part.lower[axis] + sides[axis] / children as f64;
        slots.push(Some(match leaves {
            _ if share > 1 => random_node(rng, part, share, leaves),
            Leaves::Quads => {
                let quads = if rng.u32(..20) == 0 { 2 } else { 1 };
                random_quads(rng, part, quads)
            }
            Leaves::Mixed => {
                let kind = if rng.u32(..8) == 0 { rng.u32(0..3) } else { usual_kind };
                random_leaf(rng, part, kind)
            }
        }));
    }
    while leaves == Leaves::Mixed && slots.len() < 6 && rng.bool() {
        slots.insert(rng.usize(..=slots.len()), None);
    }
    Tree::inner(slots)
}

fn random_leaf(rng: &mut Rng, space: Bounds, kind: u32) -> Tree {
    let size = rng.usize(1..=3);
    match kind {
        0 => random_quads(rng, space, size),
        1 => Tree::Procedural(space, rng.usize(1..=size.pow(3))),
        _ => Tree::Instance(space),
    }
}

fn random_quads(rng: &mut Rng, space: Bounds, count: usize) -> Tree {
    let quads = (0..count).map(|_| {
        let mut point =
            || from_fn(|axis| (space.lower[axis] + rng.f64() * space.sides()[axis]) as f32);
        let [a, b, c, d] = from_fn(|_| point());
        let is_pair = rng.u32(..4) > 0;
        Quad { vertices: [a, b, c, if is_pair { d } else { c }], is_pair }
    });
    Tree::quads(quads.collect())
}
