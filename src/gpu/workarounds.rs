//! What one driver or another needs changed in a shader.

use naga::{
    AddressSpace, Block, Expression, GlobalVariable, MemoryDecorations, Module, Range, SampleLevel, Scalar,
    Span, Statement, StorageAccess, Type, TypeInner,
};

use crate::shader::{Entry, Formulas, Resource, functions};

/// llvmpipe reads storage slowly inside loops, so up to this much is copied to a private variable at the start.
const MAX_COPIED_BYTES: u32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Driver {
    /// Mesa's software driver.
    Llvmpipe,
    DirectX,
    Other,
}

impl Driver {
    pub fn of(adapter: &wgpu::AdapterInfo) -> Self {
        match adapter.backend {
            wgpu::Backend::Dx12 => Self::DirectX,
            _ if adapter.driver == "llvmpipe" => Self::Llvmpipe,
            _ => Self::Other,
        }
    }

    /// Those that its workarounds rely on, and that it always has.
    pub fn features(self) -> wgpu::Features {
        if self == Self::DirectX {
            wgpu::Features::MEMORY_DECORATION_COHERENT
        } else {
            wgpu::Features::empty()
        }
    }

    /// For a refusal that is the driver's doing, and not the shader's.
    pub fn remedy(refusal: &str) -> Option<&'static str> {
        refusal.contains("FXC").then_some(
            "DirectX 12's old compiler, FXC, refuses much that is valid, such as sampling in a loop; put \
             dxcompiler.dll beside Cutwater, or build it with `--features static-dxc`",
        )
    }

    /// The entry's module, as the driver is given it.
    pub fn module(self, entry: &Entry, limits: &wgpu::Limits) -> Module {
        let mut module =
            entry.module_for_driver(if self == Self::Llvmpipe { Formulas::Mesa } else { Formulas::Native });
        if self.stores_uniforms(entry, limits) {
            store_uniforms(&mut module);
        }
        if self == Self::DirectX {
            read_guard_plainly(&mut module, entry);
        }
        module
    }

    /// Whether the entry's uniforms are bound as storage buffers.
    ///
    /// Where a shader branches on a uniform, llvmpipe in Mesa 22.3 may compile it again for each draw or dispatch,
    /// and it frees none of the copies. It leaves storage buffers alone. There is no upstream report.
    pub fn stores_uniforms(self, entry: &Entry, limits: &wgpu::Limits) -> bool {
        use Resource::*;
        let buffers = entry.bindings.iter().filter(|bound| {
            matches!(bound.resource, Uniform { .. } | Literals(_) | Storage { .. } | Guard | Probe)
        });
        self == Self::Llvmpipe
            && buffers.count() <= limits.max_storage_buffers_per_shader_stage as usize
            && !takes_derivatives(&entry.module)
    }
}

/// HLSL has no atomic load, so naga 31 writes `InterlockedOr(0)`, and every pixel would queue to write the guard.
/// A coherent word does as well: whichever loop's number is read from it, that loop was cut short.
fn read_guard_plainly(module: &mut Module, entry: &Entry) {
    let Some(guard) = entry.bindings.iter().position(|bound| matches!(bound.resource, Resource::Guard))
    else {
        return;
    };
    let word =
        module.types.insert(Type { name: None, inner: TypeInner::Scalar(Scalar::U32) }, Span::UNDEFINED);
    for (_, global) in module.global_variables.iter_mut() {
        if global.binding.is_some_and(|bound| bound.binding as usize == guard) {
            global.ty = word;
            global.memory_decorations = MemoryDecorations::COHERENT;
        }
    }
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
fn store_uniforms(module: &mut Module) {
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
