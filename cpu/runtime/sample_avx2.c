// The commonest kind of sampling for all lanes at once: a 2D texture of four 8-bit channels,
// filtered linearly, and wrapped or clamped.
#include "runtime/runtime.h"

#if defined(__x86_64__) && defined(__GNUC__)
#include <immintrin.h>

#define WITH_AVX2 __attribute__((target("avx2,fma")))
#define INLINE_AVX2 WITH_AVX2 __attribute__((always_inline)) static inline

enum {
    MAX_SIZE = 1 << 14,
    MAX_LEVELS = 16,
    QUAD_FIRST = 0x00, // Patterns for _mm256_permute_ps.
    QUAD_RIGHT = 0x55,
    QUAD_BELOW = 0xaa,
    PLAIN_ROWS = 1 << CPU_ROW_COORDINATE | 1 << CPU_ROW_LEVEL | 1 << CPU_ROW_BIAS |
                 1 << CPU_ROW_DDX | 1 << CPU_ROW_DDY,
};

typedef struct Texture {
    const int *texels;
    const refract_cpu_sampler *sampler;
    __m256i size[2];
    __m256 position[2]; // From 0 to 1.
    int32_t first_texels[MAX_LEVELS];
} Texture;

INLINE_AVX2 __m256 load_row(const Request *request, uint32_t row)
{
    return _mm256_loadu_ps(request->rows[row].f);
}

// A NaN comes to zero.
INLINE_AVX2 __m256 limit(__m256 value, float most)
{
    return _mm256_min_ps(_mm256_max_ps(value, _mm256_setzero_ps()), _mm256_set1_ps(most));
}

// Exact at powers of two, and elsewhere within a five-hundredth.
INLINE_AVX2 __m256 rough_log2(__m256 x)
{
    __m256i bits = _mm256_castps_si256(x);
    __m256 straight =
        _mm256_fmsub_ps(_mm256_cvtepi32_ps(bits), _mm256_set1_ps(0x1p-23f), _mm256_set1_ps(127));
    __m256 t = _mm256_sub_ps(straight, _mm256_floor_ps(straight));
    __m256 bulge = _mm256_fnmadd_ps(t, _mm256_set1_ps(0.1564f), _mm256_set1_ps(0.4209f));
    return _mm256_fmadd_ps(_mm256_fnmadd_ps(t, t, t), bulge, straight);
}

INLINE_AVX2 __m256 level_of_detail(const Request *request, const Texture *texture)
{
    if (request_has(request, CPU_ROW_LEVEL))
        return load_row(request, CPU_ROW_LEVEL);
    __m256 across = _mm256_setzero_ps(), down = across;
    for (uint32_t i = 0; i < 2; i++) {
        __m256 at = load_row(request, CPU_ROW_COORDINATE + i),
               first = _mm256_permute_ps(at, QUAD_FIRST);
        __m256 x = _mm256_sub_ps(_mm256_permute_ps(at, QUAD_RIGHT), first);
        __m256 y = _mm256_sub_ps(_mm256_permute_ps(at, QUAD_BELOW), first);
        if (request_has(request, CPU_ROW_DDX)) {
            x = load_row(request, CPU_ROW_DDX + i);
            y = load_row(request, CPU_ROW_DDY + i);
        }
        x = _mm256_mul_ps(x, _mm256_cvtepi32_ps(texture->size[i]));
        y = _mm256_mul_ps(y, _mm256_cvtepi32_ps(texture->size[i]));
        across = _mm256_fmadd_ps(x, x, across);
        down = _mm256_fmadd_ps(y, y, down);
    }
    __m256 bias =
        request_has(request, CPU_ROW_BIAS) ? load_row(request, CPU_ROW_BIAS) : _mm256_setzero_ps();
    return _mm256_fmadd_ps(rough_log2(_mm256_max_ps(across, down)), _mm256_set1_ps(0.5f), bias);
}

// Finds the two texels along one axis, and returns the weight of the second.
INLINE_AVX2 __m256 find_pair(const Texture *texture, uint32_t axis, __m256i size, __m256i pair[2])
{
    __m256i one = _mm256_set1_epi32(1), last = _mm256_sub_epi32(size, one);
    __m256 at =
        _mm256_fmsub_ps(texture->position[axis], _mm256_cvtepi32_ps(size), _mm256_set1_ps(0.5f));
    __m256 whole = _mm256_floor_ps(at);
    __m256i first = _mm256_cvttps_epi32(whole), second = _mm256_add_epi32(first, one);
    if (texture->sampler->address[axis] == REFRACT_CPU_WRAP) {
        pair[0] = _mm256_min_epu32(first, last);
        pair[1] = _mm256_andnot_si256(_mm256_cmpgt_epi32(second, last), second);
    } else {
        pair[0] = _mm256_max_epi32(first, _mm256_setzero_si256());
        pair[1] = _mm256_min_epi32(second, last);
    }
    return _mm256_sub_ps(at, whole);
}

// Plain loads are as fast as the gather instruction at best, and much faster where it is microcode.
INLINE_AVX2 __m256i gather(const int *values, __m256i indices)
{
    uint32_t at[CPU_LANES];
    int found[CPU_LANES];
    _mm256_storeu_si256((__m256i *)at, indices);
    __asm__("" : "+m"(at)); // Keeps the compiler from extracting each index from the register.
    FOR_LANES (i)
        memcpy(&found[i], &values[at[i]], sizeof found[i]);
    return _mm256_setr_epi32(found[0], found[1], found[2], found[3], found[4], found[5], found[6],
                             found[7]);
}

