//! The hash table that finds equal keys, and the job that numbers the groups with it. `group/insert.wgsl` explains the
//! table, and `group/number.wgsl` the numbering.

use upsweep_kernels::internal::shaders::{File, group};
use upsweep_kernels::internal::{
    Arguments, Counted, Job, Planner, Profile, Range, Shape, Variant, random_word,
};
use upsweep_kernels::{Error, params};

use crate::members::offsets_of;
use crate::pack::PackedKeys;
use crate::stream::{self, Work};
use crate::tuning::GroupTuning;

/// The size of the table's header. It is a whole cache line, so that the atomics on it hold up no slot.
const HEADER_WORDS: u32 = 32;
/// The word of the header that counts the live words of marks. It must match `UPS_HEADER_MARK_WORDS`.
const HEADER_MARK_WORDS: u64 = 1;
/// The most parts in which a table is filled. More passes over the keys would cost more than the cache saves, so a
/// table that needs more is filled at once.
const MAX_PARTS: u32 = 8;

params! {
    /// The parameters of `group/table.wgsl` and `group/tabled.wgsl`.
    struct TableParams {
        table: Range,
        keys: Range,
        key_strides: [u32; 2],
        seed: [u32; 2],
        row_mask: u32,
        tag_mask: u32,
    }
}

params! {
    /// The parameters of `group/clear_table.wgsl` and `group/insert.wgsl`, which describe them.
    struct AttemptParams {
        marks: Range,
        links: Range,
        attempt: u32,
        most_slots: u32,
        most_probes: u32,
        pass_slots: u32,
        turns: u32,
    }
}

params! {
    struct InsertParams {
        count: Counted,
    }
}

params! {
    struct NumberParams {
        marks: Range,
        links: Range,
        firsts: Range,
        ids: Range,
        first_rows: Range,
        /// The length of `first_rows`.
        capacity: u32,
    }
}

/// The memory and the hash function of a table for some keys. [`NumberJob`] fills it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HashTable {
    params: TableParams,
    key_words: u32,
    rows: Counted,
    slots: u32,
}

impl HashTable {
    /// Allocates a table for `rows` keys. It has two slots for each, or up to `spare_slots` more while it fits the
    /// cache, since searches are shorter in an emptier table.
    pub(crate) fn new(
        planner: &mut Planner<'_>,
        keys: PackedKeys,
        rows: Counted,
        spare_slots: u32,
    ) -> Self {
        let (profile, len) = (planner.profile(), rows.limit);
        let tuning: GroupTuning = profile.tuning();
        let roomy = (2 * len + spare_slots.min(2 * len)).min(tuning.group_cached_slots);
        let in_binding = (profile.max_binding() / 4) as u32;
        // A table that a binding cannot hold gets fuller, up to four fifths. Past that, its dispatch reports the limit.
        let slots =
            roomy.max(2 * len).min(in_binding.saturating_sub(HEADER_WORDS)).max(len + len / 4 + 1);
        let row_mask = u32::MAX.checked_shr(len.leading_zeros()).unwrap_or(0);
        let params = TableParams {
            table: planner.scratch((HEADER_WORDS + slots).into()),
            keys: keys.range,
            key_strides: keys.strides,
            seed: [random_word(), random_word()],
            row_mask,
            tag_mask: !row_mask & !u32::MAX.checked_shr(tuning.group_tag_bits).unwrap_or(0),
        };
        Self { params, key_words: keys.words, rows, slots }
    }

    /// Starts the variant of a kernel that imports `group/table.wgsl`.
    pub(crate) fn variant(
        file: File,
        entry: &'static str,
        key_words: u32,
        profile: &Profile,
    ) -> Variant {
        // These kernels are safe without wgpu's runtime checks, whatever the operands hold. They use no subgroups, and
        // read no scratch that the same run has not written.
        //
        // - Loops. A search ends at an empty slot, and the table has more slots than rows or else limits the search.
        //   Every link leads to an earlier row. The other loops run up to the count, or have constant bounds.
        // - Divisors. `pass_slots` is not zero, and the number of tiles divides only a ticket below a multiple of it.
        // - Indices. A row is clamped to the count or comes from a token or a link, which only live rows make. A slot
        //   is below the number in use. A group's number comes from a scan, so it is compared with the capacity, or
        //   clamped, before it is an index.
        Variant::new(file, entry)
            .params::<TableParams>()
            .constant("UPS_HEADER_WORDS", HEADER_WORDS)
            .constant("UPS_KEY_WORDS", key_words)
            .unchecked(profile)
    }

    /// Returns the first arguments of a kernel from [`variant`](Self::variant).
    pub(crate) fn arguments(&self) -> Arguments {
        Arguments::from(&self.params)
    }

