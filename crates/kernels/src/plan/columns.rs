//! Checks the columns of a caller's function, binds them, and writes the WGSL that reads them. Transforms, maps and
//! predicates all reach their columns through this file and `shaders/core/column`.
//!
//! 1. `BoundColumns::new` sorts the columns into the distinct *arrays* that hold them, each of which takes one binding.
//!    Two fields of the same records share an array, and so do an output and the input that it overwrites.
//! 2. `check` has the planner check those arrays, which gives their ranges.
//! 3. `declare_arrays` and `add_reader` write the WGSL, and `params` gives a dispatch its bindings and offsets.

use upsweep_shaders::core::column;

use super::operands::checked_operand;
use super::planner::Planner;
use crate::error::within_limit;
use crate::format::{ElementType, Format, Kind};
use crate::range::{Counted, Range};
use crate::shader::{Arguments, Field, FieldType, Param, Params, UserCode, UserFunction};
use crate::slice::{check_number, with_len};
use crate::view::{Column, Storage};
use crate::{Error, Slice};

/// The most inputs that a function may have, and also the most outputs.
const MAX_COLUMNS: usize = 8;
/// The most arrays that a kernel binds for its columns.
const MAX_ARRAYS: usize = 16;
/// The binding number of the first array. The kernels' own bindings lie below it.
const FIRST_BINDING: usize = 16;

/// Makes the array of the names `PREFIX0`, `PREFIX1` and so on, because errors and parameters have static names.
macro_rules! numbered {
    ($prefix:literal) => { numbered!($prefix; 0 1 2 3 4 5 6 7) };
    ($prefix:literal; $($number:literal)*) => { [$(concat!($prefix, $number)),*] };
}

const ARRAYS: [&str; MAX_ARRAYS] = numbered!("array"; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

/// How an element divides into the *units* that a kernel reads: itself if it is narrower than a word, or else words.
#[derive(Clone, Copy, Debug)]
pub struct Units {
    /// The size of a unit: 1, 8, 16 or 32.
    pub bits: u32,
    /// The number of units in an element.
    pub count: u32,
    is_signed: bool,
    /// For a 16-bit float, the number of bits in its fraction. Zero for every other type.
    fraction: u32,
}

impl Units {
    /// Returns the units of `ty`. Fails, naming `argument`, if a caller's function cannot take such an element.
    pub fn of(argument: &'static str, ty: ElementType) -> Result<Self, Error> {
        if matches!(ty.size, 1 | 2) {
            let format = ty.format.unwrap_or(Format::unsigned(8 * ty.size as u32));
            let (bits, is_signed) = (format.bits, format.kind == Kind::Signed);
            return Ok(Self { bits, count: 1, is_signed, fraction: format.fraction });
        }
        let count = ty.words(argument)?;
        if count > UserFunction::MAX_WORDS {
            let reason =
                format!("it has {} bytes: keep to {}", ty.size, 4 * UserFunction::MAX_WORDS);
            return Err(Error::InvalidArgument { argument, reason });
        }
        Ok(Self { bits: 32, count, is_signed: false, fraction: 0 })
    }

    /// Fails, naming `argument`, unless a caller's function can have columns of these `types`.
    pub fn check_all(argument: &'static str, types: &[ElementType]) -> Result<(), Error> {
        if types.len() > MAX_COLUMNS {
            let reason = format!("it has {} columns: keep to {MAX_COLUMNS}", types.len());
            return Err(Error::InvalidArgument { argument, reason });
        }
        types.iter().try_for_each(|&ty| Self::of(argument, ty).map(drop))
    }

    /// Like [`check_all`](Self::check_all), but also fails if there is no column.
    pub fn check_some(argument: &'static str, types: &[ElementType]) -> Result<(), Error> {
        if types.is_empty() {
            return Err(Error::InvalidArgument {
                argument,
                reason: "it has no column: name one".into(),
            });
        }
        Self::check_all(argument, types)
    }

    /// The size of an element in bits.
    pub fn element_bits(self) -> u32 {
        self.bits * self.count
    }
}

/// How a kernel finds the elements of one column.
#[derive(Clone, Copy, Debug)]
pub struct BoundColumn {
    /// The layout of an element.
    pub units: Units,
    /// The number of the array that holds the elements.
    array: usize,
    /// The number of units from one element to the next.
    stride: u32,
    /// The number of units before the first element.
    offset: u32,
    /// For a view through indices, the number of the array that holds those.
    indices: Option<usize>,
}

impl BoundColumn {
    /// Whether the column is a plain array, so that a tile of it is a run of whole words.
    pub fn is_packed(&self) -> bool {
        self.indices.is_none() && self.stride == self.units.count && self.units.bits > 1
    }
}

/// One of the caller's slices, as a kernel binds it.
#[derive(Clone, Copy, Debug)]
struct BoundArray<'a> {
    name: &'static str,
    slice: Slice<'a>,
    /// The size in bits of an element or a record.
    bits: u64,
    /// For a bitmap, the number of bits before its first element.
    skipped_bits: u64,
    /// Whether the array is read through indices, so that every dispatch binds all of it.
    is_whole: bool,
    is_written: bool,
    /// The checked range, which starts at the word that holds the first element.
    range: Range,
}

