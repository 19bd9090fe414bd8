#version 310 es
// Doubles the floats of buffer 0 into buffer 1.
layout(local_size_x = 4) in;
layout(std430, binding = 0) buffer From { float from[]; };
layout(std430, binding = 1) buffer To { float to[]; };
void main() { to[gl_GlobalInvocationID.x] = 2.0 * from[gl_GlobalInvocationID.x]; }