INLINE_AVX2 void add_texel(__m256i texel, __m256 weight, __m256 sums[4])
{
    __m256i mask = _mm256_set1_epi32(UINT8_MAX);
    __m256i channels[] = {texel, _mm256_srli_epi32(texel, 8), _mm256_srli_epi32(texel, 16),
                          _mm256_srli_epi32(texel, 24)};
#pragma GCC unroll 4
    for (uint32_t i = 0; i < 4; i++)
        sums[i] = _mm256_fmadd_ps(_mm256_cvtepi32_ps(_mm256_and_si256(channels[i], mask)), weight,
                                  sums[i]);
}

INLINE_AVX2 void add_level(const Texture *texture, __m256i level, __m256 weight, __m256 sums[4])
{
    __m256i one = _mm256_set1_epi32(1), columns[2], rows[2];
    __m256i width = _mm256_max_epi32(_mm256_srlv_epi32(texture->size[0], level), one);
    __m256i height = _mm256_max_epi32(_mm256_srlv_epi32(texture->size[1], level), one);
    __m256 right = find_pair(texture, 0, width, columns);
    __m256 lower = _mm256_mul_ps(find_pair(texture, 1, height, rows), weight);
    __m256i first = gather(texture->first_texels, level);
#pragma GCC unroll 2
    for (uint32_t y = 0; y < 2; y++) {
        __m256i start = _mm256_add_epi32(first, _mm256_mullo_epi32(rows[y], width));
        __m256 of_row = y ? lower : _mm256_sub_ps(weight, lower);
        __m256 of_right = _mm256_mul_ps(of_row, right);
        add_texel(gather(texture->texels, _mm256_add_epi32(start, columns[0])),
                  _mm256_sub_ps(of_row, of_right), sums);
        add_texel(gather(texture->texels, _mm256_add_epi32(start, columns[1])), of_right, sums);
    }
}

WITH_AVX2 static bool sample(const Request *request, const refract_cpu_descriptor *image,
                             const refract_cpu_sampler *sampler)
{
    Texture texture;
    texture.texels = image->data;
    texture.sampler = sampler;
    uint32_t levels = at_least_one(image->levels), total = 0;
    for (uint32_t i = 0; i < levels; i++) {
        texture.first_texels[i] = (int32_t)total;
        total += at_least_one(image->width >> i) * at_least_one(image->height >> i);
    }
    if (total > image->size / sizeof(int))
        return false;
    for (uint32_t i = 0; i < 2; i++) {
        __m256 at = load_row(request, CPU_ROW_COORDINATE + i);
        if (sampler->address[i] == REFRACT_CPU_WRAP)
            at = _mm256_sub_ps(at, _mm256_floor_ps(at));
        texture.position[i] = limit(at, 1);
        texture.size[i] = _mm256_set1_epi32((int)at_least_one(i ? image->height : image->width));
    }
    __m256 level =
        _mm256_add_ps(level_of_detail(request, &texture), _mm256_set1_ps(sampler->level_bias));
    level = limit(level, (float)levels - 1);
    if (!(sampler->filter & REFRACT_CPU_MIP_LINEAR))
        level = _mm256_ceil_ps(_mm256_sub_ps(level, _mm256_set1_ps(0.5f)));
    __m256 coarser = _mm256_sub_ps(level, _mm256_floor_ps(level)), zero = _mm256_setzero_ps();
    __m256 sums[] = {zero, zero, zero, zero};
    add_level(&texture, _mm256_cvttps_epi32(level), _mm256_sub_ps(_mm256_set1_ps(1), coarser),
              sums);
    if (_mm256_movemask_ps(_mm256_cmp_ps(coarser, zero, _CMP_GT_OQ)))
        add_level(&texture, _mm256_cvttps_epi32(_mm256_ceil_ps(level)), coarser, sums);
    for (uint32_t i = 0; i < 4; i++)
        _mm256_storeu_ps(request->rows[CPU_ROW_VALUE + i].f,
                         _mm256_div_ps(sums[i], _mm256_set1_ps(UINT8_MAX)));
    return true;
}

bool sample_wave(const Request *request, const refract_cpu_descriptor *image,
                 const refract_cpu_sampler *sampler)
{
    const CpuSite *site = request->site;
    const uint32_t linear = REFRACT_CPU_MIN_LINEAR | REFRACT_CPU_MAG_LINEAR;
    return site->dimension == REFRACT_DIMENSION_2D && !site->is_layered &&
           !(site->rows & ~PLAIN_ROWS) && image->format == REFRACT_CPU_RGBA8 &&
           image->layers <= 1 && image->depth <= 1 && image->width <= MAX_SIZE &&
           image->height <= MAX_SIZE && image->levels <= MAX_LEVELS &&
           (sampler->filter & linear) == linear && sampler->address[0] <= REFRACT_CPU_WRAP &&
           sampler->address[1] <= REFRACT_CPU_WRAP && __builtin_cpu_supports("avx2") &&
           __builtin_cpu_supports("fma") && sample(request, image, sampler);
}
#else
bool sample_wave(const Request *request, const refract_cpu_descriptor *image,
                 const refract_cpu_sampler *sampler)
{
    (void)request;
    (void)image;
    (void)sampler;
    return false;
}
#endif
