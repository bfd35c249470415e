/* Generated from the .toml files. Edits here have no effect. */
#pragma once

#define KS_BUILT_anisotropy 1
#define KS_ON_anisotropy (1 && (kg->params.features_on[0] >> 0 & 1) && (SCENE_HAS(GLOSSY)))
#define KS_BUILT_branched KS_EXPERIMENTAL
#define KS_ON_branched (KS_EXPERIMENTAL && (kg->params.features_on[0] >> 1 & 1) && (1))
#define KS_BUILT_cmj KS_EXPERIMENTAL
#define KS_ON_cmj (KS_EXPERIMENTAL && (kg->params.features_on[0] >> 2 & 1) && (1))
#define KS_BUILT_dispersion 1
#define KS_ON_dispersion (1 && (kg->params.features_on[0] >> 3 & 1) && (SCENE_HAS(GLASS)))
#define KS_BUILT_iridescence 1
#define KS_ON_iridescence (1 && (kg->params.features_on[0] >> 4 & 1) && (1))
#define KS_BUILT_radiance_cache KS_EXPERIMENTAL
#define KS_ON_radiance_cache (KS_EXPERIMENTAL && (kg->params.features_on[0] >> 5 & 1) && (1))
#define KS_BUILT_subsurface KS_EXPERIMENTAL
#define KS_ON_subsurface (KS_EXPERIMENTAL && (kg->params.features_on[0] >> 6 & 1) && (SCENE_HAS(SUBSURFACE)))
#define KS_HOOKS_bsdf(X, type, arguments) \
  X(anisotropy, anisotropy_on_bsdf, type, arguments) \
  X(iridescence, iridescence_on_bsdf, type, arguments)
#define KS_HOOKS_glass_fresnel(X, type, arguments) \
  X(iridescence, iridescence_on_glass_fresnel, type, arguments)
#define KS_HOOKS_glossy_albedo(X, type, arguments) \
  X(anisotropy, anisotropy_on_glossy_albedo, type, arguments)
#define KS_HOOKS_glossy_parts(X, type, arguments) \
  X(iridescence, iridescence_on_glossy_parts, type, arguments)
#define KS_HOOKS_glossy_fresnel(X, type, arguments) \
  X(iridescence, iridescence_on_glossy_fresnel, type, arguments)
#define KS_HOOKS_light_density(X, type, arguments) \
  KS_IF_EXPERIMENTAL(X(branched, branched_on_light_density, type, arguments))
#define KS_HOOKS_path_end(X, type, arguments) \
  KS_IF_EXPERIMENTAL(X(radiance_cache, radiance_cache_on_path_end, type, arguments))
#define KS_HOOKS_sample_end(X, type, arguments)
#define KS_HOOKS_needs_fork(X, type, arguments) \
  KS_IF_EXPERIMENTAL(X(branched, branched_on_needs_fork, type, arguments))
#define KS_HOOKS_return_to_fork(X, type, arguments) \
  KS_IF_EXPERIMENTAL(X(branched, branched_on_return_to_fork, type, arguments))
#define KS_HOOKS_light_sample(X, type, arguments) \
  KS_IF_EXPERIMENTAL(X(branched, branched_on_light_sample, type, arguments))
#define KS_HOOKS_sample_start(X, type, arguments)
#define KS_HOOKS_path_start(X, type, arguments) \
  X(dispersion, dispersion_on_path_start, type, arguments) \
  KS_IF_EXPERIMENTAL(X(radiance_cache, radiance_cache_on_path_start, type, arguments)) \
  KS_IF_EXPERIMENTAL(X(subsurface, subsurface_on_path_start, type, arguments))
#define KS_HOOKS_approach(X, type, arguments) \
  KS_IF_EXPERIMENTAL(X(branched, branched_on_approach, type, arguments)) \
  KS_IF_EXPERIMENTAL(X(subsurface, subsurface_on_approach, type, arguments))
#define KS_HOOKS_surface(X, type, arguments) \
  KS_IF_EXPERIMENTAL(X(subsurface, subsurface_on_surface, type, arguments))
#define KS_HOOKS_shading(X, type, arguments) \
  X(dispersion, dispersion_on_shading, type, arguments)
#define KS_HOOKS_vertex(X, type, arguments) \
  KS_IF_EXPERIMENTAL(X(branched, branched_on_vertex, type, arguments)) \
  KS_IF_EXPERIMENTAL(X(radiance_cache, radiance_cache_on_vertex, type, arguments))
#define KS_HOOKS_scatter(X, type, arguments) \
  KS_IF_EXPERIMENTAL(X(subsurface, subsurface_on_scatter, type, arguments))
#define KS_HOOKS_sampler_point(X, type, arguments) \
  KS_IF_EXPERIMENTAL(X(cmj, cmj_on_sampler_point, type, arguments))
#define KS_HOOKS_material(X, type, arguments) \
  KS_IF_EXPERIMENTAL(X(subsurface, subsurface_on_material, type, arguments))
#define KS_FIELDS_bsdf(X) \
  X(AnisotropicLobe, anisotropy) \
  X(ThinFilm, iridescence) \
  KS_IF_EXPERIMENTAL(X(float, subsurface))
#define KS_FIELDS_path(X) \
  KS_IF_EXPERIMENTAL(X(Branching, branched)) \
  X(float, dispersion) \
  KS_IF_EXPERIMENTAL(X(CacheLesson, radiance_cache)) \
  KS_IF_EXPERIMENTAL(X(Walk, subsurface))
#define KS_FIELDS_material(X) \
  KS_IF_EXPERIMENTAL(X(SubsurfaceMaterial, subsurface))
