/* The render's entry points, and those through which `kernelscope check` reaches single functions. */
#pragma once

#include "entry/render.h"
#include "entry/trial.h"
#include "parallel/hash_grid.h"
#include "parallel/sum.h"

/* The first material on a face that lies in the xy plane. The camera's forward holds the view, which is from inside if it is below. */
KS_FUNC Bsdf probed_bsdf(const KernelGlobals *kg)
{
  const float3 view = unpack3(kg->params.camera.forward), up = make_float3(0.0f, 0.0f, 1.0f);
  ShadingPoint at = {{splat(0.0f), up, up, up, make_float3(1.0f, 0.0f, 0.0f), make_float3(0.0f, 1.0f, 0.0f)}};
  at.surface.instance = NONE;
  at.surface.attributes.color = make_float4(1.0f, 1.0f, 1.0f, 1.0f);
  at.material = material_at(kg, &at.surface);
  at.frame = frame_around(up);
  at.eta = view.z < 0.0f && !at.material.thin ? 1.0f / at.material.ior : at.material.ior;
  return bsdf_create(kg, &at, make_float3(view.x, view.y, fabs(view.z)));
}

/* Leaves one lobe, as if it were always chosen. */
KS_FUNC void keep_only(Bsdf *bsdf, const uint lobe)
{
  for (uint other = 0; other < LOBE_COUNT; other++) {
    bsdf->selection_weights[other] = other == lobe && bsdf->selection_weights[other] > 0.0f ? 1.0f : 0.0f;
    bsdf->is_rough[other] = other == lobe && bsdf->is_rough[other];
  }
}

/* The density with which a light sample finds `direction`. It comes from the function that weighs a path which hits the light. */
KS_FUNC float probed_light_density(const KernelGlobals *kg, const Receiver *receiver, const float3 direction)
{
  const Ray ray = {receiver->position, direction, NONE, RAY_DIFFUSE, receiver->time};
  Path path = {STAGE_SURFACE};
  path.ray = ray;
  path.receiver_normal = receiver->normal;
  path.hit = intersect(kg, query_closest(0), ray);

  float density = 0.0f;
  if (SCENE_HAS(ENVIRONMENT)) {
    const Arrival sky = environment_evaluate(kg, direction);
    density += found_light_density(kg, &path, NONE, environment_light_density(&sky));
  }
  if (path.hit.triangle != NONE) {
    const Surface surface = surface_at(kg, &path.hit, -direction, ray.time);
    density += surface_light_density(kg, &path, &surface);
  }
  return density;
}

/* Replaces each query in kg->output by its answer. A sampler gives a direction and its density, and takes
 * three random numbers; a density takes a direction. The fourth number is a lobe, or -1 for all, or the phase function's anisotropy. */
KS_KERNEL(probe)
{
  if (thread->index >= kg->params.items) {
    return;
  }
  const float4 query = kg->output[thread->index];
  const float2 u = make_float2(query.x, query.y);
  const Receiver receiver = {splat(0.0f), make_float3(0.0f, 0.0f, 1.0f), 0.5f};
  float4 answer = make_float4(0.0f, 0.0f, 0.0f, 0.0f);

  if (kg->params.subject == PROBE_PATTERN) {
    /* The query is a pattern's number and a point's. */
    const Sampler sampler = {hash_uint((uint)query.x), (uint)query.y};
    const float2 point = sampler_point(kg, sampler, 0, DRAW_PIXEL), next = sampler_point(kg, sampler, 0, DRAW_LIGHT);
    answer = make_float4(point.x, point.y, next.x, next.y);
  }
  else if (kg->params.subject >= PROBE_BSDF_SAMPLE && kg->params.subject <= PROBE_BSDF_VALUE) {
    Bsdf bsdf = probed_bsdf(kg);
    if (query.w >= 0.0f) {
      keep_only(&bsdf, (uint)query.w);
    }
    float u_lobe = query.z;
    const bool samples = kg->params.subject <= PROBE_BSDF_WEIGHT;
    if (samples && bsdf_total_weight(kg, &bsdf) > 0.0f) {
      const uint lobe = bsdf_choose_lobe(kg, &bsdf, &u_lobe);
      const BsdfSample sample = bsdf_sample(kg, &bsdf, lobe, u, u_lobe);
      answer = with_w(kg->params.subject == PROBE_BSDF_SAMPLE ? sample.direction : sample.weight, sample.pdf);
    }
    else if (!samples) {
      const Scattering scattering = bsdf_evaluate(kg, &bsdf, xyz(query), RAY_ANY);
      answer = with_w(scattering.value, scattering.pdf);
    }
  }
  else if (kg->params.subject == PROBE_LIGHT_SAMPLE) {
    const Path path = {STAGE_SURFACE};
    const VertexPlan plan = plain_plan(&path, true);
    const LightSample light = planned_light_sample(kg, &plan, &receiver, u);
    answer = with_w(light.arrival.direction, light.arrival.pdf);
  }
  else if (kg->params.subject == PROBE_LIGHT_DENSITY) {
    answer.w = probed_light_density(kg, &receiver, xyz(query));
  }
  else if (kg->params.subject == PROBE_PHASE_SAMPLE) {
    const float3 direction = phase_sample(receiver.normal, query.w, u);
    answer = with_w(direction, phase_evaluate(receiver.normal, direction, query.w));
  }
  else if (kg->params.subject == PROBE_PHASE_DENSITY) {
    answer.w = phase_evaluate(receiver.normal, xyz(query), query.w);
  }
  else if (kg->params.subject == PROBE_CLAMP) {
    answer = with_w(clamp_indirect(kg, xyz(query), (int)query.w), 0.0f);
  }
  kg->output[thread->index] = answer;
}

/* Counts in kg->path_keys how often each of `items` is claimed, in batches of `subject`. */
KS_KERNEL(probe_work)
{
  WorkQueue queue = work_queue(&kg->counters->next_queued, kg->params.items, kg->params.subject);
  while (work_claim(&queue)) {
    atomic_add_uint(kg->path_keys + queue.claimed, 1u);
  }
}

/* Each item adds its x to a fixed-point sum for the cell of its y, z and w. kg->path_keys is the grid, and kg->key_counts has the sums. */
KS_PASS(probe_grid)
{
  const float4 item = kg->output[index];
  const uint slot = grid_insert(kg->path_keys, kg->params.subject, grid_key(make_float3(item.y, item.z, item.w), 1.0f, 0));
  if (slot != NONE) {
    fixed_sum_add((KS_GLOBAL WideSum *)kg->key_counts + slot, item.x);
  }
}
