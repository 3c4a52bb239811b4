//! Parses doc comments and `#[jarvig(...)]`.

use std::collections::HashSet;

use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Error, Expr, ExprLit, ExprUnary, Ident, Lit, LitInt, LitStr, Meta, Result};

/// What the attributes are attached to.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Component,
    Message,
    Value,
    Field,
    Variant,
}

impl Place {
    fn advice(self) -> &'static str {
        match self {
            Self::Component => {
                "a component takes only `name = \"my_game.Door\"` and `replicated`; put other attributes on its fields"
            }
            Self::Message => "a message takes only `name = \"my_game.Say\"`; put other attributes on its fields",
            Self::Value => "this type takes no attributes; put them on its fields or variants",
            Self::Field => {
                "a field takes `unit = \"m\"`, `min = 0`, `max = 9`, `color`, `extension = \"wav\"`, \
                 `precision = 0.01` and `alias = \"old_name\"`; its default comes from the struct's `Default`"
            }
            Self::Variant => "a variant takes only `alias = \"OldName\"`",
        }
    }
}

#[derive(Default)]
pub struct Attributes {
    pub doc: String,
    pub name: Option<String>,
    pub aliases: Vec<String>,
    pub unit: Option<String>,
    pub min: Option<Expr>,
    pub max: Option<Expr>,
    pub color: bool,
    pub extensions: Vec<String>,
    pub replicated: bool,
    pub precision: Option<Expr>,
}

impl Attributes {
    pub fn parse(attributes: &[Attribute], place: Place) -> Result<Self> {
        let mut parsed = Self { doc: doc_comment(attributes), ..Self::default() };
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("jarvig")) {
            attribute.parse_nested_meta(|meta| parsed.add(&meta, place))?;
        }
        Ok(parsed)
    }

    fn add(&mut self, meta: &ParseNestedMeta, place: Place) -> Result<()> {
        let text = || meta.value()?.parse::<LitStr>().map(|literal| literal.value());
        let key = meta.path.get_ident().map(Ident::to_string).unwrap_or_default();
        match (place, key.as_str()) {
            (Place::Component | Place::Message, "name") => {
                let name = text()?;
                if !name.contains('.') || !name.split('.').all(is_word) {
                    return Err(meta.error("a type's name is words joined by dots, such as \"my_game.Door\""));
                }
                self.name = Some(name);
            }
            (Place::Field | Place::Variant, "alias") => {
                let alias = text()?;
                if !is_word(&alias) {
                    return Err(meta.error("an alias is the earlier name, made of letters, digits, `_` and `-`"));
                }
                self.aliases.push(alias);
            }
            (Place::Field, "unit") => self.unit = Some(text()?),
            (Place::Field, "min") => self.min = Some(bound(meta.value()?.parse()?)),
            (Place::Field, "max") => self.max = Some(bound(meta.value()?.parse()?)),
            (Place::Component, "replicated") => self.replicated = true,
            (Place::Field, "precision") => self.precision = Some(meta.value()?.parse()?),
            (Place::Field, "color") => self.color = true,
            (Place::Field, "extension") => self.extensions.push(text()?.trim_start_matches('.').to_owned()),
            _ => return Err(meta.error(place.advice())),
        }
        Ok(())
    }

    /// Adds a name and its aliases to those that are `taken` in one type.
    pub fn claim_names(&self, ident: &Ident, taken: &mut HashSet<String>) -> Result<()> {
        for name in self.aliases.iter().cloned().chain([unraw(ident)]) {
            if !taken.insert(name.clone()) {
                let advice = format!("a level could not tell what `{name}` means; rename this, or remove the alias");
                return Err(Error::new_spanned(ident, advice));
            }
        }
        Ok(())
    }
}

/// Rust would take a bare whole number for an `i32`, which a bound of a `u64` need not fit.
fn bound(expression: Expr) -> Expr {
    match expression {
        Expr::Unary(unary) => Expr::Unary(ExprUnary { expr: Box::new(bound(*unary.expr)), ..unary }),
        Expr::Lit(ExprLit { lit: Lit::Int(number), attrs }) if number.suffix().is_empty() => {
            let wide = LitInt::new(&format!("{}_i128", number.base10_digits()), number.span());
            Expr::Lit(ExprLit { lit: wide.into(), attrs })
        }
        other => other,
    }
}

/// The name without `r#`.
pub fn unraw(ident: &Ident) -> String {
    ident.unraw().to_string()
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | '-'))
}

/// Joins wrapped lines, since a tooltip wraps them again. Paragraphs stay apart.
fn doc_comment(attributes: &[Attribute]) -> String {
    let mut text = String::new();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("doc")) {
        if let Meta::NameValue(pair) = &attribute.meta
            && let Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) = &pair.value
        {
            text.push_str(line.value().trim());
            text.push('\n');
        }
    }
    let paragraphs = text.trim().split("\n\n").map(|paragraph| paragraph.replace('\n', " "));
    paragraphs.collect::<Vec<_>>().join("\n\n")
}