#define KS_BUFFER_tables ((KS_GLOBAL float *)kg->tables)
#define KS_BUFFER_film ((KS_GLOBAL FilmPixel *)kg->film)
#define KS_BUFFER_film_alpha ((KS_GLOBAL AlphaPixel *)kg->film_alpha)
#define KS_BUFFER_first_hits ((KS_GLOBAL float4 *)kg->first_hits)
#define KS_BUFFER_pixel_flags ((KS_GLOBAL uchar *)kg->pixel_flags)
#define KS_BUFFER_sample_radiance ((KS_GLOBAL float4 *)kg->sample_radiance)
#define KS_BUFFER_sample_guides ((KS_GLOBAL GuideRecord *)kg->sample_guides)
#define KS_BUFFER_sample_alpha ((KS_GLOBAL float4 *)kg->sample_alpha)
#define KS_BUFFER_anisotropic_albedos ((KS_GLOBAL float2 *)kg->anisotropic_albedos)
#define KS_BUFFER_cache_grid ((KS_GLOBAL uint *)kg->cache_grid)
#define KS_BUFFER_cache_sums ((KS_GLOBAL CacheSums *)kg->cache_sums)
#define KS_BUFFER_cache_light ((KS_GLOBAL float4 *)kg->cache_light)
#define KS_DECLARED_BUFFERS(X) \
  X(float, tables) \
  X(uint, film) \
  X(uint, film_alpha) \
  X(float4, first_hits) \
  X(uchar, pixel_flags) \
  X(float4, sample_radiance) \
  X(uint, sample_guides) \
  X(float4, sample_alpha) \
  X(float2, anisotropic_albedos) \
  X(uint, cache_grid) \
  X(uint, cache_sums) \
  X(float4, cache_light)
#define KS_UNUSED_BUFFERS 12
#define PARAMETER_COUNT 9u
#define KS_PARAMETER_INDEX_anisotropy 0u
#define KS_PARAMETER_anisotropy(surface) parameter_float(kg, surface, 0u, 0u)
#define KS_PARAMETER_INDEX_anisotropy_rotation 1u
#define KS_PARAMETER_anisotropy_rotation(surface) parameter_float(kg, surface, 1u, 0u)
#define KS_PARAMETER_INDEX_anisotropy_map 2u
#define KS_PARAMETER_anisotropy_map(surface) parameter_texel(kg, surface, 2u, false)
#define KS_PARAMETER_INDEX_dispersion 3u
#define KS_PARAMETER_dispersion(surface) parameter_float(kg, surface, 3u, 0u)
#define KS_PARAMETER_INDEX_iridescence 4u
#define KS_PARAMETER_iridescence(surface) parameter_float(kg, surface, 4u, 0u)
#define KS_PARAMETER_INDEX_film_ior 5u
#define KS_PARAMETER_film_ior(surface) parameter_float(kg, surface, 5u, 0u)
#define KS_PARAMETER_INDEX_film_thickness 6u
#define KS_PARAMETER_film_thickness(surface) parameter_float(kg, surface, 6u, 0u)
#define KS_PARAMETER_INDEX_least_film_thickness 7u
#define KS_PARAMETER_least_film_thickness(surface) parameter_float(kg, surface, 7u, 0u)
#define KS_PARAMETER_INDEX_film_thickness_map 8u
#define KS_PARAMETER_film_thickness_map(surface) parameter_texel(kg, surface, 8u, false)
enum { STAGE_CAMERA, STAGE_INTERSECT, STAGE_VOLUME, STAGE_BACKGROUND, STAGE_SURFACE, STAGE_SHADOW, STAGE_FINISH, STAGE_SUBSURFACE, STAGE_COUNT };
#define STAGES(X) \
  X(camera, STAGE_CAMERA, SHADE, (1), (0)) \
  X(intersect, STAGE_INTERSECT, RAY, (1), (0)) \
  X(volume, STAGE_VOLUME, SHADE, (SCENE_HAS(MEDIA)), (0)) \
  X(background, STAGE_BACKGROUND, SHADE, (1), (0)) \
  X(surface, STAGE_SURFACE, SHADE, (1), (0)) \
  KS_IF_EXPERIMENTAL(X(subsurface, STAGE_SUBSURFACE, RAY, (FEATURE_ON(subsurface) && (1)), (OPTION(walking_lanes)))) \
  X(shadow, STAGE_SHADOW, RAY, (1), (0)) \
  X(finish, STAGE_FINISH, SHADE, (1), (0))
enum { LOBE_COAT, LOBE_SHEEN, LOBE_GLASS, LOBE_GLOSSY, LOBE_DIFFUSE, LOBE_ANISOTROPIC, LOBE_SUBSURFACE, LOBE_COUNT };
#define LOBES(X) \
  X(coat, LOBE_COAT, KIND_GLOSSY, (SCENE_HAS(COAT))) \
  X(sheen, LOBE_SHEEN, KIND_DIFFUSE, (SCENE_HAS(SHEEN))) \
  X(glass, LOBE_GLASS, KIND_TRANSMISSION, (SCENE_HAS(GLASS))) \
  X(glossy, LOBE_GLOSSY, KIND_GLOSSY, (SCENE_HAS(GLOSSY))) \
  X(anisotropic, LOBE_ANISOTROPIC, KIND_GLOSSY, (FEATURE_ON(anisotropy) && (1))) \
  KS_IF_EXPERIMENTAL(X(subsurface, LOBE_SUBSURFACE, KIND_SUBSURFACE, (FEATURE_ON(subsurface) && (1)))) \
  X(diffuse, LOBE_DIFFUSE, KIND_DIFFUSE, (1))
