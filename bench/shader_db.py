"""Reads the programs of shader-db, and links and draws them on whichever driver is loaded."""
import ctypes
import re
import sys
from pathlib import Path
from typing import Any

STAGES = {"vertex": 0x8B31, "geometry": 0x8DD9, "fragment": 0x8B30}
EGL_PLATFORM_SURFACELESS, EGL_OPENGL_API, GL_RENDERER, GL_LINK_STATUS = 0x31DD, 0x30A2, 0x1F01, 0x8B82
GL_FRAMEBUFFER, GL_RENDERBUFFER, GL_COLOR_ATTACHMENT0, GL_RGBA8 = 0x8D40, 0x8D41, 0x8CE0, 0x8058
GL_DEBUG_OUTPUT, GL_DEBUG_OUTPUT_SYNCHRONOUS = 0x92E0, 0x8242
GL_STATIC_DRAW, GL_FLOAT, GL_TRIANGLES, GL_ACTIVE_UNIFORMS, GL_PROGRAM_OUTPUT = 0x88E4, 0x1406, 4, 0x8B86, 0x92E4
SAMPLER_TYPES = {*range(0x8B5D, 0x8B65), *range(0x8DC0, 0x8DC6), *range(0x8DC9, 0x8DD9), *range(0x9108, 0x910E)}
GL_ARRAY_BUFFER, GL_DEPTH_COMPONENT16, GL_DEPTH_ATTACHMENT, GL_DEPTH_TEST = 0x8892, 0x81A5, 0x8D00, 0x0B71
TARGETS = 8


def read_program(path: Path) -> list[tuple[int, bytes]]:
    """Its shaders, or none if it needs more than GLSL 3.30."""
    parts = re.split(rb"^\[(.*)\]\r?\n", path.read_bytes(), flags=re.MULTILINE)
    sections = [(name.decode().removesuffix(" shader"), text) for name, text in zip(parts[1::2], parts[2::2])]
    if any(name not in (*STAGES, "require", "test") or re.search(rb"(GLSL >=|#version) 4", text)
           for name, text in sections):
        return []
    return [(STAGES[name], text) for name, text in sections if name in STAGES]


def read_programs(folder: Path) -> dict[str, list[tuple[int, bytes]]]:
    return {str(path): shaders for path in sorted(folder.rglob("*.shader_test")) if (shaders := read_program(path))}


def open_context() -> Any:
    """The library of GL's functions, with a compatibility context current."""
    egl = ctypes.CDLL("libEGL.so.1")
    egl.eglGetPlatformDisplay.restype = egl.eglCreateContext.restype = ctypes.c_void_p
    display = ctypes.c_void_p(egl.eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS, None, None))
    egl.eglInitialize(display, None, None)
    egl.eglBindAPI(EGL_OPENGL_API)
    if not egl.eglMakeCurrent(display, None, None, ctypes.c_void_p(egl.eglCreateContext(display, None, None, None))):
        sys.exit("there is no OpenGL context")
    gl = ctypes.CDLL("libOpenGL.so.0")
    gl.glGetString.restype = ctypes.c_char_p
    return gl


def print_message(*arguments: Any) -> None:
    print(arguments[5].decode(errors="replace"), file=sys.stderr, flush=True)


MESSAGE_PRINTER = ctypes.CFUNCTYPE(None, *4 * [ctypes.c_uint], ctypes.c_int, ctypes.c_char_p,
                                   ctypes.c_void_p)(print_message)


def print_debug_output(gl: Any) -> None:
    gl.glDebugMessageCallback(MESSAGE_PRINTER, None)
    gl.glEnable(GL_DEBUG_OUTPUT)
    gl.glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS)


def link(gl: Any, shaders: list[tuple[int, bytes]]) -> int:
    """The program, or 0."""
    program = gl.glCreateProgram()
    for stage, text in shaders:
        shader = gl.glCreateShader(stage)
        gl.glShaderSource(shader, 1, ctypes.byref(ctypes.c_char_p(text)), None)
        gl.glCompileShader(shader)
        gl.glAttachShader(program, shader)
        gl.glDeleteShader(shader)
    gl.glLinkProgram(program)
    status = ctypes.c_int()
    gl.glGetProgramiv(program, GL_LINK_STATUS, ctypes.byref(status))
    return int(program) if status.value != 0 else 0


def links(gl: Any, shaders: list[tuple[int, bytes]]) -> bool:
    program = link(gl, shaders)
    gl.glDeleteProgram(program)
    return program != 0


def bind_targets(gl: Any) -> None:
    """All that a draw needs but its program: RGBA8 targets, a depth test, and vertices of four floats."""
    gl.glBindFramebuffer(GL_FRAMEBUFFER, 1)
    for i in range(TARGETS):
        gl.glBindRenderbuffer(GL_RENDERBUFFER, 1 + i)
        gl.glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 16, 16)
        gl.glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0 + i, GL_RENDERBUFFER, 1 + i)
    gl.glBindRenderbuffer(GL_RENDERBUFFER, 1 + TARGETS)
    gl.glRenderbufferStorage(GL_RENDERBUFFER, GL_DEPTH_COMPONENT16, 16, 16)
    gl.glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, 1 + TARGETS)
    gl.glEnable(GL_DEPTH_TEST)
    gl.glViewport(0, 0, 16, 16)
    gl.glBindBuffer(GL_ARRAY_BUFFER, 1)
    gl.glBufferData(GL_ARRAY_BUFFER, ctypes.c_size_t(48), bytes(48), GL_STATIC_DRAW)
    gl.glVertexAttribPointer(0, 4, GL_FLOAT, False, 0, None)
    gl.glEnableVertexAttribArray(0)


def use(gl: Any, program: int) -> None:
    """Gives each sampler a unit of its own, and gl_FragColor one target."""
    gl.glUseProgram(program)
    targets = 1 if gl.glGetProgramResourceIndex(program, GL_PROGRAM_OUTPUT, b"gl_FragColor") >= 0 else TARGETS
    gl.glDrawBuffers(targets, (ctypes.c_uint * TARGETS)(*range(GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT0 + TARGETS)))
    count, size, kind, name = ctypes.c_int(), ctypes.c_int(), ctypes.c_uint(), ctypes.create_string_buffer(1024)
    gl.glGetProgramiv(program, GL_ACTIVE_UNIFORMS, ctypes.byref(count))
    unit = 0
    for index in range(count.value):
        gl.glGetActiveUniform(program, index, len(name), None, ctypes.byref(size), ctypes.byref(kind), name)
        if kind.value in SAMPLER_TYPES:
            units = (ctypes.c_int * size.value)(*range(unit, unit + size.value))
            gl.glUniform1iv(gl.glGetUniformLocation(program, name), size, units)
            unit += size.value


def draw(gl: Any) -> None:
    gl.glDrawArrays(GL_TRIANGLES, 0, 3)
