// Small effects whose pictures say plainly what they were given.

/**
 * @param {string} declarations The members of the uniform `u`.
 * @param {string} colour A `vec3f`.
 */
export const shader = (declarations, colour) => `struct Params {
${declarations}
}
@group(0) @binding(0) var<uniform> u: Params;

@fragment
fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return vec4f(${colour}, 1.0);
}
`;

export const GREY = shader(
  "    /// How light it is. @range(0, 1) @default(0.25)\n    level: f32,",
  "vec3f(u.level * 1.00)",
);

/** One still, grey effect. */
export const grey = { effect: "grey", files: { "shaders/grey.wgsl": GREY } };

/** A parameter of every kind. */
export const kinds = {
  effect: "kinds",
  files: {
    "shaders/kinds/main.wgsl": shader("/// @color @default(1, 0, 0)\ntint: vec3f,", "u.tint"),
    "shaders/kinds/effect.toml": `
      [params]
      level = { type = "number", range = [0, 1], default = 0.25, description = "How light it is." }
      count = { type = "integer", range = [1, 1000000], default = 100 }
      free = { type = "number", default = 3 }
      lit = { type = "toggle" }
      mode = { type = "choice", choices = ["soft", "hard"] }
      edge = { type = "number", when = { mode = ["hard"] } }
      wind = { type = "vec2", range = [-1, 1], default = [0, 0] }
      axis = { type = "vec3", default = [0, 1, 0] }
      model = { type = "file", builtin = ["knot", "sphere"], default = "knot" }
      blur.rounds = { type = "integer", range = [0, 8], default = 2 }

      [params.lamps]
      type = "list"
      max = 5000
      item.power = { type = "number", range = [0, 5000], default = 1 }

      [[draw]]
      shader = "main.wgsl"
    `,
  },
};

/** `cut` with a full sphere and no holes. */
export const sphere = {
  effect: "cut",
  files: { "config.toml": '[params.cut]\nmesh = "sphere"\nfill_percent = 100\nholes = []\n' },
};
