/* Generated from options.toml. Edits here have no effect. */
#pragma once

#define KS_SCENE_FEATURES (kg->params.scene_features[0] | kg->params.scene_features[1] * 0x100000000u)
#define KS_MOST_MEDIA 16
#define KS_OPTION_feature_set ((int)kg->params.options[0])
#define FEATURE_SET_SUPPORTED 0
#define FEATURE_SET_EXPERIMENTAL 1
#define KS_OPTION_sampler ((int)kg->params.options[1])
#define SAMPLER_SOBOL 0
#define SAMPLER_RANDOM 1
#define SAMPLER_CMJ 2
#define KS_OPTION_integrator ((int)kg->params.options[2])
#define INTEGRATOR_PATH 0
#define INTEGRATOR_BRANCHED 1
#define KS_OPTION_samples ((int)kg->params.options[3])
#define KS_OPTION_adaptive (kg->params.options[4] != 0)
#define KS_OPTION_adaptive_threshold as_float(kg->params.options[5])
#define KS_OPTION_force_unconverged (kg->params.options[6] != 0)
#define KS_OPTION_seed ((int)kg->params.options[7])
#define KS_OPTION_first_sample ((int)kg->params.options[8])
#define KS_OPTION_max_bounces ((int)kg->params.options[9])
#define KS_OPTION_roulette_after ((int)kg->params.options[10])
#define KS_OPTION_roulette_on_mirrors (kg->params.options[11] != 0)
#define KS_OPTION_light_sampling (kg->params.options[12] != 0)
#define KS_OPTION_clamp as_float(kg->params.options[13])
#define KS_OPTION_environment_strength as_float(kg->params.options[14])
#define KS_OPTION_environment_rotation as_float(kg->params.options[15])
#define KS_OPTION_filter ((int)kg->params.options[16])
#define FILTER_BOX 0
#define FILTER_TENT 1
#define FILTER_GAUSSIAN 2
#define KS_OPTION_region_left as_float(kg->params.options[17])
#define KS_OPTION_region_right as_float(kg->params.options[18])
#define KS_OPTION_region_top as_float(kg->params.options[19])
#define KS_OPTION_region_bottom as_float(kg->params.options[20])
#define KS_OPTION_kernel ((int)kg->params.options[21])
#define KERNEL_AUTO 0
#define KERNEL_MEGA 1
#define KERNEL_SPLIT 2
#define KS_OPTION_path_block_size 128
#define KS_OPTION_path_registers 80
#define KS_OPTION_tracing_lanes 16
#define KS_OPTION_triangle_lanes 8
#define KS_OPTION_triangles_a_step 2
#define KS_OPTION_core_paths 64
#define KS_OPTION_ray_block_size 128
#define KS_OPTION_ray_registers 64
#define KS_OPTION_shade_block_size 128
#define KS_OPTION_shade_registers 96
#define KS_OPTION_queue_block_size ((int)kg->params.options[32])
#define KS_OPTION_split_paths ((int)kg->params.options[33])
#define KS_OPTION_sort_by_material (kg->params.options[34] != 0)
#define KS_OPTION_work_batch 16
#define KS_OPTION_inline_rule 0
#define INLINE_RULE_ALWAYS 0
#define INLINE_RULE_COMPILER 1
#define INLINE_RULE_NEVER 2
#define KS_OPTION_fast_math (kg->params.options[37] != 0)
#define KS_OPTION_read_only_loads 0
#define KS_OPTION_half_images (kg->params.options[39] != 0)
#define KS_OPTION_block_size ((int)kg->params.options[40])
#define KS_OPTION_subgroups (kg->params.options[41] != 0)
#define KS_OPTION_anisotropy (kg->params.options[42] != 0)
#define KS_OPTION_diffuse_samples ((int)kg->params.options[43])
#define KS_OPTION_glossy_samples ((int)kg->params.options[44])
#define KS_OPTION_transmission_samples ((int)kg->params.options[45])
#define KS_OPTION_subsurface_samples ((int)kg->params.options[46])
#define KS_OPTION_light_samples ((int)kg->params.options[47])
#define KS_OPTION_sample_all_lights (kg->params.options[48] != 0)
#define KS_OPTION_cmj_set_size ((int)kg->params.options[49])
#define KS_OPTION_dispersion (kg->params.options[50] != 0)
#define KS_OPTION_iridescence (kg->params.options[51] != 0)
#define KS_OPTION_radiance_cache (kg->params.options[52] != 0)
#define KS_OPTION_cache_cell_size as_float(kg->params.options[53])
#define KS_OPTION_cache_learning_share as_float(kg->params.options[54])
#define KS_OPTION_cache_slots ((int)kg->params.options[55])
#define KS_OPTION_subsurface (kg->params.options[56] != 0)
#define KS_OPTION_subsurface_scale as_float(kg->params.options[57])
#define KS_OPTION_subsurface_steps ((int)kg->params.options[58])
#define KS_OPTION_walking_lanes 8
