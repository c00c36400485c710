"""Draws a Shadertoy that has buffers and no other input with Mesa's OpenGL, and so with nothing of Cutwater's."""

import os

import moderngl
import numpy as np

from .cutwater import Json

# The site's ids of Buffer A to D, in the order that they run.
BUFFERS = ["4dXGR8", "XsXGR8", "4sXGR8", "XdfGR8"]
WITHOUT_DISPLAY: Json = {"backend": "egl"}

VERTEX = """#version 300 es
void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }"""
FRAGMENT = """#version 300 es
#define HW_PERFORMANCE 1
precision highp float; precision highp int; precision highp sampler2D;
uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
uniform vec3 iResolution, iChannelResolution[4];
uniform vec4 iMouse, iDate;
uniform float iTime, iTimeDelta, iFrameRate, iSampleRate, iChannelTime[4];
uniform int iFrame;
out vec4 drawn_color;
%s
void main() { mainImage(drawn_color, gl_FragCoord.xy); }"""
FILTERS = {
    "nearest": (moderngl.NEAREST, moderngl.NEAREST),
    "linear": (moderngl.LINEAR, moderngl.LINEAR),
    "mipmap": (moderngl.LINEAR_MIPMAP_LINEAR, moderngl.LINEAR),
}


def output_of(tab: Json) -> str | None:
    return next((output["id"] for output in tab["outputs"]), None) if tab["type"] == "buffer" else tab["type"]


def can_draw(toy: Json) -> bool:
    outputs = {output_of(tab) for tab in toy["renderpass"]} - {"image", "common"}
    inputs = {source["id"] for tab in toy["renderpass"] for source in tab["inputs"]}
    return bool(outputs) and inputs <= outputs <= set(BUFFERS)


def uniforms(tab: Json, size: tuple[int, int], frame: int) -> Json:
    bound = {source["channel"] for source in tab["inputs"]}
    return {f"iChannel{channel}": channel for channel in range(4)} | {
        "iResolution": (*size, 1),
        "iChannelResolution": [(*size, 1) if channel in bound else (0, 0, 0) for channel in range(4)],
        "iFrame": frame,
        "iTime": frame / 60,
        "iTimeDelta": 1 / 60,
        "iFrameRate": 60.0,
        "iSampleRate": 44100.0,
        "iDate": (2000, 0, 1, frame / 60),
    }


def set_uniforms(program: moderngl.Program, values: Json) -> None:
    """A compiler drops the uniforms that nothing reads, and the unread end of an array."""
    for name, value in values.items():
        if isinstance(uniform := program.get(name, None), moderngl.Uniform):
            numbers = np.array(value).reshape(-1)[: uniform.array_length * uniform.dimension]
            uniform.write(numbers.astype("i4" if isinstance(value, int) else "f4").tobytes())


def draw(toy: Json, size: tuple[int, int], last_frame: int) -> np.ndarray:
    """Raises `moderngl.Error` if Mesa refuses the code."""
    # WebGL starts every variable at zero.
    os.environ["glsl_zero_init"] = "true"
    context = moderngl.create_context(standalone=True, **WITHOUT_DISPLAY)
    try:
        tabs = {output_of(tab): tab for tab in toy["renderpass"]}
        common = tabs["common"]["code"] if "common" in tabs else ""
        order = [name for name in [*BUFFERS, "image"] if name in tabs]
        programs = {name: context.program(VERTEX, FRAGMENT % f"{common}\n{tabs[name]['code']}") for name in order}
        zeros = bytes(16 * size[0] * size[1])
        spare, *targets = [context.texture(size, 4, zeros, dtype="f4") for _ in range(1 + len(order))]
        latest = dict(zip(order, targets))
        black = context.texture((1, 1), 4, bytes([0, 0, 0, 255]))
        for frame in range(last_frame + 1):
            for name in order:
                for channel in range(4):
                    black.use(channel)
                context.clear_samplers()
                for source in tabs[name]["inputs"]:
                    texture, settings = latest[source["id"]], source["sampler"]
                    if settings["filter"] == "mipmap":
                        texture.build_mipmaps()
                    repeats = settings["wrap"] == "repeat"
                    sampler = context.sampler(repeats, repeats, filter=FILTERS[settings["filter"]], texture=texture)
                    sampler.use(source["channel"])
                set_uniforms(programs[name], uniforms(tabs[name], size, frame))
                context.framebuffer(spare).use()
                context.vertex_array(programs[name], []).render(vertices=3)
                latest[name], spare = spare, latest[name]
        floats = np.frombuffer(latest["image"].read(), "f4").reshape(size[1], size[0], 4)[::-1, :, :3]
        return np.rint(255 * np.nan_to_num(floats).clip(0, 1)).astype(np.uint8).reshape(-1, 3)
    finally:
        context.release()
