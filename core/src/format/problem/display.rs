//! Formatting problems for a terminal, with source excerpts.

use std::fmt;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Place, Problem, Problems, Severity};
use crate::format::text::{printable, printable_path, quoted};

impl Problem {
    /// The [`Display`](fmt::Display) text, with ANSI colours.
    pub(crate) fn to_colored_string(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let level = match self.severity {
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let mut group = Group::with_title(level.primary_title(printable(&self.message)));
        let file = self.file.as_deref().map(printable_path);
        let source = file.as_deref().unwrap_or("<text>");
        match (&self.place, &file) {
            (Some(place), _) => group = group.element(excerpt(source, place, AnnotationKind::Primary, None)),
            (None, Some(file)) => group = group.element(Origin::path(file)),
            (None, None) => {}
        }
        if let Some(first) = &self.first_place {
            group = group.element(excerpt(source, first, AnnotationKind::Context, Some("first used here")));
        }
        if let Some(entity) = self.entity {
            let name = quoted(self.entity_name.as_deref().unwrap_or_default());
            group = group.element(Level::NOTE.message(format!("in entity {name} ({entity})")));
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(printable(help)));
        }
        // The renderer counts columns from the start of the excerpt, which may be only part of a long line. So each
        // heading is corrected to the real column.
        let mut text = renderer.render(&[group]);
        for place in [&self.place, &self.first_place].into_iter().flatten() {
            let heading = |column| format!("{source}:{}:{column}\n", place.line);
            let column_in_excerpt = place.excerpt[..place.span.start].chars().count() + 1;
            text = text.replacen(&heading(column_in_excerpt), &heading(place.column), 1);
        }
        text
    }
}

fn excerpt<'a>(
    source: &'a str,
    place: &'a Place,
    kind: AnnotationKind,
    label: Option<&'a str>,
) -> Snippet<'a, Annotation<'a>> {
    let mark = kind.span(place.span.clone()).label(label);
    Snippet::source(&place.excerpt).path(source).line_start(place.line).annotation(mark)
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.render(&Renderer::plain()))
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, problem) in self.iter().enumerate() {
            write!(out, "{}{problem}", if index == 0 { "" } else { "\n\n" })?;
        }
        Ok(())
    }
}

/// The same text as `Display`, because `unwrap` and a `?` in `main` show the `Debug` form to the user.
impl fmt::Debug for Problems {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
