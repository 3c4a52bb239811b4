// Which invocations of a fragment shader may touch the target.
#include "scene/view.glsl"

// The scissor is the whole target, which may hold several views. A helper invocation runs only for derivatives: it may
// lie outside the target, and what its atomics return is undefined.
bool is_kept(uint view) {
    ivec4 rect = views[view].rect;
    return !gl_HelperInvocation && all(lessThan(uvec2(ivec2(gl_FragCoord.xy) - rect.xy), uvec2(rect.zw)));
}
