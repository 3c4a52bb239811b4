//! `GameValue` for an enum of names.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DataEnum, Error, Fields, Ident, Result};

use crate::attributes::{Attributes, Place, unraw};

pub fn implement(ident: &Ident, data: &DataEnum) -> Result<TokenStream> {
    if data.variants.is_empty() {
        return Err(Error::new_spanned(ident, "a designer needs something to choose; add a variant"));
    }
    let mut taken = HashSet::new();
    let mut choices = Vec::new();
    for variant in &data.variants {
        if !matches!(variant.fields, Fields::Unit) {
            let advice = "a variant cannot hold data; keep the name here, and put the data in a field beside the enum";
            return Err(Error::new_spanned(&variant.fields, advice));
        }
        let attributes = Attributes::parse(&variant.attrs, Place::Variant)?;
        attributes.claim_names(&variant.ident, &mut taken)?;
        let Attributes { doc, aliases, .. } = attributes;
        let name = unraw(&variant.ident);
        choices.push(quote!(spec.add_choice(#name, #doc, &[#(#aliases),*]);));
    }
    let variants: Vec<&Ident> = data.variants.iter().map(|variant| &variant.ident).collect();
    let indices: Vec<usize> = (0..variants.len()).collect();
    Ok(quote! {
        impl ::jarvig_core::GameValue for #ident {
            const LEAF: __jarvig::Leaf = __jarvig::Leaf::Choice;

            fn describe(spec: &mut __jarvig::FieldSpec) {
                #(#choices)*
            }

            fn view(&self) -> __jarvig::ValueRef<'_> {
                __jarvig::ValueRef::Choice(match self {
                    #(Self::#variants => #indices,)*
                })
            }

            fn view_mut(&mut self) -> __jarvig::ValueMut<'_> {
                __jarvig::ValueMut::Choice(self)
            }
        }

        impl __jarvig::Choose for #ident {
            fn choose(&mut self, index: usize) {
                *self = match index {
                    #(#indices => Self::#variants,)*
                    _ => ::core::unreachable!(),
                };
            }
        }
    })
}
