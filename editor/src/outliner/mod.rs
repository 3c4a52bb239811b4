//! The outliner, which shows the level's hierarchy as a tree, or the results of a search as a list.
//!
//! `rows` flattens the unfolded part of the tree into a list of [`TreeRow`]s. [`Outliner`] caches that list until the
//! hierarchy, the folding or the query changes, and draws only the rows in view. A large level therefore costs no more
//! per frame than a small one.
//!
//! `row` draws one row and returns what the user did to it, as a [`RowEvent`]. Rows change nothing themselves: the
//! outliner responds after all of them are drawn.

mod folding;
mod gap;
mod row;
mod rows;

use egui::{DragAndDrop, Id, Key, Modifiers, Rect, ScrollArea, Sense, Ui, vec2};
use jarvig_core::internal::scene::Stamp;
use jarvig_core::{Edit, EntityRef, EntityUuid, Scene};

use self::folding::Folding;
use self::row::{DraggedEntities, RowEvent, RowStyle};
use self::rows::TreeRow;
use crate::action::{Action, ViewportAction};
use crate::commands::menus;
use crate::content::ContentItem;
use crate::state::EditorState;
use crate::text::count;
use crate::theme::{color, icon, size};
use crate::widgets::{ActionInfo, empty_state, icon_button, is_typing, list_area, panel_toolbar, search_field};

const SEARCH_ID: &str = "outliner search";

#[derive(Default)]
pub struct Outliner {
    query: String,
    folding: Folding,
    rows: Vec<TreeRow>,
    /// The scene's hierarchy stamp, the folding's stamp and the query that `rows` were made for.
    listed: Option<(Stamp, u64, String)>,
    /// The last entity that was revealed, and the folded row that it is hidden in.
    folded_selection: Option<(EntityUuid, EntityUuid)>,
    /// The entity from which a Shift-click selects a range.
    anchor: Option<EntityUuid>,
    renaming: Option<EntityUuid>,
    /// A text field to focus when the panel is next drawn.
    focus: Option<Id>,
    /// The selection's stamp when this panel last saw it. Another stamp means that the selection was changed elsewhere.
    selection_seen: u64,
    /// An entity to unfold and scroll to.
    reveal: Option<EntityUuid>,
    /// An entity to scroll to, whose row is listed already.
    scroll_to: Option<EntityUuid>,
    /// What part of the list is in view.
    view: Option<Rect>,
}

impl Outliner {
    pub fn focus_search(&mut self) {
        self.focus = Some(Id::new(SEARCH_ID));
    }

    /// A prefab usually has one root, and what the user came for is under it.
    pub fn unfold_roots(&mut self, scene: &Scene) {
        for root in scene.roots() {
            self.folding.set(root.uuid(), true);
        }
    }

    pub fn rename(&mut self, entity: EntityUuid) {
        self.query.clear();
        self.renaming = Some(entity);
        self.reveal = Some(entity);
        self.focus = Some(row::rename_id(entity));
    }

    pub fn ui(&mut self, ui: &mut Ui, state: &mut EditorState) {
        if let Some(field) = self.focus.take() {
            ui.memory_mut(|memory| memory.request_focus(field));
        }
        self.toolbar(ui, state);
        if self.selection_seen != state.selection.stamp() {
            self.selection_seen = state.selection.stamp();
            self.anchor = state.selection.primary();
            self.reveal = self.reveal.or(self.anchor.filter(|_| state.selection.len() == 1));
        }
        let offset = self.refresh(state.scene());
        if self.rows.is_empty() {
            let advice = "Words are looked for in names, and t:light finds a kind of component.";
            return empty_state(ui, icon::MAGNIFYING_GLASS, "Nothing matches", advice);
        }

        let list = ui.available_rect_before_wrap();
        let background = ui.interact(list, Id::new("outliner background"), Sense::CLICK);
        let mut events = Vec::new();
        let mut area = ScrollArea::vertical();
        if let Some(offset) = offset.or_else(|| self.scroll_while_dragging(ui, list)) {
            area = area.vertical_scroll_offset(offset);
        }
        // One spare row leaves room to drop entities onto the background, which unparents them.
        let shown = list_area(ui, area, self.rows.len() + 1, |ui, range| {
            let rows = &self.rows[range.start.min(self.rows.len())..range.end.min(self.rows.len())];
            self.show_rows(ui, state, rows, &mut events);
        });
        self.view = Some(Rect::from_min_size(shown.state.offset.to_pos2(), shown.inner_rect.size()));

        if background.clicked() && state.eyedropper().is_none() {
            state.selection.clear();
        }
        background.context_menu(|ui| menus::create(ui, state, Action::Create));
        if events.is_empty() && background.dnd_release_payload::<DraggedEntities>().is_some() {
            state.reparent_selection(None);
        }
        for (entity, event) in events {
            if state.eyedropper().is_some() && matches!(event, RowEvent::Click | RowEvent::DoubleClick) {
                state.pick_with_eyedropper(entity);
            } else {
                self.respond(ui, state, entity, event);
            }
        }
        if state.eyedropper().is_some() && ui.rect_contains_pointer(list) {
            ui.ctx().set_cursor_icon(egui::CursorIcon::Crosshair);
        }
        if ui.rect_contains_pointer(list) && !is_typing(ui.ctx()) {
            self.follow_arrow_keys(ui, state);
        }
        row::paint_dragged(ui, state);
    }

