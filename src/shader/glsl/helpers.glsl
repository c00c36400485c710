// flip__: GLSL's textures begin at the bottom, and ours at the top. A point that is on the middle of a row but for
// rounding goes exactly there, where it reads that row alone; one on the border between two rows stays in the upper.
vec2 flip__(texture2D t, vec2 uv) {
    float rows = float(textureSize(t, 0).y);
    float halves = 2.0 * rows * uv.y;
    float nearest = round(halves);
    float rounding = 2.5e-7 * max(abs(nearest), 2.0 * rows);
    if (abs(halves - nearest) < rounding) halves = nearest + rounding * (1.0 - mod(nearest, 2.0));
    return vec2(uv.x, (rows - 0.5 * halves) / rows);
}

// texture__
vec4 texture__(texture2D t, sampler s, vec2 uv) { return texture(sampler2D(t, s), flip__(t, uv)); }
vec4 texture__(texture2D t, sampler s, vec2 uv, float bias) { return texture(sampler2D(t, s), flip__(t, uv), bias); }
vec4 texture__(texture2D t, sampler s, bool line, float u) { return textureLod(sampler2D(t, s), vec2(u, 0.5), 0.0); }
vec4 texture__(textureCube t, sampler s, vec3 ray) { return texture(samplerCube(t, s), ray); }
vec4 texture__(textureCube t, sampler s, vec3 ray, float bias) { return texture(samplerCube(t, s), ray, bias); }
vec4 texture__(texture3D t, sampler s, vec3 uvw) { return texture(sampler3D(t, s), uvw); }
vec4 texture__(texture3D t, sampler s, vec3 uvw, float bias) { return texture(sampler3D(t, s), uvw, bias); }

// textureLod__
vec4 textureLod__(texture2D t, sampler s, vec2 uv, float level) {
    return textureLod(sampler2D(t, s), flip__(t, uv), level);
}
vec4 textureLod__(texture2D t, sampler s, bool line, float u, float level) {
    return textureLod(sampler2D(t, s), vec2(u, 0.5), level);
}
vec4 textureLod__(textureCube t, sampler s, vec3 ray, float level) { return textureLod(samplerCube(t, s), ray, level); }
vec4 textureLod__(texture3D t, sampler s, vec3 uvw, float level) { return textureLod(sampler3D(t, s), uvw, level); }

// textureGrad__
vec4 textureGrad__(texture2D t, sampler s, vec2 uv, vec2 dx, vec2 dy) {
    return textureGrad(sampler2D(t, s), flip__(t, uv), dx * vec2(1, -1), dy * vec2(1, -1));
}
vec4 textureGrad__(textureCube t, sampler s, vec3 ray, vec3 dx, vec3 dy) {
    return textureGrad(samplerCube(t, s), ray, dx, dy);
}
vec4 textureGrad__(texture3D t, sampler s, vec3 uvw, vec3 dx, vec3 dy) { return textureGrad(sampler3D(t, s), uvw, dx, dy); }

// textureSize__
ivec2 textureSize__(texture2D t, sampler s, int level) { return textureSize(t, level); }
int textureSize__(texture2D t, sampler s, bool line, int level) { return textureSize(t, level).x; }
ivec2 textureSize__(textureCube t, sampler s, int level) { return textureSize(t, level); }
ivec3 textureSize__(texture3D t, sampler s, int level) { return textureSize(t, level); }

// textureOffset__
vec4 textureOffset__(texture2D t, sampler s, vec2 uv, ivec2 offset) {
    return texture__(t, s, uv + vec2(offset) / vec2(textureSize(t, 0)));
}

// textureLodOffset__
vec4 textureLodOffset__(texture2D t, sampler s, vec2 uv, float level, ivec2 offset) {
    int nearest = clamp(int(round(level)), 0, textureQueryLevels(t) - 1);
    return textureLod__(t, s, uv + vec2(offset) / vec2(textureSize(t, nearest)), level);
}

// textureProj__
vec4 textureProj__(texture2D t, sampler s, vec3 point) { return texture__(t, s, point.xy / point.z); }
vec4 textureProj__(texture2D t, sampler s, vec4 point) { return texture__(t, s, point.xy / point.w); }

// texelFetch__: WebGL reads zero outside the texture.
vec4 texelFetch__(texture2D t, sampler s, ivec2 texel, int level) {
    ivec2 size = textureSize(t, level);
    bool inside = all(lessThan(uvec2(texel), uvec2(size)));
    return mix(vec4(0), texelFetch(t, ivec2(texel.x, size.y - 1 - texel.y), level), bvec4(inside));
}
vec4 texelFetch__(texture2D t, sampler s, bool line, int texel, int level) { return texelFetch__(t, s, ivec2(texel, 0), level); }
vec4 texelFetch__(texture3D t, sampler s, ivec3 texel, int level) {
    bool inside = all(lessThan(uvec3(texel), uvec3(textureSize(t, level))));
    return mix(vec4(0), texelFetch(t, texel, level), bvec4(inside));
}

// texelFetchOffset__
vec4 texelFetchOffset__(texture2D t, sampler s, ivec2 texel, int level, ivec2 offset) {
    return texelFetch__(t, s, texel + offset, level);
}

// dFdy__
#define FLIPPED__(T) T dFdy__(T value) { return -dFdy(value); }
FLIPPED__(float) FLIPPED__(vec2) FLIPPED__(vec3) FLIPPED__(vec4)

