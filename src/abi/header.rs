//! Writes `kernels/generated/abi.h`.

use super::constants::CONSTANTS;
use super::declare::StructDeclaration;
use super::structs::struct_declarations;
use super::{Buffer, SceneFeatures};

const PREAMBLE: &str = "\
/* Generated from src/abi. Edits here have no effect. */
#pragma once

#define KS_ALIGNED __attribute__((aligned(16)))
#define KS_ASSERT_SIZE(type, bytes) typedef char type##_matches_the_host[sizeof(type) == bytes ? 1 : -1];

/* Three floats in memory. unpack3 makes a float3 of them. */
typedef struct {
  float x, y, z;
} Packed3;
";

const GLOBALS: &str = "
#define KS_BUFFER_FIELD(type, name) KS_GLOBAL type *name;
typedef struct {
  KernelParams params;
  KS_BUFFERS(KS_BUFFER_FIELD)
#ifndef __OPENCL_VERSION__
  void *unused[KS_UNUSED_BUFFERS]; /* So a buffer that is only declared changes no code. */
#endif
} KernelGlobals;
";

pub fn header() -> String {
    let constants = CONSTANTS.iter().map(|&(name, value)| (name.to_owned(), u64::from(value)));
    let features = SceneFeatures::all().iter_names().map(|(name, flag)| (format!("SCENE_{name}"), flag.bits()));
    let defines: String = constants.chain(features).map(|(name, value)| format!("#define {name} {value}u\n")).collect();
    let structs: String = struct_declarations().iter().map(c_struct).collect();
    let buffers: String =
        Buffer::OF_THE_HOST.iter().map(|(_, kind, name)| format!(" \\\n  X({kind}, {name})")).collect();
    format!("{PREAMBLE}\n{defines}{structs}\n#define KS_BUFFERS(X){buffers} \\\n  KS_DECLARED_BUFFERS(X)\n{GLOBALS}")
}

fn c_struct(declaration: &StructDeclaration) -> String {
    let StructDeclaration { name, doc, size, fields } = declaration;
    let comment = |doc: &str, before: &str| if doc.is_empty() { String::new() } else { format!("{before}/*{doc} */") };
    let fields: String = fields.iter().map(|(field, doc)| format!("  {field};{}\n", comment(doc, " "))).collect();
    let aligned = if size.is_multiple_of(16) { "KS_ALIGNED " } else { "" };
    format!("{}\ntypedef struct {aligned}{{\n{fields}}} {name};\nKS_ASSERT_SIZE({name}, {size})\n", comment(doc, "\n"))
}
