// The first three kernels of kernels.hlsl in ISPC, which checks no bounds.
export void kernel0(uniform int result[], uniform const float numbers[])
{
    for (uniform int y = 0; y < 1024; y++) {
        foreach (x = 0 ... 1024) {
            float cx = x * (3.0f / 1024) - 2, cy = y * (3.0f / 1024) - 1.5f;
            float zx = cx, zy = cy;
            int i = 0;
            for (; i < 256; i++) {
                if (zx * zx + zy * zy > 4)
                    break;
                float next = zx * zx - zy * zy, twice = 2 * zx * zy;
                unmasked {
                    zx = cx + next;
                    zy = cy + twice;
                }
            }
            result[y * 1024 + x] = i;
        }
    }
}

static inline float normal(float x)
{
    float k = 1 / (1 + 0.2316419f * abs(x));
    float w = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    w *= 0.39894228f * exp(-0.5f * x * x);
    return x > 0 ? 1 - w : w;
}

export void kernel1(uniform float result[], uniform const float numbers[])
{
    foreach (i = 0 ... 1 << 22) {
        float spot = 1 + numbers[i], strike = 1 + numbers[i + (1 << 22)], years = 0.5f + numbers[i + (2 << 22)];
        float spread = 0.3f * sqrt(years);
        float d = (log(spot / strike) + 0.065f * years) / spread;
        result[i] = spot * normal(d) - strike * exp(-0.02f * years) * normal(d - spread);
    }
}

export void kernel2(uniform float result[], uniform const float numbers[])
{
    foreach (i = 0 ... 1 << 20) {
        float x = numbers[12 * i], y = numbers[12 * i + 1], z = numbers[12 * i + 2], w = numbers[12 * i + 3];
        float sum[3] = {0, 0, 0};
        for (uniform int k = 0; k < 4; k++) {
            float weight = numbers[12 * i + 4 + k];
            int first = 12 * (int)(numbers[12 * i + 8 + k] * 64);
            for (uniform int row = 0; row < 3; row++) {
                int at = first + 4 * row;
                sum[row] += weight * (numbers[at] * x + numbers[at + 1] * y + numbers[at + 2] * z + numbers[at + 3] * w);
            }
        }
        for (uniform int row = 0; row < 4; row++)
            result[4 * i + row] = row < 3 ? sum[row] : 1;
    }
}
