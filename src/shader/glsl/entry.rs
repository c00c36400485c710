//! The `main` that naga is given, which sets all up and calls the shader's own entry point.

use super::adapter::Adapter;
use super::code::{Code, code};
use super::expression::function_name;
use super::tokens::Token;

pub const FROM_MACRO: &str = "from_macro__";

const UPRIGHT: &str =
    "frag_coord__ = vec4(gl_FragCoord.x, inputs__.iResolution.y - gl_FragCoord.y, 0.5, 1.0);";

/// A cube's faces lie the same way in OpenGL and in WebGPU, so nothing is flipped.
const CUBE_FACE: &str = "
    layout(binding = 0) uniform Face__ { int layer; } face__;
    vec3 ray__() {
        vec2 p = 2.0 * frag_coord__.xy / inputs__.iResolution.xy - 1.0;
        return normalize(vec3[6](vec3(1, -p.y, -p.x), vec3(-1, -p.y, p.x), vec3(p.x, 1, p.y),
            vec3(p.x, -1, -p.y), vec3(p.x, -p.y, 1), vec3(-p.x, -p.y, -1))[face__.layer]);
    }";

/// Whether a function of this name and these parameters is one that a tool calls.
pub fn is_entry(name: &Token, parameters: &Token) -> bool {
    let takes_nothing = parameters.inside.iter().all(|token| token.is("void"));
    matches!(&*name.text, "mainImage" | "mainCubemap" | FROM_MACRO) || (name.is("main") && takes_nothing)
}

impl Adapter {
    pub fn declare_stage(&mut self) {
        if self.host.is_vertex {
            return self.provide("gl_VertexID", "int(gl_VertexIndex)".to_owned());
        }
        self.globals.push(code!("layout(location = 0) out vec4 color__; vec4 colors__[1];"));
        self.provide("gl_FragCoord", "frag_coord__".to_owned());
        self.provide("gl_FragColor", "colors__[0]".to_owned());
        self.provide("gl_FragData", "colors__".to_owned());
    }

    /// `entry` is the name in the definition of the shader's own entry point.
    pub fn main(&mut self, entry: &Token) -> Code {
        let (before, place, arguments) = match &*entry.text {
            _ if self.host.is_vertex => ("", "", ""),
            "main" => ("", UPRIGHT, ""),
            "mainCubemap" => {
                (CUBE_FACE, "frag_coord__ = gl_FragCoord;", "colors__[0], frag_coord__.xy, vec3(0), ray__()")
            }
            _ => ("", UPRIGHT, "colors__[0], frag_coord__.xy"),
        };
        let (declarations, copies) = self.connect_varyings();
        let (copy_in, copy_out) = match self.host.is_vertex {
            true => (Code::default(), copies),
            false => (copies, code!("color__ = $;", self.color.take().unwrap_or(code!("colors__[0]")))),
        };
        let startup = std::mem::take(&mut self.startup);
        let call = code!("$($);", function_name(entry), code!(arguments));
        code!(
            "$ $ void main() { $ $ $ $ $ }",
            code!(before),
            declarations,
            code!(place),
            copy_in,
            startup,
            call,
            copy_out
        )
    }
}
