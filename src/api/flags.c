// The actions of flags.def, and finding a flag by its spelling.
#include "api/flags.h"

#include <string.h>

#include "base/number.h"
#include "ir/pass.h"

enum {
    MAX_SHORT_NAME = 2, // A value may follow such a name with nothing between.
    MEBIBYTE_BITS = 20,
    CASE_BIT = 'a' - 'A',
};

static void reject(const FlagUse *use, const char *value, const char *expected)
{
    diag_error(use->env, LOC_NONE, DIAG_ARGUMENT, "-%s takes %s, not '%s'", use->flag->name,
               expected, value);
}

static uint32_t read_number(const FlagUse *use, const char *text)
{
    uint64_t value = 0;
    const char *digit = text;
    for (; digit_value(*digit) < 10 && value <= UINT32_MAX; digit++)
        value = value * 10 + digit_value(*digit);
    if (digit == text || *digit || value > UINT32_MAX)
        reject(use, text, "a whole number");
    return (uint32_t)value;
}

// Returns the value's position in `choices`, which are divided by ", ". Zero after an error.
static uint32_t read_choice(const FlagUse *use, const char *choices)
{
    const char *value = use->values[0];
    const char *choice = choices;
    for (uint32_t index = 0; *choice; index++) {
        size_t length = strcspn(choice, ",");
        if (strlen(value) == length && memcmp(choice, value, length) == 0)
            return index;
        choice += length + strspn(choice + length, ", ");
    }
    reject(use, value, arena_format(use->env->arena, "one of %s", choices));
    return 0;
}

static void set_bool(const FlagUse *use)
{
    *(bool *)use->field = use->flag->constant;
}

static void set_constant(const FlagUse *use)
{
    *(uint32_t *)use->field = use->flag->constant;
}

static void set_layout(const FlagUse *use)
{
    *(VulkanLayout *)use->field = use->flag->constant;
}

static void set_limit(const FlagUse *use)
{
    uint32_t limit = read_number(use, use->values[0]);
    *(uint32_t *)use->field = limit && limit < INT32_MAX ? limit : INT32_MAX;
}

static void set_memory_limit(const FlagUse *use)
{
    size_t most = SIZE_MAX / 2 >> MEBIBYTE_BITS;
    size_t limit = read_number(use, use->values[0]);
    *(size_t *)use->field = (limit && limit < most ? limit : most) << MEBIBYTE_BITS;
}

static void set_text(const FlagUse *use)
{
    *(const char **)use->field = use->values[0];
}

static void add_text(const FlagUse *use)
{
    VEC_PUSH(use->env->arena, (TextVec *)use->field, use->values[0]);
}

static void add_both(const FlagUse *use)
{
    add_text(use);
    VEC_PUSH(use->env->arena, (TextVec *)use->field, use->values[1]);
}

static void set_msl_version(const FlagUse *use)
{
    static const char versions[][4] = {"2.1", "2.2", "2.3", "2.4", "3.0", "3.1", "3.2"};
    const char *given = use->values[0];
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        if (strcmp(given, versions[i]) == 0) {
            *(uint32_t *)use->field = MODEL(digit_value(given[0]), digit_value(given[2]));
            return;
        }
    }
    reject(use, given, "2.1 to 2.4, or 3.0 to 3.2");
}

// The name goes into C or C++ source, so it must not be able to say more than a name.
static void set_identifier(const FlagUse *use)
{
    const char *name = use->values[0];
    const char *allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:";
    if (!*name || digit_value(*name) < 10 || name[strspn(name, allowed)])
        reject(use, name, "an identifier");
    set_text(use);
}

static void set_spirv(const FlagUse *use)
{
    *(const char **)use->field = "spirv";
}

static void set_fxc(const FlagUse *use)
{
    use->request->is_fxc = true;
    use->request->message_format = MESSAGES_LIKE_FXC;
}

static void set_input(const FlagUse *use)
{
    set_text(use);
    VEC_PUSH(use->env->arena, &use->request->other_inputs, use->values[0]);
}

static void refuse(const FlagUse *use)
{
    diag_error(use->env, LOC_NONE, DIAG_UNSUPPORTED, "DXC's flag -%s is not implemented",
               use->flag->name);
}

static void set_output(const FlagUse *use)
{
    use->request->wants[use->flag->constant] = true;
    use->request->output_paths[use->flag->constant] = use->values[0];
}

static void set_hlsl_version(const FlagUse *use)
{
    static const uint32_t years[] = {2016, 2017, 2018, 2021, HLSL_202X};
    *(uint32_t *)use->field = years[read_choice(use, "2016, 2017, 2018, 2021, 202x")];
}

