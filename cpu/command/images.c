// Reads and writes PNG files.
#include <png.h>
#include <string.h>

#include "command.h"

enum {
    CHANNELS = 4,
    MAX_EXTENT = 1 << 13,
};

refract_cpu_descriptor image_create(uint32_t width, uint32_t height, uint32_t format)
{
    if (!width || !height || width > MAX_EXTENT || height > MAX_EXTENT)
        fail("an image cannot be %ux%u: each side must be from 1 to %d", width, height, MAX_EXTENT);
    uint32_t size = width * height * REFRACT_CPU_TEXEL_SIZE(format);
    // Mip levels may follow, and never take as much again.
    return (refract_cpu_descriptor){.data = allocate(2, size),
                                    .size = size,
                                    .format = format,
                                    .width = width,
                                    .height = height};
}

static void add_levels(refract_cpu_descriptor *image)
{
    const uint8_t *source = image->data;
    size_t width = image->width, height = image->height;
    for (image->levels = 1; width > 1 || height > 1; image->levels++) {
        uint8_t *level = (uint8_t *)image->data + image->size, *out = level;
        size_t right = width > 1 ? CHANNELS : 0, below = height > 1 ? width * CHANNELS : 0;
        width = width > 1 ? width / 2 : 1;
        height = height > 1 ? height / 2 : 1;
        for (size_t i = 0; i < width * height * CHANNELS; i++) {
            const uint8_t *at = source +
                                2 * (i / CHANNELS / width * below + i / CHANNELS % width * right) +
                                i % CHANNELS;
            *out++ = (uint8_t)((at[0] + at[right] + at[below] + at[below + right] + 2) / 4);
        }
        image->size += (uint32_t)(out - level);
        source = level;
    }
}

refract_cpu_descriptor image_read_png(const char *path, bool with_levels)
{
    png_image file = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&file, path))
        fail("cannot read '%s': %s", path, file.message);
    file.format = PNG_FORMAT_RGBA;
    refract_cpu_descriptor image = image_create(file.width, file.height, REFRACT_CPU_RGBA8);
    if (!png_image_finish_read(&file, NULL, image.data, 0, NULL))
        fail("cannot read '%s': %s", path, file.message);
    if (with_levels)
        add_levels(&image);
    return image;
}

void image_write_png(const char *path, const refract_cpu_descriptor *image)
{
    png_image file = {.version = PNG_IMAGE_VERSION,
                      .width = image->width,
                      .height = image->height,
                      .format = PNG_FORMAT_RGBA};
    if (!png_image_write_to_file(&file, path, false, image->data, 0, NULL))
        fail("cannot write '%s': %s", path, file.message);
}
