// Each x86 intrinsic that Kiln lowers gives the bits that the host's instruction gives.
// RUN: %kiln -O1 -march=x86-64-v3 %s %link -o %t && %run %t
#include "Inputs/same.hpp"

#include <immintrin.h>

// Of floats a and b, doubles c and d, integers i and j, a count n, and the memory m.
// clang-format off
#define EXPRESSIONS(X)                                                                             \
  X(_mm256_min_ps(a, b)) X(_mm256_max_pd(c, d)) X(_mm_max_ss(low(a), low(b)))                      \
  X(_mm256_round_ps(a, 8)) X(_mm256_floor_pd(c)) X(_mm_ceil_ss(low(a), low(b)))                    \
  X(_mm256_cmp_ps(a, b, _CMP_NGE_UQ)) X(_mm_cmple_ss(low(a), low(b)))                              \
  X(_mm_comilt_ss(low(a), low(b))) X(_mm256_cvtps_epi32(a * a * a * a)) X(_mm256_cvttps_epi32(a))  \
  X(_mm256_cvtpd_epi32(c)) X(_mm256_cvtpd_ps(c)) X(_mm_cvtpd_ps(low(c))) X(_mm_cvttpd_epi32(low(c))) \
  X(_mm_cvtss_si32(low(a))) X(_mm_cvttsd_si64(low(c))) X(_mm_cvtsd_ss(low(a), low(c)))             \
  X(_mm256_slli_epi16(i, n)) X(_mm256_srai_epi32(i, n)) X(_mm256_srli_epi64(i, n + 9))             \
  X(_mm256_sll_epi32(i, _mm_set_epi64x(5, n))) X(_mm256_srlv_epi32(i, j & 0x3f0000001f))           \
  X(_mm256_movemask_ps(a)) X(_mm256_movemask_epi8(i)) X(_mm256_blendv_ps(a, b, a))                 \
  X(_mm256_blendv_epi8(i, j, i)) X(_mm256_sign_epi16(i, j & -256)) X(_mm256_maskload_epi32(m, i))  \
  X(_mm256_i32gather_epi32(m, i & 0x700000007, 4)) X(_mm256_mulhi_epi16(i, j))                     \
  X(_mm256_mulhi_epu16(i, j)) X(_mm256_avg_epu8(i, j)) X(_mm256_madd_epi16(i, j))                  \
  X(_mm256_hadd_ps(a, b)) X(_mm256_hsub_pd(c, d)) X(_mm256_hadd_epi32(i, j))                       \
  X(_mm256_packs_epi32(_mm256_srai_epi32(i, 15), j)) X(_mm256_packus_epi16(i & ~0x7e007e00, j))    \
  X(_mm256_addsub_ps(a, b)) X(_mm256_dp_ps(a, b, 0x7d)) X(_mm256_shuffle_epi8(i, j))               \
  X(_mm256_permutevar_ps(a, i)) X(_mm256_permutevar_pd(c, i)) X(_mm256_permutevar8x32_epi32(i, j)) \
  X(_mm256_testz_si256(i & 1, j & 1)) X(_mm_testc_si128(low(i), low(j & 1)))                       \
  X((_mm256_maskstore_epi32(m, i, j), m[n % 8]))
// clang-format on

__m128 low(__m256 x) { return _mm256_castps256_ps128(x); }
__m128d low(__m256d x) { return _mm256_castpd256_pd128(x); }
__m128i low(__m256i x) { return _mm256_castsi256_si128(x); }

unsigned long long bits_of(auto value) {
  unsigned words[sizeof value / 4];
  __builtin_memcpy(words, &value, sizeof value);
  unsigned long long hash = 0;
  for (const unsigned word : words)
    hash = digest(hash, word);
  return hash;
}

unsigned long long apply(int expression, int n) {
  __m256i i, j;
  for (int lane = 0; lane < 4; ++lane) {
    i[lane] = digest(n, lane, 1, 2) * 0x9e3779b97f4a7c15;
    j[lane] = digest(lane, n, 3, 4) * 0x9e3779b97f4a7c15;
  }
  const __m256 a = _mm256_cvtepi32_ps(__m256i(__v8si(i) >> 20)) / 4;
  const __m256 b = _mm256_cvtepi32_ps(__m256i(__v8si(j) >> 20)) / 4;
  const __m256d c = _mm256_cvtps_pd(low(a)) / 3, d = _mm256_cvtps_pd(low(b));
  int m[8] = {n, 2, 3, 5, 7, 11, 13, 17};
#define APPLY(...)                                                                                 \
  if (expression-- == 0)                                                                           \
    return bits_of(__VA_ARGS__);
  EXPRESSIONS(APPLY)
  return 0;
}

int main() {
#define TEXT(...) #__VA_ARGS__,
  const char* const texts[] = {EXPRESSIONS(TEXT)};
  const auto compute = [](int k) { return apply(k / cases, k % cases); };
  const auto results = on_device(compute, cases * std::size(texts));
  for (int k = 0; k < std::ssize(results); ++k)
    if (results[k] != compute(k)) {
      check::compare(false, results[k], compute(k), "case", k % cases, texts[k / cases]);
      k |= cases - 1;
    }
  same(
      "rcp and rsqrt, which the host approximates",
      [](int n) { return _mm_rcp_ps(_mm_rsqrt_ss(_mm_set1_ps(n + 1.f)))[n % 2]; }, 1e-3);
}