static void set_wave_size(const FlagUse *use)
{
    static const uint32_t sizes[] = {8, 16, 32, 64};
    *(uint32_t *)use->field = sizes[read_choice(use, "8, 16, 32, 64")];
}

static void set_default_space(const FlagUse *use)
{
    Options *options = use->field;
    options->has_default_space = true;
    options->default_space = read_number(use, use->values[0]);
}

static void set_validator_version(const FlagUse *use)
{
    Direct3DOptions *options = use->field;
    const char *text = use->values[0];
    if (digit_value(text[0]) >= 10 || text[1] != '.' || strlen(text) > strlen("1.10")) {
        reject(use, text, "a version such as 1.8");
        return;
    }
    uint32_t minor = read_number(use, text + 2);
    options->has_validator_version = true;
    options->validator_version = MODEL(digit_value(text[0]), minor);
}

static void set_message_format(const FlagUse *use)
{
    *(MessageFormat *)use->field = read_choice(use, "clang, msvc, json");
}

static void set_location_order(const FlagUse *use)
{
    *(bool *)use->field = read_choice(use, "decl, alpha");
}

static void set_denormals(const FlagUse *use)
{
    *(Denormals *)use->field = read_choice(use, "any, preserve, ftz");
}

static void set_linkage(const FlagUse *use)
{
    *(bool *)use->field = read_choice(use, "internal, external");
}

static void check_encoding(const FlagUse *use)
{
    if (!text_equal_ignoring_case(use->values[0], "utf8"))
        reject(use, use->values[0], "only utf8");
}

static void set_root_signature_model(const FlagUse *use)
{
    *(uint32_t *)use->field = MODEL(1, read_choice(use, "rootsig_1_0, rootsig_1_1"));
}

static void set_vulkan_version(const FlagUse *use)
{
    static const struct {
        uint8_t vulkan;
        uint8_t spirv;
    } minors[] = {{0, 0}, {1, 3}, {1, 4}, {2, 5}, {3, 6}, {4, 6}, {2, 5}};
    uint32_t index = read_choice(
        use,
        "vulkan1.0, vulkan1.1, vulkan1.1spirv1.4, vulkan1.2, vulkan1.3, vulkan1.4, universal1.5");
    VulkanOptions *vulkan = use->field;
    vulkan->vulkan_minor = minors[index].vulkan;
    vulkan->spirv_version = SPIRV_VERSION(1, minors[index].spirv);
    vulkan->has_linkage = index == COUNT_OF(minors) - 1;
}

static void set_target_environment(const FlagUse *use)
{
    FlagUse versioned = *use;
    if (strcmp(use->values[0], "vulkan") == 0)
        versioned.values[0] = "vulkan1.0";
    set_vulkan_version(&versioned);
}

static void set_spirv_version(const FlagUse *use)
{
    ((VulkanOptions *)use->field)->spirv_version =
        SPIRV_VERSION(1, read_choice(use, "1.0, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6"));
}

static void set_vulkan_output(const FlagUse *use)
{
    set_spirv(use);
    use->request->names_output_by_stage = true;
}

static void set_words(const FlagUse *use)
{
    set_output(use);
    use->request->has_header_of_words = true;
}

static void refuse_late(const FlagUse *use)
{
    diag_error(use->env, LOC_NONE, DIAG_ARGUMENT, "--glslang must be the first argument");
}

static void set_spirv_debug(const FlagUse *use)
{
    Options *options = use->field;
    read_choice(use,
                "file, line, tool, source, rich, rich-with-source, vulkan, vulkan-with-source");
    options->debug_info = true;
    options->vulkan.embed_source |= strstr(use->values[0], "source") != NULL;
}

static void add_shift(const FlagUse *use)
{
    bool is_negative = use->values[0][0] == '-';
    uint32_t amount = read_number(use, use->values[0] + is_negative);
    BindingShift shift = {
        .register_class = (char)use->flag->constant,
        .shift = (int32_t)(is_negative ? 0 - amount : amount),
        .space = strcmp(use->values[1], "all") == 0 ? ALL_SPACES : read_number(use, use->values[1]),
    };
    VEC_PUSH(use->env->arena, &((VulkanOptions *)use->field)->shifts, shift);
}

static ExplicitBinding read_binding(const FlagUse *use, uint32_t first_value)
{
    ExplicitBinding binding = {.is_given = true};
    binding.binding = read_number(use, use->values[first_value]);
    binding.set = read_number(use, use->values[first_value + 1]);
    return binding;
}