impl<'a> BoundArray<'a> {
    fn new(name: &'static str, slice: Slice<'a>, bits: u64) -> Self {
        let range = Range::NONE;
        Self { name, slice, bits, skipped_bits: 0, is_whole: false, is_written: false, range }
    }

    /// Whether each element of this array lies in the same element of `other`, so that one binding serves both.
    fn lies_in(&self, other: &Self) -> bool {
        let place = |it: &Self| {
            let whole_len = it.is_whole.then_some(it.slice.len());
            (it.slice.buffer, it.slice.offset(), it.bits, it.skipped_bits, whole_len)
        };
        place(self) == place(other)
    }

    /// Returns the array as the planner checks it: a slice, its elements' size in bytes, and how many of them hold the
    /// first `len` elements of the column.
    fn operand(&self, len: u64) -> Result<(Slice<'a>, u64, u64), Error> {
        let (own_len, len) = (self.slice.len(), if self.is_whole { self.slice.len() } else { len });
        if self.bits > 1 {
            return Ok((self.slice, self.bits / 8, len));
        }
        if own_len < len {
            return Err(Error::TooShort { argument: self.name, len: own_len, needed: len });
        }
        if len > Planner::MAX_LEN {
            return Err(Error::TooLong { argument: self.name, len, max: Planner::MAX_LEN });
        }
        let words = |bits: u64| self.skipped_bits.saturating_add(bits).div_ceil(32);
        Ok((with_len(self.slice, words(own_len)), 4, words(len)))
    }
}

/// The inputs and the outputs of a caller's function, and the arrays that hold them.
#[derive(Clone, Debug, Default)]
pub struct BoundColumns<'a> {
    /// The inputs, in the order of the function's arguments.
    pub inputs: Vec<BoundColumn>,
    /// The outputs, all of which are packed.
    pub outputs: Vec<BoundColumn>,
    arrays: Vec<BoundArray<'a>>,
    /// The slices that lie in one of the `arrays`. They are checked, but have no binding of their own.
    sharing: Vec<BoundArray<'a>>,
    /// For each input, the name and the slice of the operand that has its length and its count.
    counted: Vec<(&'static str, Slice<'a>)>,
}

/// Returns what errors call column number `index` of `count`: the first of `names` if it is alone, as in `input`, and
/// otherwise a field of a tuple, as in `input.1`.
fn name_of(
    names: (&'static str, [&'static str; MAX_COLUMNS]),
    index: usize,
    count: usize,
) -> &'static str {
    if count == 1 { names.0 } else { names.1[index] }
}

/// Returns the units of each of `types`. Fails unless the caller has `given` as many columns.
fn units_of(
    argument: &'static str,
    given: usize,
    types: &[ElementType],
) -> Result<Vec<Units>, Error> {
    if given != types.len() {
        let reason = format!(
            "the function has {} such columns, not {given}: give one for each",
            types.len()
        );
        return Err(Error::InvalidArgument { argument, reason });
    }
    types.iter().map(|&ty| Units::of(argument, ty)).collect()
}