    fn toolbar(&mut self, ui: &mut Ui, state: &mut EditorState) {
        panel_toolbar(ui, |ui| {
            let width = ui.available_width() - size::BUTTON - size::GAP_SMALL;
            let search = search_field(ui, Id::new(SEARCH_ID), width, "Search Entities", &mut self.query);
            if search.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !self.query.is_empty() {
                self.refresh(state.scene());
                let found = self.uuids(state.scene(), 0..self.rows.len());
                state.report_status(format!("Selected {}", count(found.len(), "match", "matches")));
                state.selection.set(found);
            }
            let add = icon_button(ui, &ActionInfo::new(icon::PLUS, "Add Entity"), false);
            let mut menu = egui::menu::BarState::load(ui.ctx(), add.id);
            menu.bar_menu(&add, |ui| menus::create(ui, state, Action::Create));
            menu.store(ui.ctx(), add.id);
        });
    }

    /// Brings the rows up to date. Returns a scroll offset, if one is needed to reveal an entity.
    fn refresh(&mut self, scene: &Scene) -> Option<f32> {
        let query = self.query.trim();
        if self.listed.as_ref().is_some_and(|(_, _, listed)| !listed.is_empty() && query.is_empty()) {
            self.reveal = self.reveal.or(self.anchor);
        }
        let reveal = self.reveal.take().and_then(|uuid| scene.entity(uuid));
        let reveal = reveal.map(|entity| {
            if self.renaming == Some(entity.uuid()) {
                self.folding.forget_folds_above(entity);
            }
            let row = if query.is_empty() { self.folding.reveal(entity) } else { entity };
            self.folded_selection = Some((entity.uuid(), row.uuid())).filter(|(entity, row)| entity != row);
            row
        });
        let wanted = Some((scene.hierarchy_stamp(), self.folding.stamp, query.to_owned()));
        if self.listed != wanted {
            self.rows = if query.is_empty() { rows::tree(scene, &self.folding) } else { rows::matches(scene, query) };
            self.listed = wanted;
        }

        let listed = self.scroll_to.take().and_then(|uuid| scene.entity(uuid));
        let top = self.index_of(reveal.or(listed)?)? as f32 * size::ROW;
        let view = self.view?;
        let in_view = view.top() <= top && top + size::ROW <= view.bottom();
        (!in_view).then(|| (top - (view.height() - size::ROW) / 2.0).max(0.0))
    }

    fn index_of(&self, entity: EntityRef) -> Option<usize> {
        self.rows.iter().position(|row| row.slot == entity.slot())
    }

    fn uuids(&self, scene: &Scene, range: std::ops::Range<usize>) -> Vec<EntityUuid> {
        self.rows[range].iter().filter_map(|row| scene.at_slot(row.slot)).map(EntityRef::uuid).collect()
    }

    /// Scrolls while entities are dragged over the first or the last row in view. Returns the new offset.
    fn scroll_while_dragging(&self, ui: &Ui, list: Rect) -> Option<f32> {
        const POINTS_PER_SECOND: f32 = 400.0;
        DragAndDrop::payload::<DraggedEntities>(ui.ctx())?;
        let pointer = ui.ctx().pointer_hover_pos().filter(|&pointer| list.contains(pointer))?;
        let middle = list.shrink2(vec2(0.0, size::ROW));
        let direction = f32::from(pointer.y > middle.bottom()) - f32::from(pointer.y < middle.top());
        let furthest = ((self.rows.len() + 1) as f32 * size::ROW - list.height()).max(0.0);
        let moved = direction * POINTS_PER_SECOND * ui.input(|input| input.stable_dt.min(0.1));
        let offset = (self.view?.top() + moved).clamp(0.0, furthest);
        if offset == self.view?.top() {
            return None;
        }
        ui.ctx().request_repaint();
        Some(offset)
    }

