//! Converts a blueprint into the JavaScript objects that `js/src/planner.ts` declares. Keep the two files in step.

use js_sys::Uint32Array;
use upsweep_kernels::internal::{
    Blueprint, Buffer, BufferId, Entry, Launch, OwnBuffer, PLACEHOLDER_SIZE,
};
use upsweep_kernels::wgpu::BufferUsages;
use wasm_bindgen::JsValue;

use crate::js::{array, number, object};

/// `GPUBufferUsage.STORAGE`.
pub(crate) const STORAGE: u32 = 0x80;

/// A caller's `GPUBuffer` or typed array, with the first option that names it, for error messages.
pub(crate) struct CallerBuffer {
    pub(crate) argument: &'static str,
    pub(crate) memory: JsValue,
}

/// Converts `blueprint`. The id of each of its described buffers is an index into `given`.
pub(crate) fn to_js(blueprint: &Blueprint<JsValue>, given: &[CallerBuffer]) -> JsValue {
    // A dispatch refers to a buffer by its index in `bound`, which lists each buffer once, in order of first use.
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
        // The placeholder, which fills bindings that a kernel declares but has no operand for.
        _ => own(&OwnBuffer {
            size: PLACEHOLDER_SIZE,
            usage: BufferUsages::STORAGE,
            words: None,
            is_scratch: false,
        }),
    });
    object([
        ("label", blueprint.label.as_str().into()),
        ("buffers", array(buffers)),
        ("launches", launches),
    ])
}

/// Converts one dispatch. `index_of` gives a buffer's index in the blueprint's list of buffers.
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
        ("height", launch.height_and_depth[0].into()),
        ("depth", launch.height_and_depth[1].into()),
        ("indirect", indirect.into()),
    ])
}

/// Converts the entry for a caller's buffer. It counts as written if any of the operands that lie in it is.
fn operand(blueprint: &Blueprint<JsValue>, index: usize, given: &[CallerBuffer]) -> JsValue {
    let (buffer, _) = &blueprint.operands[index];
    let Buffer::Described(described) = buffer else {
        unreachable!("all buffers here are described")
    };
    let is_written =
        blueprint.operands.iter().any(|(other, is_written)| other == buffer && *is_written);
    let CallerBuffer { argument, memory } = &given[described.id];
    object([
        ("argument", (*argument).into()),
        ("memory", memory.clone()),
        ("isWritten", is_written.into()),
    ])
}

/// Converts the entry for a buffer that the plan creates, with its usage as `GPUBufferUsage` flags.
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
