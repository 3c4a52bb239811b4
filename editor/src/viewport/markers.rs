//! Icons for the entities that have no geometry: lights, probes, cameras, player starts and a game's own things.

use egui::{Align2, Color32, FontId, Painter, Pos2, Stroke};
use foldhash::HashSet;
use glam::DVec3;
use jarvig_core::component::{
    Camera, ComponentKind, ComponentType, DirectionalLight, PlayerStart, PointLight, ReflectionProbe, SpotLight,
};
use jarvig_core::{EntityRef, EntityUuid, Scene};

use super::Viewport;
use super::collider_index::{is_drawn, is_pawn};
use super::game_index::GameIndex;
use super::view_transform::ViewTransform;
use crate::state::{EditorState, Selection};
use crate::theme::{color, kinds, size};

/// In a level with thousands of lights, only this many of the nearest get an icon.
const MAX_MARKERS: usize = 64;
/// What is this near to an icon does not hide it. It may be the lamp's own shade, or the floor under a player start.
const OCCLUSION_MARGIN_M: f64 = 0.4;
/// The opacity of an icon that is behind something.
const HIDDEN_OPACITY: f32 = 0.25;

pub struct Marker {
    pub entity: EntityUuid,
    pub at: Pos2,
    position: DVec3,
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
        Some(Self { entity, at, position, depth_m: view.depth_of(position), glyph, color })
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

    pub fn retain(&mut self, keep: impl Fn(EntityUuid) -> bool) {
        self.0.retain(|marker| keep(marker.entity));
    }

    pub fn iter(&self) -> impl Iterator<Item = &Marker> {
        self.0.iter()
    }

    pub fn at(&self, pointer: Pos2) -> Option<EntityUuid> {
        self.0.iter().rev().find(|marker| marker.at.distance(pointer) <= size::MARKER).map(|marker| marker.entity)
    }

    pub fn paint(&self, painter: &Painter, selection: &Selection, hot: Option<EntityUuid>, hidden: &HiddenMarkers) {
        for marker in &self.0 {
            let mut painter = painter.clone();
            if hidden.entities.contains(&marker.entity) && hot != Some(marker.entity) {
                painter.multiply_opacity(if selection.contains(marker.entity) { 3.0 } else { 1.0 } * HIDDEN_OPACITY);
            }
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

/// The markers that are behind something. They are found again only when the level or the view has changed.
#[derive(Default)]
pub struct HiddenMarkers {
    key: Option<(u64, ViewTransform, bool)>,
    entities: HashSet<EntityUuid>,
}

impl Viewport {
    /// Whether the entity's icon is drawn faintly, because it is behind something.
    pub fn is_icon_faint(&self, entity: EntityUuid) -> bool {
        self.hidden_markers.entities.contains(&entity)
    }

    pub(super) fn find_hidden_markers(&mut self, state: &EditorState) {
        let shows_icons = self.display.icons && self.shows_editor_overlays(state);
        let key = Some((self.cache.revision, self.cut_view(state), shows_icons));
        if self.hidden_markers.key == key {
            return;
        }
        let is_hidden = |marker: &&Marker| {
            self.is_occluded(marker.position, OCCLUSION_MARGIN_M, |other| other.uuid() != marker.entity, state)
        };
        let entities = self.markers(state).iter().filter(is_hidden).map(|marker| marker.entity).collect();
        self.hidden_markers = HiddenMarkers { key, entities };
    }
}
