//! Has a fragment stage sample its pixel off the centre, for supersampling.

use std::collections::HashMap;

use naga::BinaryOperator::{Add, And, Divide, Less, Multiply, NotEqual, Subtract};
use naga::{
    AddressSpace, Expression, ImageQuery, Literal, MathFunction, Module, RelationalFunction, Scalar,
    Statement, TypeInner, VectorSize,
};

use super::rewrite::{Copy, Global, Point, Rewrite, Value, Writer, add_global, add_type, apply};
use super::tiling::{member, place};

/// In texels: more than a coordinate's rounding, and less than any offset that is not zero.
const NEAR_CENTRE: f32 = 1.0 / 64.0;

const PAIR: TypeInner = TypeInner::Vector { size: VectorSize::Bi, scalar: Scalar::F32 };

/// How far from its pixel's centre each fragment lies. The viewport must move as far the other way, since that moves
/// triangles and what is interpolated across them, but not `@builtin(position)`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct PixelOffset {
    position: [f32; 4],
    uv: [f32; 2],
    /// By binding, a bit for each texture that holds the offset already: upright, and upside down.
    moved: [u32; 2],
}

impl PixelOffset {
    pub fn new([x, y]: [f32; 2], [width, height]: [u32; 2]) -> Self {
        Self { position: [x, y, 0.0, 0.0], uv: [x / width as f32, y / height as f32], moved: [0; 2] }
    }

    /// Takes the offset out of lookups in a texture that was drawn at it, or it would count twice.
    pub fn allow_for(&mut self, binding: u32, is_flipped: bool) {
        self.moved[usize::from(is_flipped)] |= bit(binding);
    }

    /// Has a module with one fragment entry point see its position there.
    pub fn install(module: &mut Module) {
        let (position, masks) = (
            TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::F32 },
            TypeInner::Vector { size: VectorSize::Bi, scalar: Scalar::U32 },
        );
        let data = place(module, &[("position", 0, position), ("uv", 16, PAIR), ("moved", 24, masks)]);
        let mut textures = Vec::new();
        for (handle, function) in module.functions.iter() {
            for (index, argument) in function.arguments.iter().enumerate() {
                let is_texture = matches!(module.types[argument.ty].inner, TypeInner::Image { .. });
                textures.extend(is_texture.then_some((handle.index(), index)));
            }
        }
        let pair = add_type(module, PAIR);
        let shift = |argument| (argument, add_global(module, "shift", AddressSpace::Private, pair));
        let shifts = textures.into_iter().map(shift).collect();
        apply(module, &mut Lookups { data, shifts });
    }
}

fn bit(binding: u32) -> u32 {
    1_u32.checked_shl(binding).unwrap_or(0)
}

struct Lookups {
    data: Global,
    /// By function and argument: where a call leaves the `shift` of the texture that it passes.
    shifts: HashMap<(usize, usize), Global>,
}

impl Rewrite for Lookups {
    fn expression(&mut self, copy: &mut Copy, old: Value, mut expression: Expression) -> Value {
        if let Expression::ImageSample { image: texture, coordinate: uv, .. } =
            copy.original.function.expressions[old]
            && *copy.original.type_of(uv) == PAIR
            && let Expression::ImageSample { image, coordinate, .. } = &mut expression
        {
            let shift = self.shift(copy, texture);
            *coordinate = self.corrected(&mut copy.writer, *image, *coordinate, shift);
        }
        copy.writer.value(expression)
    }

    fn visit(&mut self, copy: &mut Copy, point: Point) {
        let Point::Before(index) = point else { return };
        let Statement::Call { function, arguments, .. } = copy.statements[index] else { return };
        for (index, &argument) in arguments.iter().enumerate() {
            if let Some(&global) = self.shifts.get(&(function.index(), index)) {
                let shift = self.shift(copy, argument);
                copy.writer.store(global, shift);
            }
        }
    }
}

impl Lookups {
    /// How much of the offset a texture holds already, in its coordinates.
    fn shift(&self, copy: &mut Copy, texture: Value) -> Value {
        let writer = &mut copy.writer;
        let binding = match copy.original.function.expressions[texture] {
            Expression::FunctionArgument(index) => {
                return writer.load(self.shifts[&(copy.index, index as usize)]);
            }
            Expression::GlobalVariable(global) => copy.original.module.global_variables[global].binding,
            _ => None,
        };
        let masks = member(writer, self.data, 2);
        let [upright, flipped] = [0, 1].map(|index| {
            let mask = writer.part(masks, index);
            let own = writer.with_number(mask, And, binding.map_or(0, |bound| bit(bound.binding)));
            let expr = writer.with_number(own, NotEqual, 0);
            writer.value(Expression::As { expr, target: Scalar::F32 })
        });
        let signs = [Add, Subtract].map(|operator| writer.binary(upright, operator, flipped));
        let ty = copy.original.module.types.get(&naga::Type { name: None, inner: PAIR });
        let signs = Expression::Compose { ty: ty.expect("`install` declared it"), components: signs.into() };
        let (signs, uv) = (writer.value(signs), member(writer, self.data, 1));
        writer.binary(uv, Multiply, signs)
    }

    /// The coordinate less the `shift`. But one that only the offset has moved off a texel's centre goes back there: a
    /// texture that is read pixel for pixel has nothing finer to give, and filtering would blur it.
    fn corrected(&self, writer: &mut Writer, image: Value, coordinate: Value, shift: Value) -> Value {
        let pair = |writer: &mut Writer, number| {
            let value = writer.value(Expression::Literal(Literal::F32(number)));
            writer.value(Expression::Splat { size: VectorSize::Bi, value })
        };
        let math = |writer: &mut Writer, fun, arg| {
            writer.value(Expression::Math { fun, arg, arg1: None, arg2: None, arg3: None })
        };
        let (vector, pattern) = (member(writer, self.data, 0), naga::SwizzleComponent::XYZW);
        let offset = writer.value(Expression::Swizzle { size: VectorSize::Bi, vector, pattern });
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
        let shifted = writer.binary(coordinate, Subtract, shift);
        writer.select(is_near, centre, shifted)
    }
}
