//! Lets a dispatch run in parts. Each numbers its workgroups from zero, so the shader must be told where it lies.

use naga::{
    AddressSpace, BinaryOperator, Binding, BuiltIn, Expression, Module, Scalar, StructMember, TypeInner,
    VectorSize,
};

use super::rewrite::{Copy, Global, Rewrite, Value, add_global, add_type, apply};

/// What such a shader takes as its immediate data, in workgroups. The fourth numbers are padding.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct DispatchPart {
    first: [u32; 4],
    whole_count: [u32; 4],
}

impl DispatchPart {
    pub const BYTES: u32 = size_of::<Self>() as u32;

    pub fn new(first: [u32; 3], whole_count: [u32; 3]) -> Self {
        let padded = |[x, y, z]: [u32; 3]| [x, y, z, 0];
        Self { first: padded(first), whole_count: padded(whole_count) }
    }

    /// Has a module with one compute entry point see the ids and the count of the whole dispatch.
    pub fn install(module: &mut Module) {
        let ty = add_type(module, TypeInner::Vector { size: VectorSize::Tri, scalar: Scalar::U32 });
        let member = |name: &str, offset| StructMember { name: Some(name.into()), ty, binding: None, offset };
        let members = vec![member("first", 0), member("whole_count", Self::BYTES / 2)];
        let ty = add_type(module, TypeInner::Struct { members, span: Self::BYTES });
        let part = add_global(module, "dispatch_part", AddressSpace::Immediate, ty);
        apply(module, &mut Offset { part });
    }
}

struct Offset {
    part: Global,
}

impl Rewrite for Offset {
    fn expression(&mut self, copy: &mut Copy, _: Value, expression: Expression) -> Value {
        let argument = match expression {
            Expression::FunctionArgument(index) if copy.is_entry => {
                &copy.original.function.arguments[index as usize]
            }
            _ => return copy.writer.value(expression),
        };
        let given = copy.writer.value(expression);
        let TypeInner::Struct { members, .. } = &copy.original.module.types[argument.ty].inner else {
            return self.in_whole(copy, given, &argument.binding);
        };
        let components = (0..).zip(members).map(|(index, member)| {
            let given = copy.writer.part(given, index);
            self.in_whole(copy, given, &member.binding)
        });
        let components = components.collect();
        copy.writer.value(Expression::Compose { ty: argument.ty, components })
    }
}

impl Offset {
    /// What an input that a part was `given` would be in the whole dispatch.
    fn in_whole(&self, copy: &mut Copy, given: Value, binding: &Option<Binding>) -> Value {
        let offset = match binding {
            Some(Binding::BuiltIn(BuiltIn::NumWorkGroups)) => return self.member(copy, 1),
            Some(Binding::BuiltIn(BuiltIn::WorkGroupId)) => self.member(copy, 0),
            Some(Binding::BuiltIn(BuiltIn::GlobalInvocationId)) => self.first_thread(copy),
            _ => return given,
        };
        copy.writer.binary(given, BinaryOperator::Add, offset)
    }

    fn first_thread(&self, copy: &mut Copy) -> Value {
        let module = copy.original.module;
        let TypeInner::Struct { members, .. } = &module.types[module.global_variables[self.part].ty].inner
        else {
            unreachable!("`install` declared it")
        };
        let components = module.entry_points[0].workgroup_size.map(|side| copy.writer.number(side)).into();
        let size = copy.writer.value(Expression::Compose { ty: members[0].ty, components });
        let first = self.member(copy, 0);
        copy.writer.binary(first, BinaryOperator::Multiply, size)
    }

    fn member(&self, copy: &mut Copy, index: u32) -> Value {
        let part = copy.writer.load(self.part);
        copy.writer.part(part, index)
    }
}
