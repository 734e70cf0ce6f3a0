//! The trait through which a transform takes one output or a tuple of them.

use upsweep_kernels::{Array, IntoSlice, Slice, for_each_tuple};

/// What a transform can write, if the types of its outputs are `O`. An output of `T` is an `&Array<T>` or any
/// [`Slice`], and several outputs are a tuple of those.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an output of `{O}`",
    note = "give an `&Array` or a `Slice` for each output, with the element type that the function returns"
)]
pub trait Output<'a, O> {
    #[doc(hidden)]
    fn into_slices(self) -> Vec<Slice<'a>>;
}

impl<'a, T> Output<'a, T> for Slice<'a> {
    fn into_slices(self) -> Vec<Slice<'a>> {
        vec![self]
    }
}

impl<'a, T: Copy> Output<'a, T> for &'a Array<T> {
    fn into_slices(self) -> Vec<Slice<'a>> {
        vec![self.into_slice()]
    }
}

/// For outputs whose number and types are known only at run time, as in the npm package.
#[doc(hidden)]
impl<'a, O> Output<'a, O> for Vec<Slice<'a>> {
    fn into_slices(self) -> Vec<Slice<'a>> {
        self
    }
}

macro_rules! tuple_of_outputs {
    ($($element:ident $column:ident $field:tt),*) => {
        impl<'a, $($element, $column: Output<'a, $element>),*> Output<'a, ($($element,)*)> for ($($column,)*) {
            fn into_slices(self) -> Vec<Slice<'a>> {
                [$(self.$field.into_slices()),*].concat()
            }
        }
    };
}

for_each_tuple!(tuple_of_outputs);
