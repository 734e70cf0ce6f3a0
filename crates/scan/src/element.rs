//! The value that an element stands for.

use upsweep_kernels::internal::shaders::scan::{element, flag};
use upsweep_kernels::internal::{
    Arguments, ElementType, Planner, Range, UserFunction, Variant, Wanted,
};
use upsweep_kernels::{Error, Slice, params};

use crate::array::Layout;
use crate::stage::{Stage, Window};

/// Itself.
pub(crate) struct Words;

impl Stage for Words {
    fn describe(&self, variant: Variant) -> Variant {
        variant.choose(element::WORDS)
    }
}

params! {
    struct CallParams {
        parameters: Range,
    }
}

/// What a caller's map or predicate makes of it.
pub(crate) struct Call<'a> {
    pub(crate) function: &'a UserFunction,
    pub(crate) parameters: Range,
}

impl<'a> Call<'a> {
    /// What a function of `ty`, whose layout this is, must take.
    pub(crate) fn argument(
        argument: &'static str,
        ty: ElementType,
        layout: Layout,
    ) -> Result<Wanted<'static>, Error> {
        if layout.words > UserFunction::MAX_WORDS {
            let reason =
                format!("it has {} bytes: keep to {}", layout.size(), 4 * UserFunction::MAX_WORDS);
            return Err(Error::InvalidArgument { argument, reason });
        }
        Ok(ty.format.map_or(Wanted::Words(layout.words), Wanted::Number))
    }

    /// Checks that there are `parameters` just if a function takes some.
    pub(crate) fn of(
        planner: &mut Planner<'_>,
        function: Option<&'a UserFunction>,
        parameters: Option<Slice<'_>>,
    ) -> Result<Option<Self>, Error> {
        let invalid =
            |reason: &str| Error::InvalidArgument { argument: "parameters", reason: reason.into() };
        let parameters = match (function.map_or(0, |it| it.parameter_words), parameters) {
            (0, None) => Range::NONE,
            (0, Some(_)) => return Err(invalid("no map or predicate takes them: leave them out")),
            (_, None) => {
                return Err(invalid("the function has a third argument: give it a buffer"));
            }
            (words, Some(slice)) => planner.block("parameters", slice, 4 * u64::from(words))?,
        };
        Ok(function.map(|function| Self { function, parameters }))
    }
}

impl Stage for Call<'_> {
    fn describe(&self, variant: Variant) -> Variant {
        // Which of the two it is follows from the tile, which imports one folder or the other.
        variant
            .choose(element::MAPPED)
            .choose(flag::PREDICATE)
            .user_code(self.function.code.clone())
            .params::<CallParams>()
    }

    fn arguments(&self, arguments: Arguments, _: Window) -> Arguments {
        arguments.with(&CallParams { parameters: self.parameters })
    }

    fn function(&self) -> Option<&UserFunction> {
        Some(self.function)
    }
}

params! {
    /// Its claim to be the highest, with its index; see `element/candidate.wgsl`.
    pub(crate) struct Candidates {
        /// All ones for the lowest instead.
        ordinal_flip: u32,
        /// All ones if the first of equals wins, and zero if the last does.
        tie_flip: u32,
    }
}

impl Stage for Candidates {
    fn describe(&self, variant: Variant) -> Variant {
        variant.choose(element::CANDIDATE).params::<Self>()
    }

    fn arguments(&self, arguments: Arguments, _: Window) -> Arguments {
        arguments.with(self)
    }
}

/// The box around a point of this many components.
pub(crate) struct Boxes(pub(crate) u32);

impl Stage for Boxes {
    fn describe(&self, variant: Variant) -> Variant {
        variant.choose(element::BOX).constant("UPS_COMPONENTS", self.0)
    }
}
