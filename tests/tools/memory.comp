#version 310 es
layout(local_size_x = 128) in;
layout(std430, binding = 0) buffer Counts { uint counts[]; };
layout(rgba8, binding = 0) writeonly uniform highp image2D picture;
shared uint words[128];
void main() {
    uint i = gl_LocalInvocationID.x, history[20];
    for (uint j = 0u; j < counts[0]; ++j) history[j % 20u] = atomicAdd(counts[j], i);
    words[i] = history[i % 20u];
    barrier();
    imageStore(picture, ivec2(gl_GlobalInvocationID.xy), unpackUnorm4x8(words[127u - i]));
}
