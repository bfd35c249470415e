//! Declares a struct for Rust and describes it for C in one go.

use glam::{UVec4, Vec2, Vec3, Vec4};

pub trait KernelType {
    /// A C declaration of `name` with this type.
    fn declare(name: &str) -> String;
}

macro_rules! kernel_types {
    ($($rust:ty => $c:expr),*) => {$(
        impl $crate::abi::declare::KernelType for $rust {
            fn declare(name: &str) -> String {
                format!("{} {name}", $c)
            }
        }
    )*};
}

// OpenCL's float3 takes 16 bytes, so three floats in memory are a struct of their own.
kernel_types!(u32 => "uint", f32 => "float", Vec2 => "float2", Vec3 => "Packed3", Vec4 => "float4", UVec4 => "uint4");

impl<T: KernelType, const N: usize> KernelType for [T; N] {
    fn declare(name: &str) -> String {
        T::declare(&format!("{name}[{N}]"))
    }
}

pub struct StructDeclaration {
    pub name: &'static str,
    pub doc: &'static str,
    pub size: usize,
    /// Each field's declaration and its comment.
    pub fields: Vec<(String, &'static str)>,
}

macro_rules! kernel_structs {
    ($($(#[doc = $doc:literal])* pub struct $name:ident {
        $($(#[doc = $field_doc:literal])* pub $field:ident: $type:ty,)*
    })*) => {
        $(
            $(#[doc = $doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            pub struct $name {
                $($(#[doc = $field_doc])* pub $field: $type,)*
            }

            impl Default for $name {
                fn default() -> Self {
                    bytemuck::Zeroable::zeroed()
                }
            }

            kernel_types!($name => stringify!($name));
        )*

        pub(super) fn struct_declarations() -> Vec<StructDeclaration> {
            vec![$(StructDeclaration {
                name: stringify!($name),
                doc: concat!($($doc),*),
                size: size_of::<$name>(),
                fields: vec![$((<$type>::declare(stringify!($field)), concat!($($field_doc),*))),*],
            }),*]
        }
    };
}

pub(super) use {kernel_structs, kernel_types};
