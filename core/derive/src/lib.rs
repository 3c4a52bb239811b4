//! The derives of `GameComponent`, `GameMessage` and `GameValue`. `jarvig_core` exports and documents them.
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
use syn::{Data, DeriveInput, Error, Ident, Result, parse_macro_input};

use attributes::{Attributes, Place};

/// Makes a struct a component that designers can fill in. See the `GameComponent` trait.
#[proc_macro_derive(GameComponent, attributes(jarvig))]
pub fn derive_game_component(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    component(&parse_macro_input!(input), &package()).unwrap_or_else(Error::into_compile_error).into()
}

/// Makes a struct or an enum a message between a game and its players. See the `GameMessage` trait.
#[proc_macro_derive(GameMessage, attributes(jarvig))]
pub fn derive_game_message(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    message(&parse_macro_input!(input), &package()).unwrap_or_else(Error::into_compile_error).into()
}

/// Makes a struct or an enum usable as a field of a game component. See the `GameValue` trait.
#[proc_macro_derive(GameValue, attributes(jarvig))]
pub fn derive_game_value(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    value(&parse_macro_input!(input), Place::Value).unwrap_or_else(Error::into_compile_error).into()
}

fn package() -> String {
    std::env::var("CARGO_PKG_NAME").unwrap_or_else(|_| "game".to_owned())
}

fn default_name(package: &str, ident: &Ident) -> String {
    format!("{}.{}", package.replace('-', "_"), attributes::unraw(ident))
}

fn component(input: &DeriveInput, package: &str) -> Result<TokenStream> {
    let ident = &input.ident;
    let Data::Struct(data) = &input.data else {
        let advice = "a game component is a struct; derive `GameValue` here, and use this type as a field of one";
        return Err(Error::new_spanned(ident, advice));
    };
    let value = value(input, Place::Component)?;
    let Attributes { name, doc, replicated, .. } = Attributes::parse(&input.attrs, Place::Component)?;
    let name = name.unwrap_or_else(|| default_name(package, ident));
    let steps = structs::precisions(&data.fields)?;
    let precisions = match replicated {
        true => quote!(::core::option::Option::Some(&[#(#steps),*])),
        false => quote!(::core::option::Option::None),
    };
    Ok(quote! {
        #value

        const _: () = {
            use ::jarvig_core::internal::derive as __jarvig;

            static REGISTRATION: __jarvig::Registration =
                __jarvig::Registration::of::<#ident>(#package, #doc, #precisions);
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

fn message(input: &DeriveInput, package: &str) -> Result<TokenStream> {
    let ident = &input.ident;
    let value = value(input, Place::Message)?;
    let name = Attributes::parse(&input.attrs, Place::Message)?.name.unwrap_or_else(|| default_name(package, ident));
    Ok(quote! {
        #value

        const _: () = {
            use ::jarvig_core::internal::derive as __jarvig;

            static TYPE: __jarvig::MessageType = __jarvig::MessageType::of::<#ident>(#name);
            __jarvig::submit! { __jarvig::RegisteredMessage(&TYPE) }

            impl ::jarvig_core::GameMessage for #ident {
                fn message_type() -> &'static __jarvig::MessageType {
                    &TYPE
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
    let is_replicated = Attributes::parse(&input.attrs, place)?.replicated;
    let implementation = match &input.data {
        Data::Struct(data) => structs::implement(&input.ident, &data.fields, place, is_replicated)?,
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