static void set_binding(const FlagUse *use)
{
    *(ExplicitBinding *)use->field = read_binding(use, 0);
}

static void add_register_binding(const FlagUse *use)
{
    const char *name = use->values[0];
    if (!*name || !strchr("bstu", *name)) {
        reject(use, name, "a register such as t3");
        return;
    }
    RegisterBinding binding = {.register_class = *name, .number = read_number(use, name + 1)};
    binding.space = read_number(use, use->values[1]);
    binding.to = read_binding(use, 2);
    VEC_PUSH(use->env->arena, &((VulkanOptions *)use->field)->register_bindings, binding);
}

static void add_pass(const FlagUse *use)
{
    Buffer choices = {.arena = use->env->arena};
    if (use->field == &use->request->options.dump_after)
        buffer_append_text(&choices, "all, ");
    for (IrPassId pass = 0; pass < PASS_COUNT; pass++)
        buffer_format(&choices, "%s%s", pass ? ", " : "", ir_pass_name(pass));
    read_choice(use, buffer_text(&choices));
    add_text(use);
}

static const Flag flags[] = {
#define HEADING(text) {.help = (text)},
#define FLAG(name, values, action, field, constant, help)                                          \
    {name, values, action, offsetof(Request, field), constant, help},
#define IGNORED(name, values) {name, values, NULL, 0, 0, NULL},
#define REFUSED(name, values) {name, values, refuse, 0, 0, NULL},
#include "api/flags.def"
#undef HEADING
#undef FLAG
#undef IGNORED
#undef REFUSED
};

const Flag *flag_rows(size_t *count)
{
    *count = COUNT_OF(flags);
    return flags;
}

bool flag_names_output(const Flag *flag)
{
    return flag->field >= offsetof(Request, variable_name) &&
           flag->field < offsetof(Request, settings) && *flag->values;
}

bool flag_chooses_entry(const Flag *flag)
{
    return *flag->values && (flag->field == offsetof(Request, language.entry_point) ||
                             flag->field == offsetof(Request, profile_name));
}

bool flag_defines_macro(const Flag *flag)
{
    return flag->field == offsetof(Request, language.defines);
}

bool flag_only_preprocesses(const Flag *flag)
{
    return flag_defines_macro(flag) || flag->field == offsetof(Request, language.undefines) ||
           flag->field == offsetof(Request, language.include_folders);
}

uint32_t flag_value_count(const Flag *flag)
{
    uint32_t count = flag->values[0] != 0;
    for (const char *at = flag->values; *at; at++)
        count += *at == ' ';
    return count;
}

static int fold(char c, bool ignores_case)
{
    if (c == '_')
        return '-';
    return ignores_case ? to_lower(c) : c;
}

// Returns the length of the flag's name if `text` is a use of it, or else zero.
static size_t match(const Flag *flag, const char *text, bool ignores_case, const char **joined)
{
    const char *name = flag->name + (flag->name[0] == '-');
    size_t length = 0;
    for (; name[length]; length++) {
        if (fold(name[length], ignores_case) != fold(text[length], ignores_case))
            return 0;
    }
    const char *rest = text + length;
    bool is_prefix = name[length - 1] == '=' || name[length - 1] == '-';
    *joined = *rest || is_prefix ? rest : NULL;
    if (!*joined)
        return length;
    if (flag_value_count(flag) != 1)
        return 0;
    bool has_separator = !is_prefix && strchr(" :=", *rest);
    if (has_separator)
        *joined = rest + 1 + strspn(rest + 1, " ");
    // -o would swallow unknown flags such as -output, and -Po the start of fxc's /Pout.i.
    bool is_short = length <= MAX_SHORT_NAME && strcmp(name, "o") != 0 && strcmp(name, "Po") != 0;
    return is_prefix || has_separator || is_short ? length : 0;
}

const Flag *flag_find(const char *argument, bool ignores_case, const char **joined)
{
    if (argument[0] != '-' && argument[0] != '/')
        return NULL;
    const char *text = argument + 1 + (argument[0] == '-' && argument[1] == '-');
    int initial = *text | CASE_BIT;
    const Flag *best = NULL;
    size_t best_length = 0;
    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
        const char *value;
        bool may_match = (flag->name[flag->name[0] == '-'] | CASE_BIT) == initial;
        size_t length = may_match && flag->name[0] ? match(flag, text, ignores_case, &value) : 0;
        if (length > best_length) {
            best = flag;
            best_length = length;
            *joined = value;
        }
    }
    return best;
}
