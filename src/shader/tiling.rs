//! Tells a shader where its work really lies: a part of a dispatch, or a sample within a pixel.

use naga::BinaryOperator::{Add, Divide, Less, Multiply, Subtract};
use naga::{
    AddressSpace, Binding, BuiltIn, Expression, ImageQuery, Literal, MathFunction, Module,
    RelationalFunction, Scalar, StructMember, TypeInner, VectorSize,
};

use super::rewrite::{Copy, Global, Rewrite, Value, Writer, add_global, add_type, apply};

/// Of the immediate data that either kind takes.
pub const IMMEDIATE_BYTES: u32 = 32;

/// In texels: more than a coordinate's rounding, and less than any offset that is not zero.
const NEAR_CENTRE: f32 = 1.0 / 64.0;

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
        install(module, Scalar::U32, [("first", VectorSize::Tri), ("whole_count", VectorSize::Tri)]);
    }
}

/// How far from its pixel's centre each fragment lies. The viewport must move as far the other way, since that moves
/// triangles and what is interpolated across them, but not `@builtin(position)`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct PixelOffset {
    position: [f32; 4],
    /// The same, and padding.
    texels: [f32; 4],
}

impl PixelOffset {
    pub fn new([x, y]: [f32; 2]) -> Self {
        Self { position: [x, y, 0.0, 0.0], texels: [x, y, 0.0, 0.0] }
    }

    /// Has a module with one fragment entry point see its position there.
    pub fn install(module: &mut Module) {
        install(module, Scalar::F32, [("position", VectorSize::Quad), ("texels", VectorSize::Bi)]);
    }
}

fn install(module: &mut Module, scalar: Scalar, vectors: [(&str, VectorSize); 2]) {
    let members = (0..).zip(vectors).map(|(index, (name, size))| StructMember {
        name: Some(name.into()),
        ty: add_type(module, TypeInner::Vector { size, scalar }),
        binding: None,
        offset: index * IMMEDIATE_BYTES / 2,
    });
    let members = members.collect();
    let ty = add_type(module, TypeInner::Struct { members, span: IMMEDIATE_BYTES });
    let data = add_global(module, "placement", AddressSpace::Immediate, ty);
    apply(module, &mut Placement { data });
}

struct Placement {
    data: Global,
}

impl Rewrite for Placement {
    fn expression(&mut self, copy: &mut Copy, old: Value, mut expression: Expression) -> Value {
        match &mut expression {
            &mut Expression::FunctionArgument(index) if copy.is_entry => return self.argument(copy, index),
            Expression::ImageSample { image, coordinate, .. } if is_flat_lookup_by_fragment(copy, old) => {
                let offset = self.member(&mut copy.writer, 1);
                *coordinate = kept_on_centre(&mut copy.writer, *image, *coordinate, offset);
            }
            _ => {}
        }
        copy.writer.value(expression)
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
            Some(Binding::BuiltIn(BuiltIn::NumWorkGroups)) => return self.member(&mut copy.writer, 1),
            Some(Binding::BuiltIn(BuiltIn::WorkGroupId | BuiltIn::Position { .. })) => {
                self.member(&mut copy.writer, 0)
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
            unreachable!("`install` declared it")
        };
        let components = module.entry_points[0].workgroup_size.map(|side| copy.writer.number(side)).into();
        let size = copy.writer.value(Expression::Compose { ty: members[0].ty, components });
        let first = self.member(&mut copy.writer, 0);
        copy.writer.binary(first, Multiply, size)
    }

    fn member(&self, writer: &mut Writer, index: u32) -> Value {
        let data = writer.load(self.data);
        writer.part(data, index)
    }
}

fn is_flat_lookup_by_fragment(copy: &Copy, lookup: Value) -> bool {
    let Expression::ImageSample { coordinate, .. } = copy.original.function.expressions[lookup] else {
        return false;
    };
    copy.original.module.entry_points[0].stage == naga::ShaderStage::Fragment
        && matches!(copy.original.type_of(coordinate), TypeInner::Vector { size: VectorSize::Bi, .. })
}

/// A lookup that only the offset has moved off a texel's centre goes back there. A texture that is read pixel for
/// pixel has nothing finer to give, and filtering would blur it.
fn kept_on_centre(writer: &mut Writer, image: Value, coordinate: Value, offset: Value) -> Value {
    let pair = |writer: &mut Writer, number| {
        let value = writer.value(Expression::Literal(Literal::F32(number)));
        writer.value(Expression::Splat { size: VectorSize::Bi, value })
    };
    let math = |writer: &mut Writer, fun, arg| {
        writer.value(Expression::Math { fun, arg, arg1: None, arg2: None, arg3: None })
    };
    let expr = writer.value(Expression::ImageQuery { image, query: ImageQuery::Size { level: None } });
    let size = writer.value(Expression::As { expr, target: Scalar::F32 });
    let moved = writer.binary(coordinate, Multiply, size);
    let unmoved = writer.binary(moved, Subtract, offset);
    let (corner, half) = (math(writer, MathFunction::Floor, unmoved), pair(writer, 0.5));
    let centre = writer.binary(corner, Add, half);
    let miss = writer.binary(unmoved, Subtract, centre);
    let (miss, near) = (math(writer, MathFunction::Abs, miss), pair(writer, NEAR_CENTRE));
    let argument = writer.binary(miss, Less, near);
    let is_near = writer.value(Expression::Relational { fun: RelationalFunction::All, argument });
    let centre = writer.binary(centre, Divide, size);
    writer.select(is_near, centre, coordinate)
}
