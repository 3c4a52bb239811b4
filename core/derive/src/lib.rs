//! `#[derive(GameComponent)]` and `#[derive(GameValue)]`. `jarvig_core` exports and documents them.
//!
//! The generated code only lists a type's fields and gives access to them by index. Reading, writing, checking and
//! hashing are ordinary code in `jarvig_core`.

#![forbid(unsafe_code)]

mod attributes;
mod enums;
mod structs;
#[cfg(test)]
mod tests;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Result, parse_macro_input};

use attributes::{Attributes, Place};

/// Makes a struct a component that designers can fill in. See the `GameComponent` trait.
#[proc_macro_derive(GameComponent, attributes(jarvig))]
pub fn derive_game_component(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let package = std::env::var("CARGO_PKG_NAME").unwrap_or_else(|_| "game".to_owned());
    component(&parse_macro_input!(input), &package).unwrap_or_else(Error::into_compile_error).into()
}

/// Makes a struct or an enum usable as a field of a game component. See the `GameValue` trait.
#[proc_macro_derive(GameValue, attributes(jarvig))]
pub fn derive_game_value(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    value(&parse_macro_input!(input), Place::Value).unwrap_or_else(Error::into_compile_error).into()
}

fn component(input: &DeriveInput, package: &str) -> Result<TokenStream> {
    let ident = &input.ident;
    if !matches!(input.data, Data::Struct(_)) {
        let advice = "a game component is a struct; derive `GameValue` here, and use this type as a field of one";
        return Err(Error::new_spanned(ident, advice));
    }
    let value = value(input, Place::Component)?;
    let Attributes { name, doc, .. } = Attributes::parse(&input.attrs, Place::Component)?;
    let name = name.unwrap_or_else(|| format!("{}.{}", package.replace('-', "_"), attributes::unraw(ident)));
    Ok(quote! {
        #value

        const _: () = {
            use ::jarvig_core::internal::derive as __jarvig;

            static REGISTRATION: __jarvig::Registration = __jarvig::Registration::of::<#ident>(#package, #doc);
            __jarvig::submit! { __jarvig::Registered(&REGISTRATION) }

            impl ::jarvig_core::GameComponent for #ident {
                const TYPE_NAME: &'static str = #name;

                fn registration() -> &'static __jarvig::Registration {
                    &REGISTRATION
                }
            }
        };
    })
}

fn value(input: &DeriveInput, place: Place) -> Result<TokenStream> {
    if !input.generics.params.is_empty() {
        let advice =
            "a level holds one form of each type, so it cannot be generic or borrow; use owned, concrete types";
        return Err(Error::new_spanned(&input.generics, advice));
    }
    Attributes::parse(&input.attrs, place)?;
    let implementation = match &input.data {
        Data::Struct(data) => structs::implement(&input.ident, &data.fields, place)?,
        Data::Enum(data) => enums::implement(&input.ident, data)?,
        Data::Union(_) => return Err(Error::new_spanned(&input.ident, "a union cannot be saved; use a struct")),
    };
    Ok(quote! {
        const _: () = {
            use ::jarvig_core::internal::derive as __jarvig;
            #implementation
        };
    })
}
