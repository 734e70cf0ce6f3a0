//! Changes to the tunings, as `--tuning` spells them: `scan=256x33,polls=64`.

use std::str::FromStr;

use upsweep_kernels::Context;
use upsweep_registry::{Knobs, knobs};

/// A list of `FIELD=VALUE` settings, separated by commas.
#[derive(Clone, Debug)]
pub(crate) struct TuningSpec(pub(crate) String);

impl TuningSpec {
    /// Returns the `earlier` changes, if any, followed by `setting`.
    pub(crate) fn after(earlier: Option<&Self>, setting: String) -> Self {
        Self(earlier.map_or(String::new(), |it| format!("{},", it.0)) + &setting)
    }

    /// Returns a copy of `context` with these changes to its tunings.
    pub(crate) fn apply(&self, context: &Context) -> Context {
        let settings = self.0.split(',').filter_map(|setting| parse(setting).ok());
        settings.fold(context.clone(), |context, (knobs, field, value)| {
            (knobs.set)(&context, field, value)
        })
    }
}

impl FromStr for TuningSpec {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        for setting in text.split(',') {
            parse(setting).map_err(|error| format!("`{setting}`: {error}"))?;
        }
        Ok(Self(text.to_owned()))
    }
}

/// Checks one `FIELD=VALUE` setting, and returns the tuning that has the field, the field and the value.
fn parse(setting: &str) -> Result<(&'static Knobs, &str, &str), String> {
    let (field, value) = setting.split_once('=').ok_or("write FIELD=VALUE")?;
    let all = || knobs().map(|knobs| knobs.fields.join(", ")).collect::<Vec<_>>().join(", ");
    let owner = knobs().find(|knobs| knobs.fields.contains(&field));
    let owner = owner.ok_or_else(|| format!("the fields are {}", all()))?;
    (owner.check)(field, value).map(|()| (owner, field, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spec_changes_only_the_fields_that_it_names() {
        let show = |context| knobs().map(|knobs| (knobs.show)(context)).collect::<String>();
        let base = &upsweep_testkit::portable().context;
        let first = TuningSpec::after(None, "scan_rounds=9".into());
        let both = TuningSpec::after(Some(&first), "polls=3".into());
        assert_eq!(both.0, "scan_rounds=9,polls=3");
        let changed = both.0.parse::<TuningSpec>().unwrap().apply(base);
        let expected = show(base)
            .replace(" scan_rounds: 3", " scan_rounds: 9")
            .replace("polls: 64", "polls: 3");
        assert_eq!(show(&changed), expected);
    }

    #[test]
    fn a_bad_setting_is_named() {
        for setting in ["scan", "scan=64", "scan=0x4", "scan_rounds=0", "polls=-1", "colour=1"] {
            let error = format!("polls=1,{setting}").parse::<TuningSpec>().unwrap_err();
            assert!(error.starts_with(&format!("`{setting}`: ")), "{error}");
        }
    }
}
