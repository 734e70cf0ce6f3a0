//! How a kernel binds the caller's nodes: the Rust side of `shaders/bvh/nodes.wgsl`.

use upsweep_kernels::internal::shaders::bvh::{bvh_access, bvh_alignment};
use upsweep_kernels::internal::{Planner, Range, Variant};
use upsweep_kernels::{Error, Slice, params};

use crate::Node;

pub(crate) const NODE_SIZE: u64 = size_of::<Node>() as u64;

params! {
    pub(crate) struct NodeParams {
        nodes: Range,
        /// The number of nodes in the range, which is at least 2.
        node_capacity: u32,
    }
}

/// Whether the nodes can be bound as vectors, which is much faster than as words.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Alignment {
    Vectors,
    Words,
}

impl Alignment {
    pub(crate) const ALL: [Self; 2] = [Self::Vectors, Self::Words];

    /// Adds the choices and the parameters of `nodes.wgsl` to `variant`.
    pub(crate) fn describe(self, variant: Variant, writes_nodes: bool) -> Variant {
        let alignment = match self {
            Self::Vectors => bvh_alignment::VECTORS,
            Self::Words => bvh_alignment::WORDS,
        };
        let access = if writes_nodes { bvh_access::WRITTEN } else { bvh_access::READ };
        variant.choose(alignment).choose(access).params::<NodeParams>()
    }
}

impl NodeParams {
    pub(crate) fn new(nodes: Range) -> Self {
        Self { nodes, node_capacity: (nodes.size() / NODE_SIZE) as u32 }
    }

    /// Checks the tree that a query reads. Its count plays no part, because a walk starts at the root.
    pub(crate) fn input(planner: &mut Planner<'_>, nodes: Slice<'_>) -> Result<Self, Error> {
        planner.input("nodes", nodes, NODE_SIZE, nodes.len().max(2)).map(Self::new)
    }

    pub(crate) fn alignment(&self) -> Alignment {
        if self.nodes.starts_a_vector() { Alignment::Vectors } else { Alignment::Words }
    }
}