    /// Adds one attempt to insert all the rows. `params` says which, and how many slots it may use.
    fn attempt(&self, planner: &mut Planner<'_>, params: AttemptParams) -> Result<(), Error> {
        let (profile, rows) = (planner.profile(), self.rows);
        let cleared = Work::UpTo(params.most_slots);
        let arguments = self.arguments().with(&params);
        stream::dispatch_over(planner, clear_variant(profile), (rows, cleared), arguments)?;

        let tiles = rows.limit.div_ceil(insert_shape(self.key_words, profile).tile());
        let tiles = tiles * params.most_slots.div_ceil(params.pass_slots);
        let workgroups = tiles.min(profile.tuning::<GroupTuning>().group_workgroups);
        // The bound on the turns keeps a thread's loops short on a driver that runs the workgroups one after another.
        let params = AttemptParams { turns: tiles.div_ceil(workgroups.max(1)), ..params };
        let arguments = self.arguments().with(&params).with(&InsertParams { count: rows });
        planner.dispatch(insert_variant(self.key_words, profile), workgroups, arguments)
    }
}

fn insert_shape(key_words: u32, profile: &Profile) -> Shape {
    let tuned = profile.tuning::<GroupTuning>().group_insert;
    Shape { items: (tuned.items / key_words.div_ceil(2)).clamp(1, 32), ..tuned }
}

fn clear_variant(profile: &Profile) -> Variant {
    let variant = HashTable::variant(group::CLEAR_TABLE, "ups_clear_table", 1, profile);
    stream::variant(variant.params::<AttemptParams>(), stream::WIDE)
}

fn insert_variant(key_words: u32, profile: &Profile) -> Variant {
    HashTable::variant(group::INSERT, "ups_insert_rows", key_words, profile)
        .params::<AttemptParams>()
        .params::<InsertParams>()
        .shape(insert_shape(key_words, profile))
        .branching(profile)
}

/// Returns the kernels of steps 1, 3 and 4 of `group/number.wgsl`. Only the first looks at a key.
fn number_variants(key_words: u32, profile: &Profile) -> [Variant; 3] {
    let steps = [
        ("ups_count_firsts", key_words, stream::NARROW),
        ("ups_note_groups", 1, stream::NARROW),
        ("ups_number_rows", 1, stream::WIDE),
    ];
    steps.map(|(entry, key_words, tile)| {
        let variant = HashTable::variant(group::NUMBER, entry, key_words, profile);
        stream::variant(variant.params::<NumberParams>(), tile).branching(profile)
    })
}

pub(crate) fn variants(key_words: u32, profile: &Profile) -> impl Iterator<Item = Variant> + use<> {
    [clear_variant(profile), insert_variant(key_words, profile)]
        .into_iter()
        .chain(number_variants(key_words, profile))
}

/// Fills a hash table, and numbers the groups of equal keys by their first rows.
pub(crate) struct NumberJob {
    pub(crate) table: HashTable,
    /// Receives each row's group.
    pub(crate) ids: Range,
    /// Receives the first row of as many groups as it has room for. It may be none.
    pub(crate) first_rows: Range,
    /// Receives the number of groups.
    pub(crate) groups: Range,
}

impl Job for NumberJob {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let (Self { table, ids, first_rows, groups }, profile) = (self, planner.profile());
        let (rows, tuning) = (table.rows, profile.tuning::<GroupTuning>());
        let words = rows.limit.div_ceil(32);
        let [links, marks, counts, firsts] =
            [rows.limit, 2 * words, words, words].map(|len| planner.scratch(len.into()));

        let parts = table.slots.div_ceil(tuning.group_pass_slots);
        let last = AttemptParams {
            marks,
            links,
            most_slots: table.slots,
            most_probes: u32::MAX,
            pass_slots: if parts <= MAX_PARTS { tuning.group_pass_slots } else { u32::MAX },
            ..Default::default()
        };
        let may_give_up = table.slots > tuning.group_cached_slots;
        if may_give_up {
            let (most_slots, most_probes) = (tuning.group_cached_slots, tuning.group_probes);
            table.attempt(
                planner,
                AttemptParams { most_slots, most_probes, pass_slots: u32::MAX, ..last },
            )?;
        }
        table.attempt(planner, AttemptParams { attempt: may_give_up.into(), ..last })?;

        let [count_firsts, note_groups, number_rows] = number_variants(table.key_words, profile);
        let capacity = (first_rows.size() / 4) as u32;
        let params = NumberParams { marks, links, firsts, ids, first_rows, capacity };
        let in_header = table.params.table.part(4 * HEADER_MARK_WORDS, 4);
        let live_words =
            Counted { word: if rows.is_on_gpu() { in_header } else { Range::NONE }, limit: words };
        let each_word = (rows, Work::following(rows, words));
        let arguments = table.arguments().with(&NumberParams { firsts: counts, ..params });
        stream::dispatch_over(planner, count_firsts, each_word, arguments)?;
        offsets_of(planner, live_words, counts, firsts, groups)?;
        let arguments = table.arguments().with(&params);
        stream::dispatch_over(planner, note_groups, each_word, arguments.clone())?;
        stream::dispatch(planner, number_rows, rows, arguments)
    }
}
