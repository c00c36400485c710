//! The names that a shader may use without declaring them: Shadertoy's, and its own tool's.

use naga::{Module, Type, TypeInner};

use super::adapter::{Adapter, Meaning, hidden};
use super::code::{Code, code};
use super::hint::TypeHint;
use super::host::CHANNELS;
use super::textures::Sampler;
use super::tokens::Token;
use crate::texture::Dimension;

/// The inputs that the engine fills in, by their names.
const FROM_ENGINE: [(&str, &str); 7] = [
    ("vec3", "iResolution"),
    ("float", "iTime"),
    ("vec4", "iMouse"),
    ("vec4", "iDate"),
    ("float", "iTimeDelta"),
    ("float", "iFrameRate"),
    ("int", "iFrame"),
];

const DERIVED: [(&str, &str); 4] = [
    ("iGlobalTime", "inputs__.iTime"),
    ("iSampleRate", "44100.0"),
    ("iChannelTime", "vec4(inputs__.iTime)"),
    ("iChannelResolution", "channel_sizes__"),
];

const DECLARATIONS: &str = "
    layout(binding = 0) uniform Inputs__ { $ vec4 mouse; } inputs__;
    vec3 channel_sizes__[4];
    vec4 frag_coord__;";

impl Adapter {
    pub fn declare_inputs(&mut self, shader: &[Token]) {
        let mut members = Code::default();
        for (ty, name) in FROM_ENGINE {
            members.push(format!("{ty} {name};"));
            self.provide(name, format!("inputs__.{name}"));
        }
        self.globals.push(code!(DECLARATIONS, members));
        let derived = DERIVED.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned()));
        let others = derived.chain(self.host.inputs.iter().cloned());
        self.scope.extend(others.map(|(name, value)| (name, Meaning::Input(value))));
        self.declare_channels(shader);
    }

    pub fn provide(&mut self, name: &str, value: String) {
        self.scope.insert(name.to_owned(), Meaning::Input(value));
    }

    fn declare_channels(&mut self, shader: &[Token]) {
        let reads_sizes = find(shader, &|tokens| tokens[0].is("iChannelResolution")).is_some();
        for (index, channel) in CHANNELS.into_iter().enumerate() {
            let Some(first_use) = find_channel(shader, index) else { continue };
            let declared =
                |ty| find(shader, &|tokens| matches!(tokens, [a, b, ..] if a.is(ty) && b.is(channel)));
            let sampler = match self.host.dimensions.get(channel) {
                Some(Dimension::Cube) => Sampler::Cube,
                Some(Dimension::Volume) => Sampler::Volume,
                _ if declared("samplerCube").is_some() => Sampler::Cube,
                _ if declared("sampler3D").is_some() => Sampler::Volume,
                _ if self.hints.contains(&TypeHint::Cube(channel.to_owned())) => Sampler::Cube,
                _ => Sampler::Flat,
            };
            self.texture(Code::replacing(first_use, channel), channel, sampler);
            if reads_sizes {
                let depth = if sampler == Sampler::Volume { "" } else { ", 1" };
                self.startup
                    .push(format!("channel_sizes__[{index}] = vec3(textureSize({channel}, 0){depth});"));
            }
        }
    }
}

/// Members are told apart by name, so an input gives up its own to a parameter. The engine still knows it.
pub fn rename_taken(module: &mut Module, parameters: &[String]) {
    let is_inputs = |(_, ty): &(_, &Type)| ty.name.as_deref() == Some("Inputs__");
    let Some((handle, ty)) = module.types.iter().find(is_inputs) else { return };
    let mut renamed = ty.clone();
    if let TypeInner::Struct { members, .. } = &mut renamed.inner {
        for name in
            members.iter_mut().flat_map(|member| &mut member.name).filter(|name| parameters.contains(name))
        {
            *name = hidden(name);
        }
    }
    if renamed != *ty {
        module.types.replace(handle, renamed);
    }
}

/// Where the shader first asks for a channel, or for its size.
fn find_channel(shader: &[Token], index: usize) -> Option<&Token> {
    find(shader, &|tokens| match tokens {
        [name, subscript, ..] if name.is("iChannelResolution") => match &subscript.inside[..] {
            [number] if number.is_number() => number.is(&index.to_string()),
            _ => true,
        },
        _ => tokens[0].is(CHANNELS[index]),
    })
}

/// The first token, at any depth, that begins a match.
fn find<'a>(tokens: &'a [Token], matches: &impl Fn(&[Token]) -> bool) -> Option<&'a Token> {
    let search = |(at, token): (usize, &'a Token)| {
        if matches(&tokens[at..]) { Some(token) } else { find(&token.inside, matches) }
    };
    tokens.iter().enumerate().find_map(search)
}
