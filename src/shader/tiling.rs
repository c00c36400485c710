//! Tells a shader where its work really lies: a part of a dispatch, or a sample within a pixel.

use naga::BinaryOperator::{Add, Multiply};
use naga::{AddressSpace, Binding, BuiltIn, Expression, Module, Scalar, StructMember, TypeInner, VectorSize};

use super::rewrite::{Copy, Global, Rewrite, Value, Writer, add_global, add_type, apply};

/// Of the immediate data that either kind takes.
pub const IMMEDIATE_BYTES: u32 = 32;

/// Lets a dispatch run in parts, each of which numbers its workgroups from zero. The fourth numbers are padding.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct DispatchPart {
    first: [u32; 4],
    whole_count: [u32; 4],
}

impl DispatchPart {
    pub fn new(first: [u32; 3], whole_count: [u32; 3]) -> Self {
        let padded = |[x, y, z]: [u32; 3]| [x, y, z, 0];
        Self { first: padded(first), whole_count: padded(whole_count) }
    }

    /// Has a module with one compute entry point see the ids and the count of the whole dispatch.
    pub fn install(module: &mut Module) {
        const COUNTS: TypeInner = TypeInner::Vector { size: VectorSize::Tri, scalar: Scalar::U32 };
        place(module, &[("first", 0, COUNTS), ("whole_count", 16, COUNTS)]);
    }
}

/// Declares immediate data with these members, each at its offset. The first is added to the entry point's position
/// or workgroup.
pub(super) fn place(module: &mut Module, members: &[(&str, u32, TypeInner)]) -> Global {
    let members = members.iter().cloned().map(|(name, offset, inner)| StructMember {
        name: Some(name.into()),
        ty: add_type(module, inner),
        binding: None,
        offset,
    });
    let members = members.collect();
    let ty = add_type(module, TypeInner::Struct { members, span: IMMEDIATE_BYTES });
    let data = add_global(module, "placement", AddressSpace::Immediate, ty);
    apply(module, &mut Placement { data });
    data
}

pub(super) fn member(writer: &mut Writer, data: Global, index: u32) -> Value {
    let data = writer.load(data);
    writer.part(data, index)
}

struct Placement {
    data: Global,
}

impl Rewrite for Placement {
    fn expression(&mut self, copy: &mut Copy, _: Value, expression: Expression) -> Value {
        match expression {
            Expression::FunctionArgument(index) if copy.is_entry => self.argument(copy, index),
            _ => copy.writer.value(expression),
        }
    }
}

impl Placement {
    fn argument(&self, copy: &mut Copy, index: u32) -> Value {
        let argument = &copy.original.function.arguments[index as usize];
        let given = copy.writer.value(Expression::FunctionArgument(index));
        let TypeInner::Struct { members, .. } = &copy.original.module.types[argument.ty].inner else {
            return self.placed(copy, given, &argument.binding);
        };
        let components = (0..).zip(members).map(|(index, member)| {
            let given = copy.writer.part(given, index);
            self.placed(copy, given, &member.binding)
        });
        let components = components.collect();
        copy.writer.value(Expression::Compose { ty: argument.ty, components })
    }

    /// What an input that was `given` is where the work really lies.
    fn placed(&self, copy: &mut Copy, given: Value, binding: &Option<Binding>) -> Value {
        let offset = match binding {
            Some(Binding::BuiltIn(BuiltIn::NumWorkGroups)) => return member(&mut copy.writer, self.data, 1),
            Some(Binding::BuiltIn(BuiltIn::WorkGroupId | BuiltIn::Position { .. })) => {
                member(&mut copy.writer, self.data, 0)
            }
            Some(Binding::BuiltIn(BuiltIn::GlobalInvocationId)) => self.first_thread(copy),
            _ => return given,
        };
        copy.writer.binary(given, Add, offset)
    }

    fn first_thread(&self, copy: &mut Copy) -> Value {
        let module = copy.original.module;
        let TypeInner::Struct { members, .. } = &module.types[module.global_variables[self.data].ty].inner
        else {
            unreachable!("`place` declared it")
        };
        let components = module.entry_points[0].workgroup_size.map(|side| copy.writer.number(side)).into();
        let size = copy.writer.value(Expression::Compose { ty: members[0].ty, components });
        let first = member(&mut copy.writer, self.data, 0);
        copy.writer.binary(first, Multiply, size)
    }
}
