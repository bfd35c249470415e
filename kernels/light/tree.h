/* Chooses among emissive triangles by walking a four-wide tree, each step in proportion to the light that
 * a child is likely to send to the shaded point. After Conty and Kulla (2018), with cheaper estimates. */
#pragma once

#include "light/sample.h"
#include "sample/warp.h"

/* An estimate of irradiance, which is 0 only where the cluster cannot light the receiver.
 * `has_back` is 1 if it shines from both sides, or else 0. With no branch, a CPU does four at once. */
KS_INLINE float cluster_importance(const LightCluster cluster, const float has_back, const Receiver *receiver)
{
  const float3 offset = unpack3(cluster.center) - receiver->position;
  const float distance_squared = dot(offset, offset) + 1e-30f;
  const float inverse_distance = rsqrt(distance_squared);

  /* The mean normal is shorter the more the normals differ, and the rest shines evenly all round. */
  const float3 mean_normal = unpack3(cluster.mean_normal);
  const float facing = -dot(mean_normal, offset) * inverse_distance;
  const float scattered = 0.25f * fmax(1.0f - dot(mean_normal, mean_normal), 0.0f);
  const float emitted = fmax(facing, 0.0f) + scattered + has_back * (fmax(-facing, 0.0f) + scattered);

  const float sees_all_round = 1.0f - floor(dot(receiver->normal, receiver->normal) + 0.5f);
  const float height = dot(receiver->normal, offset) + sees_all_round * distance_squared * inverse_distance;
  const float received = fmax(height + cluster.radius, 0.0f) / (distance_squared * inverse_distance + cluster.radius);

  return cluster.power / (distance_squared + 0.1f * square(cluster.radius)) * emitted * received;
}

KS_INLINE float4 light_node_importance(const KernelGlobals *kg, const uint index, const Receiver *receiver)
{
  KS_GLOBAL const LightNode *node = kg->light_nodes + index;
  float importance[4];
  KS_UNROLL_IN_LOCKSTEP
  for (int i = 0; i < 4; i++) {
    /* An empty cluster has no power. */
    const bool is_skipped = KS_LOCKSTEP && i >= 2 && node->count <= 2;
    importance[i] = is_skipped ? 0.0f : cluster_importance(node->clusters[i], (float)(((int)node->double_sided >> i) & 1), receiver);
  }
  return make_float4(importance[0], importance[1], importance[2], importance[3]);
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
