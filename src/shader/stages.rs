//! What passes between stages: a vertex stage for files that bring none, and a count for those that do.

use std::collections::BTreeMap;
use std::fmt::Write;

use naga::{
    ArraySize, BinaryOperator, Binding, BuiltIn, Expression, Handle, Interpolation, Literal, Module, Scalar,
    ScalarKind, ShaderStage, Statement, SwitchValue, Type, TypeInner,
};

use super::{Entry, ir};
use crate::diagnostic::{Diagnostics, Location};

/// A value at a `@location`.
#[derive(Clone, Copy)]
pub struct Varying<'a> {
    pub name: &'a str,
    pub location: u32,
    pub scalar: Scalar,
    pub components: usize,
    pub interpolation: Option<Interpolation>,
    pub sampling: Option<naga::Sampling>,
}

impl Varying<'_> {
    /// As WGSL spells it.
    pub fn type_name(&self) -> String {
        let (scalar, letter) = match (self.scalar.kind, self.scalar.width) {
            (ScalarKind::Sint, _) => ("i32", 'i'),
            (ScalarKind::Uint, _) => ("u32", 'u'),
            (_, 2) => ("f16", 'h'),
            _ => ("f32", 'f'),
        };
        if self.components == 1 { scalar.to_owned() } else { format!("vec{}{letter}", self.components) }
    }
}

impl Entry {
    pub fn inputs(&self) -> Vec<Varying<'_>> {
        inputs(&self.module, &self.module.entry_points[0]).collect()
    }

    pub fn outputs(&self) -> Vec<Varying<'_>> {
        self.results().filter_map(|result| varying(&self.module, result)).collect()
    }

    pub fn writes_depth(&self) -> bool {
        self.results().any(|(.., binding)| matches!(binding, Binding::BuiltIn(BuiltIn::FragDepth)))
    }

    fn results(&self) -> impl Iterator<Item = Part<'_>> {
        let result = self.module.entry_points[0].function.result.iter();
        result.flat_map(|result| parts(&self.module, None, result.ty, result.binding.as_ref()))
    }
}

/// An argument or a result, or a member of one, with its name.
type Part<'a> = (&'a str, Handle<Type>, &'a Binding);

fn parts<'a>(
    module: &'a Module,
    name: Option<&'a str>,
    ty: Handle<Type>,
    binding: Option<&'a Binding>,
) -> Vec<Part<'a>> {
    match (binding, &module.types[ty].inner) {
        (Some(binding), _) => vec![(name.unwrap_or_default(), ty, binding)],
        (None, TypeInner::Struct { members, .. }) => members
            .iter()
            .flat_map(|member| parts(module, member.name.as_deref(), member.ty, member.binding.as_ref()))
            .collect(),
        _ => Vec::new(),
    }
}

fn varying<'a>(module: &Module, (name, ty, binding): Part<'a>) -> Option<Varying<'a>> {
    let &Binding::Location { location, interpolation, sampling, .. } = binding else { return None };
    let (size, scalar) = module.types[ty].inner.vector_size_and_scalar()?;
    Some(Varying {
        name,
        location,
        scalar,
        components: size.map_or(1, |size| size as usize),
        interpolation,
        sampling,
    })
}

fn inputs<'a>(module: &'a Module, point: &'a naga::EntryPoint) -> impl Iterator<Item = Varying<'a>> {
    let arguments = point.function.arguments.iter();
    arguments
        .flat_map(|argument| parts(module, argument.name.as_deref(), argument.ty, argument.binding.as_ref()))
        .filter_map(|part| varying(module, part))
}

pub fn check(module: &Module, location: &Location) -> Result<(), Diagnostics> {
    let point = &module.entry_points[0];
    match inputs(module, point).next() {
        Some(Varying { name, .. }) if point.stage == ShaderStage::Vertex => {
            let message = format!(
                "`{name}` would come from a vertex buffer, and there is none; delete the vertex stage to draw on the \
                 whole picture, or work from `@builtin(vertex_index)`"
            );
            Err(location.error(message).into())
        }
        _ => Ok(()),
    }
}

