//! Writes a blueprint as `js/src/planner.ts` declares it.

use js_sys::Uint32Array;
use upsweep_kernels::internal::{
    Blueprint, Buffer, BufferId, Entry, Launch, OwnBuffer, PLACEHOLDER_SIZE,
};
use upsweep_kernels::wgpu::BufferUsages;
use wasm_bindgen::JsValue;

use crate::options::{array, object};

/// `GPUBufferUsage.STORAGE`.
pub(crate) const STORAGE: u32 = 0x80;

/// A caller's buffer or typed array, and the first argument that names it.
pub(crate) struct Given {
    pub(crate) argument: &'static str,
    pub(crate) memory: JsValue,
}

/// The ids of its operands' buffers are indices of `given`.
pub(crate) fn to_js(blueprint: &Blueprint<JsValue>, given: &[Given]) -> JsValue {
    // Each buffer is listed once, where it is first bound.
    let mut bound = Vec::new();
    let mut index_of = |id: BufferId| -> JsValue {
        let known = bound.iter().position(|&it| it == id);
        bound.extend(known.is_none().then_some(id));
        known.unwrap_or(bound.len() - 1).into()
    };
    let launches = array(blueprint.launches.iter().map(|it| launch(it, &mut index_of)));
    let buffers = bound.into_iter().map(|id| match id {
        BufferId::Operand(index) => operand(blueprint, index, given),
        BufferId::Own(index) => own(&blueprint.own[index]),
        _ => own(&OwnBuffer { size: PLACEHOLDER_SIZE, usage: BufferUsages::STORAGE, words: None }),
    });
    object([
        ("label", blueprint.label.as_str().into()),
        ("buffers", array(buffers)),
        ("launches", launches),
    ])
}

fn launch(launch: &Launch<JsValue>, index_of: &mut impl FnMut(BufferId) -> JsValue) -> JsValue {
    let entries = array(launch.entries.iter().map(|&Entry { binding, buffer, offset, size }| {
        object([
            ("binding", binding.into()),
            ("buffer", index_of(buffer)),
            ("offset", number(offset)),
            ("size", number(size)),
        ])
    }));
    let indirect = launch
        .indirect
        .map(|(buffer, offset)| object([("buffer", index_of(buffer)), ("offset", number(offset))]));
    object([
        ("kernel", launch.kernel.pipeline.clone()),
        ("entries", entries),
        ("workgroups", launch.workgroups.into()),
        ("indirect", indirect.into()),
    ])
}

fn operand(blueprint: &Blueprint<JsValue>, index: usize, given: &[Given]) -> JsValue {
    let (buffer, _) = &blueprint.operands[index];
    let Buffer::Described(described) = buffer else { unreachable!("no buffer is wgpu's") };
    let is_written =
        blueprint.operands.iter().any(|(other, is_written)| other == buffer && *is_written);
    let Given { argument, memory } = &given[described.id];
    object([
        ("argument", (*argument).into()),
        ("memory", memory.clone()),
        ("isWritten", is_written.into()),
    ])
}

fn own(buffer: &OwnBuffer) -> JsValue {
    let usages = [
        (BufferUsages::UNIFORM, 0x40),
        (BufferUsages::STORAGE, STORAGE),
        (BufferUsages::INDIRECT, 0x100),
    ];
    let usage: u32 = usages.iter().filter(|it| buffer.usage.contains(it.0)).map(|it| it.1).sum();
    object([
        ("size", number(buffer.size)),
        ("usage", usage.into()),
        ("contents", buffer.words.as_deref().map(Uint32Array::from).into()),
    ])
}

/// Not the `BigInt` that a `u64` becomes by itself.
pub(crate) fn number(value: u64) -> JsValue {
    (value as f64).into()
}
