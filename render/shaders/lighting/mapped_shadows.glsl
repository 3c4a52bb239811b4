// Shadows from the maps alone.
#include "lighting/direct.glsl"

// Whether any light was found partly shadowed, since this was last cleared.
bool is_in_penumbra = false;

float noted(float lit) {
    is_in_penumbra = is_in_penumbra || is_partial(lit);
    return lit;
}

float sun_visibility(uint sun, Receiver receiver) {
    return noted(sun_shadow(sun, receiver.position + receiver.lift, receiver.normal));
}

float lamp_visibility(int record, vec3 offset, float range, Receiver receiver) {
    return noted(lamp_shadow(record, offset + receiver.lift, range, receiver.normal));
}
