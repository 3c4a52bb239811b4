//! The viewport, with no GPU: all but its picture.

mod camera;
mod colliders;
mod drawing;
mod gizmos;
mod house;
mod lighting;
mod painting;
mod picking;
mod placing;
mod plan;
mod shaping;
mod snapping;

use egui::{Event, Modifiers, PointerButton, Pos2, Vec2};
use jarvig_core::component::{Mesh, MeshRenderer, ParametricBlock, Transform};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::internal::project::ViewportPose;
use jarvig_core::{Edit, Entity, SceneWorld};

use crate::harness::{Driver, NONE, Workspace};

/// A project whose level holds only these entities, seen from above and to the right of `origin`.
fn stage_at(origin: DVec3, entities: impl IntoIterator<Item = Entity>) -> Workspace {
    let (workspace, mut world) = (Workspace::lit(), SceneWorld::new_session());
    world.apply("", entities.into_iter().map(Edit::Create)).unwrap();
    workspace.write(&world.to_document().to_bytes());

    let mut view = ViewportPose::default();
    (view.yaw, view.pitch) = (0.6, -0.45);
    view.position = origin - view.pose().forward() * 9.0;
    let path = ViewportPose::path_for(&workspace.level());
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, view.to_bytes()).unwrap();
    workspace
}

pub fn stage(entities: impl IntoIterator<Item = Entity>) -> Workspace {
    stage_at(DVec3::ZERO, entities)
}

pub fn block(name: &str, at: DVec3) -> Entity {
    Entity::new(name).with(Transform::at(at)).with(ParametricBlock::default())
}

fn sized(name: &str, at: DVec3, size_m: DVec3) -> Entity {
    let mut solid = ParametricBlock::default();
    solid.size_m = size_m;
    block(name, at).with(solid)
}

/// It stands on the origin, and faces +Z.
fn wall() -> Entity {
    sized("Wall", DVec3::Y * 1.5, dvec3(4.0, 3.0, 0.25))
}

fn floor(height_m: f64) -> Entity {
    Entity::new("Floor").with(Transform::at(dvec3(0.0, height_m, 0.0))).with(MeshRenderer::new(Mesh::floor(30.0, 30.0)))
}

impl Driver {
    pub fn on_screen(&self, point: DVec3) -> Pos2 {
        self.editor().viewport.screen_position(point, self.state()).expect("the point is ahead")
    }

    fn position(&self, name: &str) -> DVec3 {
        self.entity(name).pose().position
    }

    fn middle(&self) -> Pos2 {
        self.rect("Level view").center()
    }

    /// The point of a gizmo's arm that is `points` along it, were it seen from the side.
    pub fn on_arm(&self, pivot: DVec3, arm: DVec3, points: f32) -> DVec3 {
        let reach = |axis: DVec3| self.on_screen(pivot + axis * 0.01).distance(self.on_screen(pivot)) * 100.0;
        // The squares of three perpendicular arms' lengths on the screen add up to twice that of one seen whole.
        let points_per_metre = (DVec3::AXES.map(|axis| reach(axis).powi(2)).iter().sum::<f32>() / 2.0).sqrt();
        pivot + arm * f64::from(points / points_per_metre)
    }

    pub fn click_on(&mut self, point: DVec3) {
        self.click_at(self.on_screen(point), PointerButton::Primary, 1);
    }

    pub fn drag_between(&mut self, from: DVec3, to: DVec3) {
        self.drag(self.on_screen(from), self.on_screen(to));
    }

    fn drag_with(&mut self, button: PointerButton, by: Vec2) {
        let from = self.middle();
        self.move_to(from);
        self.button(from, button, true);
        self.move_to(from + by);
        self.button(from + by, button, false);
        self.settle();
    }

    pub fn holding(&mut self, modifiers: Modifiers, act: impl FnOnce(&mut Self)) {
        self.harness.input_mut().modifiers = modifiers;
        act(self);
        self.harness.input_mut().modifiers = NONE;
    }

    fn set_key(&mut self, key: egui::Key, pressed: bool) {
        self.send([Event::Key { key, physical_key: None, pressed, repeat: false, modifiers: NONE }]);
    }
}

#[track_caller]
fn assert_near(seen: Pos2, expected: Pos2) {
    assert!(seen.distance(expected) < 0.1, "{seen:?} is not at {expected:?}");
}
