//! Parses elements from the JSON of a case file, and formats them for comparisons and messages.

use anyhow::{Context, Result};
use bytemuck::{CheckedBitPattern, NoUninit};
use half::{bf16, f16};
use serde_json::Value;
use upsweep_scan::{Bf16, F16};

/// A type of element that a case file can hold.
pub(crate) trait CaseElement: NoUninit + CheckedBitPattern {
    /// The gap between 1 and the next float, or zero for an exact type.
    const EPSILON: f64 = 0.0;

    /// Parses an element. A float may also be a string, such as "nan" or "-inf", for which JSON has no number.
    fn parse(value: &Value) -> Option<Self>;

    /// Formats the element. Two elements give the same text exactly if they have the same bits or are both NaN, so
    /// results are compared by this text.
    fn to_text(self) -> String;

    /// The element's value if it is a float, for comparisons that allow rounding.
    fn as_float(self) -> Option<f64> {
        None
    }
}

/// Parses one element of the JSON field called `field`.
pub(crate) fn parse<T: CaseElement>(field: &str, value: &Value) -> Result<T> {
    T::parse(value).with_context(|| format!("`{field}` has {value}, which its type cannot hold"))
}

/// Parses all elements of the JSON field called `field`.
pub(crate) fn parse_all<T: CaseElement>(field: &str, values: &[Value]) -> Result<Vec<T>> {
    values.iter().map(|value| parse(field, value)).collect()
}

/// Instantiates a generic method for the type that `$dtype` names, among the number types that a scan takes.
macro_rules! for_number {
    ($dtype:expr, Self::$function:ident) => {
        match $dtype.as_str() {
            "u32" => Self::$function::<u32>,
            "i32" => Self::$function::<i32>,
            "u64" => Self::$function::<u64>,
            "i64" => Self::$function::<i64>,
            "f16" => Self::$function::<upsweep_scan::F16>,
            "bf16" => Self::$function::<upsweep_scan::Bf16>,
            "f32" => Self::$function::<f32>,
            "f64" => Self::$function::<f64>,
            other => anyhow::bail!("unknown `dtype` {other:?}"),
        }
    };
}
pub(crate) use for_number;

/// Instantiates a generic method for the type that `$dtype` names, among the element types that a scatter takes.
macro_rules! for_element {
    ($dtype:expr, Self::$function:ident) => {
        match $dtype.as_str() {
            "bool" => Self::$function::<bool>,
            "u8" => Self::$function::<u8>,
            "i8" => Self::$function::<i8>,
            "u16" => Self::$function::<u16>,
            "i16" => Self::$function::<i16>,
            "u32" => Self::$function::<u32>,
            "i32" => Self::$function::<i32>,
            "u64" => Self::$function::<u64>,
            "i64" => Self::$function::<i64>,
            "f16" => Self::$function::<upsweep_scan::F16>,
            "f32" => Self::$function::<f32>,
            "f64" => Self::$function::<f64>,
            other => anyhow::bail!("unknown `dtype` {other:?}"),
        }
    };
}
pub(crate) use for_element;

macro_rules! integers {
    ($($ty:ty),*) => {$(
        impl CaseElement for $ty {
            fn parse(value: &Value) -> Option<Self> {
                value.as_number()?.as_i128()?.try_into().ok()
            }

            fn to_text(self) -> String {
                self.to_string()
            }
        }
    )*};
}
integers!(u8, i8, u16, i16, u32, i32, u64, i64);

impl CaseElement for bool {
    fn parse(value: &Value) -> Option<Self> {
        value.as_bool().or_else(|| u8::parse(value).filter(|&bit| bit < 2).map(|bit| bit == 1))
    }

    fn to_text(self) -> String {
        self.to_string()
    }
}

macro_rules! floats {
    ($($ty:ty: $epsilon:expr, $narrow:expr, $widen:expr;)*) => {$(
        impl CaseElement for $ty {
            const EPSILON: f64 = $epsilon;

            fn parse(value: &Value) -> Option<Self> {
                value.as_f64().or_else(|| value.as_str()?.parse().ok()).map($narrow)
            }

            fn to_text(self) -> String {
                format!("{:?}", $widen(self))
            }

            fn as_float(self) -> Option<f64> {
                Some($widen(self).into())
            }
        }
    )*};
}
floats! {
    F16: 1.0 / 1024.0, |x| F16(f16::from_f64(x).to_bits()), |x: F16| f16::from_bits(x.0).to_f32();
    Bf16: 1.0 / 128.0, |x| Bf16(bf16::from_f64(x).to_bits()), |x: Bf16| bf16::from_bits(x.0).to_f32();
    f32: f32::EPSILON as f64, |x| x as f32, f32::from;
    f64: f64::EPSILON, f64::from, f64::from;
}
