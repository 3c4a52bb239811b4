// Keeps the nearest blended surfaces of each pixel in order, whatever order they arrive in: each layer keeps the
// nearer of what it holds and what comes, and passes the other on.
#include "visibility/fragment.glsl"

layout(binding = auto, std430) buffer VisibilityLayers { uint64_t target_layers[]; };

void main() {
    uint pixel = uint(gl_FragCoord.y) * uint(batch.target_size.x) + uint(gl_FragCoord.x);
    float depth = fragment_depth();
    uint64_t word = visibility_word(depth, ids.z, ids.x);
    if (depth > 1e-30 && depth <= 1.0 && word > target_pixels[pixel]) {
        for (uint layer = 0u; layer < batch.blend_layers && word != 0ul; layer++) {
            word = min(word, atomicMax(target_layers[pixel * batch.blend_layers + layer], word));
        }
    }
}
