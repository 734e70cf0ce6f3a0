//! Reports the first step of a sequence whose results did not fit its output.
//!
//! A later step may overwrite a count, so each step that can overflow is followed at once by a dispatch of one thread.
//! That dispatch reads the report so far and the step's count, and writes the next report. The last one writes to the
//! caller's status.

use bytemuck::{Pod, Zeroable};
use upsweep_shaders::common;

use super::Stage;
use crate::plan::Planner;
use crate::range::{Counted, Range};
use crate::shader::Variant;
use crate::{Array, Context, Error};

/// Whether the results of any step of a [`Sequence`](crate::Sequence) did not fit its output. An output that is too
/// short holds the first results, and the later steps run on those. So only the first such step is reported.
///
/// [`Sequence::status`](crate::Sequence::status) has every run write one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Overflow {
    /// The number of the step, as [`Sequence::add`](crate::Sequence::add) returned it.
    pub step: u32,
    /// The number of elements that the step's output needs, or zero if all the results of every step fit.
    pub needed: u32,
}

impl Overflow {
    /// Whether any step overflowed.
    pub fn has_happened(self) -> bool {
        self.needed > 0
    }
}

crate::params! {
    struct CheckParams {
        count: Counted,
        capacity: u32,
        step: u32,
        earlier: Range,
        report: Range,
    }
}

/// Returns the kernel that checks one step's count.
pub(crate) fn variant() -> Variant {
    Variant::new(common::CHECK_OVERFLOW, "ups_check_overflow").params::<CheckParams>()
}

/// Returns `stages` with a check after each one that can overflow.
pub(super) fn with_checks(
    context: &Context,
    stages: &[Stage],
    status: &Array<Overflow>,
) -> Result<Vec<Stage>, Error> {
    const SIZE: u64 = size_of::<Overflow>() as u64;
    let last = stages.iter().rposition(|stage| stage.first.1.counts.overflow.is_some());
    let (mut checked, mut earlier) = (Vec::new(), None::<Array<Overflow>>);
    let start = |report: &Array<Overflow>| {
        let mut planner = Planner::new(context, "upsweep overflow");
        if let crate::slice::Buffer::Temporary(_) = status.slice().buffer {
            let reason =
                "it belongs to a sequence, and so cannot be read: use an array of your own";
            return Err(Error::InvalidArgument { argument: "status", reason: reason.into() });
        }
        let report = planner.result("status", Some(report.typed_slice()), SIZE, 1)?;
        planner.write_output_counts()?;
        Ok((planner, report))
    };
    for (index, stage) in stages.iter().enumerate() {
        checked.push(stage.clone());
        let Some((word, capacity)) = &stage.first.1.counts.overflow else { continue };
        let next = if Some(index) == last { status.clone() } else { Array::temporary(1, SIZE).0 };
        let (mut planner, report) = start(&next)?;
        let params = CheckParams {
            count: Counted {
                word: planner.small_input("count", word.slice(), 4)?,
                limit: u32::MAX,
            },
            capacity: *capacity,
            step: stage.step,
            earlier: match &earlier {
                Some(earlier) => planner.small_input("status", earlier.slice(), SIZE)?,
                None => Range::NONE,
            },
            report,
        };
        planner.dispatch(variant(), 1, &params)?;
        checked.push(stage.beside(planner));
        earlier = Some(next);
    }
    if last.is_none() {
        let (mut planner, report) = start(status)?;
        planner.fill(report, [0; 2])?;
        let first = (context.clone(), planner.layout);
        let step = stages.last().map_or(0, |stage| stage.step + 1);
        checked.push(Stage { step, label: "status".into(), first, fallback: None, scratch: None });
    }
    Ok(checked)
}
