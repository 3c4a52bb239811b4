//! [`GameValue`] for Rust's and glam's types.

use glam::{DQuat, DVec2, DVec3, DVec4, Quat, Vec2, Vec3, Vec4};

use super::reflect::{Integer, Resize};
use super::{Container, FieldSpec, GameValue, Leaf, Parts, ValueMut, ValueRef, depth_around};

macro_rules! game_value {
    ($type:ty, $leaf:ident, |$this:ident| $view:expr, $view_mut:expr) => {
        #[diagnostic::do_not_recommend]
        impl GameValue for $type {
            const LEAF: Leaf = Leaf::$leaf;

            #[inline]
            fn view(&self) -> ValueRef<'_> {
                let $this = self;
                $view
            }

            #[inline]
            fn view_mut(&mut self) -> ValueMut<'_> {
                let $this = self;
                $view_mut
            }
        }
    };
}

game_value!(bool, Flag, |it| ValueRef::Flag(*it), ValueMut::Flag(it));
game_value!(f32, F32, |it| ValueRef::F32(*it), ValueMut::F32(it));
game_value!(f64, F64, |it| ValueRef::F64(*it), ValueMut::F64(it));
game_value!(String, Text, |it| ValueRef::Text(it), ValueMut::Text(it));

macro_rules! integers {
    ($($type:ty: $leaf:ident),*) => {$(
        game_value!($type, $leaf, |it| ValueRef::Integer((*it).into()), ValueMut::Integer(it));

        impl Integer for $type {
            fn set(&mut self, value: i128) {
                *self = value as Self;
            }
        }
    )*};
}

integers!(i8: I8, i16: I16, i32: I32, i64: I64, u8: U8, u16: U16, u32: U32, u64: U64);

macro_rules! vectors {
    ($numbers:ident, $($type:ty: $leaf:ident),*) => {$(
        game_value!(
            $type,
            $leaf,
            |it| ValueRef::$numbers(bytemuck::cast_slice(std::slice::from_ref(it))),
            ValueMut::$numbers(bytemuck::cast_slice_mut(std::slice::from_mut(it)))
        );
    )*};
}

vectors!(F32s, [f32; 2]: Vec2, [f32; 3]: Vec3, [f32; 4]: Vec4, Vec2: Vec2, Vec3: Vec3, Vec4: Vec4, Quat: Rotation);
vectors!(F64s, [f64; 2]: DVec2, [f64; 3]: DVec3, [f64; 4]: DVec4);
vectors!(F64s, DVec2: DVec2, DVec3: DVec3, DVec4: DVec4, DQuat: Rotation);

macro_rules! container {
    ($type:ident, $container:ident) => {
        impl<T: GameValue> GameValue for $type<T> {
            const LEAF: Leaf = T::LEAF;
            const CAN_BE_NULL: bool = matches!(Container::$container, Container::Option);
            const DEPTH: u32 = {
                assert!(
                    !(Self::CAN_BE_NULL && T::CAN_BE_NULL),
                    "an `EntityLink` or an `Option` can be empty already; remove the `Option` around it"
                );
                depth_around(&[T::DEPTH])
            };

            fn describe(spec: &mut FieldSpec) {
                spec.containers.push(Container::$container);
                T::describe(spec);
            }

            fn view(&self) -> ValueRef<'_> {
                ValueRef::$container(self)
            }

            fn view_mut(&mut self) -> ValueMut<'_> {
                ValueMut::$container(self)
            }
        }

        impl<T: GameValue> Parts for $type<T> {
            fn count(&self) -> usize {
                self.as_slice().len()
            }

            fn part(&self, index: usize) -> ValueRef<'_> {
                self.as_slice()[index].view()
            }

            fn part_mut(&mut self, index: usize) -> ValueMut<'_> {
                self.as_mut_slice()[index].view_mut()
            }
        }
    };
}

container!(Vec, List);
container!(Option, Option);

impl<T: GameValue> Resize for Vec<T> {
    fn resize(&mut self, count: usize) {
        self.resize_with(count, T::default);
    }
}

impl<T: GameValue> Resize for Option<T> {
    fn resize(&mut self, count: usize) {
        *self = (count > 0).then(|| self.take().unwrap_or_default());
    }
}
