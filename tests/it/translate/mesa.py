"""Draws a translated GLSL pass in Mesa's OpenGL, as its head says to, and prints the RGBA bytes, top row first.

Usage: mesa.py FILE WIDTH HEIGHT
"""

import ctypes as c
import re
import struct
import sys

egl = c.CDLL("libEGL.so.1")
egl.eglGetProcAddress.restype = egl.eglGetPlatformDisplay.restype = egl.eglCreateContext.restype = c.c_void_p

SURFACELESS, OPENGL_API, CONTEXT_4_5 = 0x31DD, 0x30A2, [0x3098, 4, 0x30FB, 5, 0x3038]
VERTEX, FRAGMENT, LINK_STATUS, UNIFORM_BUFFER, STATIC_DRAW = 0x8B31, 0x8B30, 0x8B82, 0x8A11, 0x88E4
FRAMEBUFFER, COLOR_0, RENDERBUFFER, RGBA8, RGBA, BYTE, TRIANGLES = 0x8D40, 0x8CE0, 0x8D41, 0x8058, 0x1908, 0x1401, 4


def gl(name, *arguments):
    return c.CFUNCTYPE(c.c_uint)(egl.eglGetProcAddress(f"gl{name}".encode()))(*arguments)


def create(kind):
    name = c.c_uint()
    gl(f"Create{kind}s", 1, c.byref(name))
    return name.value


def open_context():
    display = c.c_void_p(egl.eglGetPlatformDisplay(SURFACELESS, None, None))
    assert egl.eglInitialize(display, None, None) and egl.eglBindAPI(OPENGL_API)
    context = c.c_void_p(egl.eglCreateContext(display, None, None, (c.c_int * 5)(*CONTEXT_4_5)))
    assert egl.eglMakeCurrent(display, None, None, context)


def use_program(text):
    program, linked, log = gl("CreateProgram"), c.c_int(), c.create_string_buffer(4096)
    for stage, source in [(FRAGMENT, text), (VERTEX, text.replace("\n", "\n#define VERTEX\n", 1))]:
        shader = gl("CreateShader", stage)
        gl("ShaderSource", shader, 1, c.byref(c.c_char_p(source.encode())), None)
        gl("CompileShader", shader)
        gl("GetShaderInfoLog", shader, len(log), None, log)
        print(log.value.decode(), file=sys.stderr)
        gl("AttachShader", program, shader)
    gl("LinkProgram", program)
    gl("GetProgramiv", program, LINK_STATUS, c.byref(linked))
    assert linked.value
    gl("UseProgram", program)


def bind_uniforms(text):
    for slot, size, fields in re.findall(r"uniform block (\d+), .*: (\d+) bytes.*\n((?://\s+\d+  .*\n)*)", text):
        data = bytearray(int(size))
        for offset, kind, value in re.findall(r"(\d+)  \S+: \S*?([fiu])32>? = (\S+)", fields):
            numbers = [(float if kind == "f" else int)(number) for number in value.strip("[]").split(",")]
            struct.pack_into(f"{len(numbers)}{kind.replace('u', 'I')}", data, int(offset), *numbers)
        buffer = create("Buffer")
        gl("NamedBufferData", buffer, c.c_ssize_t(len(data)), bytes(data), STATIC_DRAW)
        gl("BindBufferBase", UNIFORM_BUFFER, int(slot), buffer)


def draw(text, width, height):
    framebuffer, picture = create("Framebuffer"), create("Renderbuffer")
    gl("NamedRenderbufferStorage", picture, RGBA8, width, height)
    gl("NamedFramebufferRenderbuffer", framebuffer, COLOR_0, RENDERBUFFER, picture)
    gl("BindFramebuffer", FRAMEBUFFER, framebuffer)
    gl("BindVertexArray", create("VertexArray"))
    gl("Viewport", 0, 0, width, height)
    gl("DrawArrays", TRIANGLES, 0, int(re.search(r"Draw (\d+) vertices", text)[1]))
    rows = [c.create_string_buffer(4 * width) for _ in range(height)]
    for y, row in enumerate(rows):
        gl("ReadPixels", 0, y, width, 1, RGBA, BYTE, row)
    assert gl("GetError") == 0
    return b"".join(row.raw for row in (reversed(rows) if "It is upright" in text else rows))


with open(sys.argv[1], encoding="utf-8") as file:
    shader_text = file.read()
open_context()
use_program(shader_text)
bind_uniforms(shader_text)
sys.stdout.buffer.write(draw(shader_text, int(sys.argv[2]), int(sys.argv[3])))
