// The codes by which a primitive is told what to do. Built objects hold them, so they never change.
// The GPU's library reads this file too, and has no standard headers.
#pragma once

namespace kiln::detail {

enum warp_operation : unsigned char {
  shuffle_index,
  shuffle_up,
  shuffle_down,
  shuffle_xor,
  vote_all,
  vote_any,
  vote_equal,
  vote_ballot,
  match_any_32,
  match_any_64,
  match_all_32,
  match_all_64,
  warp_barrier,
};
enum block_vote : unsigned char { block_count, block_and, block_or };
enum fence_scope : unsigned char { block_scope, device_scope, system_scope };
/// Each of the first three is followed by its y and z.
enum cluster_register : unsigned char {
  cluster_index_x = 0,
  cluster_dim_x = 3,
  block_in_cluster_x = 6,
  rank_in_cluster = 9,
  cluster_blocks = 10,
};

} // namespace kiln::detail
