//! Chooses the tile for a transform's columns, and composes its kernel; see `transform/transform.wgsl`.

use std::sync::Arc;

use upsweep_kernels::internal::shaders::transform;
use upsweep_kernels::internal::{BoundColumn, BoundColumns, Profile, Shape, UserCode, Variant};

use crate::tuning::TransformTuning;

/// The most words in a group that is staged. A longer group would not fit workgroup memory.
const WIDEST_STAGED: u32 = 96;
/// The fewest threads to which a workgroup shrinks so that its stage fits. The widest staged group then still fits the
/// default limit on workgroup memory.
const FEWEST_THREADS: u32 = 32;
/// The most words that a tile stages, unless it has the fewest threads. Several workgroups then share a multiprocessor.
const STAGE_WORDS: u32 = 3072;

/// How a transform's threads share out its elements.
pub(crate) struct Tile<'a> {
    columns: &'a BoundColumns<'a>,
    tuning: TransformTuning,
    threads: u32,
    /// The number of consecutive elements in a group; see `transform/tile.wgsl`.
    group: u32,
    /// The number of groups that each thread takes.
    groups: u32,
}

impl<'a> Tile<'a> {
    pub(crate) fn new(columns: &'a BoundColumns<'a>, profile: &Profile) -> Self {
        let tuning: TransformTuning = profile.tuning();
        let all = || columns.inputs.iter().chain(&columns.outputs);
        let group =
            all().filter(|it| it.is_packed()).map(|it| 32 / it.units.bits).max().unwrap_or(1);
        let widest =
            all().map(|it| (group * it.units.element_bits()).div_ceil(32)).max().unwrap_or(1);
        let groups = (tuning.transform.items / widest).min(tuning.transform_calls / group).max(1);
        let mut tile = Self { columns, tuning, threads: tuning.transform.threads, group, groups };
        while tile.staged_words() > STAGE_WORDS
            && (tile.groups > 1 || tile.threads > FEWEST_THREADS)
        {
            match tile.threads > FEWEST_THREADS {
                true => tile.threads = (tile.threads / 2).max(FEWEST_THREADS),
                false => tile.groups -= 1,
            }
        }
        tile
    }

    /// The number of threads, and of elements in each.
    pub(crate) fn shape(&self) -> Shape {
        Shape { threads: self.threads, items: self.group * self.groups }
    }

    /// The number of words in one group of a packed `column`.
    fn group_words(&self, column: &BoundColumn) -> u32 {
        self.group * column.units.element_bits() / 32
    }

    fn is_staged(&self, column: &BoundColumn, is_output: bool) -> bool {
        let TransformTuning {
            transform_staged_loads: loads, transform_staged_stores: stores, ..
        } = self.tuning;
        let fewest = if is_output { stores } else { loads };
        column.is_packed() && (fewest..=WIDEST_STAGED).contains(&self.group_words(column))
    }

    /// The number of words in the tile of the widest column that is staged, or zero if none is.
    fn staged_words(&self) -> u32 {
        let inputs = self.columns.inputs.iter().filter(|it| self.is_staged(it, false));
        let staged =
            inputs.chain(self.columns.outputs.iter().filter(|it| self.is_staged(it, true)));
        self.threads * self.groups * staged.map(|it| self.group_words(it)).max().unwrap_or(0)
    }

    /// Returns what the templates in `shaders/transform` need to know about a thread's share of `column`.
    fn share(&self, column: &BoundColumn, is_output: bool) -> [(String, String); 4] {
        let given = [
            ("GROUP_WORDS", format!("{}u", self.group_words(column))),
            ("HELD", format!("{}u", self.groups * self.group_words(column))),
            ("HELD_UNITS", format!("{}u", self.shape().items * column.units.count)),
            ("IS_STAGED", self.is_staged(column, is_output).to_string()),
        ];
        given.map(|(name, it)| (name.into(), it))
    }

    /// Returns a copy of a template for each column, and the functions that call those copies.
    fn code(&self) -> UserCode {
        let (columns, mut code) = (self.columns, UserCode::default());
        let (mut loads, mut unpacks, mut stores) = (String::new(), String::new(), String::new());
        columns.declare_arrays(&mut code);
        for (index, input) in columns.inputs.iter().enumerate() {
            let (prefix, mut given) = (format!("ups_input{index}"), columns.input_arguments(index));
            given.extend(self.share(input, false));
            loads += &format!("{prefix}_load(span); ");
            if input.is_packed() {
                unpacks += &format!("{prefix}_unpack(span); ");
                code.instantiate(transform::PACKED_INPUT, prefix, given);
            } else {
                columns.add_reader(&mut code, index, format!("{prefix}_view"));
                given.push(("read".into(), format!("{prefix}_view_word")));
                code.instantiate(transform::VIEW_INPUT, prefix, given);
            }
        }
        for (index, output) in columns.outputs.iter().enumerate() {
            let (prefix, mut given) = (format!("ups_output{index}"), columns.arguments(output));
            given.extend(self.share(output, true));
            stores += &format!("{prefix}_store(span); ");
            code.instantiate(transform::OUTPUT, prefix, given);
        }
        code.text("prelude", format!("fn ups_load_inputs(span: UpsSpan) {{ {loads}{unpacks}}}"));
        code.text("prelude", format!("fn ups_store_outputs(span: UpsSpan) {{ {stores}}}"));
        code
    }

    /// Starts the variant of the kernel, with all that depends on the columns.
    pub(crate) fn variant(&self) -> Variant {
        // The stage has a gap after every 32 words.
        let stage_words = self.staged_words() + self.staged_words() / 32;
        Variant::new(transform::TRANSFORM, "ups_transform")
            .shape(self.shape())
            .constant("UPS_GROUP", self.group)
            .constant("UPS_STAGE_WORDS", stage_words.max(1))
            .column_code(Arc::new(self.code()))
    }
}
