//! Changes to a tuning, as `--tuning` spells them: `scan=256x33,polls=64`.

use std::num::NonZeroU32;
use std::str::FromStr;

use anyhow::{Context as _, Error, Result, bail, ensure};
use upsweep_kernels::internal::{Shape, Tuning, profile_of, with_tuning};
use upsweep_kernels::{Context, internal};

#[derive(Clone, Debug)]
pub(crate) struct TuningSpec(pub(crate) String);

impl TuningSpec {
    /// `context` with these changes to its row of the tuning table.
    pub(crate) fn apply(&self, context: &Context) -> Result<Context> {
        Ok(with_tuning(context, self.change(profile_of(context).tuning)?))
    }

    fn change(&self, mut tuning: Tuning) -> Result<Tuning> {
        for setting in self.0.split(',') {
            set(&mut tuning, setting).with_context(|| format!("`{setting}`"))?;
        }
        Ok(tuning)
    }
}

impl FromStr for TuningSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let spec = Self(text.to_owned());
        let any_tuning = internal::Profile::all()[0].tuning;
        spec.change(any_tuning).map_err(|error: Error| format!("{error:#}"))?;
        Ok(spec)
    }
}

fn set(tuning: &mut Tuning, setting: &str) -> Result<()> {
    let (field, value) = setting.split_once('=').context("write FIELD=VALUE")?;
    match field {
        "scan" => tuning.scan = shape(value)?,
        "sort" => tuning.sort = shape(value)?,
        "sort_wide" => tuning.sort_wide = shape(value)?,
        "sort_wide_from" => tuning.sort_wide_from = value.parse()?,
        "sort_narrow" => tuning.sort_narrow = shape(value)?,
        "sort_narrow_up_to" => tuning.sort_narrow_up_to = value.parse()?,
        "sort_local" => tuning.sort_local = shape(value)?,
        "histogram" => tuning.histogram = shape(value)?,
        "histogram_workgroups" => tuning.histogram_workgroups = value.parse::<NonZeroU32>()?.get(),
        "scan_rounds" => tuning.scan_rounds = value.parse::<NonZeroU32>()?.get(),
        "orderly_atomics" => tuning.orderly_atomics = value.parse()?,
        "look_back_stride" => tuning.look_back_stride = value.parse::<NonZeroU32>()?.get(),
        "shader_checks" => tuning.shader_checks = value.parse()?,
        "polls" => tuning.polls = value.parse()?,
        _ => bail!("the fields are those of {tuning:?}"),
    }
    Ok(())
}

fn shape(text: &str) -> Result<Shape> {
    let (threads, items) = text.split_once('x').context("write THREADSxITEMS, such as 256x16")?;
    let shape = Shape { threads: threads.parse()?, items: items.parse()? };
    ensure!((1..=1024).contains(&shape.threads), "a workgroup has 1 to 1024 threads");
    ensure!((1..=256).contains(&shape.items), "a thread has 1 to 256 items");
    Ok(shape)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spec_changes_only_the_fields_that_it_names() {
        let base = internal::Profile::all()[0].tuning;
        let spec: TuningSpec = "scan=64x7,polls=3".parse().unwrap();
        let changed = Tuning { scan: Shape { threads: 64, items: 7 }, polls: 3, ..base };
        assert_eq!(spec.change(base).unwrap(), changed);
    }

    #[test]
    fn a_bad_setting_is_named() {
        for setting in ["scan", "scan=64", "scan=0x4", "polls=-1", "colour=1"] {
            let error = format!("polls=1,{setting}").parse::<TuningSpec>().unwrap_err();
            assert!(error.starts_with(&format!("`{setting}`: ")), "{error}");
        }
    }
}
