//! The outliner, which shows the level's folders and hierarchy as a tree, or the results of a search as a list.
//!
//! `rows` flattens the unfolded part of the tree into a list of [`TreeRow`]s. [`Outliner`] caches that list until the
//! hierarchy, the folding or the query changes, and draws only the rows in view. A large level therefore costs no more
//! per frame than a small one.
//!
//! `row` and `folder_row` draw one row and return what the user did to it, as a [`RowEvent`]. Rows change nothing
//! themselves: `respond` does, after all of them are drawn.

mod folder_row;
mod folder_tree;
mod folding;
mod gap;
mod open_folders;
mod respond;
mod row;
mod rows;

use std::sync::Arc;

use egui::{DragAndDrop, Id, Key, Rect, ScrollArea, Sense, Ui, vec2};
use jarvig_core::internal::scene::{LevelHeader, NO_FOLDER, Stamp};
use jarvig_core::{EntityRef, EntityUuid, Scene};

use self::folder_row::DraggedFolder;
use self::folder_tree::FolderTree;
use self::folding::Folding;
use self::open_folders::OpenFolders;
use self::row::{DraggedEntities, RowEvent, RowStyle};
use self::rows::{Item, Node, TreeRow};
use crate::action::Action;
use crate::commands::menus;
use crate::state::EditorState;
use crate::text::count;
use crate::theme::{color, icon, size};
use crate::widgets::{ActionInfo, empty_state, icon_button, is_typing, list_area, panel_toolbar, search_field};

const SEARCH_ID: &str = "outliner search";

