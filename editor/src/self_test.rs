//! `--self-test`, which checks that this machine can render, without a window or a project.

use std::error::Error;

use jarvig_core::{EntityUuid, LevelDocument, Pose, SceneWorld};
use jarvig_render::{DeviceOptions, Frame, Renderer, Viewpoint};

const SIZE: [u32; 2] = [128, 96];
/// Two colours differ if a channel differs by more than this. Dithering changes a channel by less.
const MIN_CHANNEL_DIFFERENCE: u8 = 8;

/// Draws the bootstrap world with both triangles, with the far one alone and with neither, and compares the three.
pub fn run(device: &DeviceOptions) -> Result<String, Box<dyn Error>> {
    let mut world = SceneWorld::from_document(&LevelDocument::bootstrap());
    let find = |name| world.named(name).next().map(|entity| entity.uuid()).ok_or("the bootstrap world is incomplete");
    let near = find("Near Triangle")?;
    let far = find("Far Triangle")?;
    let snapshot = world.extract();
    let frame = Frame::new(Viewpoint::perspective(Pose::IDENTITY, 60.0, 0.1), SIZE);

    let mut renderer = Renderer::new(device)?;
    let mut draw_without = |hidden: &[EntityUuid]| {
        renderer.set_hidden(hidden);
        renderer.render_settled(&snapshot, &frame)
    };
    let sky = draw_without(&[near, far])?;
    let far_alone = draw_without(&[near])?;
    let both = draw_without(&[])?;

    let differ =
        |one: [u8; 3], other: [u8; 3]| one.into_iter().zip(other).any(|(a, b)| a.abs_diff(b) > MIN_CHANNEL_DIFFERENCE);
    let pixels = || (0..SIZE[1]).flat_map(|y| (0..SIZE[0]).map(move |x| (x, y)));
    let near_pixels = pixels().filter(|&(x, y)| differ(both.pixel(x, y), far_alone.pixel(x, y))).count();
    let far_pixels = pixels().filter(|&(x, y)| differ(far_alone.pixel(x, y), sky.pixel(x, y))).count();
    let in_front = renderer.pick(&snapshot, SIZE.map(|side| side / 2))?.map(|pick| pick.entity);
    let enough = (SIZE[0] * SIZE[1] / 100) as usize;

    let checks = [
        (near_pixels >= enough, "the near triangle was not drawn"),
        (far_pixels >= enough, "the far triangle was not drawn"),
        (in_front == Some(near), "the near triangle does not hide the far one"),
        (differ(sky.pixel(0, 0), [0; 3]), "the sky is black"),
        (!differ(both.pixel(0, 0), sky.pixel(0, 0)), "the triangles cover the sky"),
        (renderer.validation_messages().is_empty(), "the validation layer complained"),
    ];
    let name = renderer.device_name();
    match checks.into_iter().find(|(passed, _)| !passed) {
        Some((_, failure)) => Err(format!("self-test failed on {name}: {failure}").into()),
        None => Ok(format!("self-test passed on {name}: triangles of {near_pixels} and {far_pixels} pixels")),
    }
}
