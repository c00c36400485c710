//! Keeps uniform buffers from the software driver.
//!
//! Where a shader branches on a uniform, Mesa 22 may compile it again for each draw or dispatch, and it frees none
//! of the copies. It leaves storage buffers alone, so the same bytes are bound as one of those.

use naga::{
    AddressSpace, Block, Expression, GlobalVariable, Module, Range, SampleLevel, Span, Statement,
    StorageAccess,
};

use super::device::Gpu;
use crate::shader::{Entry, Resource, functions};

/// The driver reads storage slowly inside loops, so up to this much is copied to a private variable at the start.
const MAX_COPIED_BYTES: u32 = 1024;

/// Whether the entry's uniforms are bound as storage buffers.
pub fn stores_uniforms(gpu: &Gpu, entry: &Entry) -> bool {
    use Resource::*;
    let buffers = entry
        .bindings
        .iter()
        .filter(|bound| matches!(bound.resource, Uniform { .. } | Literals(_) | Storage { .. } | Guard));
    gpu.is_software()
        && buffers.count() <= gpu.device.limits().max_storage_buffers_per_shader_stage as usize
        && !takes_derivatives(&entry.module)
}

/// The pixels that only serve their neighbours' derivatives read zeros from storage.
fn takes_derivatives(module: &Module) -> bool {
    functions(module).flat_map(|function| function.expressions.iter()).any(|(_, expression)| {
        matches!(
            expression,
            Expression::Derivative { .. }
                | Expression::ImageSample { level: SampleLevel::Auto | SampleLevel::Bias(_), .. }
        )
    })
}

/// Makes a module with one entry point read its uniforms from storage buffers.
pub fn store_uniforms(module: &mut Module) {
    const STORAGE: AddressSpace = AddressSpace::Storage { access: StorageAccess::LOAD };
    let globals = module.global_variables.iter();
    let uniforms = globals.filter(|(_, global)| global.space == AddressSpace::Uniform);
    let uniforms: Vec<_> = uniforms.map(|(handle, global)| (handle, global.clone())).collect();
    let mut body = Block::new();
    for (handle, uniform) in uniforms {
        if module.types[uniform.ty].inner.size(module.to_ctx()) > MAX_COPIED_BYTES {
            module.global_variables[handle].space = STORAGE;
            continue;
        }
        module.global_variables[handle] =
            GlobalVariable { space: AddressSpace::Private, binding: None, ..uniform.clone() };
        let stored =
            module.global_variables.append(GlobalVariable { space: STORAGE, ..uniform }, Span::UNDEFINED);
        let expressions = &mut module.entry_points[0].function.expressions;
        let [source, pointer] = [stored, handle]
            .map(|global| expressions.append(Expression::GlobalVariable(global), Span::UNDEFINED));
        let value = expressions.append(Expression::Load { pointer: source }, Span::UNDEFINED);
        body.push(Statement::Emit(Range::new_from_bounds(value, value)), Span::UNDEFINED);
        body.push(Statement::Store { pointer, value }, Span::UNDEFINED);
    }
    let function = &mut module.entry_points[0].function;
    body.append(&mut function.body);
    function.body = body;
}
