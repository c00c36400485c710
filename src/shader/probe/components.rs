//! A value of any type as a list of numbers.

use naga::{ArraySize, Expression, Handle, Module, Scalar, Type, TypeInner};

use crate::shader::rewrite::{Copy, Value};

/// As many as a `mat4x4` has. The rest of a larger value is left out.
pub const MAX_COMPONENTS: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Component {
    /// The indices that lead to it.
    path: Vec<u32>,
    pub scalar: Scalar,
}

impl Component {
    /// Takes it as a `word` from an original value, or from what that points to. Any float gives an `f32`'s bits.
    pub fn bits(&self, copy: &mut Copy, old: Value, word: Handle<Type>) -> Value {
        let whole = copy.value(old);
        let writer = &mut copy.writer;
        let mut expr = self.path.iter().fold(whole, |base, &index| writer.part(base, index));
        if copy.original.type_of(old).pointer_space().is_some() {
            expr = writer.value(Expression::Load { pointer: expr });
        }
        let expr = match self.scalar {
            Scalar::U32 => return expr,
            Scalar::BOOL => return writer.value(Expression::As { expr, target: Scalar::U32 }),
            Scalar::F16 => writer.value(Expression::As { expr, target: Scalar::F32 }),
            _ => expr,
        };
        writer.value(Expression::Bitcast { expr, ty: word })
    }
}

/// None for a texture, a sampler or an array of unknown length.
pub fn components(module: &Module, ty: &TypeInner) -> Vec<Component> {
    let of = |ty: Handle<Type>| components(module, &module.types[ty].inner);
    let parts = match *ty {
        TypeInner::Scalar(scalar)
        | TypeInner::Atomic(scalar)
        | TypeInner::ValuePointer { size: None, scalar, .. } => {
            return vec![Component { path: Vec::new(), scalar }];
        }
        TypeInner::Pointer { base, .. } => return of(base),
        TypeInner::Vector { size, scalar } | TypeInner::ValuePointer { size: Some(size), scalar, .. } => {
            vec![components(module, &TypeInner::Scalar(scalar)); size as usize]
        }
        TypeInner::Matrix { columns, rows, scalar } => {
            vec![components(module, &TypeInner::Vector { size: rows, scalar }); columns as usize]
        }
        TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
            vec![of(base); MAX_COMPONENTS.min(count.get() as usize)]
        }
        TypeInner::Struct { ref members, .. } => {
            members.iter().take(MAX_COMPONENTS).map(|member| of(member.ty)).collect()
        }
        _ => Vec::new(),
    };
    let within = |(index, part): (u32, Vec<Component>)| {
        part.into_iter()
            .map(move |Component { path, scalar }| Component { path: [vec![index], path].concat(), scalar })
    };
    (0..).zip(parts).flat_map(within).take(MAX_COMPONENTS).collect()
}
