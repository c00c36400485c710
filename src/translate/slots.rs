//! Where the host binds each buffer, texture and sampler. Each language numbers them in groups of its own.

use std::collections::HashMap;

use naga::{AddressSpace, GlobalVariable, ImageClass, Module, ResourceBinding, StorageAccess, TypeInner};

use super::language::Language;

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Uniform,
    Buffer { writable: bool },
    Texture,
    StorageTexture,
    Sampler,
}

impl Class {
    fn of(global: &GlobalVariable, module: &Module) -> Self {
        match (global.space, &module.types[global.ty].inner) {
            (AddressSpace::Uniform, _) => Self::Uniform,
            (AddressSpace::Storage { access }, _) => {
                Self::Buffer { writable: access.contains(StorageAccess::STORE) }
            }
            (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => Self::StorageTexture,
            (_, TypeInner::Image { .. }) => Self::Texture,
            _ => Self::Sampler,
        }
    }

    /// How a language spells this class's slots, with `#` for the number. Those spelt alike are counted together.
    fn spelling(self, language: Language) -> &'static str {
        match (language, self) {
            (Language::Wgsl, _) => "@binding(#)",
            (Language::Glsl, Self::Uniform) => "uniform block #",
            (Language::Glsl, Self::Buffer { .. }) => "storage block #",
            (Language::Glsl, Self::Texture) => "texture unit #",
            (Language::Glsl, Self::StorageTexture) => "image unit #",
            (Language::Glsl, Self::Sampler) => "no slot",
            (Language::Hlsl, Self::Uniform) => "register(b#)",
            (Language::Hlsl, Self::Buffer { writable: false } | Self::Texture) => "register(t#)",
            (Language::Hlsl, Self::Buffer { writable: true } | Self::StorageTexture) => "register(u#)",
            (Language::Hlsl, Self::Sampler) => "register(s#)",
            (Language::Msl, Self::Uniform | Self::Buffer { .. }) => "[[buffer(#)]]",
            (Language::Msl, Self::Texture | Self::StorageTexture) => "[[texture(#)]]",
            (Language::Msl, Self::Sampler) => "[[sampler(#)]]",
        }
    }
}

pub struct Slot {
    /// The variable's.
    pub name: String,
    pub binding: ResourceBinding,
    pub class: Class,
    pub number: u8,
    /// As the language spells it.
    pub label: String,
}

/// How many slots of each spelling are taken. It counts on from one stage to the next, since OpenGL's stages share
/// their slots.
pub type Taken = HashMap<&'static str, u8>;

pub fn assign(language: Language, module: &Module, taken: &mut Taken) -> Result<Vec<Slot>, &'static str> {
    let globals = module.global_variables.iter();
    let mut bound: Vec<_> = globals.filter_map(|(_, global)| Some((global.binding?, global))).collect();
    bound.sort_by_key(|(binding, _)| *binding);
    let slots = bound.into_iter().map(|(binding, global)| {
        let class = Class::of(global, module);
        let spelling = class.spelling(language);
        let taken = taken.entry(spelling).or_default();
        let number = *taken;
        *taken = number.checked_add(1).ok_or("it binds more than 255 things of one kind")?;
        let label = match language {
            Language::Wgsl => format!("@group({}) @binding({})", binding.group, binding.binding),
            _ => spelling.replace('#', &number.to_string()),
        };
        Ok(Slot { name: global.name.clone().unwrap_or_default(), binding, class, number, label })
    });
    slots.collect()
}
