//! Keeps each buffer's bytes in the same places in every language, or says why that cannot be.

use naga::{AddressSpace, Expression, Handle, Module, Scalar, StructMember, Type, TypeInner, VectorSize};

use super::language::Language;
use crate::shader::functions_mut;

/// In a uniform, a struct or an array starts on a multiple of this, and so does what follows it.
const REGISTER: u32 = 16;

/// A stage's one uniform buffer.
#[derive(Default)]
pub struct Repacked {
    pub size: u32,
    /// Each member's offset before and after.
    moves: Vec<(u32, u32)>,
}

impl Repacked {
    /// Where the byte that was at `offset` is now.
    pub fn offset(&self, offset: usize) -> usize {
        let member = self.moves.iter().rfind(|(before, _)| *before as usize <= offset);
        member.map_or(offset, |&(before, after)| offset - (before - after) as usize)
    }
}

/// `shader` gathers all uniforms in one struct, with gaps that GLSL cannot declare, after a first member that is only
/// there for one driver's sake. This takes both out.
pub fn repack_uniforms(module: &mut Module) -> Repacked {
    let uniform = module.global_variables.iter().find(|(_, global)| global.space == AddressSpace::Uniform);
    let Some((handle, ty)) = uniform.map(|(handle, global)| (handle, global.ty)) else {
        return Repacked::default();
    };
    let TypeInner::Struct { members, .. } = &module.types[ty].inner else { return Repacked::default() };
    let (mut packed, mut moves, mut end) = (Vec::new(), Vec::new(), 0_u32);
    for member in &members[1..] {
        let (alignment, size) = footprint(module, member.ty, true);
        let offset = end.next_multiple_of(alignment);
        moves.push((member.offset, offset));
        packed.push(StructMember { offset, ..member.clone() });
        end = offset + size;
    }
    let size = end.next_multiple_of(REGISTER);
    let inner = TypeInner::Struct { members: packed, span: size };
    module.types.replace(ty, Type { name: Some("Uniforms".into()), inner });
    module.global_variables[handle].name = Some("uniforms".into());
    for function in functions_mut(module) {
        let is_uniform = |expression: &Expression| *expression == Expression::GlobalVariable(handle);
        let uniform = function.expressions.fetch_if(is_uniform);
        for (_, expression) in function.expressions.iter_mut() {
            if let Expression::AccessIndex { base, index } = expression
                && Some(*base) == uniform
            {
                *index -= 1;
            }
        }
    }
    Repacked { size, moves }
}

/// A type's alignment and size by GLSL's rules: `std140` in a uniform, and otherwise `std430`, which are WGSL's too.
pub fn footprint(module: &Module, ty: Handle<Type>, is_uniform: bool) -> (u32, u32) {
    let column =
        |rows: VectorSize, scalar: Scalar| (rows as u32).next_power_of_two() * u32::from(scalar.width);
    let inner = &module.types[ty].inner;
    let size = inner.size(module.to_ctx());
    let alignment = match *inner {
        TypeInner::Vector { size: rows, scalar } => return (column(rows, scalar), size),
        TypeInner::Matrix { rows, scalar, .. } => column(rows, scalar),
        TypeInner::Array { base, .. } => footprint(module, base, is_uniform).0,
        TypeInner::Struct { ref members, .. } => {
            members.iter().map(|member| footprint(module, member.ty, is_uniform).0).fold(1, u32::max)
        }
        _ => return (size, size),
    };
    let alignment = if is_uniform { alignment.max(REGISTER) } else { alignment };
    (alignment, size.next_multiple_of(alignment))
}

/// Refuses a buffer that the language would lay out in another way, and so read wrongly.
pub fn check(language: Language, module: &Module) -> Result<(), String> {
    module.global_variables.iter().try_for_each(|(_, global)| {
        let is_uniform = match global.space {
            AddressSpace::Uniform => true,
            AddressSpace::Storage { .. } => false,
            _ => return Ok(()),
        };
        Checker { language, module, is_uniform }.check(global.name.as_deref().unwrap_or_default(), global.ty)
    })
}

struct Checker<'a> {
    language: Language,
    module: &'a Module,
    is_uniform: bool,
}

impl Checker<'_> {
    fn check(&self, name: &str, ty: Handle<Type>) -> Result<(), String> {
        let Self { language, module, is_uniform } = *self;
        let is_glsl = language == Language::Glsl;
        match module.types[ty].inner {
            TypeInner::Matrix { rows: VectorSize::Bi, .. } if is_glsl && is_uniform => Err(format!(
                "the uniform `{name}` is a matrix of two rows, which GLSL pads; make it a `vec4f`"
            )),
            TypeInner::Array { base, stride, .. } => {
                // Only a GLSL uniform has items that are wider apart than their type asks.
                let (alignment, size) = footprint(module, base, false);
                if matches!(language, Language::Wgsl | Language::Msl)
                    && stride != size.next_multiple_of(alignment)
                {
                    return Err(format!(
                        "GLSL pads each item of `{name}` to {stride} bytes; make them `vec4`s"
                    ));
                }
                self.check(name, base)
            }
            TypeInner::Struct { ref members, span } => {
                let mut end = 0_u32;
                for member in members {
                    let name = member.name.as_deref().unwrap_or(name);
                    let (alignment, size) = footprint(module, member.ty, is_uniform);
                    if is_glsl && member.offset != end.next_multiple_of(alignment) {
                        return Err(gap("before", name));
                    }
                    self.check(name, member.ty)?;
                    end = member.offset + size;
                }
                let is_padded = span > end.next_multiple_of(footprint(module, ty, is_uniform).0);
                if is_glsl && is_padded { Err(gap("at the end of", name)) } else { Ok(()) }
            }
            _ => Ok(()),
        }
    }
}

fn gap(place: &str, name: &str) -> String {
    format!("`@align` or `@size` leaves a gap {place} `{name}`, and GLSL has neither; fill it with a member")
}