impl<'a> BoundColumns<'a> {
    /// Sorts the columns into arrays. The types must have passed [`Units::check_all`].
    pub fn new(
        (inputs, input_types): (&[Column<'a>], &[ElementType]),
        (outputs, output_types): (&[Slice<'a>], &[ElementType]),
    ) -> Result<Self, Error> {
        let mut columns = Self::default();
        // The outputs come first, so that an input which one of them overwrites finds its array.
        for (index, units) in
            units_of("output", outputs.len(), output_types)?.into_iter().enumerate()
        {
            let name = name_of(("output", numbered!("output.")), index, outputs.len());
            columns.add_output(name, outputs[index], units, Range::NONE);
        }
        for index in 0..units_of("input", inputs.len(), input_types)?.len() {
            let names =
                [("input", numbered!("input.")), ("indices", numbered!("indices of input."))];
            let names = names.map(|it| name_of(it, index, inputs.len()));
            columns.add_named_input(names, &inputs[index], input_types[index])?;
        }
        Ok(columns)
    }

    /// Adds an input of the type `ty`. Errors call its elements and its indices by the two `names`.
    pub fn add_named_input(
        &mut self,
        names: [&'static str; 2],
        column: &Column<'a>,
        ty: ElementType,
    ) -> Result<(), Error> {
        let is_bool = ty.format.is_some_and(|it| it.kind == Kind::Bool);
        let input = self.add_input(names, column, Units::of(names[0], ty)?, is_bool)?;
        self.inputs.push(input);
        Ok(())
    }

    /// Returns the checked range of input number `input`, if that is a plain array.
    pub fn packed_range(&self, input: usize) -> Option<Range> {
        let column = &self.inputs[input];
        column.is_packed().then(|| self.arrays[column.array].range)
    }

    /// Checks how an input is stored, and adds its arrays. `names` are those of its elements and of its indices.
    fn add_input(
        &mut self,
        [name, indices_name]: [&'static str; 2],
        column: &Column<'a>,
        mut units: Units,
        is_bool: bool,
    ) -> Result<BoundColumn, Error> {
        let invalid = |reason: String| Err(Error::InvalidArgument { argument: name, reason });
        if column.has_more_indices {
            return invalid(
                "a view can have only one array of indices: gather the one by the other first"
                    .into(),
            );
        }
        let mut array = BoundArray::new(name, column.slice, units.element_bits().into());
        let (stride, offset) = match column.storage {
            Storage::Packed => (units.count, 0),
            Storage::Field { stride, offset } => {
                let (unit, size) = (u64::from(units.bits / 8), u64::from(units.element_bits() / 8));
                if offset.saturating_add(size) > stride {
                    return invalid(format!(
                        "a field of {size} bytes at byte {offset} does not fit a record of {stride}: \
                         mend the offset or the type"
                    ));
                }
                if !(stride | offset).is_multiple_of(unit) || stride > u32::MAX.into() {
                    return invalid(format!(
                        "the field lies at byte {offset} of {stride}: make both multiples of {unit}, below 2^32"
                    ));
                }
                array.bits = 8 * stride;
                ((stride / unit) as u32, (offset / unit) as u32)
            }
            Storage::Bits { .. } if !is_bool => {
                return invalid("a bitmap is a column of `bool`: take it as one".into());
            }
            Storage::Bits { offset, available } => {
                let (len, end) = (column.slice.len(), offset.saturating_add(column.slice.len()));
                if end > available {
                    return invalid(format!(
                        "{len} bits after the first {offset} do not fit an array of {available} bits: take fewer"
                    ));
                }
                (array.bits, array.skipped_bits, units.bits) = (1, offset, 1);
                (1, (offset % 32) as u32)
            }
        };
        self.counted.push(column.indices.map_or((name, column.slice), |it| (indices_name, it)));
        let array = self.add_array(BoundArray { is_whole: column.indices.is_some(), ..array });
        let indices =
            column.indices.map(|it| self.add_array(BoundArray::new(indices_name, it, 32)));
        Ok(BoundColumn { units, array, stride, offset, indices })
    }

    /// Returns the number of the array in which `array` lies, and adds it if there is none.
    fn add_array(&mut self, array: BoundArray<'a>) -> usize {
        let found = self.arrays.iter().position(|it| array.lies_in(it));
        if found.is_some() { &mut self.sharing } else { &mut self.arrays }.push(array);
        found.unwrap_or(self.arrays.len() - 1)
    }

    /// Returns what [`Planner::count`] needs: the name of the operand that the count applies to, and the slices whose
    /// counts it follows. Those are the inputs' or, if there are none, the whole of the first output.
    pub fn counted(&self) -> (&'static str, Vec<Slice<'a>>) {
        let slices = Vec::from_iter(self.counted.iter().map(|it| it.1));
        match (self.counted.first(), self.arrays.first()) {
            (None, Some(output)) => (output.name, vec![with_len(output.slice, output.slice.len())]),
            (first, _) => (first.map_or("input", |it| it.0), slices),
        }
    }

    /// Has the planner check every column as far as `count` can reach, and gives that count to the outputs.
    pub fn check(&mut self, planner: &mut Planner<'_>, count: Counted) -> Result<(), Error> {
        let len = count.limit.into();
        for array in &self.sharing {
            let (slice, size, len) = array.operand(len)?;
            checked_operand(array.name, slice, size, len)?;
        }
        for array in &mut self.arrays {
            let (slice, size, len) = array.operand(len)?;
            let add = match array.is_written {
                true if self.sharing.iter().any(|it| it.lies_in(array)) => Planner::in_place,
                true => Planner::output,
                false => Planner::input,
            };
            array.range = add(planner, array.name, slice, size, len)?
                .part(array.skipped_bits / 32 * 4, u64::MAX);
            if array.is_whole {
                planner.check_fits(array.range)?;
            }
            if array.is_written {
                planner.set_count(&[array.range], count);
            }
        }
        Ok(())
    }

    /// Adds an output of `ty` that lies in the plan's own memory, and returns its range. Call this after
    /// [`check`](Self::check).
    pub fn add_scratch_output(
        &mut self,
        planner: &mut Planner<'_>,
        ty: ElementType,
        len: u64,
    ) -> Result<Range, Error> {
        let range = planner.scratch((len * ty.size as u64).div_ceil(4));
        self.add_output("scratch", Slice::placeholder(len), Units::of("scratch", ty)?, range);
        Ok(range)
    }

    fn add_output(&mut self, name: &'static str, slice: Slice<'a>, units: Units, range: Range) {
        let (array, stride) = (self.arrays.len(), units.count);
        self.outputs.push(BoundColumn { units, array, stride, offset: 0, indices: None });
        let array = BoundArray::new(name, slice, units.element_bits().into());
        self.arrays.push(BoundArray { is_written: true, range, ..array });
    }

    /// Fails unless the device lets a kernel bind the columns' arrays and `others` more.
    pub fn check_bindings(&self, planner: &Planner<'_>, others: usize) -> Result<(), Error> {
        if self.arrays.len() > MAX_ARRAYS {
            let reason =
                format!("the columns lie in {} arrays: keep to {MAX_ARRAYS}", self.arrays.len());
            return Err(Error::InvalidArgument { argument: "input", reason });
        }
        let available = planner.profile().limits.max_storage_buffers_per_shader_stage;
        let needed = (self.arrays.len() + others) as u64;
        within_limit("input", "max_storage_buffers_per_shader_stage", needed, available.into())
    }

    /// The most bytes that a dispatch binds in one array for each of its elements.
    pub fn element_size(&self) -> u64 {
        let sizes = self.arrays.iter().filter(|it| !it.is_whole).map(|it| it.bits.div_ceil(8));
        sizes.max().unwrap_or(1)
    }

    /// Adds the declarations of the arrays' bindings to `code`.
    pub fn declare_arrays(&self, code: &mut UserCode) {
        for (index, array) in self.arrays.iter().enumerate() {
            let given = [
                ("NAME", format!("ups_{}", ARRAYS[index])),
                ("BINDING", (FIRST_BINDING + index).to_string()),
                ("ACCESS", if array.is_written { "read_write" } else { "read" }.into()),
            ];
            code.instantiate(
                column::ARRAY,
                String::new(),
                given.map(|(name, it)| (name.into(), it)).into(),
            );
        }
    }

    /// Adds `PREFIX_word(index, word)` to `code`, which reads one word of an element of input number `input`.
    pub fn add_reader(&self, code: &mut UserCode, input: usize, prefix: String) {
        let file =
            if self.inputs[input].indices.is_some() { column::THROUGH } else { column::READ };
        code.instantiate(file, prefix, self.input_arguments(input));
    }

    /// Returns what the templates in `core/column` need to know about input number `input`.
    pub fn input_arguments(&self, input: usize) -> Vec<(String, String)> {
        let column = &self.inputs[input];
        let of_input = |field: &str| format!("ups_params.{field}[{}][{}]", input / 4, input % 4);
        let mut given = self.arguments(column);
        given.push(("offset".into(), of_input("column_offsets")));
        if let Some(indices) = column.indices {
            given.extend([
                ("indices".into(), format!("ups_{}", ARRAYS[indices])),
                ("indices_at".into(), format!("ups_params.{}_at", ARRAYS[indices])),
                ("len".into(), of_input("column_lens")),
            ]);
        }
        given
    }

    /// Returns what a template needs to know about any `column`, be it an input or an output.
    pub fn arguments(&self, column: &BoundColumn) -> Vec<(String, String)> {
        let Units { bits, count, is_signed, fraction } = column.units;
        let given = [
            ("array", format!("ups_{}", ARRAYS[column.array])),
            ("at", format!("ups_params.{}_at", ARRAYS[column.array])),
            ("BITS", format!("{bits}u")),
            ("UNITS", format!("{count}u")),
            ("STRIDE", format!("{}u", column.stride)),
            ("SIGNED", is_signed.to_string()),
            ("FRACTION", format!("{fraction}u")),
        ];
        given.map(|(name, it)| (name.into(), it)).into()
    }

    /// Returns the parameters of a dispatch that binds `len` elements, of which element `first` has the index 0.
    pub fn params(&self, first: u64, len: u64) -> ColumnParams {
        let mut params = ColumnParams::default();
        // The bits between the start of an array's binding and the start of its first element or record.
        let lead =
            |array: &BoundArray<'_>| if array.is_whole { 0 } else { first * array.bits % 32 };
        for (range, array) in params.arrays.iter_mut().zip(&self.arrays) {
            let bits = lead(array) + array.skipped_bits % 32 + len * array.bits;
            *range = match array.is_whole {
                true => array.range,
                false => array.range.part(first * array.bits / 32 * 4, bits.div_ceil(32) * 4),
            };
        }
        for (index, input) in self.inputs.iter().enumerate() {
            let array = &self.arrays[input.array];
            params.offsets[index] = input.offset + lead(array) as u32 / input.units.bits;
            params.lens[index] = array.slice.len() as u32;
        }
        params
    }
}

impl Planner<'_> {
    /// Checks the `parameters` of a caller's `function`, which must be given exactly when there is a function that
    /// takes them. Returns [`Range::NONE`] if there are none.
    pub fn parameters(
        &mut self,
        function: Option<&UserFunction>,
        parameters: Option<Slice<'_>>,
    ) -> Result<Range, Error> {
        let invalid = |reason: &str| {
            Err(Error::InvalidArgument { argument: "parameters", reason: reason.into() })
        };
        match (function.map_or(0, |it| it.parameter_words), parameters) {
            (0, None) => Ok(Range::NONE),
            (0, Some(_)) => invalid("no map, predicate or transform takes them: leave them out"),
            (_, None) => invalid("the function has an argument for them: give it a buffer"),
            (words, Some(slice)) => {
                check_number("parameters", slice, function.and_then(|it| it.parameter_number))?;
                self.small_input("parameters", slice, 4 * u64::from(words))
            }
        }
    }
}

/// The parameters through which a kernel finds its columns. [`params!`](crate::params) cannot declare them, because it
/// has no arrays of ranges.
#[derive(Clone, Copy, Debug, Default)]
pub struct ColumnParams {
    /// For each input, the number of units before its first element.
    offsets: [u32; MAX_COLUMNS],
    /// For each input that is read through indices, the number of its values.
    lens: [u32; MAX_COLUMNS],
    arrays: [Range; MAX_ARRAYS],
}

impl Params for ColumnParams {
    const FIELDS: &'static [Field] = &{
        let mut fields = [("column_offsets", FieldType::Words(MAX_COLUMNS)); 2 + MAX_ARRAYS];
        fields[1].0 = "column_lens";
        let mut index = 0;
        while index < MAX_ARRAYS {
            fields[2 + index] = (ARRAYS[index], FieldType::Range);
            index += 1;
        }
        fields
    };

    fn write(&self, arguments: &mut Arguments) {
        self.offsets.write("column_offsets", arguments);
        self.lens.write("column_lens", arguments);
        ARRAYS.iter().zip(&self.arrays).for_each(|(name, range)| range.write(name, arguments));
    }
}
