/* The render's entry points, and those through which `kernelscope check` reaches single functions. */
#pragma once

#include "entry/render.h"
#include "entry/trial.h"

/* The first material, seen at `cosine` from outside, or from inside if that is negative. */
KS_FUNC Bsdf probed_bsdf(const KernelGlobals *kg, const float cosine)
{
  Surface surface;
  surface.part.material = 0;
  surface.margin = 0.0f;
  surface.attributes.color = make_float4(1.0f, 1.0f, 1.0f, 1.0f);
  const Look look = look_at(kg, &surface);
  const float eta = cosine < 0.0f && !look.thin ? 1.0f / look.ior : look.ior;
  return bsdf_create(kg, &look, direction_at_height(fabs(cosine), 0.1f), make_float3(0.0f, 0.0f, 1.0f), eta);
}

/* The density with which light_sample finds `direction`, worked out as a path that hits the light does. */
KS_FUNC float probed_light_pdf(const KernelGlobals *kg, const Receiver *receiver, const float3 direction)
{
  float pdf = SCENE_HAS(ENVIRONMENT) ? environment_evaluate(kg, direction).pdf * environment_probability(kg, receiver) : 0.0f;
  const Ray ray = {receiver->position, direction, NONE, RAY_DIFFUSE, receiver->time};
  const Hit hit = intersect(kg, query_closest(0), ray);
  if (hit.triangle != NONE) {
    const Surface surface = surface_at(kg, &hit, -direction, ray.time);
    pdf += emitter_probability(kg, receiver, surface_emitter(&surface)) * surface_light_pdf(&surface, direction, hit.distance);
  }
  return pdf;
}

/* Replaces each query in kg->output by its answer. A sampler gives a direction and its density, and takes
 * three random numbers; a density takes a direction. The fourth number is the view's cosine, or the anisotropy. */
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
  else if (kg->params.subject == PROBE_BSDF_SAMPLE) {
    const Bsdf bsdf = probed_bsdf(kg, query.w);
    float u_lobe = query.z;
    const uint lobe = sample_one_of_four(bsdf.effort, &u_lobe);
    const BsdfSample sample = bsdf_sample(kg, &bsdf, lobe, u, u_lobe);
    answer = with_w(sample.direction, sample.pdf);
  }
  else if (kg->params.subject == PROBE_BSDF_DENSITY) {
    const Bsdf bsdf = probed_bsdf(kg, query.w);
    answer.w = bsdf_evaluate(kg, &bsdf, xyz(query), RAY_ANY).pdf;
  }
  else if (kg->params.subject == PROBE_LIGHT_SAMPLE) {
    const LightSample light = light_sample(kg, &receiver, u);
    answer = with_w(light.arrival.direction, light.arrival.pdf);
  }
  else if (kg->params.subject == PROBE_LIGHT_DENSITY) {
    answer.w = probed_light_pdf(kg, &receiver, xyz(query));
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
