// The names that each shading language, and Cutwater, give a meaning to.

/** @typedef {{keywords: string[], types: string[], functions: string[], attributes: string[], inputs: string[]}} Vocabulary */

/** @param {string} text */
const words = (text) => text.trim().split(/\s+/);

/**
 * Every way to take one word from each list, joined. A `-` stands for none.
 * @param {string[]} lists
 */
const combined = (...lists) =>
  lists
    .map(words)
    .reduce((starts, ends) => starts.flatMap((start) => ends.map((end) => start + end)))
    .map((word) => word.replaceAll("-", ""));

const SHARED_KEYWORDS =
  "break case const continue default discard else false for if return struct switch true uniform while";

const SHARED_FUNCTIONS = `
  abs acos acosh all any asin asinh atan atanh ceil clamp cos cosh cross degrees determinant distance dot exp exp2
  floor fma fract frexp fwidth ldexp length log log2 max min mix modf normalize pow radians reflect refract round sign
  sin sinh smoothstep sqrt step tan tanh transpose trunc`;

export const ANNOTATIONS = words(
  "range default step color toggle button choices handle when param max place drive watch",
);

/** @type {Vocabulary} */
export const WGSL = {
  keywords:
    words(`${SHARED_KEYWORDS} alias const_assert continuing diagnostic enable fn let loop override requires var
    function private workgroup storage read write read_write`),
  types: [
    ...words("array atomic bool f16 f32 i32 u32 ptr sampler sampler_comparison"),
    ...combined("vec", "2 3 4", "- f i u h"),
    ...combined("mat", "2 3 4", "x", "2 3 4", "- f h"),
    ...combined("texture_", "- storage_", "1d 2d 2d_array 3d"),
    ...combined("texture_", "cube depth_2d multisampled_2d"),
  ],
  functions: [
    ...words(`${SHARED_FUNCTIONS} arrayLength atan2 bitcast countLeadingZeros countOneBits countTrailingZeros dpdx dpdy
      extractBits faceForward firstLeadingBit firstTrailingBit insertBits inverseSqrt reverseBits saturate select
      storageBarrier workgroupBarrier workgroupUniformLoad`),
    ...combined("texture", "Dimensions Gather Load NumLevels Sample SampleBias SampleGrad SampleLevel Store"),
    ...combined("atomic", "Add And CompareExchangeWeak Exchange Load Max Min Or Store Sub Xor"),
    ...combined("pack unpack", "2x16float 2x16snorm 2x16unorm 4x8snorm 4x8unorm"),
  ],
  attributes: words(
    "align binding builtin compute fragment group interpolate location size vertex workgroup_size",
  ),
  inputs:
    words(`time delta_time frame resolution mouse position front_facing frag_depth vertex_index instance_index
    global_invocation_id local_invocation_id local_invocation_index workgroup_id num_workgroups`),
};

/** @type {Vocabulary} */
export const GLSL = {
  keywords: words(`${SHARED_KEYWORDS} do highp in inout layout lowp mediump out precision`),
  types: [
    ...words("bool float int uint void sampler2D sampler3D samplerCube"),
    ...combined("- b i u", "vec", "2 3 4"),
    ...combined("mat", "2 3 4", "- x2 x3 x4"),
  ],
  functions: words(`${SHARED_FUNCTIONS} dFdx dFdy equal faceforward floatBitsToInt floatBitsToUint greaterThan
    greaterThanEqual intBitsToFloat inverse inversesqrt isinf isnan lessThan lessThanEqual mod not notEqual
    outerProduct texelFetch texture textureGrad textureLod textureSize uintBitsToFloat`),
  attributes: [],
  inputs: [
    ...words("iTime iTimeDelta iFrame iFrameRate iResolution iMouse iDate gl_FragCoord"),
    ...combined("iChannel", "0 1 2 3 Resolution"),
  ],
};