#[derive(Default)]
pub struct Outliner {
    query: String,
    folding: Folding,
    open_folders: OpenFolders,
    folders: FolderTree,
    /// The scene's hierarchy stamp, the stamp of the hidden entities and the header that `folders` were made for.
    sorted: Option<(Stamp, u64, Arc<LevelHeader>)>,
    rows: Vec<TreeRow>,
    /// The folding's stamp and the query that `rows` were made for, from the present `folders`.
    listed: Option<(u64, String)>,
    /// Whether the rows were last made for a search.
    was_searching: bool,
    /// The last entity that was revealed, and the folded row that it is hidden in.
    folded_selection: Option<(EntityUuid, Node)>,
    /// The row from which a Shift-click selects a range.
    anchor: Option<Node>,
    renaming: Option<Node>,
    /// A text field to focus when the panel is next drawn.
    focus: Option<Id>,
    /// The selection's stamp when this panel last saw it. Another stamp means that the selection was changed elsewhere.
    selection_seen: u64,
    /// A row to unfold and scroll to.
    reveal: Option<Node>,
    /// A row to scroll to, which is listed already.
    scroll_to: Option<Node>,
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
            self.folding.set(Node::Entity(root.uuid()), true);
        }
    }

    pub fn rename_selection(&mut self, state: &EditorState) {
        let Some(node) = primary(state) else { return };
        self.query.clear();
        self.renaming = Some(node);
        self.reveal = Some(node);
        self.focus = Some(row::rename_id(node));
    }

    pub fn reveal_selection(&mut self, state: &EditorState) {
        self.reveal = primary(state);
    }

    pub fn ui(&mut self, ui: &mut Ui, state: &mut EditorState) {
        if let Some(field) = self.focus.take() {
            ui.memory_mut(|memory| memory.request_focus(field));
        }
        self.toolbar(ui, state);
        if self.selection_seen != state.selection.stamp() {
            self.selection_seen = state.selection.stamp();
            self.anchor = primary(state);
            self.reveal = self.reveal.or(self.anchor.filter(|_| state.selection.len() == 1));
        }
        self.open_folders.sync(state.session.path(), &mut self.folding);
        let offset = self.refresh(state);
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
        // One spare row leaves room to drop things onto the background, which puts them at the top level.
        let shown = list_area(ui, area, self.rows.len() + 1, |ui, range| {
            let rows = &self.rows[range.start.min(self.rows.len())..range.end.min(self.rows.len())];
            self.show_rows(ui, state, rows, &mut events);
        });
        self.view = Some(Rect::from_min_size(shown.state.offset.to_pos2(), shown.inner_rect.size()));

        if background.clicked() && state.eyedropper().is_none() {
            state.selection.clear();
        }
        background.context_menu(|ui| menus::create(ui, state, Action::Create));
        if events.is_empty()
            && is_dragging_rows(ui)
            && background.contains_pointer()
            && ui.input(|it| it.pointer.any_released())
        {
            DragAndDrop::clear_payload(ui.ctx());
            state.move_selection_to_folder(NO_FOLDER);
        }
        for (node, event) in events {
            self.respond(ui, state, node, event);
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
            let width = ui.available_width() - 2.0 * (size::BUTTON + size::GAP_SMALL);
            ui.spacing_mut().item_spacing.x = size::GAP_SMALL;
            let search = search_field(ui, Id::new(SEARCH_ID), width, "Search Entities", &mut self.query);
            if search.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !self.query.is_empty() {
                self.select_matches(state);
            }
            menus::button(ui, state, Action::NewFolder, false);
            let add = icon_button(ui, &ActionInfo::new(icon::PLUS, "Add Entity"), false);
            let mut menu = egui::menu::BarState::load(ui.ctx(), add.id);
            menu.bar_menu(&add, |ui| menus::create(ui, state, Action::Create));
            menu.store(ui.ctx(), add.id);
        });
    }

    /// A folder that matches stands for its contents.
    fn select_matches(&mut self, state: &mut EditorState) {
        self.refresh(state);
        let folders = self.rows.iter().map_while(|row| if let Item::Folder(id) = row.item { Some(id) } else { None });
        let contents = state.folder_contents(&folders.collect::<Vec<_>>());
        let found = self.uuids(state.scene(), 0..self.rows.len());
        state.selection.set(contents.into_iter().chain(found));
        state.report_status(format!("Selected {}", count(state.selection.len(), "match", "matches")));
    }

    /// Brings the rows up to date. Returns a scroll offset, if one is needed to reveal a row.
    fn refresh(&mut self, state: &EditorState) -> Option<f32> {
        let scene = state.scene();
        self.refresh_folders(state);
        let query = self.query.trim().to_owned();
        if std::mem::replace(&mut self.was_searching, !query.is_empty()) && query.is_empty() {
            self.reveal = self.reveal.or(self.anchor);
        }
        let reveal = self.reveal.take().map(|node| {
            let above = self.way_above(node, scene);
            match node {
                // Only the user's own filing reveals a folder, so the way to it stays open.
                Node::Folder(_) => above.iter().for_each(|&outer| self.folding.set(outer, true)),
                Node::Entity(_) if self.renaming == Some(node) => self.folding.forget_folds(&above),
                Node::Entity(_) => {}
            }
            let row = if query.is_empty() { self.folding.reveal(node, &above) } else { node };
            self.folded_selection = if let Node::Entity(uuid) = node { Some((uuid, row)) } else { None };
            self.folded_selection.take_if(|_| row == node);
            row
        });
        let wanted = (self.folding.stamp, query);
        if self.listed.as_ref() != Some(&wanted) {
            self.rows = match wanted.1.as_str() {
                "" => rows::tree(scene, &self.folders, &self.folding),
                query => rows::matches(scene, &self.folders, query),
            };
            self.listed = Some(wanted);
        }

        let scroll_to = self.scroll_to.take();
        let top = self.index_of(reveal.or(scroll_to)?, scene)? as f32 * size::ROW;
        let view = self.view?;
        let in_view = view.top() <= top && top + size::ROW <= view.bottom();
        (!in_view).then(|| (top - (view.height() - size::ROW) / 2.0).max(0.0))
    }

    fn refresh_folders(&mut self, state: &EditorState) {
        let scene = state.scene();
        let header = scene.shared_header();
        let is_current = self.sorted.as_ref().is_some_and(|(hierarchy, hidden, seen)| {
            (*hierarchy, *hidden) == (scene.hierarchy_stamp(), state.hidden.stamp())
                && (Arc::ptr_eq(seen, header) || seen.organization == header.organization)
        });
        self.sorted = Some((scene.hierarchy_stamp(), state.hidden.stamp(), header.clone()));
        if !is_current {
            self.folders = FolderTree::of(state);
            self.listed = None;
        }
    }

    /// The entities and folders that a row is inside, from the nearest outwards.
    fn way_above(&self, node: Node, scene: &Scene) -> Vec<Node> {
        match node {
            Node::Folder(id) => self.folders.way_up(id).skip(1).map(Node::Folder).collect(),
            Node::Entity(uuid) => {
                let Some(entity) = scene.entity(uuid) else { return Vec::new() };
                let folders = self.folders.way_up(entity.enclosing_folder()).map(Node::Folder);
                entity.ancestors().map(|above| Node::Entity(above.uuid())).chain(folders).collect()
            }
        }
    }

    fn has_contents(&self, node: Node, scene: &Scene) -> bool {
        match node {
            Node::Folder(id) => self.folders.get(id).is_some_and(|it| it.folders.len() + it.entities.len() > 0),
            Node::Entity(uuid) => scene.entity(uuid).is_some_and(|entity| entity.children().len() > 0),
        }
    }

    fn index_of(&self, node: Node, scene: &Scene) -> Option<usize> {
        let item = Item::of(node, scene)?;
        self.rows.iter().position(|row| row.item == item)
    }

    /// The entities among these rows.
    fn uuids(&self, scene: &Scene, range: std::ops::Range<usize>) -> Vec<EntityUuid> {
        let entity = |row: &TreeRow| if let Item::Entity(slot) = row.item { scene.at_slot(slot) } else { None };
        self.rows[range].iter().filter_map(entity).map(EntityRef::uuid).collect()
    }

    /// Scrolls while rows are dragged over the first or the last row in view. Returns the new offset.
    fn scroll_while_dragging(&self, ui: &Ui, list: Rect) -> Option<f32> {
        const POINTS_PER_SECOND: f32 = 400.0;
        let pointer = ui.ctx().pointer_hover_pos().filter(|&pointer| is_dragging_rows(ui) && list.contains(pointer))?;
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

    fn show_rows(&self, ui: &mut Ui, state: &EditorState, rows: &[TreeRow], events: &mut Vec<(Node, RowEvent)>) {
        // In a very deep tree the rows in view slide left, so that their names stay readable.
        let room = (ui.available_width() / 2.0 / size::INDENT) as u32;
        let deepest = rows.iter().map(|row| row.depth).max().unwrap_or_default();
        let slide = deepest.saturating_sub(room);
        let searching = !self.query.trim().is_empty();
        for row in rows {
            let Some(node) = row.item.node(state.scene()) else { continue };
            let style = RowStyle {
                indent: row.depth.saturating_sub(slide),
                unfolded: (!searching && self.has_contents(node, state.scene()))
                    .then(|| self.folding.is_unfolded(node)),
                renaming: self.renaming == Some(node),
                shows_parent: searching,
                holds_selected: self
                    .folded_selection
                    .filter(|&(inside, row)| row == node && state.selection.contains(inside))
                    .map(|(inside, _)| inside),
            };
            let event = match row.item {
                Item::Folder(id) => folder_row::show(ui, state, &self.folders, id, &style),
                Item::Entity(slot) => {
                    state.scene().at_slot(slot).and_then(|it| row::show(ui, state, &self.folders, it, &style))
                }
            };
            events.extend(event.map(|event| (node, event)));
        }
        if state.scene().entity_count() == 1 {
            ui.add_space(size::GAP_LARGE);
            ui.vertical_centered(|ui| {
                ui.colored_label(color::TEXT_WEAK, "The level is empty.\nAdd something with Create.")
            });
        }
    }
}

/// The selected folder, or else the primary selected entity.
fn primary(state: &EditorState) -> Option<Node> {
    state.selected_folder().map(Node::Folder).or(state.selection.primary().map(Node::Entity))
}

fn is_dragging_rows(ui: &Ui) -> bool {
    let ctx = ui.ctx();
    DragAndDrop::has_payload_of_type::<DraggedEntities>(ctx) || DragAndDrop::has_payload_of_type::<DraggedFolder>(ctx)
}
