//! Normal maps that store only X and Y.

use super::pixels::Pixels;

/// Lossy compression moves a channel by about this much.
const NOISE: u8 = 16;

/// Completes a normal map that has X and Y in red and green, or in grey and alpha, and leaves any other alone. Encoders
/// often do not say which they wrote. But normals point outwards, so a whole map is never grey, nor without blue.
pub(super) fn complete(map: &mut Pixels) {
    let is_grey = |&[r, g, b, _]: &[u8; 4]| r.abs_diff(g).max(r.abs_diff(b)) <= NOISE;
    let y_channel = if map.texels.iter().all(is_grey) && map.texels.iter().any(|texel| texel[3] < 255 - NOISE) {
        3
    } else if map.texels.iter().all(|texel| texel[2] <= NOISE) {
        1
    } else {
        return;
    };
    for texel in &mut map.texels {
        let [x, y] = [texel[0], texel[y_channel]].map(|byte| (f32::from(byte) - 128.0) / 127.0);
        let z = (1.0 - x * x - y * y).max(0.0).sqrt();
        *texel = [texel[0], texel[y_channel], (128.0 + 127.0 * z).round() as u8, 255];
    }
}
