// Writes a fragment of an alpha-tested triangle, if it passes the test.
#include "visibility/fragment.glsl"
#include "textures/alpha.glsl"

void main() {
    uvec2 word = fragment_word();
    if (material_covers(ids.z, attributes.xy, dFdx(attributes.xy), dFdy(attributes.xy), attributes.z)) {
        write_fragment(word);
    }
}
