//! The dock, which shows the panels as tabs that the user can rearrange.

use std::path::{Path, PathBuf};

use egui::{Context, Id, Response, Ui, WidgetText, WidgetType};
use egui_dock::{DockArea, DockState, TabViewer};
use jarvig_core::Project;
use jarvig_core::internal::document::read_file;
use jarvig_core::internal::save::SaveRequest;

use super::indicators;
use super::layout::DockLayout;
use crate::action::Tab;
use crate::content::ContentBrowser;
use crate::inspector::Inspector;
use crate::log_panel;
use crate::outliner::Outliner;
use crate::problems::{self, ProblemList};
use crate::state::EditorState;
use crate::theme::{color, style};
use crate::viewport::Viewport;
use crate::widgets::{labelled, with_icon};

pub struct Dock {
    tabs: DockState<Tab>,
    /// The layout as it was last loaded or saved. It is written again only if it has changed.
    saved: DockLayout,
}

impl Default for Dock {
    fn default() -> Self {
        Self::new(DockLayout::Tabs(Tab::ALL.to_vec()))
    }
}

impl Dock {
    fn new(layout: DockLayout) -> Self {
        Self { tabs: layout.to_dock(), saved: layout }
    }

    pub fn show(&mut self, ui: &mut Ui, mut panels: Panels) {
        DockArea::new(&mut self.tabs)
            .style(style::dock(ui.ctx()))
            .show_close_buttons(false)
            .tab_context_menus(false)
            .show_leaf_close_all_buttons(false)
            .show_leaf_collapse_buttons(false)
            .show_inside(ui, &mut panels);
    }

    pub fn activate_tab(&mut self, tab: Tab) {
        if let Some(place) = self.tabs.find_tab(&tab) {
            self.tabs.set_active_tab(place);
        }
    }

    pub fn reset(&mut self, ctx: &Context) {
        self.tabs = DockLayout::standard(ctx.screen_rect().size()).to_dock();
    }

    pub fn load_layout(&mut self, ctx: &Context, state: &EditorState) {
        let saved = path(state).and_then(|path| DockLayout::parse(&read_file(&path).ok()?));
        *self = Self::new(saved.unwrap_or_else(|| DockLayout::standard(ctx.screen_rect().size())));
    }

    pub fn save_layout(&mut self, state: &EditorState) {
        let changed = DockLayout::of(&self.tabs).filter(|layout| *layout != self.saved);
        let Some((layout, path)) = changed.zip(path(state)) else { return };
        let bytes = serde_json::to_vec(&layout).unwrap_or_default();
        let anchor = state.project().map(Project::folder).or(state.session.path().and_then(Path::parent));
        if let Err(error) = (SaveRequest { anchor, ..SaveRequest::file(&path, &bytes) }).run() {
            tracing::warn!("The layout could not be kept: {error}");
        }
        self.saved = layout;
    }
}

fn path(state: &EditorState) -> Option<PathBuf> {
    Some(state.saved_folder()?.join("Editor").join("layout.json"))
}

/// The contents of the tabs, borrowed for one frame.
pub struct Panels<'a> {
    pub state: &'a mut EditorState,
    pub viewport: &'a mut Viewport,
    pub outliner: &'a mut Outliner,
    pub inspector: &'a mut Inspector,
    pub content: &'a mut ContentBrowser,
    pub problems: &'a ProblemList,
    /// What the viewport shows, if that is a preview.
    pub preview: Option<String>,
}

impl TabViewer for Panels<'_> {
    type Tab = Tab;

    fn title(&mut self, tab: &mut Tab) -> WidgetText {
        if *tab == Tab::Problems
            && let Some(worst) = self.problems.iter().max_by_key(|problem| problem.is_error())
        {
            let (icon, tint) = problems::mark(worst);
            return with_icon(icon, tint, &format!("Problems ({})", self.problems.iter().count())).into();
        }
        with_icon(tab.icon(), color::TEXT_WEAK, &format!("{tab:?}")).into()
    }

    fn ui(&mut self, ui: &mut Ui, tab: &mut Tab) {
        let Self { state, viewport, outliner, inspector, content, problems, preview } = self;
        match tab {
            Tab::Viewport => {
                let rect = ui.max_rect();
                viewport.ui(ui, state);
                indicators::over_viewport(ui, rect, state);
                if let Some(caption) = preview {
                    indicators::preview_over_viewport(ui, rect, caption);
                }
            }
            Tab::Outliner => outliner.ui(ui, state),
            Tab::Inspector => inspector.ui(ui, state),
            Tab::Content => content.ui(ui, state),
            Tab::Problems => problems.ui(ui, state),
            Tab::Log => log_panel::ui(ui, state),
        }
    }

    fn id(&mut self, tab: &mut Tab) -> Id {
        Id::new(*tab)
    }

    fn on_tab_button(&mut self, tab: &mut Tab, response: &Response) {
        labelled(response.clone(), WidgetType::Button, &format!("{tab:?} Tab"));
    }

    fn closeable(&mut self, _: &mut Tab) -> bool {
        false
    }

    fn allowed_in_windows(&self, _: &mut Tab) -> bool {
        false
    }

    fn scroll_bars(&self, _: &Tab) -> [bool; 2] {
        [false; 2]
    }
}
