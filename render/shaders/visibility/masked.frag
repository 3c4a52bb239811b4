// Writes a fragment of an alpha-tested triangle, if it passes the test.
#include "visibility/fragment.glsl"
#include "textures/alpha.glsl"

void main() {
    float margin = fragment_tie_margin();
    if (material_covers(ids.w, attributes.xy, dFdx(attributes.xy), dFdy(attributes.xy), attributes.z)) {
        write_fragment(margin);
    }
}
