//! The switch between low and high lighting.

use jarvig_core::component::{Camera, Mesh, MeshRenderer, Transform};
use jarvig_core::{Edit, Entity};

use super::*;

/// Its startup camera is sealed in a box, under a bright sky.
fn sealed_room() -> Workspace {
    let workspace = Workspace::lit();
    workspace.change_on_disk(|world| {
        let mut edits: Vec<_> = world.named("Reflection Probe").map(|probe| Edit::Delete(probe.uuid())).collect();
        let middle = DVec3::Y * 3.0;
        for outward in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let wall = Transform::at(middle + outward * 2.0).scaled(4.4 - outward.abs() * 4.0);
            edits.push(Edit::Create(Entity::new("Wall").with(wall).with(MeshRenderer::new(Mesh::cube(1.0)))));
        }
        let camera = Entity::new("Inside").with(Transform::at(middle)).with(Camera::default());
        let startup = Edit::SetStartupCamera(Some(camera.uuid));
        edits.into_iter().chain([Edit::Create(camera), startup]).collect()
    });
    workspace
}

#[test]
fn high_lighting_keeps_the_sky_out_of_a_sealed_room_in_play_too_and_is_remembered() {
    let mut pair = Pair::open(sealed_room, &[]);
    let middle = Rect::from_center_size(pair.view().center(), vec2(40.0, 40.0));
    let darkest_and_brightest = |desktop: &Desktop| {
        let codes = desktop.picture(middle).into_raw();
        (*codes.iter().min().unwrap(), *codes.iter().max().unwrap())
    };
    let is_skylit = |desktop: &Desktop| darkest_and_brightest(desktop).0 > 50;
    let is_black = |desktop: &Desktop| darkest_and_brightest(desktop).1 < 4;
    pair.desktop.xdotool("key g");
    pair.desktop.wait_for("the sky's light", is_skylit);
    pair.desktop.xdotool("key ctrl+p q u a l i t y colon space h i g h Return");
    pair.desktop.wait_for("the dark", is_black);
    pair.quit();

    pair.desktop.launch(Some(&pair.workspace.project()), &[]);
    pair.desktop.xdotool("key F5");
    pair.desktop.wait_for("play", |desktop| desktop.title().contains("(Running)"));
    pair.desktop.wait_for("the dark", is_black);
    pair.desktop.xdotool("key Escape ctrl+p q u a l i t y colon space l o w Return");
    pair.desktop.wait_for("the sky's light", is_skylit);
}