/// WGSL for three vertices that cover the target. `members` and `values` continue its output's two lists.
pub fn full_screen_text(members: &str, values: &str) -> String {
    format!(
        "struct Corner {{ @builtin(position) position: vec4f, {members} }}
        @vertex fn full_screen(@builtin(vertex_index) index: u32) -> Corner {{
            let uv = vec2f(vec2u(u32(index == 2), u32(index == 1)) * 2);
            return Corner(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1), {values});
        }}"
    )
}

/// A full-screen vertex stage made to measure, where a file has none and its fragment stages read more than the
/// usual one gives. Each input gets as much of (u, v, 0, 1) as it holds.
pub fn fitted_vertex(module: &Module) -> Option<String> {
    if module.entry_points.iter().any(|point| point.stage == ShaderStage::Vertex) {
        return None;
    }
    let fragments = module.entry_points.iter().filter(|point| point.stage == ShaderStage::Fragment);
    let read: BTreeMap<u32, Varying> =
        fragments.flat_map(|point| inputs(module, point)).map(|input| (input.location, input)).collect();
    let (mut members, mut values) = (String::new(), String::new());
    for input @ Varying { location, components, interpolation, sampling, .. } in read.into_values() {
        let ty = Varying { scalar: Scalar { width: 4, ..input.scalar }, ..input }.type_name();
        let sampling = sampling.map_or_else(String::new, |sampling| format!("{sampling:?}"));
        let how =
            format!("{:?}, {sampling}", interpolation.unwrap_or(Interpolation::Perspective)).to_lowercase();
        write!(members, "@location({location}) @interpolate({how}) input{location}: {ty},").ok()?;
        write!(values, "{ty}(vec4f(uv, 0, 1).{}),", &"xyzw"[..components]).ok()?;
    }
    let is_usual =
        members.is_empty() || members == "@location(0) @interpolate(perspective, center) input0: vec2f,";
    (!is_usual).then(|| full_screen_text(&members, &values))
}

/// How many vertices the module's one entry point seems written for, by its tables, cases or arithmetic.
pub fn vertices(module: &Module) -> u32 {
    const MOST: u32 = 36;
    if module.entry_points[0].stage != ShaderStage::Vertex {
        return 3;
    }
    let is_bound =
        |ty| module.global_variables.iter().any(|(_, global)| global.binding.is_some() && global.ty == ty);
    let tables = module.types.iter().filter(|(ty, _)| !is_bound(*ty)).filter_map(|(_, ty)| match ty.inner {
        TypeInner::Array { size: ArraySize::Constant(count), .. } => Some(count.get()),
        _ => None,
    });
    // A table of six indices into four corners wants six; four corners in three colours want four.
    if let Some(count) = tables.filter(|&count| count == 4 || (count % 3 == 0 && count <= MOST)).max() {
        return count;
    }
    let for_index = |index: u32| [3, 3, 3, 4, 6, 6].get(index as usize).copied().unwrap_or(3);
    let mut count = 3;
    for function in ir::functions(module) {
        for (statement, _) in ir::statements(&function.body) {
            let Statement::Switch { cases, .. } = statement else { continue };
            for case in cases {
                count = count.max(match case.value {
                    SwitchValue::U32(index) => for_index(index),
                    SwitchValue::I32(index) => for_index(index as u32),
                    SwitchValue::Default => for_index(cases.len() as u32 - 1).min(4),
                });
            }
        }
        for (_, expression) in function.expressions.iter() {
            let Expression::Binary { op, right, .. } = *expression else { continue };
            let operand = match function.expressions[right] {
                Expression::Literal(Literal::U32(operand)) => operand,
                Expression::Literal(Literal::I32(operand)) => operand as u32,
                _ => continue,
            };
            count = count.max(match (op, operand) {
                (BinaryOperator::Equal, index) => for_index(index),
                (BinaryOperator::Divide, 3) | (BinaryOperator::Modulo, 6) => 6,
                // The corners of a square by their two bits. If the first three cover the picture, the fourth is off it.
                (BinaryOperator::Divide | BinaryOperator::And, 2) | (BinaryOperator::ShiftRight, 1) => 4,
                _ => 3,
            });
        }
    }
    count
}
