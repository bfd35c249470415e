/* Chooses among emissive triangles by walking a four-wide tree, each step in proportion to the light that
 * a child is likely to send to the shaded point. After Conty and Kulla (2018), with cheaper estimates. */
#pragma once

#include "sample/warp.h"

/* The point that wants light. Its normal is zero if it takes light from both sides. */
typedef struct {
  float3 position, normal;
  float time;
} Receiver;

/* An estimate of irradiance, which is 0 only where the cluster cannot light the receiver. */
KS_INLINE float cluster_importance(const LightCluster cluster, const bool double_sided, const Receiver *receiver)
{
  const float3 offset = unpack3(cluster.center) - receiver->position;
  const float distance_squared = dot(offset, offset) + 1e-30f;
  const float inverse_distance = rsqrt(distance_squared);

  /* The mean normal is shorter the more the normals differ, and the rest shines evenly all round. */
  const float3 mean_normal = unpack3(cluster.mean_normal);
  const float facing = -dot(mean_normal, offset) * inverse_distance;
  const float scattered = 0.25f * fmax(1.0f - dot(mean_normal, mean_normal), 0.0f);
  const float emitted = double_sided ? fabs(facing) + 2.0f * scattered : fmax(facing, 0.0f) + scattered;

  const float height = is_black(receiver->normal) ? distance_squared * inverse_distance : dot(receiver->normal, offset);
  const float received = fmax(height + cluster.radius, 0.0f) / (distance_squared * inverse_distance + cluster.radius);

  return cluster.power * emitted * received / (distance_squared + 0.1f * square(cluster.radius));
}

KS_INLINE float4 light_node_importance(const KernelGlobals *kg, const uint index, const Receiver *receiver)
{
  KS_GLOBAL const LightNode *node = kg->light_nodes + index;
  const uint double_sided = node->double_sided;
  float4 importance = make_float4(cluster_importance(node->clusters[0], double_sided & 1, receiver),
                                  cluster_importance(node->clusters[1], double_sided & 2, receiver), 0.0f, 0.0f);
  if (node->count > 2) {
    importance.z = cluster_importance(node->clusters[2], double_sided & 4, receiver);
    importance.w = cluster_importance(node->clusters[3], double_sided & 8, receiver);
  }
  return importance;
}

/* Returns an emitter or NONE, and scales `*probability` by that of the choice. `importance` is the root's. */
KS_INLINE uint light_tree_sample(const KernelGlobals *kg, const Receiver *receiver, float4 importance, float *u, float *probability)
{
  uint node = 0;
  while (sum_of_four(importance) > 0.0f) {
    const uint choice = sample_one_of_four(importance, u);
    *probability *= one_of_four(importance, choice) / sum_of_four(importance);
    node = kg->light_nodes[node].children[choice];
    if (node & LIGHT_LEAF) {
      return node & ~LIGHT_LEAF;
    }
    importance = light_node_importance(kg, node, receiver);
  }
  return NONE;
}

/* The probability that the walk ends in `slot`, which is four times a node plus a child. */
KS_FUNC float light_tree_probability(const KernelGlobals *kg, const Receiver *receiver, uint slot, float *root_importance)
{
  float probability = 1.0f;
  while (slot != NONE) {
    const float4 importance = light_node_importance(kg, slot / 4, receiver);
    *root_importance = sum_of_four(importance);
    probability *= one_of_four(importance, slot % 4) / fmax(*root_importance, 1e-37f);
    slot = kg->light_nodes[slot / 4].parent_slot;
  }
  return probability;
}
