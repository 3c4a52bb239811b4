//! Icons for the entities that have no geometry: lights, probes, cameras, player starts and a game's own things.

use egui::{Align2, Color32, FontId, Painter, Pos2, Stroke};
use glam::DVec3;
use jarvig_core::component::{
    Camera, ComponentKind, ComponentType, DirectionalLight, PlayerStart, PointLight, ReflectionProbe, SpotLight,
};
use jarvig_core::{EntityRef, EntityUuid, Scene};

use super::collider_index::{is_drawn, is_pawn};
use super::game_index::GameIndex;
use super::view_transform::ViewTransform;
use crate::state::Selection;
use crate::theme::{color, kinds, size};

/// In a level with thousands of lights, only this many of the nearest get an icon.
const MAX_MARKERS: usize = 64;

pub struct Marker {
    pub entity: EntityUuid,
    pub at: Pos2,
    depth_m: f64,
    glyph: &'static str,
    color: Color32,
}

impl Marker {
    /// `None` if `position` is not in view.
    pub fn new(
        entity: EntityUuid,
        position: DVec3,
        look: (&'static str, Color32),
        view: &ViewTransform,
    ) -> Option<Self> {
        let at = view.project(position).filter(|&at| view.rect.expand(size::MARKER).contains(at))?;
        let (glyph, color) = look;
        Some(Self { entity, at, depth_m: view.depth_of(position), glyph, color })
    }
}

/// Every marker that is on the screen, in no particular order.
pub fn on_screen(
    scene: &Scene,
    game: &GameIndex,
    view: &ViewTransform,
    is_shown: impl Fn(EntityRef) -> bool,
) -> Vec<Marker> {
    let mut found = Finder { scene, view, is_shown: &is_shown, markers: Vec::new() };
    found.add::<DirectionalLight>(|light| light.enabled);
    found.add::<PointLight>(|light| light.enabled);
    found.add::<SpotLight>(|light| light.enabled);
    found.add::<ReflectionProbe>(|probe| probe.enabled);
    found.add::<Camera>(|camera| camera.enabled);
    found.add::<PlayerStart>(|_| true);
    for entity in game.bare.iter().filter_map(|&slot| scene.at_slot(slot)) {
        found.add_entity(entity, kinds::GAME);
    }
    found.markers
}

struct Finder<'a> {
    scene: &'a Scene,
    view: &'a ViewTransform,
    is_shown: &'a dyn Fn(EntityRef) -> bool,
    markers: Vec<Marker>,
}

impl Finder<'_> {
    fn add<T: ComponentType>(&mut self, is_enabled: fn(&T) -> bool) {
        let (glyph, color) = kinds::of_component(T::KIND);
        for (entity, component) in self.scene.with::<T>() {
            // A pawn has an icon of its own, which stands for its Camera too.
            if T::KIND == ComponentKind::Camera && is_pawn(entity) && !is_drawn(entity) {
                continue;
            }
            self.add_entity(entity, (glyph, if is_enabled(component) { color } else { color::TEXT_FAINT }));
        }
    }

    fn add_entity(&mut self, entity: EntityRef, look: (&'static str, Color32)) {
        let marker = Marker::new(entity.uuid(), entity.pose().position, look, self.view);
        self.markers.extend(marker.filter(|_| (self.is_shown)(entity)));
    }
}

/// The markers that are drawn, from far to near.
#[derive(Default)]
pub struct Markers(Vec<Marker>);

impl Markers {
    pub fn nearest_of(mut markers: Vec<Marker>) -> Self {
        if markers.len() > MAX_MARKERS {
            markers.select_nth_unstable_by(MAX_MARKERS, |a, b| a.depth_m.total_cmp(&b.depth_m));
            markers.truncate(MAX_MARKERS);
        }
        markers.sort_by(|a, b| b.depth_m.total_cmp(&a.depth_m));
        Self(markers)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Marker> {
        self.0.iter()
    }

    pub fn at(&self, pointer: Pos2) -> Option<EntityUuid> {
        self.0.iter().rev().find(|marker| marker.at.distance(pointer) <= size::MARKER).map(|marker| marker.entity)
    }

    pub fn paint(&self, painter: &Painter, selection: &Selection, hot: Option<EntityUuid>) {
        for marker in &self.0 {
            let rim = match (selection.contains(marker.entity), hot == Some(marker.entity)) {
                (true, _) => Stroke::new(2.0 * size::WIRE, color::SELECTION),
                (false, true) => Stroke::new(size::WIRE, color::TEXT_STRONG),
                (false, false) => Stroke::NONE,
            };
            painter.circle(marker.at, size::MARKER, color::OVERLAY, rim);
            painter.text(
                marker.at,
                Align2::CENTER_CENTER,
                marker.glyph,
                FontId::proportional(size::ICON),
                marker.color,
            );
        }
    }
}
