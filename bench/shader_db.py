"""Reads the programs of shader-db, and links them on whichever driver is loaded."""
import ctypes
import re
import sys
from pathlib import Path
from typing import Any

STAGES = {"vertex": 0x8B31, "geometry": 0x8DD9, "fragment": 0x8B30}
EGL_PLATFORM_SURFACELESS, EGL_OPENGL_API, GL_RENDERER, GL_LINK_STATUS = 0x31DD, 0x30A2, 0x1F01, 0x8B82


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


def links(gl: Any, shaders: list[tuple[int, bytes]]) -> bool:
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
    gl.glDeleteProgram(program)
    return status.value != 0
