//! Joins the blueprints of a sequence's steps into one, and assigns buffers to the sequence's arrays and to scratch.
//!
//! An array lives from the first step that binds it to the last, and scratch lives for its own step. Those whose lives
//! do not overlap take turns in one buffer. No buffer holds two of them at once, because a dispatch that reads one part
//! of a buffer and writes another needs a variant of its kernel, and because their sum could exceed `max_buffer_size`.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use wgpu::BufferUsages;

use crate::plan::{Blueprint, BufferId, Entry, Launch, OwnBuffer};
use crate::slice::{Buffer, Temporary};

/// Memory that is needed only for some steps.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tenant {
    Array(Temporary),
    /// A step, and the index of one of its own buffers.
    Scratch(usize, usize),
}

/// The size of a tenant in bytes, and the steps for which it is needed.
type Need = (u64, RangeInclusive<usize>);

/// Returns the tenant that `buffer` stands for in the blueprint of `step`, if any, and its size.
fn tenant<P>(blueprint: &Blueprint<P>, step: usize, buffer: BufferId) -> Option<(Tenant, u64)> {
    match buffer {
        BufferId::Operand(index) => match blueprint.operands[index].0 {
            Buffer::Temporary(memory) => Some((Tenant::Array(memory), memory.size)),
            _ => None,
        },
        BufferId::Own(index) => {
            let own = &blueprint.own[index];
            own.is_scratch.then_some((Tenant::Scratch(step, index), own.size))
        }
        _ => None,
    }
}

/// Returns the size of each shared buffer, and the buffer for each of `needs`. The largest need goes first, and each
/// takes the smallest buffer that is free for all its steps.
fn share(needs: &[Need]) -> (Vec<u64>, Vec<usize>) {
    let mut order = Vec::from_iter(0..needs.len());
    order.sort_by_key(|&index| Reverse(needs[index].0));
    let (mut buffers, mut assigned) = (Vec::<Vec<&Need>>::new(), vec![0; needs.len()]);
    for index in order {
        let need @ (_, steps) = &needs[index];
        let is_apart =
            |other: &&Need| other.1.end() < steps.start() || steps.end() < other.1.start();
        assigned[index] =
            buffers.iter().rposition(|it| it.iter().all(is_apart)).unwrap_or(buffers.len());
        buffers.resize(buffers.len().max(assigned[index] + 1), Vec::new());
        buffers[assigned[index]].push(need);
    }
    (buffers.iter().map(|needs| needs[0].0).collect(), assigned)
}

/// Joins `steps` into one blueprint. No launch of the result binds a [`Buffer::Temporary`].
pub fn join<P>(label: String, steps: Vec<Blueprint<P>>) -> Blueprint<P> {
    let (mut tenants, mut needs) = (Vec::new(), Vec::<Need>::new());
    for (step, blueprint) in steps.iter().enumerate() {
        let entries = blueprint.launches.iter().flat_map(|launch| &launch.entries);
        for (tenant, size) in entries.filter_map(|entry| tenant(blueprint, step, entry.buffer)) {
            match tenants.iter().position(|&it| it == tenant) {
                Some(index) => needs[index].1 = *needs[index].1.start()..=step,
                None => {
                    tenants.push(tenant);
                    needs.push((size, step..=step));
                }
            }
        }
    }
    let (sizes, assigned) = share(&needs);
    // A caller's own kernel may bind an array as a uniform.
    let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM;
    let own =
        sizes.into_iter().map(|size| OwnBuffer { size, usage, words: None, is_scratch: true });
    let mut whole =
        Blueprint { label, operands: Vec::new(), own: own.collect(), launches: Vec::new() };

    for (step, blueprint) in steps.into_iter().enumerate() {
        let renumber = |buffer| match (tenant(&blueprint, step, buffer), buffer) {
            (Some((tenant, _)), _) => {
                let index = tenants.iter().position(|&it| it == tenant);
                BufferId::Own(assigned[index.expect("every tenant was listed")])
            }
            (None, BufferId::Operand(index)) => BufferId::Operand(whole.operands.len() + index),
            (None, BufferId::Own(index)) => {
                let before = blueprint.own[..index].iter().filter(|it| !it.is_scratch).count();
                BufferId::Own(whole.own.len() + before)
            }
            (None, other) => other,
        };
        let launches = Vec::from_iter(blueprint.launches.iter().map(|launch| {
            Launch {
                kernel: launch.kernel.clone(),
                entries: launch
                    .entries
                    .iter()
                    .map(|&it| Entry { buffer: renumber(it.buffer), ..it })
                    .collect(),
                indirect: launch.indirect.map(|(buffer, offset)| (renumber(buffer), offset)),
                ..*launch
            }
        }));
        whole.launches.extend(launches);
        whole.operands.extend(blueprint.operands);
        whole.own.extend(blueprint.own.into_iter().filter(|it| !it.is_scratch));
    }
    whole
}

#[test]
fn needs_share_a_buffer_exactly_when_their_steps_are_apart() {
    // A chain of arrays, each read by the step after the one that writes it, takes turns in two buffers.
    let chain = Vec::from_iter((0..5).map(|step| (100, step..=step + 1)));
    assert_eq!(share(&chain), (vec![100, 100], vec![0, 1, 0, 1, 0]));
    // A small need goes into the smaller of two free buffers, and a long-lived one shares with nothing.
    let mixed = [(100, 0..=0), (50, 0..=0), (10, 1..=1), (4, 0..=1)];
    assert_eq!(share(&mixed), (vec![100, 50, 4], vec![0, 1, 1, 2]));
}
