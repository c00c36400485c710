//! What Shadertoy puts around a shader: its inputs, and a `main` that calls `mainImage`.

use super::adapter::{Adapter, Meaning};
use super::code::{Code, code};
use super::tokens::Token;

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

const BEFORE: &str = "
    layout(binding = 0) uniform Inputs__ { $ } inputs__;
    const float iSampleRate = 44100.0;
    float iChannelTime[4];
    vec3 iChannelResolution[4];
    vec4 frag_coord__;
    layout(location = 0) out vec4 color__;";

const AFTER: &str = "
    void main() {
        frag_coord__ = vec4(gl_FragCoord.x, inputs__.iResolution.y - gl_FragCoord.y, 0.5, 1.0);
        $
        $(color__, frag_coord__.xy);
    }";

/// Goes after the user's text, for shaders whose `mainImage` is a macro.
pub const EPILOGUE: &str = "
    #ifdef mainImage
    void from_macro__(out vec4 o__, vec2 p__) { mainImage(o__, p__); }
    #endif";

const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];

pub fn is_input(name: &str) -> bool {
    matches!(name, "iSampleRate" | "iChannelTime" | "iChannelResolution")
        || CHANNELS.contains(&name)
        || FROM_ENGINE.iter().any(|(_, input)| *input == name)
}

impl Adapter {
    pub fn declare_inputs(&mut self, shader: &[Token]) {
        let mut members = Code::default();
        for (ty, name) in FROM_ENGINE {
            members.push(format!("{ty} {name};"));
            self.scope.insert(name.to_owned(), Meaning::Variable(format!("inputs__.{name}")));
        }
        self.globals.push(code!(BEFORE, members));
        self.scope.insert("gl_FragCoord".to_owned(), Meaning::Variable("frag_coord__".to_owned()));
        for (index, channel) in CHANNELS.into_iter().enumerate() {
            let Some(first_use) = find_channel(shader, index) else { continue };
            self.texture(Code::replacing(first_use, channel), channel);
            if find(shader, &|tokens| tokens[0].is("iChannelResolution")).is_some() {
                self.startup
                    .push(format!("iChannelResolution[{index}] = vec3(textureSize({channel}, 0), 1);"));
            }
        }
    }

    /// `entry` is the name in `mainImage`'s definition.
    pub fn main(&mut self, entry: &Token) -> Code {
        code!(AFTER, std::mem::take(&mut self.startup), entry)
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
