/* How the core reaches the features. Each folder in features/ is one, and docs/features.md says how to write another.
 *
 * A hook is a named place in the kernels. A feature attaches to it by defining FEATURE_on_HOOK, as a KS_INLINE function
 * with the hook's parameters. The host finds those functions, and the features run in the order of their names. */
#pragma once

/* Whether a feature is switched on and needed. In a specialised build, one that is off is not even included. */
#define FEATURE_ON(name) KS_ON_##name

/* The same for #if: whether the build has its code and its fields. */
#define FEATURE_IS_BUILT(name) KS_BUILT_##name

/* Declares a hook. Its parameters, and the arguments below, are in parentheses of their own. */
#define HOOK(type, name, parameters) KS_HOOKS_##name(KS_DECLARE_HOOK, type, parameters)

/* Runs each feature's function for a hook whose type is void. */
#define RUN_HOOKS(name, arguments) { KS_HOOKS_##name(KS_RUN_HOOK, void, arguments) }

/* Runs those of a hook whose type is bool, until one returns true. That says that it has done the core's job there. */
#define ANY_HOOK(name, arguments) (false KS_HOOKS_##name(KS_TRY_HOOK, bool, arguments))

/* Whether any feature that is on has a function for a hook. */
#define HOOK_IS_USED(name) (false KS_HOOKS_##name(KS_OR_IS_ON, void, ()))

/* In a struct: a field for each feature that declares one for it. The field has the feature's name. */
#define FEATURE_FIELDS(owner) KS_FIELDS_##owner(KS_DECLARE_FIELD)

/* A declared buffer, as a pointer to its elements. */
#define BUFFER(name) KS_BUFFER_##name

/* The entry point of a declared pass. Its body sees `kg`, and the `index` of one of the things that it runs over. */
#define KS_PASS(name) \
  KS_INLINE void name##_item(const KernelGlobals *kg, const uint index); \
  KS_KERNEL(name) \
  { \
    if (thread->index < kg->params.items) { \
      name##_item(kg, thread->index); \
    } \
  } \
  KS_INLINE void name##_item(const KernelGlobals *kg, const uint index)

#define KS_DECLARE_FIELD(type, name) type name;
#define KS_DECLARE_HOOK(feature, function, type, parameters) KS_INLINE type function parameters;
#define KS_RUN_HOOK(feature, function, type, arguments) if (KS_ON_##feature) function arguments;
#define KS_OR_IS_ON(feature, function, type, arguments) || KS_ON_##feature
#define KS_TRY_HOOK(feature, function, type, arguments) || (KS_ON_##feature && function arguments)

#if KS_EXPERIMENTAL
#  define KS_IF_EXPERIMENTAL(code) code
#else
#  define KS_IF_EXPERIMENTAL(code)
#endif

#include "generated/features.h"
