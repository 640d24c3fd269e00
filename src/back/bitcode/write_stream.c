// Blocks and records as a stream of bits. Every reader takes records without abbreviations.
#include "back/bitcode/writer.h"

enum {
    ITEM_BITS = 2,
    CHUNK_LIMIT = 1 << (BC_FIELD_BITS - 1),
    // The most bytes that one field takes, with the bits that were pending.
    FIELD_ROOM = 16,
};

// The end of the stream, apart from the writer so that it can stay in registers.
typedef struct Tail {
    char *word;
    uint64_t bits;
    uint32_t count;
} Tail;

static inline Tail open_tail(const BcWriter *writer)
{
    return (Tail){writer->out.data + writer->out.size, writer->pending_bits, writer->pending_count};
}

static inline void close_tail(BcWriter *writer, Tail tail)
{
    writer->out.size = (size_t)(tail.word - writer->out.data);
    writer->pending_bits = tail.bits;
    writer->pending_count = tail.count;
}

// The buffer must have room. The word is stored even if it is not full, which saves a branch.
static ALWAYS_INLINE void append_bits(Tail *tail, uint32_t bits, uint32_t count)
{
    tail->bits |= (uint64_t)bits << tail->count;
    tail->count += count;
    tail->word[0] = (char)tail->bits;
    tail->word[1] = (char)(tail->bits >> 8);
    tail->word[2] = (char)(tail->bits >> 16);
    tail->word[3] = (char)(tail->bits >> 24);
    uint32_t full_bits = tail->count & WORD_BITS;
    tail->word += full_bits / 8;
    tail->bits >>= full_bits;
    tail->count -= full_bits;
}

// Up to two chunks go at once, which covers the letters of names.
static ALWAYS_INLINE void append_field(Tail *tail, uint64_t value)
{
    for (; value >= (uint64_t)CHUNK_LIMIT * CHUNK_LIMIT; value /= CHUNK_LIMIT)
        append_bits(tail, (uint32_t)(value % CHUNK_LIMIT + CHUNK_LIMIT), BC_FIELD_BITS);
    uint32_t high = (uint32_t)value / CHUNK_LIMIT;
    uint32_t goes_on = high != 0;
    uint32_t low = (uint32_t)value % CHUNK_LIMIT + goes_on * CHUNK_LIMIT;
    append_bits(tail, low | high << BC_FIELD_BITS, BC_FIELD_BITS << goes_on);
}

static void put_bits(BcWriter *writer, uint32_t bits, uint32_t count)
{
    Tail tail = open_tail(writer);
    append_bits(&tail, bits, count);
    close_tail(writer, tail);
}

static void fill_word(BcWriter *writer)
{
    if (writer->pending_count > 0)
        put_bits(writer, 0, WORD_BITS - writer->pending_count);
}

void bc_write_magic(BcWriter *writer)
{
    buffer_append_u32(&writer->out, BC_MAGIC);
    writer->item_bits = BC_OUTER_ITEM_BITS;
}

BcOpenBlock bc_begin_block(BcWriter *writer, BcBlock block)
{
    buffer_reserve(&writer->out, FIELD_ROOM);
    put_bits(writer, BC_ENTER_BLOCK, writer->item_bits);
    put_bits(writer, block, BC_BLOCK_ID_BITS);
    put_bits(writer, ITEM_BITS, BC_ITEM_WIDTH_BITS);
    fill_word(writer);
    BcOpenBlock open = {writer->out.size, writer->item_bits};
    buffer_append_u32(&writer->out, 0);
    writer->item_bits = ITEM_BITS;
    return open;
}

void bc_end_block(BcWriter *writer, BcOpenBlock block)
{
    buffer_reserve(&writer->out, FIELD_ROOM);
    put_bits(writer, BC_END_BLOCK, writer->item_bits);
    fill_word(writer);
    size_t words = (writer->out.size - block.size_offset) / WORD_SIZE - 1;
    buffer_patch_u32(&writer->out, block.size_offset, (uint32_t)words);
    writer->item_bits = block.outer_item_bits;
}

// The sign is the lowest bit.
void bc_signed_field(BcWriter *writer, int64_t value)
{
    uint64_t bits = (uint64_t)value;
    bc_field(writer, value >= 0 ? bits << 1 : (0 - bits) << 1 | 1);
}

void bc_text_fields(BcWriter *writer, const char *text)
{
    for (; *text; text++)
        bc_field(writer, (uint8_t)*text);
}

void bc_record(BcWriter *writer, uint32_t code)
{
    uint32_t count = writer->fields.count;
    buffer_reserve(&writer->out, ((size_t)count + 2) * FIELD_ROOM);
    const uint64_t *fields = writer->fields.items;
    Tail tail = open_tail(writer);
    append_bits(&tail, BC_PLAIN_RECORD, writer->item_bits);
    append_field(&tail, code);
    append_field(&tail, count);
    for (uint32_t i = 0; i < count; i++)
        append_field(&tail, fields[i]);
    close_tail(writer, tail);
    writer->fields.count = 0;
}
