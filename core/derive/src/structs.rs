//! `GameValue` for a struct with named fields, or none.

use std::collections::HashSet;

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Fields, Ident, Result, Type};

use crate::attributes::{Attributes, Place, unraw};

/// The keys that every component's object has already.
const TAGS: [&str; 2] = ["type", "version"];

pub fn implement(ident: &Ident, fields: &Fields, place: Place, is_replicated: bool) -> Result<TokenStream> {
    let mut taken = HashSet::new();
    let mut names = Vec::new();
    let mut descriptions = Vec::new();
    let mut checks = Vec::new();
    for field in fields {
        let Some(name) = &field.ident else {
            let advice = "a level saves fields by name; write this as `struct Name { value: Type }`";
            return Err(Error::new_spanned(fields, advice));
        };
        let attributes = Attributes::parse(&field.attrs, Place::Field)?;
        attributes.claim_names(name, &mut taken)?;
        if place == Place::Component && TAGS.iter().any(|&tag| taken.contains(tag)) {
            let advice = "every component has the keys `type` and `version` already; call this `kind` or `revision`";
            return Err(Error::new_spanned(name, advice));
        }
        if attributes.precision.is_some() && !is_replicated {
            let advice = "`precision` is for a field of a component that has `#[jarvig(replicated)]`";
            return Err(Error::new_spanned(name, advice));
        }
        if mentions(field.ty.to_token_stream(), ident) {
            let advice = "a type cannot contain itself; make each part an entity, and refer to it with an `EntityLink`";
            return Err(Error::new_spanned(&field.ty, advice));
        }
        if names_entity_id(field.ty.to_token_stream()) {
            return Err(Error::new_spanned(
                &field.ty,
                "a component refers to an entity with `EntityLink`; use that here",
            ));
        }
        descriptions.push(describe(name, &field.ty, &attributes));
        checks.push(check_attributes(&field.ty, &attributes));
        names.push(name);
    }
    let count = names.len();
    let indices: Vec<usize> = (0..count).collect();
    let types: Vec<&Type> = fields.iter().map(|field| &field.ty).collect();
    Ok(quote! {
        #(#checks)*
        const _: u32 = <#ident as ::jarvig_core::GameValue>::DEPTH;

        impl ::jarvig_core::GameValue for #ident {
            const LEAF: __jarvig::Leaf = __jarvig::Leaf::Struct;
            const DEPTH: u32 = __jarvig::depth_around(&[#(<#types as ::jarvig_core::GameValue>::DEPTH),*]);

            fn describe(_spec: &mut __jarvig::FieldSpec) {
                let _defaults = <Self as ::core::default::Default>::default();
                #(#descriptions)*
            }

            fn view(&self) -> __jarvig::ValueRef<'_> {
                __jarvig::ValueRef::Struct(self)
            }

            fn view_mut(&mut self) -> __jarvig::ValueMut<'_> {
                __jarvig::ValueMut::Struct(self)
            }
        }

        impl __jarvig::Parts for #ident {
            fn count(&self) -> usize {
                #count
            }

            fn part(&self, index: usize) -> __jarvig::ValueRef<'_> {
                match index {
                    #(#indices => ::jarvig_core::GameValue::view(&self.#names),)*
                    _ => ::core::unreachable!(),
                }
            }

            fn part_mut(&mut self, index: usize) -> __jarvig::ValueMut<'_> {
                match index {
                    #(#indices => ::jarvig_core::GameValue::view_mut(&mut self.#names),)*
                    _ => ::core::unreachable!(),
                }
            }
        }
    })
}

/// The step to which each field is rounded when it is replicated, or 0.
pub fn precisions(fields: &Fields) -> Result<Vec<TokenStream>> {
    let step = |attributes: Attributes| attributes.precision.map_or(quote!(0.0), |step| quote!((#step) as f64));
    fields.iter().map(|field| Attributes::parse(&field.attrs, Place::Field).map(step)).collect()
}

/// The statements that add one field to `spec`.
fn describe(name: &Ident, ty: &Type, attributes: &Attributes) -> TokenStream {
    let Attributes { doc, aliases, unit, min, max, color, extensions, .. } = attributes;
    let key = unraw(name);
    let unit = unit.iter();
    let min = min.iter();
    let max = max.iter();
    let color = color.then(|| quote!(_field.leaf = _field.leaf.as_color().unwrap_or(_field.leaf);));
    quote! {
        let _field = _spec.add_field::<#ty>(#key, #doc, &_defaults.#name);
        #(_field.aliases.push(#aliases.into());)*
        #(_field.extensions.push(#extensions.into());)*
        #(_field.unit = #unit.into();)*
        #(_field.min = (#min) as f64;)*
        #(_field.max = (#max) as f64;)*
        #color
    }
}

/// Constant assertions that the attributes suit the type. A macro sees only the type's name, so the compiler decides.
fn check_attributes(ty: &Type, attributes: &Attributes) -> TokenStream {
    let leaf = quote_spanned!(ty.span()=> <#ty as ::jarvig_core::GameValue>::LEAF);
    let mut rules = Vec::new();
    if attributes.unit.is_some() || attributes.min.is_some() || attributes.max.is_some() {
        rules.push((quote!(#leaf.takes_range()), "`unit`, `min` and `max` are for numbers and vectors; remove them"));
    }
    if let (Some(min), Some(max)) = (&attributes.min, &attributes.max) {
        rules.push((quote!((#min) as f64 <= (#max) as f64), "`min` is greater than `max`; swap them"));
    }
    if let Some(step) = &attributes.precision {
        rules.push((quote!(#leaf.is_float()), "`precision` is for `f32`, `f64` and vectors; remove it"));
        rules.push((quote!((#step) as f64 >= 1e-12), "`precision` is a step above zero, such as 0.01"));
    }
    if attributes.color {
        rules.push((quote!(#leaf.as_color().is_some()), "`color` needs the type `[f32; 3]` or `[f32; 4]`"));
    }
    if !attributes.extensions.is_empty() {
        rules.push((quote!(::core::matches!(#leaf, __jarvig::Leaf::Asset)), "`extension` needs the type `AssetPath`"));
    }
    let assertion = |(holds, advice): (TokenStream, &str)| {
        quote_spanned! {ty.span()=>
            #[allow(clippy::all)]
            const _: () = ::core::assert!(#holds, #advice);
        }
    };
    rules.into_iter().map(assertion).collect()
}

/// Whether the tokens name the type being defined. `other::Name` is another type.
fn mentions(tokens: TokenStream, ident: &Ident) -> bool {
    let mut in_path = false;
    tokens.into_iter().any(|token| {
        let is_own = matches!(&token, TokenTree::Ident(name) if !in_path && (name == ident || name == "Self"));
        in_path = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ':');
        is_own
    })
}

/// The compiler's own first error would be about `Default`.
fn names_entity_id(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|it| matches!(it, TokenTree::Ident(name) if name == "EntityUuid" || name == "EntityHandle"))
}
