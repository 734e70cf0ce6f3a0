//! Lays out types by WGSL's rules.

use std::collections::HashMap;

use upsweep_kernels::internal::naga::{
    ArraySize, Handle, Scalar, Span, StructMember, Type, TypeInner, UniqueArena, VectorSize,
};

use crate::declarations::{Attributes, Declaration, enclosed, listed};
use crate::numbers::{DEEPEST, Numbers};
use crate::{Fault, Token, span_of};

#[derive(Clone, Copy)]
pub(crate) struct Laid {
    pub(crate) handle: Handle<Type>,
    size: u32,
    alignment: u32,
}

/// The types of a module.
pub(crate) struct Types<'a> {
    pub(crate) arena: UniqueArena<Type>,
    pub(crate) numbers: Numbers<'a>,
    declared: HashMap<&'a str, &'a Declaration<'a>>,
    known: HashMap<&'a str, Laid>,
    depth: u32,
}

impl<'a> Types<'a> {
    pub(crate) fn of(declarations: &'a [Declaration<'a>]) -> Self {
        let declared = declarations.iter().filter(|it| matches!(it.keyword, "struct" | "alias"));
        Self {
            arena: UniqueArena::new(),
            numbers: Numbers::of(declarations),
            declared: declared.map(|it| (it.name, it)).collect(),
            known: HashMap::new(),
            depth: 0,
        }
    }

    /// What stands for a type that no element can have, such as a pointer or a texture.
    pub(crate) fn opaque(&mut self) -> Laid {
        self.unnamed(TypeInner::Sampler { comparison: false }, 0, 1)
    }

    pub(crate) fn written(&mut self, tokens: &'a [Token<'a>]) -> Result<Laid, Fault> {
        self.depth += 1;
        let laid = match self.depth {
            ..=DEEPEST => self.shallow(tokens),
            _ => Err((
                span_of(tokens),
                format!("this type contains itself, or nests over {DEEPEST} deep"),
            )),
        };
        self.depth -= 1;
        laid
    }

    fn shallow(&mut self, tokens: &'a [Token<'a>]) -> Result<Laid, Fault> {
        let fault = |message: &str| (span_of(tokens), message.to_owned());
        let (&(_, name), rest) = tokens.split_first().ok_or_else(|| fault("expected a type"))?;
        if let Some(declaration) = self.declared.get(name) {
            return self.declaration(declaration);
        }
        let template = listed(enclosed(rest, "<", ">").map_or(&[], |it| it.0));
        match (name, &template[..]) {
            ("array", [base, length @ ..]) => {
                let base = self.written(base)?;
                let too_large = || fault("this array is too large");
                let stride =
                    base.size.checked_next_multiple_of(base.alignment).ok_or_else(too_large)?;
                let remedy = "write this array's length with whole numbers and constants, and keep it above 0";
                let length = length.first().map(|it| self.numbers.value(it)?.try_into().ok());
                let length = length.map(|it| it.ok_or_else(|| fault(remedy))).transpose()?;
                let bytes =
                    stride.checked_mul(length.map_or(1, Into::into)).ok_or_else(too_large)?;
                let size = length.map_or(ArraySize::Dynamic, ArraySize::Constant);
                Ok(self.unnamed(
                    TypeInner::Array { base: base.handle, size, stride },
                    bytes,
                    base.alignment,
                ))
            }
            ("atomic", _) => Ok(self.unnamed(TypeInner::Atomic(Scalar::U32), 4, 4)),
            (_, [component]) if name.starts_with("vec") || name.starts_with("mat") => {
                let component = self.written(component)?.handle;
                let shaped =
                    self.arena[component].inner.scalar().and_then(|it| self.shaped(name, it));
                shaped.ok_or_else(|| fault("expected a vector or a matrix of scalars"))
            }
            _ if name == "ptr" || name.starts_with("texture_") || name.starts_with("sampler") => {
                Ok(self.opaque())
            }
            _ => self.predeclared(name).ok_or_else(|| fault(&format!("unknown type `{name}`"))),
        }
    }

    /// A scalar, or a short form such as `vec3f`.
    fn predeclared(&mut self, name: &str) -> Option<Laid> {
        let scalars = [
            ("u32", 'u', Scalar::U32),
            ("i32", 'i', Scalar::I32),
            ("f32", 'f', Scalar::F32),
            ("f16", 'h', Scalar::F16),
            ("bool", ' ', Scalar::BOOL),
        ];
        scalars.into_iter().find_map(|(word, letter, scalar)| match name.strip_suffix(letter) {
            _ if name == word => Some(self.unnamed(
                TypeInner::Scalar(scalar),
                scalar.width.into(),
                scalar.width.into(),
            )),
            shape => self.shaped(shape?, scalar),
        })
    }

    /// `shape` is `vecN` or `matCxR`.
    fn shaped(&mut self, shape: &str, scalar: Scalar) -> Option<Laid> {
        let side = |digit: u8| {
            [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad]
                .get(digit.wrapping_sub(b'2') as usize)
                .copied()
        };
        let bytes = |size: VectorSize| size as u32 * u32::from(scalar.width);
        let (inner, size, alignment) = match *shape.as_bytes() {
            [b'v', b'e', b'c', size] => {
                let size = side(size)?;
                (TypeInner::Vector { size, scalar }, bytes(size), bytes(size).next_power_of_two())
            }
            [b'm', b'a', b't', columns, b'x', rows] => {
                let (columns, rows) = (side(columns)?, side(rows)?);
                let column = bytes(rows).next_power_of_two();
                (TypeInner::Matrix { columns, rows, scalar }, columns as u32 * column, column)
            }
            _ => return None,
        };
        Some(self.unnamed(inner, size, alignment))
    }

    /// Returns the type, with its layout, that a `struct` or an `alias` declares.
    pub(crate) fn declaration(&mut self, declaration: &'a Declaration<'a>) -> Result<Laid, Fault> {
        let Declaration { name, keyword, rest, tokens, .. } = *declaration;
        if let Some(&known) = self.known.get(name) {
            return Ok(known);
        }
        let named = |inner| Type { name: Some(name.into()), inner };
        let laid = if keyword == "alias" {
            let laid = self.written(rest.get(1..).unwrap_or_default())?;
            let inner = self.arena[laid.handle].inner.clone();
            let is_struct = matches!(inner, TypeInner::Struct { .. });
            let handle = self.arena.insert(named(inner), span_of(tokens));
            if is_struct { laid } else { Laid { handle, ..laid } }
        } else {
            let (members, size, alignment) =
                self.members(enclosed(rest, "{", "}").map_or(&[], |it| it.0))?;
            let handle = self
                .arena
                .insert(named(TypeInner::Struct { members, span: size }), span_of(tokens));
            Laid { handle, size, alignment }
        };
        self.known.insert(name, laid);
        Ok(laid)
    }

    /// With their struct's size and alignment.
    fn members(&mut self, tokens: &'a [Token<'a>]) -> Result<(Vec<StructMember>, u32, u32), Fault> {
        let (mut members, mut end, mut widest) = (Vec::new(), 0u32, 1);
        let fault = |tokens, message: &str| (span_of(tokens), message.to_owned());
        let too_large = || fault(tokens, "this struct is too large");
        for member in listed(tokens) {
            let (attributes, [(_, name), (_, ":"), ty @ ..]) = Attributes::of(member) else {
                return Err(fault(member, "expected a member's name and type"));
            };
            let laid = self.written(ty)?;
            let mut given = |attribute, own| {
                let value = attributes
                    .get(attribute)
                    .map_or(Some(own), |it| self.numbers.value(it).filter(|&it| it > 0));
                value.ok_or_else(|| {
                    fault(member, "write this attribute with whole numbers and constants")
                })
            };
            let (alignment, size) = (given("align", laid.alignment)?, given("size", laid.size)?);
            let offset = end.checked_next_multiple_of(alignment).ok_or_else(too_large)?;
            (end, widest) = (
                offset.checked_add(size.max(laid.size)).ok_or_else(too_large)?,
                alignment.max(widest),
            );
            members.push(StructMember {
                name: Some((*name).into()),
                ty: laid.handle,
                binding: None,
                offset,
            });
        }
        Ok((members, end.checked_next_multiple_of(widest).ok_or_else(too_large)?, widest))
    }

    fn unnamed(&mut self, inner: TypeInner, size: u32, alignment: u32) -> Laid {
        Laid {
            handle: self.arena.insert(Type { name: None, inner }, Span::UNDEFINED),
            size,
            alignment,
        }
    }
}