    fn show_rows(&self, ui: &mut Ui, state: &EditorState, rows: &[TreeRow], events: &mut Vec<(EntityUuid, RowEvent)>) {
        // In a very deep tree the rows in view slide left, so that their names stay readable.
        let room = (ui.available_width() / 2.0 / size::INDENT) as u32;
        let deepest = rows.iter().map(|row| row.depth).max().unwrap_or_default();
        let slide = deepest.saturating_sub(room);
        let searching = !self.query.trim().is_empty();
        for row in rows {
            let Some(entity) = state.scene().at_slot(row.slot) else { continue };
            let style = RowStyle {
                indent: row.depth.saturating_sub(slide),
                unfolded: (!searching && entity.children().len() > 0).then(|| self.folding.is_unfolded(entity.uuid())),
                renaming: self.renaming == Some(entity.uuid()),
                shows_parent: searching,
                holds_selected: self
                    .folded_selection
                    .filter(|&(inside, row)| row == entity.uuid() && state.selection.contains(inside))
                    .map(|(inside, _)| inside),
            };
            if let Some(event) = row::show(ui, state, entity, &style) {
                events.push((entity.uuid(), event));
            }
        }
        if state.scene().entity_count() == 1 {
            ui.add_space(size::GAP_LARGE);
            ui.vertical_centered(|ui| {
                ui.colored_label(color::TEXT_WEAK, "The level is empty.\nAdd something with Create.")
            });
        }
    }

    fn respond(&mut self, ui: &Ui, state: &mut EditorState, entity: EntityUuid, event: RowEvent) {
        ui.ctx().request_repaint();
        match event {
            RowEvent::Click => self.select(state, entity, ui.input(|input| input.modifiers)),
            RowEvent::Grab if state.selection.contains(entity) => {}
            RowEvent::Grab => self.select(state, entity, Modifiers::NONE),
            RowEvent::DoubleClick => state.request(Action::Viewport(ViewportAction::FrameSelection)),
            RowEvent::Fold => {
                self.fold(state.scene(), entity, ui.input(|input| input.modifiers.alt || input.modifiers.shift))
            }
            RowEvent::ToggleHidden => state.hidden.toggle(entity),
            RowEvent::ToggleLock => state.toggle_locks(vec![entity]),
            RowEvent::Renamed(name) => {
                self.renaming = None;
                state.apply("Rename", name.map(|name| Edit::Rename(entity, name)));
            }
            RowEvent::DropEntities => {
                state.reparent_selection(Some(entity));
                self.reveal = state.selection.primary();
            }
            RowEvent::DropBeside { sibling, after } => state.place_selection_beside(sibling, after),
            RowEvent::DropContent(ContentItem::Material(swatch)) => {
                state.apply_material(vec![entity], &swatch.material())
            }
            RowEvent::DropContent(item) => state.request(item.default_action()),
        }
    }

    fn select(&mut self, state: &mut EditorState, entity: EntityUuid, modifiers: Modifiers) {
        let index = |uuid| self.index_of(state.scene().entity(uuid)?);
        match (self.anchor.and_then(index), index(entity)) {
            (Some(from), Some(to)) if modifiers.shift => {
                let mut run = self.uuids(state.scene(), from.min(to)..from.max(to) + 1);
                if to < from {
                    run.reverse();
                }
                if modifiers.command { state.selection.extend(run) } else { state.selection.set(run) }
            }
            _ => {
                if modifiers.command {
                    state.selection.toggle(entity)
                } else {
                    state.selection.set([entity])
                }
                self.anchor = Some(entity);
            }
        }
        self.selection_seen = state.selection.stamp();
    }

    fn fold(&mut self, scene: &Scene, uuid: EntityUuid, all_below: bool) {
        let Some(entity) = scene.entity(uuid) else { return };
        let unfold = !self.folding.is_unfolded(uuid);
        for below in entity.subtree().take(if all_below { usize::MAX } else { 1 }).map(EntityRef::uuid) {
            self.folding.set(below, unfold);
        }
    }

    fn follow_arrow_keys(&mut self, ui: &Ui, state: &mut EditorState) {
        let arrows = [Key::ArrowUp, Key::ArrowDown, Key::ArrowLeft, Key::ArrowRight];
        let Some(key) = arrows.into_iter().find(|&key| ui.input(|input| input.key_pressed(key))) else { return };
        let scene = state.scene();
        let current = state.selected().next_back();
        let step = |by: isize| {
            let index = current.and_then(|it| self.index_of(it)).map_or(Some(0), |at| at.checked_add_signed(by))?;
            scene.at_slot(self.rows.get(index)?.slot)
        };
        let foldable = current.filter(|entity| entity.children().len() > 0).map(EntityRef::uuid);
        let next = match (key, foldable.map(|uuid| (uuid, self.folding.is_unfolded(uuid)))) {
            (Key::ArrowLeft, Some((uuid, true))) | (Key::ArrowRight, Some((uuid, false))) => {
                return self.respond(ui, state, uuid, RowEvent::Fold);
            }
            (Key::ArrowLeft, _) => current.and_then(EntityRef::parent),
            (Key::ArrowUp, _) => step(-1),
            _ => step(1),
        };
        if let Some(next) = next.map(EntityRef::uuid) {
            self.respond(ui, state, next, RowEvent::Click);
            self.scroll_to = Some(next);
        }
    }
}