// smoothstep: Shaders count on equal edges making a hard step, and on reversed ones a falling slope.
// Neither is defined, and for the first Mesa 22.3's software driver draws garbage.
#define SMOOTH__(T, E, B) T smoothstep(E a, E b, T x) { \
    T t = clamp((x - a) / mix(E(1e-30), b - a, B(b - a)), 0., 1.); return t * (t * (3. - 2. * t)); }
#define SMOOTH_VECTOR__(V, B) SMOOTH__(V, V, B) SMOOTH__(V, float, bool)
SMOOTH__(float, float, bool) SMOOTH_VECTOR__(vec2, bvec2) SMOOTH_VECTOR__(vec3, bvec3) SMOOTH_VECTOR__(vec4, bvec4)

// modf
#define SPLIT__(T) T modf(T value, out T whole) { whole = trunc(value); return value - whole; }
SPLIT__(float) SPLIT__(vec2) SPLIT__(vec3) SPLIT__(vec4)

// matrixCompMult
mat2 matrixCompMult(mat2 a, mat2 b) { return mat2(a[0] * b[0], a[1] * b[1]); }
mat3 matrixCompMult(mat3 a, mat3 b) { return mat3(a[0] * b[0], a[1] * b[1], a[2] * b[2]); }
mat4 matrixCompMult(mat4 a, mat4 b) { return mat4(a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]); }

// inverted_matrix__: naga 31 cannot write `inverse` in HLSL or for Metal.
mat2 inverted_matrix__(mat2 m) { return mat2(m[1].y, -m[0].y, -m[1].x, m[0].x) * (1.0 / determinant(m)); }
mat3 inverted_matrix__(mat3 m) {
    return transpose(mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))) * (1.0 / determinant(m));
}
mat4 inverted_matrix__(mat4 m) {
    vec3 a = m[0].xyz, b = m[1].xyz, c = m[2].xyz, d = m[3].xyz;
    vec3 s = cross(a, b), t = cross(c, d), u = a * m[1].w - b * m[0].w, v = c * m[3].w - d * m[2].w;
    mat4 rows = mat4(vec4(cross(b, v) + t * m[1].w, -dot(b, t)), vec4(cross(v, a) - t * m[0].w, dot(a, t)),
        vec4(cross(d, u) + s * m[3].w, -dot(d, s)), vec4(cross(u, c) - s * m[2].w, dot(c, s)));
    return transpose(rows) * (1.0 / (dot(s, v) + dot(t, u)));
}

// dot: naga 31 has this and the next few only for vectors.
float dot(float a, float b) { return a * b; }

// normalize
float normalize(float value) { return sign(value); }

// reflect
float reflect(float incident, float normal) { return reflect(vec2(incident, 0), vec2(normal, 0)).x; }

// refract
float refract(float incident, float normal, float eta) { return refract(vec2(incident, 0), vec2(normal, 0), eta).x; }

// mat2_of__: naga 31 takes a lone vec4 for a column.
mat2 mat2_of__(vec4 cells) { return mat2(cells.xy, cells.zw); }
#define TO_MAT2__(T) mat2 mat2_of__(T value) { return mat2(value); }
TO_MAT2__(float) TO_MAT2__(mat2) TO_MAT2__(mat3) TO_MAT2__(mat4)

// not_bool__: naga 31 makes a scalar of `vec3(a < b)`.
int not_bool__(bool value) { return int(value); }
#define SAME__(T) T not_bool__(T value) { return value; }
#define SAME_VECTORS__(A, B, C) SAME__(A) SAME__(B) SAME__(C)
SAME__(float) SAME__(int) SAME__(uint) SAME__(mat2) SAME__(mat3) SAME__(mat4)
SAME_VECTORS__(vec2, vec3, vec4) SAME_VECTORS__(ivec2, ivec3, ivec4) SAME_VECTORS__(uvec2, uvec3, uvec4)
#define FROM_BOOLS__(B, I) I not_bool__(B value) { return I(value); }
FROM_BOOLS__(bvec2, ivec2) FROM_BOOLS__(bvec3, ivec3) FROM_BOOLS__(bvec4, ivec4)

// splat__
#define SPLAT__(T, V) V splat__(T value) { return V(value); }
SPLAT__(float, vec4) SPLAT__(int, ivec4) SPLAT__(uint, uvec4)

// percent_sign__
#define REMAINDER__(T, A, B) T percent_sign__(A a, B b) { return T(a) % T(b); }
#define MIXED__(S, V) REMAINDER__(V, V, V) REMAINDER__(V, V, S) REMAINDER__(V, S, V)
REMAINDER__(int, int, int) MIXED__(int, ivec2) MIXED__(int, ivec3) MIXED__(int, ivec4)
REMAINDER__(uint, uint, uint) MIXED__(uint, uvec2) MIXED__(uint, uvec3) MIXED__(uint, uvec4)

// atomic_load__: These get their bodies in `atomics.rs`. All come with the first, which their one user always calls.
#define ATOMIC__(NAME) uint NAME(uint cell, uint value) { return value; }
ATOMIC__(atomic_load__) ATOMIC__(atomic_add__) ATOMIC__(atomic_min__) ATOMIC__(atomic_max__)
ATOMIC__(atomic_and__) ATOMIC__(atomic_or__) ATOMIC__(atomic_xor__) ATOMIC__(atomic_swap__)
